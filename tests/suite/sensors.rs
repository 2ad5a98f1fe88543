//! Late, lost, malformed and blind sensor messages.

use safety_base::{Level, Peers};
use safety_wire::{Cloud, Header, Message, Mode, Pose, Transform, Transforms, Writer};

use crate::rig::*;

pub const CLOUD: (&str, &str) = ("type: scan", "type: cloud");
const MOUNT: &str = "mount: {xyz: [0.0, 0.0, 0.3], rpy: [0, 0, 0]}";

// Verifies: R11, R32
#[test]
fn slow_odometry_with_jitter_is_tolerated_and_its_silence_is_not() {
    let mut rig = Rig::new(config(&[("rate: 20", "rate: 5")], ""));
    let (mut random, mut wait) = (fastrand::Rng::with_seed(8), 0);
    rig.feed("/odom", 0.01, move |stamp| {
        wait = if wait == 0 { random.u32(8..32) } else { wait - 1 };
        (wait == 0).then(|| odometry(stamp, forward(0.5)))
    });
    rig.command(0.5, 0.0);
    assert_eq!(rig.run(60.0), forward(0.5));
    rig.assert_never_stopped();
    rig.silence("/odom");
    assert!(rig.time_to_zero() <= 0.77);
    rig.assert_cause(Mode::Stop, "odometry.timeout", "/odom");
}

// Verifies: R32
#[test]
fn a_slow_lidar_that_skips_a_scan_now_and_then_is_healthy() {
    let mut rig = Rig::new(config(&[("rate: 10", "rate: 5")], ""));
    let (room, mut count) = (ranges(|_| 15.0), 0);
    rig.feed("/scan", 0.2, move |stamp| {
        count += 1;
        (count % 7 != 0).then(|| scan(stamp, &room).to_bytes())
    });
    rig.command(1.0, 0.0);
    assert_eq!(rig.run(60.0), forward(1.0));
    rig.assert_never_stopped();
}

// Verifies: R5, R11
#[test]
fn late_scans_cost_speed_before_they_stop_the_robot() {
    let speed = |latency: f64| {
        let mut rig = Rig::new(config(&[], ""));
        let ahead = ranges(wall(0.0, 2.0));
        rig.feed("/scan", 0.1, move |now| Some(scan(now - latency, &ahead).to_bytes()));
        rig.command(2.0, 0.0);
        rig.run(5.0).x
    };
    assert!(speed(0.0) > speed(0.3) + 0.05 && speed(0.3) > 0.5);
    assert_eq!(speed(0.4), 0.0);
}

// Verifies: R11
#[test]
fn wrong_stamps_are_named_and_a_key_mends_them() {
    for (offset, words, key) in [
        (37.0, "37.000 s in the future", "stamp_offset: -37"),
        (-15.0, "15.000 s old", "stamp_offset: 15"),
        (100.0 - 1.7e9, "on the system clock", "stamps: arrival\n    stamp_offset: -0.1"),
    ] {
        let stamped = |config| {
            let (mut rig, room) = (Rig::new(config), ranges(|_| 15.0));
            rig.feed("/scan", 0.1, move |now| Some(scan(now + offset, &room).to_bytes()));
            rig.command(1.0, 0.0);
            rig.run(5.0);
            rig
        };
        stamped(config(&[], "")).assert_cause(Mode::Starting, "front.valid", words);
        assert_eq!(stamped(config(&[], &format!("    {key}"))).run(0.1), forward(1.0));
    }
}

// Verifies: R11
#[test]
fn a_repeated_message_is_no_new_evidence() {
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    rig.repeat("/scan", scan(rig.runner.time(), &ranges(|_| 15.0)).to_bytes());
    assert!(rig.time_to_zero() <= 0.42);
    rig.run(1.0);
    rig.assert_cause(Mode::Stop, "front.valid", "its stamp is stuck");
}

#[test]
fn no_publisher_and_an_incompatible_one_are_told_apart() {
    let mut rig = Rig::new(config(&[], ""));
    rig.silence("/scan");
    let publishers = vec!["/driver".to_string()];
    for (peers, words) in [
        (Peers::default(), "/scan has no publisher"),
        (
            Peers { publishers: publishers.clone(), incompatible: Some("a cloud".into()) },
            "incompatible: a cloud",
        ),
        (Peers { publishers, incompatible: None }, "no message on /scan"),
    ] {
        rig.runner.set_peers("/scan", &peers);
        rig.run(1.0);
        rig.assert_cause(Mode::Starting, "front.timeout", words);
    }
}

#[test]
fn a_cloud_without_coordinates_or_with_too_few_bytes_is_rejected_and_counted() {
    for (fields, width, words) in
        [(&["intensity"][..], 1, "field x"), (&["x", "y", "z"], 1 << 31, "do not fit")]
    {
        let mut rig = Rig::new(config(&[CLOUD], ""));
        rig.feed("/scan", 0.1, move |stamp| {
            let mut bytes = Vec::new();
            let writer = &mut Writer::new(&mut bytes);
            header(stamp).write(writer);
            writer.u32(1).u32(width).count(fields.len());
            for (index, name) in fields.iter().enumerate() {
                writer.str(name).count(4 * index).u8(7).u32(1);
            }
            writer.bool(false).u32(16).u32(16).bytes(&[0; 16]).bool(true);
            Some(bytes)
        });
        rig.run(1.0);
        assert_eq!(rig.rejected, 10);
        rig.assert_cause(Mode::Starting, "front.valid", words);
        rig.feed("/scan", 0.1, |stamp| {
            Some(Cloud::new(header(stamp), &[[9.0, 0.0, 0.0]]).to_bytes())
        });
        rig.run(3.0);
        assert_eq!(rig.state().mode, Mode::Idle);
    }
}

// Verifies: R11, R32
#[test]
fn one_malformed_message_is_like_a_lost_one_and_several_are_a_fault() {
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    rig.runner.deliver("/odom", &[0, 1, 0, 0, 7]).unwrap_err();
    assert_eq!(rig.run(1.0), forward(1.0));
    rig.feed("/odom", 0.05, |stamp| Some(odometry(stamp, forward(f64::NAN))));
    assert!(rig.time_to_zero() <= 0.15);
    rig.assert_cause(Mode::Stop, "odometry.valid", "linear.x is NaN");
}

// Verifies: R12
#[test]
fn a_blind_lidar_is_a_fault() {
    for (value, check) in
        [(f32::NAN, "front.blind"), (0.0, "front.blind"), (f32::INFINITY, "front.returns")]
    {
        let mut rig = Rig::driving(config(&[], ""), 1.0);
        rig.see(move |_| value);
        assert!(rig.time_to_zero() <= 0.11);
        rig.assert_cause(Mode::Stop, check, "/scan");
    }
    let mut rig = Rig::new(config(&[CLOUD], ""));
    let mut points = vec![[0.0; 3]; 1000];
    points[..10].fill([5.0, 0.0, -0.3]);
    rig.feed("/scan", 0.1, move |stamp| Some(Cloud::new(header(stamp), &points).to_bytes()));
    rig.run(3.0);
    rig.assert_cause(Mode::Starting, "front.blind", "/scan");
}

#[test]
fn an_empty_scan_clears_the_road_only_where_the_configuration_says_so() {
    let mut rig = Rig::new(config(&[], ""));
    rig.see(wall(0.0, 1.2));
    rig.command(1.0, 0.0);
    let limited = rig.run(5.0).x;
    rig.see(|_| f32::INFINITY);
    rig.sent.clear();
    rig.run(1.0);
    assert!(rig.sent.iter().all(|(_, twist)| twist.x <= limited));
    rig.assert_cause(Mode::Stop, "front.returns", "empty_scan: ok");

    let mut rig = Rig::new(config(&[], "    empty_scan: ok"));
    rig.see(|_| f32::INFINITY);
    rig.command(1.0, 0.0);
    assert_eq!(rig.run(5.0), forward(1.0));
}

// Verifies: R10
#[test]
fn a_mount_comes_from_transforms_and_is_never_assumed_or_waited_for() {
    let mut rig = Rig::new(config(&[(MOUNT, "")], ""));
    rig.see(wall(0.0, 0.6));
    rig.command(-0.5, 0.0);
    rig.run(5.0);
    rig.assert_cause(
        Mode::Starting,
        "front.usable",
        "no transform from \"laser\" to \"base_link\"",
    );
    assert!(rig.sent.len() >= 250);
    let backwards = Transform {
        header: Header { frame: "base_link", ..Header::default() },
        child_frame: "laser",
        pose: Pose::from_xyz_rpy([0.0, 0.0, 0.3], [0.0, 0.0, std::f64::consts::PI]),
    };
    rig.runner.deliver("/tf_static", &Transforms(vec![backwards]).to_bytes()).unwrap();
    rig.run(3.0);
    rig.assert_cause(Mode::Stop, "front.envelope", "obstacle at (-0.60");
}

#[test]
fn of_a_backlog_the_newest_scan_is_judged_and_every_check_reports_when_healthy() {
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    rig.silence("/scan");
    let now = rig.runner.time();
    for (age, distance) in [(0.06, 0.6), (0.04, 0.6), (0.02, 14.0)] {
        rig.runner
            .deliver("/scan", &scan(now - age, &ranges(wall(0.0, distance))).to_bytes())
            .unwrap();
    }
    rig.run(0.2);
    rig.assert_never_stopped();
    let checks = &rig.state().checks;
    assert!(checks.iter().all(|check| check.level == Level::Ok && check.detail.is_empty()));
    let rate =
        checks.iter().find(|check| check.source == "odometry" && check.name == "rate").unwrap();
    assert_eq!((rate.value, rate.limit), (20.0, 10.0));
}
