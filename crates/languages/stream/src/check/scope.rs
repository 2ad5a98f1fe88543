//! Names, and the expressions that they stand for.

use safety_syntax::{Diagnostic, Span};

use super::calls::BUILT_IN;
use super::{Checked, Checker, Job, Value, mistake};
use crate::ast::{Binding, Definition, Expr, Form, Pattern, Shape, Type};
use crate::term::{Id, Named, Op, Sort};

/// Where an expression stands.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scope {
    /// The innermost entry.
    pub names: Option<usize>,
    /// The condition under which the enclosing branches are taken.
    pub guard: Option<Id>,
    /// Whether `fby` is allowed.
    pub has_memory: bool,
    /// Whether this is the definition being expanded, and not one that it calls.
    pub is_root: bool,
    /// The use of a contract that this is inside.
    pub contract: Option<usize>,
    /// Whether this is inside a lemma that is being used, whose own hints are then not needed.
    pub in_lemma: bool,
}

/// What a refinement asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Duty {
    Assume,
    Prove,
}

pub(super) struct Entry<'a> {
    pub name: &'a str,
    pub meaning: Meaning<'a>,
    outer: Option<usize>,
}

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    Stream(Place),
    Definition(&'a Definition<'a>, Scope),
}

/// A part of a cell's value: at each level, its index and the length of the tuple.
#[derive(Clone, Debug)]
pub(super) struct Place {
    cell: usize,
    path: Vec<(usize, usize)>,
}

pub(super) enum Cell<'a> {
    Waiting { expr: &'a Expr<'a>, scope: Scope, ghost: bool },
    Expanding,
    Failed,
    Done(Value),
}

impl<'a> Checker<'a> {
    pub(super) fn defer(&mut self, expr: &'a Expr<'a>, scope: Scope, ghost: bool) -> Place {
        self.place(Cell::Waiting { expr, scope, ghost })
    }

    pub(super) fn hold(&mut self, value: Value) -> Place {
        self.place(Cell::Done(value))
    }

    fn place(&mut self, cell: Cell<'a>) -> Place {
        self.cells.push(cell);
        Place { cell: self.cells.len() - 1, path: Vec::new() }
    }

    pub(super) fn declare(&mut self, name: &'a str, meaning: Meaning<'a>, scope: &mut Scope) {
        self.entries.push(Entry { name, meaning, outer: scope.names });
        scope.names = Some(self.entries.len() - 1);
    }

    /// One `let`.
    pub(super) fn define(
        &mut self,
        recursive: bool,
        bindings: &'a [Binding<'a>],
        scope: &mut Scope,
    ) {
        let (outer, first) = (*scope, self.cells.len());
        for Binding { ghost, pattern, value } in bindings {
            self.bind_each(pattern, value, outer, *ghost, scope);
        }
        for cell in &mut self.cells[first..] {
            if let (Cell::Waiting { scope: own, .. }, true) = (cell, recursive) {
                *own = *scope;
            }
        }
    }

    /// Binds a tuple part by part where it can, so that one part may depend on another.
    pub(super) fn bind_each(
        &mut self,
        pattern: &'a Pattern<'a>,
        value: &'a Expr<'a>,
        from: Scope,
        ghost: bool,
        scope: &mut Scope,
    ) {
        match (&pattern.shape, &value.form) {
            (Shape::Tuple(names), Form::Tuple(values))
                if names.len() == values.len() && pattern.annotation.is_none() =>
            {
                for (pattern, value) in names.iter().zip(values) {
                    self.bind_each(pattern, value, from, ghost, scope);
                }
            }
            _ => {
                let place = self.defer(value, from, ghost);
                self.bind(pattern, place, Duty::Prove, scope);
            }
        }
    }

    pub(super) fn bind(
        &mut self,
        pattern: &'a Pattern<'a>,
        place: Place,
        duty: Duty,
        scope: &mut Scope,
    ) {
        match &pattern.shape {
            Shape::Name(name) => {
                self.declare(name, Meaning::Stream(place.clone()), scope);
                self.jobs.push_back(Job::Name(self.entries.len() - 1, pattern.span, *scope));
            }
            Shape::Tuple(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let mut place = place.clone();
                    place.path.push((index, parts.len()));
                    self.bind(part, place, duty, scope);
                }
            }
        }
        if let Some(annotation) = &pattern.annotation {
            self.jobs.push_back(Job::Annotation(annotation, place, pattern.span, duty, *scope));
        }
    }

    fn visible(&self, scope: Scope) -> impl Iterator<Item = &Entry<'a>> {
        let entry = |index: Option<usize>| index.map(|index| &self.entries[index]);
        std::iter::successors(entry(scope.names), move |inner| entry(inner.outer))
    }

    pub(super) fn meaning(&self, name: &str, scope: Scope) -> Option<Meaning<'a>> {
        self.visible(scope).find(|entry| entry.name == name).map(|entry| entry.meaning.clone())
    }

    pub(super) fn unknown<T>(&self, name: &str, span: Span, scope: Scope) -> Checked<T> {
        let known = self.visible(scope).map(|entry| entry.name).chain(BUILT_IN);
        Err(Some(Diagnostic::unknown(span, "name", name, known)))
    }

    pub(super) fn named(&mut self, name: &str, span: Span, scope: Scope) -> Checked<Value> {
        match self.meaning(name, scope) {
            Some(Meaning::Stream(place)) => self.fetch(&place, span),
            Some(Meaning::Definition(..)) => mistake(span, format!("`{name}` needs its arguments")),
            None => self.unknown(name, span, scope),
        }
    }

    pub(super) fn fetch(&mut self, place: &Place, span: Span) -> Checked<Value> {
        if let Cell::Waiting { expr, scope, ghost } = self.cells[place.cell] {
            self.cells[place.cell] = Cell::Expanding;
            let value =
                self.value(expr, scope).inspect_err(|_| self.cells[place.cell] = Cell::Failed)?;
            let mark = &mut |id| if ghost { self.system.apply(Op::Ghost, &[id]) } else { id };
            self.cells[place.cell] = Cell::Done(value.map(mark));
        }
        let mut value = match &self.cells[place.cell] {
            Cell::Done(value) => value,
            Cell::Expanding => {
                let name = self.quote(span);
                return mistake(
                    span,
                    format!("`{name}` depends on itself within one step; delay it with `fby`"),
                );
            }
            _ => return Err(None),
        };
        for &(index, length) in &place.path {
            match value {
                Value::Tuple(parts) if parts.len() == length => value = &parts[index],
                _ => {
                    return mistake(
                        span,
                        format!("expected a tuple of {length}, found {}", self.describe(value)),
                    );
                }
            }
        }
        Ok(value.clone())
    }

    /// Checks a value's sorts, and notes its refinement.
    pub(super) fn annotation(
        &mut self,
        annotation: &'a Type<'a>,
        place: &Place,
        span: Span,
        duty: Duty,
        mut scope: Scope,
    ) -> Checked<()> {
        let values = match (self.fetch(place, span)?, annotation.parts.len()) {
            (value, 1) => vec![value],
            (Value::Tuple(values), length) if values.len() == length => values,
            (value, length) => {
                return mistake(
                    span,
                    format!("expected a tuple of {length}, found {}", self.describe(&value)),
                );
            }
        };
        for (value, &(name, sort)) in values.iter().zip(&annotation.parts) {
            let term = self.fit(value, sort, span)?;
            let place = self.hold(Value::Scalar(term));
            self.declare(name, Meaning::Stream(place), &mut scope);
        }
        let Some(refinement) = &annotation.refinement else { return Ok(()) };
        let term = self.scalar(refinement, Sort::Bool, scope)?;
        let name = format!("{}: {}", self.quote(span), self.quote(refinement.span));
        self.note(duty, Named { name, term, span: refinement.span }, scope);
        Ok(())
    }

    pub(super) fn note(&mut self, duty: Duty, mut named: Named, scope: Scope) {
        named.term = self.system.implies(scope.guard, named.term);
        match duty {
            Duty::Assume => self.system.assumptions.push(named),
            Duty::Prove => self.system.claims.push(named),
        }
    }
}
