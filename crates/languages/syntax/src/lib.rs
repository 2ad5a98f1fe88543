//! What the suite's languages share: the lexer, the steps of a recursive descent, and messages that
//! point at a place in the text. It knows no one language's words, grammar or meaning.

mod cursor;
mod lexer;
mod report;
mod span;

pub use crate::cursor::{Cursor, Parse, Parsed};
pub use crate::lexer::{Kind, Lexicon, Token, digits, with_exponent};
pub use crate::report::{Diagnostic, Report, likeness, suggest};
pub use crate::span::Span;
