//! A value over time in a bounded number of bins. Each keeps its least and greatest, so no spike is
//! lost however long the run.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

/// The narrowest bin, in seconds: the suite's state is published this often.
const FINEST: f64 = 0.1;
/// A value holds for this many seconds; after that there is a gap.
const HOLD: f64 = 0.5;

#[derive(Debug)]
pub(super) struct Series {
    step: f64,
    most: usize,
    /// NaN where there is no finite value.
    bins: Vec<[f32; 2]>,
    last: (f64, f32),
}

impl Series {
    pub fn new(most: usize) -> Self {
        Self { step: FINEST, most, bins: Vec::new(), last: (0.0, f32::NAN) }
    }

    /// `time` counts from the first bin's start.
    pub fn add(&mut self, time: f64, value: f64) {
        while time / self.step >= self.most as f64 {
            self.bins = self.bins.chunks(2).map(|two| join(two[0], two[two.len() - 1])).collect();
            self.step *= 2.0;
        }
        let value = Some(value as f32).filter(|value| value.is_finite()).unwrap_or(f32::NAN);
        let (index, (then, before)) = ((time / self.step) as usize, self.last);
        if index >= self.bins.len() {
            self.bins.resize(index, [if time - then < HOLD { before } else { f32::NAN }; 2]);
            self.bins.push([f32::NAN; 2]);
        }
        self.bins[index] = join(self.bins[index], [value; 2]);
        self.last = (time, value);
    }

    /// The least and the greatest value, or NaN.
    pub fn range(&self) -> [f64; 2] {
        self.bins.iter().copied().fold([f32::NAN; 2], join).map(|value| short(value.into()))
    }

    /// One end of each bin, with a run of equal values as `[value, count]`.
    fn runs(&self, end: usize) -> Vec<Value> {
        let values: Vec<f64> = self.bins.iter().map(|bin| short(bin[end].into())).collect();
        let runs = values.chunk_by(|a, b| a == b || (a.is_nan() && b.is_nan()));
        runs.map(|run| if let [one] = run { json!(one) } else { json!([run[0], run.len()]) })
            .collect()
    }
}

impl Serialize for Series {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (low, high) = (self.runs(0), self.runs(1));
        json!({"step": self.step, "high": (high != low).then_some(high), "low": low}).serialize(to)
    }
}

fn join(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// To four significant digits.
pub(super) fn short(value: f64) -> f64 {
    let scale = 10f64.powf(3.0 - value.abs().log10().floor().clamp(-3.0, 3.0));
    (value * scale).round() / scale
}
