//! Says how likely a mission is to meet its goal in time. docs/missions.md describes the language.
//!
//! A text is parsed into processes, and running those on symbols gives the flow functions. The
//! filter applies them to a Gaussian mixture, on floats for one start and on enclosures for a box of
//! starts. Two Monte Carlo runs check it: one samples the flow functions, and one drives the simulator.

mod answer;
mod ast;
mod derive;
mod enclosure;
mod field;
mod filter;
mod flow;
mod lexer;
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
