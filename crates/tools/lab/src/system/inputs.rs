//! What a scenario feeds a system.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Deserialize;

/// An input that a system needs.
#[derive(Debug)]
pub(crate) struct Input {
    pub name: &'static str,
    /// Where the model means something.
    pub limits: RangeInclusive<f64>,
    /// Whether it may change during a run.
    pub varies: bool,
}

pub(crate) type Inputs = BTreeMap<String, Steps>;

/// A value, or several that share the run equally.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "give a number such as 1.5, or a list of numbers")]
pub(crate) enum Steps {
    One(f64),
    Many(Vec<f64>),
}

impl Steps {
    pub fn values(&self) -> &[f64] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Many(values) => values,
        }
    }

    /// The value when this share of the run has passed.
    pub fn at(&self, share: f64) -> f64 {
        let values = self.values();
        values[((share * values.len() as f64 + 1e-9) as usize).min(values.len() - 1)]
    }
}
