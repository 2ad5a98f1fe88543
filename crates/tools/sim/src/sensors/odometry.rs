//! Odometry, whose speed has an error and whose pose drifts by that error.

use fastrand::Rng;
use glam::DVec2;
use safety_base::{Mono, Stamp, Twist};
use safety_suite::config::{self, Robot};
use safety_wire::{Header, Message, Odometry, Pose};

use super::{Sensor, Surroundings, noise};
use crate::base::Place;
use crate::scenario;

pub(crate) struct Odometer {
    frame: String,
    noise: f64,
    bias: f64,
    /// The true time, place and travel at the last reading.
    last: Option<(Mono, Place, f64)>,
    reckoned: Place,
    twist: Twist,
}

impl Odometer {
    pub fn new(odometry: &config::Odometry, real: &scenario::Sensor, robot: &Robot) -> Self {
        Self {
            frame: robot.frame.clone(),
            noise: real.noise.unwrap_or(odometry.speed_error),
            bias: real.bias.unwrap_or(0.0),
            last: None,
            reckoned: Place::default(),
            twist: Twist::ZERO,
        }
    }
}

impl Sensor for Odometer {
    fn measure(&mut self, around: Surroundings<'_>, rng: &mut Rng) {
        let (base, error) = (around.base, self.bias + noise(rng, self.noise));
        self.twist = base.twist(error);
        let last = self.last.replace((base.time, base.place, base.travel));
        let Some((then, was, travel)) = last.filter(|last| last.2 < base.travel) else { return };
        let scale = (1.0 + error * (base.time - then) / (base.travel - travel)).clamp(0.0, 2.0);
        let own = |way: DVec2| DVec2::new(was.facing.dot(way), was.facing.perp_dot(way));
        let turned = DVec2::from_angle(own(base.place.facing).to_angle() * scale);
        self.reckoned = Place {
            position: self.reckoned.apply(own(base.place.position - was.position) * scale),
            facing: self.reckoned.facing.rotate(turned).normalize(),
        };
    }

    fn encode(&self, stamp: Stamp, buffer: &mut Vec<u8>) {
        let header = Header { stamp, frame: "odom" };
        let Place { position, facing } = self.reckoned;
        let pose = Pose::from_xyz_rpy(position.extend(0.0).into(), [0.0, 0.0, facing.to_angle()]);
        Odometry { header, child_frame: &self.frame, pose, twist: self.twist }.encode(buffer);
    }
}
