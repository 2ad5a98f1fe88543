//! Drafts from the parameters of Nav2's collision monitor.

use std::path::Path;

use safety_evaluate::{Draft, from_nav2};
use safety_suite::config::{LidarKind, ZoneAction};

use crate::recording::{assert_says, blank, filled};

const STACK: &str = include_str!("nav2_params.yaml");
const HUMBLE: &str = "
collision_monitor:
  ros__parameters:
    observation_sources: [laser]
    polygons: [Near, Body]
    Near:
      type: polygon
      points: [0.9, 0.3, 0.9, -0.3, 0.2, 0.0]
      action_type: stop
      max_points: 5
    Body: {type: circle, radius: 0.35, action_type: approach}
";

fn convert(text: &str) -> Result<Draft, String> {
    from_nav2(text, Path::new("nav2.yaml")).map_err(|error| error.to_string())
}

#[test]
fn a_whole_stack_gives_its_frame_topics_outline_and_sources() {
    let draft = convert(STACK).unwrap();
    let config = filled(&draft.configuration);
    assert_eq!((&*config.robot.frame, config.robot.footprint[2]), ("chassis", [-0.5, -0.4]));
    let (input, output) = (&config.command.input, &config.command.output);
    assert_eq!((&*input.topic, &*output.topic, output.stamped), ("wanted", "/drive/cmd", true));
    assert_eq!(config.odometry.as_ref().unwrap().topic, "wheels/odometry");
    let lidars: Vec<_> = config.lidars.values().map(|lidar| (&*lidar.topic, lidar.kind)).collect();
    use LidarKind::{Cloud, Range, Scan};
    assert_eq!(lidars, [("nose/scan", Scan), ("roof/points", Cloud), ("tail/echo", Range)]);
    assert_says(&draft.assumptions, "namespace:=/orchard");
    assert!(draft.configuration.lines().any(|line| blank(line) == Some("  braking")));
}

#[test]
fn polygons_become_zones_and_the_rest_is_listed() {
    let draft = convert(STACK).unwrap();
    let config = filled(&draft.configuration);
    let zones: Vec<_> = config.zones.values().collect();
    let [bumper, left, slow, bystanders, gate] = zones[..] else { panic!("{zones:#?}") };
    assert_eq!((bumper.action, bumper.min_points), (ZoneAction::Stop, Some(2)));
    assert_eq!(bumper.lidars, Some(vec!["nose".into()]));
    assert_eq!((bystanders.radius, bystanders.ratio), (Some(2.5), Some(0.4)));
    assert_eq!(
        (gate.max_speed, gate.max_turn_rate, gate.enabled),
        (Some(0.25), Some(0.5), Some(false))
    );
    assert_eq!((left.when.speed, left.when.direction), (Some([0.1, 1.0]), Some([0.8, 2.4])));
    assert_eq!((slow.when.turn, slow.min_points), (Some([-1.0, 1.0]), Some(4)));

    let names = draft.left_out.iter().map(|line| line.split(": ").nth(1).unwrap());
    let listed = [
        "spare",
        "trees",
        "Towed",
        "Old",
        "Ahead.footprint_topic",
        "roof.min_height",
        "source_timeout",
    ];
    assert_eq!(names.collect::<Vec<_>>(), listed);
}

#[test]
fn humble_s_form_and_defaults_are_read() {
    let config = filled(&convert(HUMBLE).unwrap().configuration);
    assert_eq!((&*config.robot.frame, config.robot.radius), ("base_footprint", Some(0.35)));
    assert_eq!(config.lidars["laser"].topic, "scan");
    let near = &config.zones["Near"];
    assert_eq!((near.polygon.as_ref().unwrap()[1], near.min_points), ([0.9, -0.3], Some(6)));

    let round = STACK.replace("footprint: \"[ [", "footprint: \"[]\" # ");
    assert_eq!(filled(&convert(&round).unwrap().configuration).robot.radius, Some(0.9));
}

#[test]
fn names_stay_text_and_do_not_collide() {
    let odd = r#""a\n\"b: {c}""#;
    let text = HUMBLE.replace("[laser]", &format!("[odometry, odometry_, {odd}]"))
        + &format!("    base_frame_id: {odd}");
    let config = filled(&convert(&text).unwrap().configuration);
    assert_eq!(config.robot.frame, "a\n\"b: {c}");
    assert_eq!(config.lidars.keys().collect::<Vec<_>>(), ["a__b___c_", "odometry_", "odometry__"]);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (from, to, line, words) in [
        (", 0.0]", "]", 8, "Near.points: it must be three or more corners"),
        ("stop", "halt", 9, "Near.action_type: give stop"),
        ("5", "many", 10, "Near.max_points: it must be a whole number"),
        ("[Near,", "[Far,", 3, "Far.type: give polygon"),
        ("observation_sources", "sources", 2, "no node has"),
    ] {
        let error = convert(&HUMBLE.replacen(from, to, 1)).unwrap_err();
        assert!(
            error.starts_with(&format!("nav2.yaml:{line}:")) && error.contains(words),
            "{error}"
        );
    }
    for text in ["", "[1, 2]", "a: {ros__parameters: 7}", "a: ["] {
        assert!(convert(text).unwrap_err().starts_with("nav2.yaml:"));
    }
}
