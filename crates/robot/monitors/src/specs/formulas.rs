//! One formula of `spec_monitor`. It must hold at every sample.

use safety_base::{Checks, Level, Mono, Now, Outbox};
use safety_stl::{Formula, Monitor, Undefined, Watch};

use super::{Failure, Sent, Signals, Task};

/// A formula, and how it has fared.
#[derive(Clone, Debug)]
pub struct Spec {
    name: String,
    period: f64,
    signals: Vec<usize>,
    values: Vec<f64>,
    monitor: Monitor,
    watch: Watch,
    /// Of the latest sample that is settled.
    robustness: f64,
    /// With the age of the violated sample, in seconds.
    violation: Failure,
    undefined: Failure,
}

impl Spec {
    /// The source that every formula is reported under.
    pub const SOURCE: &str = "specs";

    /// `signals` has the place of each of the formula's among the node's bindings.
    pub fn new(
        name: &str,
        formula: &Formula,
        signals: Vec<usize>,
        period: f64,
    ) -> Result<Self, safety_stl::Report> {
        Ok(Self {
            name: name.into(),
            period,
            signals,
            values: Vec::new(),
            monitor: Monitor::new(formula, period)?,
            watch: Watch::new(formula, period)?,
            robustness: f64::NAN,
            violation: Failure::default(),
            undefined: Failure::default(),
        })
    }
}

impl Task for Spec {
    fn period(&self) -> f64 {
        self.period
    }

    /// A silent signal keeps its last value here, so that no obligation is forgotten meanwhile.
    fn step(&mut self, signals: &Signals, now: Now, _out: &mut dyn Outbox<Sent>) {
        if !signals.sample(&self.signals, now.mono, &mut self.values) {
            return;
        }
        self.robustness = self.monitor.step(&self.values).ok().flatten().unwrap_or(f64::NAN);
        match self.watch.step(&self.values) {
            Ok(Some(age)) => self.violation.note(now.mono, age as f64 * self.period),
            Ok(None) => {}
            Err(Undefined) => self.undefined.note(now.mono, 0.0),
        }
    }

    fn report(&self, signals: &Signals, now: Mono, checks: &mut Checks) {
        let mut push = |level, value, why: std::fmt::Arguments<'_>| {
            checks.push(Self::SOURCE, &self.name, level, value, 0.0).because(why);
        };
        if let Some((level, why)) = signals.trouble(&self.signals, now) {
            push(level, f64::NAN, format_args!("{why}"));
        } else if self.undefined.recent(now).is_some() {
            push(Level::Bad, f64::NAN, format_args!("{Undefined}"));
        } else if let Some(age) = self.violation.recent(now) {
            // The violated sample's robustness may not be settled yet, but it is at most zero.
            let value = self.robustness.min(0.0);
            match age {
                0.0 => push(Level::Bad, value, format_args!("the formula is violated")),
                _ => push(
                    Level::Bad,
                    value,
                    format_args!("the formula is violated, from {age:.2} s before"),
                ),
            }
        } else {
            push(Level::Ok, self.robustness, format_args!(""));
        }
    }
}
