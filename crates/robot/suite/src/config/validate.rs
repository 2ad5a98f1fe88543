//! What a configuration must give, and the range of each value.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use safety_base::{Feed, Stamps};
use safety_envelope::{ADMISSION_PERIOD, Polygon};

use super::problems::Problems;
use super::schema::{Drive, Sections};
use crate::{NODES, absolute};

/// Sources that the suite itself reports under.
const RESERVED: [&str; 8] =
    ["clock", "command", "estop", "footprint", "odometry", "output", "profile", "specs"];
/// The ranges are far wider than any field robot needs. They catch a wrong unit or sign, and bound
/// the envelope's work.
const SPEED: RangeInclusive<f64> = 0.0..=50.0;
const SOME_SPEED: RangeInclusive<f64> = 0.01..=50.0;
const LENGTH: RangeInclusive<f64> = 0.0..=20.0;
const OFFSET: RangeInclusive<f64> = -20.0..=20.0;
const GRADE: RangeInclusive<f64> = 0.0..=1.0;
const DELAY: RangeInclusive<f64> = 0.0..=10.0;
const TIMEOUT: RangeInclusive<f64> = 0.01..=60.0;
pub(super) const RATE: RangeInclusive<f64> = 0.1..=10_000.0;

/// Asks for every fact that has no default and is missing or blank.
pub(super) fn required(whole: bool, problems: &mut Problems) {
    let lidars = problems.names_in("lidars");
    let mut ask = |section: &str, keys: &[(&str, &str)]| {
        for (key, what) in keys {
            let path = format!("{section}.{key}");
            let round = path == "robot.footprint" && problems.has("robot.radius");
            if !problems.has(&path) && !round {
                problems.add(&path, format_args!("missing: give {what}"));
            }
        }
    };
    ask(
        "robot",
        &[
            ("drive", "differential, ackermann or omni"),
            ("footprint", "the outline's corners as [[x, y], ...], or a `radius`, in m"),
            ("height", "the top of the body above the frame's origin, in m"),
            ("ground", "the height of level ground in the frame, in m"),
            ("max_speed", "the top speed, in m/s"),
            ("max_turn_rate", "the top rate of turn, in rad/s"),
            ("braking", "the least deceleration on the worst ground and slope, in m/s^2"),
            ("holds_curvature", "true only if the base keeps its arc while it brakes"),
            ("speed_error", "how far the base may exceed a command, in m/s"),
            ("actuation_delay", "the time from a command to the start of braking, in s"),
            ("command_timeout", "how long after its last command the base stops by itself, in s"),
        ],
    );
    ask("command", &[("input.topic", "the planner's topic"), ("output.topic", "the base's topic")]);
    let rate = ("rate", "its messages a second");
    for name in &lidars {
        let error = ("range_error", "how much nearer than measured a thing may be, in m");
        ask(
            &format!("lidars.{name}"),
            &[("topic", "its topic"), ("type", "scan, cloud, livox or range"), rate, error],
        );
    }
    if whole {
        let error = ("speed_error", "how much faster than measured the robot may be, in m/s");
        ask("odometry", &[("topic", "its topic"), rate, error]);
        if lidars.is_empty() {
            problems.add("lidars", "missing: give at least one, since the envelope needs it");
        }
    }
}

/// Checks every number, name and topic.
pub(super) fn values(config: &Sections, problems: &mut Problems) {
    let Sections { robot, envelope, command, decision, estop, .. } = config;
    let object = envelope.min_object;
    let mut numbers = |section: &str, keys: &[(&str, f64, RangeInclusive<f64>)]| {
        for (key, value, range) in keys {
            problems.within(&format!("{section}.{key}"), Some(*value), range.clone());
        }
    };
    numbers(
        "robot",
        &[
            ("ground", robot.ground, OFFSET),
            ("height", robot.height, robot.ground + 0.01..=20.0),
            ("max_speed", robot.max_speed, SOME_SPEED),
            ("max_turn_rate", robot.max_turn_rate, 0.01..=20.0),
            ("braking", robot.braking, 0.01..=20.0),
            ("speed_error", robot.speed_error, SPEED),
            ("actuation_delay", robot.actuation_delay, DELAY),
        ],
    );
    numbers(
        "envelope",
        &[
            ("margin", envelope.margin, LENGTH),
            ("side_margin", envelope.side_margin, LENGTH),
            ("obstacle_speed", envelope.obstacle_speed, SPEED),
            ("min_object.width", object.width, 0.01..=20.0),
            ("min_object.height", object.height, 0.01..=20.0),
            ("blind_speed", envelope.blind_speed, SPEED),
        ],
    );
    numbers("command", &[("input.timeout", command.input.timeout, TIMEOUT)]);
    numbers(
        "decision",
        &[
            ("hold", decision.hold, 2.0 * ADMISSION_PERIOD..=safety_decision::LINK_TIMEOUT),
            ("resume_after", decision.resume_after, 0.0..=3600.0),
            ("latch_after", decision.latch_after, 0.0..=f64::INFINITY),
            ("slow_speed", decision.slow_speed, SOME_SPEED),
            ("ramp", decision.ramp, 0.01..=1000.0),
        ],
    );
    problems.within(
        "envelope.ground_tolerance",
        envelope.ground_tolerance,
        0.0..=0.9 * object.height,
    );
    problems.within("estop.rate", estop.rate, RATE);
    if robot.command_timeout == 0.0 {
        let why = "a base without a timeout drives on when the suite dies; turn its timeout on";
        problems.add("robot.command_timeout", why);
    } else {
        // The output must come well within the base's timeout.
        let least = 2.0 * safety_decision::OUTPUT_PERIOD;
        problems.within("robot.command_timeout", Some(robot.command_timeout), least..=60.0);
    }
    space(config, problems);
    sensors(config, problems);
    topics(config, problems);
    super::machine::validate(config, problems);
}

/// The terrain and the profiles.
fn space(config: &Sections, problems: &mut Problems) {
    let Sections { robot, envelope, terrain, .. } = config;
    // An object must stand out above the plants.
    let growth = 0.0..=0.8 * envelope.min_object.height;
    problems.within("envelope.memory", Some(envelope.memory), 0.0..=600.0);
    problems.within("terrain.max_grade", Some(terrain.max_grade), GRADE);
    problems.within("terrain.vegetation_height", Some(terrain.vegetation_height), growth.clone());
    problems.within("terrain.leaves", Some(terrain.leaves), LENGTH);
    problems.within("terrain.confirm_scans", Some(terrain.confirm_scans.into()), 1.0..=8.0);
    problems.within("robot.min_turn_radius", robot.min_turn_radius, 0.01..=100.0);
    problems.within(
        "robot.footprint_topic.rate",
        robot.footprint_topic.as_ref().and_then(|topic| topic.rate),
        RATE,
    );
    if robot.min_turn_radius.is_some() && robot.drive != Drive::Ackermann {
        problems.add("robot.min_turn_radius", "only `drive: ackermann` has one");
    }
    for (name, profile) in &config.profiles {
        let section = format!("profiles.{name}");
        source_name(&section, name, problems);
        let mut check =
            |key, value, range| problems.within(&format!("{section}.{key}"), value, range);
        check("margin", profile.margin, LENGTH);
        check("side_margin", profile.side_margin, LENGTH);
        check("blind_speed", profile.blind_speed, SPEED);
        check("max_speed", profile.max_speed, 0.01..=robot.max_speed.max(0.01));
        check("contact_speed", profile.contact_speed, 0.0..=0.5);
        check("max_grade", profile.max_grade, GRADE);
        check("vegetation_height", profile.vegetation_height, growth.clone());
        check("leaves", profile.leaves, LENGTH);
    }
}

/// Leaves must leave some of the robot to keep clear.
pub(super) fn leaves(config: &Sections, outline: &Polygon, problems: &mut Problems) {
    let profiles = config
        .profiles
        .iter()
        .filter_map(|(name, profile)| Some((format!("profiles.{name}"), profile.leaves?)));
    for (section, depth) in profiles.chain([("terrain".into(), config.terrain.leaves)]) {
        if outline.narrowed(depth).is_err() {
            problems
                .add(&format!("{section}.leaves"), "it must be less than half the robot's width");
        }
    }
}

fn sensors(config: &Sections, problems: &mut Problems) {
    if let Some(odometry) = &config.odometry {
        timing("odometry", &odometry.feed("", ""), problems);
        problems.within("odometry.speed_error", Some(odometry.speed_error), SPEED);
    }
    for (name, lidar) in &config.lidars {
        let section = format!("lidars.{name}");
        source_name(&section, name, problems);
        timing(&section, &lidar.feed("", ""), problems);
        let mut check =
            |key, value, range| problems.within(&format!("{section}.{key}"), value, range);
        check("range_error", Some(lidar.range_error), LENGTH);
        check("trusted_range", lidar.trusted_range, 0.0..=f64::INFINITY);
        check("field_of_view", lidar.field_of_view, 0.01..=6.3);
        check("resolution", lidar.resolution, 1e-4..=0.2);
        for axis in 0..3 {
            check("mount.xyz", lidar.mount.map(|mount| mount.xyz[axis]), OFFSET);
            check("mount.rpy", lidar.mount.map(|mount| mount.rpy[axis]), -TAU - 0.01..=TAU + 0.01);
        }
    }
    super::camera::validate(config, problems);
    let crawl = config.rescue.as_ref().map(|rescue| rescue.max_speed);
    problems.within("override.max_speed", crawl, 0.01..=config.robot.max_speed.max(0.01));
}

pub(super) fn timing(section: &str, feed: &Feed, problems: &mut Problems) {
    problems.within(&format!("{section}.rate"), Some(feed.rate), RATE);
    if RATE.contains(&feed.rate) {
        problems.within(
            &format!("{section}.timeout"),
            Some(feed.timeout),
            feed.rate.recip()..=60.0,
        );
    }
    // No message is measured after it has arrived, and a wrong sign would hide the latency.
    let most = if feed.stamps == Stamps::Arrival { 0.0 } else { 5e9 };
    problems.within(&format!("{section}.stamp_offset"), Some(feed.stamp_offset), -5e9..=most);
}

/// Without its stamps a lidar's latency cannot be measured, and the braking law needs it.
pub(super) fn latencies(config: &Sections, problems: &mut Problems) {
    for (name, _) in config.lidars.iter().filter(|(_, lidar)| lidar.stamps == Stamps::Arrival) {
        let key = format!("lidars.{name}.stamp_offset");
        if !problems.has(&key) {
            let what = "minus the time from a sweep's start to its arrival, such as -0.15";
            problems.add(&key, format_args!("missing: with `stamps: arrival`, give {what}"));
        }
    }
}

pub(crate) fn plain_name(section: &str, name: &str, problems: &mut Problems) {
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) {
        problems.add(section, "a name is made of letters, digits, `_` and `-`");
    }
}

pub(crate) fn source_name(section: &str, name: &str, problems: &mut Problems) {
    plain_name(section, name, problems);
    if is_reserved(name) {
        problems.add(section, "the suite uses this name itself; choose another");
    }
}

/// Whether the suite itself reports under this name.
pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name) || NODES.contains(&name)
}

/// Whether ROS accepts this name for a topic.
pub fn is_topic_name(topic: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| !c.is_ascii_digit())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    topic.strip_prefix('/').unwrap_or(topic).split('/').all(is_word)
}

/// Every topic is a ROS name, and none has two jobs. Only lidars of one type may share one.
fn topics(config: &Sections, problems: &mut Problems) {
    let mut topics = vec![
        ("command.input.topic".to_string(), Some(&config.command.input.topic), None),
        ("command.output.topic".into(), Some(&config.command.output.topic), None),
        ("odometry.topic".into(), config.odometry.as_ref().map(|odometry| &odometry.topic), None),
        (
            "robot.footprint_topic.topic".into(),
            config.robot.footprint_topic.as_ref().map(|given| &given.topic),
            None,
        ),
        ("estop.topic".into(), config.estop.topic.as_ref(), None),
        ("override.topic".into(), config.rescue.as_ref().map(|rescue| &rescue.topic), None),
        ("override.enable".into(), config.rescue.as_ref().map(|rescue| &rescue.enable), None),
    ];
    for (name, lidar) in &config.lidars {
        topics.push((format!("lidars.{name}.topic"), Some(&lidar.topic), Some(lidar.kind)));
    }
    topics.extend(super::camera::topics(config).map(|(key, topic)| (key, topic, None)));
    let mut seen = std::collections::BTreeMap::new();
    for (key, topic, kind) in &topics {
        let Some(topic) = topic.map(|topic| absolute(topic)) else { continue };
        if !is_topic_name(&topic) {
            problems.add(key, format_args!("{topic:?} is not a ROS topic name"));
        } else if let Some((other, _)) =
            seen.insert(topic, (key, kind)).filter(|(_, k)| k.is_none() || *k != kind)
        {
            problems.add(key, format_args!("it is the same topic as {other}"));
        }
    }
}
