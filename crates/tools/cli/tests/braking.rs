//! `safety calibrate braking` against the simulator's known truth.

mod common;
mod missions;
mod proofs;

use std::fs;

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::common::{json, safety, shared};

/// It promises little, so that the suite lets any of the bases below drive.
const ROBOT: &str = "
robot: {drive: differential, radius: 0.3, height: 1, ground: 0, max_speed: 2, max_turn_rate: 1,
        braking: 0.4, holds_curvature: true, speed_error: 0.02, actuation_delay: 0.5,
        command_timeout: 0.8}
envelope: {blind_speed: 2}
command: {input: {topic: cmd_vel_in}, output: {topic: cmd_vel}}
odometry: {topic: odom, rate: RATE, speed_error: 0.02}
lidars:
  front: {topic: scan, type: scan, rate: 10, range_error: 0.02,
          mount: {xyz: [0, 0, 0.3], rpy: [0, 0, 0]}}
";
const THREE_STOPS: &str = "[{forward: 1}, {from: 7}, {from: 11, forward: 1}, {from: 15}, \
                           {from: 19, forward: 0.8}, {from: 23}]";

/// A folder with `stops-bag`.
fn record(braking: f64, delay: f64, rate: u32, driver: &str) -> TempDir {
    let folder = tempdir().unwrap();
    let scenario = format!(
        "config: robot.yaml\nduration: 27\ndriver: {driver}
base: {{acceleration: 1.5, braking: {braking}, actuation_delay: {delay}}}
sensors: {{front: {{latency: 0.08, columns: 360, range: 40}}, odometry: {{latency: 0.02}}}}
world: [{{wall: {{start: [30, -20], end: [30, 20]}}}}]"
    );
    fs::write(folder.path().join("robot.yaml"), ROBOT.replace("RATE", &rate.to_string())).unwrap();
    fs::write(folder.path().join("stops.yaml"), scenario).unwrap();
    safety(&folder, &["sim", "stops.yaml", "-o", "."], 0);
    folder
}

#[track_caller]
fn assert_within(value: &Value, least: f64, most: f64) {
    assert!((least..=most).contains(&value.as_f64().unwrap()), "{value} for {least} to {most}");
}

#[test]
fn the_figures_are_near_the_truth_and_on_its_safe_side() {
    for (braking, delay, rate) in [(1.0, 0.1, 20), (0.5, 0.4, 10), (2.5, 0.25, 50)] {
        let folder = record(braking, delay, rate, THREE_STOPS);
        let found = json(&folder, &["calibrate", "braking", "stops-bag"], 0);
        assert_within(&found["braking"], 0.9 * braking, braking);
        assert_within(&found["actuation_delay"], delay, delay + 0.08);
        assert_eq!(found["stops"].as_array().unwrap().len(), 3);
        assert_eq!(found["warnings"], Value::Array(vec![]));
        assert_eq!(found["sensors"][0]["hidden_s"], 0.0);
        // A sweep is stamped at its first beam, and takes 0.1 s.
        assert_within(&found["sensors"][0]["latency_s"], 0.179, 0.181);
        assert_within(&found["sensors"][1]["latency_s"], 0.019, 0.021);
    }
}

#[test]
fn a_bag_that_cannot_tell_says_why() {
    for (rate, driver, why) in
        [(5, THREE_STOPS, "under three readings"), (20, "[{forward: 0.5}]", "never told to stop")]
    {
        let folder = record(3.0, 0.1, rate, driver);
        let output = safety(&folder, &["calibrate", "braking", "stops-bag"], 3);
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(text.contains(why) && text.contains("cannot tell") && !text.contains("braking:"));
    }
    let folder = record(1.0, 0.1, 20, "[{}]");
    let output = safety(&folder, &["calibrate", "braking", "stops-bag", "--odometry", "scan"], 2);
    assert!(String::from_utf8(output.stderr).unwrap().contains("no Odometry on /scan"));
}

#[test]
fn ordinary_drives_with_slow_odometry_give_no_figure() {
    let Some(shared) = shared() else { return };
    for bag in ["neato-ros2/teleop_demo", "neato-ros2/wall_follower_demo", "odom-mcap"] {
        let found = json(shared.join("data/bags"), &["calibrate", "braking", bag], 3);
        assert_eq!(found["braking"], Value::Null);
    }
}
