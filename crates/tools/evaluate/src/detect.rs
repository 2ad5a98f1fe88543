//! Whether the suite noticed an injected fault. Only a check that does worse than in the same replay
//! without the fault counts, so what the recording already holds is never taken for a detection.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use safety_base::Level;
use safety_sim::fault::{Channel, Device, Fault};
use safety_suite::{Stop, round};
use safety_wire::{Admission, SuiteState};
use serde::{Deserialize, Serialize};

use crate::inject::Injected;

/// Seconds after a fault's end in which a check may still notice it.
const GRACE: f64 = 0.5;
/// Seconds by which two runs may differ in when they publish the same verdict.
const JITTER: f64 = 0.15;

/// An injected fault, and what came of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detection {
    /// Such as `drop`.
    pub kind: String,
    /// The sensor.
    pub source: String,
    /// When it starts.
    pub from_s: f64,
    /// When it ends, unless it lasts.
    pub until_s: Option<f64>,
    /// How many messages it changed, delayed or dropped.
    pub messages: u64,
    /// Whether a check noticed it.
    pub detected: bool,
    /// The first that did, as `source.check`.
    pub check: Option<String>,
    /// Seconds from its start until then.
    pub delay_s: Option<f64>,
    /// And until a check was bad for it and the robot was stopped.
    pub stop_delay_s: Option<f64>,
}

/// What one pass saw of the faults.
pub(crate) struct Evidence {
    pub failures: Failures,
    pub affected: Vec<u64>,
}

/// When each check failed, while any fault is watched.
pub(crate) struct Failures {
    watched: Vec<RangeInclusive<f64>>,
    /// By source and check, in the order of time.
    spans: BTreeMap<(String, String), Vec<Span>>,
}

struct Span {
    level: Level,
    start: f64,
    end: f64,
}

/// The seconds in which the checks are compared.
pub(crate) fn watched(fault: &Fault) -> RangeInclusive<f64> {
    fault.from - JITTER..=fault.until + GRACE + JITTER
}

impl Failures {
    pub fn new(faults: &[Injected]) -> Self {
        Self { watched: faults.iter().map(|(it, _)| watched(it)).collect(), spans: BTreeMap::new() }
    }

    pub fn observe(&mut self, time: f64, state: &SuiteState) {
        if !self.watched.iter().any(|span| span.contains(&time)) {
            return;
        }
        // A check with several parts is as bad as the worst.
        let mut levels = BTreeMap::new();
        for check in state.checks.iter().filter(|check| check.level != Level::Ok) {
            let level = levels.entry((check.source.clone(), check.name.clone())).or_default();
            *level = check.level.max(*level);
        }
        for (name, level) in levels {
            let spans = self.spans.entry(name).or_default();
            match spans.last_mut().filter(|last| last.level == level && time - last.end < JITTER) {
                Some(last) => last.end = time,
                None => spans.push(Span { level, start: time, end: time }),
            }
        }
    }

    /// The first moment of `span` at which the check did better here.
    fn first_better(&self, name: &(String, String), span: &Span) -> Option<f64> {
        let spans = self.spans.get(name).map_or(&[][..], Vec::as_slice);
        let mut time = span.start;
        let later = &spans[spans.partition_point(|own| own.end + JITTER < time)..];
        for own in later.iter().filter(|own| own.level >= span.level) {
            if own.start - JITTER > time || time > span.end {
                break;
            }
            time = time.max(own.end + JITTER);
        }
        (time <= span.end).then_some(time)
    }
}

/// Each fault's detection, from a pass with the faults and one without.
pub(crate) fn compare(
    faults: &[Injected],
    faulty: &Evidence,
    clean: &Evidence,
    stops: &[Stop],
) -> Vec<Detection> {
    let detection = |((fault, channels), &messages): (&Injected, &u64)| {
        let is_lidar = channels.iter().any(|it: &Channel| matches!(it.device, Device::Lidar(_)));
        // The envelope names a zone, or the first lidar, for what another lidar shows.
        let concerns = |(source, check): &(String, String)| {
            *source == fault.source || (is_lidar && check == Admission::CHECK)
        };
        let during = fault.from..=fault.until + GRACE;
        let checks =
            faulty.failures.spans.iter().filter(|(name, _)| messages > 0 && concerns(name));
        let spans = checks.flat_map(|(name, spans)| spans.iter().map(move |span| (name, span)));
        let noticed = spans.filter_map(|(name, span)| {
            // What failed before this fault is due to another, unless it also fails without any.
            let time =
                clean.failures.first_better(name, span).filter(|time| during.contains(time))?;
            Some((time, name, span.level))
        });
        let mut noticed: Vec<_> = noticed.collect();
        noticed.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.2.cmp(&a.2)));
        let stopped = noticed.iter().filter(|it| it.2 > Level::Warn).find_map(|&(time, ..)| {
            let stop = stops.get(stops.partition_point(|stop| stop.end_s <= time))?;
            (stop.start_s <= time + JITTER).then_some(stop.start_s.max(time))
        });
        Detection {
            kind: fault.kind.deed().into(),
            source: fault.source.clone(),
            from_s: fault.from,
            until_s: Some(round(fault.until)).filter(|until| until.is_finite()),
            messages,
            detected: !noticed.is_empty(),
            check: noticed.first().map(|(_, (source, check), _)| format!("{source}.{check}")),
            delay_s: noticed.first().map(|(time, ..)| round(time - fault.from)),
            stop_delay_s: stopped.map(|time| round(time - fault.from)),
        }
    };
    faults.iter().zip(&faulty.affected).map(detection).collect()
}
