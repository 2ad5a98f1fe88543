//! The scenarios that a file's `search` ranges span. A point has a coordinate from 0 to 1 for each
//! number, and becomes a text that goes through the same checks as any file.

use std::collections::BTreeMap;

use fastrand::Rng;
use safety_sim::Scenario;
use safety_suite::Config;
use safety_suite::config::{Problems, Scalar, suggest};

use crate::{Error, Experiment, Source, Verdict, field};

/// The keys whose values are whole numbers.
const WHOLE: [&str; 4] = ["seed", "count", "columns", "rows"];
const MOST_NUMBERS: usize = 1000;

/// A scenario with ranges for some of its numbers.
#[derive(Debug)]
pub struct Space {
    /// What must hold.
    pub spec: String,
    source: Source,
    /// In the order of the text.
    axes: Vec<Axis>,
    /// The field robot's.
    config: Option<Config>,
}

#[derive(Debug)]
struct Axis {
    value: Scalar,
    range: [f64; 2],
}

impl Space {
    /// Checks a scenario and its ranges. If `ranges` has any, they take the place of the file's.
    pub fn new(source: Source, ranges: &[(String, [f64; 2])]) -> Result<Self, Error> {
        let (spec, own, config) = if source.is_system() {
            let Experiment { spec, search, .. } = Experiment::new(&source)?;
            (spec, search, None)
        } else {
            let scenario = Scenario::parse(&source.text, &source.path, None)?;
            let search = Some(scenario.story.search.clone()).filter(|search| !search.is_empty());
            let search = search.unwrap_or_else(|| field::ranges(&scenario));
            (field::spec(&scenario), search, Some(scenario.config))
        };
        let ranges = if ranges.is_empty() { own } else { ranges.iter().cloned().collect() };
        let source = source.movable()?;
        Ok(Self { spec, axes: axes(&source, &ranges)?, source, config })
    }

    /// The scenario's own numbers, or the nearest within the ranges.
    pub(crate) fn nominal(&self) -> Vec<f64> {
        let share = |&Axis { ref value, range: [least, most] }: &Axis| {
            let own = value.number.unwrap_or(least).clamp(least, most);
            if most > least { (own - least) / (most - least) } else { 0.0 }
        };
        self.axes.iter().map(share).collect()
    }

    pub(crate) fn draw(&self, rng: &mut Rng) -> Vec<f64> {
        self.axes.iter().map(|_| rng.f64()).collect()
    }

    /// Each key with its number at a point.
    pub(crate) fn numbers(&self, point: &[f64]) -> Vec<(String, f64)> {
        let number = |(axis, &share): (&Axis, _)| (axis.value.key.clone(), axis.number(share));
        self.axes.iter().zip(point).map(number).collect()
    }

    pub(crate) fn text(&self, point: &[f64]) -> String {
        let axes = self.axes.iter().zip(point);
        (self.source).replaced(
            axes.map(|(axis, &at)| (axis.value.bytes.clone(), axis.number(at).to_string())),
        )
    }

    pub(crate) fn experiment(&self, point: &[f64]) -> Result<Experiment, Error> {
        Experiment::new(&Source::new(self.text(point), &self.source.path)?)
    }

    /// Runs the scenario of a point. The inner error says why that is no valid scenario.
    pub(crate) fn judge(&self, point: &[f64]) -> Result<Result<Verdict, Error>, Error> {
        let verdict = match &self.config {
            None => self.experiment(point).map(|experiment| Ok(experiment.run()?.verdict)),
            Some(config) => {
                Scenario::parse(&self.text(point), &self.source.path, Some(config.clone()))
                    .map(|scenario| safety_sim::run(&scenario, |_| {}))
                    .map(|outcome| field::judge_field(&self.spec, &outcome))
                    .map_err(Error::from)
            }
        };
        verdict.map_or_else(|refusal| Ok(Err(refusal)), |verdict| verdict.map(Ok))
    }
}

impl Axis {
    /// Rounded to about a ten-thousandth of the range, so that a saved file reads well.
    fn number(&self, share: f64) -> f64 {
        let [least, most] = self.range;
        let is_whole = self.value.key.rsplit('.').next().is_some_and(|key| WHOLE.contains(&key));
        let digits = if is_whole { 0.0 } else { 4.0 - (most - least).log10().round() };
        let scale = 10f64.powi(digits.clamp(0.0, 15.0) as i32);
        (((least + share * (most - least)) * scale).round() / scale).clamp(least, most) + 0.0
    }
}

fn axes(source: &Source, ranges: &BTreeMap<String, [f64; 2]>) -> Result<Vec<Axis>, Error> {
    let mut problems = Problems::new(&source.text, &source.path)?;
    let is_input = |value: &&Scalar| {
        value.number.is_some() && !["search.", "expect."].iter().any(|it| value.key.starts_with(it))
    };
    let numbers: Vec<&Scalar> = source.values.iter().filter(is_input).collect();
    let mut axes = BTreeMap::new();
    for (key, &range @ [least, most]) in ranges.iter().take(MOST_NUMBERS + 1) {
        let is_named = |value: &&&Scalar| {
            value.key.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
        };
        let (named, place) = (numbers.iter().filter(is_named), format!("search.{key}"));
        if named.clone().next().is_none() {
            let nearest = suggest(key, numbers.iter().map(|value| value.key.as_str()));
            problems.add(&place, format!("the scenario gives no such number; {nearest}"));
        } else if !(least <= most && (most - least).is_finite()) {
            problems.add(&place, "give a finite range, the least value first");
        }
        for &value in named {
            let other = axes.insert(value.bytes.start, Axis { value: value.clone(), range });
            if let Some(other) = other.filter(|other| other.range != range) {
                problems.add(&place, format!("{} already has another range", other.value.key));
            }
        }
    }
    if ranges.is_empty() {
        problems.add("search", "missing: give a range for at least one number, or use --vary");
    } else if axes.len().max(ranges.len()) > MOST_NUMBERS {
        problems.add("search", format!("the limit is {MOST_NUMBERS} numbers"));
    }
    match problems.is_empty() {
        true => Ok(axes.into_values().collect()),
        false => Err(problems.into_error().into()),
    }
}
