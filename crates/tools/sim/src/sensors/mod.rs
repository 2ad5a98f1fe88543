//! The sensors that a configuration names, as sources of messages.

mod camera;
mod floor;
mod lidar;
mod odometry;

use fastrand::Rng;
use safety_base::Stamp;
use safety_suite::config::{Mount, Robot};
use safety_wire::Pose;

pub(crate) use self::camera::Eye;
pub(crate) use self::lidar::Lidar;
pub(crate) use self::odometry::Odometer;
use crate::base::Base;
use crate::scene::Scene;
use crate::trail::Trail;
use crate::world::World;

/// What there is to measure.
pub(crate) struct Surroundings<'a> {
    pub base: &'a Base,
    pub trail: &'a Trail,
    pub world: &'a World,
    /// Room for the sensor's view of the world.
    pub scene: &'a mut Scene,
}

pub(crate) trait Sensor {
    fn measure(&mut self, around: Surroundings<'_>, rng: &mut Rng);

    /// Writes the last measurement as a message, as if it had ended at `stamp`.
    fn encode(&self, stamp: Stamp, buffer: &mut Vec<u8>);

    /// Its frame and that frame's pose on the robot.
    fn frame(&self) -> Option<(&str, Pose)> {
        None
    }
}

/// A mounted sensor.
struct Optics {
    frame: String,
    pose: Pose,
    range: f64,
}

/// A mount's pose. Without one, it is level and `above` the ground at the frame's origin.
fn pose(mount: Option<Mount>, robot: &Robot, above: f64) -> Pose {
    let mount = mount.unwrap_or(Mount { xyz: [0.0, 0.0, robot.ground + above], rpy: [0.0; 3] });
    Pose::from_xyz_rpy(mount.xyz, mount.rpy)
}

/// Evenly spread between `-most` and `most`.
#[inline]
pub(crate) fn noise(rng: &mut Rng, most: f64) -> f64 {
    (2.0 * rng.f64() - 1.0) * most
}
