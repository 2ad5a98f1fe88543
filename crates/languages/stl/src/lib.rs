//! Signal temporal logic in RTAMT's syntax. It knows neither topics nor clocks.
//!
//! ```
//! use safety_stl::{Formula, Trace};
//!
//! let formula = Formula::parse("always[0,1s](gap >= 2)")?;
//! let trace = Trace::periodic(0.5).with("gap", vec![5.0, 4.0, 3.0, 1.0]);
//! assert_eq!(formula.robustness(&trace)?, [1.0, -1.0, -1.0, -1.0]);
//! assert!(formula.holds(&trace)?[0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(test)]
mod tests;

mod formula;
mod lexer;
mod monitor;
mod offline;
mod parser;
mod sampling;
mod trace;
mod watch;

pub use formula::Formula;
pub use monitor::Monitor;
pub use safety_syntax::Report;
pub use sampling::Undefined;
pub use trace::{Trace, TraceError};
pub use watch::Watch;
