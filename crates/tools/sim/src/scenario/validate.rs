//! The range of each value, and the names that a scenario may use. The ranges catch a wrong unit or
//! sign, and bound the simulator's work.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use safety_suite::config::{LidarKind, Problems, suggest};
use safety_suite::{Config, NODES};

use super::{Bounds, COMMAND, ESTOP, Expect, FaultKind, ODOMETRY, Sensor, Story, Thing};

/// How many sweeps or pictures a latency may hold in memory.
const MOST_ON_THE_WAY: f64 = 100.0;
const DAY: f64 = 86_400.0;
const TIME: RangeInclusive<f64> = 0.0..=DAY;
const PLACE: RangeInclusive<f64> = -1e6..=1e6;
const SIZE: RangeInclusive<f64> = 0.001..=1000.0;
const SPEED: RangeInclusive<f64> = -50.0..=50.0;
const ANGLE: RangeInclusive<f64> = -TAU - 0.01..=TAU + 0.01;

/// The keys of one section.
struct Section<'a>(String, &'a mut Problems);

impl Section<'_> {
    fn within(&mut self, key: &str, value: impl Into<Option<f64>>, range: RangeInclusive<f64>) {
        self.1.within(&format!("{}.{key}", self.0), value.into(), range);
    }

    fn each(&mut self, key: &str, values: &[f64], range: RangeInclusive<f64>) {
        self.within(key, values.iter().copied().find(|value| !range.contains(value)), range);
    }

    fn span(&mut self, from: f64, until: f64) {
        self.within("from", from, TIME);
        self.within("until", until, from.max(0.0)..=f64::INFINITY);
    }

    fn bounds(&mut self, key: &str, bounds: Option<Bounds>) {
        if let Some(Bounds { min, max }) = bounds {
            self.within(&format!("{key}.min"), min, 0.0..=f64::INFINITY);
            self.within(&format!("{key}.max"), max, min.max(0.0)..=f64::INFINITY);
        }
    }

    fn one_of(&mut self, key: &str, name: &str, known: &[&str]) -> bool {
        let is_known = known.contains(&name);
        if !is_known {
            let cause = format!("unknown name {name:?}; {}", suggest(name, known.iter().copied()));
            self.1.add(&format!("{}.{key}", self.0), cause);
        }
        is_known
    }
}

pub(super) fn story(story: &Story, config: &Config, problems: &mut Problems) {
    problems.within("duration", Some(story.duration), 0.1..=DAY);
    problems.within("repeat", story.repeat, 0.1..=DAY);

    let (base, mut section) = (&story.base, Section("base".into(), problems));
    section.within("acceleration", base.acceleration, 0.01..=1000.0);
    section.within("braking", base.braking, 0.01..=1000.0);
    section.within("speed_error", base.speed_error, SPEED);
    section.within("actuation_delay", base.actuation_delay, 0.0..=10.0);
    section.within("command_timeout", base.command_timeout, 0.01..=60.0);

    let named = config.lidars.keys().chain(config.cameras.keys()).map(String::as_str);
    let sensors: Vec<&str> = named.chain([ODOMETRY]).collect();
    for (name, settings) in &story.sensors {
        if Section("sensors".into(), problems).one_of(name, name, &sensors) {
            sensor(name, settings, config, Section(format!("sensors.{name}"), problems));
        }
    }
    for (index, each) in story.world.iter().enumerate() {
        thing(each, Section(format!("world[{index}]"), problems));
    }
    let mut before = 0.0;
    for (index, order) in story.driver.iter().enumerate() {
        let mut section = Section(format!("driver[{index}]"), problems);
        section.within("from", order.from, before..=DAY);
        section.within("forward", order.forward, SPEED);
        section.within("left", order.left, SPEED);
        section.within("turn", order.turn, SPEED);
        before = order.from.max(before);
    }
    let sources = [&sensors[..], &[COMMAND, ESTOP], &NODES].concat();
    for (index, fault) in story.faults.iter().enumerate() {
        let mut section = Section(format!("faults[{index}]"), problems);
        section.span(fault.from, fault.until);
        let possible = possible_faults(&fault.source);
        if section.one_of("source", &fault.source, &sources) && !possible.contains(&fault.kind) {
            let kinds = format!("{possible:?}").to_lowercase();
            let cause = format!("the faults of {} are {kinds}", fault.source);
            problems.add(&format!("faults[{index}].kind"), cause);
        }
    }
    expectations(&story.expect, problems);
}

fn possible_faults(source: &str) -> &'static [FaultKind] {
    use FaultKind::{Blind, Covered, Dead, Frozen, Pressed, Reset};
    match source {
        COMMAND => &[Dead],
        ESTOP => &[Dead, Pressed, Reset],
        _ if source == ODOMETRY || NODES.contains(&source) => &[Dead, Frozen],
        _ => &[Dead, Frozen, Covered, Blind],
    }
}

fn sensor(name: &str, sensor: &Sensor, config: &Config, mut section: Section<'_>) {
    let (camera, lidar) = (config.cameras.get(name), config.lidars.get(name));
    let is_camera = camera.is_some();
    let (foreign, what): (&[&str], _) = match lidar.map(|lidar| lidar.kind) {
        Some(LidarKind::Scan) => (&["rows"], "a scan"),
        Some(LidarKind::Range) => (&["rows"], "a ranger"),
        Some(LidarKind::Cloud) => (&[], "a cloud"),
        None if is_camera => (&["bias"], "a camera"),
        None => (&["mount", "field_of_view", "columns", "rows", "range"], "the odometry"),
    };
    for key in foreign.iter().map(|key| format!("{}.{key}", section.0)) {
        if section.1.has(&key) {
            section.1.add(&key, format_args!("{what} has no such setting"));
        }
    }
    let (widest, columns, rows) =
        if is_camera { (3.0, 1920.0, 1200.0) } else { (6.3, 8192.0, 128.0) };
    let rate = lidar.map(|lidar| lidar.rate).or(camera.map(|camera| camera.rate));
    let longest = rate.map_or(2.0, |rate| (MOST_ON_THE_WAY / rate).min(2.0));
    section.within("latency", sensor.latency, 0.0..=longest);
    section.within("noise", sensor.noise, 0.0..=255.0);
    section.within("bias", sensor.bias, SPEED);
    section.within("field_of_view", sensor.field_of_view, 0.01..=widest);
    section.within("columns", sensor.columns.map(f64::from), 2.0..=columns);
    section.within("rows", sensor.rows.map(f64::from), 2.0..=rows);
    section.within("range", sensor.range, 0.1..=200.0);
    if let Some(mount) = sensor.mount {
        section.each("mount.xyz", &mount.xyz, -20.0..=20.0);
        section.each("mount.rpy", &mount.rpy, ANGLE);
    }
}

fn thing(thing: &Thing, mut section: Section<'_>) {
    let Thing { post, block, wall, row, .. } = thing;
    let shapes = [post.is_some(), block.is_some(), wall.is_some(), row.is_some()];
    if shapes.into_iter().filter(|&given| given).count() != 1 {
        section.1.add(&section.0, "give exactly one of post, box, wall and row");
    }
    if let Some(post) = post {
        section.each("post.at", &post.at, PLACE);
        section.within("post.radius", post.radius, SIZE);
    }
    if let Some(block) = block {
        section.each("box.at", &block.at, PLACE);
        section.each("box.size", &block.size, SIZE);
        section.within("box.yaw", block.yaw, ANGLE);
    }
    if let Some(wall) = wall {
        section.each("wall.start", &wall.start, PLACE);
        section.each("wall.end", &wall.end, PLACE);
        if wall.start == wall.end {
            section.1.add(&format!("{}.wall.end", section.0), "it is the same place as start");
        }
    }
    if let Some(row) = row {
        section.each("row.start", &row.start, PLACE);
        section.within("row.step", row.step[0].hypot(row.step[1]), 0.05..=1000.0);
        section.within("row.radius", row.radius, 0.001..=10.0);
    }
    section.within("height", thing.height, SIZE);
    section.span(thing.from, thing.until);
    for (index, motion) in thing.moves.iter().enumerate() {
        let mut section = Section(format!("{}.moves[{index}]", section.0), section.1);
        section.span(motion.from, motion.until);
        section.each("velocity", &motion.velocity, SPEED);
    }
}

fn expectations(expect: &Expect, problems: &mut Problems) {
    let mut section = Section("expect".into(), problems);
    section.bounds("least_gap", expect.least_gap);
    section.bounds("distance", expect.distance);
    section.bounds("top_speed", expect.top_speed);
    section.bounds("slow", expect.slow);
    for (index, stop) in expect.stops.iter().flatten().enumerate() {
        let mut section = Section(format!("expect.stops[{index}]"), problems);
        section.bounds("start", stop.start);
        section.bounds("end", stop.end);
        if let Some(kind) = &stop.kind {
            section.one_of("kind", kind, &["obstacle", "fault"]);
        }
    }
}
