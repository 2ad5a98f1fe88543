//! Turns the states that the suite publishes into a list of stops.

use safety_base::Stamp;
use safety_wire::{Message, Mode, StopKind, SuiteState};
use serde::Serialize;

use crate::Published;

/// A span in which the suite held the robot still for one reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stop {
    /// Seconds from the origin.
    pub start_s: f64,
    /// Likewise.
    pub end_s: f64,
    /// `startup`, `obstacle` or `fault`.
    pub kind: &'static str,
    /// The source's name in the configuration, or a part of the suite.
    pub source: String,
    /// Its check.
    pub check: String,
    /// The cause in words, with the measured value and the limit.
    pub cause: String,
    /// Whether it latched.
    pub latched: bool,
}

/// What a run came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    /// Seconds from the origin to the end.
    pub duration_s: f64,
    /// Seconds spent in `slow`.
    pub slow_s: f64,
    /// The stops in order.
    pub stops: Vec<Stop>,
}

/// Follows a run.
#[derive(Debug)]
pub struct Timeline {
    origin: Stamp,
    state: SuiteState,
    summary: Summary,
}

impl Timeline {
    /// Counts times from `origin`.
    pub fn new(origin: Stamp) -> Self {
        let state = SuiteState { stamp: origin, ..SuiteState::default() };
        Self { origin, state, summary: Summary::default() }
    }

    /// Takes any published message, and says whether it was a state.
    pub fn observe(&mut self, message: Published<'_>) -> bool {
        let state =
            (message.type_name == SuiteState::TYPE).then(|| SuiteState::decode(message.bytes));
        let Some(Ok(state)) = state else { return false };
        self.extend(state.stamp);
        if let Some(kind) = state.kind {
            let time = self.summary.duration_s;
            let stop = Stop {
                start_s: time,
                end_s: time,
                kind: kind.name(),
                source: state.source.clone(),
                check: state.check.clone(),
                cause: state.cause.clone(),
                latched: state.mode == Mode::Latched,
            };
            // A stop keeps its first cause, but a start is named for the last thing it waited for.
            // Another source's fault is a stop of its own, so that one does not hide the next.
            match self.summary.stops.last_mut().filter(|_| self.state.kind == state.kind) {
                Some(last) if kind == StopKind::Startup => {
                    *last = Stop { start_s: last.start_s, ..stop }
                }
                Some(last) if kind == StopKind::Obstacle || last.source == stop.source => {
                    last.latched |= stop.latched
                }
                _ => self.summary.stops.push(stop),
            }
        }
        self.state = state;
        true
    }

    /// The newest state.
    pub fn state(&self) -> &SuiteState {
        &self.state
    }

    /// The run up to `end`, which closes a stop that still lasts.
    pub fn summary(&self, end: Stamp) -> Summary {
        let mut copy =
            Self { origin: self.origin, state: self.state.clone(), summary: self.summary.clone() };
        copy.extend(end);
        Summary { slow_s: round(copy.summary.slow_s), ..copy.summary }
    }

    /// Lets the newest state last until `time`.
    fn extend(&mut self, time: Stamp) {
        self.summary.duration_s = round(time - self.origin);
        if self.state.mode == Mode::Slow {
            self.summary.slow_s += time - self.state.stamp;
        }
        if let Some(last) = self.summary.stops.last_mut().filter(|_| self.state.kind.is_some()) {
            last.end_s = self.summary.duration_s;
        }
    }
}

/// To the millisecond.
fn round(seconds: f64) -> f64 {
    (seconds * 1e3).round() / 1e3
}
