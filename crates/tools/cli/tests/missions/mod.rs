//! `safety mission`, as a user runs it.

use std::fs;
use std::path::Path;

use safety_bag::BagWriter;
use safety_base::{Stamp, Twist};
use safety_wire::{Command, Header, Message, Odometry, Pose};

use crate::common::{ROOT, json, safety};

fn example(name: &str) -> String {
    format!("{ROOT}/config/examples/{name}")
}

#[test]
fn a_mission_gives_its_steps_its_plots_and_its_status() {
    let folder = tempfile::tempdir().unwrap();
    let paper = example("waypoint.mission");
    let found = json(&folder, &["mission", &paper, "-o", "plots"], 0);
    assert_eq!(
        ["first_step", "some_start", "all_starts"].map(|key| found[key].as_u64()),
        [8, 6, 9].map(Some)
    );
    for plot in ["probability", "path"] {
        let picture = fs::read_to_string(folder.path().join(format!("plots/waypoint-{plot}.svg")));
        assert!(picture.is_ok_and(|it| it.contains("class='mean'") && !it.contains("NaN")));
    }
    let text = fs::read_to_string(paper).unwrap();
    for (deadline, status) in [("deadline 7", 1), ("deadline soon", 2)] {
        fs::write(folder.path().join("a.mission"), text.replace("deadline 10", deadline)).unwrap();
        safety(&folder, &["mission", "a.mission"], status);
    }
}

#[test]
fn a_slower_configuration_misses_the_deadline() {
    let folder = tempfile::tempdir().unwrap();
    let config = fs::read_to_string(example("differential.yaml")).unwrap();
    fs::write(folder.path().join("slow.yaml"), config.replace("max_speed: 1.2", "max_speed: 0.4"))
        .unwrap();
    safety(&folder, &["mission", &example("rows.mission")], 0);
    safety(&folder, &["mission", &example("rows.mission"), "-c", "slow.yaml"], 1);
}

/// A robot that obeys 0.3 s late, covers nine tenths of each command, and slides left by a twentieth.
fn write_slipping_robot(folder: &Path) {
    let mut bag = BagWriter::create(folder).unwrap();
    let commands = bag.add_topic("/cmd_vel", Command::type_name(false), false).unwrap();
    let odometry = bag.add_topic("/odom", Odometry::TYPE, false).unwrap();
    let speed = |tick: i32| if tick.rem_euclid(100) < 80 { 1.0 } else { 0.0 };
    let mut travel = 0.0;
    for tick in 0..1000 {
        let stamp = Stamp(1_700_000_000_000_000_000) + f64::from(tick) * 0.05;
        let command = Command { header: None, twist: Twist::new(speed(tick), 0.0, 0.0) };
        bag.write(commands, stamp, command.encode(&mut Vec::new())).unwrap();
        let pose = Pose::from_xyz_rpy([0.9 * travel, 0.05 * travel, 0.0], [0.0; 3]);
        let (header, twist) =
            (Header { stamp, frame: "odom" }, Twist::new(speed(tick - 6), 0.0, 0.0));
        let reading = Odometry { header, child_frame: "base_link", pose, twist };
        bag.write(odometry, stamp, &reading.to_bytes()).unwrap();
        travel += twist.x * 0.05;
    }
    bag.finish().unwrap();
}

#[test]
fn a_bag_gives_the_motion_noise() {
    let folder = tempfile::tempdir().unwrap();
    write_slipping_robot(&folder.path().join("bag"));
    let found = json(&folder, &["mission", &example("rows.mission"), "--bag", "bag"], 1);
    for (axis, expected) in [0.1, 0.05].into_iter().enumerate() {
        let deviation = found["slip"]["deviation"][axis].as_f64().unwrap();
        assert!((deviation / expected - 1.0).abs() < 0.1, "{}", found["slip"]);
    }
}
