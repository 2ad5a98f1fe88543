//! What really happened, measured on the true shapes and not on any sensor's view of them.

use glam::DVec2;
use serde::Serialize;

use crate::base::Base;
use crate::world::World;

/// Gaps wider than this, in metres, are not measured.
const WIDEST_GAP: f64 = 50.0;

/// The facts of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Truth {
    /// The least distance from the footprint to any thing while the robot moved, if it was ever
    /// within 50 m of one.
    pub least_gap_m: Option<f64>,
    /// When it first touched something while it moved.
    pub contact_s: Option<f64>,
    /// How far the frame's origin went.
    pub distance_m: f64,
    /// The highest speed of the footprint's fastest point.
    pub top_speed: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Oracle {
    pub truth: Truth,
    outline: Vec<DVec2>,
}

impl Oracle {
    /// Looks at a robot that has just moved.
    pub fn watch(&mut self, base: &Base, world: &World, elapsed: f64) {
        let truth = &mut self.truth;
        truth.distance_m = base.distance;
        truth.top_speed = truth.top_speed.max(base.speed);
        self.outline.clear();
        self.outline.extend(base.outline.iter().map(|&corner| base.place.apply(corner)));
        let mut least = truth.least_gap_m.unwrap_or(WIDEST_GAP);
        world.near(base.place.position, base.radius + least, |solid| {
            least = least.min(solid.gap(&self.outline));
        });
        truth.least_gap_m = (least < WIDEST_GAP).then_some(least);
        truth.contact_s = truth.contact_s.or((least == 0.0).then_some(elapsed));
    }
}
