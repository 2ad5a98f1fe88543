//! How the robot has moved, roughly: enough to tell what a sweep should have done.

use glam::{DAffine2, DVec2};
use safety_base::{Mono, Twist};

use crate::Robot;

/// A reading says nothing of a longer span than this, in seconds.
const LONGEST_STEP: f64 = 0.5;
/// On a circle of less than this radius, in metres, all scenery passes through the view.
const TIGHT: f64 = 2.0;

#[derive(Debug, Default)]
pub(super) struct Motion {
    pub pose: DAffine2,
    /// Metres driven by the frame's origin.
    pub driven: f64,
    /// The same, or the metres of a point 1 m from it when it turns more than it drives.
    pub moved: f64,
    /// Radians turned to the left on tight circles.
    pub spun: f64,
    heard: Option<Mono>,
}

impl Motion {
    pub fn add(&mut self, robot: &Robot, twist: Twist, now: Mono) {
        let elapsed = (now - self.heard.replace(now).unwrap_or(now)).min(LONGEST_STEP);
        if robot.footprint.speed(twist) <= robot.odometry_error {
            return;
        }
        let step = twist * elapsed;
        let chord = DVec2::from_angle(step.turn / 2.0).rotate(DVec2::new(step.x, step.y));
        self.pose *= DAffine2::from_angle_translation(step.turn, chord);
        self.driven += step.speed();
        self.moved += step.pace(1.0);
        if step.turn.abs() * TIGHT > step.speed() {
            self.spun += step.turn;
        }
    }
}
