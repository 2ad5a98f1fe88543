//! Many bags: finding them, replaying them side by side, and adding up the results.

mod batch;
mod search;
mod store;

use std::path::Path;

use safety_suite::{Stop, Summary, round};
use serde::Serialize;

pub use self::batch::{Batch, Shard};
pub use self::search::find_bags;
pub(crate) use self::store::forget;
pub use self::store::merge;
use crate::{BagOutcome, Baseline, Outcome, Score, TopicCount};

/// Several bags' replays, with the fields of one as totals.
#[derive(Debug, Serialize)]
pub struct Fleet<'a> {
    complete: bool,
    #[serde(flatten)]
    pub(crate) totals: Totals,
    driven_m: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) baseline: Option<Change>,
    stops: Vec<BagOutcome<&'a Stop>>,
    topics: Vec<BagOutcome<&'a TopicCount>>,
    pub(crate) bags: &'a [BagOutcome],
}

/// What one configuration did with some bags.
#[derive(Debug, Serialize)]
pub(crate) struct Totals {
    pub duration_s: f64,
    pub slow_s: f64,
    pub stopped_s: f64,
    /// In the order of `Stop::kinds`.
    #[serde(skip)]
    pub stops: [usize; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<Score>,
}

/// The baseline's totals, and how many stops differ from it.
#[derive(Debug, Serialize)]
pub(crate) struct Change {
    #[serde(flatten)]
    pub totals: Totals,
    pub added: usize,
    pub removed: usize,
    pub moved: usize,
}

impl<'a> Fleet<'a> {
    /// Adds up the outcomes. The time of a bag that was not evaluated does not count.
    pub fn of(bags: &'a [BagOutcome]) -> Self {
        fn named<'a, T>(
            bags: &'a [BagOutcome],
            parts: fn(&Outcome) -> &[T],
        ) -> Vec<BagOutcome<&'a T>> {
            let of = |BagOutcome { bag, outcome }: &'a BagOutcome| {
                parts(outcome).iter().map(|outcome| BagOutcome { bag: bag.clone(), outcome })
            };
            bags.iter().flat_map(of).collect()
        }
        let evaluated = || bags.iter().map(|bag| &bag.outcome).filter(|it| it.error.is_none());
        let baselines = || evaluated().filter_map(|it| Some((it.baseline.as_ref()?, it)));
        let count = |of: fn(&Baseline) -> usize| baselines().map(|(it, _)| of(it)).sum();
        let baseline = baselines().next().map(|_| Change {
            totals: Totals {
                score: Score::total(
                    baselines().filter_map(|(old, it)| Some((old.score.as_ref()?, it))),
                ),
                ..Totals::of(baselines().map(|(old, _)| &old.summary))
            },
            added: count(|it| it.added.len()),
            removed: count(|it| it.removed.len()),
            moved: count(|it| it.moved.len()),
        });
        Self {
            complete: bags.iter().all(|bag| bag.outcome.complete),
            totals: Totals {
                score: Score::total(evaluated().filter_map(|it| Some((it.score.as_ref()?, it)))),
                ..Totals::of(evaluated().map(|it| &it.summary))
            },
            driven_m: round(evaluated().filter_map(|it| it.driven_m).fold(0.0, |sum, it| sum + it)),
            baseline,
            stops: named(bags, |outcome| &outcome.summary.stops),
            topics: named(bags, |outcome| &outcome.topics),
            bags,
        }
    }

    /// Writes the summary into `folder`. `reports` has the folder of each bag's own report.
    pub fn save(&self, folder: &Path, reports: &[impl AsRef<Path>]) -> Result<(), String> {
        crate::report::save_fleet(self, folder, reports)
    }
}

impl Totals {
    /// Without a score.
    pub fn of<'a>(summaries: impl IntoIterator<Item = &'a Summary>) -> Self {
        let mut sum =
            Self { duration_s: 0.0, slow_s: 0.0, stopped_s: 0.0, stops: [0; 3], score: None };
        for Summary { duration_s, slow_s, stops } in summaries {
            sum.duration_s = round(sum.duration_s + duration_s);
            sum.slow_s = round(sum.slow_s + slow_s);
            sum.stopped_s =
                round(stops.iter().fold(sum.stopped_s, |sum, it| sum + it.end_s - it.start_s));
            for (count, kind) in sum.stops.iter_mut().zip(Stop::kinds()) {
                *count += stops.iter().filter(|stop| stop.kind == kind).count();
            }
        }
        sum
    }
}
