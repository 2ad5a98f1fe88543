//! Clear, occupied and unknown space.

use std::f32::consts::{FRAC_PI_2, PI};

use safety_base::Twist;
use safety_suite::{Config, Figures};
use safety_wire::{Cloud, Message, Mode};

use crate::rig::*;
use crate::sensors::CLOUD;

/// What passes of a command, from a cold start, with these ranges.
fn passes(config: Config, range: impl Fn(f32) -> f32, command: Twist) -> Twist {
    let mut rig = Rig::new(config);
    rig.see(range);
    rig.command_twist(command);
    rig.run(5.0)
}

fn front_only(range: f32) -> impl Fn(f32) -> f32 + Copy {
    move |angle| if angle.abs() <= FRAC_PI_2 { range } else { f32::NAN }
}

// Verifies: R4
#[test]
fn beside_a_wall_it_backs_away_at_once_and_cannot_go_on() {
    let mut rig = Rig::new(config(&[], ""));
    rig.see(wall(0.0, 0.55));
    rig.command(0.1, 0.0);
    rig.run(60.0);
    rig.assert_cause(Mode::Stop, "front.envelope", "obstacle at (0.55");
    assert_eq!(rig.stops()[1].kind, "obstacle");
    rig.command(-0.1, 0.0);
    assert_eq!(rig.run(0.2), forward(-0.1));
    rig.command(0.0, 0.5);
    assert_eq!(rig.run(0.1), Twist::ZERO);
}

// Verifies: R27
#[test]
fn after_an_obstacle_leaves_the_same_command_waits() {
    let mut rig = Rig::driving(config(&[], ""), 0.5);
    rig.see(post(0.7, 0.1));
    rig.run(1.0);
    rig.see(|_| 15.0);
    assert_eq!(rig.run(1.9), Twist::ZERO);
    assert_eq!(rig.run(0.8), forward(0.5));
}

// Verifies: R6
#[test]
fn unseen_space_is_entered_at_the_blind_speed() {
    let robot = || config(&[], "");
    assert_eq!(passes(robot(), front_only(15.0), forward(2.0)), forward(2.0));
    assert_eq!(passes(robot(), front_only(15.0), forward(-0.1)), forward(-0.1));
    assert!((passes(robot(), front_only(15.0), forward(-1.0)).x + 0.3).abs() < 1e-9);
    // The tail swings out slowly in a gentle curve, and at the corners' speed on the spot.
    assert_eq!(passes(robot(), front_only(15.0), Twist::new(1.0, 0.0, 0.3)).x, 1.0);
    assert!(
        (passes(robot(), front_only(15.0), Twist::new(0.0, 0.0, 1.0)).turn - 0.3 / 0.61).abs()
            < 0.01
    );

    let strict = || config(&[("blind_speed: 0.3", "blind_speed: 0")], "");
    assert_eq!(passes(strict(), front_only(15.0), forward(1.0)), forward(1.0));
    assert_eq!(passes(strict(), front_only(15.0), forward(-0.1)), Twist::ZERO);
    assert_eq!(passes(strict(), front_only(15.0), Twist::new(1.0, 0.0, 0.3)), Twist::ZERO);
    assert_eq!(passes(strict(), |_| 15.0, Twist::new(1.0, 0.0, 0.3)).x, 1.0);
}

// Verifies: R6
#[test]
fn no_return_is_clear_nan_is_unknown_and_too_near_is_an_obstacle() {
    for (value, more, speed) in [
        (f32::INFINITY, "", 1.0),
        (f32::NAN, "", 0.3),
        (f32::NEG_INFINITY, "", 0.0),
        (0.0, "", 0.3),
        (0.02, "", 0.3),
        (0.0, "    zero_means: clear", 1.0),
        (f32::INFINITY, "    trusted_range: 0.6", 0.3),
    ] {
        let sector = |angle: f32| if angle.abs() < 0.7 { value } else { 15.0 };
        assert_eq!(
            passes(config(&[], more), sector, forward(1.0)),
            forward(speed),
            "{value} {more}"
        );
        assert_eq!(
            passes(config(&[], more), sector, forward(-1.0)),
            forward(-1.0),
            "{value} {more}"
        );
    }
}

// Verifies: R6
#[test]
fn space_is_clear_only_where_the_smallest_object_could_not_hide() {
    // One lost beam hides nothing; ten in a row, 2.5 degrees, hide a leg from 1.5 m on.
    let gap = |beams: f32| {
        move |angle: f32| if (angle / 0.004_363).abs() < beams / 2.0 { f32::NAN } else { 15.0 }
    };
    assert_eq!(passes(config(&[], ""), gap(1.0), forward(2.0)), forward(2.0));
    assert!((0.4..0.7).contains(&passes(config(&[], ""), gap(10.0), forward(2.0)).x));
    // A scanner above the object's height sees none.
    assert_eq!(
        passes(config(&[("0.0, 0.3]", "0.0, 0.5]")], ""), |_| 15.0, forward(1.0)),
        forward(0.3)
    );
}

#[test]
fn an_upside_down_scanner_is_mirrored() {
    let upside_down =
        || config(&[("rpy: [0, 0, 0]", "rpy: [3.14159265, 0, 0]"), ("differential", "omni")], "");
    let seen = |angle: f32| if angle < 0.0 { f32::NAN } else { wall(FRAC_PI_2, 0.5)(angle) };
    assert_eq!(passes(upside_down(), seen, Twist::new(0.0, -1.0, 0.0)), Twist::ZERO);
    assert_eq!(passes(upside_down(), seen, Twist::new(0.0, 1.0, 0.0)).y, 0.3);
    let right_only = |angle: f32| if angle < 0.0 { f32::NAN } else { 15.0 };
    assert_eq!(passes(upside_down(), right_only, Twist::new(0.0, -1.0, 0.0)).y, -1.0);
}

// Verifies: R4
#[test]
fn the_side_margin_is_kept_but_does_not_trap_the_robot() {
    let robot = || config(&[], "");
    assert_eq!(passes(robot(), post(1.0, 0.5), forward(1.0)), forward(1.0));
    assert!(passes(robot(), post(1.0, 0.42), forward(1.0)).x < 0.3);
    let close = wall(FRAC_PI_2, 0.38);
    assert_eq!(passes(robot(), close, forward(1.0)), forward(1.0));
    assert_eq!(passes(robot(), close, Twist::new(0.3, 0.0, 0.1)), Twist::ZERO);
}

#[test]
fn a_turn_on_the_spot_brakes_for_a_post_inside_its_corners_sweep() {
    let spin = Twist::new(0.0, 0.0, 1.0);
    assert_eq!(passes(config(&[], ""), post(0.0, 0.75), spin), spin);
    assert!(passes(config(&[], ""), post(0.0, 0.55), spin).turn < 0.3);
}

// Verifies: R3
#[test]
fn the_arc_that_the_robot_is_on_counts_as_well_as_the_one_asked_for() {
    let mut rig = Rig::new(config(&[("holds_curvature: false", "holds_curvature: true")], ""));
    rig.see(post(1.6, -0.2));
    rig.command(1.0, 1.0);
    assert_eq!(rig.run(5.0).x, 1.0);
    rig.feed("/odom", 0.05, |stamp| Some(odometry(stamp, forward(0.5))));
    assert!(rig.run(1.0).x < 0.6);
    // A base that may straighten while it brakes is limited even from rest.
    assert!(passes(config(&[], ""), post(1.6, -0.2), Twist::new(1.0, 0.0, 1.0)).x < 0.6);
}

// Verifies: R5
#[test]
fn a_robot_that_is_measured_too_fast_to_stop_gets_no_command() {
    let mut rig = Rig::new(config(&[], ""));
    rig.see(wall(0.0, 2.0));
    rig.command(0.2, 0.0);
    assert_eq!(rig.run(5.0), forward(0.2));
    rig.feed("/odom", 0.05, |stamp| Some(odometry(stamp, forward(1.5))));
    assert_eq!(rig.run(0.1), Twist::ZERO);
}

#[test]
fn a_return_inside_the_footprint_is_an_obstacle_unless_it_is_masked() {
    let mut rig = Rig::new(config(&[], ""));
    rig.see(post(0.4, 0.0));
    rig.command(0.2, 0.0);
    rig.run(3.0);
    rig.assert_cause(Mode::Stop, "front.envelope", "robot.masks");
    let masked = (
        "  height: 1.0",
        "  height: 1.0\n  masks: [[[0.3, 0.1], [0.5, 0.1], [0.5, -0.1], [0.3, -0.1]]]",
    );
    assert_eq!(passes(config(&[masked], ""), post(0.4, 0.0), forward(1.0)), forward(0.3));
}

// Verifies: R7
#[test]
fn in_a_cloud_only_points_between_the_ground_and_the_bodys_top_are_obstacles() {
    let speed = |height: f32, hole: f32| {
        let around =
            (0..1800).map(|ray| -PI + ray as f32 * PI / 900.0).filter(|angle| angle.abs() >= hole);
        let rings = around
            .flat_map(|angle| [2.0, 4.0, 12.0].map(|r| [r * angle.cos(), r * angle.sin(), -0.3]));
        let points: Vec<[f32; 3]> = rings.chain([[0.6, 0.0, height - 0.3]]).collect();
        let mut rig = Rig::new(config(&[CLOUD], ""));
        rig.feed("/scan", 0.1, move |stamp| Some(Cloud::new(header(stamp), &points).to_bytes()));
        rig.command(1.0, 0.0);
        rig.run(4.0).x
    };
    assert_eq!([0.05, 0.15, 0.95, 1.05].map(|height| speed(height, 0.0)), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(speed(0.0, 0.35), 0.3);
}

#[test]
fn the_printed_cold_start_speeds_are_those_that_pass() {
    let front = config(&[], "    field_of_view: 3.1416\n    resolution: 0.004363");
    let speeds = Figures::of(&front).unwrap().cold_start;
    let passed = |command| passes(front.clone(), front_only(15.0), command);
    assert_eq!(speeds.forward, passed(forward(2.0)).x);
    assert_eq!(speeds.reverse, -passed(forward(-2.0)).x);
    assert_eq!(speeds.turning, passed(Twist::new(0.0, 0.0, 1.5)).turn);
}
