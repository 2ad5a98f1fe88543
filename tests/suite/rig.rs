//! A suite with scripted sensors. The robot stands still whatever it is told, unless a test's
//! odometry says otherwise, so a test sees exactly what one situation permits.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};
use std::path::Path;

use safety_base::{Now, Stamp, Twist};
use safety_suite::{Config, Node, Runner, Start, Stop, Timeline, wire};
use safety_wire::{Command, Header, Message, Mode, Odometry, Pose, Scan, SuiteState};

pub const ROBOT: &str = include_str!("robot.yaml");
pub const BEAMS: usize = 1440;
const START: Stamp = Stamp(1_700_000_000_000_000_000);
const STEP: f64 = 0.01;

/// The example robot, with pieces of its text replaced and more text after it.
pub fn config(edits: &[(&str, &str)], more: &str) -> Config {
    Config::parse(&text(edits, more), Path::new("robot.yaml")).unwrap()
}

pub fn text(edits: &[(&str, &str)], more: &str) -> String {
    let edit = |text: String, &(from, to): &(&str, &str)| {
        assert!(text.contains(from), "{from}");
        text.replacen(from, to, 1)
    };
    edits.iter().fold(ROBOT.into(), edit) + more
}

type Maker = Box<dyn FnMut(Stamp) -> Option<Vec<u8>>>;

pub struct Rig {
    pub runner: Runner,
    pub config: Config,
    /// Each command to the base, and when.
    pub sent: Vec<(f64, Twist)>,
    /// The newest message on each of the suite's topics.
    pub published: BTreeMap<String, Vec<u8>>,
    pub rejected: usize,
    /// Seconds by which the ROS clock, and so every stamp, has been set forward.
    pub clock_step: Option<f64>,
    /// Each topic's period in steps, and its messages.
    feeds: BTreeMap<&'static str, (u32, Maker)>,
    timeline: Timeline,
    steps: u32,
}

impl Rig {
    /// At rest in a wide room, with no command.
    pub fn new(config: Config) -> Self {
        Self::start(config, Start::default())
    }

    pub fn start(config: Config, start: Start) -> Self {
        let nodes = wire(&config, &Start { now: Now::at(START), ..start });
        Self::of(config, nodes)
    }

    /// With one more node.
    pub fn beside(config: Config, more: impl FnOnce(&Config, Now) -> Node) -> Self {
        let mut nodes = wire(&config, &Start { now: Now::at(START), ..Start::default() });
        nodes.push(more(&config, Now::at(START)));
        Self::of(config, nodes)
    }

    fn of(config: Config, nodes: Vec<Node>) -> Self {
        let mut rig = Self {
            runner: Runner::new(nodes, START),
            config,
            sent: Vec::new(),
            published: BTreeMap::new(),
            rejected: 0,
            clock_step: None,
            feeds: BTreeMap::new(),
            timeline: Timeline::new(START),
            steps: 0,
        };
        rig.see(|_| 15.0);
        rig.feed("/odom", 0.05, |stamp| Some(odometry(stamp, Twist::ZERO)));
        rig
    }

    /// Past its start and its ramp, under a forward command.
    pub fn driving(config: Config, speed: f64) -> Self {
        let mut rig = Self::new(config);
        rig.command(speed, 0.0);
        assert_eq!(rig.run(5.0), forward(speed), "{}", rig.state().cause);
        rig
    }

    pub fn feed(
        &mut self,
        topic: &'static str,
        period: f64,
        make: impl FnMut(Stamp) -> Option<Vec<u8>> + 'static,
    ) {
        self.feeds.insert(topic, ((period / STEP).round() as u32, Box::new(make)));
    }

    pub fn repeat(&mut self, topic: &'static str, bytes: Vec<u8>) {
        self.feed(topic, 0.05, move |_| Some(bytes.clone()));
    }

    pub fn silence(&mut self, topic: &str) {
        self.feeds.remove(topic);
    }

    /// Scans all round, with this range at each angle.
    pub fn see(&mut self, range: impl Fn(f32) -> f32) {
        let mut ranges = ranges(range);
        self.feed("/scan", 0.1, move |stamp| {
            // The least noise, since a scan that repeats exactly while the robot moves is frozen.
            if let Some(range) = ranges.iter_mut().find(|range| range.is_normal()) {
                *range = f32::from_bits(range.to_bits() ^ 1);
            }
            Some(scan(stamp, &ranges).to_bytes())
        });
    }

    pub fn command(&mut self, x: f64, turn: f64) {
        self.command_twist(Twist::new(x, 0.0, turn));
    }

    pub fn command_twist(&mut self, twist: Twist) {
        let stamped = self.config.command.input.stamped;
        self.feed("/cmd_vel_in", 0.05, move |stamp| Some(command(stamped.then_some(stamp), twist)));
    }

    /// Lets time pass, and returns the last command to the base.
    pub fn run(&mut self, seconds: f64) -> Twist {
        for _ in 0..(seconds / STEP).round() as u32 {
            let now = self.runner.time();
            self.clock_step.iter().for_each(|&step| self.runner.set_clock(now + step));
            let ros = self.runner.now().ros;
            for (topic, (period, make)) in &mut self.feeds {
                if let Some(bytes) = self.steps.is_multiple_of(*period).then(|| make(ros)).flatten()
                {
                    self.rejected += usize::from(self.runner.deliver(topic, &bytes).is_err());
                }
            }
            self.steps += 1;
            self.runner.advance(now + STEP, |message| {
                self.timeline.observe(message);
                self.published.insert(message.topic.into(), message.bytes.into());
                if message.topic == "/cmd_vel" {
                    let command =
                        Command::decode(message.bytes, self.config.command.output.stamped).unwrap();
                    assert!(command.header.is_none_or(|header| header.stamp == message.time));
                    self.sent.push((message.time - START, command.twist));
                }
            });
        }
        self.sent.last().map_or(Twist::ZERO, |&(_, twist)| twist)
    }

    /// Seconds until the command to the base is zero.
    pub fn time_to_zero(&mut self) -> f64 {
        let steps = (1..1000).find(|_| self.run(STEP) == Twist::ZERO);
        f64::from(steps.expect("it never stopped")) * STEP
    }

    pub fn state(&self) -> &SuiteState {
        self.timeline.state()
    }

    pub fn stops(&self) -> Vec<Stop> {
        self.timeline.summary(self.runner.time()).stops
    }

    #[track_caller]
    pub fn assert_cause(&self, mode: Mode, check: &str, words: &str) {
        let state = self.state();
        assert_eq!(
            (state.mode, &*format!("{}.{}", state.source, state.check)),
            (mode, check),
            "{}",
            state.cause
        );
        assert!(state.cause.contains(words), "{}", state.cause);
        assert!(!mode.is_stopped() || self.sent.last().unwrap().1 == Twist::ZERO);
    }

    #[track_caller]
    pub fn assert_never_stopped(&self) {
        assert_eq!(
            self.stops().iter().map(|stop| stop.kind).collect::<Vec<_>>(),
            ["startup"],
            "{:?}",
            self.stops()
        );
    }
}

pub fn forward(speed: f64) -> Twist {
    Twist::new(speed, 0.0, 0.0)
}

pub fn header(stamp: Stamp) -> Header<'static> {
    Header { stamp, frame: "laser" }
}

pub fn command(stamp: Option<Stamp>, twist: Twist) -> Vec<u8> {
    Command { header: stamp.map(header), twist }.encode(&mut Vec::new()).into()
}

pub fn odometry(stamp: Stamp, twist: Twist) -> Vec<u8> {
    Odometry {
        header: Header { stamp, frame: "odom" },
        child_frame: "base_link",
        pose: Pose::default(),
        twist,
    }
    .to_bytes()
}

pub fn ranges(range: impl Fn(f32) -> f32) -> Vec<f32> {
    (0..BEAMS).map(|beam| range(-PI + TAU * beam as f32 / BEAMS as f32)).collect()
}

pub fn scan(stamp: Stamp, ranges: &[f32]) -> Scan<'_> {
    Scan {
        header: header(stamp),
        angle_min: -PI,
        angle_increment: TAU / ranges.len() as f32,
        time_increment: 0.0,
        scan_time: 0.1,
        range_min: 0.1,
        range_max: 20.0,
        ranges: ranges.into(),
    }
}

/// The range to an endless wall that is nearest at `bearing`, in the wide room.
pub fn wall(bearing: f32, distance: f32) -> impl Fn(f32) -> f32 + Copy {
    move |angle| distance / (angle - bearing).cos().max(distance / 15.0)
}

/// The range to a post of 7 cm, in the wide room.
pub fn post(x: f32, y: f32) -> impl Fn(f32) -> f32 + Copy {
    move |angle| {
        let (along, across) =
            (x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin());
        let half_chord = (0.035f32.powi(2) - across * across).sqrt();
        if along > 0.0 && half_chord >= 0.0 { along - half_chord } else { 15.0 }
    }
}
