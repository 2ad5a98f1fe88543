//! The emergency stop, the reset and the override.

use safety_base::{Core, Level, Peers, Twist};
use safety_decision::{EstopSettings, Input, Output, OverrideSettings, Settings};
use safety_wire::{Bool, Command, Header, Message, Mode, Writer};

use crate::rig::*;

fn enable() -> (Input, Vec<u8>) {
    (Input::Enable, Bool(true).to_bytes())
}

fn rescue(header: Option<Header<'_>>, twist: Twist) -> (Input, Vec<u8>) {
    (Input::Rescue, Command { header, twist }.encode(&mut Vec::new()).to_vec())
}

/// A person drives, and both other nodes are dead.
fn rescued() -> Rig {
    let mut rig = Rig::new(settings());
    rig.nodes.iter_mut().for_each(|node| node.alive = false);
    rig.repeated = vec![enable(), rescue(None, forward(1.0))];
    assert_eq!(rig.run(0.1), forward(0.25));
    rig
}

// Verifies: R25
#[test]
fn the_emergency_stop_latches_even_if_it_is_released_at_once() {
    let mut rig = Rig::driving(settings());
    rig.press(false);
    assert_eq!(rig.step(0.001), forward(1.0));
    rig.press(true);
    rig.press(false);
    assert_eq!(rig.step(0.001), Twist::ZERO);
    assert_eq!(rig.run(RESUME), Twist::ZERO);
    rig.assert_cause(Mode::Latched, "estop.pressed", "emergency stop on /estop");
}

#[test]
fn without_a_rate_a_reset_clears_the_last_press() {
    let mut rig = Rig::driving(settings());
    rig.press(true);
    rig.run(RESUME);
    assert_eq!(rig.check("estop.pressed").unwrap().level, Level::Bad);
    assert_eq!(rig.reset().unwrap(), "the latch is cleared");
    assert_eq!(Bool::decode(rig.last(Output::Reset)), Ok(Bool(false)), "obstacles are kept");
    assert_eq!(rig.run(RESUME), forward(1.0));
    assert_eq!(rig.reset().unwrap(), "there was no latch; remembered obstacles are dropped");
    assert_eq!(Bool::decode(rig.last(Output::Reset)), Ok(Bool(true)));
    assert_eq!(rig.step(0.01), forward(1.0));
}

// Verifies: R25, R26
#[test]
fn with_a_rate_it_must_be_heard_and_released() {
    let estop = EstopSettings { topic: "/estop".into(), timeout: Some(0.2) };
    let mut rig = Rig::new(Settings { estop, ..settings() });
    assert_eq!(rig.run(RESUME), Twist::ZERO);
    rig.assert_cause(Mode::Starting, "estop.timeout", "/estop");
    rig.press(true);
    rig.run(0.1);
    assert!(rig.reset().unwrap_err().contains("emergency stop on /estop"));
    rig.press(false);
    rig.run(0.3);
    assert!(rig.reset().unwrap_err().contains("no message on /estop"));
    assert_eq!(rig.times(Output::Reset, START.mono), []);
    rig.repeated = vec![(Input::Estop, Bool(false).to_bytes())];
    rig.step(0.01);
    rig.reset().unwrap();
    assert_eq!(rig.run(RESUME), forward(1.0));
    rig.repeated.clear();
    assert_eq!(rig.run(0.2), forward(1.0));
    rig.repeated = vec![enable(), rescue(None, forward(1.0))];
    assert_eq!(rig.step(NANOSECOND), Twist::ZERO);
}

// Verifies: R25
#[test]
fn an_emergency_stop_that_cannot_be_read_or_heard_stops_the_robot() {
    let mut rig = Rig::driving(settings());
    rig.deliver(Input::Estop, &[0, 1, 0, 0]).unwrap_err();
    rig.step(0.01);
    rig.assert_cause(Mode::Latched, "estop.pressed", "");

    let mut rig = Rig::driving(settings());
    let incompatible = Some("it is an Int8".into());
    rig.core.handle_peers(Input::Estop, &Peers { incompatible, ..Peers::default() });
    rig.step(0.01);
    rig.assert_cause(Mode::Stop, "estop.compatible", "it is an Int8");
}

#[test]
fn the_override_is_logged_and_beaten_by_the_emergency_stop() {
    let mut rig = rescued();
    assert_eq!(rig.asked.logged, [(Level::Warn, "override".into())]);
    assert_eq!(rig.state().speed_limit, 0.25);
    rig.press(true);
    assert_eq!(rig.step(0.001), Twist::ZERO);
}

// Verifies: R28
#[test]
fn the_override_ends_when_either_of_its_topics_falls_silent() {
    for (silent, mode) in [(Input::Enable, Mode::Starting), (Input::Rescue, Mode::Override)] {
        let mut rig = rescued();
        rig.repeated.retain(|(input, _)| *input != silent);
        assert_eq!(rig.run(0.3), forward(0.25));
        assert_eq!((rig.step(NANOSECOND), rig.state().mode), (Twist::ZERO, mode));
    }
}

#[test]
fn the_override_ends_at_once_on_a_release_or_a_bad_message() {
    for ((input, bytes), is_read) in [
        ((Input::Enable, Bool(false).to_bytes()), true),
        ((Input::Enable, Vec::new()), false),
        (rescue(None, forward(f64::NAN)), false),
    ] {
        let mut rig = rescued();
        rig.repeated.clear();
        assert_eq!(rig.deliver(input, &bytes).is_ok(), is_read);
        assert_eq!(rig.step(0.001), Twist::ZERO);
    }
}

#[test]
fn after_a_stall_the_override_needs_new_messages() {
    let mut rig = rescued();
    assert_eq!(rig.step(0.12), forward(0.25));
    assert_eq!(rig.step(0.12 + NANOSECOND), Twist::ZERO);
    assert_eq!(rig.step(0.01), forward(0.25));
}

#[test]
fn the_persons_command_counts_only_in_override_and_sideways_only_if_the_robot_can() {
    for (sideways, y) in [(false, 0.0), (true, 0.125)] {
        let rescue_settings = OverrideSettings { stamped: true, sideways, button: None };
        let mut rig = Rig::driving(Settings { rescue: rescue_settings, ..settings() });
        rig.repeated = vec![rescue(Some(Header::default()), Twist::new(-0.25, 0.5, 2.0))];
        assert_eq!(rig.step(0.01), forward(1.0));
        rig.repeated.push(enable());
        assert_eq!(rig.step(0.01), Twist::new(-0.0625, y, 0.5));
    }
}

#[test]
fn a_joystick_enables_by_its_one_button() {
    let rescue_settings = OverrideSettings { button: Some(1), ..OverrideSettings::default() };
    let mut rig = Rig::new(Settings { rescue: rescue_settings, ..settings() });
    rig.repeated = vec![rescue(None, forward(1.0))];
    for (buttons, speed) in [(&[1, 0, 1][..], 0.0), (&[0, 1], 0.25), (&[1], 0.0), (&[0, 1], 0.25)] {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes);
        Header::default().write(&mut writer);
        writer.count(1).f32(1.0).count(buttons.len());
        buttons.iter().for_each(|&button| _ = writer.i32(button));
        assert_eq!(rig.deliver(Input::Enable, &bytes).is_ok(), buttons.len() > 1);
        assert_eq!(rig.step(0.01), forward(speed), "{buttons:?}");
    }
}
