//! What the envelope is told at start, in SI units.

use glam::DAffine3;
use safety_base::{Feed, Twist};
use safety_wire::LidarKind;

use crate::gate::{Inputs, Law};
use crate::geometry::footprint::Footprint;
use crate::geometry::polygon::Polygon;
use crate::zones::Zone;

/// The robot and its sensors, as they are with one profile or with none.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The profile's name; empty for none.
    pub profile: String,
    /// The braking law's constants.
    pub law: Law,
    /// The robot's frame.
    pub frame: String,
    /// Its outline.
    pub footprint: Footprint,
    /// The part of it that leaves must stay out of; `None` where they are like any obstacle.
    pub core: Option<Polygon>,
    /// Where a changed outline comes from.
    pub footprint_topic: Option<FootprintTopic>,
    /// Where returns are its own parts.
    pub masks: Vec<Polygon>,
    /// The top of its body, in its frame.
    pub height: f64,
    /// The height of level ground in its frame.
    pub ground: f64,
    /// Returns up to this far above the ground are the ground.
    pub ground_tolerance: f64,
    /// What else is driven over or through.
    pub terrain: TerrainSettings,
    /// How it steers.
    pub steering: Steering,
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
    /// How fast it may touch an obstacle.
    pub contact_speed: f64,
    /// How long what has dropped out of view is remembered.
    pub memory: f64,
    /// The zones in force.
    pub zones: Vec<Zone>,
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

/// Which twists a robot can follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Steering {
    /// Any that is not sideways.
    Differential,
    /// Those that also drive, on a circle of at least this radius.
    Ackermann(f64),
    /// Any.
    Omni,
}

/// What is driven over or through.
#[derive(Clone, Copy, Debug)]
pub struct TerrainSettings {
    /// The steepest ground, as rise over run against the plane that the robot stands on.
    pub max_grade: f64,
    /// The height of plants that are driven over.
    pub vegetation_height: f64,
    /// How far leaves may reach in over each side.
    pub leaves: f64,
    /// In how many sweeps running a lone return must be seen; at least 1.
    pub confirm_scans: usize,
}

/// A topic that changes the outline.
#[derive(Clone, Debug)]
pub struct FootprintTopic {
    /// Its name.
    pub topic: String,
    /// Whether it carries `PolygonStamped`.
    pub stamped: bool,
    /// The longest silence, if it must keep arriving.
    pub timeout: Option<f64>,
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
    /// Its message type.
    pub kind: LidarKind,
    /// From its frame to the robot's; without one, the transform topics give it.
    pub mount: Option<DAffine3>,
    /// Whether a value outside its range means that nothing is there.
    pub zero_is_clear: bool,
    /// How far a beam with no return counts as clear, if its range goes so far.
    pub trusted_range: f64,
    /// Whether a sweep with no return at all is believed.
    pub empty_is_ok: bool,
    /// The angle that it covers about its x axis. Only forecasts use it; the messages decide.
    pub field_of_view: Option<f64>,
    /// The angle between its beams, likewise.
    pub resolution: Option<f64>,
}

impl TerrainSettings {
    /// How long a lone return may wait to be confirmed, with sweeps this many seconds apart.
    pub(crate) fn confirming(&self, period: f64) -> f64 {
        period * (self.confirm_scans - 1) as f64
    }
}

impl Settings {
    /// The command within the robot's limits, on the same arc.
    pub(crate) fn clamp(&self, twist: Twist) -> Twist {
        twist * (self.max_speed / twist.speed()).min(self.max_turn_rate / twist.turn.abs()).min(1.0)
    }

    /// The part of a command that the robot can follow and the envelope can check.
    pub(crate) fn checkable(&self, twist: Twist) -> Twist {
        match self.steering {
            Steering::Omni => twist,
            Steering::Ackermann(_) if twist.x == 0.0 => Twist::ZERO,
            _ => Twist { y: 0.0, ..twist },
        }
    }

    /// The arc that the robot takes when it cannot steer as tightly as it is told.
    pub(crate) fn at_full_lock(&self, twist: Twist) -> Option<Twist> {
        let Steering::Ackermann(radius) = self.steering else { return None };
        let most = twist.x.abs() / radius;
        (twist.turn.abs() > most).then(|| Twist { turn: most.copysign(twist.turn), ..twist })
    }

    /// The most speed of the fastest point under any command.
    fn top_speed(&self) -> f64 {
        self.max_speed + self.max_turn_rate * self.footprint.radius
    }

    /// The most that a reading counts for. Nothing passes at such a speed anyway, and a wild
    /// reading must not block the robot for days.
    pub(crate) fn wildest_speed(&self) -> f64 {
        2.0 * self.top_speed()
    }

    /// The most travel that any command needs to be free.
    pub fn horizon(&self) -> f64 {
        let longest = |of: fn(&Feed) -> f64| {
            self.lidars.iter().map(|lidar| of(&lidar.feed)).fold(0.0, f64::max)
        };
        let (period, timeout) = (longest(|feed| feed.rate.recip()), longest(|feed| feed.timeout));
        self.law.needs(&Inputs {
            request: self.top_speed(),
            age: timeout + period,
            confirming: self.terrain.confirming(period),
            usual_age: 3.0 * period,
            ..Inputs::default()
        })
    }

    /// The height above the ground up to which returns are plants that are driven over.
    pub(crate) fn growth(&self) -> f32 {
        let height = self.terrain.vegetation_height;
        (if height > 0.0 { height + self.law.range_error } else { 0.0 }) as f32
    }

    /// The height above the ground from which a return is an obstacle.
    pub(crate) fn floor(&self) -> f32 {
        self.growth().max(self.ground_tolerance as f32)
    }

    /// And up to which.
    pub(crate) fn top(&self) -> f32 {
        (self.height - self.ground) as f32
    }

    /// Replaces the outline.
    pub fn set_footprint(&mut self, outline: Polygon) {
        let leaves = self.terrain.leaves;
        self.core = outline.narrowed(leaves).ok().filter(|_| leaves > 0.0);
        self.footprint = Footprint::new(outline);
    }

    /// The gap to keep across the path from a measured point.
    pub(crate) fn side(&self) -> f64 {
        self.side_margin + self.law.range_error
    }

    /// The distance from the origin beyond which nothing matters.
    pub(crate) fn reach(&self) -> f64 {
        let zones =
            self.zones.iter().flat_map(|zone| zone.shape.corners()).map(|corner| corner.length());
        zones.fold(self.footprint.radius + self.horizon() + self.side(), f64::max)
            + self.object_width
    }
}
