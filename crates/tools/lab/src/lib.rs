//! A laboratory for controllers: four benchmark systems with classical and learned control, judged by
//! temporal logic, and a search for the inputs that break any scenario. Nothing here runs on a robot,
//! and it must not know how the suite judges.

mod benchmark;
mod experiment;
mod falsify;
mod field;
mod metrics;
mod mpc;
mod network;
mod signals;
mod source;
mod space;
mod system;
mod train;

use std::fmt::Display;

pub use crate::benchmark::{Benchmark, Row};
use crate::experiment::CONTROLLERS;
pub use crate::experiment::{Experiment, Run};
pub use crate::falsify::{Finding, Method, falsify};
pub use crate::field::judge_field;
pub use crate::metrics::{Deviation, Metrics};
pub use crate::network::Network;
pub use crate::signals::{Signals, Verdict, number_or_word};
pub use crate::source::Source;
pub use crate::space::Space;
pub use crate::system::{SYSTEMS, System};
pub use crate::train::{GENERATIONS, train};

/// What is wrong with a scenario, a formula or a network's file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}

impl From<safety_suite::ConfigError> for Error {
    fn from(cause: safety_suite::ConfigError) -> Self {
        Self::new(cause)
    }
}
