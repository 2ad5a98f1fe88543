//! The planner: it repeats a command, or pursues a point that runs ahead of it along a route. It
//! sees no obstacle.

use fastrand::Rng;
use glam::DVec2;
use safety_base::Twist;

use crate::base::Place;
use crate::scenario::{Moment, Story};
use crate::sensors::noise;

/// The point is this many seconds of travel ahead, and at least this many metres.
const LOOK_AHEAD: f64 = 1.0;
const LEAST_LOOK_AHEAD: f64 = 0.6;

#[derive(Debug, Default)]
pub(crate) struct Driver {
    /// What it last asked for.
    pub asked: Twist,
    /// A command from outside, which takes the place of the story's orders.
    pub steered: Option<Twist>,
    /// The round and the order that it is carrying out, and the leg of that order's route.
    order: (u64, usize),
    leg: usize,
}

impl Driver {
    pub fn command(&mut self, story: &Story, at: Moment, place: Place, rng: &mut Rng) -> Twist {
        self.asked = self.steered.unwrap_or(Twist::ZERO);
        let (None, Some((index, order))) = (self.steered, story.order(at)) else {
            return self.asked;
        };
        if self.order != (at.round, index) {
            (self.order, self.leg) = ((at.round, index), 0);
        }
        let mut twist = Twist::new(order.forward, order.left, order.turn);
        if !order.follow.is_empty() {
            let ahead = (order.forward.abs() * LOOK_AHEAD).max(LEAST_LOOK_AHEAD);
            let Some(goal) = self.goal(&order.follow, place.position, ahead) else {
                return self.asked;
            };
            // The circle that touches its heading and passes through the goal.
            let offset = goal - place.position;
            twist.turn += order.forward * 2.0 * place.facing.perp_dot(offset)
                / offset.length_squared().max(1e-6);
        }
        twist.turn += noise(rng, order.noise);
        self.asked = twist;
        twist
    }

    /// The point `ahead` along the route, which runs on past its end; `None` once the robot is there.
    fn goal(&mut self, route: &[[f64; 2]], position: DVec2, ahead: f64) -> Option<DVec2> {
        let leg = |index: usize| {
            let [start, end] = [*route.get(index)?, *route.get(index + 1)?].map(DVec2::from);
            Some((start, (end - start).normalize_or_zero(), start.distance(end)))
        };
        let mut along = loop {
            let (start, way, length) = leg(self.leg)?;
            match (position - start).dot(way) {
                along if along < length => break along + ahead,
                _ => self.leg += 1,
            }
        };
        for index in self.leg.. {
            let (start, way, length) = leg(index)?;
            if along <= length || index + 2 == route.len() {
                return Some(start + way * along);
            }
            along -= length;
        }
        None
    }
}
