//! Whether a sweep repeats although the robot's motion must have changed it. A simulator without
//! noise rightly repeats flat ground and parallel walls.

use glam::{DAffine2, Vec2, Vec3Swizzles};
use safety_base::{Level, Mono};

use super::eye::{Cause, Context, Finding};
use super::rays::{GROUND, Rays, sector};
use crate::Robot;

/// Metres of motion between two looks at a repeated sweep.
const STRIDE: f64 = 0.3;
/// Motion is summed over at most this many metres, since the odometry drifts.
const LONGEST: f64 = 1.2;
/// Metres by which a ray must pass beyond a place to show that it is empty.
const BEYOND: f32 = 0.1;
const BEARINGS: usize = 120;

#[derive(Debug, Default)]
pub(super) struct Frozen {
    fingerprint: Option<u64>,
    since: Mono,
    /// The robot's pose and `Motion::moved` where the sum starts, and the latter at the last look.
    anchor: (DAffine2, f64),
    looked: f64,
    /// It stays so until the sweep changes, or the robot would drive blind again after each stop.
    is_frozen: bool,
}

impl Frozen {
    pub fn add(&mut self, context: &Context<'_>, sweep: u64, rays: Option<&Rays<'_>>) -> Finding {
        let Context { motion, now, .. } = *context;
        let (anchor, looked) = ((motion.pose, motion.moved), motion.moved);
        if self.fingerprint != Some(sweep) {
            *self = Self { fingerprint: Some(sweep), since: now, anchor, looked, is_frozen: false };
        }
        // Some drivers publish faster than they measure.
        let (value, limit) = (now - self.since, context.settings.feed.timeout);
        let due = !self.is_frozen && value > limit && motion.moved - self.looked >= STRIDE;
        if let Some(rays) = rays.filter(|_| due) {
            let shift = motion.pose.inverse() * self.anchor.0;
            self.is_frozen = must_change(context.robot, rays, shift);
            self.looked = looked;
            if motion.moved - self.anchor.1 >= LONGEST {
                self.anchor = anchor;
            }
        }
        Finding { level: Level::Bad.when(self.is_frozen), value, limit, cause: Cause::Frozen }
    }
}

/// Whether something that stands on the ground would have come, by `shift` or its reverse, to a
/// place that the same sweep shows to be empty.
fn must_change(robot: &Robot, rays: &Rays<'_>, shift: DAffine2) -> bool {
    let (origin, shifts) = (rays.origin, [shift, shift.inverse()]);
    let top = ((robot.height - robot.ground) as f32).max(origin.z + GROUND);
    let floor = GROUND.min(origin.z / 2.0);
    // At each bearing: the range of the nearest thing, and the range and rise of the nearest moved one.
    let mut nearest = [f32::INFINITY; BEARINGS];
    let mut moved = [Vec2::INFINITY; BEARINGS];
    rays.for_each(f32::MAX, |ray, hit| {
        let height = origin.z + ray.z;
        if !hit || height < floor {
            return;
        }
        let range = &mut nearest[sector(ray.xy(), BEARINGS)];
        *range = range.min(ray.xy().length());
        let place = rays.place(ray);
        let mut own = robot.masks.iter().chain([&robot.footprint.outline]);
        if height > top || own.any(|shape| shape.contains(place)) {
            return;
        }
        for shift in shifts {
            let offset = shift.transform_point2(place).as_vec2() - origin.xy();
            let (known, range) = (&mut moved[sector(offset, BEARINGS)], offset.length());
            if range < known.x {
                *known = Vec2::new(range, ray.z);
            }
        }
    });
    // The neighbours count too, since a wall that is seen edgewise spans many ranges in one bearing.
    for (bearing, place) in moved.iter_mut().enumerate() {
        let near = |step| nearest[(bearing + step) % BEARINGS] <= place.x + BEYOND;
        if [BEARINGS - 1, 0, 1].into_iter().any(near) {
            *place = Vec2::INFINITY;
        }
    }
    let mut passes = false;
    if moved.iter().any(|place| place.is_finite()) {
        rays.for_each(f32::MAX, |ray, _| {
            let (place, range) = (moved[sector(ray.xy(), BEARINGS)], ray.xy().length());
            passes |= range > place.x + BEYOND && ray.z / range * place.x <= place.y + 0.01;
        });
    }
    passes
}
