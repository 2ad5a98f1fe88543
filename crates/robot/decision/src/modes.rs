//! The mode logic, as one pure step over scalars. The logic is the proved program `modes.zls`, and
//! this file only passes values to it.

use std::sync::LazyLock;

use safety_stream::Function;
use safety_wire::Mode;

/// The program and its proof.
pub const PROGRAM: &str = include_str!("modes.zls");
/// The program's names for the limits.
pub const PARAMETERS: [&str; 7] =
    ["resume_after", "latch_after", "settle", "ramp", "slow_speed", "override_speed", "auto_reset"];

/// The constants of the mode logic, in seconds and m/s.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How long a cause must have been gone.
    pub resume_after: f64,
    /// How long a check may stay bad before it latches.
    pub latch_after: f64,
    /// How long a command can go on acting: the law's Ta + τ.
    pub settle: f64,
    /// How fast the speed may rise after a stop, in m/s².
    pub ramp: f64,
    /// The speed under a warning.
    pub slow_speed: f64,
    /// The speed under override.
    pub override_speed: f64,
    /// Whether a latch ends with its cause, as in a replay.
    pub auto_reset: bool,
}

/// What one step remembers for the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct State {
    /// Latched by the emergency stop, which no override beats.
    pub emergency_latch: bool,
    /// Latched by a check.
    pub fault_latch: bool,
    /// Whether `starting` has been left.
    started: bool,
    /// Whether the step before had a cause to stop, and an obstacle.
    was_halted: bool,
    was_blocked: bool,
    /// Seconds still to wait after a fault, and after an obstacle.
    fault_wait: f64,
    obstacle_wait: f64,
    /// Seconds for which a check that latches has been bad.
    bad_for: f64,
    /// The ramp's speed, and whether the robot was let move under it.
    ceiling: f64,
    was_moving: bool,
}

/// What is true at one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inputs {
    /// Seconds since the step before.
    pub elapsed: f64,
    /// The emergency stop is pressed.
    pub estop: bool,
    /// The emergency stop should be heard and is not.
    pub estop_silent: bool,
    /// Evidence is missing, or a check's reaction is a stop.
    pub halt: bool,
    /// One of those checks latches if it lasts.
    pub lasting: bool,
    /// A check's reaction is a latch.
    pub latch: bool,
    /// A check's reaction is to slow down.
    pub warn: bool,
    /// The base may have kept a command for longer than the envelope assumed.
    pub stalled: bool,
    /// The speed of the admitted command; 0 if there is none or it has expired.
    pub admitted: f64,
    /// The envelope allows less than the command.
    pub limited: bool,
    /// The envelope allows nothing.
    pub blocked: bool,
    /// The command's path misses the points that blocked the last one.
    pub evades: bool,
    /// A person holds the override's enable signal.
    pub enabled: bool,
    /// The speed of that person's command.
    pub rescue: f64,
    /// A reset is asked for.
    pub reset: bool,
}

/// What one step decides.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outputs {
    /// The mode.
    pub mode: Mode,
    /// The most that the mode allows.
    pub limit: f64,
    /// The speed to send: of the person's command in `override`, and otherwise of the admitted one.
    pub speed: f64,
    /// Whether only an obstacle holds the robot.
    pub obstacle: bool,
}

impl Limits {
    /// The values of [`PARAMETERS`].
    pub fn values(&self) -> [f64; 7] {
        let Self { resume_after, latch_after, settle, ramp, slow_speed, override_speed, .. } =
            *self;
        [
            resume_after,
            latch_after,
            settle,
            ramp,
            slow_speed,
            override_speed,
            self.auto_reset.into(),
        ]
    }
}

impl State {
    /// The state at start, with the latches that were stored.
    pub fn start(limits: &Limits, emergency_latch: bool, fault_latch: bool) -> Self {
        let [fault_wait] = MODES.first_wait.call(&limits.values(), &[]);
        Self { emergency_latch, fault_latch, fault_wait, ..Self::default() }
    }

    /// Whether either latch holds.
    pub fn is_latched(&self) -> bool {
        self.emergency_latch || self.fault_latch
    }
}

/// Advances the modes by one step.
pub fn step(limits: &Limits, before: State, now: &Inputs) -> (State, Outputs) {
    let inputs = [
        before.emergency_latch.into(),
        before.fault_latch.into(),
        before.started.into(),
        before.was_halted.into(),
        before.was_blocked.into(),
        before.fault_wait,
        before.obstacle_wait,
        before.bad_for,
        before.ceiling,
        before.was_moving.into(),
        now.elapsed,
        now.estop.into(),
        now.estop_silent.into(),
        now.halt.into(),
        now.lasting.into(),
        now.latch.into(),
        now.warn.into(),
        now.stalled.into(),
        now.admitted,
        now.limited.into(),
        now.blocked.into(),
        now.evades.into(),
        now.enabled.into(),
        now.rescue,
        now.reset.into(),
    ];
    let [state @ .., mode, limit, speed, obstacle] = MODES.step.call(&limits.values(), &inputs);
    let [.., fault_wait, obstacle_wait, bad_for, ceiling, _] = state;
    let [emergency_latch, fault_latch, started, was_halted, was_blocked, .., was_moving] =
        state.map(|value| value != 0.0);
    let state = State {
        emergency_latch,
        fault_latch,
        started,
        was_halted,
        was_blocked,
        fault_wait,
        obstacle_wait,
        bad_for,
        ceiling,
        was_moving,
    };
    (state, Outputs { mode: MODE_NUMBERS[mode as usize], limit, speed, obstacle: obstacle != 0.0 })
}

/// As the program numbers them.
const MODE_NUMBERS: [Mode; 7] =
    [Mode::Starting, Mode::Idle, Mode::Run, Mode::Slow, Mode::Stop, Mode::Latched, Mode::Override];

struct Modes {
    first_wait: Function<7, 0, 1, 8>,
    step: Function<7, 25, 14, 144>,
}

static MODES: LazyLock<Modes> = LazyLock::new(|| {
    let step = "step emergency_latch fault_latch started was_halted was_blocked fault_wait \
                obstacle_wait bad_for ceiling was_moving elapsed estop estop_silent halt lasting \
                latch warn stalled admitted limited blocked evades enabled rescue reset \
                = emergency_latch fault_latch started halted blocked fault_wait obstacle_wait \
                bad_for ceiling moving mode limit speed obstacle";
    Modes {
        first_wait: Function::built_in(PROGRAM, PARAMETERS, "first_wait = wait"),
        step: Function::built_in(PROGRAM, PARAMETERS, step),
    }
});
