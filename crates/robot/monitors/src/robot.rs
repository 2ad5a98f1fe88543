//! What the lidar and odometry monitors are told of the robot.

use safety_envelope::{Footprint, Polygon};

/// The configuration's physical facts, in SI units.
#[derive(Clone, Debug)]
pub struct Robot {
    /// Its frame.
    pub frame: String,
    /// Its configured outline.
    pub footprint: Footprint,
    /// Whether a topic may replace that outline.
    pub changes_shape: bool,
    /// Where returns are its own parts.
    pub masks: Vec<Polygon>,
    /// The top of its body, in its frame.
    pub height: f64,
    /// The height of level ground in its frame.
    pub ground: f64,
    /// The most speed of its frame's origin.
    pub max_speed: f64,
    /// The most rate of turn.
    pub max_turn_rate: f64,
    /// The least deceleration of its fastest point.
    pub braking: f64,
    /// How far it may exceed a command.
    pub speed_error: f64,
    /// From a command to the start of braking.
    pub actuation_delay: f64,
    /// The base stops by itself this long after its last command.
    pub command_timeout: f64,
    /// Whether the base's commands are `TwistStamped`.
    pub stamped_output: bool,
    /// How far the measured speed may be off.
    pub odometry_error: f64,
}
