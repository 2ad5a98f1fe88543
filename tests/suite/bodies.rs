//! Robots of every shape and drive, with sensors of every kind, on the move.

use std::f32::consts::FRAC_PI_2;

use safety_base::{Header, Stamp, Twist};
use safety_wire::{Cloud, Message, Mode, Outline, Pose, Range, Scan, Transform, Transforms};

use crate::field::odometry_at;
use crate::rig::*;

const FOOTPRINT: &str = "footprint: [[0.5, 0.35], [0.5, -0.35], [-0.5, -0.35], [-0.5, 0.35]]";
const MOUNT: &str = "mount: {xyz: [0.0, 0.0, 0.3], rpy: [0, 0, 0]}";

fn place(rig: &mut Rig, child_frame: &str, yaw: f64) {
    let pose = Pose::from_xyz_rpy([0.0, 0.0, 0.3], [0.0, 0.0, yaw]);
    let transform =
        Transform { header: Header { stamp: Stamp(0), frame: "base_link" }, child_frame, pose };
    rig.runner.deliver("/tf_static", &Transforms(vec![transform]).to_bytes()).unwrap();
}

// Verifies: R3
#[test]
fn a_long_robot_brakes_its_spin_for_a_post_and_an_omnidirectional_one_its_slide_for_a_wall() {
    let long = (FOOTPRINT, "footprint: [[1.5, 0.3], [1.5, -0.3], [-1.5, -0.3], [-1.5, 0.3]]");
    let sideways = Twist::new(0.0, 1.0, 0.0);
    type Scene = fn(f32) -> f32;
    let cases: [(_, Scene, Scene, _); 2] = [
        (long, |a| post(1.0, 1.4)(a), |a| post(1.0, 0.9)(a), Twist::new(0.0, 0.0, 1.0)),
        (("differential", "omni"), |a| wall(0.0, 0.8)(a), |a| wall(FRAC_PI_2, 0.9)(a), sideways),
    ];
    for (edit, outside, inside, command) in cases {
        let mut rig = Rig::new(config(&[edit], ""));
        rig.command_twist(command);
        rig.see(outside);
        assert_eq!(rig.run(5.0), command);
        rig.see(inside);
        assert_eq!(rig.run(0.01), Twist::ZERO);
        assert!(rig.run(6.0).pace(1.0) < 0.35);
    }
}

#[test]
fn a_round_robot_turns_on_the_spot_beside_a_wall() {
    let mut rig = Rig::new(config(&[(FOOTPRINT, "radius: 0.3")], ""));
    rig.see(wall(0.0, 0.4));
    rig.command(0.0, 1.0);
    assert_eq!(rig.run(4.0).turn, 1.0);
    rig.command(0.2, 0.0);
    assert_eq!(rig.run(1.0), Twist::ZERO);
}

// Verifies: R3
#[test]
fn an_ackermann_robot_is_checked_on_the_arc_that_it_can_steer() {
    let speed = |drive: &str, command| {
        let mut rig = Rig::new(config(
            &[("differential", drive), ("holds_curvature: false", "holds_curvature: true")],
            "",
        ));
        rig.see(post(1.5, 0.2));
        rig.command_twist(command);
        rig.run(4.0)
    };
    let tight = Twist::new(0.5, 0.0, 1.2);
    assert_eq!(speed("ackermann\n  min_turn_radius: 0.4", tight), tight);
    assert!(speed("ackermann", tight).x < 0.3);
    assert!(speed("ackermann\n  min_turn_radius: 3", tight).x < 0.3);
    assert_eq!(speed("ackermann", Twist::new(0.0, 0.0, 1.0)), Twist::ZERO);
}

// Verifies: R10
#[test]
fn an_implement_that_unfolds_widens_the_footprint() {
    let topic = format!("{FOOTPRINT}\n  footprint_topic: {{topic: /outline}}");
    let mut rig = Rig::new(config(&[(FOOTPRINT, &topic)], ""));
    rig.command(1.0, 0.0);
    rig.run(5.0);
    rig.assert_cause(Mode::Starting, "footprint.timeout", "/outline");
    let outline = |half: f32| {
        let corners = [[0.5, half], [0.5, -half], [-0.5, -half], [-0.5, half]]
            .map(|[x, y]| [x, y, 0.0].into());
        Outline { header: None, corners: corners.into() }.to_bytes()
    };
    rig.see(post(0.7, 1.0));
    rig.runner.deliver("/outline", &outline(0.35)).unwrap();
    assert_eq!(rig.run(4.0), forward(1.0));
    rig.runner.deliver("/outline", &outline(1.2)).unwrap();
    assert_eq!(rig.run(0.01), Twist::ZERO);
    rig.runner.deliver("/outline", &outline(f32::NAN)).unwrap_err();
    rig.run(5.0);
    rig.assert_cause(Mode::Stop, "footprint.valid", "/outline");
    rig.runner.deliver("/outline", &outline(0.35)).unwrap();
    assert_eq!(rig.run(4.0), forward(1.0));
}

#[test]
fn a_ranger_guards_its_cone_and_no_echo_is_no_fault() {
    let sonar = "  sonar: {topic: /sonar, type: range, rate: 10, range_error: 0.03, mount: {xyz: [0.5, 0, 0.15], rpy: [0, 0, 0]}}";
    let mut rig = Rig::new(config(&[], sonar));
    rig.command(0.5, 0.0);
    for (range, speed) in [(3.0, 0.5), (0.2, 0.0), (f32::INFINITY, 0.5), (f32::NEG_INFINITY, 0.0)] {
        rig.feed("/sonar", 0.1, move |stamp| {
            Some(
                Range {
                    header: header(stamp),
                    field_of_view: 0.5,
                    min_range: 0.05,
                    max_range: 3.0,
                    range,
                }
                .to_bytes(),
            )
        });
        assert_eq!(rig.run(4.0).x, speed, "{range}: {}", rig.state().cause);
    }
    rig.assert_cause(Mode::Stop, "sonar.envelope", "obstacle");
}

#[test]
fn each_frame_on_one_topic_is_placed_by_itself_and_an_empty_one_erases_nothing() {
    for more in ["", "    empty_scan: ok"] {
        let mut rig = Rig::new(config(&[(MOUNT, "")], more));
        place(&mut rig, "fore", 0.0);
        place(&mut rig, "aft", std::f64::consts::PI);
        let half = |range: &dyn Fn(f32) -> f32| {
            ranges(|a| if a.abs() < 1.5 { range(a) } else { f32::NAN })
        };
        let (mut turn, beams) = (0, [half(&|_| f32::INFINITY), half(&wall(0.0, 0.6))]);
        rig.feed("/scan", 0.1, move |now| {
            turn += 1;
            // Both are stamped alike, as from one driver.
            let header = Header {
                stamp: now - 0.1 * f64::from((turn + 1) % 2),
                frame: ["fore", "aft"][turn as usize % 2],
            };
            Some(Scan { header, ..scan(now, &beams[turn as usize % 2]) }.to_bytes())
        });
        rig.command(-0.2, 0.0);
        rig.run(6.0);
        rig.assert_cause(Mode::Stop, "front.envelope", "obstacle at (-0.60");
        assert!(rig.rejected == 0 && rig.sent.iter().all(|&(_, twist)| twist == Twist::ZERO));
        rig.command(0.2, 0.0);
        assert_eq!(rig.run(1.0), forward(0.2));
    }
}

/// Where a robot that spins at 1 rad/s puts a post that is 2 m along the world's x axis, in a sweep
/// that takes 0.1 s and arrives 0.2 s later. Returns that bearing less the true one.
fn bearing_error(edits: &[(&str, &str)], message: fn(Stamp, &[f32]) -> Vec<u8>) -> f32 {
    let zone = "zones: {all: {radius: 3, action: slow, ratio: 0.99}}";
    let mut rig = Rig::new(config(edits, zone));
    let start = rig.runner.time();
    rig.feed("/odom", 0.01, move |stamp| {
        Some(odometry_at(stamp, [0.0, 0.0, stamp - start], Twist::new(0.0, 0.0, 1.0)))
    });
    rig.feed("/scan", 0.1, move |now| {
        let heading =
            |angle: f32| (now - start) as f32 - 0.3 + 0.1 * (angle / std::f32::consts::TAU + 0.5);
        Some(message(now - 0.3, &ranges(|angle| post(2.0, 0.0)(angle + heading(angle)))))
    });
    rig.command(0.0, 1.1);
    rig.run(4.25);
    let (state, numbers) = (rig.state(), |text: &str| text.parse::<f32>().unwrap());
    let place = state.cause.split(['(', ')']).nth(1).and_then(|place| place.split_once(", "));
    let (x, y) = place.unwrap_or_else(|| panic!("{}", state.cause));
    (numbers(y).atan2(numbers(x)) + (state.stamp - start) as f32).sin()
}

#[test]
fn motion_during_a_sweep_and_since_it_is_compensated() {
    const TICK: f32 = 0.1 / BEAMS as f32;
    let of_scan = bearing_error(&[], |stamp, beams| {
        Scan { time_increment: TICK, ..scan(stamp, beams) }.to_bytes()
    });
    let of_cloud = bearing_error(&[crate::sensors::CLOUD], |stamp, beams| {
        let angles = ranges(|angle| angle);
        let point = |beam: usize| {
            [
                beams[beam] * angles[beam].cos(),
                beams[beam] * angles[beam].sin(),
                0.0,
                beam as f32 * TICK,
            ]
        };
        Cloud::timed(header(stamp), &(0..BEAMS).map(point).collect::<Vec<_>>()).to_bytes()
    });
    // The post is 0.035 rad wide. Uncompensated, it would be off by 0.2 to 0.4 rad.
    assert!(of_scan.abs() < 0.04 && of_cloud.abs() < 0.04, "{of_scan} {of_cloud}");
}

#[test]
fn a_backlog_keeps_the_newest_sweep_of_each_frame() {
    let sweep = |frame| {
        Scan { header: Header { stamp: Stamp(1), frame }, ..scan(Stamp(1), &[1.0; 9]) }.to_bytes()
    };
    let nodes = safety_suite::wire(&config(&[(MOUNT, "")], ""), &Default::default());
    let inputs: Vec<_> =
        nodes.iter().flat_map(|node| &node.inputs).filter(|input| input.topic == "/scan").collect();
    assert_eq!(inputs.len(), 2);
    for input in inputs {
        assert!(input.delivery.replaces(&sweep("fore"), &sweep("fore")));
        assert!(!input.delivery.replaces(&sweep("aft"), &sweep("fore")));
    }
}
