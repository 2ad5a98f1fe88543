//! Measures how far a robot's motion strays from its commands.

use glam::{DVec2, Vec3Swizzles};
use safety_bag::Bag;
use safety_base::Twist;
use safety_suite::absolute;
use safety_wire::{Command, Message, Odometry};
use serde::Serialize;

use super::cast::Cast;
use super::survey::{Kind, Survey};
use crate::TopicCount;

/// The metres of commanded travel over which each error is taken.
const STRETCH: f64 = 1.0;
const LEAST_STRETCHES: usize = 5;
/// The delays that are tried between a command and its effect: up to 1 s.
const DELAYS: u32 = 50;
const DELAY_STEP: f64 = 0.02;
/// A command older than this, in seconds, is taken to have run out.
const COMMAND_LIFE: f64 = 1.0;

/// The motion noise that a bag shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Slip {
    /// The root mean square of the error after one metre, along the way and across it.
    pub deviation: [f64; 2],
    /// The metres that it rests on.
    pub stretches: usize,
    /// What was compared: the commands' topic and the odometry's.
    pub topics: [String; 2],
    /// What could not be read.
    pub damage: Vec<String>,
}

/// Seconds, position and heading.
type Fix = (f64, DVec2, f64);

impl Slip {
    /// Compares each metre of the commands to the base with the odometry's pose.
    pub fn of(bag: &Bag) -> Result<Self, String> {
        let mut counts: Vec<_> = bag.topics().iter().map(TopicCount::from).collect();
        let survey = Survey::of(bag, None, &mut counts, &|_| {});
        let cast = Cast::of(&survey, &mut Vec::new());
        let command = cast.output.ok_or("it has no commands to the base")?;
        let odometry = cast.odometry.ok_or("it has no steady odometry")?;
        let topics = [command.name.clone(), odometry.name.clone()];
        let part = |name: &str| topics.iter().position(|topic| *topic == absolute(name));
        let parts: Vec<_> = bag.topics().iter().map(|topic| part(&topic.name)).collect();
        let (origin, _) = bag.span().unwrap_or_default();
        let (mut commands, mut fixes) = (Vec::new(), Vec::new());
        let mut messages = bag.messages(|topic| parts[topic].is_some());
        while let Some(message) = messages.next_message() {
            let time = message.time - origin;
            if parts[message.topic] == Some(0) {
                let stamped = command.kind == Kind::Command { stamped: true };
                let twist = Command::decode(message.bytes, stamped).ok().map(|it| it.twist);
                commands.extend(twist.filter(|it| it.is_finite()).map(|twist| (time, twist)));
            } else if let Ok(Odometry { pose, .. }) = Odometry::decode(message.bytes) {
                let fix = (time, pose.position.xy(), pose.rpy()[2]);
                fixes.extend((fix.1.is_finite() && fix.2.is_finite()).then_some(fix));
            }
        }
        let tries =
            (0..=DELAYS).map(|delay| errors(&commands, &fixes, f64::from(delay) * DELAY_STEP));
        let tries = tries.filter(|errors| errors.len() >= LEAST_STRETCHES).map(|errors| {
            (
                errors.iter().map(|error| error * error).sum::<DVec2>() / errors.len() as f64,
                errors.len(),
            )
        });
        let best = tries.min_by(|a, b| a.0.element_sum().total_cmp(&b.0.element_sum()));
        let (variance, stretches) =
            best.ok_or(format!("the robot is told to drive less than {LEAST_STRETCHES} m"))?;
        let deviation = variance.to_array().map(f64::sqrt);
        Ok(Self { deviation, stretches, topics, damage: messages.damage().to_vec() })
    }
}

/// For each stretch, from the commanded end to the reported one, in the robot's frame and scaled to
/// one metre.
fn errors(commands: &[(f64, Twist)], fixes: &[Fix], delay: f64) -> Vec<DVec2> {
    let (mut errors, mut travel) = (Vec::new(), 0.0);
    let Some(&(_, mut position, mut heading)) = fixes.first() else { return errors };
    for two in fixes.windows(2) {
        let (from, until) = (two[0].0 - delay, two[1].0 - delay);
        let first = commands.partition_point(|command| command.0 <= from).saturating_sub(1);
        let acting = commands.iter().enumerate().skip(first).take_while(|(_, it)| it.0 < until);
        for (index, &(sent, twist)) in acting {
            let replaced = commands.get(index + 1).map_or(until, |next| next.0.min(until));
            let span = (replaced.min(sent + COMMAND_LIFE) - sent.max(from)).max(0.0);
            let facing = DVec2::from_angle(heading + twist.turn * span / 2.0);
            position += facing.rotate(DVec2::new(twist.x, twist.y)) * span;
            (heading, travel) = (heading + twist.turn * span, travel + twist.speed() * span);
        }
        if travel >= STRETCH {
            errors.push(DVec2::from_angle(-two[1].2).rotate(two[1].1 - position) / travel.sqrt());
        }
        // A stretch starts with its first motion.
        if travel >= STRETCH || travel == 0.0 {
            (position, heading, travel) = (two[1].1, two[1].2, 0.0);
        }
    }
    errors
}
