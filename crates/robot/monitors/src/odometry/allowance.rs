//! The most speed that the commands so far allow a base that is as bad as its configuration.

use std::collections::VecDeque;

use safety_base::{Mono, Twist};

use crate::Robot;

/// How far from the origin an outline from the footprint topic is taken to reach, in metres.
const WIDEST: f64 = 10.0;

/// A speed that may hold until a time, and must fall from then on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ceiling {
    speed: f64,
    until: Mono,
}

#[derive(Debug)]
pub(super) struct Allowance {
    /// Seconds from a command until the odometry must show it acting.
    pub delay: f64,
    /// The newest command, and when it came.
    pub newest: Option<(Twist, Mono)>,
    /// Those before it that a reading may yet date from, and one that stands for all older ones.
    recent: VecDeque<Ceiling>,
    old: Ceiling,
    oldest_reading: f64,
}

impl Ceiling {
    /// For a robot that may move with `twist` until then.
    pub fn new(robot: &Robot, twist: Twist, until: Mono) -> Self {
        let speed = robot.footprint.speed(twist) + robot.speed_error;
        // `braking` then holds for a point further out, so a turn takes longer to end.
        let further = if robot.changes_shape { twist.turn.abs() * WIDEST } else { 0.0 };
        Self { speed, until: until + further / robot.braking }
    }

    pub fn at(self, robot: &Robot, time: Mono) -> f64 {
        (self.speed - robot.braking * (time - self.until).max(0.0)).max(0.0)
    }

    /// Becomes the other, if that lets the robot move for longer.
    pub fn raise(&mut self, robot: &Robot, other: Self) {
        let rest = |ceiling: &Self| ceiling.until + ceiling.speed / robot.braking;
        if self.speed == 0.0 || rest(&other) > rest(self) {
            *self = other;
        }
    }
}

impl Allowance {
    /// `oldest_reading` is the most age of a reading, in seconds.
    pub fn new(delay: f64, oldest_reading: f64) -> Self {
        let (recent, old) = (VecDeque::with_capacity(256), Ceiling::default());
        Self { delay, newest: None, recent, old, oldest_reading }
    }

    pub fn add(&mut self, robot: &Robot, command: Twist, now: Mono) {
        self.recent.extend(self.in_force(robot, now));
        self.newest = Some((command, now));
        let past = now - self.oldest_reading;
        while let Some(&ceiling) = self.recent.front().filter(|ceiling| ceiling.until < past) {
            self.old.raise(robot, ceiling);
            self.recent.pop_front();
        }
    }

    /// A command counts even for a reading from before it came, since the base may hear it first.
    pub fn at(&self, robot: &Robot, time: Mono) -> f64 {
        let newest = self.in_force(robot, Mono(i64::MAX));
        let all = self.recent.iter().chain(&newest).chain([&self.old]);
        all.map(|ceiling| ceiling.at(robot, time)).fold(0.0, f64::max)
    }

    /// What the newest command allows if the next one comes at `replaced`.
    fn in_force(&self, robot: &Robot, replaced: Mono) -> Option<Ceiling> {
        let (command, came) = self.newest.filter(|&(command, _)| command != Twist::ZERO)?;
        Some(Ceiling::new(robot, command, replaced.min(came + robot.command_timeout) + self.delay))
    }
}
