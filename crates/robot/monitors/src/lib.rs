//! The cores that judge whether a sensor can be trusted. They report verdicts and know nothing of
//! what is done about them.

mod camera;
pub mod e2e;
mod lidar;
mod monitor;
mod odometry;
mod reporter;
mod robot;
pub mod specs;

pub use crate::camera::{Camera, CameraSettings, holds_distances, read_picture};
pub use crate::lidar::{LidarSettings, Lidars};
pub use crate::monitor::{Monitor, Port, Sensor};
pub use crate::odometry::Odometry;
pub use crate::robot::Robot;

/// Seconds between reports when no verdict changes.
pub const REPORT_PERIOD: f64 = 0.05;
