//! Tells obstacles from rain and dust, and leaves from what stands among them.

use glam::Affine2;

use super::returns::{Kind, LEVEL, RIM, SPOT, Spot};
use super::sweep::Sweep;
use crate::settings::Settings;

/// This many returns in neighbouring spots are a thing at once.
const CLUSTER: u32 = 4;
/// So are three in a row in the message, each within this distance of the next, in metres.
const RUN_STEP: f32 = 0.1;
/// Near the sensor, where drops crowd and beams do too, they must also be this close in radians.
const CLUSTER_ANGLE: f32 = 0.06;
/// How far one thing's returns move from sweep to sweep, in metres: across the ray, and up.
const WANDER: f32 = 0.015;
const WANDER_UP: f32 = 0.06;
/// And in radians, unless a scan's beams are farther apart.
const WANDER_ANGLE: f32 = 0.005;
/// A cloud has at least two returns from an object that covers this angle.
const TWO_BEAMS: f32 = 0.025;
/// It rains if this many single returns near the sensor have come or gone since the sweep before.
const DROPS: usize = 4;
/// The most angle between a cloud's rings at which their returns still join into a column.
const RING_ANGLE: f32 = 0.045;

/// What a spot of the first of one sensor's sweeps is. The newest sweep comes first.
#[inline]
pub(super) fn kind(settings: &Settings, sweeps: &[Sweep], spot: &Spot) -> Kind {
    spot.kind.get().unwrap_or_else(|| {
        let (sweep, earlier) =
            (&sweeps[0], &sweeps[1..sweeps.len().min(settings.terrain.confirm_scans)]);
        // From one viewpoint, leaves line up into a column now and then.
        let leaf = || {
            is_leaf(settings, sweep, spot)
                || earlier.first().is_some_and(|old| was_leaf(settings, sweep, spot, old))
        };
        let kind = match () {
            () if spot.low == RIM => Kind::Rim,
            () if !(spot.familiar
                || has_company(sweep, spot)
                || stays(settings, sweep, spot, earlier)) =>
            {
                Kind::Lone
            }
            () if settings.terrain.leaves > 0.0 && leaf() => Kind::Leaf,
            () => Kind::Solid,
        };
        spot.kind.set(Some(kind));
        kind
    })
}

/// Whether every earlier sweep has it too. It may stand on the ground or move with the robot, and
/// the odometry may be wrong.
fn stays(settings: &Settings, sweep: &Sweep, spot: &Spot, earlier: &[Sweep]) -> bool {
    let lasts = |wanted: fn(&Sweep, &Spot) -> bool| {
        let seen = |old, carried| was_there(settings, sweep, spot, old, carried, wanted);
        [false, true].into_iter().any(|carried| earlier.iter().all(|old| seen(old, carried)))
    };
    // Drops crowd near the sensor, so that now and then three fall on one place in turn.
    let in_rain = |old| {
        is_near(sweep, spot) && *sweep.returns.rain.get_or_init(|| rains(settings, sweep, old))
    };
    lasts(|_, _| true)
        && (!earlier.first().is_some_and(in_rain)
            || (!is_single(sweep, spot) && lasts(|old, other| !is_single(old, other))))
}

fn has_company(Sweep { returns, view, .. }: &Sweep, spot: &Spot) -> bool {
    let place = returns.place(spot.nearest);
    let close = RUN_STEP.min(place.distance(view.layout.origin) * CLUSTER_ANGLE);
    let point = |index: u32| returns.place(index).extend(returns.zs[index as usize]);
    let runs_on = |from: u32| {
        let next = from.checked_add(1).filter(|&next| (next as usize) < returns.xs.len());
        next.is_some_and(|next| point(from).distance_squared(point(next)) <= close * close)
    };
    let [a, b, c, d] = [-2, -1, 0, 1].map(|by| runs_on(spot.nearest.wrapping_add_signed(by)));
    let is_close =
        |near: &&Spot| returns.place(near.nearest).distance_squared(place) <= close * close;
    let near = || returns.around(place, SPOT).filter(is_close).map(|near| near.count).sum::<u32>();
    spot.count >= CLUSTER || (b && (a || c)) || (c && d) || near() >= CLUSTER
}

fn is_near(Sweep { returns, view, .. }: &Sweep, spot: &Spot) -> bool {
    let range = returns.place(spot.nearest).distance(view.layout.origin);
    view.layout.binned && range * TWO_BEAMS < view.layout.width
}

fn is_single(Sweep { returns, .. }: &Sweep, spot: &Spot) -> bool {
    spot.count == 1 && returns.around(returns.place(spot.nearest), SPOT).nth(1).is_none()
}

fn rains(settings: &Settings, sweep: &Sweep, old: &Sweep) -> bool {
    let drops = |sweep: &Sweep, other: &Sweep| {
        let is_drop = |spot: &&Spot| {
            spot.low != RIM
                && is_near(sweep, spot)
                && is_single(sweep, spot)
                && !was_there(settings, sweep, spot, other, false, |_, _| true)
        };
        sweep.returns.spots.iter().filter(is_drop).take(DROPS).count()
    };
    drops(sweep, old) + drops(old, sweep) >= DROPS
}

/// Whether another sweep has it as a `wanted` spot: at the same place on the ground, or if `carried`
/// on the robot.
fn was_there(
    settings: &Settings,
    sweep: &Sweep,
    spot: &Spot,
    old: &Sweep,
    carried: bool,
    wanted: fn(&Sweep, &Spot) -> bool,
) -> bool {
    let (layout, place) = (&sweep.view.layout, sweep.returns.place(spot.nearest));
    let (ray, range) = (place - layout.origin).normalize_and_length();
    let approach = (settings.law.obstacle_speed * (sweep.time - old.time).abs()) as f32;
    let across = WANDER + range * layout.step.abs().max(WANDER_ANGLE) + approach;
    let along = WANDER + 2.0 * settings.law.range_error as f32 + approach;
    let to_old = if carried { Affine2::IDENTITY } else { sweep.frame_to(old) };
    let (place, ray) = (to_old.transform_point2(place), to_old.transform_vector2(ray));
    let is_it = |other: &Spot| {
        let offset = old.returns.place(other.nearest) - place;
        let spread = if other.count > 1 { SPOT / 2.0 } else { 0.0 };
        (other.low - WANDER_UP <= spot.high)
            & (other.high + WANDER_UP >= spot.low)
            & (ray.perp_dot(offset).abs() <= across + spread)
            & (ray.dot(offset).abs() <= along)
            && wanted(old, other)
    };
    // Most things are found close by.
    let radius = along.max(across).min(1.0);
    [0.0, radius].into_iter().any(|radius| old.returns.around(place, radius).any(is_it))
}

fn was_leaf(settings: &Settings, sweep: &Sweep, spot: &Spot, old: &Sweep) -> bool {
    let place = sweep.frame_to(old).transform_point2(sweep.returns.place(spot.nearest));
    let mut there = old.returns.around(place, SPOT).peekable();
    there.peek().is_some() && there.all(|other| is_leaf(settings, old, other))
}

/// No upright object stands there: rays get past too closely for one, or in a cloud the returns
/// are no column.
fn is_leaf(settings: &Settings, Sweep { view, returns, .. }: &Sweep, spot: &Spot) -> bool {
    let (place, tallest) = (returns.place(spot.nearest), settings.object_height as f32);
    let upright = || {
        // Among leaves the ground is uncertain from spot to spot, which would smear heights.
        let nearest = spot.nearest as usize;
        let ground = ((returns.zs[nearest] - returns.heights[nearest]) / LEVEL).floor() as i32;
        let is_near = |near: &&Spot| {
            near.low != RIM && returns.place(near.nearest).distance(place) <= view.layout.width
        };
        let levels =
            returns.around(place, SPOT).filter(is_near).fold(0, |all, near| all | near.levels);
        let gap = LEVEL + place.distance(view.layout.origin) * RING_ANGLE;
        has_column(
            levels.rotate_right(ground as u32),
            gap,
            (tallest - settings.floor()) / 2.0,
            tallest,
        )
    };
    // Past the object's own depth, and the cell in which a ray that hits it ends.
    let behind = 1.5 * view.layout.width + view.cell();
    let is_cloud = view.layout.binned;
    (is_cloud && !upright()) || view.is_clear_along(place - view.layout.origin, 0.0, behind)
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
