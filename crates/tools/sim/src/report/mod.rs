//! A run for people: in a terminal, and as a page.

mod chart;
mod events;
mod page;

pub use self::chart::chart;
pub use self::events::{Event, events};
pub use self::page::page;
use crate::Outcome;

/// The top of a plot's speed axis.
fn ceiling(outcome: &Outcome) -> f64 {
    outcome.samples.iter().map(|sample| sample.speed.max(sample.asked)).fold(0.1, f64::max)
}
