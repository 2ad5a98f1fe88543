//! Whether the odometry arrives and agrees with itself, and whether the robot that it shows obeys
//! its commands as the braking law assumes.

mod allowance;
mod consistency;
mod obedience;

use glam::DVec3;
use safety_base::{Checks, Feed, Mono, Now, Rejected, Twist, Watch};
use safety_wire::{Command, Reading, TransformTree};

use self::consistency::Consistency;
use self::obedience::Obedience;
use crate::{Robot, Sensor};

const STATIC_TRANSFORMS: usize = 0;
const COMMANDS: usize = 1;

/// The odometry's checks. Its topics are `/tf_static`, the commands to the base, and the odometry.
#[derive(Debug)]
pub struct Odometry {
    robot: Robot,
    watch: Watch,
    transforms: TransformTree,
    consistency: Consistency,
    obedience: Obedience,
}

impl Odometry {
    /// The names of its checks, besides those of its watch.
    pub const CHECKS: [&str; 7] =
        ["jump", "frozen", "twist", "direction", "pushed", "braking", "runaway"];
    /// Those whose failure voids the guarantee, so that the robot must not go on by itself.
    pub const LATCHING: [&str; 2] = ["braking", "runaway"];

    /// Before its first message.
    pub fn new(feed: Feed, robot: Robot, now: Mono) -> Self {
        Self {
            obedience: Obedience::new(&feed, &robot),
            watch: Watch::new(feed, now),
            transforms: TransformTree::default(),
            consistency: Consistency::default(),
            robot,
        }
    }

    fn receive_reading(&mut self, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        let reading = Reading::decode(bytes, &self.robot.frame, &self.transforms, now.mono);
        let outcome = reading.map_err(Rejected::from).and_then(|reading| {
            let at = self.watch.date(reading.header, now)?;
            if self.watch.is_silent(now.mono) {
                self.consistency.interrupt();
                self.obedience.interrupt();
            }
            self.consistency.add(&self.robot, self.watch.feed(), &reading, at);
            self.obedience.add_reading(&self.robot, reading.twist, now.mono - at, now);
            Ok(reading.header)
        });
        self.watch.record(outcome, now.mono)
    }
}

impl Sensor for Odometry {
    fn receive(&mut self, topic: usize, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        match topic {
            STATIC_TRANSFORMS => self.transforms.insert(bytes, true, now.mono)?,
            COMMANDS => {
                let command = Command::decode(bytes, self.robot.stamped_output)?;
                self.obedience.add_command(&self.robot, command.twist, now);
            }
            _ => self.receive_reading(bytes, now)?,
        }
        Ok(())
    }

    fn watch(&mut self, topic: usize) -> Option<&mut Watch> {
        (topic > COMMANDS).then_some(&mut self.watch)
    }

    fn report(&self, now: Mono, checks: &mut Checks) {
        self.watch.report("", now, checks);
        self.consistency.report(self.watch.feed(), now, checks);
        self.obedience.report(self.watch.feed(), checks);
    }
}

/// A twist as a vector in m/s, with the turn as the speed of the farthest corner.
fn vector(robot: &Robot, twist: Twist) -> DVec3 {
    DVec3::new(twist.x, twist.y, twist.turn * robot.footprint.radius)
}
