//! Reads a point cloud. The arithmetic runs over whole columns, so that it vectorises.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles};
use safety_wire::{Cloud, Columns};

use super::quick::{angle, whole};
use super::rays::{BLOCK, Band, Ends, sort};
use super::returns::RIM;
use super::sweep::{Context, Sweep, components, deskew};
use super::terrain::{Limits, RINGS, SECTORS, Terrain};
use super::view::Layout;

/// The most directions into which the rays are sorted.
const MOST_BINS: usize = 1 << 14;

#[derive(Debug, Default)]
pub(super) struct CloudReader {
    /// In the end: offsets from the sensor in the robot's axes, with z above the robot's ground.
    columns: Columns,
    distances: Vec<f32>,
    /// Each point's ray in the upper half, and its terrain cell in the lower.
    places: Vec<u32>,
    terrain: Terrain,
}

impl CloudReader {
    /// Fills in the sweep, and returns how many points are returns.
    #[inline(always)]
    pub fn read(&mut self, context: &Context<'_>, cloud: &Cloud<'_>, sweep: &mut Sweep) -> usize {
        let settings = context.settings;
        cloud.unpack(&mut self.columns);
        let times = &self.columns.times;
        // Floats of one sign are in the order of their bits, and only that comparison vectorises.
        let farthest = |sign: u32| {
            let bits = times.iter().map(|time| (time.to_bits() ^ sign) as i32).fold(0, i32::max);
            f32::from_bits(bits as u32)
        };
        let (first, last) = (-farthest(1 << 31), farthest(0));
        // Without times a sweep is taken to last a whole period, and to be all from its start.
        let lasts =
            if last > first { (last - first).into() } else { context.lidar.feed.rate.recip() };
        let measured = (context.dated + first.into()).min(context.arrived - lasts);
        let middle = (last - first) / 2.0;

        // At the edge of the view, a bin is at most a third as wide as the thinnest object.
        let bins = (3.0 * TAU * context.reach() / settings.object_width as f32) as usize;
        let count = bins.next_power_of_two().clamp(SECTORS, MOST_BINS);
        let step = TAU / count as f32;
        let layout =
            Layout { first: step / 2.0 - PI, step, count, binned: true, ..Layout::default() };
        let twist =
            components(context.start(sweep, measured, measured + middle.into(), |_| layout));
        let returns = self.place(context, twist, first + middle, &sweep.view.layout);

        // A low sensor's level returns are never the ground. One at ground level is only a frame.
        let (origin, tolerance) = (context.origin(), settings.ground_tolerance as f32);
        let tolerance = if origin.z > 0.02 { tolerance.min(origin.z / 2.0) } else { tolerance };
        // So is the robot's own frame. It does not say where the rays start, and from the top of the
        // body they clear the least.
        let is_frame = origin.z <= 0.02 || origin == Vec3::Z * -settings.ground as f32;
        let lift = if is_frame { (settings.top() - origin.z).max(0.0) } else { 0.0 };
        sweep.view.layout.height += lift;
        let limits = Limits {
            grade: settings.terrain.max_grade as f32,
            step: tolerance.max(settings.growth()),
            sensor: origin.z,
            lift,
            reach: sweep.view.layout.reach,
            leafy: settings.terrain.leaves > 0.0,
        };
        self.terrain.survey(&limits, &self.places, &self.columns.axes[2], &self.distances);
        sweep.view.steepest.extend(self.terrain.steepest());
        self.terrain.bare(limits.step, &mut sweep.view.bare);
        for offset in self.terrain.rims() {
            sweep.returns.push(origin.xy() + offset, RIM, 0.0);
        }
        self.sort(context, &limits, twist, first + middle, sweep);
        returns
    }

    /// Moves the points to the robot's pose at time `middle`, and finds their rays and cells.
    /// Returns how many are returns.
    #[inline(always)]
    fn place(
        &mut self,
        context: &Context<'_>,
        twist: [f32; 3],
        middle: f32,
        layout: &Layout,
    ) -> usize {
        let Columns { axes: [xs, ys, zs], times } = &mut self.columns;
        let (origin, count) = (context.origin(), xs.len());
        let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = context.mount.matrix3.to_cols_array_2d();
        let mut returns = 0u32;
        for ((x, y), z) in xs.iter_mut().zip(ys.iter_mut()).zip(zs.iter_mut()) {
            // A point that is no return is put far overhead, where it shows nothing.
            let valid = Cloud::is_return(Vec3::new(*x, *y, *z));
            returns += u32::from(valid);
            let or = |value: f32, otherwise: f32| if valid { value } else { otherwise };
            (*x, *y, *z) = (
                or(xx * *x + yx * *y + zx * *z, 0.0),
                or(xy * *x + yy * *y + zy * *z, 0.0),
                or(xz * *x + yz * *y + zz * *z + origin.z, 1e9),
            );
        }
        for ((x, y), time) in xs.iter_mut().zip(ys.iter_mut()).zip(times.iter()) {
            (*x, *y) = (deskew(twist, time - middle, Vec2::new(*x, *y) + origin.xy())
                - origin.xy())
            .into();
        }
        self.distances.resize(count, 0.0);
        self.places.resize(count, 0);
        let (per_angle, last_ray) = (layout.step.recip(), layout.count as f32 - 1.0);
        let (per_metre, to_sector) =
            ((RINGS - 1) as f32 / layout.reach, (layout.count / SECTORS).ilog2());
        let outputs = self.distances.iter_mut().zip(&mut self.places);
        for ((distance, place), (&x, &y)) in outputs.zip(xs.iter().zip(ys.iter())) {
            *distance = (x * x + y * y).sqrt();
            let ray = whole((angle(Vec2::new(x, y)) + PI) * per_angle - 0.5, last_ray);
            let ring = whole(*distance * per_metre - 0.5, (RINGS - 1) as f32);
            *place = ray << 16 | ((ray >> to_sector) * RINGS as u32 + ring);
        }
        returns as usize
    }

    /// Sorts the rays and the returns by their height above the terrain.
    #[inline(always)]
    fn sort(
        &self,
        context: &Context<'_>,
        limits: &Limits,
        twist: [f32; 3],
        middle: f32,
        sweep: &mut Sweep,
    ) {
        let Columns { axes: [xs, ys, zs], times } = &self.columns;
        let floor = limits.step + limits.slack(0.0);
        let band = Band {
            floor,
            slack: limits.slack(1.0) - limits.slack(0.0),
            top: context.settings.top(),
        };
        let (mut heights, masked) = ([0.0; BLOCK], !context.settings.masks.is_empty());
        for start in (0..zs.len()).step_by(BLOCK) {
            let block = start..zs.len().min(start + BLOCK);
            let (places, distances) = (&self.places[block.clone()], &self.distances[block.clone()]);
            let heights = &mut heights[..places.len()];
            for (height, &place) in heights.iter_mut().zip(places) {
                *height = self.terrain.ground(place as u16);
            }
            for (height, (&z, &distance)) in heights.iter_mut().zip(zs[block].iter().zip(distances))
            {
                // Beyond the terrain the ground is taken to go on as it began.
                let beyond = distance * limits.reach.recip();
                *height = z - *height * if beyond > 1.0 { beyond } else { 1.0 };
            }
            let ends =
                Ends { xs: &xs[start..], ys: &ys[start..], zs: &zs[start..], distances, heights };
            sort(
                context,
                band,
                ends,
                sweep,
                |index| places[index] as usize >> 16,
                |index, place| {
                    // The robot's own parts move with it.
                    let own = || {
                        times
                            .get(start + index)
                            .map_or(place, |time| deskew(twist, middle - time, place))
                    };
                    (!masked || !context.is_masked(own())).then_some(place)
                },
            );
        }
    }
}
