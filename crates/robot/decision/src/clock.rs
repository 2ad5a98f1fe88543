//! The ROS clock, judged by the monotonic one.

use safety_base::{Checks, Level, Mono, Now, Stamp};

/// Seconds for which it may stand still. A simulator's `/clock` can be as slow as 10 Hz.
const LONGEST_STALL: f64 = 0.5;
/// It has stepped if it goes back, or gains more than this many seconds at once.
const LARGEST_GAIN: f64 = 1.0;
/// Seconds for which a step is reported.
const STEP_SHOWN: f64 = 2.0;

#[derive(Debug)]
pub(crate) struct Clock {
    /// When it last changed.
    changed: Now,
    /// The newest step, and until when it is reported.
    step: (f64, Mono),
}

impl Clock {
    pub fn new(now: Now) -> Self {
        Self { changed: now, step: (0.0, now.mono) }
    }

    /// Appends its checks, and returns the size of a step that it has just taken.
    pub fn report(&mut self, now: Now, checks: &mut Checks) -> Option<f64> {
        let last = self.changed;
        let gain = (now.ros - last.ros) - (now.mono - last.mono);
        // Simulated time is zero until the first `/clock`.
        let stepped = last.ros != Stamp(0) && (now.ros < last.ros || gain > LARGEST_GAIN);
        if stepped {
            self.step = (gain, now.mono + STEP_SHOWN);
        }
        if now.ros != last.ros {
            self.changed = now;
        }
        let still = now.mono - self.changed.mono;
        checks
            .push("clock", "stalled", Level::Bad.when(still > LONGEST_STALL), still, LONGEST_STALL)
            .because("use_sim_time is on, and /clock does not advance");
        let step = if now.mono < self.step.1 { self.step.0 } else { 0.0 };
        checks
            .push("clock", "step", Level::Warn.when(step != 0.0), step, LARGEST_GAIN)
            .because(format_args!("the ROS clock stepped by {step:+.1} s"));
        stepped.then_some(gain)
    }
}
