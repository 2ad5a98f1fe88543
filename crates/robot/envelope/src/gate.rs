//! The braking gate, as one pure step over scalars. The logic is the proved program `gate.zls`, and
//! this file only passes values to it. docs/envelope.md states the law and what it assumes.

use std::sync::LazyLock;

use safety_stream::Function;

/// The program and its proof.
pub const PROGRAM: &str = include_str!("gate.zls");
/// The program's names for the law's constants.
pub const PARAMETERS: [&str; 7] =
    ["braking", "obstacle_speed", "margin", "range_error", "speed_error", "delay", "timeout"];

/// The law's constants, in metres and seconds. `braking` is positive and none is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Law {
    /// b: the least deceleration.
    pub braking: f64,
    /// V: how fast things in the path may approach.
    pub obstacle_speed: f64,
    /// m: the gap to keep.
    pub margin: f64,
    /// e_d: how much nearer than measured a thing may be.
    pub range_error: f64,
    /// e_v: how far the base may exceed a command.
    pub speed_error: f64,
    /// Ta: from admitting a command until its successor acts at the latest.
    pub delay: f64,
    /// τ: the base's own command timeout.
    pub timeout: f64,
}

/// What one step remembers for the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct State {
    ceiling: f64,
}

/// What is true at one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inputs {
    /// The speed asked for.
    pub request: f64,
    /// Whether it is along another way than at the step before.
    pub new_way: bool,
    /// D: the travel to the nearest obstacle.
    pub free: f64,
    /// The travel to what may be met at a crawl: unknown space, or a dock.
    pub seen: f64,
    /// That crawl.
    pub blind: f64,
    /// The age of the oldest beam.
    pub age: f64,
    /// How long a small thing may take to be confirmed. With `age` it is the law's a.
    pub confirming: f64,
    /// The age that the scan will have when the next one is due.
    pub usual_age: f64,
    /// W: a bound on the speed at any time since the scan.
    pub bound: f64,
}

/// What one step decides.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outputs {
    /// The most of the request that the law accepts.
    pub lawful: f64,
    /// The speed to admit, which is no more than that.
    pub speed: f64,
    /// Whether it is `seen`, and not `free`, that limits it.
    pub by_seen: bool,
}

/// Admits as much of the request as is safe and steady.
pub fn step(law: &Law, before: State, now: &Inputs) -> (State, Outputs) {
    let &Inputs { request, new_way, free, seen, blind, age, confirming, usual_age, bound } = now;
    let numbers = [request, free, seen, blind, age, confirming, usual_age, bound];
    // The proof is about real numbers, so nothing else may reach the program.
    if !numbers.iter().all(|number| (0.0..f64::INFINITY).contains(number)) {
        return Default::default();
    }
    let way = f64::from(new_way);
    let inputs =
        [before.ceiling, request, way, free, seen, blind, age, confirming, usual_age, bound];
    let [ceiling, lawful, speed, by_seen] = GATE.step.call(&law.values(), &inputs);
    (State { ceiling }, Outputs { lawful, speed, by_seen: by_seen != 0.0 })
}

/// Compiles the program now, so that the first step does not have to.
pub(crate) fn prepare() {
    LazyLock::force(&GATE);
}

impl Law {
    /// The values of [`PARAMETERS`].
    pub fn values(&self) -> [f64; 7] {
        let Self { braking, obstacle_speed, margin, range_error, speed_error, delay, timeout } =
            *self;
        [braking, obstacle_speed, margin, range_error, speed_error, delay, timeout]
    }

    /// The free distance at which the gate passes all of `now.request`.
    pub fn needs(&self, now: &Inputs) -> f64 {
        let inputs = [now.request, now.age, now.confirming, now.usual_age, now.bound];
        GATE.needs.call(&self.values(), &inputs)[0]
    }

    /// The part of any free distance that is not for travelling.
    pub fn keep(&self) -> f64 {
        self.range_error + self.margin
    }

    /// The most by which the gap can shrink after the scan if `speed` is admitted.
    pub fn travel(&self, speed: f64, now: &Inputs) -> f64 {
        GATE.travel.call(&self.values(), &[speed, now.age, now.confirming, now.bound])[0]
    }
}

struct Gate {
    step: Function<7, 10, 4, 208>,
    needs: Function<7, 5, 1, 64>,
    travel: Function<7, 4, 1, 48>,
}

static GATE: LazyLock<Gate> = LazyLock::new(|| {
    let step = "step before request new_way free seen blind age confirming usual_age bound \
                = ceiling lawful speed by_seen";
    let needs = "needs request age confirming usual_age bound = distance";
    let travel = "travel speed age confirming bound = distance";
    Gate {
        step: Function::built_in(PROGRAM, PARAMETERS, step),
        needs: Function::built_in(PROGRAM, PARAMETERS, needs),
        travel: Function::built_in(PROGRAM, PARAMETERS, travel),
    }
});
