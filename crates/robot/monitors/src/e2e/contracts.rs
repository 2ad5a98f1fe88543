//! Model-based tests. A seeded bus repeats, loses, delays, inserts, disguises, reorders and corrupts
//! messages, and knows what it did to each. The model reads only that knowledge, never the bytes.
//!
//! With a window of one message the model is the contract of Arts, Dorigatti and Tonetta, "Making
//! Implicit Safety Requirements Explicit", with an age limit: a message passes exactly when it is
//! intact, 1 <= delta <= MaxDeltaCounter, and an intact one came earlier.

use std::collections::BTreeSet;

use fastrand::Rng;
use safety_base::{Checks, Level, Mono, Now, Stamp};
use safety_e2e::{Bounds, DataId, Layout, Link, Profile};
use safety_wire::{CanAddress, Header, Message, Protected, Writer};

use super::{Carrier, Inlet, InletSettings};

/// Times are in milliseconds.
const PERIOD: i64 = 50;
const MAX_AGE: i64 = 120;
const TIMEOUT: i64 = 300;
const START: i64 = 1_000_000;
const ADDRESS: CanAddress = CanAddress { id: 0x123, extended: false, fd: true };

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mishap {
    Repetition,
    Loss,
    Delay,
    Insertion,
    Masquerade,
    Reordering,
    Corruption,
    WrongClock,
}

const MISHAPS: [Mishap; 8] = {
    use Mishap::*;
    [Repetition, Loss, Delay, Insertion, Masquerade, Reordering, Corruption, WrongClock]
};

/// What is true of one message as it arrives.
#[derive(Clone, Copy, Debug)]
struct Arrival {
    at: i64,
    sent: i64,
    counter: u32,
    is_foreign: bool,
    /// Picks a bit to flip.
    damage: Option<usize>,
}

fn stamp(time: i64) -> Stamp {
    Stamp(time * 1_000_000)
}

fn link(profile: Profile, id: u8) -> Link {
    let id = if profile.has_id_list() { DataId::List([id; 16]) } else { DataId::Number(id.into()) };
    Link::new(Layout::new(profile, id)).unwrap()
}

fn settings(rng: &mut Rng, profile: Profile, window: u8) -> InletSettings {
    InletSettings {
        source: "link".into(),
        topic: "/link".into(),
        link: link(profile, 1),
        carrier: if rng.bool() { Carrier::Wrapped } else { Carrier::Can(ADDRESS) },
        max_delta: rng.u32(1..5),
        window,
        bounds: Bounds {
            min_ok: rng.u8(1..=window.div_ceil(2)),
            max_errors: rng.u8(..window.min(4)),
        },
        max_age: MAX_AGE as f64 / 1e3,
        timeout: TIMEOUT as f64 / 1e3,
        periodic: true,
    }
}

fn counter_range(profile: Profile) -> u64 {
    u64::from(profile.last_counter()) + 1
}

/// What arrives of a run of messages, the nth of which suffers `fate(n)`.
fn bus(profile: Profile, rng: &mut Rng, fate: &[Option<Mishap>]) -> Vec<Arrival> {
    let range = counter_range(profile);
    let first = [profile.first_counter().into(), range - 9, rng.u64(..range)][rng.usize(..3)];
    let mut arrivals = Vec::new();
    for (n, fate) in fate.iter().enumerate() {
        let (sent, counter) = (START + n as i64 * PERIOD, ((first + n as u64) % range) as u32);
        let it = Arrival { at: sent, sent, counter, is_foreign: false, damage: None };
        let near = ((u64::from(counter) + range - 4 + rng.u64(..10)) % range) as u32;
        let extra = Arrival { at: sent + 10, sent: sent + 10, counter: near, ..it };
        match fate {
            None => arrivals.push(it),
            Some(Mishap::Loss) => {}
            Some(Mishap::Repetition) => arrivals.extend([it, Arrival { at: sent + 10, ..it }]),
            Some(Mishap::Insertion) => arrivals.extend([it, extra]),
            Some(Mishap::Masquerade) => {
                arrivals.extend([it, Arrival { is_foreign: true, ..extra }])
            }
            Some(Mishap::Reordering) => arrivals.push(Arrival { at: sent + PERIOD + 10, ..it }),
            Some(Mishap::Corruption) => {
                arrivals.push(Arrival { damage: Some(rng.usize(..)), ..it })
            }
            Some(Mishap::Delay) => {
                arrivals
                    .push(Arrival { at: sent + MAX_AGE + rng.i64(0..2) * rng.i64(1..900), ..it });
            }
            Some(Mishap::WrongClock) => {
                arrivals.push(Arrival { sent: sent + rng.i64(100..=101), ..it });
            }
        }
    }
    arrivals.sort_by_key(|arrival| arrival.at);
    arrivals
}

/// Mishaps of every kind, alone and in bursts.
fn rough_fate(rng: &mut Rng) -> Vec<Option<Mishap>> {
    let (mut fate, rarity) = (Vec::new(), rng.u8(2..10));
    while fate.len() < 80 {
        let mishap = rng.choice(MISHAPS).filter(|_| rng.u8(..rarity) == 0);
        let burst = if rng.u8(..4) == 0 { rng.usize(2..12) } else { 1 };
        fate.extend(std::iter::repeat_n(mishap, burst));
    }
    fate
}

/// The message on the topic, and what a checker that passes it must pass on.
fn bytes(it: Arrival, settings: &InletSettings) -> (Vec<u8>, Vec<u8>) {
    let profile = settings.link.profile();
    let body = vec![0, 1, 0, 0, 0xAA];
    let mut data =
        [&vec![0; profile.header()], &stamp(it.sent).0.to_le_bytes()[..], &body].concat();
    link(profile, 1 + u8::from(it.is_foreign)).protect(&mut data, it.counter).unwrap();
    if let Some(bit) = it.damage.map(|pick| pick % (data.len() * 8)) {
        data[bit / 8] ^= 1 << (bit % 8);
    }
    if settings.carrier == Carrier::Wrapped {
        return (Protected(&data).to_bytes(), body);
    }
    let mut frame = Vec::new();
    let mut writer = Writer::new(&mut frame);
    Header { stamp: stamp(it.sent), frame: "can" }.write(&mut writer);
    writer.u32(ADDRESS.id).bool(false).bool(false).u8(data.len() as u8).bytes(&data);
    (frame.clone(), frame)
}

/// Whether the message is passed on, and then whether `integrity` is bad.
type Answer = (bool, bool);

/// The answers that docs/e2e.md promises.
fn model(settings: &InletSettings, arrivals: &[Arrival]) -> Vec<Answer> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        Good,
        Error,
        Blank,
    }
    let (profile, Bounds { min_ok, max_errors }) = (settings.link.profile(), settings.bounds);
    let (range, window) = (counter_range(profile), usize::from(settings.window));
    let (mut last_counter, mut last_good, mut last_passed) = (None::<u32>, None, None);
    let (mut marks, mut heard, mut unused_calls, mut refused) = (Vec::new(), START, 0, 0);
    let answer = |&it: &Arrival| {
        if it.at - std::mem::replace(&mut heard, it.at) > TIMEOUT {
            (marks, refused) = (Vec::new(), 0);
        }
        let recent = |last: Option<Arrival>| last.filter(|last| it.at - last.at <= TIMEOUT);
        let is_timely = (-100..=MAX_AGE).contains(&(it.at - it.sent))
            && recent(last_good).is_none_or(|good| it.sent >= good.sent);
        let is_intact = !it.is_foreign && it.damage.is_none();
        // Profiles 1 and 2 allow one more for each message that they could not use.
        let allowed = settings.max_delta + if profile as u32 <= 2 { unused_calls } else { 0 };
        let delta =
            last_counter.map(|last| (u64::from(it.counter) + range - u64::from(last)) % range);
        let mark = match delta {
            _ if !is_intact || !is_timely => Mark::Error,
            None | Some(0) => Mark::Blank,
            Some(delta) if delta <= allowed.into() => Mark::Good,
            Some(_) => Mark::Error,
        };
        let is_first = is_intact && is_timely && last_counter.is_none();
        marks.extend(last_counter.map(|_| mark));
        if is_intact && is_timely && delta != Some(0) {
            (last_counter, unused_calls) = (Some(it.counter), 0);
        } else if !is_intact || is_timely {
            unused_calls += 1;
        }
        let count = |of| marks.iter().rev().take(window).filter(|&&mark| mark == of).count();
        let has_errors = count(Mark::Error) > max_errors.into();
        let is_valid = !has_errors && count(Mark::Good) >= min_ok.into();
        let passes = is_valid && mark == Mark::Good;
        last_passed = if passes { Some(it) } else { last_passed };
        (last_good, refused) =
            if mark == Mark::Good || is_first { (Some(it), 0) } else { (last_good, refused + 1) };
        let delivers = is_valid && recent(last_passed).is_some();
        (passes, has_errors || (!delivers && refused > max_errors))
    };
    arrivals.iter().map(answer).collect()
}

/// A fault to plant in the real checker: in what it is set to, or in what it sees of a message.
type Plant = (&'static str, fn(&mut InletSettings), fn(&mut Arrival, usize));

const HEALTHY: Plant = ("nothing", |_| {}, |_, _| {});
const PLANTS: [Plant; 14] = [
    ("ignores the CRC", |_| {}, |it, _| it.damage = None),
    ("ignores the data ID", |_| {}, |it, _| it.is_foreign = false),
    ("ignores the counter", |_| {}, |it, nth| it.counter = nth as u32 % 15),
    ("misreads the counter", |_| {}, |it, _| it.counter &= !1),
    ("ignores the time", |_| {}, |it, _| it.sent = it.at),
    ("believes the future", |_| {}, |it, _| it.sent = it.sent.min(it.at)),
    ("allows a longer step", |it| it.max_delta += 1, |_, _| {}),
    ("allows a shorter step", |it| it.max_delta -= 1, |_, _| {}),
    ("allows more age", |it| it.max_age += 0.02, |_, _| {}),
    ("allows less age", |it| it.max_age -= 0.001, |_, _| {}),
    ("allows one more error", |it| it.bounds.max_errors += 1, |_, _| {}),
    ("asks for one more OK", |it| it.bounds.min_ok += 1, |_, _| {}),
    ("remembers too much", |it| it.window += 1, |_, _| {}),
    ("outlasts a silence", |it| it.timeout *= 2.0, |_, _| {}),
];

fn checker(settings: &InletSettings, arrivals: &[Arrival], plant: Plant) -> Vec<Answer> {
    let (_, set, distort) = plant;
    let mut planted = settings.clone();
    set(&mut planted);
    let mut inlet = Inlet::new(planted, Mono(stamp(START).0));
    let answer = |(nth, &(mut it)): (usize, &Arrival)| {
        distort(&mut it, nth);
        let ((message, content), now) = (bytes(it, settings), Now::at(stamp(it.at)));
        let passed = inlet.receive(&message, now).ok().flatten();
        assert!(passed.is_none_or(|passed| passed == content));
        let mut checks = Checks::default();
        inlet.report(now.mono, &mut checks);
        (passed.is_some(), checks[0].level == Level::Bad)
    };
    arrivals.iter().enumerate().map(answer).collect()
}

/// The first of these seeds on which the checker and the model differ, and how.
fn disagreement(profile: Profile, seeds: u64, plant: Plant) -> Option<String> {
    (0..seeds).find_map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let settings = settings(&mut rng, profile, [1, 4, 10][seed as usize % 3]);
        let fate = rough_fate(&mut rng);
        let arrivals = bus(profile, &mut rng, &fate);
        let (expected, got) = (model(&settings, &arrivals), checker(&settings, &arrivals, plant));
        let at = (0..arrivals.len()).find(|&at| expected[at] != got[at])?;
        let before = &arrivals[at.saturating_sub(5)..=at];
        Some(format!("{profile}, seed {seed}: {:?} after {before:?} with {settings:?}", got[at]))
    })
}

#[test]
fn the_checker_agrees_with_the_model_in_every_profile() {
    for profile in Profile::ALL {
        if let Some(how) = disagreement(profile, 1000, HEALTHY) {
            panic!("{how}");
        }
    }
}

#[test]
fn the_model_catches_every_planted_fault_in_every_profile() {
    for profile in Profile::ALL {
        for plant in PLANTS {
            assert!(disagreement(profile, 200, plant).is_some(), "{profile} {}", plant.0);
        }
    }
}

/// The paper's airbag: with no two faults in a row and a step of 2, a lasting signal gets through.
#[test]
fn single_losses_and_corruptions_cost_only_their_own_message() {
    let mut rng = Rng::with_seed(1);
    for profile in Profile::ALL.repeat(50) {
        let settings = InletSettings { max_delta: 2, ..settings(&mut rng, profile, 1) };
        let mishaps = [None, Some(Mishap::Loss), Some(Mishap::Corruption)];
        let fate: Vec<_> = (0..30).flat_map(|_| [None, mishaps[rng.usize(..3)]]).collect();
        let arrivals = bus(profile, &mut rng, &fate);
        let answers = checker(&settings, &arrivals, HEALTHY);
        let passed = arrivals.iter().zip(answers).filter(|(_, (passed, _))| *passed);
        let passed: BTreeSet<_> = passed.map(|(it, _)| (it.sent - START) / PERIOD).collect();
        let unharmed = (1..60).filter(|&n| fate[n as usize].is_none()).collect();
        assert_eq!(passed, unharmed, "{profile}");
    }
}
