//! A run for people, in a terminal.

mod chart;
mod events;

pub use self::chart::chart;
pub use self::events::{Event, events};
