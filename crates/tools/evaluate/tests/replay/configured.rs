//! With the user's configuration or a recorded one.

use glam::Vec3;
use safety_base::Stamp;
use safety_evaluate::{CommandSource, Origin};
use safety_wire::{Bool, Cloud, Message, Odometry, Outline, Protected, Scan, Text};

use crate::recording::*;

fn visited() -> Recording {
    Recording::default().odometry().mount("laser", 0.0).scans("/scan", "laser", visitor)
}

#[test]
fn the_command_is_the_input_else_the_output_else_the_measured_velocity() {
    let outcome = visited().replay(Some(CONFIG));
    assert_eq!(outcome.command, Some(CommandSource::Odometry("/odom".into())));
    assert_one_stop(&outcome, "obstacle", "front", 10.0..10.1);

    let with_output = || visited().commands("/cmd_vel", false, |_| 0.0);
    let outcome = with_output().replay(Some(CONFIG));
    assert_eq!(outcome.command, Some(CommandSource::Output("/cmd_vel".into())));
    assert_eq!(later_stops(&outcome), []);

    let outcome = with_output().commands("/cmd_vel_in", false, |_| SPEED).replay(Some(CONFIG));
    assert_eq!(outcome.command, Some(CommandSource::Input("/cmd_vel_in".into())));
    assert_one_stop(&outcome, "obstacle", "front", 10.0..10.1);
}

#[test]
fn braking_is_judged_by_the_recorded_output_and_only_with_known_facts() {
    // The odometry goes on at its speed after the command has dropped to zero.
    let speed = |at| if at < 10.0 { SPEED } else { 0.0 };
    for stamped in [false, true] {
        let outcome = Recording::drive().commands("/cmd_vel", stamped, speed).replay(Some(CONFIG));
        assert_one_stop(&outcome, "fault", "odometry", 10.3..11.0);
        assert!(later_stops(&outcome)[0].latched);
    }
    let outcome = Recording::drive().commands("/cmd_vel_in", false, speed).replay(Some(CONFIG));
    assert_says(&outcome.warnings, "are not checked: /cmd_vel is not in the bag");
    assert_eq!(later_stops(&outcome), []);
    let outcome = Recording::drive().commands("/cmd_vel", false, speed).replay(None);
    assert_says(&outcome.warnings, "are not checked: the robot's facts are only assumed");
    assert_eq!(later_stops(&outcome), []);
}

#[test]
fn a_recorded_profile_and_footprint_are_fed_in() {
    let config = format!("{CONFIG}profiles: {{shy: {{margin: 6.0}}}}");
    let asked =
        Recording::drive().stream("/safety/profile", Text::TYPE, |_| Text("shy").to_bytes());
    let outcome = asked.without("/safety/profile", 0.0..8.0).replay(Some(&config));
    assert_one_stop(&outcome, "obstacle", "front", 8.0..8.2);

    let config = CONFIG.replace("  height:", "  footprint_topic: {topic: shape}\n  height:");
    let outcome = Recording::drive().replay(Some(&config));
    assert_says(&outcome.warnings, "/shape is not in the bag");
    assert_eq!(later_stops(&outcome), []);
    let bag = [(0.0, 0.3), (8.0, 5.0)].into_iter().fold(Recording::drive(), |bag, (at, boom)| {
        let corners = [[boom, 0.0], [-0.3, 0.2], [-0.3, -0.2]].map(|[x, y]| Vec3::new(x, y, 0.0));
        let outline = Outline { header: None, corners: corners.into() };
        bag.one("/shape", Outline::type_name(false), at, outline.to_bytes())
    });
    assert_one_stop(&bag.replay(Some(&config)), "obstacle", "front", 8.0..8.2);
}

#[test]
fn a_command_of_the_other_form_is_named_and_converted() {
    let outcome = visited().commands("/cmd_vel_in", true, |_| SPEED).replay(Some(CONFIG));
    assert_says(&outcome.warnings, "/cmd_vel_in is geometry_msgs/msg/TwistStamped, not");
    assert_one_stop(&outcome, "obstacle", "front", 10.0..10.1);
}

#[test]
fn a_bad_command_stops_the_robot_on_either_topic() {
    for topic in ["/cmd_vel_in", "/cmd_vel"] {
        let speed = |at| if at == 8.0 { f64::NAN } else { SPEED };
        let outcome = Recording::drive().commands(topic, false, speed).replay(Some(CONFIG));
        assert_one_stop(&outcome, "fault", "command", 8.0..8.1);
        assert_eq!(outcome.topics[0].rejected, 1);
    }
}

#[test]
fn static_transforms_come_from_the_whole_bag_and_none_is_assumed() {
    let unmounted = || visited().without("/tf_static", WHOLE);
    let outcome = unmounted().mount("laser", 19.0).replay(Some(CONFIG));
    assert_one_stop(&outcome, "obstacle", "front", 10.0..10.1);

    let outcome = unmounted().replay(Some(CONFIG));
    assert_eq!(outcome.summary.stops[0].end_s, WHOLE.end);
    assert!(outcome.summary.stops[0].cause.contains("no transform from \"laser\""));
}

#[test]
fn rejected_messages_are_counted_with_the_first_reason() {
    let bag = Recording::drive().one("/scan", Scan::TYPE, 5.05, vec![0, 1, 0, 0, 9]);
    let outcome = bag.one("/scan", Scan::TYPE, 7.05, vec![]).replay(Some(CONFIG));
    let scan = outcome.topics.iter().find(|topic| topic.name == "/scan").unwrap();
    assert_eq!((scan.messages, scan.rejected), (203, 2));
    assert!(scan.first_rejection.as_ref().unwrap().starts_with("it ends at byte 5"));
    assert_eq!(later_stops(&outcome), []);
}

#[test]
fn a_sensor_that_is_missing_or_of_another_type_is_named() {
    let outcome = Recording::default().odometry().replay(Some(CONFIG));
    assert_says(&outcome.warnings, "front: /scan is not in the bag");
    assert_eq!(
        (&*outcome.summary.stops[0].source, outcome.summary.stops[0].end_s),
        ("front", 20.0)
    );

    let cloud = |at| Cloud::new(header(at, "laser"), &[]).to_bytes();
    let outcome = Recording::default().stream("/scan", Cloud::TYPE, cloud).replay(Some(CONFIG));
    assert_says(&outcome.warnings, "/scan is sensor_msgs/msg/PointCloud2, not");
    assert!(outcome.error.unwrap().starts_with("nothing to evaluate"));
    assert_eq!((outcome.topics.len(), outcome.summary.duration_s), (1, 20.0));
}

#[test]
fn a_recorded_suite_gives_its_configuration_and_namespace_but_none_of_its_output() {
    let mut bag = visited()
        .one("/safety/config", Text::TYPE, 3.0, Text(CONFIG).to_bytes())
        .stream("/safety/link/envelope", Protected::TYPE, |_| vec![0; 40])
        .stream("/safety/stop", Bool::TYPE, |_| Bool(true).to_bytes());
    bag.0.iter_mut().for_each(|row| row.topic.insert_str(0, "/rover"));
    let outcome = bag.replay(None);
    assert_eq!(outcome.configuration, Some(Origin::Recorded));
    assert_eq!(used(&outcome), ["/rover/odom", "/rover/scan", "/rover/tf_static"]);
    assert_one_stop(&outcome, "obstacle", "front", 10.0..10.1);
}

#[test]
fn a_recorded_configuration_that_does_not_load_gives_way_to_inference() {
    let text = Text("robot: [").to_bytes();
    let outcome = visited().one("/safety/config", Text::TYPE, 0.0, text).replay(None);
    assert_eq!(outcome.configuration, Some(Origin::Inferred));
    assert_says(&outcome.warnings, "the configuration on /safety/config cannot be used");
}

#[test]
fn a_recorded_emergency_stop_latches_only_while_it_is_pressed() {
    let pressed = |at| Bool((5.0..6.0).contains(&at)).to_bytes();
    let outcome = visited().stream("/safety/estop", Bool::TYPE, pressed).replay(Some(CONFIG));
    let [estop, obstacle] = later_stops(&outcome) else { panic!("{outcome:#?}") };
    assert!(estop.latched && estop.start_s == 5.0 && estop.end_s < 8.5, "{estop:?}");
    assert_eq!(obstacle.kind, "obstacle");
}

#[test]
fn a_gap_of_hours_is_a_fault_and_the_rest_is_evaluated() {
    let config = CONFIG.replace("rate: 10", "rate: 10, stamps: arrival, stamp_offset: 0");
    let bag = visited().logged(|at| if at > 5.0 { at + 36_000.0 } else { at });
    let outcome = bag.replay(Some(&config));
    let stops = later_stops(&outcome);
    assert!(stops[0].kind == "fault" && stops[0].start_s < 5.5, "{stops:#?}");
    assert_eq!(stops.last().map(|stop| (stop.kind, stop.start_s)), Some(("obstacle", 36_010.0)));
    assert_says(&outcome.warnings, "started afresh");
}

#[test]
fn dropouts_that_add_up_to_over_an_hour_are_all_faults() {
    let config = CONFIG.replace("rate: 10", "rate: 10, stamps: arrival, stamp_offset: 0");
    let bag = Recording::drive().logged(|at| at + 50.0 * ((at - 5.0).max(0.0) * 5.0).floor());
    let outcome = bag.replay(Some(&config));
    assert!(outcome.summary.duration_s > 3700.0);
    assert!(later_stops(&outcome).iter().all(|stop| stop.kind == "fault"), "{outcome:#?}");
}

#[test]
fn a_few_wild_log_times_are_left_out() {
    let mut bag = visited();
    for time in [Stamp(0), Stamp(i64::MAX)] {
        bag.0.push(Row { topic: "/odom".into(), type_name: Odometry::TYPE, time, bytes: vec![] });
    }
    let outcome = bag.replay(Some(CONFIG));
    assert_eq!(outcome.summary.duration_s, WHOLE.end);
    assert_one_stop(&outcome, "obstacle", "front", 10.0..10.1);
    assert_says(&outcome.warnings, "days before");
    assert_says(&outcome.warnings, "days after");
}

#[test]
fn log_times_that_are_all_wild_end_without_a_start() {
    let outcome = visited().logged(|at| at * 1e8).replay(Some(CONFIG));
    assert!(outcome.summary.duration_s > 1e9);
    assert!(outcome.summary.stops.iter().all(|stop| stop.kind == "startup"));
}
