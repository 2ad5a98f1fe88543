//! Runs of messages, through the suite's nodes and through a replay. An input is a list of records:
//! a byte for the topic, one for the milliseconds since the last, two for the length, and the bytes.

use std::path::Path;
use std::sync::LazyLock;

use safety_bag::{Bag, BagWriter};
use safety_base::{Now, Stamp, Twist};
use safety_evaluate::{Braking, BrakingTopics};
use safety_suite::{Config, Runner, Start, wire};
use safety_wire::*;

const START: Stamp = Stamp(1_700_000_000_000_000_000);
const TOPICS: [(&str, &str); 10] = [
    ("/tf_static", Transforms::TYPE),
    ("/odom", Odometry::TYPE),
    ("/scan", Scan::TYPE),
    ("/points", Cloud::TYPE),
    ("/sonar", Range::TYPE),
    ("/image", Image::TYPE),
    ("/cmd_vel_in", Command::type_name(false)),
    ("/cmd_vel", Command::type_name(false)),
    ("/shape", Outline::type_name(false)),
    ("/safety/estop", Bool::TYPE),
];

/// It moves off soon, so that short inputs reach the envelope.
pub const ROBOT: &str = "
robot: {drive: omni, radius: 0.3, height: 1, ground: 0, max_speed: 1, max_turn_rate: 1, braking: 1,
        holds_curvature: false, speed_error: 0.02, actuation_delay: 0, command_timeout: 0.1,
        footprint_topic: {topic: shape}}
command: {input: {topic: cmd_vel_in}, output: {topic: cmd_vel}}
decision: {resume_after: 0}
";
pub const SENSORS: &str = "
odometry: {topic: odom, rate: 10, speed_error: 0.02, stamps: arrival}
lidars:
  a: {topic: scan, type: scan, rate: 10, range_error: 0.02, stamps: arrival, stamp_offset: 0}
  b: {topic: points, type: cloud, rate: 10, range_error: 0.02, stamps: arrival, stamp_offset: 0}
  c: {topic: sonar, type: range, rate: 10, range_error: 0.02}
";

pub const E2E: &str = "
e2e:
  protect:
    p: {from: plain, to: sent, type: std_msgs/msg/Bool, data_id: 1}
    q: {from: frames, to: to_bus, can: {id: 1}, profile: 5, data_id: 2}
  check:
    r: {from: sealed, to: opened, type: std_msgs/msg/Bool, data_id: 3, rate: 10}
    s: {from: bus, to: valid, can: {id: 1, length: 8}, profile: 11, data_id: 4, rate: 10}
";

fn records(mut input: &[u8]) -> impl Iterator<Item = (usize, Stamp, &[u8])> {
    let mut time = START;
    std::iter::from_fn(move || {
        let &[topic, wait, low, high] = input.split_off(..4)? else { return None };
        time = time + f64::from(wait) / 1000.0;
        let bytes = input.split_off(..usize::from(u16::from_le_bytes([low, high])))?;
        Some((usize::from(topic) % TOPICS.len(), time, bytes))
    })
}

/// Whatever comes in, what goes to the base is a command within the robot's limits.
pub fn deliver(input: &[u8]) {
    static PARSED: LazyLock<Config> = LazyLock::new(|| {
        Config::parse(&[ROBOT, SENSORS].concat(), Path::new("robot.yaml")).unwrap()
    });
    let start = Start { now: Now::at(START), ..Start::default() };
    let mut runner = Runner::new(wire(&PARSED, &start), START);
    for (topic, time, bytes) in records(input) {
        runner.advance(time, |message| {
            if message.topic == "/cmd_vel" {
                let twist = Command::decode(message.bytes, false).unwrap().twist;
                assert!(twist.speed() <= 1.001 && twist.turn.abs() <= 1.001, "{twist:?}");
            }
        });
        if runner.expects(TOPICS[topic].0).is_some() {
            _ = runner.deliver(TOPICS[topic].0, bytes);
        }
    }
}

pub fn protect(input: &[u8]) {
    static PARSED: LazyLock<Config> = LazyLock::new(|| {
        Config::parse(&[ROBOT, SENSORS, E2E].concat(), Path::new("robot.yaml")).unwrap()
    });
    let start = Start { now: Now::at(START), ..Start::default() };
    let mut runner = Runner::new(wire(&PARSED, &start), START);
    for (topic, time, bytes) in records(input) {
        runner.advance(time, |_| ());
        _ = runner.deliver(["/plain", "/frames", "/sealed", "/bus"][topic % 4], bytes);
    }
}

pub fn e2e_seeds() -> Vec<Vec<u8>> {
    let mut frame = Header { stamp: START, frame: "" }.to_bytes();
    // Padding, the identifier, three flags, the length and the data.
    frame.extend([0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 8].into_iter().chain(0..8));
    let messages = [Bool(true).to_bytes(), frame.clone(), Protected(&[0; 40]).to_bytes(), frame];
    vec![(0..).zip(messages).flat_map(|(topic, bytes)| record(topic, 10, bytes)).collect()]
}

fn record(topic: u8, wait: u8, bytes: Vec<u8>) -> impl Iterator<Item = u8> {
    [topic, wait].into_iter().chain((bytes.len() as u16).to_le_bytes()).chain(bytes)
}

pub fn replay(input: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = BagWriter::create(folder.path().join("run").as_path()).unwrap();
    let topics = TOPICS.map(|(name, type_name)| writer.add_topic(name, type_name, false).unwrap());
    records(input)
        .for_each(|(topic, time, bytes)| writer.write(topics[topic], time, bytes).unwrap());
    writer.finish().unwrap();
    let bag = Bag::open(&folder.path().join("run")).unwrap();
    safety_evaluate::init(&bag);
    let mut braking = Braking::default();
    braking.add("run", &bag, &BrakingTopics::default()).unwrap();
    braking.finish().to_string();
    let outcome = safety_evaluate::replay(&bag, folder.path(), None);
    assert!(outcome.error.is_none_or(|why| !why.contains("no valid configuration")));
}

/// A sound message for each topic, so many tenths of a second into a drive.
pub fn samples(tick: u8) -> [Vec<u8>; TOPICS.len()] {
    let at = f64::from(tick) / 10.0;
    let header = |frame| Header { stamp: START + at, frame };
    let pose = |x, z| Pose::from_xyz_rpy([x, 0.0, z], [0.0; 3]);
    let mount =
        |child_frame| Transform { header: header("base_link"), child_frame, pose: pose(0.0, 0.3) };
    let twist = Twist::new(0.2, 0.0, 0.0);
    let far = 2.0 - 0.2 * at as f32;
    let ranges = [far; 12];
    let scan = Scan {
        header: header("laser"),
        angle_min: -0.06,
        angle_increment: 0.01,
        time_increment: 0.001,
        scan_time: 0.1,
        range_min: 0.1,
        range_max: 10.0,
        ranges: ranges[..].into(),
    };
    let points = [0.0, 0.1, -0.1, -0.3].map(|side| [far, side, side, 0.01]);
    let (field_of_view, min_range, max_range) = (0.3, 0.1, 4.0);
    let data: Vec<_> = (0..144u8).map(|index| index.wrapping_mul(37) ^ tick).collect();
    let (height, width, encoding, big_endian) = (12, 12, "mono8", false);
    let command = Command { header: None, twist }.encode(&mut Vec::new()).to_vec();
    let corners = [[0.4, 0.0, 0.0], [-0.3, 0.3, 0.0], [-0.3, -0.3, 0.0]].map(Into::into).into();
    [
        Transforms(["laser", "dome", "sonar"].map(mount).into()).to_bytes(),
        Odometry {
            header: header("odom"),
            child_frame: "base_link",
            pose: pose(0.2 * at, 0.0),
            twist,
        }
        .to_bytes(),
        scan.to_bytes(),
        Cloud::timed(header("dome"), &points).to_bytes(),
        Range { header: header("sonar"), field_of_view, min_range, max_range, range: far }
            .to_bytes(),
        Image {
            header: header("eye"),
            height,
            width,
            encoding,
            big_endian,
            step: width,
            data: &data,
        }
        .to_bytes(),
        command.clone(),
        command,
        Outline { header: None, corners }.to_bytes(),
        Bool(false).to_bytes(),
    ]
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut input = Vec::new();
    for tick in 0..5 {
        // The transforms come once. A camera is slow to start, and has a target of its own.
        let messages = (0..).zip(samples(tick)).skip(usize::from(tick > 0));
        for (topic, bytes) in messages.filter(|(topic, _)| TOPICS[*topic as usize].1 != Image::TYPE)
        {
            input.extend(record(topic, if topic == 1 && tick > 0 { 100 } else { 0 }, bytes));
        }
    }
    vec![input]
}
