//! A sweep as rays from the sensor, in the robot's axes.

use glam::{DAffine3, Mat3A, Vec2, Vec3, Vec3Swizzles};
use safety_wire::{Beam, Sweep};

use crate::Robot;

/// Returns within this many metres of the ground's height are the ground.
pub(super) const GROUND: f32 = 0.15;

pub(super) struct Rays<'a> {
    sweep: &'a Sweep<'a>,
    pub rotation: Mat3A,
    /// The sensor's place in the robot's frame, with z above the ground.
    pub origin: Vec3,
}

impl<'a> Rays<'a> {
    pub fn new(robot: &Robot, sweep: &'a Sweep<'a>, mount: DAffine3) -> Self {
        let origin = mount.translation.with_z(mount.translation.z - robot.ground).as_vec3();
        Self { sweep, rotation: mount.as_affine3a().matrix3, origin }
    }

    /// Visits each ray of up to `reach` metres, and says whether it ends in a return.
    pub fn for_each(&self, reach: f32, mut visit: impl FnMut(Vec3, bool)) {
        match self.sweep {
            Sweep::Cloud(cloud) => cloud.for_each_return(|point| {
                if point.length_squared() <= reach * reach {
                    visit(self.rotation * point, true);
                }
            }),
            Sweep::Scan(scan) => {
                for (index, beam) in scan.beams().enumerate() {
                    let (range, hit) = match beam {
                        Beam::Return(range) => (range, true),
                        Beam::NoReturn => (scan.range_max, false),
                        Beam::TooNear | Beam::Invalid => continue,
                    };
                    if range <= reach {
                        let angle = scan.angle_min + scan.angle_increment * index as f32;
                        visit(self.rotation * (Vec2::from_angle(angle) * range).extend(0.0), hit);
                    }
                }
            }
        }
    }

    /// Where a ray ends in the robot's frame, from above.
    pub fn place(&self, ray: Vec3) -> glam::DVec2 {
        (self.origin + ray).xy().as_dvec2()
    }
}

/// Which of `count` equal sectors a direction is in, counter-clockwise from behind. It is right to
/// a quarter of a degree, and several times as fast as an arc tangent.
#[inline]
pub(super) fn sector(Vec2 { x, y }: Vec2, count: usize) -> usize {
    let across = (y.abs() - x.abs()) / (x.abs() + y.abs() + f32::MIN_POSITIVE);
    // In turns, within the quadrant.
    let angle = 0.125 + across * (0.125 + 0.0435 * (1.0 - across.abs()));
    let angle = (0.25 - (0.25 - angle).copysign(x)).copysign(y);
    (((angle + 0.5) * count as f32) as u32 as usize).min(count - 1)
}
