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

mod formula;
mod lexer;
mod offline;
mod parser;
mod trace;

pub use formula::Formula;
pub use trace::{Trace, TraceError};
