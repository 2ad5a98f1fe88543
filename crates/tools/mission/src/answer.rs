//! What is found out about a mission, and the words for it.

use std::fmt::{self, Display, Formatter};

use safety_syntax::{Diagnostic, Report};
use serde::Serialize;

use crate::filter::{Filter, Moment};
use crate::flow::Flow;
use crate::mission::Mission;
use crate::monte_carlo::MonteCarlo;
use crate::search::{Extreme, Wanted, search};

/// Whether the guarantee holds, from the start and from all of the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It does.
    Holds,
    /// From some start the prediction stays below the required probability.
    Refuted,
    /// The search ran out, the samples cannot tell, or the Monte Carlo runs contradict the guarantee.
    Undecided,
}

/// These fields are the JSON document of `safety mission`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answer {
    /// What it all comes to.
    pub verdict: Verdict,
    /// The first step at which the guarantee is met from the fixed start.
    pub first_step: Option<usize>,
    /// The first at which some start in the region meets it, if that is decided.
    pub some_start: Option<usize>,
    /// The first by which all have, if that is decided.
    pub all_starts: Option<usize>,
    /// The probability that the guarantee requires.
    pub required: f64,
    /// The search for `some_start`, if there is a region.
    pub earliest: Option<Extreme>,
    /// And for `all_starts`.
    pub latest: Option<Extreme>,
    /// The prediction from the fixed start, for each step until the deadline.
    pub steps: Vec<Moment>,
    /// How many samples capped that; 0 where the filter is exact.
    pub samples: usize,
    /// The check, if one was asked for.
    pub monte_carlo: Option<MonteCarlo>,
}

/// The prediction from one start.
struct Prediction {
    steps: Vec<Moment>,
    samples: usize,
    /// The first step at which it meets the guarantee.
    first: Option<usize>,
    /// The first at which it might with more samples.
    hope: Option<usize>,
}

impl Mission {
    /// The prediction from the fixed start, for each step until the deadline.
    pub fn predict(&self) -> Result<Vec<Moment>, Report> {
        Ok(self.predict_from(self.start)?.steps)
    }

    /// The start in its region that meets the guarantee first, by the filter alone.
    pub fn earliest(&self) -> Result<Option<Extreme>, Report> {
        self.located(self.region.map(|region| search(self, region, Wanted::Earliest)))
    }

    /// The one that meets it last.
    pub fn latest(&self) -> Result<Option<Extreme>, Report> {
        self.located(self.region.map(|region| search(self, region, Wanted::Latest)))
    }

    /// All of those, checked by so many Monte Carlo runs.
    pub fn answer(&self, runs: usize, seed: u64) -> Result<Answer, Report> {
        let Prediction { steps, samples, first: first_step, hope } =
            self.predict_from(self.start)?;
        let (mut earliest, mut latest) = (self.earliest()?, self.latest()?);
        let mut misses = latest.is_some_and(|latest| latest.step.is_none());
        if let (1.., Some(earliest), Some(latest)) = (samples, &mut earliest, &mut latest) {
            // What the search proves of an approximate filter is no guarantee, and samples speak
            // only of single starts.
            earliest.step = self.predict_from(earliest.witness)?.first;
            let Prediction { first, hope, .. } = self.predict_from(latest.witness)?;
            (latest.step, latest.bound, misses) = (first, None, hope.is_none());
        }
        let decided = |extreme: Option<Extreme>| {
            extreme.map_or(first_step, |it| it.step.filter(|_| it.is_decided()))
        };
        let mut answer = Answer {
            verdict: Verdict::Holds,
            first_step,
            some_start: decided(earliest),
            all_starts: decided(latest),
            required: self.probability,
            earliest,
            latest,
            steps,
            samples,
            monte_carlo: self.located((runs > 0).then(|| MonteCarlo::run(self, runs, seed)))?,
        };
        if hope.is_none() || misses {
            answer.verdict = Verdict::Refuted;
        } else if first_step.is_none()
            || latest.is_some_and(|latest| latest.bound.is_none())
            || answer.runs_are_below(self.probability)
        {
            answer.verdict = Verdict::Undecided;
        }
        Ok(answer)
    }

    /// An approximate filter may be too high, so there the least that the samples allow caps it.
    fn predict_from(&self, start: [f64; 2]) -> Result<Prediction, Report> {
        let mut filter = Filter::new(self, start, Vec::new());
        let steps = (0..=self.steps).map(|step| filter.advance().map(|()| filter.moment(step)));
        let mut steps: Vec<_> = steps.collect::<Result<_, _>>().map_err(|it| self.report(it))?;
        let is_exact = !filter.has_merged && self.flows.iter().all(Flow::is_linear);
        let cap = (!is_exact).then(|| MonteCarlo::cap(self, start, filter.work));
        let (mut first, mut hope) = (None, None);
        for (step, Moment { probability, .. }) in steps.iter_mut().enumerate() {
            let interval = cap.as_ref().map_or([1.0; 2], |cap| cap.interval(step));
            let [low, high] = interval.map(|end| end.min(*probability));
            *probability = low;
            first = first.or((low >= self.probability).then_some(step));
            hope = hope.or((high >= self.probability).then_some(step));
        }
        Ok(Prediction { steps, samples: cap.map_or(0, |cap| cap.runs), first, hope })
    }

    fn located<T>(&self, result: Option<Result<T, Diagnostic>>) -> Result<Option<T>, Report> {
        result.transpose().map_err(|mistake| self.report(mistake))
    }
}

impl Answer {
    /// The step that the verdict rests on: the first that meets the guarantee, or else the first
    /// that comes within a rounding of the best.
    pub fn deciding_step(&self) -> usize {
        let best = self.steps.iter().map(|moment| moment.probability).fold(0.0, f64::max);
        let nearly = self.steps.iter().position(|moment| moment.probability > best - 5e-4);
        let otherwise = if best < 5e-4 { self.steps.len() - 1 } else { nearly.unwrap_or(0) };
        self.first_step.unwrap_or(otherwise)
    }

    fn runs_are_below(&self, required: f64) -> bool {
        self.monte_carlo.as_ref().is_some_and(|it| it.interval(self.deciding_step())[1] < required)
    }

    fn when(&self, step: usize) -> String {
        format!("step {step} ({} s)", self.steps[step].time_s)
    }

    fn extreme(&self, extreme: &Extreme, word: &str) -> String {
        let [x, y] = extreme.witness.map(safety_suite::round);
        let when = |step: Option<usize>| step.map_or("never".into(), |step| self.when(step));
        let found = format!("{}, as from ({x}, {y})", when(extreme.step));
        match extreme.bound {
            _ if extreme.is_decided() => found,
            None => format!("undecided: the {word} found is {found}"),
            bound => format!("undecided between {} and {found}", when(bound)),
        }
    }
}

impl Display for Answer {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (step, deadline) = (self.deciding_step(), self.steps.len() - 1);
        let Moment { probability, risk, .. } = self.steps[step];
        let verdict = match self.verdict {
            Verdict::Holds => "The guarantee holds",
            Verdict::Refuted => "The guarantee does not hold",
            Verdict::Undecided => "The guarantee is undecided",
        };
        writeln!(out, "{verdict}: probability {} by {}.\n", self.required, self.when(deadline))?;
        let met = if self.first_step.is_some() { "" } else { "never; at best at " };
        write!(
            out,
            "  from the start   {met}{}, with probability {probability:.3}",
            self.when(step)
        )?;
        if risk >= 5e-4 {
            write!(
                out,
                "\n  risk             at most {risk:.3} of leaving the corridor or meeting an obstacle"
            )?;
        }
        if self.samples > 0 {
            let samples = self.samples;
            write!(
                out,
                "\n  capped           by {samples} samples, since the filter is approximate here"
            )?;
        }
        if let (Some(earliest), Some(latest)) = (&self.earliest, &self.latest) {
            write!(out, "\n  from some start  {}", self.extreme(earliest, "earliest"))?;
            write!(out, "\n  from all starts  {}", self.extreme(latest, "latest"))?;
        }
        let Some(check) = &self.monte_carlo else { return Ok(()) };
        let [low, high] = check.interval(step);
        let how =
            if check.simulated { "in the simulator, with the suite" } else { "of the processes" };
        let finding = match () {
            () if probability > high => "too high",
            () if probability < low => "on the safe side",
            () => "within that",
        };
        write!(
            out,
            "\n\nOf {} runs {how}, {} had succeeded at step {step}.\n\
            That is {low:.3} to {high:.3} at 99% confidence, and the prediction is {finding}.",
            check.runs, check.successes[step],
        )
    }
}
