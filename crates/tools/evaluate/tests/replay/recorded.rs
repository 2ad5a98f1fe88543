//! What a suite that ran during the recording left in it.

use safety_wire::{Bool, Message, Text};

use crate::recording::*;

/// An emergency stop from 5 s to 6 s, and a reset at `at`.
fn pressed_and_reset(at: f64) -> Recording {
    let pressed = |at| Bool((5.0..6.0).contains(&at)).to_bytes();
    Recording::drive()
        .one("/safety/config", Text::TYPE, 0.0, Text(CONFIG).to_bytes())
        .stream("/safety/estop", Bool::TYPE, pressed)
        .one("/safety/link/reset", Bool::TYPE, at, Bool(true).to_bytes())
}

#[test]
fn with_the_recorded_configuration_a_latch_lasts_until_the_recorded_reset() {
    let end = |at, config| {
        let outcome = pressed_and_reset(at).replay(config);
        assert_one_stop(&outcome, "fault", "estop", 5.0..5.1);
        (later_stops(&outcome)[0].end_s.round(), outcome.recorded_resets)
    };
    assert_eq!([end(15.0, None), end(15.0, Some(CONFIG))], [(15.0, true); 2]);
    // The recorder logged the reset before the release that allowed it.
    assert_eq!(end(5.95, None), (8.0, true));
    assert_eq!(end(15.0, Some(&format!("{CONFIG}envelope: {{margin: 0.3}}"))), (8.0, false));
}

#[test]
fn a_recorded_reset_releases_an_emergency_stop_that_was_sent_once() {
    let bag = Recording::drive().one("/safety/estop", Bool::TYPE, 5.0, Bool(true).to_bytes());
    let bag = bag.one("/safety/link/reset", Bool::TYPE, 12.0, Bool(true).to_bytes());
    assert_eq!(later_stops(&bag.replay(Some(CONFIG)))[0].end_s.round(), 14.0);
}

#[test]
fn each_recorded_configuration_holds_from_its_own_time() {
    let shy = format!("{CONFIG}envelope: {{margin: 6.0}}");
    let texts = [(1.0, CONFIG), (4.0, CONFIG), (10.0, &*shy)];
    let bag = texts.into_iter().fold(Recording::drive(), |bag, (at, text)| {
        bag.one("/safety/config", Text::TYPE, at, Text(text).to_bytes())
    });
    let outcome = bag.replay(None);
    let stops: Vec<_> =
        later_stops(&outcome).iter().map(|it| (it.kind, it.start_s.round())).collect();
    assert_eq!(stops, [("startup", 10.0), ("obstacle", 12.0)]);
    assert_eq!(outcome.summary.duration_s, WHOLE.end);
    assert_says(&outcome.warnings, "/safety/config changes during the bag");
}
