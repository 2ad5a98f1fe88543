//! `spec_monitor` and `stream_node`.

use std::path::Path;

use safety_bag::Bag;
use safety_base::{Level, Twist};
use safety_onboard::black_box;
use safety_suite::{Config, ConfigError, Start, wire};
use safety_wire::{Bool, Command, Header, Message, Mode, Odometry, Pose, Reader, Writer};

use crate::rig::*;

const TOOL: &str = "
messages:
  farm/msg/Tool: |
    string name
    float32 load  # of its rating
    bool lifted
specs:
  signals:
    load: {topic: /tool, type: farm/Tool, field: load, timeout: 0.4}
    lifted: {topic: /tool, field: lifted, type: farm/Tool, timeout: 0.4}
  formulas:
    relief: always(load > 1 implies (load < 2 until[0,1s] lifted))
";
const APPROACH: &str = "
streams:
  wall:
    program: approach.zls
    rate: 10
    while: {topic: /docking, type: std_msgs/Bool, field: data, timeout: .inf, when_silent: 0}
    get:
      vel: {topic: /odom, field: twist.twist.linear.x, tolerance: 0.01}
      dist: {topic: /gap, type: std_msgs/Float64, field: data, timeout: 0.3, tolerance: 0.1}
    set:
      brake: {topic: /brake, type: std_msgs/Float64, field: data}
";

fn load(more: &str) -> Result<Config, ConfigError> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../config/examples/robot.yaml");
    Config::parse(&text(&[], more), &path)
}

fn tool(load: f32, lifted: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    Writer::new(&mut bytes).str("hoe").f32(load).bool(lifted);
    bytes
}

fn number(value: f64) -> Vec<u8> {
    let mut bytes = Vec::new();
    Writer::new(&mut bytes).f64(value);
    bytes
}

fn working(more: &str) -> Rig {
    let mut rig = Rig::new(config(&[], &format!("{TOOL}{more}")));
    rig.command(0.5, 0.0);
    rig.run(0.3);
    let unheard = rig.state().checks.iter().find(|check| check.source == "specs").unwrap();
    assert_eq!(unheard.level, Level::Unchecked);
    rig.repeat("/tool", tool(0.25, false));
    assert_eq!(rig.run(5.0), forward(0.5));
    rig
}

#[test]
fn a_formula_stops_the_robot_once_it_is_certainly_violated() {
    let mut rig = working("");
    let check = rig.state().checks.iter().find(|check| check.source == "specs").unwrap();
    assert_eq!((check.level, check.value), (Level::Ok, 0.75));
    for (load, lifted) in [(1.5, false), (1.5, true), (0.5, false), (0.5, false)] {
        rig.repeat("/tool", tool(load, lifted));
        rig.run(0.9);
    }
    rig.assert_never_stopped();
    for (load, within) in [(1.5, 1.0..1.08), (2.5, 0.0..0.08)] {
        rig.repeat("/tool", tool(load, false));
        let time = rig.time_to_zero();
        assert!(within.contains(&time), "{time}");
        rig.assert_cause(Mode::Stop, "specs.relief", "violated");
        rig.repeat("/tool", tool(0.5, true));
        assert_eq!(rig.run(6.0), forward(0.5));
    }
}

#[test]
fn silence_bad_messages_and_a_dead_monitor_are_verdicts() {
    let mut rig = working("");
    rig.silence("/tool");
    assert!((0.3..0.45).contains(&rig.time_to_zero()));
    rig.assert_cause(Mode::Stop, "specs.relief", "on /tool");
    for (bytes, words) in
        [(tool(f32::NAN, false), "not a number"), (Bool(true).to_bytes(), "ends at")]
    {
        let mut rig = working("");
        rig.repeat("/tool", bytes);
        assert!(rig.time_to_zero() < 0.08);
        rig.assert_cause(Mode::Stop, "specs.relief", words);
    }
    let mut rig = working("");
    rig.runner.freeze("spec_monitor", true);
    assert!(rig.time_to_zero() < 0.33);
    rig.assert_cause(Mode::Stop, "spec_monitor.link", "");
}

#[test]
fn a_clip_with_the_users_own_type_replays_with_its_stop() {
    let folder = tempfile::tempdir().unwrap();
    let recorder = |config: &_, now| black_box::node(config, folder.path().into(), now);
    let mut rig = Rig::beside(config(&[], TOOL), recorder);
    for (load, seconds) in [(0.5, 20.0), (3.0, 6.0)] {
        rig.repeat("/tool", tool(load, false));
        rig.run(seconds);
    }
    drop(rig);
    let clip = std::fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    let outcome = safety_evaluate::replay(&Bag::open(&clip).unwrap(), &clip, None);
    let stop = outcome.summary.stops.last().unwrap();
    assert!(stop.check == "relief" && stop.cause.contains("violated"), "{outcome:?}");
}

#[test]
fn a_formula_takes_a_reaction_and_reads_the_suites_own_signals() {
    let mut rig = working("decision: {slow_speed: 0.2, reactions: {specs.relief: {bad: slow}}}");
    rig.repeat("/tool", tool(3.0, false));
    rig.run(1.0);
    rig.assert_cause(Mode::Slow, "specs.relief", "violated");

    let specs = "specs:
      signals: {asked: {topic: cmd_vel_in, field: linear.x}}
      formulas:
        sane: front.timeout < 1 and speed_limit >= 0 and abs(speed) + abs(turn_rate) < 1
        brief: not historically[0,2s](mode.run and asked > 0.6)";
    let mut rig = Rig::new(config(&[], specs));
    rig.run(5.0);
    assert_eq!(rig.state().mode, Mode::Idle, "{}", rig.state().cause);
    rig.command(0.5, 0.0);
    assert_eq!(rig.run(5.0), forward(0.5));
    rig.command(0.7, 0.0);
    assert!((2.0..2.5).contains(&rig.time_to_zero()));
    rig.assert_cause(Mode::Stop, "specs.brief", "violated");
}

/// Drives at a wall at 0.8 m/s, with a planner that obeys `brake` by the share `grip`. The program
/// takes over 5 m before it. Gives the gap at rest.
fn approach(section: &str, grip: f64) -> (Rig, f64) {
    let mut rig = Rig::new(load(section).unwrap());
    let (mut gap, mut wanted, mut speed) = (9.0, 0.8, 0.0);
    rig.silence("/odom");
    for _ in 0..2000 {
        let now = rig.runner.time();
        let pose = Pose::from_xyz_rpy([9.0 - gap, 0.0, 0.0], [0.0; 3]);
        let (header, child_frame) = (Header { stamp: now, frame: "odom" }, "base_link");
        let odometry = Odometry { header, child_frame, pose, twist: forward(speed) };
        for (topic, bytes) in [
            ("/odom", odometry.to_bytes()),
            ("/gap", number(gap)),
            ("/docking", Bool(gap <= 5.0).to_bytes()),
            ("/cmd_vel_in", command(None, forward(wanted))),
        ] {
            rig.runner.deliver(topic, &bytes).unwrap();
        }
        speed = rig.run(0.01).x;
        gap -= 0.01 * speed;
        let brake = rig.published.get("/brake").map(|it| Reader::new(it).unwrap().f64().unwrap());
        wanted = (wanted + 0.01 * grip * brake.unwrap_or(0.0)).max(0.0);
        if gap < 5.0 && speed == 0.0 {
            break;
        }
    }
    (rig, gap)
}

#[test]
fn a_program_stops_the_robot_before_a_wall_that_the_suite_does_not_see() {
    let paper = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/papers/marvelus-fig6.zls");
    let mut programs = vec![APPROACH.to_string()];
    match Path::new(paper).exists() {
        // It acts on each reading a step later, so its model is off by a step's braking.
        true => programs.push(APPROACH.replace("approach.zls", paper).replace("0.01", "0.02")),
        false => println!("skipped: ../shared is absent"),
    }
    for program in programs {
        let (rig, gap) = approach(&program, 1.0);
        println!("at rest {gap:.3} m before the wall");
        assert!((0.3..0.8).contains(&gap), "{program}: {gap}, {}", rig.state().cause);
        rig.assert_never_stopped();
    }
}

#[test]
fn a_brake_weaker_than_its_model_is_a_stop() {
    let (rig, gap) = approach(APPROACH, 0.3);
    rig.assert_cause(Mode::Stop, "wall.models", "vel");
    assert!(gap > 1.5, "{gap}");
}

#[test]
fn a_program_writes_only_on_fresh_input_and_its_assumptions_are_watched() {
    let folder = tempfile::tempdir().unwrap();
    let program = r#"let param gain : float
        let node follow (gap : {g : float | g < 9.}) =
          let rec n = 0. fby n +. 1. in
          robot_str ("v", gain /. gap); robot_str ("n", n); n"#;
    std::fs::write(folder.path().join("follow.zls"), program).unwrap();
    let section = "streams:
      follow:
        program: follow.zls
        rate: 20
        parameters: {gain: 1.5}
        get: {gap: {topic: /gap, type: std_msgs/Float64, field: data, timeout: 0.2}}
        set:
          v: {topic: /out, type: geometry_msgs/TwistStamped, field: twist.linear.x}
          n: {topic: /out, type: geometry_msgs/TwistStamped, field: twist.angular.z}";
    let config = Config::parse(&text(&[], section), &folder.path().join("robot.yaml")).unwrap();
    let shadow = wire(&config, &Start { shadow: true, ..Start::default() });
    assert!(shadow.iter().flat_map(|node| &node.outputs).all(|output| output.topic != "/out"));
    let mut rig = Rig::new(config);
    rig.command(0.5, 0.0);
    let drive = |rig: &mut Rig, gap: Option<f64>, seconds| {
        rig.feed("/gap", 0.05, move |_| gap.map(number));
        rig.run(0.3);
        rig.published.clear();
        rig.run(seconds);
        rig.published.get("/out").map(|bytes| {
            let command = Command::decode(bytes, true).unwrap();
            assert!(rig.runner.time() - command.header.unwrap().stamp < 0.06);
            command.twist
        })
    };
    assert_eq!(drive(&mut rig, Some(3.0), 4.7), Some(Twist::new(0.5, 0.0, 99.0)));
    assert_eq!(rig.state().mode, Mode::Run);
    assert_eq!(drive(&mut rig, None, 0.7), None);
    rig.assert_cause(Mode::Stop, "follow.inputs", "no `gap` on /gap");
    assert_eq!(drive(&mut rig, Some(6.0), 4.7), Some(Twist::new(0.25, 0.0, 99.0)));
    assert_eq!(drive(&mut rig, Some(0.0), 0.7), None);
    rig.assert_cause(Mode::Stop, "follow.outputs", "not a finite number");
    drive(&mut rig, Some(10.0), 0.7);
    rig.assert_cause(Mode::Stop, "follow.assumptions", "does not hold");
}

#[test]
fn mistakes_are_found_when_the_configuration_loads() {
    for (section, from, to, words) in [
        (TOOL, "field: load", "field: lod", "signals.load.field: there is no field `lod`"),
        (TOOL, "farm/msg/Tool", "farm/msg/Hoe", "the fields of farm/Tool are not known"),
        (TOOL, ", timeout: 0.4", "", "signals.load.timeout: missing"),
        (TOOL, "topic: /tool", "topic: /odom", "/odom is nav_msgs/msg/Odometry"),
        (TOOL, "load > 1", "laod > 1", "the nearest known one is `load`"),
        (TOOL, "[0,1s]", "", "give it bounds"),
        (APPROACH, ", tolerance: 0.01", "", "get.vel.tolerance: missing"),
        (APPROACH, "vel:", "speed:", "get.vel: missing"),
        (APPROACH, "/brake", "/cmd_vel", "only the suite writes"),
        (APPROACH, "wall:", "front:", "choose another"),
        (APPROACH, "approach.zls", "none.zls", "none.zls"),
    ] {
        let error = load(&section.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(error.contains(words), "{words}: {error}");
    }
}
