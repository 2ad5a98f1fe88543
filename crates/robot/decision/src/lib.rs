//! The only writer to the base. It turns the other nodes' protected reports into a mode and a
//! command, and treats their silence as a fault. It never sees a sensor message and knows no
//! geometry.

mod announce;
mod cause;
mod clock;
mod link;
pub mod modes;
mod node;
mod operator;
mod reactions;

pub use crate::link::LinkSettings;
pub use crate::node::{Decision, Input, Output, Settings};
pub use crate::operator::{EstopSettings, OverrideSettings};
pub use crate::reactions::{Combination, Policy, Reaction, Reactions, Selector};

/// Seconds between commands to the base when nothing changes.
pub const OUTPUT_PERIOD: f64 = 0.02;
/// Seconds after its newest report at which a node counts as dead.
pub const LINK_TIMEOUT: f64 = 0.3;
