//! Says how likely a mission is to meet its goal in time. It knows nothing of bags or the terminal.
//! docs/missions.md describes the language.
//!
//! A text is parsed into processes, and running those on symbols gives the flow functions. The
//! filter applies them to a Gaussian mixture, on floats for one start and on enclosures for a box of
//! starts. Where the filter only approximates, samples of the flow functions cap its answer. The
//! Monte Carlo check samples them afresh, or drives the simulator.

mod answer;
mod ast;
mod derive;
mod enclosure;
mod exact;
mod field;
mod filter;
mod flow;
mod limits;
mod mission;
mod mixture;
mod monte_carlo;
mod network;
mod number;
mod parser;
pub mod plot;
mod route;
mod search;
mod settings;
mod simulate;
#[cfg(test)]
mod tests;
mod values;

pub use crate::answer::{Answer, Verdict};
pub use crate::filter::Moment;
pub use crate::mission::{Given, Mission};
pub use crate::monte_carlo::MonteCarlo;
pub use crate::search::Extreme;
