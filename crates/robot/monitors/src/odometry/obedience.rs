//! Whether the robot moves no faster than its commands allow, and their way. Moving less is safe.

use safety_base::{Checks, Feed, Level, Mono, Now, Stamps, Twist};

use super::allowance::{Allowance, Ceiling};
use super::{Odometry, vector};
use crate::Robot;

/// Seconds allowed for a lost command, jitter and a filter's lag, besides one period of the odometry.
const LAG: f64 = 0.1;
/// M/s allowed besides the configured errors.
const TOLERANCE: f64 = 0.05;
/// Metres that the robot may cover above all that.
const OVERRUN: f64 = 0.03;
/// Seconds for which a shove may add speed, which the base must then shed.
const SHOVE: f64 = 0.5;
/// Nobody pushes a robot faster than this, in m/s.
const WALKING: f64 = 2.0;
/// Or lets it gain this many m/s every second, for this many seconds.
const GAIN: f64 = 0.1;
const GAINING: f64 = 3.0;
/// Seconds for which the robot may go against its command, besides the time to stop.
const OPPOSED: f64 = 1.0;
/// The ROS clock has stepped if it gains or loses more than this on the other, in seconds.
const CLOCK_STEP: f64 = 0.2;

#[derive(Debug)]
pub(super) struct Obedience {
    /// Both clocks when last read, and the time that the robot moves in.
    clock: Option<(Now, Mono)>,
    allowance: Allowance,
    /// What the robot was given by something other than the commands that were heard.
    given: Ceiling,
    /// Since when readings and commands have come without a break, and the newest reading's time.
    followed: Option<(Mono, Mono)>,
    /// Whether it has had a command to move since it was last at rest.
    driven: bool,
    /// The least speed since it was last within its allowance.
    least: f64,
    excess: Option<Excess>,
    /// Seconds for which it has gone against its command, and the most that it may.
    opposed: (f64, f64),
}

/// A spell above the allowance.
#[derive(Clone, Copy, Debug, Default)]
struct Excess {
    since: Mono,
    lasted: f64,
    speed: f64,
    allowed: f64,
    /// The newest reading's m/s above every tolerance, and the metres that those add up to.
    over: f64,
    overrun: f64,
    /// Whether the speed rose, and did not just fail to fall.
    gained: bool,
    /// The speed at its last clear rise and when that was, and since when it has kept rising.
    peak: (f64, Mono),
    rising_since: Mono,
}

impl Obedience {
    pub fn new(feed: &Feed, robot: &Robot) -> Self {
        let unknown_age = if feed.stamps == Stamps::Arrival { feed.timeout } else { 0.0 };
        let delay = robot.actuation_delay + LAG + 1.0 / feed.rate + unknown_age;
        Self {
            clock: None,
            allowance: Allowance::new(delay, feed.timeout),
            given: Ceiling::default(),
            followed: None,
            driven: false,
            least: 0.0,
            excess: None,
            opposed: (0.0, OPPOSED),
        }
    }

    /// After a silence, commands may have been missed too.
    pub fn interrupt(&mut self) {
        self.followed = None;
    }

    /// The ROS time without its steps, since a simulated robot brakes in simulated time.
    fn time(&mut self, now: Now) -> Mono {
        let time = self.clock.map_or(now.mono, |(then, time)| {
            let (ros, mono) = (now.ros - then.ros, now.mono - then.mono);
            time + if ros >= 0.0 && ros < mono + CLOCK_STEP { ros } else { mono }
        });
        self.clock = Some((now, time));
        time
    }

    pub fn add_command(&mut self, robot: &Robot, command: Twist, now: Now) {
        let time = self.time(now);
        self.allowance.add(robot, command, time);
        if command != Twist::ZERO && !std::mem::replace(&mut self.driven, true) {
            // It takes over from whoever was pushing, at that speed.
            self.followed = self.followed.filter(|_| self.excess.take().is_none());
        }
    }

    /// Judges nothing until a command has been heard.
    pub fn add_reading(&mut self, robot: &Robot, twist: Twist, age: f64, now: Now) {
        let at = self.time(now) - age;
        let Some((command, commanded)) = self.allowance.newest else { return };
        let (since, last) = self.followed.unwrap_or((at, at));
        self.followed = Some((since, at));
        let elapsed = (at - last).max(0.0);
        let speed = robot.footprint.speed(twist);
        let current = at - commanded <= robot.command_timeout;
        self.compare_ways(robot, if current { command } else { Twist::ZERO }, twist, elapsed);

        let (allowed, error) = (self.allowance.at(robot, at), robot.odometry_error);
        self.least = if speed <= allowed + error { speed } else { self.least.min(speed) };
        if speed <= allowed + error + TOLERANCE {
            self.excess = None;
            self.driven &= allowed > 0.0;
            return;
        }
        let fresh = Excess { since: at, peak: (speed, at), rising_since: at, ..Excess::default() };
        let excess = self.excess.get_or_insert(fresh);
        (excess.speed, excess.allowed, excess.lasted) = (speed, allowed, at - excess.since);
        excess.gained |= speed - self.least > TOLERANCE.max(2.0 * error);
        if speed > excess.peak.0 + GAIN + 2.0 * error {
            excess.peak = (speed, at);
        } else if at - excess.peak.1 > 1.0 + 2.0 * error / GAIN {
            (excess.peak, excess.rising_since) = ((speed, at), at);
        }

        let settling = at - since <= self.allowance.delay + robot.command_timeout;
        if settling || (excess.gained && excess.lasted <= SHOVE) {
            // The reading may be too low by its error, and a later one too high.
            let until = at + (self.allowance.delay + error / robot.braking);
            self.given.raise(robot, Ceiling::new(robot, twist, until));
        }
        let most = if self.driven { allowed.max(self.given.at(robot, at)) } else { WALKING };
        let over = (speed - most - error - TOLERANCE).max(0.0);
        // One reading alone adds nothing, however wild.
        excess.overrun += over.min(std::mem::replace(&mut excess.over, over)) * elapsed;
    }

    fn compare_ways(&mut self, robot: &Robot, command: Twist, twist: Twist, elapsed: f64) {
        let (asked, measured) = (vector(robot, command), vector(robot, twist));
        let against = -measured.dot(asked.normalize_or_zero());
        let (time, limit) = &mut self.opposed;
        if against <= (measured.length() / 2.0).max(robot.odometry_error + TOLERANCE) {
            *time = 0.0;
            return;
        }
        if *time == 0.0 {
            *limit = OPPOSED + self.allowance.delay + robot.footprint.speed(twist) / robot.braking;
        }
        *time += elapsed;
    }

    pub fn report(&self, Feed { source, topic, .. }: &Feed, checks: &mut Checks) {
        let [.., direction, pushed, braking, runaway] = Odometry::CHECKS;
        let (time, limit) = self.opposed;
        checks.push(source, direction, Level::Bad.when(time > limit), time, limit).because(
            format_args!("{topic} shows motion against the command: it slides, or a sign is wrong"),
        );

        let excess = self.excess.unwrap_or_default();
        let Excess { speed, allowed, .. } = excess;
        let time = if self.driven { 0.0 } else { excess.lasted };
        checks
            .push(source, pushed, Level::Warn.when(time > SHOVE), time, SHOVE)
            .because(format_args!("the robot moves at {speed:.2} m/s without a command"));

        let runs = excess.gained || !self.driven;
        let overrun = if runs { 0.0 } else { excess.overrun };
        checks.push(source, braking, Level::Bad.when(overrun > OVERRUN), overrun, OVERRUN).because(
            format_args!(
                "the robot still moves at {speed:.2} m/s and should be down to {allowed:.2}: it is \
                 worse than robot.braking, actuation_delay or command_timeout say"
            ),
        );

        let overrun = if runs { excess.overrun } else { 0.0 };
        let rolls = !self.driven && excess.peak.1 - excess.rising_since > GAINING;
        let level = Level::Bad.when(overrun > OVERRUN || rolls);
        checks.push(source, runaway, level, overrun, OVERRUN).because(format_args!(
            "the robot has sped up to {speed:.2} m/s, and its commands and robot.speed_error \
             allow {allowed:.2}"
        ));
    }
}
