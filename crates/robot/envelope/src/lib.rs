//! Finds how far the footprint can travel, and admits only a command that can stop within that. It
//! reads the lidars and odometry itself and trusts no other node. It knows nothing of modes.

mod body;
mod command;
mod forecast;
pub mod gate;
mod geometry;
mod history;
mod markers;
mod node;
mod pilot;
mod profile;
mod room;
mod scene;
mod sense;
mod senses;
mod settings;
mod unknown;
mod verdict;
mod zones;

pub use crate::forecast::Forecast;
pub use crate::geometry::footprint::{Footprint, Polygon, ShapeError};
pub use crate::node::{Envelope, Input, Output};
pub use crate::settings::{
    CommandSettings, FootprintTopic, LidarSettings, Settings, Steering, TerrainSettings,
};
pub use crate::zones::{When, Zone};

/// Seconds between admissions when no message prompts one.
pub const ADMISSION_PERIOD: f64 = 0.02;
