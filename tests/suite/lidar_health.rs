//! Blocked, frozen, collapsed and displaced lidars, and the healthy scenes that resemble them.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use safety_base::{Level, Stamp, Twist};
use safety_suite::{Config, Start};
use safety_wire::{Cloud, Header, Message, Pose, Range, Transform, Transforms};

use crate::rig::*;
use crate::sensors::CLOUD;

const OPEN: f32 = f32::INFINITY;
const HIGH: (&str, &str) = ("[0.0, 0.0, 0.3]", "[0.0, 0.0, 0.8]");
const HEALTHY: [&str; 0] = [];

/// A robot that someone else drives at a steady twist.
fn moving(config: Config, twist: Twist) -> Rig {
    let mut rig = Rig::start(config, Start { shadow: true, ..Start::default() });
    rig.feed("/odom", 0.05, move |stamp| Some(odometry(stamp, twist)));
    rig
}

/// Lets time pass, and returns each of the monitor's checks that failed, with its level.
fn failures(rig: &mut Rig, seconds: u32) -> Vec<String> {
    let mut failed = Vec::new();
    for _ in 0..10 * seconds {
        rig.run(0.1);
        for check in rig.state().checks.iter().filter(|check| check.source == "front") {
            let text = format!("{} {}", check.name, check.level.name());
            let fails = matches!(check.level, Level::Warn | Level::Bad);
            if fails && !["envelope", "usable"].contains(&&*check.name) && !failed.contains(&text) {
                failed.push(text);
            }
        }
    }
    failed
}

fn detail<'a>(rig: &'a Rig, name: &str) -> &'a str {
    &rig.state().checks.iter().find(|c| c.source == "front" && c.name == name).unwrap().detail
}

/// Noise-free scans, from the seconds since now and the angle.
fn film(rig: &mut Rig, range: impl Fn(f32, f32) -> f32 + 'static) {
    let start = rig.runner.time();
    rig.feed("/scan", 0.1, move |stamp| {
        Some(scan(stamp, &ranges(|angle| range((stamp - start) as f32, angle))).to_bytes())
    });
}

/// Noise-free clouds of 16 rings from 0.8 m above flat ground, in a sensor that is pitched by
/// `pitch(seconds)`. `range` may replace each ray's range to the ground.
fn sweep(
    rig: &mut Rig,
    pitch: impl Fn(f32) -> f32 + 'static,
    range: impl Fn(Vec3, f32) -> f32 + 'static,
) {
    let start = rig.runner.time();
    rig.feed("/scan", 0.1, move |stamp| {
        let turn = Quat::from_rotation_y(pitch((stamp - start) as f32));
        let point = |index: usize| {
            let (bearing, rise) = ((index / 16) as f32 * TAU / 360.0, (index % 16) as f32 - 10.5);
            let ray = Vec3::new(bearing.cos(), bearing.sin(), 0.035 * rise).normalize();
            let way = turn * ray;
            (ray * range(way, if way.z < -0.02 { -0.8 / way.z } else { OPEN })).to_array()
        };
        Some(Cloud::new(header(stamp), &(0..16 * 360).map(point).collect::<Vec<_>>()).to_bytes())
    });
}

fn field(twist: Twist) -> Rig {
    let mut rig = moving(config(&[CLOUD, HIGH], ""), twist);
    sweep(&mut rig, |_| 0.0, |_, ground| ground);
    assert_eq!(failures(&mut rig, 5), HEALTHY);
    rig
}

fn transforms(frames: &[(&'static str, f64)]) -> Vec<u8> {
    let transform = |&(child_frame, yaw): &(&'static str, f64)| Transform {
        header: Header { stamp: Stamp(0), frame: "base_link" },
        child_frame,
        pose: Pose::from_xyz_rpy([0.0, 0.0, 0.3], [0.0, 0.0, yaw]),
    };
    Transforms(frames.iter().map(transform).collect()).to_bytes()
}

// Verifies: R12
#[test]
fn a_blocked_sector_warns_until_it_is_clean() {
    for value in [0.0, f32::NAN, f32::NEG_INFINITY] {
        let mut rig = moving(config(&[], ""), forward(1.0));
        rig.run(1.0);
        rig.see(move |angle| if (1.0..2.0).contains(&angle) { value } else { 15.0 });
        assert_eq!(failures(&mut rig, 3), ["blocked warn"]);
        assert!(detail(&rig, "blocked").contains("from 60 to 110 degrees"));
        rig.see(|_| 15.0);
        assert_eq!(failures(&mut rig, 1), HEALTHY);
    }
    let mut rig = field(forward(1.0));
    sweep(&mut rig, |_| 0.0, |way, ground| if way.x > 0.9 { 0.0 } else { ground });
    assert_eq!(failures(&mut rig, 3), ["blocked warn"]);
}

#[test]
fn a_gap_that_reads_as_clear_is_blocked_once_it_turns_with_the_robot() {
    for (twist, failed) in [(forward(1.0), &[][..]), (Twist::new(0.0, 0.0, 1.0), &["blocked warn"])]
    {
        let mut rig = moving(config(&[], ""), twist);
        rig.run(1.0);
        rig.see(|angle| if angle.abs() < 0.4 { OPEN } else { 15.0 });
        assert_eq!(failures(&mut rig, 5), failed);
    }
}

#[test]
fn the_robot_s_own_shadow_and_a_person_who_stands_close_are_healthy() {
    let mut rig = moving(config(&[], ""), Twist::new(0.0, 0.0, 1.0));
    rig.see(|angle| if angle.abs() > 2.5 { f32::NAN } else { 15.0 });
    assert_eq!(failures(&mut rig, 10), HEALTHY);

    for range in [0.55, f32::NEG_INFINITY] {
        let mut rig = Rig::driving(config(&[], ""), 0.5);
        let near = ranges(|angle| if angle.abs() < 0.7 { range } else { 15.0 });
        rig.feed("/scan", 0.1, move |stamp| {
            Some(safety_wire::Scan { range_min: 0.5, ..scan(stamp, &near) }.to_bytes())
        });
        assert_eq!(failures(&mut rig, 10), HEALTHY);
    }
    let mut rig = field(Twist::ZERO);
    sweep(&mut rig, |_| 0.0, |way, ground| if way.x > 0.7 { 0.6 } else { ground });
    assert_eq!(failures(&mut rig, 10), HEALTHY);
}

#[test]
fn leaving_a_barn_is_healthy() {
    // It is 10 m square, with a door of 3 m that the robot passes after 5 s.
    let barn = |at: f32, angle: f32| {
        let (x, (sin, cos)) = (at - 5.03, angle.sin_cos());
        let end = |wall: f32, door: f32| {
            let range = (wall - x) / cos;
            (range > 0.0 && (door..=5.0).contains(&(range * sin).abs())).then_some(range)
        };
        let side = Some(5.0 / sin.abs()).filter(|range| (-10.0..=0.0).contains(&(x + range * cos)));
        [end(0.0, 1.5), end(-10.0, 0.0), side].into_iter().flatten().fold(OPEN, f32::min)
    };
    for nothing in [OPEN, 0.0] {
        let mut rig = moving(config(&[], ""), forward(1.0));
        film(&mut rig, move |at, angle| {
            Some(barn(at, angle)).filter(|&r| r < 20.0).unwrap_or(nothing)
        });
        assert_eq!(failures(&mut rig, 22), HEALTHY);
    }
    let mut rig = moving(config(&[CLOUD, HIGH], ""), forward(1.0));
    sweep(&mut rig, |_| 0.0, |way, ground| ground.min(5.0 / way.y.abs()).min(3.0 / way.z.abs()));
    assert_eq!(failures(&mut rig, 15), HEALTHY);
    sweep(&mut rig, |_| 0.0, |_, ground| ground);
    assert_eq!(failures(&mut rig, 15), HEALTHY);
}

// Verifies: R12
#[test]
fn a_repeated_sweep_is_frozen_only_if_the_motion_must_have_changed_it() {
    let row = |angle: f32| Some(0.6 / angle.sin().abs()).filter(|&r| r < 20.0).unwrap_or(OPEN);
    let spin = Twist::new(0.0, 0.0, 1.0);
    let lone_post = |angle| Some(post(4.0, 2.0)(angle)).filter(|&r| r < 15.0).unwrap_or(OPEN);
    let scenes = [
        (row as fn(f32) -> f32, forward(1.0), false),
        (row, spin, true),
        (|_| 15.0, spin, false),
        (|_| 15.0, forward(1.0), true),
        (lone_post, Twist::ZERO, false),
        (lone_post, forward(-1.0), true),
    ];
    for (index, (scene, twist, frozen)) in scenes.into_iter().enumerate() {
        let mut rig = moving(config(&[], ""), twist);
        film(&mut rig, move |_, angle| scene(angle));
        let failed = failures(&mut rig, if frozen { 1 } else { 10 });
        assert_eq!(failed, ["frozen bad"][..frozen.into()], "scene {index}");
    }

    let mut rig = field(Twist::new(1.0, 0.0, 0.5));
    sweep(&mut rig, |_| 0.0, |way, ground| if way.y > 0.95 { ground.min(4.0) } else { ground });
    assert_eq!(failures(&mut rig, 1), ["frozen bad"]);
    rig.feed("/odom", 0.05, |stamp| Some(odometry(stamp, Twist::ZERO)));
    rig.run(5.0);
    assert!(detail(&rig, "frozen").contains("repeats one sweep"));
    sweep(&mut rig, |_| 0.0, |_, ground| ground);
    assert_eq!(failures(&mut rig, 1), HEALTHY);
}

#[test]
fn a_collapse_of_the_returns_is_a_fault_unless_empty_scans_are_believed() {
    for (more, left, failed) in [
        ("", 0.1, &["collapse bad"][..]),
        ("", 0.4, &["collapse warn"]),
        ("    empty_scan: ok", 0.1, &[]),
    ] {
        let mut rig = Rig::driving(config(&[], more), 1.0);
        rig.see(move |angle| if angle.abs() > PI - left { 15.0 } else { OPEN });
        assert_eq!(failures(&mut rig, 3), failed);
    }
    let mut rig = field(forward(1.0));
    sweep(&mut rig, |_| 0.0, |_, ground| if ground < 2.4 { ground } else { OPEN });
    assert_eq!(failures(&mut rig, 3), ["collapse warn"]);
}

// Verifies: R12
#[test]
fn ground_that_stays_tilted_is_a_moved_mount_and_slopes_are_not() {
    let mut rig = field(forward(2.0));
    let hills = |at: f32| 0.15 * (at / 2.0).sin().powi(3);
    sweep(&mut rig, hills, |_, ground| ground);
    assert_eq!(failures(&mut rig, 60), HEALTHY);
    sweep(&mut rig, |at| 0.09 + 0.01 * at.sin(), |_, ground| ground);
    assert_eq!(failures(&mut rig, 25), ["mount warn"]);
    assert!(detail(&rig, "mount").contains("tilted"));
}

#[test]
fn own_parts_that_shift_or_vanish_are_a_moved_mount() {
    let mask =
        "  height: 1.0\n  masks: [[[-0.2, 0.15], [-0.5, 0.15], [-0.5, -0.15], [-0.2, -0.15]]]";
    for (y, failed) in [(0.005, &[][..]), (0.1, &["mount warn"]), (30.0, &["mount warn"])] {
        let mut rig = moving(config(&[("  height: 1.0", mask)], ""), forward(1.0));
        rig.see(post(-0.35, 0.0));
        assert_eq!(failures(&mut rig, 6), HEALTHY);
        rig.see(post(-0.35, y));
        assert_eq!(failures(&mut rig, 3), failed);
    }
}

#[test]
fn a_transform_that_leaves_a_configured_mount_behind_warns() {
    let mut rig = Rig::new(config(&[], ""));
    for (yaw, failed) in [(0.5, &[][..]), (1.0, &["mount warn"]), (0.0, &[])] {
        rig.runner.deliver("/tf_static", &transforms(&[("laser", yaw)])).unwrap();
        assert_eq!(failures(&mut rig, 1), failed);
    }
}

#[test]
fn each_frame_on_a_topic_is_judged_by_itself() {
    let unmounted = ("mount: {xyz: [0.0, 0.0, 0.3], rpy: [0, 0, 0]}", "");
    for (rear, noise, failed) in
        [(5.0, 0.01, &[][..]), (5.0, 0.0, &["frozen bad"]), (OPEN, 0.0, &["returns warn"])]
    {
        let mut rig = moving(config(&[unmounted], ""), forward(1.0));
        rig.runner.deliver("/tf_static", &transforms(&[("fore", 0.0), ("aft", 3.0)])).unwrap();
        let (mut random, mut is_rear) = (fastrand::Rng::with_seed(2), true);
        rig.feed("/scan", 0.1, move |stamp| {
            is_rear = !is_rear;
            let (frame, range) = match is_rear {
                true => ("aft", rear + noise * random.f32()),
                false => ("fore", 15.0 + random.f32()),
            };
            let ranges = ranges(|angle| if is_rear && angle.abs() > 0.2 { OPEN } else { range });
            let header = Header { stamp, frame };
            Some(safety_wire::Scan { header, ..scan(stamp, &ranges) }.to_bytes())
        });
        assert_eq!(failures(&mut rig, 5), failed);
    }
}

#[test]
fn a_ranger_may_repeat_itself_lose_its_echo_or_be_touched() {
    let mut rig = moving(config(&[("type: scan", "type: range")], ""), forward(1.0));
    for range in [2.0, OPEN, f32::NEG_INFINITY] {
        rig.feed("/scan", 0.1, move |stamp| {
            let (field_of_view, min_range, max_range) = (0.5, 0.02, 4.0);
            Some(
                Range { header: header(stamp), field_of_view, min_range, max_range, range }
                    .to_bytes(),
            )
        });
        assert_eq!(failures(&mut rig, 5), HEALTHY);
    }
}
