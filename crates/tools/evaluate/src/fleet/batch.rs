//! Replays many bags side by side. Nothing that one of them does loses another's result.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::OnceLock;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::store;
use crate::{BagOutcome, Outcome, Replay};

/// The bags of one run, and what is known of them so far.
pub struct Batch<'a> {
    replay: &'a Replay,
    folder: Option<&'a Path>,
    jobs: Vec<Job<'a>>,
}

struct Job<'a> {
    bag: &'a Path,
    entry: Option<store::Entry>,
    result: OnceLock<BagOutcome>,
}

/// `I/N`: every Nth bag, from the Ith. I counts from 0.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        let numbers = numbers.filter(|(index, count)| index < count);
        numbers
            .map(|(index, count)| Self { index, count })
            .ok_or("give I/N, with I from 0 to N - 1")
    }
}

impl<'a> Batch<'a> {
    /// Takes up the results that an earlier run of the same has left in `folder`.
    pub fn new(
        replay: &'a Replay,
        bags: &'a [PathBuf],
        folder: Option<&'a Path>,
        shard: Option<Shard>,
    ) -> Result<Self, String> {
        let entries = folder.map(|folder| store::begin(folder, replay, bags)).transpose()?;
        let mut entries = entries.into_iter().flatten();
        let Shard { index, count } = shard.unwrap_or(Shard { index: 0, count: 1 });
        let listed = bags.iter().map(|bag| (bag, entries.next()));
        let jobs = listed.skip(index).step_by(count).map(|(bag, entry)| {
            let result = entry.as_ref().zip(folder).and_then(|(entry, run)| entry.result(run));
            // What failed may have been a disk that was not mounted.
            let result = result.filter(|result| result.outcome.error.is_none());
            Job { bag, entry, result: result.map_or(OnceLock::new(), OnceLock::from) }
        });
        Ok(Self { replay, folder, jobs: jobs.collect() })
    }

    /// How many bags have a result, and how many there are.
    pub fn done(&self) -> (usize, usize) {
        (self.jobs.iter().filter(|job| job.result.get().is_some()).count(), self.jobs.len())
    }

    /// The bags' results in their order, and the folders of their reports. No `threads` means one for
    /// each core. `progress` is told each bag's place and the share of it that is done.
    pub fn run(
        self,
        threads: usize,
        progress: &(dyn Fn(usize, f64) + Sync),
    ) -> Result<(Vec<BagOutcome>, Vec<PathBuf>), String> {
        let pool = ThreadPoolBuilder::new().num_threads(threads.min(self.jobs.len())).build();
        let pool = pool.map_err(|cause| format!("cannot start {threads} jobs: {cause}"))?;
        let work = |(index, job): (usize, &Job<'_>)| {
            job.result.get_or_init(|| self.evaluate(job, &|done| progress(index, done)));
            progress(index, 1.0);
        };
        pool.install(|| self.jobs.iter().enumerate().par_bridge().for_each(work));
        let reports = self.jobs.iter().filter_map(|job| self.report(job)).collect();
        Ok((self.jobs.into_iter().filter_map(|job| job.result.into_inner()).collect(), reports))
    }

    fn report(&self, job: &Job<'_>) -> Option<PathBuf> {
        Some(self.folder?.join(&job.entry.as_ref()?.folder))
    }

    fn evaluate(&self, job: &Job<'_>, progress: &dyn Fn(f64)) -> BagOutcome {
        let evaluate = || {
            let result = self.replay.evaluate(job.bag, self.report(job).as_deref(), progress)?;
            let saved = job.entry.as_ref().zip(self.folder).map(|(entry, run)| entry.finish(run));
            saved.transpose().map(|_| result)
        };
        let result = panic::catch_unwind(AssertUnwindSafe(evaluate))
            .unwrap_or_else(|_| Err("its replay crashed, which is a fault in `safety`".into()));
        result.unwrap_or_else(|why: String| BagOutcome {
            bag: job.bag.display().to_string(),
            outcome: Outcome::failed(why),
        })
    }
}
