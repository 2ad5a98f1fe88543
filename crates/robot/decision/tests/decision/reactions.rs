//! What each verdict does, by default and as configured.

use safety_base::Level::{self, Bad, Ok, Unchecked, Warn};
use safety_base::Twist;
use safety_decision::{Combination, Policy, Reaction, Reactions, Selector, Settings};
use safety_wire::{Mode, StopKind};

use crate::rig::*;

pub fn selector(name: &str) -> Selector {
    let (source, check) = name.split_once('.').map_or((name, None), |(s, c)| (s, Some(c.into())));
    Selector { source: source.into(), check }
}

pub fn on_bad(name: &str, reaction: Reaction) -> (Selector, Policy) {
    (selector(name), Policy { warn: None, bad: Some(reaction) })
}

pub fn reacting(policies: Vec<(Selector, Policy)>) -> Settings {
    Settings { reactions: vec![Reactions { policies, combinations: Vec::new() }], ..settings() }
}

/// The mode at once, and after `latch_after`.
fn modes(settings: Settings, verdicts: &[(&str, Level)]) -> [Mode; 2] {
    let mut rig = Rig::driving(settings);
    rig.run(0.1);
    rig.verdicts(verdicts);
    [0.01, LATCH].map(|seconds| {
        let (sent, mode) = (rig.run(seconds), rig.state().mode);
        let speed = [(Mode::Run, 1.0), (Mode::Slow, 0.5)].into_iter().find(|pair| pair.0 == mode);
        assert_eq!(sent, speed.map_or(Twist::ZERO, |(_, speed)| forward(speed)));
        mode
    })
}

#[test]
fn by_default_a_warning_slows_and_bad_or_missing_evidence_stops() {
    for (verdict, expected) in [
        (("front.blind", Ok), [Mode::Run; 2]),
        (("front.blind", Warn), [Mode::Slow; 2]),
        (("front.blind", Unchecked), [Mode::Stop, Mode::Latched]),
        (("front.blind", Bad), [Mode::Stop, Mode::Latched]),
        (("picture.dark", Bad), [Mode::Stop; 2]),
        // Only the envelope's own check of this name is the gate.
        (("front.envelope", Warn), [Mode::Slow; 2]),
    ] {
        assert_eq!(modes(settings(), &[("rear.blind", Ok), verdict]), expected, "{verdict:?}");
    }
}

#[test]
fn a_checks_policy_comes_before_its_sources_and_touches_no_other() {
    let mut policies = vec![
        on_bad("front.blind", Reaction::Latch),
        on_bad("front.tilt", Reaction::Ignore),
        (selector("front"), Policy { warn: Some(Reaction::Ignore), bad: Some(Reaction::Slow) }),
    ];
    for _ in 0..2 {
        for (verdict, mode) in [
            (("front.blind", Bad), Mode::Latched),
            (("front.blind", Unchecked), Mode::Stop),
            (("front.blind", Warn), Mode::Run),
            (("front.tilt", Bad), Mode::Run),
            (("front.rate", Bad), Mode::Slow),
            (("front.rate", Unchecked), Mode::Slow),
            (("rear.blind", Bad), Mode::Stop),
        ] {
            assert_eq!(modes(reacting(policies.clone()), &[verdict])[0], mode, "{verdict:?}");
        }
        policies.reverse();
    }
}

#[test]
fn a_combination_fails_with_all_of_its_members_or_with_any() {
    for (all, [left, right], level, failing) in [
        (true, [Ok, Ok], Ok, 0.0),
        (true, [Bad, Ok], Ok, 1.0),
        (true, [Bad, Warn], Warn, 2.0),
        (true, [Bad, Bad], Bad, 2.0),
        (false, [Ok, Ok], Ok, 0.0),
        (false, [Ok, Warn], Warn, 1.0),
        (false, [Bad, Warn], Bad, 2.0),
    ] {
        let mut settings = reacting(["a", "b"].map(|name| on_bad(name, Reaction::Ignore)).into());
        let members = vec![selector("a"), selector("b.x")];
        settings.reactions[0].combinations.push(Combination { name: "both".into(), all, members });
        let mut rig = Rig::new(settings);
        rig.verdicts(&[("a.x", Ok), ("a.y", left), ("b.x", right), ("b.y", Bad)]);
        assert_eq!(rig.run(RESUME) == Twist::ZERO, level == Bad);
        let check = rig.check(if all { "both.all" } else { "both.any" }).unwrap();
        assert_eq!((check.level, check.value), (level, failing));
    }
}

#[test]
fn a_member_that_is_not_reported_is_missing_evidence() {
    let mut settings = reacting(Vec::new());
    let members = vec![selector("a")];
    settings.reactions[0].combinations.push(Combination { name: "c".into(), all: false, members });
    let mut rig = Rig::new(settings);
    rig.run(RESUME);
    rig.assert_cause(Mode::Starting, "c.any", "1 of its 1 members fail");
}

#[test]
fn the_envelopes_profile_picks_the_reactions() {
    let mut settings = reacting(vec![on_bad("front", Reaction::Slow)]);
    settings.reactions.extend(reacting(vec![on_bad("front", Reaction::Ignore)]).reactions);
    let mut rig = Rig::driving(settings);
    rig.verdicts(&[("front.blind", Bad)]);
    for (profile, speed) in [(0, 0.5), (1, 1.0), (2, 0.0)] {
        rig.admission().profile = profile;
        assert_eq!(rig.step(0.01), forward(speed));
    }
}

#[test]
fn the_gates_verdict_takes_no_reaction_and_never_latches() {
    let mut rig = Rig::driving(reacting(vec![on_bad("front", Reaction::Ignore)]));
    rig.gate(Warn);
    assert_eq!(rig.step(0.01), forward(1.0));
    rig.assert_cause(Mode::Slow, "front.envelope", "[value 0.100, limit 0.200]");
    rig.gate(Bad);
    assert_eq!((rig.step(0.01), rig.run(LATCH)), (Twist::ZERO, Twist::ZERO));
    rig.gate(Ok);
    assert_eq!(rig.run(0.2), Twist::ZERO);
    rig.assert_cause(Mode::Stop, "front.envelope", "");
    assert_eq!(rig.state().kind, Some(StopKind::Obstacle));
    assert_eq!(rig.state().cause, "front.envelope [value 0.100, limit 0.200]");
    rig.admission().evades = true;
    assert_eq!(rig.run(0.03), forward(1.0));
}
