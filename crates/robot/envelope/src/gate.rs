//! The braking gate, as one pure step over scalars. docs/envelope.md states the law and what it
//! assumes. Speeds and distances are those of the footprint's fastest point.

/// Seconds of travel that the proposal keeps in hand against jitter.
const RESERVE: f64 = 0.08;
/// A limit is raised only by this much or more, in m/s, so that range noise causes no chatter.
const LEAST_RISE: f64 = 0.15;
/// A limit below this, in m/s, is a stop.
const LEAST_SPEED: f64 = 0.02;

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
    let &Inputs { request, free, seen, blind, age, confirming, usual_age, bound, .. } = now;
    let numbers = [request, free, seen, blind, age, confirming, usual_age, bound];
    if !numbers.iter().all(|number| (0.0..f64::INFINITY).contains(number)) {
        return Default::default();
    }
    let lawful = (law.largest(now, free), law.largest(now, seen).max(blind));
    let proposed = (law.propose(now, free), law.propose(now, seen).max(blind));
    let by_seen = lawful.1.min(proposed.1) < lawful.0.min(proposed.0);
    let (lawful, proposed) = (lawful.0.min(lawful.1), proposed.0.min(proposed.1));

    let crawls = proposed == blind;
    let rises = now.new_way || crawls || proposed >= request.min(before.ceiling + LEAST_RISE);
    let ceiling = if rises { proposed } else { proposed.min(before.ceiling) };
    let speed = lawful.min(ceiling);
    let speed = if speed < request.min(LEAST_SPEED) { 0.0 } else { speed };
    // After a stop it is not worth starting again for the last few centimetres.
    let ceiling = if speed == 0.0 { 0.0 } else { ceiling };
    (State { ceiling }, Outputs { lawful, speed, by_seen })
}

impl Law {
    /// The free distance at which the gate passes all of `now.request`.
    pub fn needs(&self, now: &Inputs) -> f64 {
        let closing = now.request + self.speed_error + self.obstacle_speed;
        let stopping = (closing.powi(2) - self.obstacle_speed.powi(2)) / (2.0 * self.braking);
        let steady = closing * self.steady_time(now) + stopping;
        steady.max(self.travel(now.request, now)) + self.keep()
    }

    /// The part of any free distance that is not for travelling.
    pub fn keep(&self) -> f64 {
        self.range_error + self.margin
    }

    /// The most by which the gap can shrink after the scan if `speed` is admitted:
    /// (p + V)(a + Ta) + p(p + 2V)/2b + (c + V)(τ − (p − c)/b)₊. Every operation is rounded towards
    /// a larger result, so what passes in floating point passes in the reals.
    pub fn travel(&self, speed: f64, now: &Inputs) -> f64 {
        let (up, down) = (f64::next_up, f64::next_down);
        let (b, v) = (self.braking, self.obstacle_speed);
        let c = up(speed + self.speed_error);
        let p = now.bound.max(c);
        let delay = up(up(p + v) * up(up(now.age + now.confirming) + self.delay));
        let stop = up(up(p * up(p + 2.0 * v)) / (2.0 * b));
        let cruise = up(up(c + v) * up(self.timeout - down(down(p - c) / b)).max(0.0));
        up(up(delay + stop) + cruise)
    }

    /// The most of the request that the law accepts, or 0. Any other result has passed the test.
    fn largest(&self, now: &Inputs, free: f64) -> f64 {
        let room = ((free - self.range_error).next_down() - self.margin).next_down();
        let accepts = |speed| self.travel(speed, now) <= room;
        if accepts(now.request) {
            return now.request;
        }
        let (mut passed, mut failed) = (0.0, now.request);
        for _ in 0..if accepts(0.0) { 24 } else { 0 } {
            let middle = (passed + failed) / 2.0;
            *if accepts(middle) { &mut passed } else { &mut failed } = middle;
        }
        passed
    }

    /// A speed that falls smoothly with the distance. Nothing relies on it for safety.
    fn propose(&self, now: &Inputs, free: f64) -> f64 {
        let (b, v) = (self.braking, self.obstacle_speed);
        let lead = b * self.steady_time(now);
        let room = (free - self.keep()).max(0.0);
        ((lead * lead + v * v + 2.0 * b * room).sqrt() - lead - v - self.speed_error).max(0.0)
    }

    fn steady_time(&self, now: &Inputs) -> f64 {
        // While the speed falls, W lags behind it by the age and the delay. The proposal leaves room
        // for that, or the law itself would cut in near the end and the robot would stop twice.
        let lag = now.usual_age + self.delay;
        lag + self.timeout + lag * lag / (lag + self.timeout).max(1e-3) + now.confirming + RESERVE
    }
}
