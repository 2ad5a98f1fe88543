//! A simulated field robot, its world and its sensors, in a closed loop with the suite. It must not
//! know how the suite judges: it meets the suite only in messages and shares no geometry with it, so
//! a mistake there is not repeated here.

mod base;
pub mod campaign;
pub mod demo;
mod driver;
mod expect;
pub mod fault;
mod ground;
mod network;
mod oracle;
mod record;
pub mod report;
mod run;
pub mod scenario;
mod scene;
mod sensors;
mod simulator;
mod solid;
mod trail;
mod world;

pub use crate::oracle::Truth;
pub use crate::record::Recorder;
pub use crate::run::{Outcome, START, Sample, Steering, Traffic, run, run_steered};
pub use crate::scenario::Scenario;
