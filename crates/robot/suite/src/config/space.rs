//! The keys that say how much room to keep: the envelope, the terrain, zones, and profiles of them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::schema::{ReactionEntry, blank_is_default};

/// How much room to keep.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Envelope {
    /// The gap kept along the path.
    pub margin: f64,
    /// And across it.
    pub side_margin: f64,
    /// How fast things in the path may come towards the robot.
    pub obstacle_speed: f64,
    /// The smallest thing that must be seen.
    pub min_object: Object,
    /// How fast the body may move into unknown space.
    pub blind_speed: f64,
    /// Returns up to this far above the ground are the ground.
    pub ground_tolerance: Option<f64>,
    /// How long what has dropped out of view is remembered.
    pub memory: f64,
}

impl Default for Envelope {
    fn default() -> Self {
        Self {
            margin: 0.2,
            side_margin: 0.05,
            obstacle_speed: 0.0,
            min_object: Object { width: 0.07, height: 0.4 },
            blind_speed: 0.3,
            ground_tolerance: None,
            memory: 20.0,
        }
    }
}

/// The size of a thing that stands on the ground.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Object {
    /// Across.
    pub width: f64,
    /// Up.
    pub height: f64,
}

/// What is driven over or through.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Terrain {
    /// The steepest ground, as rise over run against the plane that the robot stands on.
    pub max_grade: f64,
    /// The height of plants that are driven over.
    pub vegetation_height: f64,
    /// How far leaves may reach in over each side.
    pub leaves: f64,
    /// In how many sweeps running a lone return must be seen.
    pub confirm_scans: u8,
}

impl Default for Terrain {
    fn default() -> Self {
        Self { max_grade: 0.2, vegetation_height: 0.0, leaves: 0.0, confirm_scans: 3 }
    }
}

/// An area around the robot in which an obstacle stops or slows it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    /// Its corners.
    pub polygon: Option<Vec<[f64; 2]>>,
    /// Or its radius about the frame's origin.
    pub radius: Option<f64>,
    /// What an obstacle in it does.
    pub action: ZoneAction,
    /// For `slow`, the share of the command that passes.
    pub ratio: Option<f64>,
    /// For `limit`, the most speed.
    pub max_speed: Option<f64>,
    /// For `limit`, the most rate of turn.
    pub max_turn_rate: Option<f64>,
    /// How many returns occupy it; by default 1.
    pub min_points: Option<u32>,
    /// Whose returns count; by default every lidar's.
    pub lidars: Option<Vec<String>>,
    /// The commands that it is for; by default all.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub when: When,
    /// How long it stays occupied after it empties; by default 0.5.
    pub hold: Option<f64>,
    /// Whether it is in force without a profile; by default it is.
    pub enabled: Option<bool>,
}

/// What an obstacle in a zone does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ZoneAction {
    /// Nothing passes.
    Stop,
    /// A share of the command passes.
    Slow,
    /// The command is held to a speed.
    Limit,
}

/// A range of commands, each as its least and its most.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct When {
    /// Of the speed, which is negative in reverse unless `direction` is given.
    pub speed: Option<[f64; 2]>,
    /// Of the rate of turn.
    pub turn: Option<[f64; 2]>,
    /// Of the direction of travel, counter-clockwise from the first angle to the second.
    pub direction: Option<[f64; 2]>,
}

/// Values that replace the usual ones while `safety/profile` names it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    /// In place of `envelope.margin`.
    pub margin: Option<f64>,
    /// In place of `envelope.side_margin`.
    pub side_margin: Option<f64>,
    /// In place of `envelope.blind_speed`.
    pub blind_speed: Option<f64>,
    /// In place of `robot.max_speed`, and no more than that.
    pub max_speed: Option<f64>,
    /// How fast the robot may touch an obstacle.
    pub contact_speed: Option<f64>,
    /// In place of `terrain.max_grade`.
    pub max_grade: Option<f64>,
    /// In place of `terrain.vegetation_height`.
    pub vegetation_height: Option<f64>,
    /// In place of `terrain.leaves`.
    pub leaves: Option<f64>,
    /// The zones in force, in place of the enabled ones.
    pub zones: Option<Vec<String>>,
    /// Entries that replace or join those of `decision.reactions`.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub reactions: BTreeMap<String, ReactionEntry>,
}
