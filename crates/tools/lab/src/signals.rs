//! A run as named signals, and a formula's verdict on it.

use std::fmt;

use safety_stl::{Formula, Trace};
use safety_suite::config::suggest;
use serde::{Serialize, Serializer};

use crate::Error;

const RATE: f64 = 10.0;
pub(crate) const SAMPLE_PERIOD: f64 = 1.0 / RATE;

/// A run, ten times a second. It displays as CSV.
#[derive(Clone, Debug, PartialEq)]
pub struct Signals {
    columns: Vec<(&'static str, Vec<f64>)>,
}

/// What a formula says of a whole run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// Whether it holds.
    pub satisfied: bool,
    /// By how much.
    #[serde(serialize_with = "number_or_word")]
    pub robustness: f64,
}

impl Signals {
    /// Takes names with their units.
    pub(crate) fn new(names: &[(&'static str, &str)]) -> Self {
        Self { columns: names.iter().map(|&(name, _)| (name, Vec::new())).collect() }
    }

    pub(crate) fn push(&mut self, sample: &[f64]) {
        self.columns.iter_mut().zip(sample).for_each(|((_, values), &value)| values.push(value));
    }

    /// A signal's values; none if there is no such signal.
    pub fn values(&self, name: &str) -> &[f64] {
        self.columns.iter().find(|column| column.0 == name).map_or(&[], |column| &column.1)
    }

    /// Evaluates a formula at the first sample. Its bounds are in seconds.
    pub fn judge(&self, formula: &str) -> Result<Verdict, Error> {
        let (formula, trace) = self.bind(formula)?;
        let satisfied = formula.holds(&trace).map_err(Error::new)?[0];
        Ok(Verdict { satisfied, robustness: formula.robustness(&trace).map_err(Error::new)?[0] })
    }

    /// Whether a formula holds at each sample.
    pub(crate) fn holds(&self, formula: &str) -> Result<Vec<bool>, Error> {
        let (formula, trace) = self.bind(formula)?;
        formula.holds(&trace).map_err(Error::new)
    }

    fn bind(&self, formula: &str) -> Result<(Formula, Trace), Error> {
        let formula = parse(formula, self.columns.iter().map(|column| column.0))?;
        let trace = Trace::timed(self.times().collect());
        let add = |trace: Trace, name| trace.with(name, self.values(name).to_vec());
        let trace = formula.signals().fold(trace, add);
        Ok((formula, trace))
    }

    fn times(&self) -> impl Iterator<Item = f64> + use<> {
        (0..self.columns[0].1.len()).map(|index| index as f64 / RATE)
    }
}

/// Parses a formula that may read only these signals.
pub(crate) fn parse<'a>(
    text: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<Formula, Error> {
    let formula = Formula::parse(text).map_err(Error::new)?;
    if let Some(name) = formula.signals().find(|&name| known.clone().all(|known| known != name)) {
        return Err(Error(format!("there is no signal `{name}`; {}", suggest(name, known))));
    }
    Ok(formula)
}

impl fmt::Display for Signals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("time")?;
        self.columns.iter().try_for_each(|(name, _)| write!(f, ",{name}"))?;
        for (index, time) in self.times().enumerate() {
            write!(f, "\n{time}")?;
            self.columns.iter().try_for_each(|(_, values)| write!(f, ",{}", values[index]))?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = if self.satisfied { "holds" } else { "is violated" };
        write!(f, "{word}, with a robustness of {:+.3}", self.robustness)
    }
}

/// Serialises a robustness, as a word if it is infinite, since JSON has no such number.
pub fn number_or_word<S: Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
    if value.is_finite() { to.serialize_f64(*value) } else { to.collect_str(value) }
}
