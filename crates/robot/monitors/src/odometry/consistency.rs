//! Whether the odometry's pose and twist tell the same story.

use glam::{DAffine3, DQuat, DVec3};
use safety_base::{Checks, Feed, Level, Mono, Stamp, Twist};
use safety_wire::{Accounts, Odometer, Reading};

use super::{Odometry, vector};
use crate::Robot;

/// A step of the pose may exceed what any speed explains by this much, in metres or radians.
const JUMP: f64 = 0.5;
/// Seconds for which a jump is reported.
const JUMP_SHOWN: f64 = 0.5;
/// A pose may stand for this many seconds, as that of a slow filter does, and over this many
/// metres, as a rounded one does.
const FROZEN_TIME: f64 = 1.0;
const FROZEN_TRAVEL: f64 = 0.1;
/// Pose and twist may differ by this many m/s, and by this share of the speed for slip.
const MISMATCH: f64 = 0.1;
const SLIP: f64 = 0.3;
/// Seconds for which they may differ by more: longer than one bad step stays in the comparison.
const MISMATCH_TIME: f64 = 1.0;

#[derive(Debug, Default)]
pub(super) struct Consistency {
    odometer: Odometer,
    last: Option<Sample>,
    /// Some sources fill in only the twist.
    has_pose: bool,
    /// The newest step beyond what speed explains; the last that was a jump, and when.
    step: f64,
    jump: Option<(f64, Mono)>,
    /// Seconds and metres that the twist has shown motion for since the pose changed.
    standing: (f64, f64),
    mismatch: Mismatch,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    stamp: Stamp,
    at: Mono,
    pose: DAffine3,
    twist: Twist,
}

#[derive(Debug, Default)]
struct Mismatch {
    accounts: Accounts,
    size: f64,
    limit: f64,
    /// Seconds for which the two have differed, and for which slip has not explained it.
    differs: f64,
    unexplained: f64,
    in_world_frame: bool,
}

impl Consistency {
    /// Across a silence the pose may have gone anywhere.
    pub fn interrupt(&mut self) {
        self.last = None;
    }

    pub fn add(&mut self, robot: &Robot, feed: &Feed, reading: &Reading<'_>, at: Mono) {
        let &Reading { header, pose, twist } = reading;
        let Some(last) = self.last.replace(Sample { stamp: header.stamp, at, pose, twist }) else {
            self.odometer = Odometer::default();
            return;
        };
        let elapsed = (at - last.at).max(0.0);
        // Messages that are dated by arrival come in bunches.
        let span = elapsed.max((header.stamp - last.stamp).min(feed.timeout)).max(1.0 / feed.rate);
        let step = last.pose.inverse() * pose;
        let speed = robot.max_speed.max(twist.speed()).max(last.twist.speed());
        let turn = robot.max_turn_rate.max(twist.turn.abs()).max(last.twist.turn.abs());
        self.step = (step.translation.truncate().length() - speed * span)
            .max(heading(&step).abs() - turn * span)
            .max(0.0);
        if self.step > JUMP {
            (self.jump, self.odometer) = (Some((self.step, at)), Odometer::default());
        }

        let moving = robot.footprint.speed(twist) - robot.odometry_error;
        if pose != last.pose {
            (self.has_pose, self.standing) = (true, (0.0, 0.0));
        } else if self.has_pose && moving > 0.0 {
            self.standing = (self.standing.0 + elapsed, self.standing.1 + moving * elapsed);
        } else if !self.is_frozen() {
            self.standing = (0.0, 0.0);
        }

        if let Some(accounts) = self.odometer.add(reading).filter(|_| self.has_pose) {
            self.mismatch.add(robot, accounts, heading(&pose), elapsed);
        }
    }

    fn is_frozen(&self) -> bool {
        self.standing.0 > FROZEN_TIME && self.standing.1 > FROZEN_TRAVEL
    }

    pub fn report(&self, Feed { source, topic, .. }: &Feed, now: Mono, checks: &mut Checks) {
        let [jump, frozen, twist, ..] = Odometry::CHECKS;
        let recent = self.jump.filter(|&(_, at)| now - at <= JUMP_SHOWN).map(|(size, _)| size);
        let size = recent.unwrap_or(self.step);
        checks.push(source, jump, Level::Bad.when(recent.is_some()), size, JUMP).because(
            format_args!("the pose on {topic} jumped; it must be continuous, unlike GPS or a map"),
        );

        checks
            .push(source, frozen, Level::Bad.when(self.is_frozen()), self.standing.0, FROZEN_TIME)
            .because(format_args!("the pose on {topic} stands still while its twist shows motion"));

        let Mismatch { accounts: Accounts { by_twist, by_pose }, size, limit, .. } = self.mismatch;
        let level = (Level::Warn.when(self.mismatch.differs > MISMATCH_TIME))
            .max(Level::Bad.when(self.mismatch.unexplained > MISMATCH_TIME));
        let check = checks.push(source, twist, level, size, limit);
        for (words, Twist { x, y, turn }) in
            [("the pose moves at", by_pose), (", the twist says", by_twist)]
        {
            check.because(format_args!("{words} ({x:.2}, {y:.2}) m/s and {turn:.2} rad/s"));
        }
        check.because(format_args!(" on {topic}: ")).because(match () {
            _ if self.mismatch.unexplained == 0.0 => "the wheels slip, or the twist is too large",
            _ if self.mismatch.in_world_frame => {
                "the twist is in the world frame, and must be in child_frame_id"
            }
            _ if by_twist.pace(1.0) < MISMATCH / 2.0 => {
                "the twist is not filled in, or has a camera's axes"
            }
            _ => "the twist has the wrong scale, sign or axes",
        });
    }
}

impl Mismatch {
    fn add(&mut self, robot: &Robot, accounts: Accounts, heading: f64, elapsed: f64) {
        let (twist, pose) = (vector(robot, accounts.by_twist), vector(robot, accounts.by_pose));
        self.accounts = accounts;
        self.size = twist.distance(pose);
        self.limit = MISMATCH + robot.odometry_error + SLIP * twist.length().max(pose.length());
        // Slipping wheels make the pose cover some share of what the twist says.
        let share = (pose.dot(twist) / (twist.length_squared() + 1e-12)).clamp(0.0, 1.0);
        let lasting = |time: f64, size: f64| if size > self.limit { time + elapsed } else { 0.0 };
        (self.differs, self.unexplained) = (
            lasting(self.differs, self.size),
            lasting(self.unexplained, pose.distance(twist * share)),
        );
        let turned: DVec3 = DQuat::from_rotation_z(-heading) * twist;
        self.in_world_frame = turned.distance(pose) <= self.limit;
    }
}

fn heading(pose: &DAffine3) -> f64 {
    pose.matrix3.x_axis.truncate().to_angle()
}
