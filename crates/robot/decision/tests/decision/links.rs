//! Nodes that are dead, late or false.

use safety_base::{Core, Level, Twist};
use safety_decision::{Input, LINK_TIMEOUT};
use safety_e2e::{Link, Sender};
use safety_wire::Mode;

use crate::rig::*;

// Verifies: R10
#[test]
fn nothing_moves_until_every_node_has_reported() {
    for (index, name) in [(MONITOR, "monitor.link"), (ENVELOPE, "envelope.link")] {
        let mut rig = Rig::new(settings());
        rig.nodes[index].alive = false;
        assert_eq!(rig.run(2.0), Twist::ZERO);
        rig.assert_cause(Mode::Starting, name, "no report from the node");
        assert_eq!(rig.check(name).unwrap().level, Level::Unchecked);
        assert!(!rig.core.is_healthy(rig.now.mono));
        rig.nodes[index].alive = true;
        assert_eq!(rig.run(RESUME), forward(1.0));
        assert!(rig.core.is_healthy(rig.now.mono));
    }
}

// Verifies: R16
#[test]
fn a_silent_monitor_stops_the_robot_just_after_the_timeout() {
    let mut rig = Rig::driving(settings());
    rig.step(0.005);
    rig.nodes[MONITOR].alive = false;
    assert_eq!(rig.run(LINK_TIMEOUT), forward(1.0));
    assert_eq!(rig.core.deadline(), rig.now.mono + NANOSECOND);
    assert_eq!(rig.step(NANOSECOND), Twist::ZERO);
    rig.assert_cause(Mode::Stop, "monitor.link", "[value 0.300, limit 0.300]");
}

// Verifies: R16
#[test]
fn an_admitted_command_ends_when_its_hold_does() {
    let mut rig = Rig::driving(settings());
    rig.step(0.005);
    rig.nodes[ENVELOPE].alive = false;
    rig.run(0.09);
    assert_eq!(rig.step(0.01 - NANOSECOND), forward(1.0));
    assert_eq!((rig.state().mode, rig.core.deadline()), (Mode::Run, rig.now.mono + NANOSECOND));
    assert_eq!(rig.step(NANOSECOND), Twist::ZERO);
    rig.assert_cause(Mode::Slow, "envelope.expired", "[value 0.100, limit 0.100]");
    rig.nodes[ENVELOPE].alive = true;
    assert_eq!(rig.step(0.01), forward(1.0));
}

#[test]
fn an_admitted_zero_expires_unremarked() {
    let mut rig = Rig::driving(settings());
    rig.admission().command = Twist::ZERO;
    rig.step(0.01);
    rig.nodes[ENVELOPE].alive = false;
    rig.run(0.25);
    assert_eq!(rig.state().mode, Mode::Idle);
}

// Verifies: R17
#[test]
fn a_report_is_taken_only_if_it_is_timely() {
    let mut rig = Rig::new(settings());
    for (age, refusal) in [
        (LINK_TIMEOUT + NANOSECOND, Some("it was sent 0.300 s ago")),
        (LINK_TIMEOUT, None),
        (0.1, None),
        (0.1, None),
        (0.1 + NANOSECOND, Some("it is older than the one before")),
        (-0.5, Some("it was sent -0.500 s ago")),
        (-NANOSECOND, Some("it was sent -0.000 s ago")),
        (0.0, None),
    ] {
        let bytes = rig.nodes[MONITOR].seal(rig.now.mono - age);
        let outcome = rig.deliver(Input::Link(MONITOR), &bytes);
        assert_eq!(outcome.err().map(|why| why.0).as_deref(), refusal, "{age}");
    }
}

#[test]
fn a_few_lost_reports_cost_nothing_and_a_restarted_node_loses_one() {
    let mut rig = Rig::driving(settings());
    for _ in 0..15 {
        rig.nodes[MONITOR].seal(rig.now.mono);
    }
    rig.step(0.01);
    rig.nodes[MONITOR].sender = Sender::new(Link::profile7(1), 0);
    let first = rig.nodes[MONITOR].seal(rig.now.mono);
    assert!(rig.deliver(Input::Link(MONITOR), &first).unwrap_err().0.contains("out of sequence"));
    assert_eq!(rig.run(0.5), forward(1.0));
}

// Verifies: R17
#[test]
fn no_repeated_replayed_corrupt_or_foreign_admission_renews_a_command() {
    type Forgery = fn(&mut Rig, &[Vec<u8>], usize) -> Vec<u8>;
    let forgeries: [(Forgery, &str); 5] = [
        (|_, old, _| old[3].clone(), "repeated"),
        (|_, old, count| old[count % 3].clone(), "rejected"),
        (|_, old, _| old[3][..40].to_vec(), "it ends at byte 40"),
        (
            |rig, _, _| {
                let mut bytes = rig.nodes[ENVELOPE].seal(rig.now.mono);
                bytes[44] ^= 1;
                bytes
            },
            "its CRC is wrong",
        ),
        (
            |rig, _, _| {
                rig.nodes[ENVELOPE].sender = Sender::new(Link::profile7(3), 0);
                rig.nodes[ENVELOPE].seal(rig.now.mono)
            },
            "another configuration",
        ),
    ];
    for (forge, words) in forgeries {
        let mut rig = Rig::driving(settings());
        rig.nodes[ENVELOPE].alive = false;
        let old = [(); 4].map(|()| {
            rig.step(0.01);
            let bytes = rig.nodes[ENVELOPE].seal(rig.now.mono);
            rig.deliver(Input::Link(ENVELOPE), &bytes).unwrap();
            bytes
        });
        for count in 1..=40 {
            let bytes = forge(&mut rig, &old, count);
            rig.deliver(Input::Link(ENVELOPE), &bytes).unwrap_err();
            assert_eq!(rig.step(0.01) == Twist::ZERO, count >= 10, "{words}");
        }
        rig.assert_cause(Mode::Stop, "envelope.link", words);
    }
}
