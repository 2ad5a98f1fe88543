//! What becomes of a command.

use safety_base::{Peers, Stamp, Twist};
use safety_wire::Mode;

use crate::rig::*;

const STAMPED_IN: (&str, &str) = ("/cmd_vel_in, stamped: false", "/cmd_vel_in, stamped: true");
const STAMPED_OUT: (&str, &str) = ("/cmd_vel, stamped: false", "/cmd_vel, stamped: true");

// Verifies: R20, R22
#[test]
fn after_one_command_it_idles_and_sends_zeros_on_its_own_timer() {
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    rig.silence("/cmd_vel_in");
    assert!((0.4..=0.52).contains(&rig.time_to_zero()));
    rig.sent.clear();
    rig.run(60.0);
    assert_eq!((rig.state().mode, rig.sent.len()), (Mode::Idle, 3000));
    assert!(rig.sent.iter().all(|&(_, twist)| twist == Twist::ZERO));
    rig.assert_never_stopped();
}

#[test]
fn plain_and_stamped_commands_work_in_every_pairing() {
    for edits in [&[][..], &[STAMPED_IN], &[STAMPED_OUT], &[STAMPED_IN, STAMPED_OUT]] {
        Rig::driving(config(edits, ""), 1.0).assert_never_stopped();
    }
}

#[test]
fn a_type_mismatch_on_the_command_is_named() {
    for (topic, check) in [("/cmd_vel_in", "command.compatible"), ("/cmd_vel", "output.compatible")]
    {
        let mut rig = Rig::new(config(&[], ""));
        let incompatible = Some("it carries geometry_msgs/msg/TwistStamped".into());
        rig.runner.set_peers(topic, &Peers { incompatible, ..Peers::default() });
        rig.run(3.0);
        rig.assert_cause(Mode::Slow, check, "TwistStamped");
    }
}

// Verifies: R22
#[test]
fn a_command_that_is_not_a_number_stops_by_name_and_then_recovers() {
    for wrong in [f64::NAN, f64::INFINITY, 1e308] {
        let mut rig = Rig::driving(config(&[], ""), 1.0);
        rig.command(0.5, wrong);
        rig.run(0.01);
        rig.assert_cause(Mode::Stop, "command.valid", "angular.z");
        rig.command(1.0, 0.0);
        assert_eq!(rig.run(3.5), forward(1.0));
    }
}

// Verifies: R22
#[test]
fn a_zero_is_honoured_whatever_its_stamp_and_a_stale_command_is_not() {
    let mut rig = Rig::driving(config(&[STAMPED_IN], ""), 1.0);
    for stamp in [Stamp(0), Stamp(5)] {
        rig.repeat("/cmd_vel_in", command(Some(stamp), Twist::ZERO));
        assert_eq!(rig.run(0.05), Twist::ZERO);
        assert_eq!(rig.state().mode, Mode::Idle);
        rig.repeat("/cmd_vel_in", command(Some(Stamp(0)), forward(1.0)));
        assert_eq!(rig.run(0.05), forward(1.0));
    }
    for (offset, words) in [(-1.0, "old"), (37.0, "future")] {
        rig.feed("/cmd_vel_in", 0.05, move |now| Some(command(Some(now + offset), forward(1.0))));
        rig.run(0.2);
        rig.assert_cause(Mode::Stop, "command.valid", words);
    }
}

// Verifies: R21
#[test]
fn a_limit_keeps_the_arc() {
    let mut rig = Rig::new(config(&[("max_speed: 2.0", "max_speed: 0.5")], ""));
    rig.command(1.0, 1.0);
    assert_eq!(rig.run(5.0), Twist::new(0.5, 0.0, 0.5));
    rig.assert_cause(Mode::Slow, "command.envelope", "max_speed");

    let mut rig = Rig::new(config(&[], "decision: {reactions: {odometry.rate: {warn: slow}}}"));
    rig.feed("/odom", 0.2, |stamp| Some(odometry(stamp, Twist::ZERO)));
    rig.command(1.0, 1.0);
    assert_eq!(rig.run(5.0), Twist::new(0.5, 0.0, 0.5));
    rig.assert_cause(Mode::Slow, "odometry.rate", "5.0 Hz");

    let mut rig = Rig::new(config(&[], ""));
    rig.see(wall(0.0, 1.5));
    rig.command(1.0, 1.0);
    let sent = rig.run(5.0);
    assert!(sent.x == sent.turn && (0.1..0.9).contains(&sent.x), "{sent:?}");
}

// Verifies: R21
#[test]
fn only_an_omnidirectional_robot_moves_sideways() {
    for (drive, y) in [("differential", 0.0), ("ackermann", 0.0), ("omni", 0.5)] {
        let mut rig = Rig::new(config(&[("differential", drive)], ""));
        rig.command_twist(Twist::new(0.5, 0.5, 0.0));
        assert_eq!(rig.run(5.0), Twist::new(0.5, y, 0.0));
    }
}
