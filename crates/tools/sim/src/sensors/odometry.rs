//! Odometry, whose speed has an error and whose pose is true.

use fastrand::Rng;
use safety_base::{Stamp, Twist};
use safety_suite::config::{self, Robot};
use safety_wire::{Header, Message, Odometry, Pose};

use super::{Sensor, Surroundings, Window, noise};
use crate::scenario;

pub(crate) struct Odometer {
    frame: String,
    noise: f64,
    bias: f64,
    pose: Pose,
    twist: Twist,
}

impl Odometer {
    pub fn new(odometry: &config::Odometry, real: &scenario::Sensor, robot: &Robot) -> Self {
        Self {
            frame: robot.frame.clone(),
            noise: real.noise.unwrap_or(odometry.speed_error),
            bias: real.bias.unwrap_or(0.0),
            pose: Pose::default(),
            twist: Twist::ZERO,
        }
    }
}

impl Sensor for Odometer {
    fn measure(&mut self, around: Surroundings<'_>, _: Window, rng: &mut Rng) {
        let place = around.base.place;
        let rpy = [0.0, 0.0, place.facing.to_angle()];
        self.pose = Pose::from_xyz_rpy(place.position.extend(0.0).into(), rpy);
        self.twist = around.base.twist(self.bias + noise(rng, self.noise));
    }

    fn encode(&self, stamp: Stamp, buffer: &mut Vec<u8>) {
        let header = Header { stamp, frame: "odom" };
        Odometry { header, child_frame: &self.frame, pose: self.pose, twist: self.twist }
            .encode(buffer);
    }
}
