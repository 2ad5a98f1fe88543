//! Finds how far the footprint can travel, and admits only a command that can stop within that. It
//! reads the lidars and odometry itself and trusts no other node. It knows nothing of modes.

mod command;
mod fan;
mod footprint;
mod forecast;
pub mod gate;
mod history;
mod lidar;
mod markers;
mod node;
#[cfg(test)]
mod oracle;
mod path;
mod pilot;
mod room;
mod settings;
mod view;

pub use crate::footprint::{Footprint, Polygon, ShapeError};
pub use crate::forecast::Forecast;
pub use crate::node::{Envelope, Input, Output};
pub use crate::settings::{CommandSettings, LidarSettings, Settings};

/// Seconds between admissions when no message prompts one.
pub const ADMISSION_PERIOD: f64 = 0.02;
