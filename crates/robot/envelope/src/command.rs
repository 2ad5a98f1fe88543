//! The planner's newest command.

use safety_base::{Checks, Level, Mono, Now, Peers, Rejected, Twist};
use safety_wire::Command;

use crate::settings::{CommandSettings, Settings};
use crate::verdict;

#[derive(Debug, Default)]
pub(crate) struct Request {
    /// The newest message's outcome, and until when it counts.
    newest: Option<(Result<Twist, Rejected>, Mono)>,
    incompatible: Option<String>,
}

impl Request {
    pub const SOURCE: &str = "command";

    pub fn receive(&mut self, settings: &Settings, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        let read = read(settings, bytes, now);
        let age = read.as_ref().map_or(0.0, |&(_, age)| age);
        let outcome = read.map(|(twist, _)| twist);
        self.newest = Some((outcome.clone(), now.mono + (settings.command.timeout - age)));
        outcome.map(drop)
    }

    pub fn set_peers(&mut self, peers: &Peers) {
        self.incompatible.clone_from(&peers.incompatible);
    }

    /// Appends its checks, and returns what is asked for now.
    pub fn report(&self, settings: &CommandSettings, now: Mono, checks: &mut Checks) -> Twist {
        let topic = &settings.topic;
        checks.push_compatibility(Self::SOURCE, topic, self.incompatible.as_deref(), Level::Warn);
        let current = self.newest.as_ref().filter(|(_, until)| now < *until);
        let outcome = current.map_or(&Ok(Twist::ZERO), |(outcome, _)| outcome);
        verdict::of_message(Self::SOURCE, topic, outcome.as_ref().err(), checks);
        outcome.as_ref().copied().unwrap_or_default()
    }
}

/// The part of a command that can be checked, and its age.
fn read(settings: &Settings, bytes: &[u8], now: Now) -> Result<(Twist, f64), Rejected> {
    /// Slower than this, in m/s, is a rounding error and has no direction.
    const STILL: f64 = 1e-6;
    let Command { header, twist } = Command::decode(bytes, settings.command.stamped)?;
    let twist = settings.checkable(twist);
    // A zero is honoured whatever its stamp, and many teleoperation nodes leave the stamp at 0.
    if settings.footprint.speed(twist) < STILL {
        return Ok((Twist::ZERO, 0.0));
    }
    let age =
        header.filter(|header| header.stamp.0 != 0).map_or(0.0, |header| now.ros - header.stamp);
    if age.abs() >= settings.command.timeout {
        let when = if age > 0.0 { "old" } else { "in the future" };
        return Err(Rejected(format!("its stamp is {:.3} s {when}", age.abs())));
    }
    Ok((twist, age.max(0.0)))
}
