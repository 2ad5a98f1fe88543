//! `safety demo` and `safety sim`, as a user runs them.

mod laboratory;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");

fn safety(folder: impl AsRef<Path>, args: &[&str], status: i32) -> Output {
    let output = Command::new(env!("CARGO_BIN_EXE_safety")).current_dir(folder).args(args).output();
    let output = output.unwrap();
    assert_eq!(output.status.code(), Some(status), "{args:?}: {output:?}");
    output
}

fn json(folder: impl AsRef<Path>, args: &[&str], status: i32) -> Value {
    serde_json::from_slice(&safety(folder, &[args, &["--json"]].concat(), status).stdout).unwrap()
}

fn each(list: &Value, keys: &[&str]) -> Vec<String> {
    let words = |item: &Value| keys.iter().map(|key| item[key].to_string()).collect::<Vec<_>>();
    list.as_array().unwrap().iter().map(|item| words(item).join(" ").replace('"', "")).collect()
}

#[test]
fn the_demos_bag_replays_to_the_demos_stops() {
    let folder = tempfile::tempdir().unwrap();
    let demo = json(&folder, &["demo"], 0);
    let stops = each(&demo["stops"], &["kind", "source", "check"]);
    assert_eq!(
        stops[1..],
        ["obstacle front envelope", "fault stereo covered", "fault front timeout"]
    );
    for config in [&[][..], &["-c", "out/demo-robot.yaml"]] {
        let replay = json(&folder, &[&["replay", "out/demo-bag"], config].concat(), 0);
        for key in ["complete", "duration_s", "slow_s", "stops"] {
            assert_eq!(replay[key], demo[key], "{key} with {config:?}");
        }
        let topics = |run: &Value| {
            let mut topics = each(&run["topics"], &["name", "type", "messages", "rejected"]);
            topics.sort();
            topics
        };
        assert_eq!(topics(&replay), topics(&demo));
    }
    assert_eq!(json(&folder, &["sim", "out/demo-scenario.yaml"], 0)["stops"], demo["stops"]);
}

#[test]
fn the_demo_tells_its_story_and_rewrites_only_its_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name| fs::read(folder.path().join(name)).unwrap();
    fs::write(folder.path().join("robot.yaml"), "mine").unwrap();
    let first = safety(&folder, &["demo", "-o", "."], 0).stdout;
    let bag = read("demo-bag/demo-bag_0.mcap");
    fs::write(folder.path().join("demo-bag/notes.txt"), "mine").unwrap();

    assert_eq!(safety(&folder, &["demo", "-o", "."], 0).stdout, first);
    assert!(read("demo-bag/demo-bag_0.mcap") == bag);
    assert_eq!([read("robot.yaml"), read("demo-bag/notes.txt")], [b"mine"; 2]);
    let text = String::from_utf8(first).unwrap();
    for words in ["brakes", "stops for the obstacle", "camera is covered", "lidar is dead"] {
        assert!(text.contains(words), "{words} in {text}");
    }
    assert_eq!(text.matches("resumes").count(), 3, "{text}");
    assert!(!text.contains("not evaluated") && !text.contains("open loop"), "{text}");

    let error = safety(&folder, &["demo", "-o", "robot.yaml"], 2).stderr;
    assert!(String::from_utf8(error).unwrap().contains("cannot write robot.yaml"));
}

#[test]
fn contact_is_status_1_and_bad_input_is_2() {
    let run = json(ROOT, &["sim", "config/scenarios/weak-brakes.yaml"], 1);
    assert_eq!(run["least_gap_m"], 0.0);
    assert!(run["failures"][0].as_str().unwrap().contains("hit"));

    let other = ["sim", "config/scenarios/wall.yaml", "-c", "config/scenarios/robots/omni.yaml"];
    let refused = safety(ROOT, &other, 2);
    assert!(refused.stdout.is_empty());
    assert!(String::from_utf8(refused.stderr).unwrap().contains("wall.yaml:5: sensors.front"));
}

#[test]
fn the_shipped_bag_replays_to_its_scenarios_stops() {
    let keys = ["kind", "source", "check"];
    let replayed = json(ROOT, &["replay", "bags/lane-bag"], 0);
    let simulated = json(ROOT, &["sim", "config/scenarios/lane.yaml"], 0);
    let stops = each(&replayed["stops"], &keys);
    assert_eq!(stops[1..], ["obstacle front envelope", "fault stereo covered"]);
    assert_eq!(stops, each(&simulated["stops"], &keys));
}

#[test]
fn a_campaigns_failure_is_saved_and_fails_again_alone() {
    let folder = tempfile::tempdir().unwrap();
    let campaign = ["sim", "--campaign", "20", "--seed", "7", "-o", "out"];
    let whole = json(&folder, &campaign, 0);
    assert_eq!((&whole["scenarios"], &whole["failed"]), (&20.into(), &Value::Array(Vec::new())));
    assert_eq!(json(&folder, &campaign, 0), whole);

    let failed =
        &json(&folder, &[&campaign[..], &["--without", "margin"]].concat(), 1)["failed"][0];
    let file = format!("out/campaign-{}.yaml", failed["seed"]);
    assert_eq!(json(&folder, &["sim", &file], 1)["failures"], failed["failures"]);

    for args in [&["--campaign", "0"][..], &["--campaign", "1", "--without", "luck"], &[]] {
        safety(&folder, &[&["sim"], args].concat(), 2);
    }
}
