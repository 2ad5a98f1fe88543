//! Checks rules and their statements.

use super::value::{Element, Scalar, TYPES, Value};
use super::{Checked, Checker, Role};
use crate::ast::{Binding, Declaration, Name, Statement};
use crate::code::{Action, IMPLICIT, Num, Op, Rule, Set, Step};

const MAX_RULES: usize = 200;

impl<'a> Checker<'a> {
    pub(super) fn rule(
        &mut self,
        name: &Name,
        hazard: Option<&str>,
        statements: &[Statement<'a>],
    ) -> Checked<()> {
        if self.rules.len() == MAX_RULES {
            return Err(self.error(name.span, format!("a rule file has at most {MAX_RULES} rules")));
        } else if IMPLICIT.contains(&name.text) {
            self.error(
                name.span,
                format!("`{}` is the name of a verdict that files get by themselves", name.text),
            );
        } else if self.rules.iter().any(|rule| rule.name == name.text) {
            self.error(name.span, format!("there is already a rule `{}`", name.text));
        }
        self.current =
            Rule { name: name.text.into(), hazard: hazard.map(Into::into), ..Rule::default() };
        let body = self.block(statements);
        let step = self.step(name.span, self.needs, Step::Rule(body))?.step;
        self.rules.push(Rule { step, ..std::mem::take(&mut self.current) });
        if !yields(statements) {
            return Err(
                self.error(name.span, "every path through a rule must reach a `case` or a `yield`")
            );
        }
        Ok(())
    }

    fn block(&mut self, statements: &[Statement<'a>]) -> Vec<Action> {
        let outer = self.scope.len();
        let actions =
            statements.iter().filter_map(|statement| self.statement(statement).ok()?).collect();
        self.scope.truncate(outer);
        actions
    }

    fn statement(&mut self, statement: &Statement<'a>) -> Checked<Option<Action>> {
        Ok(Some(match statement {
            Statement::Declare(declaration) => return self.local(declaration),
            Statement::Assign { name, value } => {
                let (role, target) = self.look_up(name)?;
                let (Role::Variable, Value::Scalar(kind, Num::Local(local))) = (role, target)
                else {
                    let message =
                        format!("`{}` cannot change: it is not a `var` number", name.text);
                    return Err(self.error(name.span, message));
                };
                Action::Assign { local, value: self.scalar(value, kind)? }
            }
            Statement::ForEach { binding, body } => {
                let (local, (set, ..), body) =
                    self.for_each(binding, |checker| Ok(checker.block(body)))?;
                count_changes(local, &set, &body).unwrap_or(Action::ForEach { local, set, body })
            }
            Statement::If { condition, then, otherwise } => {
                let condition = self.scalar(condition, Scalar::Truth);
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                Action::If { condition: condition?, then, otherwise }
            }
            Statement::Case { value, arms } => self.case(value, arms)?,
            Statement::Yield(state) => Action::Yield(self.scalar(state, Scalar::State)?),
        }))
    }

    fn local(&mut self, declaration: &Declaration<'a>) -> Checked<Option<Action>> {
        let role = if declaration.mutable.is_some() { Role::Variable } else { Role::Constant };
        match self.initial_value(declaration) {
            Ok(Value::Scalar(kind, value))
                if role == Role::Variable || !matches!(value, Num::Constant(_)) =>
            {
                let local = self.define_local(&declaration.name, role, kind)?;
                Ok(Some(Action::Assign { local, value }))
            }
            fixed => self.define(&declaration.name, role, fixed).map(|()| None),
        }
    }

    /// Checks `body` as run for each element. Returns the element's local and the set.
    pub(super) fn for_each<T>(
        &mut self,
        binding: &Binding<'a>,
        body: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(usize, (Set, usize, Element), T)> {
        let wanted = self.choose("type", &binding.ty, TYPES);
        let set = self.expr(&binding.set).and_then(|set| self.set(binding.set.span, set));
        let (outer, repeats, local) = (self.scope.len(), self.repeats, self.code.locals);
        self.code.locals += 1;
        let element = set.as_ref().map_err(|&reported| reported).and_then(|&(.., element)| {
            let element = match element {
                Element::Number(kind) => Value::Scalar(kind, Num::Local(local)),
                Element::Record(record, mut at) => {
                    // Each use of the element adds the `previous` around it again.
                    at.age -= self.age;
                    Value::Item(record, at, local)
                }
            };
            self.convert(binding.ty.span, element, wanted?)
        });
        let is_typed = element.as_ref().map(|_| ()).map_err(|&reported| reported);
        self.define(&binding.name, Role::Element, element)?;
        self.repeats = repeats.saturating_mul(set.as_ref().map_or(1, |&(_, len, _)| len));
        let body = body(self);
        self.repeats = repeats;
        self.scope.truncate(outer);
        is_typed.and(Ok((local, set?, body?)))
    }
}

fn yields(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Case { .. } | Statement::Yield(_) => true,
        Statement::If { then, otherwise, .. } => yields(then) && yields(otherwise),
        _ => false,
    })
}

/// Recognises the loop that counts changed pixels, which would otherwise cost as much as a kernel.
fn count_changes(element: usize, set: &Set, body: &[Action]) -> Option<Action> {
    let (Set::Random(places), [Action::If { condition, then, otherwise }]) = (set, body) else {
        return None;
    };
    let (Num::Binary(Op::Ne, sides), [Action::Assign { local, value }], []) =
        (condition, &then[..], &otherwise[..])
    else {
        return None;
    };
    let image = |side: &Num| match side {
        Num::Pixel(image, index) if **index == Num::Local(element) => Some(*image),
        _ => None,
    };
    let images = [image(&sides[0])?, image(&sides[1])?];
    let counts = *value == Num::binary(Op::Add, Num::Local(*local), Num::Constant(1.0));
    counts.then(|| Action::CountChanges { counter: *local, places: places.clone(), images })
}
