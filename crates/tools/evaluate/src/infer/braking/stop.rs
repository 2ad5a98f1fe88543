//! Finds the test stops among a bag's commands, and measures each on the odometry.
//!
//! The braking law takes a stop to be a delay at full speed and then an even deceleration. Each
//! figure is moved to the safe side by `ERRORS` standard errors.

use serde::Serialize;

use super::series::{Line, Point, between, mean, travel};

pub(super) const ERRORS: f64 = 2.0;
/// In m/s. Below the first a command is zero, and below the second a stop is no test.
const ZERO: f64 = 1e-3;
const SLOWEST: f64 = 0.1;
/// For so many seconds before a stop, command and speed must stay within this share.
pub(super) const RUN_UP: f64 = 1.0;
const STEADY: f64 = 0.1;
/// A command that falls to zero within this many seconds, as a joystick's does, is a step.
const STEP: f64 = 0.15;
/// A pause in the commands of this many seconds may end in a stop by the base's own timeout.
const PAUSE: f64 = 0.3;
/// A robot that still moves after this many seconds was not stopping.
const LONGEST: f64 = 30.0;
/// The slope is taken without this share of the speed at either end.
const ENDS: f64 = 0.05;

/// What stopped the robot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trigger {
    /// A command of zero.
    Zero,
    /// The end of the commands.
    Silence,
}

/// A moment at which the commands ended or fell to zero.
pub(super) struct Trial {
    pub trigger: Trigger,
    pub start: f64,
    /// When the robot was next told to move.
    pub end: f64,
    /// The command before it, if that was steady.
    pub asked: Option<f64>,
}

/// One test stop, in SI units.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Measured {
    /// The speed before it.
    pub speed: f64,
    /// From the trigger to rest.
    pub distance: f64,
    /// Likewise.
    pub duration_s: f64,
    /// The deceleration.
    pub braking: f64,
    /// The delay with which that deceleration covers this stop, from this speed or any lower one.
    pub delay_s: f64,
}

/// `commands` are speeds of the robot's origin.
pub(super) fn trials(commands: &[Point]) -> impl Iterator<Item = Trial> {
    let moving = commands.iter().enumerate().filter(|(_, command)| command.1 > ZERO);
    moving.filter_map(move |(index, &(time, _))| {
        let (so_far, later) = commands.split_at(index + 1);
        let end = later.iter().find(|command| command.1 > ZERO).map_or(f64::INFINITY, |c| c.0);
        let (trigger, mut start) = match later.first() {
            Some(&(next, _)) if next < end => (Trigger::Zero, next),
            _ if end - time > PAUSE => (Trigger::Silence, time),
            _ => return None,
        };
        // A command holds until the next, so the one before a span belongs to it.
        let since = |from: f64| &so_far[so_far.partition_point(|c| c.0 <= from).max(1) - 1..];
        let asked = since(start - STEP).iter().map(|command| command.1).fold(0.0, f64::max);
        let is_full = |command: &Point| (command.1 - asked).abs() <= STEADY * asked;
        let full = so_far.iter().rposition(is_full)?;
        if let Some(falling) = so_far.get(full + 1) {
            start = falling.0;
        }
        let mut run_up = since(start - RUN_UP).iter().take_while(|command| command.0 < start);
        let asked = run_up.all(is_full).then_some(asked);
        Some(Trial { trigger, start, end: end.min(start + LONGEST), asked })
    })
}

impl Trial {
    /// `None` if there was no stop to speak of, and otherwise the stop or why it says nothing.
    pub fn measure(&self, speeds: &[Point]) -> Option<Result<Measured, &'static str>> {
        let before = between(speeds, self.start - RUN_UP, self.start);
        let after = between(speeds, self.start, self.end);
        let speed = mean(before);
        let halts = after.iter().any(|reading| reading.1 <= ENDS * speed);
        let is_trial = speed >= SLOWEST && (halts || self.trigger == Trigger::Zero);
        is_trial.then(|| self.fit(before, after))
    }

    fn fit(&self, before: &[Point], after: &[Point]) -> Result<Measured, &'static str> {
        const UNSTEADY: &str = "the speed was not steady for a second before it";
        const TOO_QUICK: &str = "the odometry has under three readings while the robot slows";
        self.asked.ok_or("the command did not fall at once from a steady speed")?;
        let (speed, cruise) = (mean(before), Line::through(before).ok_or(UNSTEADY)?);
        let noise = cruise.scatter;
        let drift = cruise.slope.abs() - ERRORS * cruise.slope_error(noise);
        if drift * RUN_UP > STEADY * speed || noise > STEADY * speed {
            return Err(UNSTEADY);
        }
        let edge = (ENDS * speed).max(3.0 * noise);
        let low = after.iter().position(|reading| reading.1 <= edge);
        let low =
            low.ok_or("the robot was not at rest before the next command or the bag's end")?;
        let high = after[..low].iter().rposition(|reading| reading.1 >= speed - edge);
        let (held, slowing) = after[..low].split_at(high.map_or(0, |high| high + 1));
        let line = Line::through(slowing).ok_or(TOO_QUICK)?;
        let scatter = line.scatter.max(noise);
        let braking = -line.slope - ERRORS * line.slope_error(scatter);
        if braking <= -line.slope / 2.0 {
            return Err("the speed fell too unevenly");
        }

        // It rolls on for as long as its readings keep falling.
        let falling = after[low..].windows(2).take_while(|two| two[1].1 < two[0].1 - noise);
        let after = &after[..=low + falling.count()];
        let travel = travel(&[&[(self.start, speed)], after].concat());
        let (rest, distance) = travel[after.len()];
        let slack = ERRORS * noise;
        let (onset, error) = line.reaches(speed, scatter);
        let onset = (held.iter().map(|&(time, now)| time - (speed - now + slack) / braking))
            .fold(onset + ERRORS * error, f64::max);
        // Brakes that fade as the robot slows need longer, from a low speed, than the slope says.
        let tail = slowing.iter().zip(&travel[1 + held.len()..]).map(|(&(_, now), &(_, gone))| {
            (distance - gone - (now + slack).powi(2) / (2.0 * braking)) / now
        });
        let delay = (onset - self.start).max(0.0) + tail.fold(0.0, f64::max);
        let delay_s = delay.max(distance / speed - (speed + slack) / (2.0 * braking));
        Ok(Measured { speed, distance, duration_s: rest - self.start, braking, delay_s })
    }
}
