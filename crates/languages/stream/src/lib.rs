//! A synchronous language with refinement types, after MARVeLus. One checked form of a program is
//! both run and proved. It knows neither topics nor clocks. docs/streams.md describes the language.
//!
//! ```
//! use safety_stream::{Machine, Program, World};
//!
//! let text = r#"let node total () = let rec x = 0. fby x +. robot_get ("in") in x"#;
//! let program = Program::compile("total.zls", text).unwrap();
//! assert_eq!(program.sensors()[0].name, "in");
//! let mut machine = Machine::new(&program, World::Robot).unwrap();
//! machine.step(&[], &[2.5]);
//! machine.step(&[], &[1.0]);
//! assert!(machine.outputs().eq([2.5]));
//! ```

mod ast;
mod check;
mod code;
mod function;
mod machine;
mod parser;
mod program;
pub mod prove;
mod term;
#[cfg(test)]
mod tests;

pub use code::World;
pub use function::Function;
pub use machine::Machine;
pub use program::{Clause, Module, Port, Program, Unfit};
pub use safety_syntax::Report;
pub use term::Sort;
