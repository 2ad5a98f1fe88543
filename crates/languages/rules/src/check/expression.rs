//! Checks expressions, and gives each the type that its place asks for.

use safety_syntax::Span;

use super::value::{Element, IMAGE, SET, Scalar, Value};
use super::{Checked, Checker, Reported, Role};
use crate::ast::{Expr, Form, Name};
use crate::code::{Needs, Num, Op, Ref, Set, Step};

impl<'a> Checker<'a> {
    pub(super) fn expr(&mut self, expr: &Expr<'a>) -> Checked<Value> {
        self.charge(expr.span, 1);
        match &expr.form {
            Form::Number(number) => {
                let kind = if number.fract() == 0.0 { Scalar::Whole } else { Scalar::Real };
                Ok(Value::Scalar(kind, Num::Constant(*number)))
            }
            Form::Name(name) => self.name(name),
            Form::Negate(inner) => {
                let (kind, inner) = self.number(inner)?;
                Ok(Value::Scalar(kind, Num::binary(Op::Sub, Num::Constant(0.0), inner)))
            }
            Form::Not(inner) => {
                let inner = self.scalar(inner, Scalar::Truth)?;
                Ok(Value::Scalar(Scalar::Truth, Num::binary(Op::Eq, inner, Num::Constant(0.0))))
            }
            Form::Binary(op, sides) => self.binary(*op, &sides[0], &sides[1]),
            Form::Field(owner, name) => {
                let fields =
                    self.expr(owner).and_then(|owner| self.fields(expr.span, owner, name))?;
                self.choose("field", name, fields)
            }
            Form::Call { receiver: Some(owner), name, arguments } => {
                self.method(owner, name, arguments)
            }
            Form::Call { receiver: None, name, arguments } => {
                self.function(name)?(self, name, arguments)
            }
            Form::Subset { binding, condition } => {
                let (local, (of, len, element), condition) =
                    self.for_each(binding, |checker| checker.scalar(condition, Scalar::Truth))?;
                Ok(Value::Set(Set::Subset { local, of: Box::new(of), condition }, len, element))
            }
        }
    }

    pub(super) fn look_up(&mut self, name: &Name) -> Checked<(Role, Value)> {
        let symbol = self.scope.iter().find(|symbol| symbol.name == name.text);
        if let Some(symbol) = symbol {
            return Ok((symbol.role, symbol.value.clone()?));
        }
        let constant = |kind, value| Some(Value::Scalar(kind, Num::Constant(value)));
        let predefined = [
            ("inf", constant(Scalar::Real, f64::INFINITY)),
            ("true", constant(Scalar::Truth, 1.0)),
            ("false", constant(Scalar::Truth, 0.0)),
        ];
        let states = self.code.states.iter().zip(0..);
        let states =
            states.map(|(state, rank)| (&**state, constant(Scalar::State, f64::from(rank))));
        let rules = self.rules.iter().map(|rule| {
            let state = Num::Field(Ref { step: rule.step, age: 0 }, 0);
            (rule.name.as_str(), Some(Value::Scalar(Scalar::State, state)))
        });
        // The declared names are here only to be suggested.
        let declared = self.scope.iter().map(|symbol| (symbol.name, None));
        let known = declared.chain(predefined).chain(states).chain(rules);
        if let Some((_, Some(value))) = known.clone().find(|(known, _)| *known == name.text) {
            return Ok((Role::Constant, value));
        }
        let names: Vec<String> = known.map(|(name, _)| name.into()).collect();
        self.choose("name", name, names.iter().map(|name| (name.as_str(), ()))).and(Err(Reported))
    }

    fn name(&mut self, name: &Name) -> Checked<Value> {
        let (role, mut value) = self.look_up(name)?;
        let has_no_history = match value {
            Value::Scalar(_, Num::Local(local)) => {
                local < self.first_local || self.age > 0 && role != Role::Element
            }
            Value::Item(.., local) => local < self.first_local,
            _ => false,
        };
        if has_no_history {
            let message = format!("`{}` has no history: declare it outside the rule", name.text);
            return Err(self.error(name.span, message));
        }
        if let Some(at) = value.source() {
            *at = self.read(name.span, *at)?;
        }
        Ok(value)
    }

    fn binary(&mut self, op: Op, left: &Expr<'a>, right: &Expr<'a>) -> Checked<Value> {
        let compares = matches!(op, Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge);
        let (left, right) = if matches!(op, Op::And | Op::Or) {
            let [left, right] = [left, right].map(|side| self.scalar(side, Scalar::Truth));
            ((Scalar::Truth, left?), (Scalar::Truth, right?))
        } else {
            let sides = [left, right].map(|side| (side.span, self.expr(side)));
            self.operands(sides, compares)?
        };
        let kind = match op {
            Op::Add | Op::Sub | Op::Mul => left.0.with(right.0),
            Op::Div => Scalar::Real,
            _ => Scalar::Truth,
        };
        Ok(Value::Scalar(kind, Num::binary(op, left.1, right.1)))
    }

    /// Two numbers or, if they are only to be `ordered`, two states.
    pub(super) fn operands(
        &mut self,
        sides: [(Span, Checked<Value>); 2],
        ordered: bool,
    ) -> Checked<((Scalar, Num), (Scalar, Num))> {
        let is_state =
            |(_, side): &(_, Checked<_>)| matches!(side, Ok(Value::Scalar(Scalar::State, _)));
        let states = ordered && sides.iter().any(is_state);
        let [left, right] = sides.map(|(span, side)| match side? {
            Value::Scalar(Scalar::State, state) if states => Ok((Scalar::State, state)),
            other if states => Err(self.mismatch(span, Scalar::State.describe(), &other)),
            other => self.numeric(span, other),
        });
        Ok((left?, right?))
    }

    /// Those of `owner`, of which `wanted` is about to be read.
    fn fields(
        &mut self,
        span: Span,
        owner: Value,
        wanted: &Name,
    ) -> Checked<Vec<(&'static str, Value)>> {
        let named = |names: &[&'static str], value: &dyn Fn(usize) -> Value| -> Vec<_> {
            names.iter().enumerate().map(|(index, &name)| (name, value(index))).collect()
        };
        Ok(match owner {
            Value::Stereo if wanted.text.ends_with("rectified") => {
                let at = self.step(span, Needs::default(), Step::Rig)?;
                let at = self.read(span, at)?;
                named(&["rectified", "unrectified"], &|index| {
                    Value::Scalar(Scalar::Truth, Num::Field(at, index))
                })
            }
            Value::Stereo => named(&["left", "right"], &|index| Value::Eye { right: index == 1 }),
            Value::Eye { right } => vec![("image", Value::Picture { right })],
            Value::Image(at) => vec![
                ("pixels", Value::Pixels(at)),
                ("width", Value::whole(Num::Width(at))),
                ("height", Value::whole(Num::Height(at))),
            ],
            Value::Pixels(at) => vec![("length", Value::whole(Num::pixel_count(at)))],
            Value::Histogram(at) => {
                vec![(
                    "binSizes",
                    Value::Set(Set::Bins(at), self.bins(at), Element::Number(Scalar::Whole)),
                )]
            }
            Value::Record(record, at) => {
                named(record.fields, &|index| Value::Scalar(record.kind, Num::Field(at, index)))
            }
            Value::Item(record, at, local) => named(record.fields, &|index| {
                Value::Scalar(record.kind, Num::Item(at, local, index))
            }),
            Value::List(list, at) => {
                let mut fields = named(list.counts, &|index| Value::whole(Num::Field(at, index)));
                fields.extend(self.fields(span, owner.listed(), wanted)?);
                fields
            }
            Value::Set(of, len, Element::Record(record, at)) => named(record.fields, &|field| {
                Value::Set(
                    Set::Field { of: Box::new(of.clone()), at, field },
                    len,
                    Element::Number(record.kind),
                )
            }),
            Value::Scalar(Scalar::State, Num::Field(at, _))
                if matches!(self.code.steps[at.step].1, Step::Rule(_)) =>
            {
                vec![("value", Value::Scalar(Scalar::Real, Num::Field(at, 1)))]
            }
            Value::Scalar(..) | Value::Picture { .. } | Value::Set(..) => Vec::new(),
        })
    }

    pub(super) fn bins(&self, histogram: Ref) -> usize {
        if let Step::Histogram { bins, .. } = self.code.steps[histogram.step].1 { bins } else { 0 }
    }

    /// `value` as the type that is described as `wanted`.
    pub(super) fn convert(&mut self, span: Span, value: Value, wanted: &str) -> Checked<Value> {
        match value {
            Value::Scalar(Scalar::Whole, number) if wanted == Scalar::Real.describe() => {
                Ok(Value::Scalar(Scalar::Real, number))
            }
            value if value.describe() == wanted => Ok(value),
            other => Err(self.mismatch(span, wanted, &other)),
        }
    }

    pub(super) fn mismatch(&mut self, span: Span, wanted: &str, found: &Value) -> Reported {
        self.error(span, format!("expected {wanted}, found {}", found.describe()))
    }

    pub(super) fn scalar(&mut self, expr: &Expr<'a>, wanted: Scalar) -> Checked<Num> {
        match self.expr(expr)? {
            Value::Scalar(kind, number)
                if kind == wanted || (kind, wanted) == (Scalar::Whole, Scalar::Real) =>
            {
                Ok(number)
            }
            other => Err(self.mismatch(expr.span, wanted.describe(), &other)),
        }
    }

    pub(super) fn number(&mut self, expr: &Expr<'a>) -> Checked<(Scalar, Num)> {
        self.expr(expr).and_then(|value| self.numeric(expr.span, value))
    }

    fn numeric(&mut self, span: Span, value: Value) -> Checked<(Scalar, Num)> {
        match value {
            Value::Scalar(kind @ (Scalar::Whole | Scalar::Real), number) => Ok((kind, number)),
            other => Err(self.mismatch(span, "a number", &other)),
        }
    }

    pub(super) fn constant(&mut self, expr: &Expr<'a>) -> Checked<f64> {
        match self.number(expr)?.1 {
            Num::Constant(value) => Ok(value),
            _ => Err(self.error(expr.span, "this must be a constant")),
        }
    }

    pub(super) fn image(&mut self, expr: &Expr<'a>) -> Checked<Ref> {
        match self.expr(expr)? {
            Value::Image(at) | Value::Pixels(at) => Ok(at),
            Value::Picture { .. } => {
                Err(self.error(expr.span, "take the `luma` of a camera's image first"))
            }
            other => Err(self.mismatch(expr.span, IMAGE, &other)),
        }
    }

    /// A set that is about to be gone through, the most elements that it may have, and their kind.
    pub(super) fn set(&mut self, span: Span, value: Value) -> Checked<(Set, usize, Element)> {
        match value.listed() {
            Value::Set(set, len, element) => {
                self.charge(span, len);
                Ok((set, len, element))
            }
            other => Err(self.mismatch(span, SET, &other)),
        }
    }

    /// Likewise, of numbers.
    pub(super) fn numbers(&mut self, span: Span, value: Value) -> Checked<(Set, usize, Scalar)> {
        match self.set(span, value)? {
            (set, len, Element::Number(kind)) => Ok((set, len, kind)),
            (.., Element::Record(record, _)) => {
                let field = record.fields[0];
                Err(self.error(
                    span,
                    format!("expected a set of numbers: add a field, such as `.{field}`"),
                ))
            }
        }
    }
}
