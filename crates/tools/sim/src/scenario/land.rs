//! The keys for the ground's shape, what grows on it and what falls on it.

use serde::Deserialize;

/// One feature of the ground, with exactly one shape. The heights of all features add up.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Relief {
    /// A slope between two levels.
    pub ramp: Option<Ramp>,
    /// A ditch, or with a great width a drop.
    pub ditch: Option<Ditch>,
    /// Bumps or hills, everywhere.
    pub waves: Option<Waves>,
}

/// Ground that rises evenly between two places, and is level before and after.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ramp {
    /// The middle of its foot.
    pub start: [f64; 2],
    /// The middle of its top.
    pub end: [f64; 2],
    /// How much higher it ends; negative downhill.
    pub rise: f64,
    /// Its width and that of the deck after it; without one it has no sides.
    pub width: Option<f64>,
}

/// A trench with upright sides.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ditch {
    /// One end of its middle line.
    pub start: [f64; 2],
    /// The other.
    pub end: [f64; 2],
    /// From rim to rim.
    pub width: f64,
    /// From the rim to the bottom.
    pub depth: f64,
}

/// Three trains of waves, whose directions and lengths the seed decides.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waves {
    /// From the deepest hollow to the highest crest.
    pub height: f64,
    /// From crest to crest, give or take a quarter.
    pub length: f64,
}

/// Grass on all the ground.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grass {
    /// Its top.
    pub height: f64,
    /// How far a beam gets into it, on average.
    pub depth: f64,
}

/// Drops that return a lidar's beams.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rain {
    /// The share of the beams that meet a drop, unless they end before it.
    pub share: f64,
    /// The farthest that a drop is seen.
    pub range: f64,
}

/// Level blades that stand out from each plant of a row.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Leaves {
    /// How many a plant has.
    pub count: u32,
    /// The farthest that one reaches from the plant's centre.
    pub reach: f64,
}
