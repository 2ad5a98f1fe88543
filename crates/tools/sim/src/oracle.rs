//! What really happened, measured on the true shapes and not on any sensor's view of them.

use glam::DVec2;
use serde::Serialize;

use crate::base::Base;
use crate::solid::{Solid, Stuff};
use crate::world::World;

/// Gaps wider than this, in metres, are not measured.
const WIDEST_GAP: f64 = 50.0;
/// Nor are path and side gaps wider than this.
const WIDEST_MARGIN: f64 = 2.0;
/// The travel to a thing is found to within this, in metres.
const RESOLUTION: f64 = 0.001;
/// A change of speed by less than this, in m/s, is no change of direction.
const RIPPLE: f64 = 0.05;

/// The facts of a run. Gaps are to hard things and ditches, and count only while the robot moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Truth {
    /// The least distance from the footprint to any thing, if it was ever within 50 m of one.
    pub least_gap_m: Option<f64>,
    /// The least travel along its present arc that would have touched one, if under 2 m.
    pub path_gap_m: Option<f64>,
    /// The least distance to one that its motion was bringing nearer, if under 2 m.
    pub side_gap_m: Option<f64>,
    /// When it first touched one.
    pub contact_s: Option<f64>,
    /// The highest speed at which it came into touch with one.
    pub contact_speed: Option<f64>,
    /// How long it moved in touch with leaves.
    pub brushed_s: f64,
    /// How far the frame's origin went.
    pub distance_m: f64,
    /// The highest speed of the footprint's fastest point.
    pub top_speed: f64,
    /// The most that it leaned, by pitch and roll together.
    pub tilt: f64,
    /// How often it sped up again after it had slowed, without coming to rest.
    pub reversals: u32,
    /// How often it set off again from rest.
    pub restarts: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Oracle {
    pub truth: Truth,
    /// The top of the body above the ground.
    height: f64,
    touching: bool,
    trend: Trend,
    ahead: Vec<DVec2>,
}

/// How the speed is changing, with its most or its least since it began to.
#[derive(Clone, Copy, Debug, Default)]
enum Trend {
    #[default]
    Unmoved,
    Rising(f64),
    Falling(f64),
    Resting,
}

impl Oracle {
    pub fn new(height: f64) -> Self {
        Self { height, ..Self::default() }
    }

    /// Looks at a robot that has just moved for `span` seconds.
    pub fn watch(&mut self, base: &Base, world: &World, elapsed: f64, span: f64) {
        self.follow_speed(base);
        let Truth { least_gap_m, path_gap_m, side_gap_m, .. } = self.truth;
        let mut least = least_gap_m.unwrap_or(WIDEST_GAP);
        let [mut path, mut side] = [path_gap_m, side_gap_m].map(|gap| gap.unwrap_or(WIDEST_MARGIN));
        let (mut touching, mut brushing) = (false, false);
        let range = base.radius + least.max(path).max(side);
        let mut measure = |solid: Solid| {
            if solid.span[0] >= self.height || matches!(solid.stuff, Stuff::Dust { .. }) {
                return;
            }
            let gap = solid.gap(&base.corners);
            if solid.stuff == Stuff::Leaf {
                brushing |= gap == 0.0;
                return;
            }
            (least, touching) = (least.min(gap), touching || gap == 0.0);
            let mut gap_after = |travel| {
                base.corners_after(travel, &mut self.ahead);
                solid.gap(&self.ahead)
            };
            if gap < side && (gap == 0.0 || gap_after(1e-5) < gap - 1e-12) {
                side = gap;
            }
            // No point of the footprint outruns the travel, so a gap's worth of it is always free.
            let (mut travel, mut free) = (0.0, gap);
            while free > 0.0 && travel + free < path {
                travel += free.max(RESOLUTION);
                free = gap_after(travel);
            }
            path = if free == 0.0 { path.min(travel) } else { path };
        };
        world.near(base.place.position, range, &mut measure);
        world.ground.ditches.iter().for_each(|&(hole, _)| measure(hole));

        let truth = &mut self.truth;
        truth.least_gap_m = (least < WIDEST_GAP).then_some(least);
        [truth.path_gap_m, truth.side_gap_m] =
            [path, side].map(|gap| (gap < WIDEST_MARGIN).then_some(gap));
        if touching && !self.touching {
            truth.contact_s.get_or_insert(elapsed);
            truth.contact_speed = Some(truth.contact_speed.unwrap_or(0.0).max(base.speed));
        }
        self.touching = touching;
        truth.brushed_s += if brushing { span } else { 0.0 };
    }

    fn follow_speed(&mut self, base: &Base) {
        let (truth, speed) = (&mut self.truth, base.twist(0.0).pace(base.radius));
        truth.distance_m = base.distance;
        truth.top_speed = truth.top_speed.max(base.speed);
        self.trend = match self.trend {
            _ if speed == 0.0 => Trend::Resting,
            Trend::Unmoved => Trend::Rising(speed),
            Trend::Resting => {
                truth.restarts += 1;
                Trend::Rising(speed)
            }
            Trend::Rising(most) if speed < most - RIPPLE => Trend::Falling(speed),
            Trend::Rising(most) => Trend::Rising(most.max(speed)),
            Trend::Falling(least) if speed > least + RIPPLE => {
                truth.reversals += 1;
                Trend::Rising(speed)
            }
            Trend::Falling(least) => Trend::Falling(least.min(speed)),
        };
    }
}
