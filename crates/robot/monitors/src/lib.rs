//! The cores that judge whether a sensor can be trusted. They report verdicts and know nothing of
//! what is done about them.

mod camera;
mod lidar;
mod monitor;
mod odometry;

pub use crate::camera::Camera;
pub use crate::lidar::{Lidar, LidarSettings};
pub use crate::monitor::{Monitor, Port, Sensor};
pub use crate::odometry::Odometry;

/// Seconds between reports when no verdict changes.
pub const REPORT_PERIOD: f64 = 0.05;
