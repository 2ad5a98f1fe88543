//! Reads a point cloud. The arithmetic runs over whole columns, so that it vectorises.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles};
use safety_wire::{Cloud, Columns};

use super::lidar::{Context, Sweep, components, deskew};
use super::returns::{Kind, Return};
use super::terrain::{Limits, RINGS, SECTORS, Terrain};
use super::view::{Layout, angle, whole};

/// The most directions into which the rays are sorted.
const MOST_BINS: usize = 1 << 14;
/// Points are finished in blocks of this many, which stay in the cache.
const BLOCK: usize = 256;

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
    pub fn read(&mut self, context: &Context<'_>, cloud: &Cloud<'_>, sweep: &mut Sweep) -> usize {
        let settings = context.settings;
        cloud.unpack(&mut self.columns);
        let times = &self.columns.times;
        let (first, last) = (
            times.iter().fold(0f32, |a, &b| if b < a { b } else { a }),
            times.iter().fold(0f32, |a, &b| if b > a { b } else { a }),
        );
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
        self.place(context, twist, first + middle, &sweep.view.layout);

        // A low sensor's level returns are never the ground. One at ground level is only a frame.
        let (origin, tolerance) = (context.origin(), settings.ground_tolerance as f32);
        let tolerance = if origin.z > 0.02 { tolerance.min(origin.z / 2.0) } else { tolerance };
        let limits = Limits {
            grade: settings.terrain.max_grade as f32,
            step: tolerance.max(settings.growth()),
            sensor: origin.z,
            reach: sweep.view.layout.reach,
            leafy: settings.terrain.leaves > 0.0,
        };
        let cells = self.places.iter().map(|&place| place as u16);
        let points = cells.zip(&self.columns.axes[2]).zip(&self.distances);
        self.terrain.survey(&limits, points.map(|((cell, &z), &distance)| (cell, z, distance)));
        sweep.view.steepest.extend(self.terrain.steepest());
        sweep.view.bare.extend(self.terrain.bare(limits.step));
        for offset in self.terrain.rims() {
            let at = sweep.view.pose.transform_point2((origin.xy() + offset).as_dvec2());
            sweep.returns.push(Return { at, height: 0.0, level: 0, kind: Kind::Rim });
        }
        self.sort(context, &limits, twist, first + middle, sweep);
        self.distances.len()
    }

    /// Moves the points to the robot's pose at time `middle`, and finds their rays and cells.
    fn place(&mut self, context: &Context<'_>, twist: [f32; 3], middle: f32, layout: &Layout) {
        let Columns { axes: [xs, ys, zs], times } = &mut self.columns;
        let (origin, count) = (context.origin(), xs.len());
        let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = context.mount.matrix3.to_cols_array_2d();
        for ((x, y), z) in xs.iter_mut().zip(ys.iter_mut()).zip(zs.iter_mut()) {
            (*x, *y, *z) = (
                xx * *x + yx * *y + zx * *z,
                xy * *x + yy * *y + zy * *z,
                xz * *x + yz * *y + zz * *z + origin.z,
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
    }

    /// Sorts the rays and the returns by their height above the terrain.
    fn sort(
        &self,
        context: &Context<'_>,
        limits: &Limits,
        twist: [f32; 3],
        middle: f32,
        sweep: &mut Sweep,
    ) {
        let Columns { axes: [xs, ys, zs], times } = &self.columns;
        let (origin, layout, pose): (Vec3, _, _) =
            (context.origin(), sweep.view.layout, sweep.view.pose);
        let (object, top) = (context.settings.object_height as f32, context.settings.top());
        let (mut heights, mut cells) = ([0.0; BLOCK], [[0; 2]; BLOCK]);
        for start in (0..zs.len()).step_by(BLOCK) {
            let block = start..zs.len().min(start + BLOCK);
            let (places, distances) = (&self.places[block.clone()], &self.distances[block.clone()]);
            for (height, &place) in heights.iter_mut().zip(places) {
                *height = self.terrain.ground(place as u16);
            }
            for ((height, cells), (&z, &distance)) in
                heights.iter_mut().zip(&mut cells).zip(zs[block].iter().zip(distances))
            {
                // Beyond the terrain the ground is taken to go on as it began.
                let beyond = distance / layout.reach;
                *height = z - *height * if beyond > 1.0 { beyond } else { 1.0 };
                let [from, to] = Context::band(
                    origin.z,
                    *height - origin.z,
                    limits.step + limits.slack(distance.min(layout.reach)),
                    object,
                );
                *cells = layout.cells(from * distance, to * distance);
            }
            for (&place, &cells) in places.iter().zip(&cells) {
                sweep.view.clear(place as usize >> 16, cells);
            }
            for (index, (&height, &distance)) in (start..).zip(heights.iter().zip(distances)) {
                if (height > limits.step + limits.slack(distance))
                    & (height <= top)
                    & (distance < layout.reach)
                {
                    let place = Vec2::new(xs[index], ys[index]) + origin.xy();
                    // The robot's own parts move with it.
                    let own = || {
                        times.get(index).map_or(place, |time| deskew(twist, middle - time, place))
                    };
                    if context.settings.masks.is_empty() || !context.is_masked(own().as_dvec2()) {
                        sweep.returns.push(Return {
                            at: pose.transform_point2(place.as_dvec2()),
                            height,
                            level: (zs[index] * 100.0) as i16,
                            kind: Kind::Lone,
                        });
                    }
                }
            }
        }
    }
}
