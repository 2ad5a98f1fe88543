//! A planar scanner, or a spinning lidar with rings. A sweep takes no time.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DVec2, DVec3};
use safety_base::Stamp;
use safety_suite::config::{self, LidarKind, Robot};
use safety_wire::{Cloud, Header, Message, Pose, Range, Scan};

use super::{Optics, Sensor, Surroundings, Window, noise, pose};
use crate::scenario;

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

pub(crate) struct Lidar {
    optics: Optics,
    kind: LidarKind,
    /// In the sensor's frame.
    directions: Vec<DVec3>,
    first: f64,
    step: f64,
    period: f64,
    noise: f64,
    bias: f64,
    ranges: Vec<f32>,
    points: Vec<[f32; 3]>,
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
        let elevations = match (lidar.kind, real.rows.unwrap_or(RINGS)) {
            (LidarKind::Scan | LidarKind::Range, _) => vec![0.0],
            (LidarKind::Cloud, rings) => (0..rings)
                .map(|ring| ELEVATION * (2.0 * f64::from(ring) / f64::from(rings - 1) - 1.0))
                .collect(),
        };
        let ring = |elevation: f64| {
            let (up, out) = elevation.sin_cos();
            (0..columns).map(move |column| {
                (DVec2::from_angle(first + step * f64::from(column)) * out).extend(up)
            })
        };
        let directions: Vec<DVec3> = elevations.into_iter().flat_map(ring).collect();
        let pose = pose(real.mount.or(lidar.mount), robot, HEIGHT);
        let range = real.range.unwrap_or(RANGE_MAX);
        Self {
            optics: Optics::new(name.into(), pose, robot, range, &directions),
            kind: lidar.kind,
            directions,
            first,
            step,
            period: lidar.rate.recip(),
            noise: real.noise.unwrap_or(lidar.range_error),
            bias: real.bias.unwrap_or(0.0),
            ranges: Vec::new(),
            points: Vec::new(),
        }
    }
}

impl Sensor for Lidar {
    fn measure(&mut self, around: Surroundings<'_>, window: Window, rng: &mut Rng) {
        let scene = self.optics.look(around);
        self.ranges.clear();
        self.ranges.extend(self.optics.rays.iter().map(|ray| match window {
            Window::Covered => f32::INFINITY,
            Window::Blind => f32::NAN,
            Window::Clear => match scene.cast(ray) {
                None => f32::INFINITY,
                Some(hit) if hit.distance < RANGE_MIN => f32::NEG_INFINITY,
                Some(hit) => {
                    let range = hit.distance + self.bias + noise(rng, self.noise);
                    range.clamp(RANGE_MIN, self.optics.range) as f32
                }
            },
        }));
        if self.kind == LidarKind::Cloud {
            let point = |(&range, direction): (&f32, &DVec3)| match range.is_finite() {
                true => (direction.as_vec3() * range).to_array(),
                false => [f32::NAN; 3],
            };
            self.points.clear();
            self.points.extend(self.ranges.iter().zip(&self.directions).map(point));
        }
    }

    fn encode(&self, stamp: Stamp, buffer: &mut Vec<u8>) {
        let header = Header { stamp, frame: &self.optics.frame };
        match self.kind {
            LidarKind::Cloud => Cloud::new(header, &self.points).encode(buffer),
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
                time_increment: 0.0,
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
