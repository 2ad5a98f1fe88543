//! The learned controller: one hidden layer, beside a linear path from observation to action.

use std::path::Path;

use safety_suite::config::read;
use serde::{Deserialize, Serialize};

use crate::mpc::dot;
use crate::system::{Action, OBSERVED, Observation};
use crate::{Error, System};

const HIDDEN: usize = 8;
/// The observation and a constant.
const INPUTS: usize = OBSERVED + 1;
/// The weights of the hidden layer, which come first.
pub(crate) const INNER: usize = HIDDEN * INPUTS;

/// A trained network, as its file holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Network {
    pub(crate) system: String,
    pub(crate) seed: u64,
    pub(crate) generations: u32,
    pub(crate) weights: Vec<f64>,
}

impl Network {
    /// Reads a file that `safety lab train` wrote for this system.
    pub fn load(path: &Path, system: &System) -> Result<Self, Error> {
        Self::parse(&read(path)?, system)
            .map_err(|cause| Error(format!("{}: {cause}", path.display())))
    }

    pub(crate) fn parse(text: &str, system: &System) -> Result<Self, Error> {
        let network: Self = serde_json::from_str(text).map_err(Error::new)?;
        let (found, size) = (network.weights.len(), size(system));
        if network.system != system.name {
            Err(Error(format!("it was trained for {}, not {}", network.system, system.name)))
        } else if found != size || network.weights.iter().any(|weight| weight.abs() > 1e6) {
            Err(Error(format!("it needs {size} weights, none above 1e6 in size, and has {found}")))
        } else {
            Ok(network)
        }
    }
}

pub(crate) fn size(system: &System) -> usize {
    INNER + system.actions * (INPUTS + HIDDEN)
}

pub(crate) fn act(weights: &[f64], observation: Observation) -> Action {
    let mut units = [1.0; INPUTS + HIDDEN];
    units[..OBSERVED].copy_from_slice(&observation);
    for (index, row) in weights[..INNER].chunks_exact(INPUTS).enumerate() {
        let sum = dot(row, &units[..INPUTS]);
        units[INPUTS + index] = sum / (1.0 + sum.abs());
    }
    let mut action = Action::default();
    for (value, row) in action.iter_mut().zip(weights[INNER..].chunks_exact(units.len())) {
        *value = dot(row, &units).clamp(-1.0, 1.0);
    }
    action
}
