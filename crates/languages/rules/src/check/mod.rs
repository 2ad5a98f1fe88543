//! Checks names, types and bounds, and turns a tree into code. This file has the bookkeeping that
//! the others share.

mod arguments;
mod expression;
mod intervals;
mod library;
mod measurements;
mod statement;
mod top;
mod value;

use std::collections::BTreeSet;

use safety_syntax::{Diagnostic, Span};

use self::value::{Scalar, Value};
use crate::ast::{Item, Name};
use crate::code::{Code, Needs, Num, Ref, Rule, Size, Step};

/// With `MAX_HISTORY`, this bounds the images in memory.
const MAX_KERNELS: usize = 64;
const MAX_HISTORY: usize = 8;
/// Operations in one frame, outside the kernels.
const MAX_WORK: usize = 10_000_000;
/// Checking looks names up one by one, so this bounds its time.
const MAX_NAMES: usize = 1000;

/// A mistake that is already on the list, so that what depends on it stays quiet.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Checked<T> = Result<T, Reported>;

/// Gives the bytes of a picture that a test names, or why not.
pub type Reader<'r> = &'r dyn Fn(&str) -> Result<Vec<u8>, String>;

/// The code for `items`, or all their mistakes after the parser's `errors`.
pub fn check(
    items: &[Item],
    errors: Vec<Diagnostic>,
    read: Reader,
) -> Result<Code, Vec<Diagnostic>> {
    let mut checker = Checker { repeats: 1, errors, ..Checker::default() };
    checker.code.states = ["ok", "warn", "bad"].map(Into::into).into();
    let mut outputs = Vec::new();
    for item in items {
        checker.needs = Needs::default();
        let _ = match item {
            Item::Input { ty, name, timing } => checker.input(ty, name, timing.as_ref()),
            Item::States(states) => checker.states(states),
            Item::Output { rules, timing } => {
                outputs.extend(rules);
                let deadlines = timing.iter().map(|timing| timing.seconds);
                checker.code.deadline = deadlines.chain(checker.code.deadline).reduce(f64::min);
                Ok(())
            }
            Item::External { is_type, name } => checker.external(*is_type, name),
            Item::Declare(declaration) => checker.global(declaration),
            Item::Rule { name, hazard, body } => checker.rule(name, *hazard, body),
            Item::Test { pictures, condition } => checker.test(pictures, condition, read),
            Item::Broken(tokens) => {
                checker.excused.extend(tokens.iter().map(|token| token.text));
                Ok(())
            }
        };
    }
    checker.select(&outputs);
    if checker.errors.is_empty() && (checker.inputs.is_empty() || checker.code.rules.is_empty()) {
        checker.error(Span::default(), "a rule file needs an `input` and at least one `rule`");
    }
    if checker.errors.is_empty() { Ok(checker.code) } else { Err(checker.errors) }
}

#[derive(Default)]
struct Checker<'a> {
    code: Code,
    errors: Vec<Diagnostic>,
    /// Names that something unreadable may have declared.
    excused: BTreeSet<&'a str>,
    /// Each eye's declared size.
    inputs: Vec<Option<Size>>,
    /// For each step, its image's size if that is known.
    sizes: Vec<Option<Size>>,
    /// Every rule so far, reported or not, and the one being checked.
    rules: Vec<Rule>,
    current: Rule,
    /// The names in scope, innermost last.
    scope: Vec<Symbol<'a>>,
    /// How many `previous` enclose the current expression.
    age: usize,
    /// Locals before this one are out of reach, because the expression runs before the rules.
    first_local: usize,
    /// What the rule or step being checked has read so far.
    needs: Needs,
    /// How often the current expression may run in one frame.
    repeats: usize,
    work: usize,
}

struct Symbol<'a> {
    name: &'a str,
    role: Role,
    value: Checked<Value>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Constant,
    Variable,
    Element,
}

impl<'a> Checker<'a> {
    fn define(&mut self, name: &Name<'a>, role: Role, value: Checked<Value>) -> Checked<()> {
        if self.scope.iter().any(|symbol| symbol.name == name.text) {
            return Err(self.error(name.span, format!("`{}` is already declared", name.text)));
        }
        if self.scope.len() == MAX_NAMES {
            return Err(self.error(name.span, format!("more than {MAX_NAMES} names are declared")));
        }
        self.scope.push(Symbol { name: name.text, role, value });
        Ok(())
    }

    /// Defines `name` as a new local, and returns that.
    fn define_local(&mut self, name: &Name<'a>, role: Role, kind: Scalar) -> Checked<usize> {
        let local = self.code.locals;
        self.code.locals += 1;
        self.define(name, role, Ok(Value::Scalar(kind, Num::Local(local))))?;
        Ok(local)
    }

    /// Has `step` run on each frame, unless an equal one already does.
    fn step(&mut self, span: Span, needs: Needs, step: Step) -> Checked<Ref> {
        let steps = &self.code.steps;
        let index = steps.iter().position(|(_, other)| *other == step).unwrap_or(steps.len());
        if index == steps.len() {
            let size = self.size_of(span, &step)?;
            self.sizes.push(size);
            self.code.oldest.push(0);
            let is_kernel = |step: &Step| !matches!(step, Step::Value(_) | Step::Rule(_));
            let adds = is_kernel(&step);
            self.code.steps.push((needs, step));
            let kernels = self.code.steps.iter().filter(|(_, step)| is_kernel(step));
            if adds && kernels.count() > MAX_KERNELS {
                let message =
                    format!("a rule file makes at most {MAX_KERNELS} different measurements");
                return Err(self.error(span, message));
            }
        }
        Ok(Ref { step: index, age: 0 })
    }

    /// `at` as the current expression sees it: older by each enclosing `previous`.
    fn read(&mut self, span: Span, at: Ref) -> Checked<Ref> {
        let (age, needs) = (at.age + self.age, self.code.steps[at.step].0);
        let history = needs.history + age;
        if history > MAX_HISTORY {
            return Err(self.error(span, format!("this looks back more than {MAX_HISTORY} frames")));
        }
        self.needs = self.needs.and(Needs { history, ..needs });
        self.code.oldest[at.step] = self.code.oldest[at.step].max(age);
        Ok(Ref { step: at.step, age })
    }

    /// Counts `amount` operations each time that the current expression runs.
    fn charge(&mut self, span: Span, amount: usize) {
        let before = self.work;
        self.work = before.saturating_add(self.repeats.saturating_mul(amount));
        if before <= MAX_WORK && self.work > MAX_WORK {
            self.error(span, format!("the rules may take more than {MAX_WORK} operations a frame"));
        }
    }

    /// What `name` stands for among `options`.
    fn choose<'n, T>(
        &mut self,
        kind: &str,
        name: &Name,
        options: impl IntoIterator<Item = (&'n str, T)>,
    ) -> Checked<T> {
        let mut known = Vec::new();
        for (option, meaning) in options {
            if option == name.text {
                return Ok(meaning);
            }
            known.push(option);
        }
        if !(self.excused.contains(name.text) && matches!(kind, "name" | "rule" | "state")) {
            self.errors.push(Diagnostic::unknown(name.span, kind, name.text, known));
        }
        Err(Reported)
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.errors.push(Diagnostic::new(span, message));
        Reported
    }
}
