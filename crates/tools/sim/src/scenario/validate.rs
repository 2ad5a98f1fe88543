//! The range of each value, and the names that a scenario may use. The ranges catch a wrong unit or
//! sign, and bound the simulator's work.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use safety_suite::config::{LidarKind, Problems, suggest};
use safety_suite::{Config, NODES};

use super::{BASE, Bounds, COMMAND, ESTOP, Expect, ODOMETRY, Order, Relief, Sensor, Story, Thing};
use crate::fault::{Channel, FaultKind};
use crate::trail::LONGEST_SWEEP;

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
            self.within(&format!("{key}.min"), min, f64::NEG_INFINITY..=f64::INFINITY);
            self.within(&format!("{key}.max"), max, min.max(f64::MIN)..=f64::INFINITY);
        }
    }

    fn line(&mut self, key: &str, start: [f64; 2], end: [f64; 2]) {
        self.each(&format!("{key}.start"), &start, PLACE);
        self.each(&format!("{key}.end"), &end, PLACE);
        if (start[0] - end[0]).hypot(start[1] - end[1]) < *SIZE.start() {
            self.1.add(&format!("{}.{key}.end", self.0), "it is the same place as start");
        }
    }

    fn one_shape(&mut self, given: &[bool], names: &str) {
        if given.iter().filter(|&&given| given).count() != 1 {
            self.1.add(&self.0, format_args!("give exactly one of {names}"));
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

    let (network, mut section) = (story.network, Section("network".into(), problems));
    section.within("loss", network.loss, 0.0..=1.0);
    section.within("delay", network.delay, 0.0..=1.0);
    section.within("output_loss", network.output_loss, 0.0..=1.0);
    problems.within("grass.height", story.grass.map(|grass| grass.height), 0.001..=3.0);
    problems.within("grass.depth", story.grass.map(|grass| grass.depth), SIZE);
    problems.within("rain.share", story.rain.map(|rain| rain.share), 0.0..=0.9);
    problems.within("rain.range", story.rain.map(|rain| rain.range), 0.5..=200.0);
    for (index, feature) in story.ground.iter().enumerate() {
        relief(feature, Section(format!("ground[{index}]"), problems));
    }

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
        route(order, config, section);
        before = order.from.max(before);
    }
    let sources = [&sensors[..], &[COMMAND, ESTOP, BASE], &NODES].concat();
    for (index, fault) in story.faults.iter().enumerate() {
        let mut section = Section(format!("faults[{index}]"), problems);
        section.span(fault.from, fault.until);
        section.within("speed", fault.speed, SPEED);
        if fault.speed.is_some() != (fault.kind == FaultKind::Pushed) {
            section.1.add(&section.0, "`pushed` needs a `speed`, and no other kind takes one");
        }
        if let Some((key, why)) = fault.misfit() {
            section.1.add(&format!("{}.{key}", section.0), why);
        }
        let possible = possible_faults(&fault.source, config);
        if section.one_of("source", &fault.source, &sources) && !possible.contains(&fault.kind) {
            let kinds: Vec<_> = possible.iter().map(|kind| kind.state()).collect();
            let cause = format!("the faults of {} are {}", fault.source, kinds.join(", "));
            problems.add(&format!("faults[{index}].kind"), cause);
        }
    }
    expectations(&story.expect, problems);
}

fn route(order: &Order, config: &Config, mut section: Section<'_>) {
    section.each("follow", order.follow.as_flattened(), PLACE);
    section.within("noise", order.noise, 0.0..=*SPEED.end());
    if order.follow.len() == 1 {
        section.1.add(&format!("{}.follow", section.0), "a route has at least two points");
    }
    if let Some(profile) = &order.profile {
        let known: Vec<&str> = config.profiles.keys().map(String::as_str).collect();
        section.one_of("profile", profile, &known);
    }
}

fn relief(Relief { ramp, ditch, waves }: &Relief, mut section: Section<'_>) {
    section.one_shape(&[ramp.is_some(), ditch.is_some(), waves.is_some()], "ramp, ditch and waves");
    if let Some(ramp) = ramp {
        section.line("ramp", ramp.start, ramp.end);
        section.within("ramp.rise", ramp.rise, -1000.0..=1000.0);
        section.within("ramp.width", ramp.width, SIZE);
    }
    if let Some(ditch) = ditch {
        section.line("ditch", ditch.start, ditch.end);
        section.within("ditch.width", ditch.width, 0.05..=1000.0);
        section.within("ditch.depth", ditch.depth, SIZE);
    }
    if let Some(waves) = waves {
        section.within("waves.length", waves.length, 0.2..=10_000.0);
        section.within("waves.height", waves.height, 0.001..=waves.length.max(0.2));
    }
}

fn possible_faults(source: &str, config: &Config) -> &'static [FaultKind] {
    use FaultKind::{Dead, Frozen, Pressed, Pushed, Reset};
    match source {
        COMMAND => &[Dead],
        BASE => &[Pushed],
        ESTOP => &[Dead, Pressed, Reset],
        _ => (Channel::all(config).iter().find(|channel| channel.source == source))
            .map_or(&[Dead, Frozen], |channel| channel.device.faults()),
    }
}

fn sensor(name: &str, sensor: &Sensor, config: &Config, mut section: Section<'_>) {
    let (camera, lidar) = (config.cameras.get(name), config.lidars.get(name));
    let is_camera = camera.is_some();
    let (foreign, what): (&[&str], _) = match lidar.map(|lidar| lidar.kind) {
        Some(LidarKind::Scan) => (&["rows", "elevation"], "a scan"),
        Some(LidarKind::Range) => (&["rows", "elevation"], "a ranger"),
        Some(LidarKind::Cloud | LidarKind::Livox) => (&[], "a cloud"),
        None if is_camera => (&["bias", "elevation", "sweep"], "a camera"),
        None => (
            &["mount", "field_of_view", "columns", "rows", "range", "elevation", "sweep"],
            "the odometry",
        ),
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
    section.within("sweep", sensor.sweep, 0.0..=rate.map_or(0.0, f64::recip).min(LONGEST_SWEEP));
    if let Some([low, high]) = sensor.elevation {
        section.within("elevation", low, -1.5..=1.5);
        section.within("elevation", high, low.max(-1.5)..=1.5);
    }
    if let Some(mount) = sensor.mount {
        section.each("mount.xyz", &mount.xyz, -20.0..=20.0);
        section.each("mount.rpy", &mount.rpy, ANGLE);
    }
}

fn thing(thing: &Thing, mut section: Section<'_>) {
    let Thing { post, block, wall, row, .. } = thing;
    let shapes = [post.is_some(), block.is_some(), wall.is_some(), row.is_some()];
    section.one_shape(&shapes, "post, box, wall and row");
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
        section.line("wall", wall.start, wall.end);
    }
    if let Some(row) = row {
        section.each("row.start", &row.start, PLACE);
        section.within("row.step", row.step[0].hypot(row.step[1]), 0.05..=1000.0);
        section.within("row.radius", row.radius, 0.001..=10.0);
        section.within(
            "row.leaves.count",
            row.leaves.map(|leaves| leaves.count.into()),
            0.0..=50.0,
        );
        section.within("row.leaves.reach", row.leaves.map(|leaves| leaves.reach), 0.01..=10.0);
    }
    section.within("height", thing.height, SIZE);
    section.within("underside", thing.underside, 0.0..=thing.height.max(0.0));
    section.within("dust", thing.dust, SIZE);
    section.within("halts_at", thing.halts_at, 0.0..=1000.0);
    section.span(thing.from, thing.until);
    for (index, motion) in thing.moves.iter().enumerate() {
        let mut section = Section(format!("{}.moves[{index}]", section.0), section.1);
        section.span(motion.from, motion.until);
        section.each("velocity", &motion.velocity, SPEED);
    }
}

fn expectations(expect: &Expect, problems: &mut Problems) {
    let mut section = Section("expect".into(), problems);
    for (key, bounds, _) in expect.figures() {
        section.bounds(key, bounds);
    }
    for (index, stop) in expect.stops.iter().flatten().enumerate() {
        let mut section = Section(format!("expect.stops[{index}]"), problems);
        section.bounds("start", stop.start);
        section.bounds("end", stop.end);
        if let Some(kind) = &stop.kind {
            section.one_of("kind", kind, &["obstacle", "fault"]);
        }
    }
}
