//! What the envelope is told at start, in SI units.

use glam::DAffine3;
use safety_base::{Feed, Twist};

use crate::footprint::{Footprint, Polygon};
use crate::gate::{Inputs, Law};

/// The robot and its sensors.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The braking law's constants.
    pub law: Law,
    /// The robot's frame.
    pub frame: String,
    /// Its outline.
    pub footprint: Footprint,
    /// Where returns are its own parts.
    pub masks: Vec<Polygon>,
    /// The top of its body, in its frame.
    pub height: f64,
    /// The height of level ground in its frame.
    pub ground: f64,
    /// Returns up to this far above the ground are the ground.
    pub ground_tolerance: f64,
    /// Whether it can move sideways.
    pub sideways: bool,
    /// The most speed of its frame's origin.
    pub max_speed: f64,
    /// The most rate of turn.
    pub max_turn_rate: f64,
    /// Whether it keeps its arc while it brakes.
    pub holds_curvature: bool,
    /// The gap to keep across the path.
    pub side_margin: f64,
    /// The width of the smallest object that must be seen.
    pub object_width: f64,
    /// Its height.
    pub object_height: f64,
    /// How fast the body may move into unknown space.
    pub blind_speed: f64,
    /// The command from the planner.
    pub command: CommandSettings,
    /// The odometry.
    pub odometry: Feed,
    /// e_m: how much faster than measured the robot may be.
    pub odometry_error: f64,
    /// The lidars.
    pub lidars: Vec<LidarSettings>,
    /// What reports are protected with.
    pub link: safety_e2e::Link,
}

/// The command from the planner.
#[derive(Clone, Debug)]
pub struct CommandSettings {
    /// Its topic.
    pub topic: String,
    /// Whether it is a `TwistStamped`.
    pub stamped: bool,
    /// How long one counts for.
    pub timeout: f64,
}

/// One lidar.
#[derive(Clone, Debug)]
pub struct LidarSettings {
    /// Its topic and timing.
    pub feed: Feed,
    /// Whether it sends `PointCloud2` and not `LaserScan`.
    pub is_cloud: bool,
    /// From its frame to the robot's; without one, the transform topics give it.
    pub mount: Option<DAffine3>,
    /// Whether a value outside its range means that nothing is there.
    pub zero_is_clear: bool,
    /// How far a beam with no return counts as clear, if its range goes so far.
    pub trusted_range: f64,
    /// Whether a sweep with no return at all is believed.
    pub empty_is_ok: bool,
    /// The angle that it covers about its x axis. Only forecasts use it; the messages decide.
    pub field_of_view: f64,
    /// The angle between its beams, likewise.
    pub resolution: Option<f64>,
}

impl Settings {
    /// The command within the robot's limits, on the same arc.
    pub(crate) fn clamp(&self, twist: Twist) -> Twist {
        twist * (self.max_speed / twist.speed()).min(self.max_turn_rate / twist.turn.abs()).min(1.0)
    }

    /// The most travel that any command needs to be free.
    pub(crate) fn horizon(&self) -> f64 {
        let request = self.max_speed + self.max_turn_rate * self.footprint.radius;
        let ages = self.lidars.iter().map(|lidar| lidar.feed.timeout + lidar.feed.rate.recip());
        let age = ages.fold(0.0, f64::max);
        self.law.needs(&Inputs { request, age, usual_age: age, ..Inputs::default() })
    }

    /// The gap to keep across the path from a measured point.
    pub(crate) fn side(&self) -> f64 {
        self.side_margin + self.law.range_error
    }

    /// The distance from the origin beyond which nothing matters.
    pub(crate) fn reach(&self) -> f64 {
        self.footprint.radius + self.horizon() + self.side() + self.object_width
    }
}
