//! Stops, latches, resets and the override.

use safety_base::{Peers, Twist};
use safety_suite::{Figures, Start};
use safety_wire::{Bool, Message, Mode};

use crate::rig::*;

const ESTOP: &str = "/safety/estop";
const OVERRIDE: &str = "override: {topic: /rescue, enable: /enable, max_speed: 0.3}\n";

// Verifies: R11, R29
#[test]
fn a_silent_sensor_stops_within_the_printed_time_and_is_named() {
    for (topic, check) in [("/scan", "front.timeout"), ("/odom", "odometry.timeout")] {
        let mut rig = Rig::driving(config(&[], ""), 0.5);
        let figures = Figures::of(&rig.config).unwrap();
        let printed =
            figures.reactions.iter().find(|reaction| reaction.event.contains(topic)).unwrap();
        rig.run(0.01);
        rig.silence(topic);
        assert!(rig.time_to_zero() <= printed.zero_after_s);
        rig.run(5.0);
        rig.assert_cause(Mode::Stop, check, topic);
        assert_eq!(rig.published["/safety/stop"], Bool(true).to_bytes());
        assert_eq!(rig.stops().len(), 2);
    }
}

// Verifies: R29
#[test]
fn the_printed_times_follow_the_reactions() {
    let printed = |rig: &Rig, topic: &str| {
        let reactions = Figures::of(&rig.config).unwrap().reactions;
        reactions.iter().find(|it| it.event.contains(topic)).map(|it| it.zero_after_s)
    };
    let mut rig = Rig::driving(config(&[], "decision: {reactions: {front: {bad: slow}}}"), 0.5);
    rig.run(0.01);
    rig.silence("/scan");
    assert!((0.43..=printed(&rig, "/scan").unwrap()).contains(&rig.time_to_zero()));

    for (more, time) in [
        ("", Some(0.42)),
        ("decision: {reactions: {eye: {bad: slow}}}", None),
        ("decision: {reactions: {eye: {bad: slow}, some: {any: [eye, front]}}}", Some(0.42)),
        ("decision: {reactions: {eye: {bad: slow}, both: {all: [eye, front]}}}", None),
        ("profiles: {night: {reactions: {eye.timeout: {bad: ignore}}}}", None),
    ] {
        let text = format!("cameras: {{eye: {{left: /image, rate: 10}}}}\n{more}");
        assert_eq!(printed(&Rig::new(config(&[], &text)), "/image"), time, "{more}");
    }
}

// Verifies: R10
#[test]
fn nothing_moves_before_the_first_good_scan() {
    let mut rig = Rig::new(config(&[], ""));
    rig.silence("/scan");
    rig.command(0.5, 0.0);
    rig.run(40.0);
    rig.assert_cause(Mode::Starting, "front.timeout", "/scan");
    rig.see(|_| 15.0);
    rig.run(2.0);
    assert!(rig.sent.iter().all(|&(_, twist)| twist == Twist::ZERO));
    assert_eq!(rig.run(1.0), forward(0.5));
    assert_eq!(rig.published["/safety/stop"], Bool(false).to_bytes());
}

// Verifies: R26, R27
#[test]
fn a_command_held_through_a_stop_and_a_reset_ramps_from_zero() {
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    rig.silence("/scan");
    rig.run(31.0);
    rig.assert_cause(Mode::Latched, "front.timeout", "/scan");
    assert!(rig.runner.reset().unwrap_err().contains("/scan"));
    rig.see(|_| 15.0);
    assert_eq!(rig.run(10.0), Twist::ZERO);
    rig.runner.reset().unwrap();
    rig.sent.clear();
    assert_eq!(rig.run(1.5), forward(1.0));
    let start = rig.sent[0].0;
    assert!(rig.sent.iter().all(|&(time, twist)| twist.x <= time - start + 1e-9));
}

#[test]
fn an_emergency_stop_with_a_rate_must_be_heard_and_released() {
    let mut rig = Rig::new(config(&[], "estop: {rate: 20}"));
    rig.command(1.0, 0.0);
    rig.run(5.0);
    rig.assert_cause(Mode::Starting, "estop.timeout", "safety/estop");
    rig.repeat(ESTOP, Bool(true).to_bytes());
    rig.run(0.1);
    assert!(rig.runner.reset().unwrap_err().contains("emergency stop"));
    rig.repeat(ESTOP, Bool(false).to_bytes());
    rig.run(0.1);
    rig.runner.reset().unwrap();
    assert_eq!(rig.run(3.5), forward(1.0));
    rig.silence(ESTOP);
    assert!(rig.time_to_zero() <= 0.32);
}

#[test]
fn a_stored_latch_holds_until_a_reset() {
    for stored in ["fault: front.timeout", "", "\u{0}garbage"] {
        let mut rig =
            Rig::start(config(&[], ""), Start { latch: Some(stored.into()), ..Start::default() });
        rig.command(1.0, 0.0);
        rig.run(5.0);
        rig.assert_cause(Mode::Latched, "decision.latch", "before this start");
        rig.runner.reset().unwrap();
        assert_eq!(rig.run(1.5), forward(1.0));
    }
}

#[test]
fn the_override_needs_only_decision_and_a_held_enable() {
    let mut rig = Rig::driving(config(&[], OVERRIDE), 1.0);
    for node in &safety_suite::NODES[..4] {
        rig.runner.freeze(node, true);
    }
    rig.repeat("/rescue", command(None, Twist::new(-1.0, 1.0, 1.0)));
    assert_eq!(rig.run(40.0), Twist::ZERO);
    rig.repeat("/enable", Bool(true).to_bytes());
    assert_eq!(rig.run(0.1), Twist::new(-0.3, 0.0, 0.3));
    assert_eq!(rig.state().mode, Mode::Override);
    rig.silence("/enable");
    assert!(rig.time_to_zero() <= 0.32);
    rig.repeat("/enable", Bool(true).to_bytes());
    rig.runner.deliver(ESTOP, &Bool(true).to_bytes()).unwrap();
    assert_eq!(rig.run(1.0), Twist::ZERO);
}

#[test]
fn a_joystick_button_enables_the_override() {
    let joy = |buttons: &[i32]| {
        let mut bytes = Vec::new();
        let mut writer = safety_wire::Writer::new(&mut bytes);
        safety_wire::Header::default().write(&mut writer);
        writer.count(1).f32(1.0).count(buttons.len());
        buttons.iter().for_each(|&button| _ = writer.i32(button));
        bytes
    };
    let text = "override: {topic: /rescue, enable: /joy, button: 1, max_speed: 0.3}";
    let mut rig = Rig::new(config(&[], text));
    rig.silence("/scan");
    rig.repeat("/rescue", command(None, forward(1.0)));
    for (buttons, speed) in [(&[1, 0, 1][..], 0.0), (&[0, 1], 0.3), (&[1], 0.0), (&[0, 1], 0.3)] {
        rig.repeat("/joy", joy(buttons));
        assert_eq!(rig.run(0.1), forward(speed), "{buttons:?}");
    }
}

#[test]
fn a_second_publisher_on_the_output_is_a_fault_that_names_it() {
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    rig.runner
        .set_peers("/cmd_vel", &Peers { publishers: vec!["/teleop".into()], incompatible: None });
    rig.run(0.1);
    rig.assert_cause(Mode::Stop, "output.publishers", "/teleop");
    rig.runner.set_peers("/cmd_vel", &Peers::default());
    assert_eq!(rig.run(3.5), forward(1.0));
}

#[test]
fn in_shadow_there_are_verdicts_and_no_command() {
    let mut rig = Rig::start(config(&[], ""), Start { shadow: true, ..Start::default() });
    rig.command(1.0, 0.0);
    rig.run(4.0);
    assert_eq!((rig.state().mode, rig.sent.len()), (Mode::Run, 0));
}
