//! Checks expressions, and gives each the type that its place asks for.

use safety_syntax::Span;

use super::value::{IMAGE, SET, Scalar, Value};
use super::{Checked, Checker, Reported, Role};
use crate::ast::{Expr, Form, Name};
use crate::code::{Num, Op, Ref, Set, Step};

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
                let fields = self.expr(owner).map(|owner| self.fields(owner))?;
                self.choose("field", name, fields)
            }
            Form::Call { receiver: Some(owner), name, arguments } => {
                self.method(owner, name, arguments)
            }
            Form::Call { receiver: None, name, arguments } => self.call(name, arguments),
            Form::Subset { binding, condition } => {
                let (local, of, len, condition) =
                    self.for_each(binding, |checker| checker.scalar(condition, Scalar::Truth))?;
                Ok(Value::Set(Set::Subset { local, of: Box::new(of), condition }, len))
            }
        }
    }

    pub(super) fn look_up(&mut self, name: &Name) -> Checked<(Role, Value)> {
        let scope = std::mem::take(&mut self.scope);
        let constant =
            |kind, value| (Role::Constant, Ok(Value::Scalar(kind, Num::Constant(value))));
        let predefined = [
            ("inf", constant(Scalar::Real, f64::INFINITY)),
            ("true", constant(Scalar::Truth, 1.0)),
            ("false", constant(Scalar::Truth, 0.0)),
        ];
        let declared =
            scope.iter().map(|symbol| (symbol.name, (symbol.role, symbol.value.clone())));
        let found = self.choose("name", name, declared.chain(predefined));
        self.scope = scope;
        found.and_then(|(role, value)| Ok((role, value?)))
    }

    fn name(&mut self, name: &Name) -> Checked<Value> {
        let (role, mut value) = self.look_up(name)?;
        if let Value::Scalar(_, Num::Local(local)) = value
            && (local < self.first_local || self.age > 0 && role != Role::Element)
        {
            let message = format!("`{}` has no history: declare it outside the rule", name.text);
            return Err(self.error(name.span, message));
        }
        if let Some(at) = value.source() {
            *at = self.read(name.span, *at)?;
        }
        Ok(value)
    }

    fn binary(&mut self, op: Op, left: &Expr<'a>, right: &Expr<'a>) -> Checked<Value> {
        let [left, right] = [left, right].map(|side| match op {
            Op::And | Op::Or => Ok((Scalar::Truth, self.scalar(side, Scalar::Truth)?)),
            _ => self.number(side),
        });
        let (left, right) = (left?, right?);
        let kind = match op {
            Op::Add | Op::Sub | Op::Mul => left.0.with(right.0),
            Op::Div => Scalar::Real,
            _ => Scalar::Truth,
        };
        Ok(Value::Scalar(kind, Num::binary(op, left.1, right.1)))
    }

    fn fields(&self, owner: Value) -> Vec<(&'static str, Value)> {
        match owner {
            Value::Stereo => {
                vec![("left", Value::Eye { right: false }), ("right", Value::Eye { right: true })]
            }
            Value::Eye { right } => vec![("image", Value::Picture { right })],
            Value::Image(at) => vec![
                ("pixels", Value::Pixels(at)),
                ("width", Value::whole(Num::Width(at))),
                ("height", Value::whole(Num::Height(at))),
            ],
            Value::Pixels(at) => vec![("length", Value::whole(Num::pixel_count(at)))],
            Value::Histogram(at) => vec![("binSizes", Value::Set(Set::Bins(at), self.bins(at)))],
            Value::Record(record, at) => {
                let field =
                    |(index, name)| (name, Value::Scalar(record.kind, Num::Field(at, index)));
                record.fields.into_iter().enumerate().map(field).collect()
            }
            Value::Scalar(..) | Value::Picture { .. } | Value::Set(..) => Vec::new(),
        }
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
        match self.expr(expr)? {
            Value::Scalar(kind, number) if kind != Scalar::Truth => Ok((kind, number)),
            other => Err(self.mismatch(expr.span, "a number", &other)),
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

    /// A set that is about to be gone through, and the most elements that it may have.
    pub(super) fn set(&mut self, expr: &Expr<'a>) -> Checked<(Set, usize)> {
        match self.expr(expr)? {
            Value::Set(set, len) => {
                self.charge(expr.span, len);
                Ok((set, len))
            }
            other => Err(self.mismatch(expr.span, SET, &other)),
        }
    }
}
