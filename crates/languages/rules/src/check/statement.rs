//! Checks rules and their statements.

use std::ops::Bound;

use safety_base::Level;

use super::value::{Scalar, TYPES, Value};
use super::{Checked, Checker, Role};
use crate::ast::{self, Binding, Declaration, End, Expr, Name, Statement};
use crate::code::{Action, Arm, Num, Op, Rule, Set};

impl<'a> Checker<'a> {
    pub(super) fn rule(&mut self, name: &Name, statements: &[Statement<'a>]) -> Checked<()> {
        self.check_rule_name(name);
        let body = self.block(statements);
        self.code.rules.push(Rule { name: name.text.into(), needs: self.needs, body });
        if !yields(statements) {
            return Err(self.error(name.span, "every path through a rule must reach a `case`"));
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
                let (local, set, _, body) =
                    self.for_each(binding, |checker| Ok(checker.block(body)))?;
                count_changes(local, &set, &body).unwrap_or(Action::ForEach { local, set, body })
            }
            Statement::If { condition, then, otherwise } => {
                let condition = self.scalar(condition, Scalar::Truth);
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                Action::If { condition: condition?, then, otherwise }
            }
            Statement::Case { value, arms } => self.case(value, arms)?,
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

    /// Checks `body` as run for each element. Returns the element's local, the set and its bound.
    pub(super) fn for_each<T>(
        &mut self,
        binding: &Binding<'a>,
        body: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(usize, Set, usize, T)> {
        let wanted = self.choose("type", &binding.ty, TYPES);
        let (set, len) = self.set(&binding.set)?;
        let element = self.convert(binding.ty.span, Value::whole(Num::Constant(0.0)), wanted?)?;
        let kind = if let Value::Scalar(kind, _) = element { kind } else { Scalar::Whole };
        let (outer, repeats) = (self.scope.len(), self.repeats);
        let local = self.define_local(&binding.name, Role::Element, kind)?;
        self.repeats = repeats.saturating_mul(len);
        let body = body(self);
        self.repeats = repeats;
        self.scope.truncate(outer);
        Ok((local, set, len, body?))
    }

    fn case(&mut self, value: &Expr<'a>, arms: &[ast::Arm<'a>]) -> Checked<Action> {
        let value = self.scalar(value, Scalar::Real);
        if let Some(pair) = arms.windows(2).find(|pair| pair[0].ends.is_none()) {
            self.error(pair[1].state.span, "this follows `else`, so it is never reached");
        }
        let arms: Vec<_> = arms.iter().map(|arm| self.arm(arm)).collect();
        Ok(Action::Case { value: value?, arms: arms.into_iter().collect::<Checked<_>>()? })
    }

    fn arm(&mut self, arm: &ast::Arm<'a>) -> Checked<Arm> {
        let level = self.level(&arm.state);
        let Some([low, high]) = &arm.ends else {
            return Ok(Arm { interval: (Bound::Unbounded, Bound::Unbounded), level: level? });
        };
        let (from, to) = (self.constant(&low.value)?, self.constant(&high.value)?);
        if !(from < to || from == to && low.included && high.included) {
            return Err(self.error(low.value.span.to(high.value.span), "this interval is empty"));
        }
        let bound =
            |end: &End, at| if end.included { Bound::Included(at) } else { Bound::Excluded(at) };
        Ok(Arm { interval: (bound(low, from), bound(high, to)), level: level? })
    }

    pub(super) fn level(&mut self, state: &Name) -> Checked<Level> {
        self.choose(
            "state",
            state,
            [Level::Ok, Level::Warn, Level::Bad].map(|level| (level.name(), level)),
        )
    }
}

fn yields(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Case { .. } => true,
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
