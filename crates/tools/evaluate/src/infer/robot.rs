//! The sections on the robot itself. A replay without a configuration assumes a small robot with
//! good brakes and thin margins, so that what stops it would stop nearly any real one.

use std::fmt::Display;

use glam::DVec2;
use safety_suite::config::Envelope;

use super::Purpose;
use super::body;
use super::cast::Cast;
use super::draft::{Draft, quoted, rounded};
use super::survey::{Kind, Speeds, Stream};
use super::timing::Sample;
use crate::frames::Frames;

/// The robot's keys that have no default, and what to give.
pub(super) const FACTS: [(&str, &str); 11] = [
    ("drive", "differential, ackermann or omni"),
    ("footprint", "corners in m, such as [[0.5, 0.3], [0.5, -0.3], [-0.5, -0.3], [-0.5, 0.3]]"),
    ("height", "m, from the frame's origin to the top of the body"),
    ("ground", "m, the height of level ground in the frame"),
    ("max_speed", "m/s"),
    ("max_turn_rate", "rad/s"),
    ("braking", "m/s^2, the least, on the worst ground and slope"),
    ("holds_curvature", "true only if the base keeps its arc while it brakes"),
    ("speed_error", "m/s by which it may exceed a command"),
    ("actuation_delay", "s from a command to the start of braking"),
    ("command_timeout", "s from the last command until it stops itself"),
];
const MARGIN: f64 = 0.05;
const SIDE_MARGIN: f64 = 0.02;
const SPEED_ERROR: f64 = 0.02;
const ACTUATION_DELAY: f64 = 0.1;
/// The default of ros2_control's drive controllers.
const COMMAND_TIMEOUT: f64 = 0.5;
/// The recorded robot drove on through each stop, so a long wait would only hide the next one.
const RESUME_AFTER: f64 = 1.0;
/// A cloud sees the ground, which seems to rise and fall as the robot pitches.
const CLOUD_GROUND_TOLERANCE: f64 = 0.2;
/// Sideways motion of more than this, in m/s, is no slip or noise.
const SIDEWAYS: f64 = 0.1;

pub(super) fn write(cast: &Cast, frames: &Frames, draft: &mut Draft) {
    let command = cast.input.or(cast.output);
    // The very fastest readings are often glitches.
    let measured = |of: fn(&Speeds) -> &_| top(cast.odometry, of, 0.995);
    // So is a command far beyond anything that the robot did.
    let asked =
        |of: fn(&Speeds) -> &_| top(command, of, 1.0).clamp(measured(of), 2.0 * measured(of) + 2.0);
    let above = |speed: f64, most: f64| rounded(1.1 * speed + 0.1, 1).min(most);
    let (speed, turn_rate) = (measured(|s| &s.linear), measured(|s| &s.turning));
    let (max_speed, max_turn) =
        (above(asked(|s| &s.linear), 50.0), above(asked(|s| &s.turning), 20.0));
    let is_omni = top(command.or(cast.odometry), |s| &s.sideways, 0.95) > SIDEWAYS;
    let drive = if is_omni { "omni" } else { "differential" };
    // Faster robots are larger, and brake harder.
    let half = rounded((0.1 + 0.1 * speed).min(0.4), 2);
    let braking = rounded(speed.clamp(1.0, 5.0), 1);

    let mounts = || cast.lidars.iter().filter_map(|lidar| Some((lidar.stream, lidar.mount?)));
    let footprint_frame = frames.fixed(cast.frame, "base_footprint").map(|pose| pose.translation.z);
    let lowest = mounts().map(|(_, mount)| mount.translation.z).fold(0.0, f64::min);
    let ground = rounded(footprint_frame.unwrap_or(lowest), 3);
    let above_mounts = |kinds: &[Kind], least: f64| {
        let mounts = mounts().filter(|(stream, _)| kinds.contains(&stream.kind));
        rounded(mounts.map(|(_, mount)| mount.translation.z + 0.05).fold(least, f64::max), 2)
    };
    let Envelope { min_object: object, blind_speed, .. } = Envelope::default();
    let height = above_mounts(&[Kind::Scan, Kind::Cloud, Kind::Livox, Kind::Range], ground + 0.3);
    let object_height = rounded(above_mounts(&[Kind::Scan], ground + object.height) - ground, 2);

    let has_envelope = cast.odometry.is_some() && !cast.lidars.is_empty() && draft.places_lidars;
    let assumes = draft.purpose == Purpose::Replay && has_envelope;
    draft.section(0, "robot");
    if assumes {
        draft.assume(format!(
            "the robot is {drive}, {0} m square about {1:?} and {height} m high, with the ground \
             at {ground} m; it reaches {max_speed} m/s and {max_turn} rad/s",
            2.0 * half,
            cast.frame
        ));
        draft.assume(format!(
            "it brakes at {braking} m/s^2 on its arc, {ACTUATION_DELAY} s after a command or \
             {COMMAND_TIMEOUT} s after the last, and exceeds a command by {SPEED_ERROR} m/s at most"
        ));
    }
    draft.set("frame", quoted(cast.frame));
    let footprint = rectangle(DVec2::splat(-half), DVec2::splat(half));
    let assumed: [&dyn Display; FACTS.len()] = [
        &drive,
        &footprint,
        &height,
        &ground,
        &max_speed,
        &max_turn,
        &braking,
        &true,
        &SPEED_ERROR,
        &ACTUATION_DELAY,
        &COMMAND_TIMEOUT,
    ];
    for ((key, what), value) in FACTS.into_iter().zip(assumed) {
        let seen = |top: f64| format!("{what}; the bag shows {top:.2}");
        match key {
            "braking" | "actuation_delay" => {
                draft.fact(key, &format!("{what}; see `safety calibrate braking`"), value);
            }
            "ground" if footprint_frame.is_some() => draft.set(key, value),
            "max_speed" if cast.odometry.is_some() => draft.fact(key, &seen(speed), value),
            "max_turn_rate" if cast.odometry.is_some() => draft.fact(key, &seen(turn_rate), value),
            _ => draft.fact(key, what, value),
        }
    }
    masks(cast, draft);

    draft.section(0, "envelope");
    // On a robot, only its owner may decide that lower things need not be seen.
    let lowest = if draft.purpose == Purpose::Robot { object.height } else { object_height };
    if lowest < object_height {
        draft.comment(&format!(
            "A scanner passes over things this low, so it clears no space, and alone allows \
             {blind_speed} m/s."
        ));
        draft.comment(&format!(
            "Mount it lower; or give a height of {object_height}, if nothing lower is ever in the way."
        ));
    }
    draft.set("min_object", format_args!("{{width: {}, height: {lowest}}}", object.width));
    if assumes {
        draft.assume(format!(
            "it keeps {MARGIN} m ahead and {SIDE_MARGIN} m aside from things at least \
             {object_height} m high, and enters space that no lidar has cleared at \
             {blind_speed} m/s"
        ));
        draft.set("margin", MARGIN);
        draft.set("side_margin", SIDE_MARGIN);
        if cast.lidars.iter().any(|lidar| matches!(lidar.stream.kind, Kind::Cloud | Kind::Livox)) {
            draft.assume(format!("returns up to {CLOUD_GROUND_TOLERANCE} m high are the ground"));
            draft.set("ground_tolerance", CLOUD_GROUND_TOLERANCE);
        }
    }
    if draft.purpose == Purpose::Replay {
        draft.section(0, "decision");
        draft.assume(format!("a stop ends {RESUME_AFTER} s after its cause"));
        draft.set("resume_after", RESUME_AFTER);
    }
}

fn top(stream: Option<&Stream>, of: fn(&Speeds) -> &Sample, share: f64) -> f64 {
    stream.map_or(0.0, |stream| of(&stream.speeds).quantile(share))
}

/// A mask hides whatever is in it, so on a real robot it is only suggested.
fn masks(cast: &Cast, draft: &mut Draft) {
    let parts = cast.lidars.iter().filter_map(|lidar| {
        let mount = lidar.mount?;
        Some(lidar.stream.body.parts().map(move |part| mount.transform_point3(part)))
    });
    let masks: Vec<_> =
        body::cover(parts.flatten()).iter().map(|r| rectangle(r[0], r[1])).collect();
    if masks.is_empty() {
        return;
    }
    let mask = masks.join(", ");
    let reason = "returns stayed in place while the robot drove";
    match draft.purpose {
        Purpose::Robot => {
            draft.comment(&format!("Some {reason}. If they are its own parts:"));
            draft.comment(&format!("masks: [{mask}]"));
        }
        Purpose::Replay => {
            draft.assume(format!("some {reason}, so they are its own parts (robot.masks)"));
            draft.set("masks", format_args!("[{mask}]"));
        }
    }
}

fn rectangle(least: DVec2, most: DVec2) -> String {
    let corners = [[most.x, most.y], [most.x, least.y], [least.x, least.y], [least.x, most.y]];
    format!("{:?}", corners.map(|corner| corner.map(|value| rounded(value, 2))))
}
