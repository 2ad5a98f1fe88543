//! What faults do to a lidar's beams.

use std::f64::consts::FRAC_PI_3;

use glam::{DAffine3, DVec2, DVec3, Vec3, Vec3Swizzles};
use safety_suite::Config;
use safety_suite::config::LidarKind;
use safety_wire::{Beam, Message, Range, Scan, Sweep};

use super::{Fault, FaultKind};

/// An obstacle is a post the size of a person.
const RADIUS: f64 = 0.15;
const HEIGHT: f64 = 1.7;

/// What placing an obstacle needs to know of the robot.
#[derive(Debug)]
pub(super) struct Setting {
    footprint: Vec<DVec2>,
    ground: f64,
    margin: f64,
}

impl Setting {
    pub fn of(config: &Config) -> Self {
        let footprint = config.robot.footprint.iter().map(|&corner| corner.into()).collect();
        Self { footprint, ground: config.robot.ground, margin: config.envelope.margin }
    }

    /// The message as the fault leaves it, if it can be read and any beam is changed.
    pub fn spoil(
        &self,
        fault: &Fault,
        kind: LidarKind,
        bytes: &[u8],
        mount: Option<DAffine3>,
    ) -> Option<Vec<u8>> {
        let way = DVec2::from_angle(fault.bearing.unwrap_or(0.0));
        let reach = self.footprint.iter().map(|corner| corner.dot(way)).fold(0.0, f64::max);
        let post = way * (reach + fault.amount.unwrap_or(self.margin / 2.0) + RADIUS);
        let sector = (fault.amount.unwrap_or(FRAC_PI_3) / 2.0).cos();
        let mut changed = false;
        // A beam's new range, from its direction in the sensor's frame and its true range.
        let mut change = |direction: Vec3, range: f32| {
            let ray = mount.map(|mount| (mount.translation, mount.matrix3 * direction.as_dvec3()));
            let new = match fault.kind {
                FaultKind::Covered => Some(f32::INFINITY),
                FaultKind::Blind => Some(f32::NAN),
                FaultKind::BlindSector => (ray
                    .map_or(direction.as_dvec3(), |ray| ray.1)
                    .xy()
                    .normalize_or_zero()
                    .dot(way)
                    >= sector)
                    .then_some(f32::NAN),
                _ => self.hit(post, ray?).filter(|&distance| distance < range),
            };
            changed |= new.is_some();
            new
        };
        let mut scratch = Vec::new();
        let spoilt = match kind.decode(bytes, &mut scratch).ok()? {
            // A cloud does not say where a beam without a return went, so only its returns change.
            Sweep::Cloud(cloud) => cloud.moved(bytes, |point| {
                let (direction, range) = point.normalize_and_length();
                let range = change(direction, range)?;
                Some(if range.is_finite() { direction * range } else { Vec3::NAN })
            }),
            Sweep::Scan(scan) if kind == LidarKind::Range => {
                let range = beams(&scan, &mut change).into_iter().fold(f32::NAN, f32::min);
                Range { range, ..Range::decode(bytes).ok()? }.to_bytes()
            }
            Sweep::Scan(scan) => {
                Scan { ranges: beams(&scan, change)[..].into(), ..scan }.to_bytes()
            }
        };
        changed.then_some(spoilt)
    }

    /// How far a ray in the robot's frame runs until it meets the post.
    fn hit(&self, post: DVec2, (origin, direction): (DVec3, DVec3)) -> Option<f32> {
        let (to_post, flat) = (post - origin.xy(), direction.xy());
        let nearest = to_post.dot(flat) / flat.length_squared();
        let half_chord = (RADIUS * RADIUS - (flat * nearest).distance_squared(to_post)).sqrt();
        let distance = nearest - half_chord / flat.length();
        let height = origin.z + direction.z * distance - self.ground;
        (distance > 0.0 && (0.0..HEIGHT).contains(&height)).then_some(distance as f32)
    }
}

fn beams(scan: &Scan<'_>, mut change: impl FnMut(Vec3, f32) -> Option<f32>) -> Vec<f32> {
    let beam = |(index, (beam, value)): (usize, (Beam, f32))| {
        let (sin, cos) = (scan.angle_min + scan.angle_increment * index as f32).sin_cos();
        let range = match beam {
            Beam::Return(range) => range,
            Beam::TooNear => 0.0,
            Beam::NoReturn | Beam::Invalid => scan.range_max,
        };
        match change(Vec3::new(cos, sin, 0.0), range) {
            Some(new) if new < scan.range_min => f32::NEG_INFINITY,
            new => new.unwrap_or(value),
        }
    };
    scan.beams().zip(scan.ranges.iter()).enumerate().map(beam).collect()
}
