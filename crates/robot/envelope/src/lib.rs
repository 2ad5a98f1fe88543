//! Finds how far the footprint can travel, and admits only a command that can stop within that. It
//! reads the lidars and odometry itself and trusts no other node. It must not know the suite's modes,
//! its configuration file or any middleware.
//!
//! Messages enter at `node`. `sense` turns sweeps into obstacles and clear space, and `scene` shows
//! them as of one instant. For a command, `pilot` has `geometry` lay out the paths that the robot may
//! take, `room` measure the free travel along them, and [`gate`] say how much speed that allows.

mod body;
mod command;
mod forecast;
pub mod gate;
mod geometry;
mod history;
mod laps;
mod markers;
mod node;
mod pilot;
mod profile;
mod room;
mod scene;
mod sense;
mod senses;
mod settings;
#[cfg(test)]
mod tests;
mod unknown;
mod verdict;
mod zones;

pub use crate::forecast::Forecast;
pub use crate::geometry::footprint::Footprint;
pub use crate::geometry::polygon::{Polygon, ShapeError};
pub use crate::node::{Envelope, Input, Output};
pub use crate::senses::GRACE;
pub use crate::settings::{
    CommandSettings, FootprintTopic, LidarSettings, Settings, Steering, TerrainSettings,
};
pub use crate::zones::{When, Zone};

/// Seconds between admissions when no message prompts one.
pub const ADMISSION_PERIOD: f64 = 0.02;
