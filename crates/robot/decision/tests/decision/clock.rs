//! A ROS clock that stalls or steps, and a process that stands still.

use safety_base::{Level, Now, Stamp, Twist};
use safety_decision::{LINK_TIMEOUT, OUTPUT_PERIOD, Output};
use safety_wire::Mode;

use crate::rig::*;

/// One step, at which the ROS clock shows this.
fn step_to(rig: &mut Rig, seconds: f64, ros: Stamp) -> Twist {
    rig.now = Now { mono: rig.now.mono + seconds, ros };
    rig.step(0.0)
}

// Verifies: R19
#[test]
fn a_clock_that_stalls_for_over_half_a_second_is_a_stop() {
    let mut rig = Rig::driving(settings());
    let stuck = rig.now.ros;
    for _ in 0..50 {
        assert_eq!(step_to(&mut rig, 0.01, stuck), forward(1.0));
    }
    assert_eq!(rig.state().mode, Mode::Run);
    assert_eq!(step_to(&mut rig, NANOSECOND, stuck), Twist::ZERO);
    rig.assert_cause(Mode::Stop, "clock.stalled", "[value 0.500, limit 0.500]");
    assert_eq!(rig.run(RESUME), forward(1.0));
}

#[test]
fn simulated_time_without_a_clock_is_named() {
    let mut rig = Rig::start(settings(), None, Now { ros: Stamp(0), ..START });
    for _ in 0..100 {
        step_to(&mut rig, 0.01, Stamp(0));
    }
    assert!(rig.state().mode.is_stopped() && rig.state().cause.contains("use_sim_time is on"));
}

// Verifies: R19
#[test]
fn a_step_slows_for_two_seconds_and_does_not_pause_the_output() {
    for (step, words) in [(-5.0, "-5.0 s"), (-0.125, "-0.1 s"), (1.125, "+1.1 s")] {
        let mut rig = Rig::driving(settings());
        let (start, ros) = (rig.now.mono, rig.now.ros + 0.02 + step);
        assert_eq!(step_to(&mut rig, 0.02, ros), forward(0.5));
        rig.assert_cause(Mode::Slow, "clock.step", words);
        assert!((rig.check("clock.step").unwrap().value - step).abs() < 1e-9);
        assert_eq!(rig.run(1.99), forward(0.5));
        assert_eq!(rig.step(0.01), forward(1.0));
        assert_eq!(rig.times(Output::Command, start).len(), 102);
        let warnings: Vec<_> = rig.asked.logged.iter().filter(|log| log.0 == Level::Warn).collect();
        assert_eq!(warnings, [&(Level::Warn, format!("the ROS clock stepped by {words}"))]);
    }
}

#[test]
fn a_gain_of_one_second_is_no_step() {
    let mut rig = Rig::driving(settings());
    rig.now.ros = rig.now.ros + 1.0;
    assert_eq!(rig.step(0.0), forward(1.0));
}

#[test]
fn a_simulator_that_starts_late_runs_fast_and_ticks_coarsely_takes_no_step() {
    let mut rig = Rig::start(settings(), None, Now { ros: Stamp(0), ..START });
    for tick in 0..250 {
        let seconds = if tick < 100 { 0.0 } else { 100.0 + f64::from(tick / 10) * 0.5 };
        step_to(&mut rig, 0.01, Stamp::from_seconds(seconds));
    }
    assert_eq!(rig.state().mode, Mode::Run);
}

// Verifies: R18
#[test]
fn a_command_that_was_not_replaced_in_time_is_followed_by_zeros() {
    let allowed = settings().hold + OUTPUT_PERIOD;
    let mut rig = Rig::driving(settings());
    assert_eq!(rig.step(allowed), forward(1.0));
    assert_eq!(rig.step(allowed + NANOSECOND), Twist::ZERO);
    rig.assert_cause(Mode::Stop, "decision.stalled", "[value 0.120, limit 0.120]");
    assert!((0..50).all(|_| rig.step(0.01) == Twist::ZERO));
    assert_eq!(rig.run(0.1), forward(1.0));
}

#[test]
fn at_rest_only_a_pause_over_the_link_timeout_is_a_stall() {
    let mut rig = Rig::driving(settings());
    rig.admission().command = Twist::ZERO;
    rig.step(0.01);
    rig.step(LINK_TIMEOUT);
    assert_eq!(rig.state().mode, Mode::Idle);
    rig.step(LINK_TIMEOUT + NANOSECOND);
    rig.assert_cause(Mode::Stop, "decision.stalled", "did not run in time");
}
