//! Puts what limits a command into words.

use glam::DVec2;
use safety_base::{Checks, Level, Rejected, Twist};
use safety_wire::Admission;

use crate::command::Request;
use crate::pilot::Verdict;
use crate::room::Cause;
use crate::settings::Settings;
use crate::zones::Entered;

/// Appends the check that the newest message on a topic could be used.
pub(crate) fn of_message(
    source: &str,
    topic: &str,
    rejected: Option<&Rejected>,
    checks: &mut Checks,
) {
    let failed = rejected.is_some();
    let check = checks.push(source, "valid", Level::Bad.when(failed), u8::from(failed).into(), 0.0);
    if let Some(rejected) = rejected {
        check.because(format_args!("a message on {topic} was rejected: {rejected}"));
    }
}

/// Appends the check of a zone that limits the command.
pub(crate) fn of_zone(&Entered { zone, share, count, place }: &Entered<'_>, checks: &mut Checks) {
    let level = if share == 0.0 { Level::Bad } else { Level::Warn };
    checks
        .push(&zone.name, Admission::CHECK, level, count as f64, zone.min_points as f64)
        .never_latching()
        .because(format_args!("obstacle in the zone at ({:.2}, {:.2}) m", place.x, place.y));
}

/// Appends the check on the free distance for the command `asked`.
pub(crate) fn of_gate(settings: &Settings, asked: Twist, verdict: &Verdict, checks: &mut Checks) {
    let &Verdict { share, limit, needed, inside, .. } = verdict;
    let excess =
        (asked.speed() / settings.max_speed).max(asked.turn.abs() / settings.max_turn_rate);
    if share == 1.0 && excess > 1.0 + 1e-6 {
        checks
            .push(Request::SOURCE, Admission::CHECK, Level::Warn, excess, 1.0)
            .because("the command is above max_speed or max_turn_rate");
        return;
    }
    let (lidar, what) = match limit.cause {
        Cause::Obstacle(point) if point.remembered => (point.lidar, "remembered obstacle"),
        Cause::Obstacle(point) => (point.lidar, "obstacle"),
        Cause::Rim(point) => (point.lidar, "ditch or drop"),
        Cause::Unknown(_) | Cause::Horizon => (0, "unknown space"),
    };
    let source =
        settings.lidars.get(usize::from(lidar)).map_or("envelope", |lidar| &lidar.feed.source);
    let level = if share == 0.0 { Level::Bad } else { Level::Warn.when(share < 1.0) };
    let check = checks.push(source, Admission::CHECK, level, limit.travel, needed).never_latching();
    match limit.cause.place() {
        Some(DVec2 { x, y }) => check.because(format_args!("{what} at ({x:.2}, {y:.2}) m")),
        None => check.because("too fast to stop within the space that is watched"),
    };
    match limit.cause {
        Cause::Obstacle(point) | Cause::Rim(point) if point.remembered && share == 0.0 => {
            check.because("; it is out of view, so back away or ask for a reset");
        }
        Cause::Obstacle(_) if inside && limit.travel < 0.01 => {
            check.because(
                "; if the returns inside the footprint are the robot's own, add robot.masks",
            );
        }
        _ => {}
    }
}
