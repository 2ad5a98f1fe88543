//! The mode logic, as one pure step over scalars.

use safety_wire::Mode;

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

impl State {
    /// The state at start, with the latches that were stored.
    pub fn start(limits: &Limits, emergency_latch: bool, fault_latch: bool) -> Self {
        let fault_wait = limits.resume_after.max(limits.settle);
        Self { emergency_latch, fault_latch, fault_wait, ..Self::default() }
    }
}

/// Advances the modes by one step.
pub fn step(limits: &Limits, before: State, now: &Inputs) -> (State, Outputs) {
    let fault = now.halt || now.latch || now.estop_silent;
    let reset = now.reset || limits.auto_reset;
    let bad_for = if now.lasting && before.started { before.bad_for + now.elapsed } else { 0.0 };
    let overdue = now.lasting && before.started && bad_for >= limits.latch_after;
    let emergency_latch = now.estop || (before.emergency_latch && (!reset || now.estop_silent));
    let fault_latch = now.latch || overdue || (before.fault_latch && (!reset || fault));
    let overridden = now.enabled && !emergency_latch && !now.estop_silent;

    // A wait starts at the first step without its cause, since the cause may have lasted until then.
    let count_down = |wait: f64, caused: bool| {
        if caused { wait.max(limits.resume_after) } else { (wait - now.elapsed).max(0.0) }
    };
    // The envelope knows neither a person's commands nor one kept too long, so they must run out.
    let unknown_commands = overridden || now.stalled;
    let halted = fault || now.estop || unknown_commands;
    let fault_wait = count_down(before.fault_wait, halted || before.was_halted);
    let fault_wait = if unknown_commands { fault_wait.max(limits.settle) } else { fault_wait };
    let escapes = now.evades && now.admitted > 0.0 && !now.blocked;
    let obstacle_wait = if escapes {
        0.0
    } else {
        count_down(before.obstacle_wait, now.blocked || before.was_blocked)
    };

    let faulted = halted || fault_wait > 0.0;
    let started = before.started || !faulted;
    let mode = match () {
        () if overridden => Mode::Override,
        () if emergency_latch || fault_latch => Mode::Latched,
        () if !started => Mode::Starting,
        () if faulted || now.blocked || obstacle_wait > 0.0 => Mode::Stop,
        () if now.warn || now.limited => Mode::Slow,
        () if now.admitted > 0.0 => Mode::Run,
        () => Mode::Idle,
    };

    // The ramp rises only under a command, so a pause after a stop does not use it up.
    let driving = !mode.is_stopped() && !overridden;
    let rise = if before.was_moving { limits.ramp * now.elapsed } else { 0.0 };
    let ceiling = if driving { before.ceiling + rise } else { 0.0 };
    let (limit, wanted) = match mode {
        Mode::Override => (limits.override_speed, now.rescue),
        _ if now.warn => (ceiling.min(limits.slow_speed), now.admitted),
        _ => (ceiling, now.admitted),
    };

    let state = State {
        emergency_latch,
        fault_latch,
        started,
        was_halted: halted,
        was_blocked: now.blocked,
        fault_wait,
        obstacle_wait,
        bad_for,
        ceiling,
        was_moving: driving && now.admitted > 0.0,
    };
    let obstacle = mode == Mode::Stop && !faulted;
    (state, Outputs { mode, limit, speed: wanted.min(limit), obstacle })
}
