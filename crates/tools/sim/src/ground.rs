//! The ground's height everywhere: how the robot stands on it, and where a ray meets it.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

use crate::base::Place;
use crate::scenario::{Ramp, Relief};
use crate::solid::Solid;

/// The steps along a ray where the ground has upright faces, and the longest anywhere, in metres.
const FINE_STEP: f64 = 0.04;
const COARSE_STEP: f64 = 0.5;

#[derive(Debug, Default)]
pub(crate) struct Ground {
    ramps: Vec<Ramp>,
    /// Each as the box that it takes out of the ground, with its depth.
    pub ditches: Vec<(Solid, f64)>,
    waves: Vec<Wave>,
    /// A bound on the slope; infinite with upright faces.
    steepest: f64,
    /// A step along a ray in which no feature hides.
    step: f64,
}

#[derive(Debug)]
struct Wave {
    /// In periods for each metre, and at the origin.
    number: DVec2,
    phase: f64,
    amplitude: f64,
}

impl Ground {
    pub fn new(features: &[Relief], seed: u64) -> Self {
        let mut ground = Self { step: COARSE_STEP, ..Self::default() };
        let mut rng = Rng::with_seed(!seed);
        for Relief { ramp, ditch, waves } in features {
            if let Some(ramp) = *ramp {
                let grade = ramp.rise.abs() / DVec2::from(ramp.start).distance(ramp.end.into());
                ground.steepest += if ramp.width.is_some() { f64::INFINITY } else { grade };
                ground.step = FINE_STEP;
                ground.ramps.push(ramp);
            }
            if let Some(ditch) = ditch {
                let hole = Solid::between(ditch.start.into(), ditch.end.into(), ditch.width);
                (ground.steepest, ground.step) = (f64::INFINITY, FINE_STEP);
                ground.ditches.push((hole, ditch.depth));
            }
            let Some(waves) = waves else { continue };
            let first = rng.f64();
            for train in 0..3 {
                let towards = (first + (f64::from(train) + rng.f64() / 2.0) / 6.0) * TAU;
                let (length, amplitude) =
                    (waves.length * (0.75 + rng.f64() / 2.0), waves.height / 6.0);
                let number = DVec2::from_angle(towards) / length;
                ground.waves.push(Wave { number, phase: rng.f64(), amplitude });
                ground.steepest += 8.0 * amplitude / length;
                ground.step = ground.step.min(length / 5.0);
            }
        }
        ground
    }

    pub fn is_level(&self) -> bool {
        self.steepest == 0.0
    }

    /// Whether it rolls, with no crease or face, so that a ray ends between its close neighbours.
    pub fn is_smooth(&self) -> bool {
        !self.waves.is_empty() && self.ramps.is_empty() && self.ditches.is_empty()
    }

    #[inline]
    pub fn height(&self, at: DVec2) -> f64 {
        let mut height = 0.0;
        for Wave { number, phase, amplitude } in &self.waves {
            // Arches of parabolas, which cost a fraction of a sine. Adding 1.5 * 2^52 rounds.
            const WHOLE: f64 = (3u64 << 51) as f64;
            let periods = number.dot(at) + phase;
            let part = periods - ((periods + WHOLE) - WHOLE);
            height += amplitude * part * (8.0 - 16.0 * part.abs());
        }
        for ramp in &self.ramps {
            let (start, end) = (DVec2::from(ramp.start), DVec2::from(ramp.end));
            let (along, offset) = (end - start, at - start);
            let aside = 4.0 * along.perp_dot(offset).powi(2) / along.length_squared();
            if ramp.width.is_none_or(|width| aside <= width * width) {
                height += ramp.rise * (along.dot(offset) / along.length_squared()).clamp(0.0, 1.0);
            }
        }
        let holes = self.ditches.iter().filter(|(hole, _)| hole.covers(at));
        holes.fold(height, |height, (_, depth)| height - depth)
    }

    /// From the frame of a robot's level ground to the world's. It stands on the plane that best
    /// fits the ground under the corners of the box between `wheels`.
    pub fn stance(&self, place: Place, [low, high]: [DVec2; 2]) -> DAffine3 {
        let [rear_right, rear_left, front_right, front_left] =
            [low, low.with_y(high.y), high.with_y(low.y), high]
                .map(|wheel| self.height(place.apply(wheel)));
        let slope = DVec2::new(
            front_left + front_right - rear_left - rear_right,
            front_left + rear_left - front_right - rear_right,
        ) / (2.0 * (high - low));
        let middle = (rear_right + rear_left + front_right + front_left) / 4.0;
        let forward = place.facing.extend(slope.x).normalize();
        let up = forward.cross(place.facing.perp().extend(slope.y)).normalize();
        DAffine3::from_mat3_translation(
            DMat3::from_cols(forward, up.cross(forward), up),
            place.position.extend(middle - slope.dot(low.midpoint(high))),
        )
    }

    /// How far a ray goes before it meets the ground; infinite or beyond `range` if it does not.
    /// The search starts at `from`, if the ray is still in the air there.
    #[inline]
    pub fn hit(&self, origin: DVec3, direction: DVec3, from: f64, range: f64) -> f64 {
        if origin.z <= 0.0 && self.is_level() {
            return 0.0;
        } else if self.is_level() {
            return if direction.z < -1e-9 { origin.z / -direction.z } else { f64::INFINITY };
        }
        let clearance = |distance: f64| {
            let point = origin + direction * distance;
            (distance, point.z - self.height(point.xy()))
        };
        let mut air =
            Some(clearance(from)).filter(|air| air.1 > 0.0).unwrap_or_else(|| clearance(0.0));
        let closing = self.steepest - direction.z;
        if air.1 <= 0.0 {
            return 0.0;
        }
        while closing > 0.0 && air.0 < range {
            let mut next = clearance(air.0 + (air.1 / closing).max(self.step));
            if next.1 <= 0.0 {
                for _ in 0..if self.is_smooth() { 0 } else { 6 } {
                    let middle = clearance(air.0.midpoint(next.0));
                    *if middle.1 > 0.0 { &mut air } else { &mut next } = middle;
                }
                return air.0 + (next.0 - air.0) * air.1 / (air.1 - next.1);
            }
            air = next;
        }
        f64::INFINITY
    }
}
