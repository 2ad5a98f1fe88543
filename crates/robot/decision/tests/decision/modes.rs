//! The mode logic, through its step.

use safety_decision::modes::{Inputs, Limits, Outputs, State, step};
use safety_wire::Mode;

const LIMITS: Limits = Limits {
    resume_after: 2.0,
    latch_after: 30.0,
    settle: 0.72,
    ramp: 1.0,
    slow_speed: 0.5,
    override_speed: 0.3,
    auto_reset: false,
};
/// Exact in binary, so that waits end on a step.
const TICK: f64 = 1.0 / 64.0;

struct Run(Limits, State);

impl Run {
    fn new(limits: Limits) -> Self {
        Self(limits, State::start(&limits, false, false))
    }

    fn at_speed(limits: Limits) -> Self {
        let mut run = Self::new(limits);
        assert_eq!(run.hold(5.0, driving()).speed, 1.0);
        run
    }

    fn hold(&mut self, seconds: f64, inputs: Inputs) -> Outputs {
        let mut outputs = Outputs::default();
        for _ in 0..((seconds / TICK) as u32).max(1) {
            (self.1, outputs) = step(&self.0, self.1, &Inputs { elapsed: TICK, ..inputs });
        }
        outputs
    }

    fn mode(&mut self, seconds: f64, inputs: Inputs) -> Mode {
        self.hold(seconds, inputs).mode
    }
}

fn driving() -> Inputs {
    Inputs { admitted: 1.0, ..Inputs::default() }
}

fn broken() -> Inputs {
    Inputs { halt: true, lasting: true, ..driving() }
}

#[test]
fn starting_needs_unbroken_good_evidence_and_never_latches() {
    let mut run = Run::new(LIMITS);
    assert_eq!(run.mode(100.0, broken()), Mode::Starting);
    assert_eq!(run.mode(1.9, driving()), Mode::Starting);
    assert_eq!(run.mode(0.0, broken()), Mode::Starting);
    assert_eq!(run.mode(2.0, driving()), Mode::Starting);
    assert_eq!(run.mode(0.0, Inputs::default()), Mode::Idle);
    assert_eq!(run.mode(0.0, driving()), Mode::Run);
}

// Verifies: R27
#[test]
fn the_speed_ramps_from_zero_after_a_stop_however_long_the_pause() {
    let mut run = Run::at_speed(LIMITS);
    assert_eq!(run.hold(0.0, broken()).speed, 0.0);
    assert_eq!(run.mode(60.0, Inputs::default()), Mode::Idle);
    assert_eq!(run.hold(0.0, driving()).speed, 0.0);
    assert_eq!(run.hold(0.5, driving()).speed, 0.5);
    assert_eq!(run.hold(0.6, driving()).speed, 1.0);
}

#[test]
fn a_warning_slows_and_ends_at_once() {
    let mut run = Run::at_speed(LIMITS);
    let slowed = run.hold(0.0, Inputs { warn: true, ..driving() });
    assert_eq!((slowed.mode, slowed.speed), (Mode::Slow, 0.5));
    let limited = run.hold(0.0, Inputs { limited: true, ..driving() });
    assert_eq!((limited.mode, limited.speed), (Mode::Slow, 1.0));
    assert_eq!(run.mode(0.0, driving()), Mode::Run);
}

// Verifies: R26
#[test]
fn only_a_lasting_fault_latches_and_a_reset_waits_for_its_end() {
    let mut run = Run::at_speed(LIMITS);
    assert_eq!(run.mode(100.0, Inputs { halt: true, ..driving() }), Mode::Stop);
    assert_eq!(run.mode(100.0, Inputs { blocked: true, ..Inputs::default() }), Mode::Stop);
    assert_eq!(run.mode(29.9, broken()), Mode::Stop);
    assert_eq!(run.mode(0.2, broken()), Mode::Latched);
    assert_eq!(run.mode(0.0, Inputs { reset: true, ..broken() }), Mode::Latched);
    assert_eq!(run.mode(100.0, driving()), Mode::Latched);
    assert_eq!(run.mode(0.0, Inputs { reset: true, ..driving() }), Mode::Run);
}

#[test]
fn in_a_replay_a_latch_ends_with_its_cause() {
    let mut run = Run::at_speed(Limits { auto_reset: true, ..LIMITS });
    assert_eq!(run.mode(31.0, broken()), Mode::Latched);
    assert_eq!(run.mode(1.0, driving()), Mode::Stop);
    assert_eq!(run.mode(1.1, driving()), Mode::Run);
}

#[test]
fn an_obstacle_stop_ends_after_the_wait_or_at_once_on_another_path() {
    let blocked = Inputs { blocked: true, ..Inputs::default() };
    let mut run = Run::at_speed(LIMITS);
    assert!(run.hold(0.0, blocked).obstacle);
    assert_eq!(run.mode(2.0, driving()), Mode::Stop);
    assert_eq!(run.mode(0.0, driving()), Mode::Run);
    run.hold(0.0, blocked);
    assert_eq!(run.mode(0.0, Inputs { evades: true, ..driving() }), Mode::Run);
    run.hold(0.0, Inputs { halt: true, ..blocked });
    assert_eq!(run.mode(0.0, Inputs { evades: true, ..driving() }), Mode::Stop);
}

// Verifies: R28
#[test]
fn the_override_beats_everything_but_the_emergency_stop() {
    let rescue = Inputs { enabled: true, rescue: 1.0, ..broken() };
    let mut run = Run::at_speed(LIMITS);
    assert_eq!(run.mode(31.0, broken()), Mode::Latched);
    let crawl = run.hold(0.0, rescue);
    assert_eq!((crawl.mode, crawl.speed), (Mode::Override, 0.3));
    assert_eq!(run.hold(0.0, Inputs { estop_silent: true, ..rescue }).speed, 0.0);
    assert_eq!(run.hold(0.0, Inputs { estop: true, ..rescue }).speed, 0.0);
    assert_eq!(run.mode(5.0, rescue), Mode::Latched);
    // The broken sensor must not keep the emergency stop's latch, or no rescue would be possible.
    assert_eq!(run.mode(0.0, Inputs { reset: true, ..rescue }), Mode::Override);
    assert_eq!(run.mode(0.0, broken()), Mode::Latched);
}

// Verifies: R18
#[test]
fn commands_that_the_envelope_does_not_know_run_out_first() {
    for unknown in [Inputs { stalled: true, ..driving() }, Inputs { enabled: true, ..driving() }] {
        let mut run = Run::at_speed(Limits { resume_after: 0.0, ..LIMITS });
        run.hold(0.0, unknown);
        assert_eq!(run.mode(0.7, driving()), Mode::Stop);
        assert_eq!(run.mode(0.1, driving()), Mode::Run);
    }
}

// Verifies: R25, R27, R28
#[test]
fn no_sequence_of_inputs_moves_the_robot_without_permission() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut moved = 0;
    for _ in 0..300 {
        let limits = Limits { resume_after: random.f64(), latch_after: random.f64(), ..LIMITS };
        let mut state = State::start(&limits, false, false);
        let (mut pressed, mut good_for) = (false, 0.0);
        for _ in 0..500 {
            let [estop, estop_silent, halt, latch, stalled, blocked, enabled, reset, warn, evades] =
                [99, 99, 30, 99, 99, 30, 30, 5, 5, 2].map(|odds| random.u32(..odds) == 0);
            let inputs = Inputs {
                elapsed: random.f64() * 0.3,
                lasting: halt && random.bool(),
                admitted: random.f64() * 2.0,
                rescue: random.f64(),
                limited: random.bool(),
                ..Inputs {
                    estop,
                    estop_silent,
                    halt,
                    latch,
                    stalled,
                    blocked,
                    enabled,
                    reset,
                    warn,
                    evades,
                    ..driving()
                }
            };
            let outputs;
            (state, outputs) = step(&limits, state, &inputs);
            pressed = estop || (pressed && !reset);
            let bad = estop || estop_silent || halt || latch || stalled;
            good_for = if bad { -1e-9 } else { good_for + inputs.elapsed };
            if outputs.speed > 0.0 {
                moved += 1;
                assert!(!pressed && !estop_silent && !outputs.mode.is_stopped());
                if outputs.mode == Mode::Override {
                    assert!(enabled && outputs.speed <= inputs.rescue.min(0.3));
                } else {
                    assert!(
                        !blocked
                            && good_for >= limits.resume_after
                            && outputs.speed <= inputs.admitted
                    );
                    assert!(!warn || outputs.speed <= 0.5);
                }
            }
        }
    }
    assert!(moved > 10_000, "{moved}");
}
