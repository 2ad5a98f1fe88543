//! Named signals, sampled together.

use safety_syntax::Report;

/// Signals of one length, and when their samples were taken.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    clock: Clock,
    pub(crate) columns: Vec<(String, Vec<f64>)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
enum Clock {
    #[default]
    None,
    Period(f64),
    Times(Vec<f64>),
}

/// Why a formula cannot be judged on a trace.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TraceError {
    /// The formula asks for a signal or a time that the trace does not have.
    #[error(transparent)]
    Formula(#[from] Report),
    /// There are no samples.
    #[error("the trace has no samples")]
    Empty,
    /// This signal is shorter or longer than the rest.
    #[error("`{0}` differs in length from the rest of the trace")]
    Length(String),
    /// The time of this sample, counted from 0, is not after the one before.
    #[error("the time does not increase at sample {0}")]
    Time(usize),
    /// A compared value at this sample, counted from 0, is not a number, as 0/0 is not.
    #[error("a compared value is not a number at sample {0}")]
    Undefined(usize),
}

impl Trace {
    /// A trace without times. Bounds count samples and can have no unit.
    pub fn untimed() -> Self {
        Self::default()
    }

    /// A trace with a sample every `period` seconds. Bounds without a unit count samples.
    pub fn periodic(period: f64) -> Self {
        Self { clock: Clock::Period(period), columns: Vec::new() }
    }

    /// A trace with samples at these increasing `times`. Bounds without a unit are seconds.
    pub fn timed(times: Vec<f64>) -> Self {
        Self { clock: Clock::Times(times), columns: Vec::new() }
    }

    /// Adds a signal.
    #[must_use]
    pub fn with(mut self, name: &str, values: Vec<f64>) -> Self {
        self.columns.push((name.to_owned(), values));
        self
    }

    /// The samples' times, if they were given one by one.
    pub fn times(&self) -> Option<&[f64]> {
        if let Clock::Times(times) = &self.clock { Some(times) } else { None }
    }

    /// The number of samples, once the trace is seen to be whole.
    pub(crate) fn length(&self) -> Result<usize, TraceError> {
        let first = self.columns.first().map(|(_, values)| values.as_slice());
        let length = self.times().or(first).map_or(0, <[f64]>::len);
        if let Some((name, _)) = self.columns.iter().find(|(_, values)| values.len() != length) {
            return Err(TraceError::Length(name.clone()));
        }
        let rises = |pair: &[f64]| pair[1] > pair[0] && (pair[1] - pair[0]).is_finite();
        match self.times().and_then(|times| times.windows(2).position(|pair| !rises(pair))) {
            Some(before) => Err(TraceError::Time(before + 1)),
            None if length == 0 => Err(TraceError::Empty),
            None => Ok(length),
        }
    }

    /// Where each sample lies, in the measure of a bound that is `timed` or not.
    pub(crate) fn places(&self, timed: bool, length: usize) -> Option<Vec<f64>> {
        let step = match (&self.clock, timed) {
            (Clock::Times(times), _) => return Some(times.clone()),
            (Clock::None, true) => return None,
            (Clock::Period(period), true) => *period,
            (_, false) => 1.0,
        };
        Some((0..length).map(|index| index as f64 * step).collect())
    }
}
