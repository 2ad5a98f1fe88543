//! Fixed areas around the robot in which an obstacle stops or slows it, on top of the envelope.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use glam::DVec2;
use safety_base::{Mono, Twist};

use crate::geometry::polygon::Polygon;
use crate::scene::Scene;
use crate::sense::Kind;

/// One zone.
#[derive(Clone, Debug)]
pub struct Zone {
    /// Its name in the configuration.
    pub name: String,
    /// Its place among all zones, whichever profile has it.
    pub index: usize,
    /// Its outline in the robot's frame.
    pub shape: Polygon,
    /// The share of a command that passes while it is occupied; 0 stops the robot.
    pub ratio: f64,
    /// The most speed that passes then.
    pub max_speed: f64,
    /// And the most rate of turn.
    pub max_turn_rate: f64,
    /// How many returns occupy it.
    pub min_points: usize,
    /// For each lidar, whether its returns count.
    pub lidars: Vec<bool>,
    /// The commands that it is for.
    pub when: When,
    /// Seconds for which it stays occupied after it empties.
    pub hold: f64,
}

/// A range of commands.
#[derive(Clone, Debug)]
pub struct When {
    /// Of the speed, which is negative in reverse.
    pub speed: RangeInclusive<f64>,
    /// Of the rate of turn.
    pub turn: RangeInclusive<f64>,
    /// Of the direction of travel, counter-clockwise from one angle to the other. With one, the
    /// speed is never negative.
    pub direction: Option<[f64; 2]>,
}

/// A zone that limits the command.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entered<'a> {
    pub zone: &'a Zone,
    /// The share of the command that passes.
    pub share: f64,
    /// The returns in it, and one of them.
    pub count: usize,
    pub place: DVec2,
}

/// When each zone was last occupied, and by what.
#[derive(Debug, Default)]
pub(crate) struct Zones(Vec<Option<(Mono, usize, DVec2)>>);

impl When {
    fn holds(&self, command: Twist) -> bool {
        let towards = |[from, to]: [f64; 2]| {
            let span = if to - from >= TAU - 0.01 { TAU } else { (to - from).rem_euclid(TAU) };
            (command.y.atan2(command.x) - from).rem_euclid(TAU) <= span
        };
        let reverse = self.direction.is_none() && command.x < 0.0;
        self.speed.contains(&if reverse { -command.speed() } else { command.speed() })
            && self.turn.contains(&command.turn)
            && self.direction.is_none_or(towards)
    }
}

impl Zones {
    /// The zone that lets least of a command pass, if any limits it.
    pub fn judge<'a>(
        &mut self,
        scene: &Scene<'a>,
        command: Twist,
        now: Mono,
    ) -> Option<Entered<'a>> {
        let mut worst: Option<Entered<'a>> = None;
        for zone in scene.settings.zones.iter().filter(|zone| zone.when.holds(command)) {
            let (mut count, mut place) = (0, DVec2::ZERO);
            scene.for_each_seen(zone.shape.bounds(), |lidar, at, kind, _| {
                if kind != Kind::Leaf && zone.lidars[lidar] && zone.shape.contains(at) {
                    (count, place) = (count + 1, at);
                }
            });
            self.0.resize(self.0.len().max(zone.index + 1), None);
            let last = &mut self.0[zone.index];
            *last = if count >= zone.min_points {
                Some((now, count, place))
            } else {
                last.filter(|(then, ..)| now - *then <= zone.hold)
            };
            let share = zone
                .ratio
                .min(zone.max_speed / command.speed())
                .min(zone.max_turn_rate / command.turn.abs());
            if let Some((_, count, place)) =
                last.filter(|_| share < worst.map_or(1.0, |worst| worst.share))
            {
                worst = Some(Entered { zone, share, count, place });
            }
        }
        worst
    }
}
