//! The integrated pose, against values worked out by hand.

use std::f64::consts::FRAC_PI_2;

use glam::DVec2;
use safety_base::Twist;

use crate::sense::track::Track;
use crate::tests::{ahead, at, near};

#[test]
fn between_two_readings_the_robot_moves_with_their_mean() {
    let mut track = Track::default();
    near(track.travel(at(5.0)), 0.0);
    for (seconds, speed) in [(10.0, 1.0), (10.5, 3.0), (10.75, 5.0)] {
        track.add(at(seconds), ahead(speed), 2.0 * speed, None);
    }
    // The first and the last twist are taken to go on for a second.
    for (seconds, x, speed) in [
        (7.0, -2.0, 2.0),
        (9.5, -1.0, 2.0),
        (10.25, 0.5, 2.0),
        (10.5, 1.0, 4.0),
        (10.6, 1.4, 4.0),
        (11.0, 3.25, 5.0),
        (14.0, 7.0, 5.0),
    ] {
        near(track.pose(at(seconds)).translation, [x, 0.0]);
        near(track.travel(at(seconds)), 2.0 * x);
        near(track.twist(at(seconds)), ahead(speed));
    }
    track.forget(at(10.49));
    near(track.twist(at(10.25)), ahead(2.0));
    track.forget(at(10.5));
    near(track.twist(at(10.25)), ahead(4.0));
}

#[test]
fn a_steady_turn_is_a_circle() {
    let mut track = Track::default();
    for step in 0..8 {
        track.add(at(0.25 * f64::from(step)), Twist::new(3.0, 0.0, 1.5), 3.0, None);
    }
    let pose = track.pose(at(FRAC_PI_2 / 1.5));
    near(pose.translation, [2.0, 2.0]);
    near(pose.transform_vector2(DVec2::X), [0.0, 1.0]);
}

#[test]
fn a_slow_simulation_moves_the_robot_by_its_own_time() {
    let mut track = Track::default();
    for step in 0..=10 {
        track.add(at(0.2 * f64::from(step)), ahead(1.0), 1.0, Some(0.15));
    }
    near(track.pose(at(2.0)).translation, [1.5, 0.0]);
}

#[test]
fn readings_that_arrive_together_or_backwards_make_no_jump() {
    for seconds in [1.001, 1.0, 0.9] {
        let mut track = Track::default();
        track.add(at(1.0), ahead(1.0), 1.0, None);
        track.add(at(seconds), ahead(1.0), 1.0, Some(0.1));
        near(track.travel(at(1.5)), 0.5);
    }
}
