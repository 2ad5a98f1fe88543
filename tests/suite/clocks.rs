//! Clocks that stall, step or stick.

use safety_base::{Check, Level, Mono, Now, Stamp};
use safety_suite::{Start, wire};
use safety_wire::{Image, Message, Mode, SuiteState};

use crate::rig::*;

const DATE: Stamp = Stamp(1_700_000_000_000_000_000);

/// Ticks `decision` for 3 s under this ROS clock. Returns when it sent commands, and its last state.
fn decide(ros: impl Fn(f64) -> Stamp) -> (Vec<f64>, SuiteState) {
    let at = |mono: Mono| Now { mono, ros: ros(mono - Mono(0)) };
    let start = Start { now: at(Mono(0)), ..Start::default() };
    let mut node =
        wire(&config(&[], ""), &start).into_iter().find(|n| n.name == "decision").unwrap();
    let (mut sent, mut state) = (Vec::new(), SuiteState::default());
    while node.core.deadline() < Mono(0) + 3.0 {
        let (now, mut out) = (at(node.core.deadline()), Vec::new());
        node.core.handle_tick(now, &mut out);
        for (output, bytes) in out {
            match &*node.outputs[output].topic {
                "/cmd_vel" => sent.push(now.mono - Mono(0)),
                "safety/state" => state = SuiteState::decode(&bytes).unwrap(),
                _ => {}
            }
        }
    }
    (sent, state)
}

fn clock_check<'a>(state: &'a SuiteState, name: &str) -> &'a Check {
    state.checks.iter().find(|check| check.source == "clock" && check.name == name).unwrap()
}

#[test]
fn simulated_time_without_a_clock_is_named() {
    let (_, state) = decide(|_| Stamp(0));
    assert!(state.mode.is_stopped() && state.cause.contains("use_sim_time is on"), "{state:?}");
}

#[test]
fn a_step_is_reported_and_does_not_pause_the_output() {
    for step in [-5.0, 3600.0] {
        let (sent, state) = decide(|time| DATE + time + if time > 2.0 { step } else { 0.0 });
        assert_eq!(sent.len(), 150);
        let check = clock_check(&state, "step");
        assert!(check.level == Level::Warn && (check.value - step).abs() < 1e-6, "{check}");
    }
}

#[test]
fn a_simulator_that_starts_late_runs_fast_and_ticks_coarsely_takes_no_step() {
    let simulated = |time: f64| Stamp::from_seconds(100.0 + 5.0 * (time * 10.0).floor() / 10.0);
    let (_, state) = decide(|time| if time < 1.5 { Stamp(0) } else { simulated(time) });
    assert_eq!(clock_check(&state, "step").level, Level::Ok);
    assert_eq!(clock_check(&state, "stalled").level, Level::Ok);
}

#[test]
fn changing_pictures_under_a_stuck_stamp_are_a_stuck_clock() {
    let mut rig = Rig::new(config(&[], "cameras: {eye: {left: /image, rate: 10}}"));
    let (stamp, mut random) = (rig.runner.time(), fastrand::Rng::with_seed(1));
    rig.feed("/image", 0.1, move |_| {
        let block = |at: u32| (40 + (at % 160 / 7 + at / 160 / 5 * 3) * 37 % 150) as u8;
        let data: Vec<u8> = (0..160 * 120).map(|at| block(at) + random.u8(..3)).collect();
        let (header, encoding, data) = (header(stamp), "mono8", &data[..]);
        let (height, width, big_endian) = (120, 160, false);
        Some(Image { header, height, width, encoding, big_endian, step: width, data }.to_bytes())
    });
    rig.run(3.0);
    rig.assert_cause(Mode::Starting, "eye.valid", "its stamp is stuck");
    let mut frozen = rig.state().checks.iter().filter(|check| check.name == "frozen");
    assert!(frozen.all(|check| check.level != Level::Bad));
}
