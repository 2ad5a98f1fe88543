//! The receivers and the state machine.

use fastrand::Rng;
use safety_e2e::Status::{Initial, NoNewData, Ok, OkSomeLost, Repeated, Sync, WrongSequence};
use safety_e2e::{Bounds, Machine, Profile, Receiver, Resync, State, Status, Thresholds, Verdict};

use crate::cases::Case;

/// Feeds a receiver messages with these counters.
#[track_caller]
fn assert_run(profile: Profile, resync: Resync, run: &[(Option<u32>, Status)]) {
    let mut case = Case::new(profile, 30, &mut Rng::with_seed(0));
    let mut receiver = Receiver::with_resync(case.link, 2, resync);
    for (step, &(counter, expected)) in run.iter().enumerate() {
        case.counter = counter.unwrap_or(0);
        let message = counter.map(|_| case.protected());
        assert_eq!(receiver.check(message.as_deref()), expected, "{profile}, step {step}");
    }
}

#[test]
fn the_later_profiles_follow_every_intact_counter() {
    for profile in Profile::ALL.into_iter().skip(2) {
        let (first, last) = (profile.first_counter(), profile.last_counter());
        let run = [
            (None, NoNewData),
            (Some(first), Ok),
            (Some(first), Repeated),
            (Some(first + 2), OkSomeLost(1)),
            (None, NoNewData),
            (Some(first + 5), WrongSequence),
            (Some(first + 6), Ok),
            (Some(last), WrongSequence),
            (Some(0), Ok),
            (Some(last), WrongSequence),
            (Some(1), OkSomeLost(1)),
        ];
        assert_run(profile, Resync { max_stalls: 0, messages: 5 }, &run);
    }
}

#[test]
fn profiles_1_and_2_allow_more_after_each_gap_and_sync_after_a_break() {
    for profile in [Profile::P1, Profile::P2] {
        let run = [
            (Some(9), Initial),
            (Some(11), OkSomeLost(1)),
            (None, NoNewData),
            (Some(14), OkSomeLost(2)),
            (Some(5), WrongSequence),
            (Some(6), Sync),
            (Some(7), Sync),
            (Some(8), Ok),
            (Some(8), Repeated),
            (None, NoNewData),
            (Some(9), Sync),
            (Some(10), Sync),
            (Some(11), Sync),
            (Some(12), Ok),
            (None, NoNewData),
            (Some(13), Ok),
            (Some(13), Repeated),
            (Some(13), Repeated),
            (Some(14), Sync),
        ];
        assert_run(profile, Resync { max_stalls: 1, messages: 2 }, &run);
        let unsynced = [(Some(0), Initial), (Some(9), WrongSequence), (Some(3), OkSomeLost(2))];
        assert_run(profile, Resync { max_stalls: 14, messages: 0 }, &unsynced);
    }
}

/// The two guarantees of Arts, Dorigatti and Tonetta, which are one equivalence. Their model is
/// profile 1 with no `Sync`, and its `MaxDeltaCounter` is the allowance in force.
#[test]
fn profile_1_is_ok_exactly_when_the_papers_contract_says() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..2000 {
        let (mut case, max_delta) = (Case::new(Profile::P1, 30, &mut rng), rng.u32(1..5));
        let resync = Resync { max_stalls: 14, messages: 0 };
        let mut receiver = Receiver::with_resync(case.link, max_delta, resync);
        let (mut last_valid, mut allowed) = (None, 0);
        for _ in 0..40 {
            let (is_new, crc_is_valid) = (rng.u8(..5) > 0, rng.u8(..5) > 0);
            case.counter = (case.counter + [0, 1, 1, 1, 2, rng.u32(..15)][rng.usize(..6)]) % 15;
            let mut message = case.protected();
            message[case.layout.offset] ^= u8::from(!crc_is_valid);
            let status = receiver.check(is_new.then_some(&message));

            let in_range = |last| (1..=allowed).contains(&((case.counter + 15 - last) % 15));
            let is_ok = is_new && crc_is_valid && last_valid.is_some_and(in_range);
            assert_eq!(status.is_ok(), is_ok, "{status:?}");
            allowed += 1;
            if is_ok || (is_new && crc_is_valid && last_valid.is_none()) {
                (last_valid, allowed) = (Some(case.counter), max_delta);
            }
        }
    }
}

#[test]
fn sync_and_initial_swap_at_release_4_2() {
    let verdicts = |before_4_2| [Sync, Initial].map(|status| status.verdict(before_4_2));
    assert_eq!(verdicts(false), [Verdict::Ok, Verdict::Neither]);
    assert_eq!(verdicts(true), [Verdict::Neither, Verdict::Ok]);
}

#[test]
fn silence_ends_a_valid_link_when_too_few_oks_are_left() {
    let mut machine = Machine::new(Thresholds::uniform(255, Bounds { min_ok: 200, max_errors: 0 }));
    assert!((0..300).all(|_| machine.step(Verdict::NoNewData) == State::NoData));
    assert_eq!((1..).find(|_| machine.step(Verdict::Ok) == State::Valid), Some(201));
    assert!((0..300).all(|_| machine.step(Verdict::Ok) == State::Valid));
    let silent = (1..).find(|_| machine.step(Verdict::NoNewData) == State::Invalid);
    assert_eq!(silent, Some(255 - 200 + 1));
}

#[test]
fn the_machine_agrees_with_a_recount_of_its_window() {
    use {State::*, Verdict::*};
    let mut rng = Rng::with_seed(5);
    for _ in 0..1000 {
        let window = rng.u8(1..12);
        let [init, valid, invalid] =
            [(); 3].map(|()| Bounds { min_ok: rng.u8(..=window), max_errors: rng.u8(..=window) });
        let mut machine = Machine::new(Thresholds { window, init, valid, invalid });
        let (mut state, mut history) = (NoData, Vec::new());
        for _ in 0..60 {
            let verdict = [Ok, Ok, Ok, Error, Neither, NoNewData][rng.usize(..6)];
            history.extend((state != NoData).then_some(verdict));
            let recent = history.iter().rev().take(window.into());
            let count = |of| recent.clone().filter(|&&verdict| verdict == of).count() as u8;
            let within = |b: Bounds| count(Ok) >= b.min_ok && count(Error) <= b.max_errors;
            state = match state {
                NoData if matches!(verdict, Ok | Neither) => Init,
                Init if within(init) => Valid,
                Init if count(Error) > init.max_errors => Invalid,
                Valid if !within(valid) => Invalid,
                Invalid if within(invalid) => Valid,
                unchanged => unchanged,
            };
            assert_eq!(machine.step(verdict), state);
            assert_eq!((machine.state(), machine.errors()), (state, count(Error)));
        }
    }
}
