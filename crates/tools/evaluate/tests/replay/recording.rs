//! Builds a bag of a robot that drives straight ahead, and reads its replay.

use std::f32::consts::{PI, TAU};
use std::ops::Range;
use std::path::Path;

use safety_bag::{Bag, BagWriter};
use safety_base::{Stamp, Twist};
use safety_evaluate::{Outcome, Replay, Setup};
use safety_suite::{Config, Stop};
use safety_wire::{Command, Header, Image, Message, Odometry, Pose, Scan, Transform, Transforms};

/// The log time of a bag's first message.
pub const START: Stamp = Stamp(1_700_000_000_000_000_000);
pub const WHOLE: Range<f64> = 0.0..20.0;
pub const SPEED: f64 = 0.5;
const BEAMS: usize = 720;

pub const CONFIG: &str = "
robot:
  drive: differential
  footprint: [[0.3, 0.2], [0.3, -0.2], [-0.3, -0.2], [-0.3, 0.2]]
  height: 0.5
  ground: 0.0
  max_speed: 1.0
  max_turn_rate: 1.0
  braking: 1.0
  holds_curvature: true
  speed_error: 0.02
  actuation_delay: 0.1
  command_timeout: 0.3
command: {input: {topic: cmd_vel_in}, output: {topic: cmd_vel}}
odometry: {topic: odom, rate: 10, speed_error: 0.02}
lidars:
  front: {topic: scan, type: scan, rate: 10, range_error: 0.03}
";

#[derive(Default)]
pub struct Recording(pub Vec<Row>);

pub struct Row {
    pub topic: String,
    pub type_name: &'static str,
    pub time: Stamp,
    pub bytes: Vec<u8>,
}

impl Recording {
    /// Odometry, a mounted lidar with walls 5 m off, and no command.
    pub fn drive() -> Self {
        Self::default().odometry().mount("laser", 0.0).scans("/scan", "laser", |_, _| 5.0)
    }

    pub fn one(mut self, topic: &str, type_name: &'static str, at: f64, bytes: Vec<u8>) -> Self {
        self.0.push(Row { topic: topic.into(), type_name, time: START + at, bytes });
        self
    }

    /// Ten messages a second, each made from its seconds since the start.
    pub fn stream(
        self,
        topic: &str,
        type_name: &'static str,
        mut make: impl FnMut(f64) -> Vec<u8>,
    ) -> Self {
        let times = (0..=(WHOLE.end * 10.0) as u32).map(|tick| f64::from(tick) / 10.0);
        times.fold(self, |bag, at| bag.one(topic, type_name, at, make(at)))
    }

    pub fn odometry(self) -> Self {
        self.stream("/odom", Odometry::TYPE, |at| {
            let pose = Pose::from_xyz_rpy([SPEED * at, 0.0, 0.0], [0.0; 3]);
            let twist = Twist::new(SPEED, 0.0, 0.0);
            Odometry { header: header(at, "odom"), child_frame: "base_link", pose, twist }
                .to_bytes()
        })
    }

    pub fn mount(self, child_frame: &str, at: f64) -> Self {
        let pose = Pose::from_xyz_rpy([0.1, 0.0, 0.3], [0.0; 3]);
        let transform = Transform { header: header(at, "base_link"), child_frame, pose };
        self.one("/tf_static", Transforms::TYPE, at, Transforms(vec![transform]).to_bytes())
    }

    /// `range` takes the time and the beam's angle.
    pub fn scans(self, topic: &str, frame: &str, range: impl Fn(f64, f32) -> f32) -> Self {
        self.stream(topic, Scan::TYPE, |at| {
            let step = TAU / BEAMS as f32;
            // A scan without noise would be frozen, since the robot moves.
            let noise = 1.0 + 1e-4 * at.sin() as f32;
            let ranges: Vec<_> =
                (0..BEAMS).map(|beam| noise * range(at, beam as f32 * step - PI)).collect();
            let scan = Scan {
                header: header(at, frame),
                angle_min: -PI,
                angle_increment: step,
                time_increment: 0.0,
                scan_time: 0.1,
                range_min: 0.05,
                range_max: 10.0,
                ranges: ranges[..].into(),
            };
            scan.to_bytes()
        })
    }

    pub fn commands(self, topic: &str, stamped: bool, speed: impl Fn(f64) -> f64) -> Self {
        self.stream(topic, Command::type_name(stamped), |at| {
            let (header, twist) =
                (stamped.then(|| header(at, "")), Twist::new(speed(at), 0.0, 0.0));
            Command { header, twist }.encode(&mut Vec::new()).to_vec()
        })
    }

    /// Random patches of grey, and black during `dark`.
    pub fn images(self, topic: &str, frame: &str, dark: Range<f64>) -> Self {
        let mut random = fastrand::Rng::with_seed(topic.len() as u64);
        self.stream(topic, Image::TYPE, |at| {
            let patches: Vec<u8> = (0..16 * 12).map(|_| random.u8(30..220)).collect();
            let pixel = |index: usize| patches[index / 128 / 8 * 16 + index % 128 / 8];
            let pixels =
                (0..128 * 96).map(|index| if dark.contains(&at) { 0 } else { pixel(index) });
            let (header, data) = (header(at, frame), &pixels.collect::<Vec<_>>());
            let (height, width, encoding) = (96, 128, "mono8");
            Image { header, height, width, encoding, big_endian: false, step: width, data }
                .to_bytes()
        })
    }

    pub fn without(mut self, topic: &str, during: Range<f64>) -> Self {
        self.0.retain(|row| row.topic != topic || !during.contains(&(row.time - START)));
        self
    }

    /// Changes each log time, given in seconds since the start, and no stamp.
    pub fn logged(mut self, at: impl Fn(f64) -> f64) -> Self {
        self.0.iter_mut().for_each(|row| row.time = START + at(row.time - START));
        self
    }

    pub fn open<T>(mut self, read: impl FnOnce(&Bag, &Path) -> T) -> T {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("bag");
        let mut writer = BagWriter::create(&path).unwrap();
        self.0.sort_by_key(|row| row.time);
        for Row { topic, type_name, time, bytes } in self.0 {
            let topic = writer.add_topic(&topic, type_name, false).unwrap();
            writer.write(topic, time, &bytes).unwrap();
        }
        writer.finish().unwrap();
        read(&Bag::open(&path).unwrap(), &path)
    }

    pub fn replay(self, config: Option<&str>) -> Outcome {
        let config = config.map(|text| Config::parse(text, Path::new("robot.yaml")).unwrap());
        self.open(|bag, path| safety_evaluate::replay(bag, path, config.as_ref()))
    }

    /// Replays it as `replay` says, but with this configuration.
    pub fn replay_with(self, config: &str, replay: Replay) -> Outcome {
        self.open(|_, path| {
            let file = path.join("robot.yaml");
            std::fs::write(&file, config).unwrap();
            let setup = Setup::new(Some(&file), Vec::new()).unwrap();
            Replay { setup, ..replay }.evaluate(path, None, &|_| {}).unwrap().outcome
        })
    }
}

pub fn header(at: f64, frame: &str) -> Header<'_> {
    Header { stamp: START + at, frame }
}

/// Something stands right ahead from 10 s to 12 s.
pub fn visitor(at: f64, angle: f32) -> f32 {
    if (10.0..12.0).contains(&at) && angle.abs() < 0.5 { 0.1 } else { 5.0 }
}

/// The stops of a replay that got going within three seconds.
#[track_caller]
pub fn later_stops(outcome: &Outcome) -> &[Stop] {
    let (first, later) = outcome.summary.stops.split_first().expect("no startup");
    assert!(first.kind == "startup" && first.end_s < 3.0, "{outcome:#?}");
    later
}

/// Checks that there is one stop after the start, of this kind and source, and beginning then.
#[track_caller]
pub fn assert_one_stop(outcome: &Outcome, kind: &str, source: &str, start: Range<f64>) {
    let [stop] = later_stops(outcome) else { panic!("{outcome:#?}") };
    assert!(
        stop.kind == kind && stop.source == source && start.contains(&stop.start_s),
        "{stop:?}"
    );
}

#[track_caller]
pub fn assert_says(lines: &[String], words: &str) {
    assert!(lines.iter().any(|line| line.contains(words)), "no {words:?} in {lines:#?}");
}

pub fn used(outcome: &Outcome) -> Vec<&str> {
    outcome.topics.iter().filter(|topic| topic.used).map(|topic| &*topic.name).collect()
}

/// The key that a line of a draft leaves blank, with its indent.
pub fn blank(line: &str) -> Option<&str> {
    Some(line.split_once(":  ")?.0)
}

/// A draft with some value in each blank.
pub fn filled(draft: &str) -> Config {
    let lines = draft.lines().map(|line| match blank(line) {
        Some(key) if key.ends_with("drive") => format!("{key}: differential\n"),
        Some(key) if key.ends_with("footprint") => format!("{key}: [[1, 0], [-1, 1], [-1, -1]]\n"),
        Some(key) if key.ends_with("curvature") => format!("{key}: false\n"),
        Some(key) if key.ends_with("ground") => format!("{key}: 0\n"),
        Some(key) if key.ends_with("topic") => format!("{key}: blank\n"),
        Some(key) => format!("{key}: 0.3\n"),
        None => format!("{line}\n"),
    });
    Config::parse(&lines.collect::<String>(), Path::new("draft")).unwrap()
}
