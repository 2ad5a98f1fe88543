//! Tells obstacles from rain and dust, and leaves from what stands among them.

use super::lidar::Sweep;
use super::returns::{Kind, Return};
use crate::settings::Settings;

/// This many returns close together are a thing at once.
const CLUSTER: usize = 4;
/// How close, in metres.
const CLUSTER_RADIUS: f64 = 0.08;
/// How far one thing's returns move from sweep to sweep, in metres: across the ray, and up.
const WANDER: f64 = 0.015;
const WANDER_UP: f32 = 0.15;
/// And in radians, unless a scan's beams are farther apart.
const WANDER_ANGLE: f32 = 0.005;

/// Makes an obstacle of each lone return that has company, or that each `earlier` sweep also has.
pub(super) fn confirm(settings: &Settings, sweep: &mut Sweep, earlier: &[Sweep]) {
    let (from_track, origin) = (sweep.view.pose.inverse(), sweep.origin());
    let angle = f64::from(sweep.view.layout.step.abs().max(WANDER_ANGLE));
    for index in 0..sweep.returns.all.len() {
        let Some(cell) = sweep.returns.leads(index) else { continue };
        let crowded = sweep.returns.in_cell(cell).nth(CLUSTER - 1).is_some();
        sweep.returns.reclassify(cell, |returns, &Return { at, height, kind }| {
            let (ray, range) = (at - origin).normalize_and_length();
            // It may stand on the ground or move with the robot, and the odometry may be wrong.
            let was_there = |old: &Sweep| {
                let approach = (settings.law.obstacle_speed * (sweep.time - old.time)).min(1.0);
                let across = WANDER + range * angle + approach;
                let along = WANDER + 2.0 * settings.law.range_error + approach;
                let carried = old.view.pose.transform_point2(from_track.transform_point2(at));
                [at, carried].into_iter().any(|place| {
                    old.returns.has_near(place, along.max(across).min(1.0), 1, |other| {
                        (other.height - height).abs() <= WANDER_UP
                            && ray.perp_dot(other.at - place).abs() <= across
                    })
                })
            };
            let real = || {
                crowded
                    || returns.has_near(at, CLUSTER_RADIUS, CLUSTER, |_| true)
                    || earlier.iter().all(was_there)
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
        let at = returns.all[index].at;
        let heights = returns.in_cell(cell).map(|index| returns.all[index].height);
        let (low, high) =
            heights.fold((f32::MAX, f32::MIN), |(low, high), h| (low.min(h), high.max(h)));
        let upright = || {
            let above = |other: &Return| other.height >= low + column;
            let below = |other: &Return| other.height <= (high - column).min(tallest);
            let near = |wanted: &dyn Fn(&Return) -> bool| {
                returns.has_near(at, settings.object_width, 1, wanted)
            };
            (low <= tallest && near(&above)) || near(&below)
        };
        if lookout.is_clear_along(from_track.transform_point2(at), 0.0, behind)
            || (is_cloud && !upright())
        {
            returns.reclassify(cell, |_, point| {
                if point.kind == Kind::Solid { Kind::Leaf } else { point.kind }
            });
        }
    }
}
