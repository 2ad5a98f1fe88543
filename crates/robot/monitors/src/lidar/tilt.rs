//! The slope of the ground in a cloud. The robot stands on the ground, so over a long drive that
//! slope comes to nothing in the robot's frame, on a hillside too, unless the lidar is tilted.

use glam::{DMat3, DVec2, DVec3, Vec3, Vec3Swizzles};
use safety_base::Level;

use super::census::{Census, SECTORS};
use super::eye::{Cause, Context, Finding};
use super::rays::{Rays, sector};

/// Metres between the sweeps that count, and how many of them the mean is over.
const STRIDE: f64 = 1.0;
const SWEEPS: u32 = 30;
/// The most mean slope: about three degrees.
const LEVEL: f64 = 0.05;
/// The ground is the lowest return in each sector of these rings, 1 m wide, from the second on.
const RINGS: usize = 12;
/// A sweep counts if this share of those, and this many, lie within this many metres of a plane.
const FLAT: (f64, usize, f64) = (0.7, 12, 0.08);

#[derive(Debug, Default)]
pub(super) struct Tilt {
    mean: DVec2,
    sweeps: u32,
    due: f64,
    lowest: Vec<Vec3>,
}

impl Tilt {
    pub fn add(&mut self, context: &Context<'_>, census: &Census, rays: &Rays<'_>) -> Finding {
        if census.is_cloud && context.motion.driven >= self.due {
            self.due = context.motion.driven + STRIDE;
            // A plane that passes near the sensor is that of its own beams.
            let below = |plane: &DVec3| plane.z < -f64::from(rays.origin.z) / 2.0;
            if let Some(plane) = self.ground(&census.sample).filter(below) {
                self.sweeps = (self.sweeps + 1).min(SWEEPS);
                // No one bank may outweigh the rest of the drive.
                let slope = plane.xy().clamp_length_max(3.0 * LEVEL);
                self.mean += (slope - self.mean) / f64::from(self.sweeps);
            }
        }
        let value = self.mean.length();
        let level = Level::Warn.when(self.sweeps == SWEEPS && value > LEVEL);
        Finding { level, value, limit: LEVEL, cause: Cause::Tilted }
    }

    /// The ground's slopes along x and y and its height at the sensor, if it is one plane.
    fn ground(&mut self, sample: &[Vec3]) -> Option<DVec3> {
        self.lowest.clear();
        self.lowest.resize(SECTORS * RINGS, Vec3::INFINITY);
        for ray in sample {
            let ring = ray.xy().length() as usize;
            if (1..=RINGS).contains(&ring) {
                let cell = &mut self.lowest[(ring - 1) * SECTORS + sector(ray.xy(), SECTORS)];
                *cell = if ray.z < cell.z { *ray } else { *cell };
            }
        }
        self.lowest.retain(|point| point.is_finite());
        let (share, fewest, tolerance) = FLAT;
        let above = |plane: DVec3, p: &Vec3| f64::from(p.z) - plane.dot(p.with_z(1.0).as_dvec3());
        let mut plane = fit(self.lowest.iter())?;
        // What stands on the ground lifts the first fit, so each next one leaves out more of it.
        for most in [2.0 * tolerance, tolerance, tolerance] {
            plane = fit(self.lowest.iter().filter(|point| above(plane, point) < most))?;
        }
        let on = self.lowest.iter().filter(|point| above(plane, point).abs() < tolerance).count();
        (on >= fewest && on as f64 >= share * self.lowest.len() as f64).then_some(plane)
    }
}

/// The plane of least squares, unless the points are nearly in a line.
fn fit<'a>(points: impl Iterator<Item = &'a Vec3>) -> Option<DVec3> {
    let (mut normal, mut right) = (DMat3::ZERO, DVec3::ZERO);
    for point in points {
        let row = point.with_z(1.0).as_dvec3();
        normal += DMat3::from_cols(row * row.x, row * row.y, row);
        right += row * f64::from(point.z);
    }
    // This is the product of the points' variances along their two main axes, in m^4.
    let spread = normal.determinant() / normal.z_axis.z.powi(3);
    (spread > 0.05).then(|| normal.inverse() * right)
}
