//! `safety replay`, `safety init` and `safety check`, as a user runs them.

mod common;
mod evaluation;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use common::{ROOT, json, safety};
use safety_bag::BagWriter;
use safety_base::Stamp;
use safety_wire::{Header, Message, Odometry, Text};
use serde_json::json;
use tempfile::tempdir;

fn example() -> String {
    fs::read_to_string(Path::new(ROOT).join("config/robot.yaml")).unwrap()
}

/// Ten seconds of a robot at rest: its odometry on `topic`, or else only chatter.
fn record(folder: PathBuf, topic: &str, is_odometry: bool) {
    let mut writer = BagWriter::create(&folder).unwrap();
    let type_name = if is_odometry { Odometry::TYPE } else { Text::TYPE };
    let topic = writer.add_topic(topic, type_name, false).unwrap();
    for tick in 0..=5000 {
        let stamp = Stamp::from_seconds(100.0 + f64::from(tick) / 500.0);
        let (header, (pose, twist)) = (Header { stamp, frame: "odom" }, Default::default());
        let odometry = Odometry { header, child_frame: "base_link", pose, twist };
        let bytes = if is_odometry { odometry.to_bytes() } else { Text("hello").to_bytes() };
        writer.write(topic, stamp, &bytes).unwrap();
    }
    writer.finish().unwrap();
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

#[test]
fn real_drives_need_no_configuration_and_replay_exactly() {
    let Some(shared) = common::shared() else { return };
    let mut bags = 0;
    for entry in fs::read_dir(shared.join("data/bags/neato-ros2")).unwrap() {
        let bag = entry.unwrap().path();
        let [first, second] = [0; 2].map(|_| safety(&bag, &["replay", ".", "--json"], 0).stdout);
        assert_eq!(text(&first), text(&second));
        let replay: serde_json::Value = serde_json::from_slice(&first).unwrap();
        let stops = replay["stops"].as_array().unwrap();
        assert!(stops.iter().all(|stop| stop["kind"] != "fault"), "{replay:#}");
        let seconds = |value: &serde_json::Value| value.as_f64().unwrap();
        let stopped: f64 =
            stops.iter().map(|s| seconds(&s["end_s"]) - seconds(&s["start_s"])).sum();
        assert!(stopped > 0.0 && stopped < seconds(&replay["duration_s"]) / 4.0, "{replay:#}");
        // There is a command only where the envelope ran.
        assert_eq!(replay["command"], json!({"from": "output", "topic": "/cmd_vel"}));
        assert_eq!(replay["complete"], true);
        bags += 1;
    }
    assert!(bags >= 3);
}

#[test]
fn the_configuration_that_was_assumed_is_saved_and_gives_the_same_stops() {
    let folder = tempdir().unwrap();
    record(folder.path().join("run"), "/odom", true);
    let replay = json(&folder, &["replay", "run"], 0);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!((&replay["duration_s"], &replay["complete"]), (&json!(10.0), &json!(true)));

    let printed = safety(&folder, &["replay", "run", "-o", "out"], 0).stdout;
    assert!(text(&printed).contains("0 fault; obstacles were not evaluated"));
    for line in replay["assumptions"].as_array().unwrap() {
        assert!(text(&printed).contains(line.as_str().unwrap()));
    }
    let saved = fs::read_to_string(folder.path().join("out/replay.json")).unwrap();
    assert_eq!(saved, format!("{replay:#}\n"));
    let again = json(&folder, &["replay", "run", "-c", "out/used.yaml"], 0);
    assert_eq!((&again["stops"], &again["configuration"]), (&replay["stops"], &json!("given")));
}

#[test]
fn one_broken_bag_does_not_lose_the_others() {
    let folder = tempdir().unwrap();
    for name in ["whole", "cut"] {
        record(folder.path().join(name), "/odom", true);
    }
    let cut = folder.path().join("cut/cut_0.mcap");
    let bytes = fs::read(&cut).unwrap();
    fs::write(cut, &bytes[..bytes.len() / 2]).unwrap();
    assert_eq!(json(&folder, &["replay", "cut"], 0)["complete"], false);

    let all = json(&folder, &["replay", "absent", "cut", "whole"], 2);
    let bags = all["bags"].as_array().unwrap();
    assert!(bags[0]["error"].as_str().unwrap().starts_with("absent: "));
    assert_eq!(bags.iter().map(|bag| &bag["complete"]).collect::<Vec<_>>(), [false, false, true]);
    assert!((12.0..18.0).contains(&all["duration_s"].as_f64().unwrap()), "{all:#}");
    assert_eq!(
        (&all["stops"][1]["bag"], &all["topics"][0]["bag"]),
        (&json!("whole"), &json!("cut"))
    );
    let printed = safety(&folder, &["replay", "absent", "cut", "whole"], 2).stdout;
    assert!(text(&printed).contains("absent: not evaluated"));
}

#[test]
fn nothing_to_evaluate_is_status_2_with_the_topics_and_no_control_characters() {
    let folder = tempdir().unwrap();
    let name = "/chat\u{1b}[2J";
    record(folder.path().join("run"), name, false);
    let replay = json(&folder, &["replay", "run"], 2);
    assert_eq!(
        (&replay["topics"][0]["name"], &replay["topics"][0]["messages"]),
        (&json!(name), &json!(5001))
    );
    for (command, says) in [("replay", "nothing to evaluate"), ("init", "nothing to configure")] {
        let output = safety(&folder, &[command, "run"], 2);
        let all = [text(&output.stdout), text(&output.stderr)].concat();
        assert!(all.contains(says) && all.contains("/chat") && !all.contains('\u{1b}'), "{all}");
        assert!(!all.contains("stops"), "{all}");
    }
}

#[test]
fn check_asks_for_all_that_init_left_blank() {
    let folder = tempdir().unwrap();
    record(folder.path().join("run"), "/wheels", true);
    let draft = safety(&folder, &["init", "run"], 0).stdout;
    assert_eq!(json(&folder, &["init", "run"], 0)["configuration"], text(&draft));
    assert!(text(&draft).contains("topic: \"/wheels\"\n  rate: 500\n"));
    fs::write(folder.path().join("robot.yaml"), draft).unwrap();
    let asked = safety(&folder, &["check", "-c", "robot.yaml"], 2).stderr;
    for key in ["robot.footprint", "robot.braking", "odometry.speed_error", "lidars.lidar.topic"] {
        assert!(text(&asked).contains(&format!("{key}: missing")), "{}", text(&asked));
    }
}

#[test]
fn check_prints_the_figures_and_names_a_mistake() {
    let folder = tempdir().unwrap();
    let check = |config: String, status| {
        fs::write(folder.path().join("robot.yaml"), config).unwrap();
        safety(&folder, &["check", "-c", "robot.yaml"], status)
    };
    let printed = check(example(), 0).stdout;
    let figures = json(&folder, &["check", "-c", "robot.yaml"], 0);
    let farthest = figures["stopping"][3]["stopping_distance"].as_f64().unwrap();
    // Braking alone takes v^2 / 2b.
    assert!(farthest > 2.0 && text(&printed).contains(&format!("{farthest:.2} m")));
    let from_windows = format!("\u{feff}{}", example().replace('\n', "\r\n"));
    assert_eq!(check(from_windows, 0).stdout, printed);
    let error = check(example().replace("braking:", "breaking:"), 2).stderr;
    assert!(
        text(&error).contains("robot.breaking: unknown key; the nearest known one is `braking`")
    );
}

#[test]
fn check_prints_the_thinnest_object_that_is_seen_at_stopping_distance() {
    let folder = tempdir().unwrap();
    let robot = fs::read_to_string(Path::new(ROOT).join("tests/suite/robot.yaml")).unwrap();
    fs::write(folder.path().join("robot.yaml"), robot + "    resolution: 0.0138").unwrap();
    let figures = json(&folder, &["check", "-c", "robot.yaml"], 0);
    // The lidar is 0.5 m behind the front.
    let distance = figures["stopping"][3]["slowing_distance"].as_f64().unwrap() + 0.5;
    let printed = safety(&folder, &["check", "-c", "robot.yaml"], 0).stdout;
    assert!(text(&printed).contains(&format!("surely hits there is {:.3} m", 0.0138 * distance)));
}

#[test]
fn a_configuration_may_be_named_without_its_flag() {
    for command in ["check", "verify"] {
        let flagged = safety(ROOT, &[command, "-c", "config/robot.yaml"], 0);
        assert_eq!(safety(ROOT, &[command, "config/robot.yaml"], 0), flagged);
    }
}

#[test]
fn a_report_beside_a_bag_is_no_second_bag() {
    let folder = tempdir().unwrap();
    safety(&folder, &["sim", &format!("{ROOT}/config/scenarios/lane.yaml"), "-o", "."], 0);
    let draft = safety(&folder, &["init", "lane-bag"], 0);
    safety(&folder, &["replay", "lane-bag", "--to", "1", "-o", "lane-bag/report"], 0);
    assert_eq!(safety(&folder, &["init", "lane-bag"], 0), draft);
}

#[test]
fn init_takes_a_yaml_file_for_nav2_s_parameters() {
    let file = "crates/tools/evaluate/tests/replay/nav2_params.yaml";
    assert!(text(&safety(ROOT, &["init", file], 0).stdout).contains("frame: \"chassis\""));
    let error = safety(ROOT, &["init", "config/robot.yaml"], 2).stderr;
    assert!(text(&error).contains("no node has a list of `observation_sources`"));
}

#[test]
fn a_closed_stdout_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_safety"));
    command.current_dir(ROOT).args(["check", "-c", "config/robot.yaml"]);
    let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), ""));
}
