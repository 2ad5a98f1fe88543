//! Checks names, types and causality while it expands one definition into a [`System`].
//!
//! Every name stands for an expression that is expanded when it is first needed, and the right side
//! of `fby` waits until the end. So a name that is needed while it is being expanded depends on
//! itself within one step.

mod calls;
mod operators;
mod scope;

use std::collections::VecDeque;

use safety_syntax::{Diagnostic, Span};

use self::scope::{Cell, Duty, Entry, Meaning, Place, Scope};
use crate::ast::{Definition, Expr, Form, Item, Line, Pattern, Role, Shape, Type};
use crate::term::{Id, Named, Op, Origin, Sort, System, Term, terms};

/// Limits on the expansion, far above any controller's size.
const MAX_DEPTH: usize = 1000;
const MAX_WORK: usize = 200_000;

/// A mistake, or `None` for the echo of one that has been reported.
type Checked<T> = Result<T, Option<Diagnostic>>;

fn mistake<T>(span: Span, message: impl Into<String>) -> Checked<T> {
    Err(Some(Diagnostic::new(span, message)))
}

#[derive(Clone, Debug)]
enum Value {
    Scalar(Id),
    Tuple(Vec<Value>),
}

impl Value {
    fn scalars(&self) -> Vec<Id> {
        match self {
            Self::Scalar(id) => vec![*id],
            Self::Tuple(parts) => parts.iter().flat_map(Self::scalars).collect(),
        }
    }

    fn map(&self, change: &mut impl FnMut(Id) -> Id) -> Self {
        match self {
            Self::Scalar(id) => Self::Scalar(change(*id)),
            Self::Tuple(parts) => Self::Tuple(parts.iter().map(|part| part.map(change)).collect()),
        }
    }
}

/// Work that no value waits for.
enum Job<'a> {
    /// Expands a name, used or not.
    Name(usize, Span, Scope),
    /// Gives a `fby` its later values.
    Later(Value, Vec<usize>, &'a Expr<'a>, Scope),
    Annotation(&'a Type<'a>, Place, Span, Duty, Scope),
    Statement(&'a Expr<'a>, Scope),
}

struct Checker<'a> {
    text: &'a str,
    system: System,
    entries: Vec<Entry<'a>>,
    cells: Vec<Cell<'a>>,
    jobs: VecDeque<Job<'a>>,
    uses: Vec<calls::ContractUse>,
    called: Vec<&'a str>,
    depth: usize,
    work: usize,
}

/// Expands the definition that is the last of `items`. Also returns the names that it calls, and
/// the mistakes, with any of which the system is not whole.
pub(crate) fn expand<'a>(
    text: &'a str,
    items: &'a [Item<'a>],
) -> (System, Vec<&'a str>, Vec<Diagnostic>) {
    let mut checker = Checker {
        text,
        system: System::default(),
        entries: Vec::new(),
        cells: Vec::new(),
        jobs: VecDeque::new(),
        uses: Vec::new(),
        called: Vec::new(),
        depth: 0,
        work: 0,
    };
    checker.system.depth = 1;
    let mut results = vec![checker.file(items)];
    while let Some(job) = checker.jobs.pop_front().filter(|_| checker.work <= MAX_WORK) {
        results.push(checker.finish(job));
    }
    checker.close_contracts();
    results.push(checker.keep_ghosts_out());
    let mut mistakes: Vec<_> = results.into_iter().filter_map(|result| result.err()?).collect();
    mistakes.dedup();
    (checker.system, checker.called, mistakes)
}

impl<'a> Checker<'a> {
    fn file(&mut self, items: &'a [Item<'a>]) -> Checked<()> {
        let mut scope = Scope::default();
        for item in items {
            match item {
                Item::Constant(binding) => {
                    let place = self.defer(&binding.value, scope, binding.ghost);
                    self.bind(&binding.pattern, place, Duty::Prove, &mut scope);
                }
                Item::Parameter(pattern, value) => {
                    let Shape::Name(name) = pattern.shape else {
                        return mistake(pattern.span, "a parameter is one name");
                    };
                    let sort = pattern.annotation.as_ref().map_or(Sort::Float, |t| t.parts[0].1);
                    let value = value.as_ref().map(|value| self.fixed(value, sort, scope));
                    let term =
                        self.system.unknown(name, sort, Origin::Parameter(value.transpose()?));
                    let place = self.hold(Value::Scalar(term));
                    self.bind(pattern, place, Duty::Assume, &mut scope);
                }
                Item::Definition(definition) => {
                    let meaning = Meaning::Definition(definition, scope);
                    self.declare(definition.name, meaning, &mut scope);
                }
            }
        }
        match (items.last(), scope.names.map(|last| &self.entries[last].meaning)) {
            (Some(Item::Definition(_)), Some(&Meaning::Definition(definition, scope))) => {
                self.root(definition, scope)
            }
            _ => Ok(()),
        }
    }

    /// A parameter's value, which is known before the first step.
    fn fixed(&mut self, value: &'a Expr<'a>, sort: Sort, scope: Scope) -> Checked<Id> {
        let term = self.scalar(value, sort, scope)?;
        let cone = self.system.cone([term], |_, all| all);
        if self.system.unknowns.iter().any(|it| it.origin == Origin::Sensor && cone[it.term]) {
            return mistake(value.span, "a parameter's value cannot come from `robot_get`");
        }
        Ok(term)
    }

    fn root(&mut self, definition: &'a Definition<'a>, scope: Scope) -> Checked<()> {
        let has_memory = matches!(definition.role, Role::Node | Role::Contract);
        let mut scope = Scope { has_memory, is_root: true, ..scope };
        let inputs = self.inputs(&definition.input, &[], |system, name, sort| {
            system.unknown(name, sort, Origin::Input)
        });
        let place = self.hold(inputs);
        self.bind(&definition.input, place, Duty::Assume, &mut scope);
        let (value, result) = (self.body(definition, scope)?, definition.body.result());
        if definition.role == Role::Lemma {
            let term = self.fit(&value, Sort::Bool, result.span)?;
            self.system.claims.push(Named {
                name: definition.name.into(),
                term,
                span: result.span,
            });
        }
        self.name_outputs(result, &value);
        Ok(())
    }

    /// One input for each name. It is a float unless an annotation says otherwise.
    fn inputs(
        &mut self,
        pattern: &Pattern<'a>,
        outer: &[(&str, Sort)],
        make: fn(&mut System, &str, Sort) -> Id,
    ) -> Value {
        let sorts = pattern.annotation.as_ref().map_or(outer, |annotation| &annotation.parts);
        match &pattern.shape {
            Shape::Name(name) if sorts.len() > 1 => {
                let part = |(index, &(_, sort)): (usize, &(&str, Sort))| {
                    let name = format!("{name}.{index}");
                    Value::Scalar(make(&mut self.system, &name, sort))
                };
                Value::Tuple(sorts.iter().enumerate().map(part).collect())
            }
            Shape::Name(name) => {
                let sort = sorts.first().map_or(Sort::Float, |part| part.1);
                Value::Scalar(make(&mut self.system, name, sort))
            }
            Shape::Tuple(parts) => {
                let part =
                    |(i, part)| self.inputs(part, sorts.get(i..=i).unwrap_or_default(), make);
                Value::Tuple(parts.iter().enumerate().map(part).collect())
            }
        }
    }

    fn name_outputs(&mut self, result: &Expr<'a>, value: &Value) {
        if let (Form::Tuple(parts), Value::Tuple(values)) = (&result.form, value) {
            return parts
                .iter()
                .zip(values)
                .for_each(|(part, value)| self.name_outputs(part, value));
        }
        for (index, term) in value.scalars().into_iter().enumerate() {
            let name = match (&result.form, value) {
                (Form::Name(name), Value::Scalar(_)) => (*name).into(),
                (Form::Name(name), _) => format!("{name}.{index}"),
                _ => format!("out{}", self.system.outputs.len()),
            };
            self.system.outputs.push(Named { name, term, span: result.span });
        }
    }

    fn body(&mut self, definition: &'a Definition<'a>, scope: Scope) -> Checked<Value> {
        let value = self.value(&definition.body, scope)?;
        if let Some(result) = &definition.result {
            let place = self.hold(value.clone());
            self.jobs.push_back(Job::Annotation(
                result,
                place,
                definition.span,
                Duty::Prove,
                scope,
            ));
        }
        Ok(value)
    }

    fn value(&mut self, expr: &'a Expr<'a>, scope: Scope) -> Checked<Value> {
        self.work += 1;
        if self.depth > MAX_DEPTH || self.work > MAX_WORK {
            return mistake(expr.span, "the program is too large once its calls are expanded");
        }
        self.depth += 1;
        let value = self.expand(expr, scope);
        self.depth -= 1;
        value
    }

    fn expand(&mut self, expr: &'a Expr<'a>, mut scope: Scope) -> Checked<Value> {
        match &expr.form {
            Form::Literal(sort, value) => Ok(Value::Scalar(self.system.literal(*sort, *value))),
            Form::Text(_) => mistake(expr.span, "text only names a `robot_get` or `robot_str`"),
            Form::Name(name) => self.named(name, expr.span, scope),
            Form::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.value(part, scope));
                let tuple = Value::Tuple(parts.collect::<Checked<_>>()?);
                self.work += tuple.scalars().len();
                Ok(tuple)
            }
            Form::Operator(operator, operands) => {
                self.operator(operator, operands, expr.span, scope)
            }
            Form::Call(name, argument) => self.call(name, argument, expr.span, scope),
            Form::Statement(..) => {
                self.jobs.push_back(Job::Statement(expr, scope));
                Ok(Value::Tuple(Vec::new()))
            }
            Form::Block(lines, result) => {
                for line in lines {
                    match line {
                        Line::Let { recursive, bindings } => {
                            self.define(*recursive, bindings, &mut scope)
                        }
                        Line::Do(statement) => {
                            self.jobs.push_back(Job::Statement(statement, scope))
                        }
                    }
                }
                self.value(result, scope)
            }
        }
    }

    fn finish(&mut self, job: Job<'a>) -> Checked<()> {
        match job {
            Job::Name(entry, span, scope) => {
                let Entry { name, meaning: Meaning::Stream(place), .. } = &self.entries[entry]
                else {
                    return Ok(());
                };
                let (name, place) = (*name, place.clone());
                if let (Value::Scalar(term), true) = (self.fetch(&place, span)?, scope.is_root) {
                    self.system.locals.push(Named { name: name.into(), term, span });
                }
            }
            Job::Later(start, registers, later, scope) => {
                let value = self.value(later, scope)?;
                let value = self.fit_like(&value, &start, later.span)?;
                for (register, term) in registers.into_iter().zip(value.scalars()) {
                    self.system.registers[register] = term;
                }
            }
            Job::Annotation(annotation, place, span, duty, scope) => {
                self.annotation(annotation, &place, span, duty, scope)?;
            }
            Job::Statement(statement, scope) => self.statement(statement, scope)?,
        }
        Ok(())
    }

    fn keep_ghosts_out(&self) -> Checked<()> {
        let system = &self.system;
        let haunted = |roots: Vec<Id>| {
            let cone = system.cone(roots, |_, all| all);
            system
                .terms
                .iter()
                .zip(cone)
                .any(|(t, used)| used && matches!(t.0, Term::Apply(Op::Ghost, _)))
        };
        if !haunted(terms(&system.outputs).chain(terms(&system.stores)).collect()) {
            return Ok(());
        }
        let first = system.outputs.iter().chain(&system.stores).find(|out| haunted(vec![out.term]));
        first.map_or(Ok(()), |output| {
            mistake(
                output.span,
                format!("`{}` depends on a ghost, which is only for proofs", output.name),
            )
        })
    }

    /// The source of `span` on one line.
    fn quote(&self, span: Span) -> String {
        self.text[span.range()].split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
