//! Whether a lidar is still where its mount says, by the signs that can be seen from inside.

use glam::{DAffine3, Vec3Swizzles};
use safety_base::{Level, Mono};
use safety_wire::LidarKind;

use super::census::Census;
use super::eye::{Cause, Context, Finding};
use super::rays::{Rays, sector};
use super::tilt::Tilt;

/// Two mounts differ if they are this far apart, in metres or radians.
const SAME: f64 = 0.02;
/// Seconds between looks at the robot's own parts.
const LOOK_PERIOD: f64 = 0.5;
/// What is in a mask at each of this many looks, and over this many metres, is an own part.
const LEARNING: (u32, f64) = (10, 3.0);
/// They have moved when more than this share is missing, at this many looks running.
const MISSING: (f64, u32) = (0.5, 4);

#[derive(Debug, Default)]
pub(super) struct Mount {
    first_transform: Option<DAffine3>,
    parts: Parts,
    tilt: Tilt,
}

/// The bearings at which the masks hold returns, one to a bit.
#[derive(Debug, Default)]
struct Parts {
    /// The mount that they were learnt with, and `Motion::driven` at the first look.
    start: Option<(DAffine3, f64)>,
    always: u128,
    learnt: bool,
    looks: u32,
    due: Mono,
    missing: f64,
    missed: u32,
}

impl Mount {
    pub fn add(&mut self, context: &Context<'_>, census: &Census, rays: Option<&Rays>) -> Finding {
        let changed = self.compare_transform(context);
        let Some(rays) = rays.filter(|_| context.settings.kind != LidarKind::Range) else {
            return changed;
        };
        let (parts, tilt) = (self.parts.add(context, rays), self.tilt.add(context, census, rays));
        let usual = if census.is_cloud { tilt } else { parts };
        [changed, parts, tilt].into_iter().find(|sign| sign.level != Level::Ok).unwrap_or(usual)
    }

    /// A configured mount may be there to correct a transform, so only a change counts. Without
    /// one, the envelope follows the transform.
    fn compare_transform(&mut self, context: &Context<'_>) -> Finding {
        let value = context.settings.mount.zip(context.transform).map_or(0.0, |(mount, now)| {
            distance(*self.first_transform.get_or_insert(now), now).min(distance(mount, now))
        });
        let level = Level::Warn.when(value > SAME);
        Finding { level, value, limit: SAME, cause: Cause::TransformChanged }
    }
}

impl Parts {
    fn add(&mut self, context: &Context<'_>, rays: &Rays<'_>) -> Finding {
        let Context { robot, now, .. } = *context;
        // The parts of a robot that changes its shape rightly come and go.
        let has_parts = !robot.masks.is_empty() && !robot.changes_shape;
        let mount = context.settings.mount.or(context.transform);
        if let Some(mount) = mount.filter(|_| has_parts && now >= self.due) {
            self.look(context, rays, mount);
            self.due = now + LOOK_PERIOD;
        }
        let level = Level::Warn.when(self.missed >= MISSING.1);
        Finding { level, value: self.missing, limit: MISSING.0, cause: Cause::PartsMoved }
    }

    fn look(&mut self, context: &Context<'_>, rays: &Rays<'_>, mount: DAffine3) {
        let (robot, driven) = (context.robot, context.motion.driven);
        let start = self.start.filter(|&(then, _)| distance(then, mount) <= SAME);
        let (_, start) = start.unwrap_or_else(|| {
            *self = Self { start: Some((mount, driven)), always: u128::MAX, ..Self::default() };
            (mount, driven)
        });
        let corners = robot.masks.iter().flat_map(|mask| mask.corners());
        let reach = corners.map(|corner| corner.length()).fold(0.0, f64::max) + robot.height;
        let mut seen = 0u128;
        rays.for_each(reach as f32 + rays.origin.length(), |ray, hit| {
            // The ground under a mask comes and goes with the bumps.
            let stands = hit && ray.z > -rays.origin.z / 2.0;
            if stands && robot.masks.iter().any(|mask| mask.contains(rays.place(ray))) {
                seen |= 1 << sector(ray.xy(), u128::BITS as usize);
            }
        });
        if !self.learnt {
            (self.always, self.looks) = (self.always & seen, self.looks.saturating_add(1));
            self.learnt = self.looks >= LEARNING.0 && driven - start >= LEARNING.1;
        } else if self.always != 0 {
            // A mount that only shakes keeps each part within a bearing of its place.
            let gone = self.always & !(seen | seen.rotate_left(1) | seen.rotate_right(1));
            self.missing = f64::from(gone.count_ones()) / f64::from(self.always.count_ones());
            self.missed = if self.missing > MISSING.0 { self.missed.saturating_add(1) } else { 0 };
        }
    }
}

/// The most that the origin or the tip of an axis differs by.
fn distance(a: DAffine3, b: DAffine3) -> f64 {
    let columns = a.to_cols_array().into_iter().zip(b.to_cols_array());
    columns.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
