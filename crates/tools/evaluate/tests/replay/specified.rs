//! With a `specs` section.

use safety_evaluate::{Replay, Setup};
use safety_wire::Writer;

use crate::recording::*;

const SECTION: &str = "specs:
  signals:
    volts: {topic: battery, type: std_msgs/Float32, field: data, timeout: 0.5}
    asked: {topic: cmd_vel_in, field: linear.x}
  formulas:
    charged: asked > 0 implies eventually[0,1s](volts > 22)
";

fn sagging() -> Recording {
    let bag = Recording::drive().commands("/cmd_vel_in", false, |_| SPEED);
    bag.stream("/battery", "std_msgs/msg/Float32", |at| {
        let sags = (5.0..5.8).contains(&at) || (10.0..12.0).contains(&at);
        let mut bytes = Vec::new();
        Writer::new(&mut bytes).f32(if sags { 21.0 } else { 24.0 });
        bytes
    })
}

#[test]
fn a_formula_is_judged_on_a_recorded_topic_and_is_in_the_report() {
    let config = format!("{CONFIG}{SECTION}");
    let outcome = sagging().replay(Some(&config));
    assert_one_stop(&outcome, "fault", "specs", 11.0..11.05);
    assert!(used(&outcome).contains(&"/battery"));

    let checks = sagging().open(|_, path| {
        let (file, out) = (path.join("robot.yaml"), tempfile::tempdir().unwrap());
        std::fs::write(&file, &config).unwrap();
        let setup = Setup::new(Some(&file), Vec::new()).unwrap();
        Replay { setup, ..Replay::default() }.evaluate(path, Some(out.path()), &|_| {}).unwrap();
        std::fs::read_to_string(out.path().join("checks.csv")).unwrap()
    });
    assert!(checks.contains("\"specs\",\"charged\""), "{checks}");

    let outcome = sagging().without("/battery", 0.0..99.0).replay(Some(&config));
    assert_says(&outcome.warnings, "/battery is not in the bag");
}
