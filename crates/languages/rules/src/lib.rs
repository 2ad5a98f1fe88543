//! The image rule language: the interface that the camera monitor calls.

use safety_base::Level;
pub use safety_syntax::Report;
use safety_syntax::{Diagnostic, Span};
use safety_vision::Picture;

/// A compiled rule file.
#[derive(Clone, Debug)]
pub struct Program(());

impl Program {
    /// Compiles a rule file.
    pub fn compile(file_name: &str, text: &str) -> Result<Self, Report> {
        let refusal = Diagnostic::new(Span::default(), "this build has no rule compiler");
        Err(Report::new(file_name, text, vec![refusal]))
    }
    /// The default rules.
    pub fn builtin() -> Self {
        Self(())
    }
    /// Every name that a verdict may have.
    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        ["frozen", "black", "white", "covered", "half_covered"].into_iter()
    }
    /// Whether it reads the right eye.
    pub fn needs_right_eye(&self) -> bool {
        false
    }
    /// Whether its input is a `StereoCamera`.
    pub fn is_stereo(&self) -> bool {
        false
    }
}

/// One rule's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The rule.
    pub name: String,
    /// The result.
    pub level: Level,
    /// What was measured.
    pub value: f64,
    /// The nearest bound of the ok interval.
    pub limit: f64,
}

/// Runs a program over one camera's frames.
#[derive(Debug)]
pub struct Evaluator(Vec<Verdict>);

impl Evaluator {
    /// An evaluator that has seen no frame.
    pub fn new(program: &Program) -> Self {
        let unchecked = |name: &str| Verdict {
            name: name.into(),
            level: Level::Unchecked,
            value: 0.0,
            limit: 0.0,
        };
        Self(program.rule_names().map(unchecked).collect())
    }
    /// Judges the next frame.
    pub fn run(&mut self, _left: Picture, _right: Option<Picture>) -> &[Verdict] {
        &self.0
    }
    /// The last results.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.0
    }
    /// Drops the earlier frames.
    pub fn forget(&mut self) {}
}
