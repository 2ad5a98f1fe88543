//! What is published, and when.

use safety_base::{Core, Header, Level, Peers, Twist};
use safety_decision::{Input, Output, Settings};
use safety_wire::{Bool, Command, Message, Mode, StopKind, Text};

use crate::rig::*;

// Verifies: R20
#[test]
fn each_output_keeps_its_own_rate() {
    let mut rig = Rig::new(settings());
    rig.nodes.iter_mut().for_each(|node| node.alive = false);
    while rig.core.deadline() - START.mono <= 60.0 {
        rig.step(rig.core.deadline() - rig.now.mono);
    }
    for (output, period) in [
        (Output::Command, 0.02),
        (Output::Stop, 0.1),
        (Output::State, 0.1),
        (Output::Diagnostics, 1.0),
        (Output::Config, 60.0),
    ] {
        let times = rig.times(output, START.mono);
        assert_eq!(times.len() as f64, 60.0 / period + 1.0, "{output:?}");
        assert!(times.windows(2).all(|pair| (pair[1] - pair[0] - period).abs() < 1e-9));
    }
    assert_eq!(Text::decode(rig.last(Output::Config)), Ok(Text("robot: {}")));
}

#[test]
fn a_change_goes_out_at_once_with_the_command_first_and_no_change_waits() {
    let mut rig = Rig::driving(settings());
    rig.asked = Asked::default();
    rig.verdicts(&[("front.blind", Level::Bad)]);
    rig.step(0.001);
    rig.step(0.001);
    let outputs: Vec<_> = rig.asked.published.iter().map(|&(_, output, _)| output).collect();
    assert_eq!(outputs, [Output::Command, Output::Stop, Output::State, Output::Diagnostics]);
}

#[test]
fn a_message_asks_for_a_tick_at_once() {
    let mut rig = Rig::driving(settings());
    rig.wait(0.001);
    rig.press(true);
    assert_eq!(rig.core.deadline(), rig.now.mono);
}

#[test]
fn the_heartbeat_and_the_log_follow_the_mode() {
    let mut rig = Rig::new(settings());
    let assert_said = |rig: &mut Rig, seconds, stopped, level, text: &str| {
        rig.run(seconds);
        assert_eq!(Bool::decode(rig.last(Output::Stop)), Ok(Bool(stopped)));
        assert_eq!(rig.asked.logged.pop(), Some((level, text.into())));
    };
    let waiting = "starting: waiting until every source has been good for resume_after";
    assert_said(&mut rig, 0.1, true, Level::Ok, waiting);
    assert_said(&mut rig, RESUME, false, Level::Ok, "run");
    assert_eq!(rig.asked.logged, []);
    rig.verdicts(&[("front.blind", Level::Bad)]);
    let cause = "front.blind [value 1.000, limit 0.000]";
    assert_said(&mut rig, 0.01, true, Level::Warn, &format!("stop: {cause}"));
    assert_said(&mut rig, LATCH, true, Level::Bad, &format!("latched: {cause}"));
}

// Verifies: R21
#[test]
fn a_limit_scales_the_whole_command_and_is_published() {
    let mut rig = Rig::driving(settings());
    rig.run(0.1);
    assert_eq!(rig.state().speed_limit, 2.0);
    rig.verdicts(&[("front.rate", Level::Warn)]);
    for (admitted, sent) in [
        (Twist::new(-2.0, 0.0, 1.0), Twist::new(-0.5, 0.0, 0.25)),
        (Twist::new(0.0, 4.0, 0.0), Twist::new(0.0, 0.5, 0.0)),
        (Twist::new(0.0, 0.0, -4.0), Twist::new(0.0, 0.0, -1.0)),
        (Twist::new(0.25, 0.0, 0.5), Twist::new(0.25, 0.0, 0.5)),
    ] {
        rig.admission().command = admitted;
        assert_eq!(rig.step(0.001), sent);
        assert_eq!(rig.state().speed_limit, 0.5);
    }
}

#[test]
fn a_stamped_command_and_the_state_carry_the_present_ros_time() {
    let mut rig = Rig::driving(Settings { output_frame: Some("base_link".into()), ..settings() });
    rig.verdicts(&[("front.rate", Level::Warn)]);
    rig.step(0.001);
    let header = Command::decode(rig.last(Output::Command), true).unwrap().header;
    assert_eq!(header, Some(Header { stamp: rig.now.ros, frame: "base_link" }));
    assert_eq!(rig.state().stamp, rig.now.ros);
}

// Verifies: R20
#[test]
fn a_shutdown_sends_zero_first_and_says_why() {
    let mut rig = Rig::driving(settings());
    rig.asked = Asked::default();
    rig.core.handle_shutdown(rig.now, &mut rig.asked);
    let zero = Command { header: None, twist: Twist::ZERO }.encode(&mut Vec::new()).to_vec();
    assert_eq!((rig.asked.published[0].1, &rig.asked.published[0].2), (Output::Command, &zero));
    rig.assert_cause(Mode::Stop, "decision.shutdown", "shutting down");
    assert_eq!((rig.state().kind, rig.state().speed_limit), (Some(StopKind::Fault), 0.0));
}

// Verifies: R23
#[test]
fn other_publishers_on_the_output_stop_the_robot_and_a_deaf_subscriber_slows_it() {
    let mut rig = Rig::driving(settings());
    let publishers = vec!["/teleop".into(), "/planner".into()];
    rig.core.handle_peers(Input::Output, &Peers { publishers, incompatible: None });
    assert_eq!(rig.step(0.01), Twist::ZERO);
    rig.assert_cause(Mode::Stop, "output.publishers", "/cmd_vel is also published by /teleop /pl");
    let incompatible = Some("it is stamped".into());
    rig.core.handle_peers(Input::Output, &Peers { publishers: Vec::new(), incompatible });
    assert_eq!(rig.run(RESUME), forward(0.5));
    rig.assert_cause(Mode::Slow, "output.compatible", "it is stamped");
}
