//! The image rule language: compiles rule files and judges pictures with them. It knows nothing of
//! messages or files, and reads no clock. `docs/rules.md` describes the language.
//!
//! Text becomes a tree (`parser`, `ast`) and then, if `check` finds no mistake, `code` with known
//! bounds on time and memory. The `evaluator` runs that: `kernels` fill a frame's tables, and the
//! `machine` reads them.

mod ast;
mod check;
mod code;
mod evaluator;
mod judge;
mod kernels;
mod limits;
mod machine;
mod parser;
mod self_test;
mod stock;
mod timing;

use std::sync::{Arc, LazyLock};

use safety_syntax::Diagnostic;
pub use safety_syntax::Report;

use crate::code::Code;
pub use crate::evaluator::{Evaluator, Rig, Verdict};
pub use crate::judge::{Judge, Rulebook};
pub use crate::self_test::SelfTest;

/// A compiled rule file. Clones share it.
#[derive(Clone, Debug)]
pub struct Program(Arc<Code>);

impl Program {
    /// Compiles `text`, and runs its tests. The messages about its mistakes call it `file_name`.
    /// `read` gives the bytes of a picture that a test names, or why not.
    pub fn compile(
        file_name: &str,
        text: &str,
        read: impl Fn(&str) -> Result<Vec<u8>, String>,
    ) -> Result<Self, Report> {
        let program = Self::untested(file_name, text, Some(&read))?;
        let mistakes: Vec<_> = SelfTest::new(&program)
            .mistakes()
            .map(|(span, why)| Diagnostic::new(span, why))
            .collect();
        if mistakes.is_empty() {
            Ok(program)
        } else {
            Err(Report::new(file_name, program.text(), mistakes))
        }
    }

    /// Compiles a text that has passed its tests elsewhere, without them and their pictures.
    pub fn without_tests(file_name: &str, text: &str) -> Result<Self, Report> {
        Self::untested(file_name, text, None)
    }

    fn untested(file_name: &str, text: &str, read: Option<check::Reader>) -> Result<Self, Report> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (mut items, errors) = parser::parse(text);
        items.retain(|item| read.is_some() || !matches!(item, ast::Item::Test { .. }));
        let mut code = check::check(&items, errors, read.unwrap_or(&|_| Err(String::new())))
            .map_err(|errors| Report::new(file_name, text, errors))?;
        if code.tests.is_empty() {
            code.tests.push(self_test::implicit(&code));
        }
        Ok(Self(Arc::new(Code { text: text.into(), ..code })))
    }

    /// The text that it was compiled from.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The default rules for one eye.
    pub fn builtin() -> Self {
        static PROGRAM: LazyLock<Program> =
            LazyLock::new(|| Program::built_in(include_str!("default.visal")));
        PROGRAM.clone()
    }

    /// The default rules for a stereo pair.
    pub fn builtin_stereo() -> Self {
        static PROGRAM: LazyLock<Program> =
            LazyLock::new(|| Program::built_in(include_str!("stereo.visal")));
        PROGRAM.clone()
    }

    fn built_in(text: &str) -> Self {
        Self::compile("built-in", text, |_| Err(String::new()))
            .unwrap_or_else(|report| panic!("the built-in rules fail on this machine:\n{report}"))
    }

    /// The name of each verdict, in order: the rules, and then those on what the file declares of
    /// `size`, `input_rate` and `deadline`.
    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        let rules = self.0.rules.iter().map(|rule| rule.name.as_str());
        let implicit = code::IMPLICIT.into_iter().zip(self.0.implicit());
        rules.chain(implicit.filter_map(|(name, has)| has.then_some(name)))
    }

    /// Whether it reads the right eye.
    pub fn needs_right_eye(&self) -> bool {
        self.0.steps.iter().any(|(needs, _)| needs.right_eye)
    }

    /// Whether its input is a pair. Otherwise each eye needs an [`Evaluator`] of its own.
    pub fn is_stereo(&self) -> bool {
        self.0.stereo
    }
}
