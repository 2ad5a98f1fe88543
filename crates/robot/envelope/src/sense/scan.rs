//! Reads a planar scan.

use std::f32::consts::{PI, TAU};

use glam::{Mat2, Vec2, Vec3, Vec3Swizzles};
use safety_wire::{Beam, Scan};

use super::lidar::{Context, Sweep, components, deskew};
use super::returns::{Kind, Return};
use super::view::Layout;

/// This many neighbouring beams whose ranges run on are a thing at once.
const RUN: usize = 3;
/// The most by which such ranges differ, in metres.
const RUN_STEP: f32 = 0.1;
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
        let (origin, layout, pose) = (context.origin(), sweep.view.layout, sweep.view.pose);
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
        let (floor, top) = (floor.unwrap_or(-1e9), settings.top().max(origin.z + tolerance));
        let object = settings.object_height as f32;
        let trusted = (lidar.trusted_range as f32).min(scan.range_max).min(2.0 * layout.reach);
        let (mut returns, mut run, mut last) = (0, 0, (usize::MAX - 1, 0.0));
        for (ray, (beam, direction)) in scan.beams().zip(&self.directions).enumerate() {
            let direction = x_axis * direction.x + y_axis * direction.y;
            let range = match beam {
                Beam::Return(range) => range,
                Beam::NoReturn => trusted,
                Beam::Invalid if lidar.zero_is_clear => trusted,
                Beam::Invalid => continue,
                Beam::TooNear => {
                    returns += 1;
                    too_near(context, direction.xy(), scan.range_min, sweep);
                    continue;
                }
            };
            let offset = direction * range;
            let (length, height) = (offset.xy().length(), origin.z + offset.z);
            let [from, to] = Context::band(origin.z, offset.z, floor, object);
            sweep.view.clear(ray, layout.cells(from * length, to * length));

            let hit = matches!(beam, Beam::Return(_));
            returns += usize::from(hit);
            let place = origin.xy() + offset.xy();
            if hit
                && length <= layout.reach
                && height > floor
                && height <= top
                && !context.is_masked(place.as_dvec2())
            {
                let at = pose.transform_point2(
                    deskew(twist, (ray as f32 - middle) * tick, place).as_dvec2(),
                );
                run = if ray == last.0 + 1 && (range - last.1).abs() <= RUN_STEP {
                    run + 1
                } else {
                    1
                };
                last = (ray, range);
                sweep.returns.push(Return {
                    at,
                    height,
                    level: 0,
                    kind: if run >= RUN { Kind::Solid } else { Kind::Lone },
                });
                if run == RUN {
                    sweep
                        .returns
                        .all
                        .iter_mut()
                        .rev()
                        .take(RUN)
                        .for_each(|point| point.kind = Kind::Solid);
                }
            }
        }
        returns
    }
}

/// The thing is anywhere up to `range_min`, so it is taken to be as near as it can be.
fn too_near(context: &Context<'_>, direction: Vec2, range_min: f32, sweep: &mut Sweep) {
    let origin = context.origin();
    let along = |range: f32| (origin.xy() + direction * range).as_dvec2();
    if !context.is_masked(along(range_min)) {
        let place = context.settings.footprint.outline.push_out(along(1e-3), direction.as_dvec2());
        let at = sweep.view.pose.transform_point2(place);
        sweep.returns.push(Return { at, height: origin.z, level: 0, kind: Kind::Lone });
    }
}
