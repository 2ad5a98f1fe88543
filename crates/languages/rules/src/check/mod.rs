//! Checks names, types and bounds, and turns a tree into code. This file has the declarations
//! outside the rules, and the bookkeeping that the others share.

mod arguments;
mod expression;
mod library;
mod statement;
mod value;

use safety_syntax::{Diagnostic, Span};

use self::value::{Scalar, TYPES, Value};
use crate::ast::{Declaration, Item, Name, Type};
use crate::code::{Code, Needs, Num, Ref, Rule, SIZE, Step, Subject};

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

/// The code for `items`, or all their mistakes.
pub fn check(items: &[Item]) -> Result<Code, Vec<Diagnostic>> {
    let mut checker = Checker { repeats: 1, ..Checker::default() };
    let mut outputs = Vec::new();
    for item in items {
        checker.needs = Needs::default();
        let _ = match item {
            Item::Input { ty, name } => checker.input(ty, name),
            Item::States(states) => checker.states(states),
            Item::Output(names) => {
                outputs.extend(names);
                Ok(())
            }
            Item::Declare(declaration) => checker.global(declaration),
            Item::Rule { name, body } => checker.rule(name, body),
        };
    }
    checker.select(&outputs);
    if checker.errors.is_empty() && (!checker.has_input || checker.code.rules.is_empty()) {
        checker.error(Span::default(), "a rule file needs an `input` and at least one `rule`");
    }
    if checker.errors.is_empty() { Ok(checker.code) } else { Err(checker.errors) }
}

#[derive(Default)]
struct Checker<'a> {
    code: Code,
    errors: Vec<Diagnostic>,
    has_input: bool,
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
    fn input(&mut self, ty: &Type<'a>, name: &Name<'a>) -> Checked<()> {
        if std::mem::replace(&mut self.has_input, true) {
            return Err(self.error(name.span, "a rule file has only one input"));
        }
        let camera = [("Camera", Value::Eye { right: false }), ("StereoCamera", Value::Stereo)];
        let camera = self.choose("input type", &ty.name, camera);
        self.code.stereo = matches!(camera, Ok(Value::Stereo));
        self.define(name, Role::Constant, camera)?;
        self.declared_size(ty, Subject::Input)
    }

    fn declared_size(&mut self, ty: &Type<'a>, subject: Subject) -> Checked<()> {
        if !ty.arguments.is_empty() {
            let [width, height] = self.bind(&ty.name, &ty.arguments, ["width", "height"])?;
            let size = (self.whole(width, 1..=1 << 27)?, self.whole(height, 1..=1 << 27)?);
            self.code.sizes.push((subject, size));
        }
        Ok(())
    }

    fn states(&mut self, states: &[Name]) -> Checked<()> {
        let levels = states.iter().map(|state| self.level(state)).collect::<Checked<Vec<_>>>()?;
        match levels.windows(2).position(|pair| pair[0] <= pair[1]) {
            Some(at) => Err(self.error(states[at + 1].span, "the order is `bad > warn > ok`")),
            None => Ok(()),
        }
    }

    fn global(&mut self, declaration: &Declaration<'a>) -> Checked<()> {
        if let Some(span) = declaration.mutable {
            self.error(span, "a `var` belongs inside a rule");
        }
        let value = self.initial_value(declaration).and_then(|value| match value {
            Value::Scalar(kind, number) if !matches!(number, Num::Constant(_)) => {
                let at = self.step(declaration.name.span, self.needs, Step::Value(number))?;
                Ok(Value::Scalar(kind, Num::Field(at, 0)))
            }
            other => Ok(other),
        });
        self.define(&declaration.name, Role::Constant, value)
    }

    /// The declaration's value, as its declared type.
    fn initial_value(&mut self, Declaration { ty, value, .. }: &Declaration<'a>) -> Checked<Value> {
        let (wanted, found) = (self.choose("type", &ty.name, TYPES), self.expr(value));
        let found = self.convert(value.span, found?, wanted?)?;
        match (&found, ty.arguments.first()) {
            (&Value::Image(at), _) => self.declared_size(ty, Subject::Image(at))?,
            (_, Some(extra)) => {
                return Err(self.error(extra.value.span, "only an image has a size"));
            }
            _ => {}
        }
        Ok(found)
    }

    /// Keeps the rules that the outputs name, or all if there is no output.
    fn select(&mut self, outputs: &[&Name]) {
        if outputs.is_empty() {
            return;
        }
        let rules = std::mem::take(&mut self.code.rules);
        for name in outputs {
            match self.choose("rule", name, rules.iter().map(|rule| (rule.name.as_str(), rule))) {
                Ok(rule) if !self.has_rule(name) => self.code.rules.push(Rule::clone(rule)),
                Ok(_) => _ = self.error(name.span, format!("`{}` is already an output", name.text)),
                Err(Reported) => {}
            }
        }
    }

    fn has_rule(&self, name: &Name) -> bool {
        self.code.rules.iter().any(|rule| rule.name == name.text)
    }

    fn check_rule_name(&mut self, name: &Name) {
        if name.text == SIZE {
            self.error(name.span, "`size` is the name of the verdict on the picture's size");
        } else if self.has_rule(name) {
            self.error(name.span, format!("there is already a rule `{}`", name.text));
        }
    }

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
        let steps = &mut self.code.steps;
        let index = steps.iter().position(|(_, other)| *other == step).unwrap_or(steps.len());
        if index == steps.len() {
            steps.push((needs, step));
            self.code.oldest.push(0);
            let kernels = steps.iter().filter(|(_, step)| !matches!(step, Step::Value(_)));
            if kernels.count() > MAX_KERNELS {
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
        self.errors.push(Diagnostic::unknown(name.span, kind, name.text, known));
        Err(Reported)
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.errors.push(Diagnostic::new(span, message));
        Reported
    }
}
