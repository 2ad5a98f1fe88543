//! Which check is named for a mode, and what is stored of a latch.

use safety_base::Level::{Bad, Ok, Unchecked, Warn};
use safety_base::Twist;
use safety_decision::{Input, Reaction};
use safety_wire::{Bool, Command, Message, Mode, StopKind};

use crate::reactions::{on_bad, reacting};
use crate::rig::*;

const BLIND: &str = "front.blind [value 1.000, limit 0.000]";

#[test]
fn the_first_of_the_worst_checks_is_named_for_as_long_as_it_fails() {
    let mut rig = Rig::driving(settings());
    for (levels, mode, name) in [
        ([Ok, Warn, Warn], Mode::Slow, "a.y"),
        ([Warn, Unchecked, Bad], Mode::Stop, "b.y"),
        ([Bad, Bad, Bad], Mode::Stop, "b.y"),
        ([Ok, Bad, Ok], Mode::Stop, "a.y"),
        ([Ok, Ok, Ok], Mode::Stop, "a.y"),
        ([Bad, Bad, Bad], Mode::Stop, "a.x"),
    ] {
        rig.verdicts(&[("a.x", levels[0]), ("a.y", levels[1]), ("b.y", levels[2])]);
        rig.step(0.001);
        rig.assert_cause(mode, name, "");
    }
}

#[test]
fn a_stop_says_whether_its_cause_lasts() {
    let mut rig = Rig::new(settings());
    let assert_cause = |rig: &mut Rig, level, kind, cause: &str| {
        rig.verdicts(&[("front.blind", level)]);
        rig.run(0.2);
        assert_eq!((rig.state().kind, &*rig.state().cause), (kind, cause));
    };
    let (startup, fault) = (Some(StopKind::Startup), Some(StopKind::Fault));
    assert_cause(&mut rig, Bad, startup, BLIND);
    assert_cause(
        &mut rig,
        Ok,
        startup,
        "waiting until every source has been good for resume_after",
    );
    rig.run(RESUME);
    assert_cause(&mut rig, Ok, None, "");
    rig.gate(Bad);
    assert_cause(&mut rig, Bad, fault, BLIND);
    assert_cause(&mut rig, Ok, fault, &format!("waiting for resume_after since {BLIND}"));
}

#[test]
fn a_latch_is_stored_once_and_forgotten_at_its_reset() {
    let mut rig = Rig::driving(settings());
    rig.verdicts(&[("front.blind", Bad)]);
    rig.run(LATCH);
    assert_eq!(rig.reset(), Err(format!("refused while the cause lasts: {BLIND}")));
    rig.verdicts(&[]);
    assert_eq!(rig.run(RESUME), Twist::ZERO);
    rig.assert_cause(Mode::Latched, "front.blind", BLIND);
    assert_eq!(rig.reset().unwrap(), "the latch is cleared");
    assert_eq!(rig.asked.stored, [Some(format!("fault: {BLIND}")), None]);
}

#[test]
fn a_latch_names_the_check_that_caused_it() {
    let policies = vec![on_bad("spare", Reaction::Ignore), on_bad("picture.cut", Reaction::Latch)];
    for (before, verdicts, name) in [
        ("picture.dark", ["picture.dark", "spare.x", "front.blind"], "front.blind"),
        ("rear.blind", ["spare.x", "front.blind", "rear.blind"], "rear.blind"),
        ("front.blind", ["spare.x", "front.blind", "picture.cut"], "picture.cut"),
    ] {
        let mut rig = Rig::driving(reacting(policies.clone()));
        rig.verdicts(&[(before, Bad)]);
        rig.step(0.01);
        rig.verdicts(&verdicts.map(|name| (name, Bad)));
        rig.run(LATCH);
        rig.assert_cause(Mode::Latched, name, "");
    }
}

// Verifies: R26
#[test]
fn a_stored_latch_holds_until_a_reset_and_only_a_faults_can_be_overridden() {
    let mut rig = Rig::driving(settings());
    rig.verdicts(&[("front.blind", Bad)]);
    rig.run(LATCH);
    rig.press(true);
    rig.step(0.01);
    rig.assert_cause(Mode::Latched, "estop.pressed", "");
    let [Some(fault), Some(emergency)] = &rig.asked.stored[..] else { panic!() };
    for (stored, speed) in [(&**fault, 0.25), (emergency, 0.0), ("", 0.0), ("\0garbage", 0.0)] {
        let mut rig = Rig::start(settings(), Some(stored), START);
        assert_eq!(rig.run(RESUME), Twist::ZERO);
        rig.assert_cause(Mode::Latched, "decision.latch", "before this start");
        assert!(rig.state().cause.contains(stored.trim_start_matches('\0')));
        let rescue = Command { header: None, twist: forward(1.0) }.encode(&mut Vec::new()).to_vec();
        rig.repeated = vec![(Input::Enable, Bool(true).to_bytes()), (Input::Rescue, rescue)];
        assert_eq!(rig.step(0.01), forward(speed), "{stored}");
        rig.repeated.clear();
        assert_eq!(rig.reset().unwrap(), "the latch is cleared");
        assert_eq!((rig.run(0.3 + RESUME), &rig.asked.stored[..]), (forward(1.0), &[None][..]));
    }
}
