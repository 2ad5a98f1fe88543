//! What is asked of a replay, and the passes over one bag that answer it.

use std::path::Path;

use safety_bag::Bag;
use safety_sim::fault::{Channel, Injection};
use safety_suite::{Config, Timeline};

use crate::clock::Clock;
use crate::compare::Baseline;
use crate::playback::Pass;
use crate::report::Report;
use crate::{BagOutcome, Labels, Origin, Outcome, Setup, TopicCount, detect, plan};

/// The share of the work that goes into inferring a configuration.
const SURVEY: f64 = 0.25;

/// How bags are to be replayed.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// The configuration.
    pub setup: Setup,
    /// Another, to compare it with.
    pub baseline: Option<Setup>,
    /// Seconds from the bag's start before which nothing counts.
    pub from: f64,
    /// And at which the replay ends.
    pub to: Option<f64>,
    /// Faults to put into the recording.
    pub injections: Vec<Injection>,
    /// The stops that there should be.
    pub labels: Option<Labels>,
}

/// Replays the bag that was opened at `path`, with `config` or else with what the bag tells.
pub fn replay(bag: &Bag, path: &Path, config: Option<&Config>) -> Outcome {
    let setup = Setup { config: config.cloned(), settings: Vec::new() };
    Replay { setup, ..Replay::default() }.run(bag, path, None, &|_| {})
}

impl Replay {
    /// Opens and replays a bag, and writes its report into `folder`. It fails only if it cannot
    /// write. `progress` is told the share of the work that is done.
    pub fn evaluate(
        &self,
        path: &Path,
        folder: Option<&Path>,
        progress: &dyn Fn(f64),
    ) -> Result<BagOutcome, String> {
        let mut report = folder.map(|folder| Report::create(folder, "")).transpose()?;
        let outcome = match Bag::open(path) {
            Ok(bag) => {
                report.iter_mut().for_each(|report| report.record_beside(&bag));
                self.run(&bag, path, report.as_mut(), progress)
            }
            Err(error) => Outcome::failed(error),
        };
        let bag = BagOutcome { bag: path.display().to_string(), outcome };
        report.map(|report| report.finish_replay(&bag)).transpose()?;
        Ok(bag)
    }

    fn run(
        &self,
        bag: &Bag,
        path: &Path,
        report: Option<&mut Report>,
        progress: &dyn Fn(f64),
    ) -> Outcome {
        let part = if self.baseline.is_some() { 0.5 } else { 1.0 };
        let mut outcome = self.with(&self.setup, bag, path, report, &|done| progress(done * part));
        if let Some(setup) = self.baseline.as_ref().filter(|_| outcome.error.is_none()) {
            let other = self.with(setup, bag, path, None, &|done| progress(0.5 + done / 2.0));
            match &other.error {
                Some(why) => outcome.error = Some(format!("with the baseline: {why}")),
                None => outcome.baseline = Some(Baseline::new(other, &outcome.summary.stops)),
            }
        }
        outcome
    }

    fn with(
        &self,
        setup: &Setup,
        bag: &Bag,
        path: &Path,
        report: Option<&mut Report>,
        progress: &dyn Fn(f64),
    ) -> Outcome {
        let mut outcome = Outcome {
            from_s: self.from,
            topics: bag.topics().iter().map(TopicCount::from).collect(),
            settings: setup.settings.iter().map(|setting| setting.text.clone()).collect(),
            damage: bag.damage().to_vec(),
            ..Outcome::default()
        };
        if let Err(why) = self.judge(setup, bag, path, report, progress, &mut outcome) {
            let (first, last) = bag.span().unwrap_or_default();
            outcome.summary = Timeline::new(first).summary(last);
            outcome.error = Some(why);
        }
        Outcome { complete: outcome.damage.is_empty(), ..outcome }
    }

    fn judge(
        &self,
        setup: &Setup,
        bag: &Bag,
        path: &Path,
        report: Option<&mut Report>,
        progress: &dyn Fn(f64),
        outcome: &mut Outcome,
    ) -> Result<(), String> {
        let (first, last) = bag.span().ok_or("nothing to evaluate: the bag has no messages")?;
        let (from, to) = (self.from, self.to.unwrap_or(f64::INFINITY));
        if from > 0.0 && from >= last - first {
            return Err(format!("--from {from} is past the bag's end, at {:.1} s", last - first));
        }
        let labels = self.labels.as_ref().map(|labels| labels.of(path)).transpose()?;
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let plans = &plan::settle(bag, folder, setup, &|done| progress(done * SURVEY), outcome)?;
        let surveyed = if outcome.configuration == Some(Origin::Inferred) { SURVEY } else { 0.0 };
        let progress = |done: f64| progress(surveyed + done * (1.0 - surveyed));
        let (channels, span) = (Channel::all(&plans[0].config), [from, to.min(last - first)]);
        let faults = self.injections.iter().map(|injection| injection.resolve(&channels, span));
        let faults = &faults.collect::<Result<Vec<_>, _>>()?.concat();

        // Only the run that was recorded had its resets at these times.
        let is_original = plans.iter().all(|plan| plan.is_original) && self.baseline.is_none();
        let follows_resets = is_original && faults.is_empty();
        // An inferred configuration already dates each sensor by the log times.
        let clock = Clock::of(bag).filter(|_| outcome.configuration != Some(Origin::Inferred));
        let pass = Pass { bag, plans, from, to, faults, injects: true, follows_resets, clock };
        let part = if faults.is_empty() { 1.0 } else { 0.5 };
        let faulty = pass.play(report, &|done| progress(done * part), outcome)?;
        if !faults.is_empty() {
            let ends = faults.iter().map(|(fault, _)| *detect::watched(fault).end());
            let pass = Pass { injects: false, to: to.min(ends.fold(0.0, f64::max)), ..pass };
            let clean =
                pass.play(None, &|done| progress(0.5 + done / 2.0), &mut outcome.clone())?;
            outcome.injected = detect::compare(faults, &faulty, &clean, &outcome.summary.stops);
        }
        outcome.score = labels.map(|labels| labels.score(outcome, to));
        Ok(())
    }
}
