//! How a replay differs from one of the same bag with another configuration.

use safety_suite::{Stop, Summary, round};
use serde::{Deserialize, Serialize};

use crate::{Detection, Outcome, Score};

/// Seconds by which a stop's start may differ and still be the same.
const SAME: f64 = 0.05;

/// What the other configuration did, and what has changed since.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Baseline {
    /// Its duration, time slowed and stops.
    #[serde(flatten)]
    pub summary: Summary,
    /// Its score.
    pub score: Option<Score>,
    /// What it made of the injected faults.
    pub injected: Vec<Detection>,
    /// The stops that it does not have.
    pub added: Vec<Stop>,
    /// Those that only it has.
    pub removed: Vec<Stop>,
    /// Those that now start at another time, each with how many seconds later.
    pub moved: Vec<Moved>,
}

/// A stop that both configurations make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Moved {
    /// As it is now.
    #[serde(flatten)]
    pub stop: Stop,
    /// Negative if it is earlier.
    pub later_s: f64,
}

impl Baseline {
    pub(crate) fn new(Outcome { summary, score, injected, .. }: Outcome, new: &[Stop]) -> Self {
        let old = &summary.stops[..];
        let only = |these: &[Stop], others| {
            these.iter().filter(|stop| twin(stop, others).is_none()).cloned().collect()
        };
        let moved = new.iter().filter_map(|stop| {
            let before = twin(stop, old).filter(|before| twin(before, new) == Some(stop))?;
            let later_s = round(stop.start_s - before.start_s);
            (later_s.abs() > SAME).then(|| Moved { stop: stop.clone(), later_s })
        });
        let (added, removed, moved) = (only(new, old), only(old, new), moved.collect());
        Self { summary, score, injected, added, removed, moved }
    }
}

/// The stops, of some in the order of time, that touch a span.
pub(crate) fn during(stops: &[Stop], from: f64, until: f64) -> std::ops::Range<usize> {
    let first = stops.partition_point(|stop| stop.end_s < from);
    first..first + stops[first..].partition_point(|stop| stop.start_s <= until)
}

/// The first of `others` that overlaps a stop and has its kind and source.
fn twin<'a>(stop: &Stop, others: &'a [Stop]) -> Option<&'a Stop> {
    // A start is named for whatever it waited for last.
    let is_like = |other: &&Stop| {
        other.kind == stop.kind && (stop.is_startup() || other.source == stop.source)
    };
    others[during(others, stop.start_s, stop.end_s)].iter().find(is_like)
}
