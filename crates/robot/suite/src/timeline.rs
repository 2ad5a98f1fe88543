//! Turns the states that the suite publishes into a list of stops.

use safety_base::Stamp;
use safety_wire::{Message, Mode, StopKind, SuiteState};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::Published;

/// A span in which the suite held the robot still for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    /// Seconds from the origin.
    pub start_s: f64,
    /// Likewise.
    pub end_s: f64,
    /// `startup`, `obstacle` or `fault`.
    #[serde(deserialize_with = "kind")]
    pub kind: KindName,
    /// The source's name in the configuration, or a part of the suite.
    pub source: String,
    /// Its check.
    pub check: String,
    /// The cause in words, with the measured value and the limit.
    pub cause: String,
    /// Whether it latched.
    pub latched: bool,
}

/// Under this name, serde does not try to borrow it from the input.
type KindName = &'static str;

impl Stop {
    /// The names of the kinds.
    pub fn kinds() -> [&'static str; 3] {
        [StopKind::Startup, StopKind::Obstacle, StopKind::Fault].map(StopKind::name)
    }

    /// Whether the suite only waited for its first evidence.
    pub fn is_startup(&self) -> bool {
        self.kind == StopKind::Startup.name()
    }
}

fn kind<'de, D: Deserializer<'de>>(value: D) -> Result<KindName, D::Error> {
    let name = String::deserialize(value)?;
    Stop::kinds().into_iter().find(|kind| *kind == name).ok_or(D::Error::custom("no kind of stop"))
}

/// What a run came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// Seconds for which it was followed.
    pub duration_s: f64,
    /// Seconds spent in `slow`.
    pub slow_s: f64,
    /// The stops in order.
    pub stops: Vec<Stop>,
}

/// Follows a run.
#[derive(Clone, Debug)]
pub struct Timeline {
    origin: Stamp,
    /// What is over by then does not count.
    from: Stamp,
    state: SuiteState,
    summary: Summary,
}

impl Timeline {
    /// Counts times from `origin`.
    pub fn new(origin: Stamp) -> Self {
        let state = SuiteState { stamp: origin, ..SuiteState::default() };
        Self { origin, from: origin, state, summary: Summary::default() }
    }

    /// The same, leaving out the first `seconds`. A stop that lasts through them begins there.
    pub fn skipping(self, seconds: f64) -> Self {
        Self { from: self.origin + seconds, ..self }
    }

    /// Takes any published message, and says whether it was a state.
    pub fn observe(&mut self, message: Published<'_>) -> bool {
        let state =
            (message.type_name == SuiteState::TYPE).then(|| SuiteState::decode(message.bytes));
        let Some(Ok(state)) = state else { return false };
        // Simulated time may stall or go back.
        let state = SuiteState { stamp: message.time, ..state };
        self.extend(state.stamp);
        if let Some(kind) = state.kind {
            let time = self.seconds(state.stamp);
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
        if state.stamp < self.from {
            self.summary.stops.drain(..self.stops().len() - usize::from(state.kind.is_some()));
        }
        self.state = state;
        true
    }

    /// The newest state.
    pub fn state(&self) -> &SuiteState {
        &self.state
    }

    /// Seconds from the origin to `time`, unless that is among those that are left out.
    pub fn counted(&self, time: Stamp) -> Option<f64> {
        (time >= self.from).then(|| self.seconds(time))
    }

    /// The stops so far.
    pub fn stops(&self) -> &[Stop] {
        &self.summary.stops
    }

    /// The run up to `end`, which closes a stop that still lasts.
    pub fn summary(&self, end: Stamp) -> Summary {
        let mut copy = self.clone();
        copy.extend(end);
        Summary { slow_s: round(copy.summary.slow_s), ..copy.summary }
    }

    /// Lets the newest state last until `time`.
    fn extend(&mut self, time: Stamp) {
        let (time, seconds) = (time.max(self.from), self.seconds(time));
        self.summary.duration_s = round(time - self.from);
        if self.state.mode == Mode::Slow {
            self.summary.slow_s += time - self.state.stamp.max(self.from);
        }
        if let Some(last) = self.summary.stops.last_mut().filter(|_| self.state.kind.is_some()) {
            last.end_s = seconds;
        }
    }

    fn seconds(&self, time: Stamp) -> f64 {
        round(time.max(self.from) - self.origin)
    }
}

/// To the millisecond.
pub fn round(seconds: f64) -> f64 {
    (seconds * 1e3).round() / 1e3
}
