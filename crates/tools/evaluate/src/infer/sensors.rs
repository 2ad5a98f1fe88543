//! The sections on commands, odometry and lidars.

use safety_suite::config::default_timeout;
use safety_wire::Pose;

use super::Purpose;
use super::cast::{Cast, Lidar};
use super::draft::{Draft, quoted, rounded};
use super::survey::{Kind, Stream};
use super::timing::Clock;

/// What to give as a `rate`.
pub(super) const RATE: &str = "messages a second";
const RANGE_ERROR: f64 = 0.02;
const ODOMETRY_ERROR: f64 = 0.02;
/// A recorder, often at the far end of a wireless link, pauses for longer than a robot's own
/// topics do. Without a configuration, only a silence of this many seconds is a sensor's.
const RECORDED_TIMEOUT: f64 = 1.0;
/// A message may be this many times as old as nearly all in the bag were.
const LATENCY_RESERVE: f64 = 1.25;
/// A driver that gives more than this share of beams no valid value, and none an infinite one,
/// says "no return" that way.
const ZERO_SHARE: f64 = 0.01;

pub(super) fn write(cast: &Cast, draft: &mut Draft) {
    commands(cast, draft);
    let needs_all = draft.purpose == Purpose::Robot;
    if cast.odometry.is_some() || needs_all {
        draft.section(0, "odometry");
        sensor(cast.odometry, "the odometry", "topic", draft);
        odometry_error(draft);
        if !needs_all && !cast.lidars.is_empty() {
            draft.assume(format!(
                "odometry is right to {ODOMETRY_ERROR} m/s, and lidars to {RANGE_ERROR} m"
            ));
        }
    }
    if !cast.lidars.is_empty() || needs_all {
        draft.section(0, "lidars");
    }
    if cast.lidars.is_empty() && needs_all {
        draft.section(1, "lidar");
        sensor(None, "a lidar", "topic", draft);
        draft.blank("type", "scan, cloud, livox or range");
        range_error(draft);
    }
    for chosen in &cast.lidars {
        draft.section(1, &name("lidar", chosen.stream, cast.lidars.len()));
        lidar(chosen, cast.frame, draft);
    }
    super::cameras::write(cast, draft);
}

/// No ROS name holds a hyphen, so different topics give different names.
pub(super) fn name(kind: &str, stream: &Stream, of: usize) -> String {
    if of == 1 { kind.into() } else { format!("{kind}{}", stream.name.replace('/', "-")) }
}

/// The suite goes before the topic that drove the base.
fn commands(cast: &Cast, draft: &mut Draft) {
    let is_stamped = |stream: &Stream| stream.kind == Kind::Command { stamped: true };
    let stamped = cast.output.or(cast.input).is_some_and(is_stamped);
    let output = cast.output.map_or("/cmd_vel", |stream| &stream.name);
    let input = cast.input.map_or(format!("{output}_in"), |stream| stream.name.clone());
    draft.section(0, "command");
    if draft.purpose == Purpose::Robot && cast.input.is_none() {
        draft.comment(&format!("Remap whatever publishes {output} now to {input}."));
    }
    let input_stamped = cast.input.map_or(stamped, is_stamped);
    for (key, topic, stamped) in [("input", &*input, input_stamped), ("output", output, stamped)] {
        draft.set(key, format_args!("{{topic: {}, stamped: {stamped}}}", quoted(topic)));
    }
}

/// The keys that all sensors share.
pub(super) fn sensor(stream: Option<&Stream>, role: &str, key: &str, draft: &mut Draft) {
    let Some(Stream { name, timing, .. }) = stream else {
        draft.blank(key, "the bag has none");
        return draft.blank("rate", RATE);
    };
    let rate = rounded(timing.rate().unwrap_or_default(), 1);
    let least = if draft.purpose == Purpose::Replay { RECORDED_TIMEOUT } else { 0.0 };
    let usual = default_timeout(rate);
    // On a robot an offset would hide a latency from the braking law. Counting it only costs speed.
    let latency = timing.latency().filter(|_| draft.purpose == Purpose::Robot);
    let oldest = latency.map_or(0.0, |latency| LATENCY_RESERVE * latency);
    let timeout = usual.max(timing.outage()).max(least).max(oldest).min(60.0);
    let shown = rounded(timeout, 2);
    draft.assume(format!("{name} is {role}, at {rate} Hz; a silence of {shown} s is a fault"));
    draft.set(key, quoted(name));
    draft.set("rate", rate);
    if timeout > usual {
        draft.set("timeout", shown);
    }
    match (timing.clock(), latency) {
        (Clock::Shared, _) => {}
        (_, Some(latency)) => draft.assume(format!(
            "{name} arrives up to {latency:.2} s after its stamps, which counts as its latency; if \
             its clock is behind, synchronise that"
        )),
        (Clock::Offset(offset), None) => {
            let offset = rounded(offset, 3);
            let (size, way) = (offset.abs(), if offset > 0.0 { "behind" } else { "ahead of" });
            draft.assume(format!(
                "{name} has a stamp offset: its clock is {size} s {way} the recorder's"
            ));
            if draft.purpose == Purpose::Robot {
                draft.comment(
                    "If it was the recorder's clock that was off, this is for replays only.",
                );
            }
            draft.set("stamp_offset", offset);
        }
        (Clock::Unusable, None) => {
            draft.assume(format!(
                "{name} is dated by arrival: its stamps repeat, or drift from the recorder's clock"
            ));
            draft.set("stamps", "arrival");
        }
    }
}

pub(super) fn odometry_error(draft: &mut Draft) {
    draft.fact("speed_error", "m/s by which the robot may be faster than measured", ODOMETRY_ERROR);
}

pub(super) fn range_error(draft: &mut Draft) {
    draft.fact("range_error", "m by which a thing may be nearer than measured", RANGE_ERROR);
}

fn lidar(&Lidar { stream, mount, is_placed }: &Lidar, robot: &str, draft: &mut Draft) {
    let Stream { name, frame, kind, .. } = stream;
    let (role, type_name) = match kind {
        Kind::Cloud => ("a lidar", "cloud"),
        Kind::Livox => ("a lidar", "livox"),
        Kind::Range => ("a ranger", "range"),
        _ => ("a lidar", "scan"),
    };
    sensor(Some(stream), role, "topic", draft);
    if draft.purpose == Purpose::Robot
        && (stream.timing.clock(), stream.timing.latency()) == (Clock::Unusable, None)
    {
        draft.blank("stamp_offset", "s, minus the time from a sweep's start to its arrival");
    }
    draft.set("type", type_name);
    range_error(draft);
    match mount.map(Pose::from) {
        Some(pose) => {
            let xyz = pose.position.to_array().map(|value| rounded(value, 4));
            let mount = format!("{{xyz: {xyz:?}, rpy: {:?}}}", pose.rpy().map(|v| rounded(v, 4)));
            draft.assume(match frame == robot {
                true => {
                    format!("{name} is in the robot's own frame, so it is seen from the origin")
                }
                false => format!("{name} is mounted where the transforms put {frame:?}: {mount}"),
            });
            draft.set("mount", mount);
        }
        None if is_placed => draft.assume(format!("{name} is placed anew by /tf at each sweep")),
        None => {
            draft.comment(&format!("No transform in the bag joins {frame:?} to {robot:?}."));
            draft.comment("Publish one, or give mount: {xyz: [x, y, z], rpy: [roll, pitch, yaw]}");
        }
    }
    if matches!(kind, Kind::Scan | Kind::Range) {
        beams(stream, draft);
    }
}

fn beams(Stream { name, kind, beams, timing, .. }: &Stream, draft: &mut Draft) {
    let (angle, step) = (rounded(beams.field_of_view, 3), rounded(beams.resolution, 6));
    // These two only sharpen the figures of `safety check`, which refuses odd values.
    if draft.purpose == Purpose::Robot && angle > 0.01 && (1e-4..=0.2).contains(&step) {
        draft.set("field_of_view", angle.min(rounded(std::f64::consts::TAU, 3)));
        // A ranger hears whatever is in its cone.
        if *kind == Kind::Scan {
            draft.set("resolution", step);
        }
    }
    let ever_sees = beams.empty_sweeps < timing.count;
    let invalid = beams.invalid as f64 / beams.all as f64;
    let zero_is_clear = ever_sees && beams.infinite == 0 && invalid > ZERO_SHARE;
    if zero_is_clear {
        draft.assume(format!(
            "{name} means \"no return\" by a value outside its range: {:.0}% of its beams have \
             one, and none is +Inf (zero_means)",
            100.0 * invalid
        ));
    }
    draft.set("zero_means", if zero_is_clear { "clear" } else { "unknown" });
    if *kind == Kind::Range {
        return;
    }
    let says_clear = zero_is_clear || beams.infinite > 0;
    let is_open = beams.empty_sweeps > 0 && !beams.empties_at_once && says_clear;
    if is_open {
        draft.assume(format!(
            "the {} sweeps on {name} without any return are of open ground, and not of a cover, \
             since nothing near vanished at once (empty_scan)",
            beams.empty_sweeps
        ));
    } else {
        draft.comment(
            "With `ok`, a sweep with no return is open ground, and a cover goes unnoticed.",
        );
    }
    draft.set("empty_scan", if is_open { "ok" } else { "bad" });
}
