//! The image rule language: compiles rule files and judges pictures with them. It knows nothing of
//! messages, files or time. `docs/rules.md` describes the language.
//!
//! Text becomes tokens (`lexer`), a tree (`parser`, `ast`) and then, if `check` finds no mistake,
//! `code` with known bounds on time and memory. The `evaluator` runs that: `kernels` fill a frame's
//! tables, and the `machine` reads them.

mod ast;
mod check;
mod code;
mod evaluator;
mod kernels;
mod lexer;
mod machine;
mod parser;

use std::sync::Arc;

pub use safety_syntax::Report;

use crate::code::Code;
pub use crate::evaluator::{Evaluator, Verdict};

/// A compiled rule file. Clones share it.
#[derive(Clone, Debug)]
pub struct Program(Arc<Code>);

impl Program {
    /// Compiles `text`. The messages about its mistakes call it `file_name`.
    pub fn compile(file_name: &str, text: &str) -> Result<Self, Report> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let code = parser::parse(text).and_then(|items| check::check(&items));
        code.map(|code| Self(Arc::new(code))).map_err(|errors| Report::new(file_name, text, errors))
    }

    /// The default rules, for a single camera outdoors.
    pub fn builtin() -> Self {
        Self::compile("default.visal", include_str!("default.visal"))
            .expect("the default rules are tested to compile")
    }

    /// The name of each verdict, in order: the rules, then `size` if the file declares one.
    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        let rules = self.0.rules.iter().map(|rule| rule.name.as_str());
        rules.chain(self.0.sizes.first().map(|_| code::SIZE))
    }

    /// Whether it reads the right eye.
    pub fn needs_right_eye(&self) -> bool {
        self.0.steps.iter().any(|(needs, _)| needs.right_eye)
    }

    /// Whether its input is a `StereoCamera`. Otherwise each eye needs an [`Evaluator`] of its own.
    pub fn is_stereo(&self) -> bool {
        self.0.stereo
    }
}
