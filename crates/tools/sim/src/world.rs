//! Where a story's things are at each moment. The world's frame is the robot's at the start.

use glam::DVec2;

use crate::base::Place;
use crate::scenario::{Moment, Thing};
use crate::solid::{Shape, Solid};

#[derive(Debug)]
pub(crate) struct World {
    things: Vec<(Thing, Anchor)>,
    time: f64,
}

/// The frame that a thing is given in, and the round of the story that this is for.
#[derive(Clone, Copy, Debug, Default)]
struct Anchor {
    frame: Place,
    round: Option<u64>,
}

impl World {
    pub fn new(things: &[Thing]) -> Self {
        let things = things.iter().map(|thing| (thing.clone(), Anchor::default())).collect();
        Self { things, time: 0.0 }
    }

    /// Moves on to a moment at which the robot is at `robot`.
    pub fn advance(&mut self, to: Moment, robot: Place) {
        self.time = to.time;
        for (thing, anchor) in &mut self.things {
            if thing.relative && to.time >= thing.from && anchor.round != Some(to.round) {
                *anchor = Anchor { frame: robot, round: Some(to.round) };
            }
        }
    }

    /// Visits every solid that comes within `range` of a point, and perhaps a few more.
    pub fn near(&self, point: DVec2, range: f64, mut visit: impl FnMut(Solid)) {
        for (thing, Anchor { frame, .. }) in &self.things {
            if !(thing.from..thing.until).contains(&self.time) {
                continue;
            }
            let moved = thing.moves.iter().map(|motion| {
                let span = self.time.min(motion.until) - motion.from.max(thing.from);
                DVec2::from(motion.velocity) * span.max(0.0)
            });
            let moved: DVec2 = moved.sum();
            let mut put = |at: DVec2, shape| {
                let solid = Solid { centre: frame.apply(at + moved), shape, height: thing.height };
                if solid.centre.distance_squared(point) <= (range + solid.radius()).powi(2) {
                    visit(solid);
                }
            };
            let square = |axis, half| Shape::Square { axis: frame.facing.rotate(axis), half };
            if let Some(post) = thing.post {
                put(post.at.into(), Shape::Round { radius: post.radius });
            }
            if let Some(block) = thing.block {
                let half = DVec2::from(block.size) / 2.0;
                put(block.at.into(), square(DVec2::from_angle(block.yaw), half));
            }
            if let Some(wall) = thing.wall {
                let (start, end) = (DVec2::from(wall.start), DVec2::from(wall.end));
                let half = DVec2::new(start.distance(end) / 2.0, 0.0);
                put(start.midpoint(end), square((end - start).normalize_or(DVec2::X), half));
            }
            if let Some(row) = thing.row {
                let (start, step) = (DVec2::from(row.start), DVec2::from(row.step));
                let abreast = (point - frame.apply(start + moved)).dot(frame.facing.rotate(step))
                    / step.length_squared();
                let end = row.count.map_or(f64::INFINITY, f64::from);
                let spread = (range + row.radius) / step.length();
                let plants = (abreast - spread) as u64..(abreast + spread + 1.0).min(end) as u64;
                for plant in plants {
                    put(start + step * plant as f64, Shape::Round { radius: row.radius });
                }
            }
        }
    }
}
