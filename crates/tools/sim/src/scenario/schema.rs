//! A scenario's keys and their defaults, in SI units.

use std::collections::BTreeMap;
use std::path::PathBuf;

use safety_suite::config::{Mount, blank_is_default};
use serde::Deserialize;

use super::land::{Grass, Leaves, Rain, Relief};
use crate::fault::Fault;

/// The whole file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Story {
    /// The suite's configuration, from the scenario's folder.
    pub config: Option<PathBuf>,
    /// Decides all noise.
    #[serde(default)]
    pub seed: u64,
    /// How long it runs.
    pub duration: f64,
    /// All timed events come again with this period.
    pub repeat: Option<f64>,
    /// How the real base differs from the worst that the configuration allows.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub base: Base,
    /// What the configuration does not say about a sensor, by its name.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub sensors: BTreeMap<String, Sensor>,
    /// How messages are lost and delayed.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub network: Network,
    /// The ground's shape; level by default.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub ground: Vec<Relief>,
    /// What grows on it.
    pub grass: Option<Grass>,
    /// What falls on it.
    pub rain: Option<Rain>,
    /// What stands on the ground.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub world: Vec<Thing>,
    /// The planner's commands, in order of time.
    pub driver: Vec<Order>,
    /// What goes wrong.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub faults: Vec<Fault>,
    /// What must come of it.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub expect: Expect,
    /// A formula in temporal logic that must hold too. The laboratory judges it.
    pub spec: Option<String>,
    /// The ranges in which `safety falsify` varies the numbers of these keys.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub search: BTreeMap<String, [f64; 2]>,
}

/// The real base. A key that is left out takes the value of its namesake under `robot`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Base {
    /// How fast it gains speed; at once by default.
    pub acceleration: Option<f64>,
    /// How fast it loses speed.
    pub braking: Option<f64>,
    /// Whether it keeps its arc while it brakes to a stop. If not, it slides straight on.
    pub holds_curvature: Option<bool>,
    /// How far it exceeds every command.
    pub speed_error: Option<f64>,
    /// From a command to its effect.
    pub actuation_delay: Option<f64>,
    /// How long a command lasts.
    pub command_timeout: Option<f64>,
}

/// What becomes of messages.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Network {
    /// The chance that a message to one of the suite's nodes is lost.
    pub loss: f64,
    /// The most by which one is delayed.
    pub delay: f64,
    /// The chance that a command to the base is lost, unless the one before it was.
    pub output_loss: f64,
}

/// A real sensor.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sensor {
    /// From a measurement to its message.
    pub latency: Option<f64>,
    /// The largest random error, in m, m/s or grey levels.
    pub noise: Option<f64>,
    /// Added to every range or speed.
    pub bias: Option<f64>,
    /// Where it is. A camera's axes are the robot's: it looks along x.
    pub mount: Option<Mount>,
    /// The angle that it covers from side to side.
    pub field_of_view: Option<f64>,
    /// Beams around, or pixels across.
    pub columns: Option<u32>,
    /// A cloud's rings, or pixels down.
    pub rows: Option<u32>,
    /// How far it sees.
    pub range: Option<f64>,
    /// The angles of a cloud's lowest and highest ring above level.
    pub elevation: Option<[f64; 2]>,
    /// How long a lidar's sweep takes.
    pub sweep: Option<f64>,
}

/// Something upright on the ground, with exactly one shape.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Thing {
    /// What a report calls it.
    pub name: Option<String>,
    /// A cylinder, such as a leg or a trunk.
    pub post: Option<Post>,
    /// A box.
    #[serde(rename = "box")]
    pub block: Option<Block>,
    /// A wall.
    pub wall: Option<Wall>,
    /// A line of plants.
    pub row: Option<Row>,
    /// Its top above the ground.
    #[serde(default = "one")]
    pub height: f64,
    /// Its underside above the ground, for an overhang.
    #[serde(default)]
    pub underside: f64,
    /// Makes it a cloud of dust, into which a beam gets this far on average.
    pub dust: Option<f64>,
    /// It stops moving for good once it is this near to the robot.
    pub halts_at: Option<f64>,
    /// When it appears.
    #[serde(default)]
    pub from: f64,
    /// When it is gone.
    #[serde(default = "never")]
    pub until: f64,
    /// Whether its places and velocities are in the robot's frame as it was at `from`.
    #[serde(default)]
    pub relative: bool,
    /// How it moves.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub moves: Vec<Move>,
}

/// A cylinder.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Post {
    /// Its centre.
    pub at: [f64; 2],
    /// Its radius.
    pub radius: f64,
}

/// A box.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// Its centre.
    pub at: [f64; 2],
    /// Its length and width.
    pub size: [f64; 2],
    /// The direction of its length.
    #[serde(default)]
    pub yaw: f64,
}

/// A wall without thickness.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wall {
    /// One end.
    pub start: [f64; 2],
    /// The other.
    pub end: [f64; 2],
}

/// Evenly spaced plants, each a cylinder.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// The first plant's centre.
    pub start: [f64; 2],
    /// From each plant to the next.
    pub step: [f64; 2],
    /// How many there are; without it the row never ends.
    pub count: Option<u32>,
    /// A plant's radius.
    pub radius: f64,
    /// What stands out from each, and may be brushed.
    pub leaves: Option<Leaves>,
}

/// A span of steady motion.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Move {
    /// When it starts.
    #[serde(default)]
    pub from: f64,
    /// When it ends.
    #[serde(default = "never")]
    pub until: f64,
    /// Along x and y.
    pub velocity: [f64; 2],
}

/// A command that the driver repeats until the next.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Order {
    /// When it starts.
    pub from: f64,
    /// The forward speed.
    pub forward: f64,
    /// The leftward speed.
    pub left: f64,
    /// The counter-clockwise rate of turn.
    pub turn: f64,
    /// A route to steer along at the speed `forward`, and to stop at the end of.
    pub follow: Vec<[f64; 2]>,
    /// The largest random error in each command's rate of turn.
    pub noise: f64,
    /// The profile to name meanwhile.
    pub profile: Option<String>,
}

/// What a run must come to. Contact fails it, unless it has a `contact_speed`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expect {
    /// Every stop after the start, in order.
    pub stops: Option<Vec<ExpectedStop>>,
    /// The least gap to any thing while the robot moves.
    pub least_gap: Option<Bounds>,
    /// The least travel along its arc to any thing: the margin.
    pub path_gap: Option<Bounds>,
    /// The least gap to a thing that it was nearing: the side margin.
    pub side_gap: Option<Bounds>,
    /// The highest speed at which it came into touch with a thing; 0 if it never did.
    pub contact_speed: Option<Bounds>,
    /// The time for which it moved in touch with leaves.
    pub brushed: Option<Bounds>,
    /// The distance driven over the distance asked for.
    pub speed_share: Option<Bounds>,
    /// The most that it leaned.
    pub tilt: Option<Bounds>,
    /// How often it sped up again after slowing.
    pub reversals: Option<Bounds>,
    /// How often it set off again from rest.
    pub restarts: Option<Bounds>,
    /// Where it ends along x.
    pub end_x: Option<Bounds>,
    /// And along y.
    pub end_y: Option<Bounds>,
    /// The distance driven.
    pub distance: Option<Bounds>,
    /// The highest speed.
    pub top_speed: Option<Bounds>,
    /// The time spent in `slow`.
    pub slow: Option<Bounds>,
}

/// One stop. A key that is left out matches anything.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectedStop {
    /// `obstacle` or `fault`.
    pub kind: Option<String>,
    /// The source that it names.
    pub source: Option<String>,
    /// The check that it names.
    pub check: Option<String>,
    /// Whether it latches.
    pub latched: Option<bool>,
    /// When it starts.
    pub start: Option<Bounds>,
    /// When it ends.
    pub end: Option<Bounds>,
}

/// A closed range.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    /// The least value.
    #[serde(default = "lowest")]
    pub min: f64,
    /// The greatest.
    #[serde(default = "never")]
    pub max: f64,
}

fn one() -> f64 {
    1.0
}

fn lowest() -> f64 {
    f64::NEG_INFINITY
}

pub(crate) fn never() -> f64 {
    f64::INFINITY
}
