//! The configuration's keys and their defaults, in SI units.

use std::collections::BTreeMap;

use safety_base::Stamps;
use safety_decision::Reaction;
pub use safety_wire::LidarKind;
use serde::{Deserialize, Deserializer};

use super::camera::Camera;
use super::e2e::E2e;
use super::machine::{BlackBox, Realtime};
use super::space::{Envelope, Profile, Terrain, Zone};
use super::specs::{Specs, Stream};

/// The whole file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sections {
    /// Physical facts about the robot.
    pub robot: Robot,
    /// How much room to keep.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub envelope: Envelope,
    /// What is driven over or through.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub terrain: Terrain,
    /// By name.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub zones: BTreeMap<String, Zone>,
    /// By name.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub profiles: BTreeMap<String, Profile>,
    /// The command's way in and out.
    pub command: Command,
    /// Missing only from a partial configuration.
    pub odometry: Option<Odometry>,
    /// By name. Empty only in a partial configuration.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub lidars: BTreeMap<String, Lidar>,
    /// By name.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub cameras: BTreeMap<String, Camera>,
    /// The emergency stop.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub estop: Estop,
    /// How a person may drive past a stop.
    #[serde(rename = "override")]
    pub rescue: Option<Override>,
    /// Timing and reactions.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub decision: Decision,
    /// What is recorded.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub black_box: BlackBox,
    /// How the nodes are scheduled.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub realtime: Realtime,
    /// Which topics are protected end to end.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub e2e: E2e,
    /// Formulas that must hold.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub specs: Specs,
    /// Programs that run on topics, by name.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub streams: BTreeMap<String, Stream>,
    /// The `.msg` text of the user's own types, by name.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub messages: BTreeMap<String, String>,
}

impl Sections {
    /// The emergency stop's topic.
    pub fn estop_topic(&self) -> &str {
        self.estop.topic.as_deref().unwrap_or("safety/estop")
    }
}

/// A section whose keys are all commented out is left with no value.
pub fn blank_is_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    value: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(value)?.unwrap_or_default())
}

/// Physical facts about the robot.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Robot {
    /// The frame that the footprint, the mounts and the commands are in.
    #[serde(default = "base_link")]
    pub frame: String,
    /// How it steers.
    pub drive: Drive,
    /// For `ackermann`, the radius of the tightest circle that the frame's origin can drive.
    pub min_turn_radius: Option<f64>,
    /// Its outline's corners. In a `Config` with a `radius`, those of a polygon around that circle.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub footprint: Vec<[f64; 2]>,
    /// The radius of a round robot, in place of `footprint`.
    pub radius: Option<f64>,
    /// A topic that replaces the outline.
    pub footprint_topic: Option<FootprintTopic>,
    /// Polygons in which returns are its own parts.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub masks: Vec<Vec<[f64; 2]>>,
    /// The top of its body above the frame's origin.
    pub height: f64,
    /// The height of level ground in the frame.
    pub ground: f64,
    /// The most speed of the frame's origin.
    pub max_speed: f64,
    /// The most rate of turn.
    pub max_turn_rate: f64,
    /// The least deceleration, on the worst ground and slope.
    pub braking: f64,
    /// Whether the base keeps its arc while it brakes.
    pub holds_curvature: bool,
    /// How far it may exceed a command.
    pub speed_error: f64,
    /// From a command to the start of braking.
    pub actuation_delay: f64,
    /// The base stops by itself this long after its last command.
    pub command_timeout: f64,
}

fn base_link() -> String {
    "base_link".into()
}

/// A topic that replaces the outline.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FootprintTopic {
    /// Its name.
    pub topic: String,
    /// Whether it carries `PolygonStamped` and not `Polygon`.
    #[serde(default)]
    pub stamped: bool,
    /// Messages a second. With a rate, silence is a stop.
    pub rate: Option<f64>,
}

/// How a robot steers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Drive {
    /// By its wheels' speeds.
    Differential,
    /// Like a car.
    Ackermann,
    /// In any direction.
    Omni,
}

/// The command's way in and out.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Command {
    /// From the planner.
    pub input: CommandInput,
    /// To the base.
    pub output: CommandOutput,
}

/// The command from the planner.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandInput {
    /// Its topic.
    pub topic: String,
    /// Whether it is a `TwistStamped`.
    #[serde(default)]
    pub stamped: bool,
    /// How long one counts for.
    #[serde(default = "half_a_second")]
    pub timeout: f64,
}

fn half_a_second() -> f64 {
    0.5
}

/// The command to the base.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandOutput {
    /// Its topic.
    pub topic: String,
    /// Whether it is a `TwistStamped`.
    #[serde(default)]
    pub stamped: bool,
}

/// Declares a sensor's section, with the keys for timing that all sensors share.
macro_rules! sensor {
    ($(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($fields)*
            /// Messages a second.
            pub rate: f64,
            /// The longest silence; by default it follows from the rate.
            pub timeout: Option<f64>,
            /// Where a message's time comes from.
            #[serde(default)]
            pub stamps: Stamps,
            /// Seconds added to that time.
            #[serde(default, deserialize_with = "super::schema::blank_is_default")]
            pub stamp_offset: f64,
        }

        impl $name {
            /// What is expected of one of its topics.
            pub(crate) fn feed(&self, source: &str, topic: &str) -> safety_base::Feed {
                safety_base::Feed {
                    source: source.into(),
                    topic: topic.into(),
                    rate: self.rate,
                    timeout: self.timeout.unwrap_or(default_timeout(self.rate)),
                    stamps: self.stamps,
                    stamp_offset: self.stamp_offset,
                }
            }
        }
    };
}
pub(super) use sensor;

/// The longest silence at a rate: two lost messages and some jitter, and no less than a busy
/// computer's pauses.
pub fn default_timeout(rate: f64) -> f64 {
    (3.5 / rate).max(0.3)
}

sensor! {
    /// The odometry.
    Odometry {
        /// Its topic.
        pub topic: String,
        /// How much faster than measured the robot may be.
        pub speed_error: f64,
    }
}

sensor! {
    /// One lidar.
    Lidar {
        /// Its topic.
        pub topic: String,
        /// Its message type.
        #[serde(rename = "type")]
        pub kind: LidarKind,
        /// How much nearer than measured a thing may be.
        pub range_error: f64,
        /// Its pose in the robot's frame; without one, `/tf` and `/tf_static` give it.
        pub mount: Option<Mount>,
        /// What 0, NaN or another value outside its range means.
        #[serde(default)]
        pub zero_means: ZeroMeans,
        /// How far a beam with no return counts as clear; by default the message's `range_max`.
        pub trusted_range: Option<f64>,
        /// Whether a sweep with no return at all is a fault; by default it is, but not for a ranger.
        pub empty_scan: Option<EmptyScan>,
        /// The angle that it covers, for the figures of `safety check`.
        pub field_of_view: Option<f64>,
        /// The angle between its beams, likewise.
        pub resolution: Option<f64>,
    }
}

/// A sensor's pose, as in URDF.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mount {
    /// Its position.
    pub xyz: [f64; 3],
    /// Its roll, pitch and yaw.
    pub rpy: [f64; 3],
}

/// What a value outside a scanner's range means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ZeroMeans {
    /// The beam says nothing.
    #[default]
    Unknown,
    /// The beam hit nothing.
    Clear,
}

/// The verdict on a sweep with no return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EmptyScan {
    /// A fault, since a covered scanner looks the same.
    Bad,
    /// An open field.
    Ok,
}

/// The emergency stop.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Estop {
    /// A topic in place of `safety/estop`.
    pub topic: Option<String>,
    /// Messages a second. With a rate, silence is a stop.
    pub rate: Option<f64>,
}

/// How a person may drive past a stop.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// The topic of that person's commands.
    pub topic: String,
    /// Whether they are `TwistStamped`; by default, as the input is.
    pub stamped: Option<bool>,
    /// The topic of a `Bool` that must keep arriving, or with `button` of a `Joy`.
    pub enable: String,
    /// The button that must be held, counted from 0.
    pub button: Option<u8>,
    /// The crawl.
    pub max_speed: f64,
}

/// Timing and reactions.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Decision {
    /// How long an admitted command lives.
    pub hold: f64,
    /// How long a cause must have been gone.
    pub resume_after: f64,
    /// How long a check may stay bad before it latches.
    pub latch_after: f64,
    /// The speed under a warning.
    pub slow_speed: f64,
    /// How fast the speed rises after a stop.
    pub ramp: f64,
    /// By source, `source.check`, or a new name for a combination.
    #[serde(deserialize_with = "blank_is_default")]
    pub reactions: BTreeMap<String, ReactionEntry>,
}

impl Default for Decision {
    fn default() -> Self {
        Self {
            hold: 0.1,
            resume_after: 2.0,
            latch_after: 30.0,
            slow_speed: 0.5,
            ramp: 1.0,
            reactions: BTreeMap::new(),
        }
    }
}

/// The reactions to some checks.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReactionEntry {
    /// To `warn`.
    pub warn: Option<Reaction>,
    /// To `bad`.
    pub bad: Option<Reaction>,
    /// Makes it a combination that fails when all of these do.
    pub all: Option<Vec<String>>,
    /// Makes it a combination that fails when any of these does.
    pub any: Option<Vec<String>>,
}
