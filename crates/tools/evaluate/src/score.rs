//! Scores a replay's stops against labelled spans.

use safety_suite::{Stop, round};
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::compare::during;
use crate::labels::{Label, Labels, Time};

/// A start that takes more seconds than this is a stop like any other.
const LONGEST_START: f64 = 10.0;

/// How the stops agree with the labels.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    /// Whether no stop is missed, late or false.
    pub passed: bool,
    /// Labels with a stop in time.
    pub hit: usize,
    /// Labels with a stop that came too late.
    pub late: usize,
    /// Labels without a stop.
    pub missed: usize,
    /// Stops without a label.
    #[serde(rename = "false")]
    pub false_stops: usize,
    /// Those in an hour.
    pub false_per_hour: Option<f64>,
    /// And in a kilometre, if the robot drove.
    pub false_per_km: Option<f64>,
    /// Each label that needs a stop, and each false stop, in the order of time.
    pub findings: Vec<Finding>,
}

/// The verdict on one label or stop.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// How it came out.
    pub verdict: Verdict,
    /// When the label or the stop starts.
    pub from_s: f64,
    /// When it ends.
    pub until_s: f64,
    /// Seconds from a label's start to its stop's; negative if the stop came first.
    pub delay_s: Option<f64>,
    /// In words.
    pub text: String,
}

/// See [`Score`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the counts of a score explain them")]
pub enum Verdict {
    Hit,
    Late,
    Missed,
    False,
}

/// One bag's labels.
pub(crate) struct Expected<'a> {
    pub limits: &'a Labels,
    pub labels: &'a [Label],
}

/// Whether a stop needs a label. A suite that never gets going must not pass for one without faults.
pub(crate) fn is_scored(stop: &Stop, outcome: &Outcome) -> bool {
    let lasts = stop.end_s >= round(outcome.from_s + outcome.summary.duration_s);
    !stop.is_startup() || lasts || stop.end_s - stop.start_s > LONGEST_START
}

impl Expected<'_> {
    /// Labels that end before the outcome starts, or start too late for a stop by `to`, do not count.
    pub fn score(&self, outcome: &Outcome, to: f64) -> Score {
        let &Labels { late: Time(late), early: Time(early), linger: Time(linger), .. } =
            self.limits;
        let stops = &outcome.summary.stops;
        // For each stop: whether a label explains its start, and until when the labels let it last.
        let mut excuses = vec![(false, f64::NEG_INFINITY); stops.len()];
        let mut findings = Vec::new();
        for label in self.labels {
            let (from, until) = (label.from.0.max(outcome.from_s), label.until.0);
            let last = until.max(from + late);
            for index in
                during(stops, from - early, last).filter(|&index| label.suits(&stops[index]))
            {
                let (is_explained, end) = &mut excuses[index];
                *is_explained |= stops[index].start_s >= from - early;
                *end = end.max(until + linger);
            }
            let near = &stops[during(stops, from, last)];
            let delay_s =
                near.iter().find(|stop| label.suits(stop)).map(|it| round(it.start_s - from));
            let (verdict, text) = match (delay_s, near.first()) {
                _ if label.optional || until < from => continue,
                (Some(delay), _) if delay > late => {
                    (Verdict::Late, format!("stopped after {delay:.2} s"))
                }
                (Some(delay), _) if delay < 0.0 => {
                    (Verdict::Hit, format!("stopped {:.2} s before", -delay))
                }
                (Some(delay), _) => (Verdict::Hit, format!("stopped after {delay:.2} s")),
                (None, _) if from + late > to => continue,
                (None, Some(other)) => (
                    Verdict::Missed,
                    format!("the only stop is another: {}, {}", other.kind, other.cause),
                ),
                (None, None) => (Verdict::Missed, "no stop".into()),
            };
            let text = label.note.iter().fold(text, |text, note| format!("{note}: {text}"));
            findings.push(Finding { verdict, from_s: from, until_s: until, delay_s, text });
        }
        for (stop, excuse) in stops.iter().zip(excuses).filter(|(stop, _)| is_scored(stop, outcome))
        {
            let text = match excuse {
                (true, end) if stop.end_s <= end => continue,
                (true, end) => {
                    format!("it outlasts its label by {:.1} s", stop.end_s - end + linger)
                }
                (false, _) => stop.cause.clone(),
            };
            let (verdict, from_s, until_s) = (Verdict::False, stop.start_s, stop.end_s);
            findings.push(Finding { verdict, from_s, until_s, delay_s: None, text });
        }
        findings.sort_by(|a, b| a.from_s.total_cmp(&b.from_s));
        let count = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
        let counts = [Verdict::Hit, Verdict::Late, Verdict::Missed, Verdict::False].map(count);
        Score { findings, ..Score::new(counts, outcome.summary.duration_s, outcome.driven_m) }
    }
}

impl Score {
    fn new(
        [hit, late, missed, false_stops]: [usize; 4],
        seconds: f64,
        metres: Option<f64>,
    ) -> Self {
        let per = |amount: f64| (amount > 0.0).then(|| round(false_stops as f64 / amount));
        Self {
            passed: late + missed + false_stops == 0,
            hit,
            late,
            missed,
            false_stops,
            false_per_hour: per(seconds / 3600.0),
            false_per_km: metres.and_then(|metres| per(metres / 1e3)),
            findings: Vec::new(),
        }
    }

    /// The sum of several bags' scores, without their findings. The rate per kilometre is that of
    /// the bags with odometry.
    pub(crate) fn total<'a>(scores: impl Iterator<Item = (&'a Self, &'a Outcome)>) -> Option<Self> {
        let scores: Vec<_> = scores.collect();
        let sum = |with_odometry: bool| {
            let (mut counts, mut seconds, mut metres) = ([0; 4], 0.0, 0.0);
            for (score, outcome) in
                scores.iter().filter(|it| !with_odometry || it.1.driven_m.is_some())
            {
                let own = [score.hit, score.late, score.missed, score.false_stops];
                counts = std::array::from_fn(|index| counts[index] + own[index]);
                seconds += outcome.summary.duration_s;
                metres += outcome.driven_m.unwrap_or(0.0);
            }
            Self::new(counts, seconds, Some(metres))
        };
        (!scores.is_empty()).then(|| Self { false_per_km: sum(true).false_per_km, ..sum(false) })
    }
}

impl Verdict {
    /// The name that users see.
    pub fn name(self) -> &'static str {
        ["hit", "late", "missed", "false"][self as usize]
    }
}
