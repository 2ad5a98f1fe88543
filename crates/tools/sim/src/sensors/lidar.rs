//! A planar scanner, or a spinning lidar with rings. Each column of beams is cast from where the
//! sensor is at its own instant.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use safety_base::Stamp;
use safety_suite::config::{self, LidarKind, Robot};
use safety_wire::{Cloud, Header, Message, Pose, Range, Scan};

use super::floor::Beams;
use super::{Optics, Sensor, Surroundings, noise, pose};
use crate::scenario;
use crate::scene::free_path;
use crate::trail::LONGEST_SWEEP;

/// A quarter of a degree between beams.
const RESOLUTION: f64 = TAU / 1440.0;
/// A ranger's field of view.
const CONE: f64 = 0.5;
const RINGS: u32 = 16;
/// A cloud's rings reach this far above and below level: 15 degrees.
const ELEVATION: f64 = TAU / 24.0;
const RANGE_MIN: f64 = 0.05;
const RANGE_MAX: f64 = 20.0;
const HEIGHT: f64 = 0.3;
/// The nearest that a raindrop is seen.
const NEAREST_DROP: f64 = 0.3;

pub(crate) struct Lidar {
    optics: Optics,
    kind: LidarKind,
    /// In the sensor's frame, a column after another.
    directions: Vec<DVec3>,
    rings: usize,
    first: f64,
    step: f64,
    period: f64,
    /// Seconds from one column to the next, and from the first to the last.
    tick: f64,
    lasts: f64,
    noise: f64,
    bias: f64,
    ranges: Vec<f32>,
    points: Vec<[f32; 4]>,
    poses: Vec<DAffine3>,
    /// Each beam's distance to the soil, and to the top of the grass.
    soil: Vec<f64>,
    sward: Vec<f64>,
}

impl Lidar {
    pub fn new(name: &str, lidar: &config::Lidar, real: &scenario::Sensor, robot: &Robot) -> Self {
        let span = real
            .field_of_view
            .or(lidar.field_of_view)
            .unwrap_or(if lidar.kind == LidarKind::Range { CONE } else { TAU })
            .min(TAU);
        let configured = (span / lidar.resolution.unwrap_or(RESOLUTION)).round().max(2.0);
        let columns = real.columns.unwrap_or(configured as u32);
        let step = span / f64::from(columns);
        let first = (step - span) / 2.0;
        let [low, high] = real.elevation.unwrap_or([-ELEVATION, ELEVATION]);
        let elevations = match (lidar.kind, real.rows.unwrap_or(RINGS)) {
            (LidarKind::Scan | LidarKind::Range, _) => vec![0.0],
            (LidarKind::Cloud | LidarKind::Livox, rings) => (0..rings)
                .map(|ring| low + (high - low) * f64::from(ring) / f64::from(rings - 1))
                .collect(),
        };
        let column = |column: u32| {
            let way = DVec2::from_angle(first + step * f64::from(column));
            elevations.iter().map(move |up: &f64| (way * up.cos()).extend(up.sin()))
        };
        let directions: Vec<DVec3> = (0..columns).flat_map(column).collect();
        let spinning = if lidar.kind == LidarKind::Range { 0.0 } else { span / TAU / lidar.rate };
        let tick = real.sweep.unwrap_or(spinning).min(LONGEST_SWEEP) / f64::from(columns);
        let pose = pose(real.mount.or(lidar.mount), robot, HEIGHT);
        let range = real.range.unwrap_or(RANGE_MAX);
        Self {
            optics: Optics { frame: name.into(), pose, range },
            kind: lidar.kind,
            directions,
            rings: elevations.len(),
            tick,
            lasts: tick * f64::from(columns - 1),
            first,
            step,
            period: lidar.rate.recip(),
            noise: real.noise.unwrap_or(lidar.range_error),
            bias: real.bias.unwrap_or(0.0),
            ranges: Vec::new(),
            points: Vec::new(),
            poses: Vec::new(),
            soil: Vec::new(),
            sward: Vec::new(),
        }
    }

    /// Fills in the ranges.
    fn sweep(&mut self, Surroundings { trail, world, scene, .. }: Surroundings<'_>, rng: &mut Rng) {
        let (range, lasts, tick) = (self.optics.range, self.lasts, self.tick);
        let ago = move |column: usize| lasts - tick * column as f64;
        let agos = (0..self.directions.len() / self.rings).map(ago);
        self.poses.clear();
        self.poses.extend(trail.poses(self.optics.pose.affine(), agos));
        let eye = self.poses[self.poses.len() / 2].translation.xy();
        let strays = self.poses.iter().map(|pose| pose.translation.xy().distance_squared(eye));
        scene.look(world, eye, range, strays.fold(0.0, f64::max).sqrt(), lasts);
        let (ground, poses, directions) = (&world.ground, &self.poses[..], &self.directions[..]);
        let beams = Beams { ground, poses, directions, step: self.step, range };
        if let Some(grass) = world.grass {
            beams.meet(grass.height, &[], &mut self.sward);
        }
        beams.meet(0.0, &self.sward, &mut self.soil);
        if let Some(grass) = world.grass {
            let beams = self.soil.iter_mut().zip(&self.sward);
            for (soil, sward) in beams.filter(|&(_, &sward)| sward <= range) {
                *soil = soil.min(sward + free_path(rng, grass.depth));
            }
        }
        if let Some(rain) = world.rain.filter(|rain| rain.share > 0.0) {
            let apart = -(1.0 - rain.share).ln().recip();
            let mut beam = free_path(rng, apart) as usize;
            while let Some(end) = self.soil.get_mut(beam) {
                *end = end.min(NEAREST_DROP + rng.f64() * (rain.range - NEAREST_DROP));
                beam = beam.saturating_add(1 + free_path(rng, apart) as usize);
            }
        }
        let columns = self.directions.chunks(self.rings).zip(self.soil.chunks(self.rings));
        for (column, (pose, (directions, ends))) in self.poses.iter().zip(columns).enumerate() {
            self.ranges.extend(directions.iter().zip(ends).map(|(&direction, &end)| {
                let ray = [pose.translation, pose.matrix3 * direction];
                match scene.cast(ray, ago(column), end, rng).map_or(end, |(distance, _)| distance) {
                    distance if distance > range => f32::INFINITY,
                    ..RANGE_MIN => f32::NEG_INFINITY,
                    distance => {
                        let measured = distance + self.bias + noise(rng, self.noise);
                        measured.clamp(RANGE_MIN, range) as f32
                    }
                }
            }));
        }
    }
}

impl Sensor for Lidar {
    fn measure(&mut self, around: Surroundings<'_>, rng: &mut Rng) {
        self.ranges.clear();
        self.sweep(around, rng);
        if self.kind.is_cloud() {
            self.points.clear();
            let columns = self.ranges.chunks(self.rings).zip(self.directions.chunks(self.rings));
            for (column, (ranges, directions)) in columns.enumerate() {
                let time = (self.tick * column as f64) as f32;
                self.points.extend(ranges.iter().zip(directions).map(|(&range, direction)| {
                    let range = if range.is_finite() { range } else { f32::NAN };
                    (direction.as_vec3() * range).extend(time).to_array()
                }));
            }
        }
    }

    fn encode(&self, stamp: Stamp, buffer: &mut Vec<u8>) {
        let header = Header { stamp: stamp - self.lasts, frame: &self.optics.frame };
        match self.kind {
            LidarKind::Cloud => Cloud::timed(header, &self.points).encode(buffer),
            LidarKind::Livox => Cloud::timed(header, &self.points).to_livox(buffer),
            LidarKind::Range => Range {
                header,
                field_of_view: (self.step * self.ranges.len() as f64) as f32,
                min_range: RANGE_MIN as f32,
                max_range: self.optics.range as f32,
                range: self.ranges.iter().copied().fold(f32::NAN, f32::min),
            }
            .encode(buffer),
            LidarKind::Scan => Scan {
                header,
                angle_min: self.first as f32,
                angle_increment: self.step as f32,
                time_increment: self.tick as f32,
                scan_time: self.period as f32,
                range_min: RANGE_MIN as f32,
                range_max: self.optics.range as f32,
                ranges: self.ranges[..].into(),
            }
            .encode(buffer),
        };
    }

    fn frame(&self) -> Option<(&str, Pose)> {
        Some((&self.optics.frame, self.optics.pose))
    }
}
