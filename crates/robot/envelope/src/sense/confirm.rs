//! Tells obstacles from rain and dust, and leaves from what stands among them.

use std::cell::Cell;

use super::lidar::Sweep;
use super::returns::{Kind, Return};
use crate::settings::Settings;

/// This many returns close together are a thing at once.
const CLUSTER: usize = 4;
/// How close, in metres.
const CLUSTER_RADIUS: f64 = 0.08;
/// Near the sensor, where drops crowd and beams do too, they must also be this close in radians.
const CLUSTER_ANGLE: f64 = 0.06;
/// A cloud has at least two returns from an object that covers this angle.
const TWO_BEAMS: f64 = 0.025;
/// How far one thing's returns move from sweep to sweep, in metres: across the ray, and up.
const WANDER: f64 = 0.015;
const WANDER_UP: f32 = 0.15;
/// And in radians, unless a scan's beams are farther apart.
const WANDER_ANGLE: f32 = 0.005;
/// Heights are compared in steps of this many metres.
const LEVEL: f32 = 0.02;
/// The most angle between a cloud's rings at which their returns still join into a column.
const RING_ANGLE: f32 = 0.045;

/// Makes an obstacle of each lone return that has company, or that each `earlier` sweep also has.
pub(super) fn confirm(settings: &Settings, sweep: &mut Sweep, earlier: &[Sweep]) {
    let (from_track, origin) = (sweep.view.pose.inverse(), sweep.origin());
    let angle = f64::from(sweep.view.layout.step.abs().max(WANDER_ANGLE));
    let (is_cloud, spread) = (sweep.view.layout.binned, settings.law.range_error);
    for index in 0..sweep.returns.all.len() {
        let Some(cell) = sweep.returns.leads(index) else { continue };
        let crowded = sweep.returns.in_cell(cell).nth(CLUSTER - 1).is_some();
        sweep.returns.reclassify(cell, |returns, &Return { at, height, kind, .. }| {
            let (ray, range) = (at - origin).normalize_and_length();
            let company = 1 + usize::from(is_cloud && range * TWO_BEAMS < settings.object_width);
            // It may stand on the ground or move with the robot, and the odometry may be wrong.
            let was_there = |old: &Sweep, carried: bool| {
                let approach = (settings.law.obstacle_speed * (sweep.time - old.time)).min(1.0);
                let across = WANDER + range * angle + approach;
                let along = WANDER + 2.0 * settings.law.range_error + approach;
                let radius = along.max(across).min(1.0);
                let place = match carried {
                    true => old.view.pose.transform_point2(from_track.transform_point2(at)),
                    false => at,
                };
                old.returns.has_near(place, radius, 1, |other| {
                    (other.height - height).abs() <= WANDER_UP
                        && ray.perp_dot(other.at - place).abs() <= across
                }) && old.returns.has_near(place, radius + CLUSTER_RADIUS, company, |_| true)
            };
            let lasts = |carried| earlier.iter().all(|old| was_there(old, carried));
            let real = || {
                let close = CLUSTER_RADIUS.min(range * CLUSTER_ANGLE);
                crowded
                    || earlier.is_empty()
                    || returns.has_near(at, close, CLUSTER, |_| true)
                    || (returns.has_near(at, CLUSTER_RADIUS + spread, company, |_| true)
                        && (lasts(false) || lasts(true)))
            };
            if kind == Kind::Lone && real() { Kind::Solid } else { kind }
        });
    }
}

/// Makes leaves of the obstacles where no upright object stands: rays get past too closely for one,
/// or in a cloud the returns are no column.
pub(super) fn find_leaves(settings: &Settings, sweep: &mut Sweep, is_cloud: bool) {
    let Sweep { view, returns, .. } = sweep;
    let (from_track, lookout) = (view.pose.inverse(), view.lookout(view.pose));
    // Past the object's own depth, and the cell in which a ray that hits it ends.
    let behind = 1.5 * view.layout.width + view.layout.reach / 128.0;
    let tallest = settings.object_height as f32;
    let column = (tallest - settings.floor()) / 2.0;
    for index in 0..returns.all.len() {
        let Some(cell) = returns.leads(index) else { continue };
        let Return { at, height, level, .. } = returns.all[index];
        let place = from_track.transform_point2(at);
        let upright = || {
            let levels = Cell::new(0u64);
            returns.has_near(at, settings.object_width, 1, |other| {
                // Among leaves the ground is uncertain from cell to cell, which would smear heights.
                let height = height + (f32::from(other.level) - f32::from(level)) / 100.0;
                levels.set(levels.get() | 1 << ((height / LEVEL) as u32).min(63));
                false
            });
            let gap = LEVEL + lookout.offset(place).length() * RING_ANGLE;
            has_column(levels.get(), gap, column, tallest)
        };
        if lookout.is_clear_along(place, 0.0, behind)
            || (is_cloud && !upright())
        {
            returns.reclassify(cell, |_, point| {
                if point.kind == Kind::Solid { Kind::Leaf } else { point.kind }
            });
        }
    }
}

/// Whether returns at these levels run on for `tall`, from no higher than `foot` and with no more than
/// `gap` between them. Leaves that hang one above another do not.
fn has_column(levels: u64, gap: f32, tall: f32, foot: f32) -> bool {
    let (mut start, mut last) = (f32::MIN, f32::MIN);
    (0..64).filter(|level| levels >> level & 1 == 1).any(|level| {
        let height = level as f32 * LEVEL;
        (start, last) = (if height - last > gap { height } else { start }, height);
        start <= foot && height - start >= tall
    })
}
