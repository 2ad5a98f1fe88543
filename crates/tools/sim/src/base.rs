//! The robot's base: how commands become motion. Speeds are those of the footprint's fastest point,
//! as in the braking law, and each step is integrated exactly.

use std::collections::VecDeque;

use glam::{DVec2, DVec3};
use safety_base::{Mono, Twist};
use safety_suite::config::{Drive, Robot};

use crate::scenario;

/// The longest step while it moves, in seconds, and so how often the oracle looks.
const STEP: f64 = 0.01;
/// It steers at once onto a way whose cosine with the present one is at least this. Before any
/// other, such as a reversal, it has to stop.
const STEERABLE: f64 = 0.5;

/// A position and a heading on the ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub position: DVec2,
    /// A unit vector.
    pub facing: DVec2,
}

#[derive(Debug)]
pub(crate) struct Base {
    pub place: Place,
    pub time: Mono,
    pub speed: f64,
    /// The length of the path of the frame's origin, and of the fastest point's.
    pub distance: f64,
    pub travel: f64,
    /// The footprint's corners in the world, and in its own frame.
    pub corners: Vec<DVec2>,
    outline: Vec<DVec2>,
    /// From the frame's origin to the farthest corner.
    pub radius: f64,
    /// Its twist at unit speed.
    way: Twist,
    /// Commands with the times at which they will act.
    in_flight: VecDeque<(Mono, Twist)>,
    /// The command in force, and when it runs out.
    in_force: Option<(Mono, Twist)>,
    drive: Drive,
    min_turn_radius: Option<f64>,
    acceleration: f64,
    braking: f64,
    holds_curvature: bool,
    speed_error: f64,
    delay: f64,
    timeout: f64,
}

impl Default for Place {
    fn default() -> Self {
        Self { position: DVec2::ZERO, facing: DVec2::X }
    }
}

impl Place {
    /// From its own frame to the world's.
    #[inline]
    pub fn apply(&self, point: DVec2) -> DVec2 {
        self.position + self.facing.rotate(point)
    }

    /// Follows a twist for one second.
    pub fn follow(&mut self, Twist { x, y, turn }: Twist) {
        let half = DVec2::from_angle(turn / 2.0);
        let chord = if turn == 0.0 { 1.0 } else { 2.0 * half.y / turn };
        self.position = self.apply(half.rotate(DVec2::new(x, y)) * chord);
        self.facing = half.rotate(half.rotate(self.facing)).normalize();
    }
}

impl Base {
    /// At rest at the origin.
    pub fn new(robot: &Robot, real: &scenario::Base, time: Mono) -> Self {
        let outline: Vec<DVec2> = robot.footprint.iter().copied().map(DVec2::from).collect();
        Self {
            place: Place::default(),
            time,
            speed: 0.0,
            distance: 0.0,
            travel: 0.0,
            corners: outline.clone(),
            radius: outline.iter().map(|corner| corner.length()).fold(0.0, f64::max),
            outline,
            way: Twist::ZERO,
            in_flight: VecDeque::new(),
            in_force: None,
            drive: robot.drive,
            min_turn_radius: robot.min_turn_radius,
            acceleration: real.acceleration.unwrap_or(f64::INFINITY),
            braking: real.braking.unwrap_or(robot.braking),
            holds_curvature: real.holds_curvature.unwrap_or(robot.holds_curvature),
            speed_error: real.speed_error.unwrap_or(robot.speed_error),
            delay: real.actuation_delay.unwrap_or(robot.actuation_delay),
            timeout: real.command_timeout.unwrap_or(robot.command_timeout),
        }
    }

    /// Its twist if its speed were off by `error`. A robot at rest has none.
    pub fn twist(&self, error: f64) -> Twist {
        if self.speed > 0.0 { self.way * (self.speed + error).max(0.0) } else { Twist::ZERO }
    }

    /// Takes a command, of which it follows what its drive can.
    pub fn command(&mut self, twist: Twist, now: Mono) {
        let twist = match self.drive {
            Drive::Omni => twist,
            Drive::Ackermann if twist.x == 0.0 => Twist::ZERO,
            Drive::Differential | Drive::Ackermann => Twist { y: 0.0, ..twist },
        };
        let most = self.min_turn_radius.map_or(f64::INFINITY, |radius| twist.x.abs() / radius);
        let twist = Twist { turn: twist.turn.abs().min(most).copysign(twist.turn), ..twist };
        self.in_flight.push_back((now + self.delay, twist));
    }

    /// Sets it rolling straight ahead, or with a negative speed backwards.
    pub fn push(&mut self, speed: f64) {
        (self.way, self.speed) = (Twist::new(speed.signum(), 0.0, 0.0), speed.abs());
    }

    /// Two opposite corners of the box around its footprint, under which its wheels are taken to be.
    pub fn wheels(&self) -> [DVec2; 2] {
        let corners = || self.outline.iter().copied();
        [corners().fold(DVec2::MAX, DVec2::min), corners().fold(DVec2::MIN, DVec2::max)]
    }

    /// Where its corners would be after so much more travel along its present arc.
    pub fn corners_after(&self, travel: f64, corners: &mut Vec<DVec2>) {
        let mut place = self.place;
        place.follow(self.way * travel);
        corners.clear();
        corners.extend(self.outline.iter().map(|&corner| place.apply(corner)));
    }

    /// Takes one step towards `until`, and says whether it moved.
    pub fn step(&mut self, until: Mono) -> bool {
        while let Some(&(at, twist)) = self.in_flight.front().filter(|(at, _)| *at <= self.time) {
            self.in_force = Some((at + self.timeout, twist));
            self.in_flight.pop_front();
        }
        self.in_force = self.in_force.filter(|&(expiry, _)| self.time < expiry);
        let target = self.steer(self.in_force.map_or(Twist::ZERO, |(_, twist)| twist));

        let events = self.in_flight.front().into_iter().chain(&self.in_force);
        let end = events.map(|&(at, _)| at).fold(until, Mono::min);
        if self.speed == 0.0 && target == 0.0 {
            self.time = end;
            return false;
        }
        let end = end.min(self.time + STEP);
        let (span, change) = (end - self.time, target - self.speed);
        let rate = if change > 0.0 { self.acceleration } else { self.braking };
        let needed = change.abs() / rate;
        let speed = if needed <= span { target } else { self.speed + change * span / needed };
        let travel = speed * span + (self.speed - speed) * needed.min(span) / 2.0;
        self.place.follow(self.way * travel);
        for (corner, &own) in self.corners.iter_mut().zip(&self.outline) {
            *corner = self.place.apply(own);
        }
        self.travel += travel;
        self.distance += self.way.speed() * travel;
        (self.time, self.speed) = (end, speed);
        true
    }

    /// Picks the way for a command, and returns the speed to aim for.
    fn steer(&mut self, command: Twist) -> f64 {
        let level = self.fastest(command);
        let direction = |t: Twist| DVec3::new(t.x, t.y, t.turn * self.radius).normalize_or_zero();
        let steerable = direction(command).dot(direction(self.way)) >= STEERABLE;
        if level > 1e-9 && (self.speed == 0.0 || steerable) {
            self.way = command * level.recip();
            return (level + self.speed_error).max(0.0);
        }
        let onwards = self.way.speed();
        if !self.holds_curvature && self.way.turn != 0.0 && onwards > 0.0 {
            self.way = Twist { turn: 0.0, ..self.way } * onwards.recip();
            self.speed *= onwards.min(1.0);
        }
        0.0
    }

    fn fastest(&self, Twist { x, y, turn }: Twist) -> f64 {
        let square = |corner: &DVec2| (DVec2::new(x, y) + corner.perp() * turn).length_squared();
        self.outline.iter().map(square).fold(0.0, f64::max).sqrt()
    }
}
