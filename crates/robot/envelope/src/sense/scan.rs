//! Reads a planar scan.

use std::f32::consts::{PI, TAU};

use glam::{Mat2, Vec2, Vec3, Vec3Swizzles};
use safety_wire::{Beam, Scan};

use super::rays::{BLOCK, Band, Ends, sort};
use super::sweep::{Context, Sweep, components, deskew};
use super::view::Layout;

/// Sectors in which a tilted scanner's height is noted.
const SECTORS: usize = 64;

#[derive(Debug, Default)]
pub(super) struct ScanReader {
    /// Each beam's direction, and the first angle and step that they are for.
    directions: Vec<Vec2>,
    angles: [f32; 2],
}

impl ScanReader {
    /// Fills in the sweep, and returns how many beams hit something.
    #[inline(always)]
    pub fn read(&mut self, context: &Context<'_>, scan: &Scan<'_>, sweep: &mut Sweep) -> usize {
        let Context { settings, lidar, mount, .. } = context;
        let (first, step, count) = (scan.angle_min, scan.angle_increment, scan.beams().len());
        if (self.directions.len(), self.angles) != (count, [first, step]) {
            self.directions.clear();
            self.directions
                .extend((0..count).map(|beam| Vec2::from_angle(first + step * beam as f32)));
            self.angles = [first, step];
        }

        // Some drivers stamp the end of a sweep, but none can send it before it is over.
        let lasts = scan.sweep_time().min(2.0 / lidar.feed.rate);
        let measured = context.dated.min(context.arrived - lasts);
        let tick = (lasts as f32 / (count.max(2) - 1) as f32).copysign(scan.time_increment);
        let middle = (count as f32 - 1.0) / 2.0;
        let (x_axis, y_axis) = (Vec3::from(mount.matrix3.x_axis), Vec3::from(mount.matrix3.y_axis));
        let plane = Mat2::from_cols(x_axis.xy(), y_axis.xy());
        let twist = components(context.start(sweep, measured, measured + lasts / 2.0, |twist| {
            // Turning during the sweep spreads the beams or gathers them.
            let spread = twist.turn as f32 * tick * plane.determinant().signum();
            let (first, step) = (first - spread * middle, step + spread);
            Layout { to_sensor: plane.inverse(), first, step, count, ..Layout::default() }
        }));
        let (origin, layout) = (context.origin(), sweep.view.layout);
        if x_axis.z.abs() + y_axis.z.abs() > 1e-3 {
            let tilt = plane.inverse().transpose() * Vec2::new(x_axis.z, y_axis.z);
            let fall = |sector| {
                -tilt.dot(Vec2::from_angle((sector as f32 + 0.5) * TAU / SECTORS as f32 - PI))
            };
            sweep.view.steepest.extend((0..SECTORS).map(fall));
        }

        // A scanner this low cannot tell the ground from an obstacle, nor one above the body an
        // overhang from a post.
        let tolerance = settings.ground_tolerance as f32;
        let floor = Some(settings.floor()).filter(|floor| origin.z > floor.max(2.0 * tolerance));
        let band = Band {
            floor: floor.unwrap_or(-1e9),
            slack: 0.0,
            top: settings.top().max(origin.z + tolerance),
        };
        let trusted = (lidar.trusted_range as f32).min(scan.range_max).min(2.0 * layout.reach);
        let invalid = if lidar.zero_is_clear { trusted } else { 0.0 };
        let (mut beams, mut returns) = (scan.beams(), 0);
        let [mut xs, mut ys, mut distances, mut heights] = [[0.0; BLOCK]; 4];
        let mut hits = [false; BLOCK];
        for (start, directions) in (0..).step_by(BLOCK).zip(self.directions.chunks(BLOCK)) {
            let count = directions.len();
            for (((range, hit), direction), beam) in
                distances.iter_mut().zip(&mut hits).zip(directions).zip(&mut beams)
            {
                (*range, *hit) = match beam {
                    Beam::Return(range) => (range, true),
                    Beam::NoReturn => (trusted, false),
                    Beam::Invalid => (invalid, false),
                    Beam::TooNear => {
                        too_near(context, plane * *direction, scan.range_min, sweep);
                        returns += 1;
                        (0.0, false)
                    }
                };
                returns += usize::from(*hit);
            }
            for (index, direction) in directions.iter().enumerate().take(BLOCK) {
                let offset = (x_axis * direction.x + y_axis * direction.y) * distances[index];
                (xs[index], ys[index], heights[index]) = (offset.x, offset.y, origin.z + offset.z);
                distances[index] = offset.xy().length();
            }
            let ends = Ends {
                xs: &xs,
                ys: &ys,
                zs: &heights,
                distances: &distances,
                heights: &heights[..count],
            };
            sort(
                context,
                band,
                ends,
                sweep,
                |index| start + index,
                |index, place| {
                    let seconds = ((start + index) as f32 - middle) * tick;
                    (hits[index] && !context.is_masked(place))
                        .then(|| deskew(twist, seconds, place))
                },
            );
        }
        returns
    }
}

/// The thing is anywhere up to `range_min`, so it is taken to be as near as it can be.
fn too_near(context: &Context<'_>, direction: Vec2, range_min: f32, sweep: &mut Sweep) {
    let origin = context.origin();
    let along = |range: f32| origin.xy() + direction * range;
    if !context.is_masked(along(range_min)) {
        let place = context
            .settings
            .footprint
            .outline
            .push_out(along(1e-3).as_dvec2(), direction.as_dvec2());
        sweep.returns.push(place.as_vec2(), origin.z, origin.z);
    }
}
