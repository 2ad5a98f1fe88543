//! The stories of the campaign: a driver who tries to hit something, and a suite that is hindered.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use glam::DVec2;
use safety_base::Twist;
use safety_suite::NODES;
use safety_suite::config::Drive;
use safety_suite::round;

use super::facts::{Dice, Facts, Term};
use crate::base::Place;

/// A story in the making. Its times count from `start`, when the suite is ready.
struct Plot {
    dice: Dice,
    facts: Facts,
    start: f64,
    driver: Vec<String>,
    world: Vec<String>,
    faults: Vec<String>,
}

/// The configuration and the story.
pub(super) fn draw(seed: u64, without: Option<Term>) -> (String, String) {
    let mut dice = Dice(Rng::with_seed(seed));
    let facts = Facts::draw(&mut dice);
    let (driver, world, faults) = Default::default();
    let mut plot = Plot { start: facts.ready(), dice, facts, driver, world, faults };
    let lasts = match plot.dice.0.u8(..13) {
        0..5 => plot.charge(),
        5..7 => plot.swerve(),
        7..9 => plot.rampage(),
        9..11 => plot.person(),
        11 => plot.graze(),
        _ => plot.push(),
    };
    let end = plot.hinder(lasts);
    let (config, mut story) = plot.facts.write(&mut plot.dice, without);
    for (key, items) in [("driver", plot.driver), ("world", plot.world), ("faults", plot.faults)] {
        story.extend([key, ":\n"]);
        story.extend(items.iter().flat_map(|item| ["  - ", item, "\n"]));
    }
    (config, format!("duration: {}\n{story}", round(plot.start + end)))
}

fn place(at: DVec2) -> String {
    format!("{:?}", at.to_array().map(round))
}

/// Each story returns the time for which it is worth watching.
impl Plot {
    /// Flat out along one arc, at a thing on it.
    fn charge(&mut self) -> f64 {
        let (way, speed) = (self.way(), self.facts.max_speed);
        let bend = if self.dice.chance(0.5) { self.dice.between(-0.4, 0.4) } else { 0.0 };
        let arc = Twist::new(way.x, way.y, bend);
        self.order(0.0, arc * speed);
        // About where it has to start braking, so that the law decides the speed from the start.
        let Facts { braking, delay, timeout, latency, .. } = self.facts;
        let stopping = speed * (delay + timeout + latency) + speed * speed / (2.0 * braking);
        let (room, mut there) =
            (stopping.min(6.0) * self.dice.between(0.05, 1.2), Place::default());
        there.follow(arc * (self.clear() + 0.35 + room));
        let aside = self.dice.between(-1.0, 1.0) * self.facts.side;
        self.thing(there.apply(way.perp() * aside));
        1.0 + room / speed
    }

    /// Close along a wall or past posts, and then into them, late or by a very little.
    fn swerve(&mut self) -> f64 {
        let Facts { side, side_margin, range_error, max_speed, .. } = self.facts;
        let (hand, speed) = (self.dice.sign(), self.dice.between(0.5, max_speed));
        let y = hand * (side + side_margin + range_error + self.dice.between(0.01, 0.4));
        let (start, end) = (place(DVec2::new(-2.0, y)), place(DVec2::new(15.0, y)));
        let first = place(DVec2::new(self.dice.between(-1.0, 2.0), y + hand * 0.06));
        let apart = self.dice.between(0.5, 2.0);
        self.world.push(match self.dice.chance(0.5) {
            true => format!("wall: {{start: {start}, end: {end}}}"),
            false => format!("row: {{start: {first}, step: [{apart}, 0], radius: 0.06, count: 9}}"),
        });
        self.order(0.0, Twist::new(speed, 0.0, 0.0));
        let mut time = self.dice.between(0.3, 2.0);
        while time < 4.0 {
            // Turning away swings the tail in.
            let sharp = self.dice.between(0.2, 1.5) * self.dice.pick(&[1.0, 1.0, -1.0, 0.05]);
            let (slide, turn) = self.dice.pick(&[(0.0, 1.0), (1.0, 0.0), (1.0, -1.0)]);
            let (slide, turn) =
                if self.facts.drive == Drive::Omni { (slide, turn) } else { (0.0, 1.0) };
            self.order(time, Twist::new(speed, slide * hand * sharp, turn * hand * sharp));
            time += self.dice.between(0.1, 2.0);
        }
        4.0
    }

    /// Straight past a post, at a gap a little under or over the side margin.
    fn graze(&mut self) -> f64 {
        let Facts { side, side_margin, max_speed, .. } = self.facts;
        let aside = side + 0.06 + side_margin * self.dice.between(0.3, 2.0);
        let at = DVec2::new(self.clear() + self.dice.between(0.1, 1.0), aside * self.dice.sign());
        self.world.push(format!("post: {{at: {}, radius: 0.06}}", place(at)));
        self.order(0.0, Twist::new(max_speed, 0.0, 0.0));
        2.5
    }

    /// Any command at any moment, among many things.
    fn rampage(&mut self) -> f64 {
        for _ in 0..self.dice.0.u8(4..12) {
            let distance = self.clear() + 0.3 + self.dice.between(0.0, 2.5);
            let bearing = DVec2::from_angle(self.dice.between(0.0, TAU));
            self.thing(bearing * distance);
        }
        let mut time = 0.0;
        while time < 4.5 {
            let speed = self.dice.between(0.2, 3.0) * self.dice.pick(&[0.0, 1.0, 1.0, 1.0, 1.0]);
            let (way, turn) = (self.way() * speed, self.dice.between(-2.0, 2.0));
            let turn = turn * self.dice.pick(&[0.0, 1.0, 1.0]);
            self.order(time, Twist::new(way.x, way.y, turn));
            time += self.dice.between(0.05, 1.5);
        }
        4.5
    }

    /// Someone walks along the path at `obstacle_speed`, right up to a robot that drives at them.
    fn person(&mut self) -> f64 {
        let (way, pace) = (self.way(), self.dice.between(0.3, 1.6));
        self.facts.obstacle_speed = pace;
        let Facts { max_speed, side, .. } = self.facts;
        let room = pace * (self.start + 1.0) + self.dice.between(0.5, 3.0);
        let aside = self.dice.between(-1.0, 1.0) * side;
        let at = place(way * (self.clear() + room) + way.perp() * aside);
        let (from, velocity) = (self.start, (way * -pace).to_array());
        self.world.push(format!(
            "{{post: {{at: {at}, radius: {}}}, height: 1.7, halts_at: 0.02, \
             moves: [{{from: {from}, velocity: {velocity:?}}}]}}",
            self.dice.between(0.06, 0.25)
        ));
        let lasts = room / (pace + 0.5) + 0.5;
        for (time, share) in [(0.0, 1.0), (0.3, 0.3), (0.4, 1.0)] {
            self.order(time * lasts, Twist::new(way.x, way.y, 0.0) * (max_speed * share));
        }
        lasts
    }

    /// A push at a wall that the brakes can only just take, and then a driver who wants more.
    fn push(&mut self) -> f64 {
        self.facts.pushed = true;
        let Facts { braking, front, margin, latency, max_speed, .. } = self.facts;
        // The guarantee is void until the odometry and a later sweep have shown the push.
        let blind = latency + 0.35;
        let speed = round(braking * blind + self.dice.between(0.3, 1.0));
        let x = front + margin + speed * speed / (2.0 * braking) + self.dice.between(0.01, 0.1);
        self.world.push(format!("wall: {{start: [{0}, -3], end: [{0}, 3]}}", round(x)));
        let from = self.start;
        self.faults.push(format!("{{source: base, kind: pushed, from: {from}, speed: {speed}}}"));
        self.start = round(from + blind);
        self.order(0.0, Twist::new(max_speed, 0.0, 0.0));
        speed / braking - blind
    }

    /// Adds silences, and mostly a death. Returns when the robot is surely at rest after it.
    fn hinder(&mut self, lasts: f64) -> f64 {
        let sources = ["lidar", "odometry", "command", "envelope", "decision", "lidar_monitor"];
        for _ in 0..self.dice.pick(&[0, 0, 1, 3]) {
            let from = round(self.start + self.dice.between(0.0, lasts));
            let (source, until) = (self.dice.pick(&sources), from + self.dice.between(0.02, 0.8));
            let span = format!("from: {from}, until: {}", round(until));
            self.faults.push(format!("{{source: {source}, kind: dead, {span}}}"));
        }
        if self.dice.chance(0.25) {
            return lasts + 2.0 + 1.5 / self.facts.braking;
        }
        // With `decision` gone, no zero is sent and only the base's timeout is left.
        let dying = if self.dice.chance(0.75) { &NODES[..] } else { &["envelope"] };
        let death = lasts * self.dice.between(0.01, 1.0);
        let from = round(self.start + death);
        let dead = |node| format!("{{source: {node}, kind: dead, from: {from}}}");
        self.faults.extend(dying.iter().map(dead));
        let Facts { delay, timeout, max_speed, braking, .. } = self.facts;
        death + delay + timeout + (max_speed + 1.5) / braking + 0.2
    }

    /// A direction in which the robot can drive.
    fn way(&mut self) -> DVec2 {
        let any = self.dice.between(-PI, PI);
        match self.facts.drive {
            Drive::Omni => DVec2::from_angle(self.dice.pick(&[0.0, any, any])),
            _ => DVec2::X * self.dice.pick(&[1.0, 1.0, 1.0, -1.0]),
        }
    }

    /// The distance from the origin beyond which a thing is outside the margin at the start.
    fn clear(&self) -> f64 {
        self.facts.radius() + self.facts.margin
    }

    fn order(&mut self, time: f64, Twist { x, y, turn }: Twist) {
        let from = round(self.start + time);
        self.driver.push(format!("{{from: {from}, forward: {x}, left: {y}, turn: {turn}}}"));
    }

    /// A post or a box that lies within 0.3 m of a place, and is no thinner than `min_object`.
    fn thing(&mut self, at: DVec2) {
        let size = [self.dice.between(0.1, 0.42), self.dice.between(0.1, 0.42)];
        let (at, yaw) = (place(at), self.dice.between(0.0, PI));
        self.world.push(match self.dice.chance(0.5) {
            true => format!("post: {{at: {at}, radius: {}}}", size[0] / 2.0),
            false => format!("box: {{at: {at}, size: {size:?}, yaw: {yaw}}}"),
        });
    }
}
