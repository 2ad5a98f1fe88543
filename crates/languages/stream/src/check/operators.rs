//! The operators and their types.

use safety_syntax::Span;

use super::scope::Scope;
use super::{Checked, Checker, Job, Value, mistake};
use crate::ast::Expr;
use crate::term::{Id, Named, Op, Sort, Term};

impl<'a> Checker<'a> {
    pub(super) fn operator(
        &mut self,
        operator: &str,
        operands: &'a [Expr<'a>],
        span: Span,
        scope: Scope,
    ) -> Checked<Value> {
        match (operator, operands) {
            ("if", [condition, yes, no]) => {
                let holds = self.scalar(condition, Sort::Bool, scope)?;
                let fails = self.system.apply(Op::Not, &[holds]);
                let [first, second] = [holds, fails].map(|taken| Scope {
                    guard: Some(self.system.both(scope.guard, taken)),
                    ..scope
                });
                let values = (self.value(yes, first)?, self.value(no, second)?);
                self.pair(values, no.span, |this, yes, no| {
                    this.system.apply(Op::If, &[holds, yes, no])
                })
            }
            ("fby", [start, later]) => {
                if !scope.has_memory {
                    return mistake(span, "only a node remembers; define this with `let node`");
                }
                // Both sides are computed at every step, whichever branch is taken.
                let scope = Scope { guard: None, ..scope };
                let (start, mut registers) = (self.value(start, scope)?, Vec::new());
                let stream = start.map(&mut |start| {
                    let (stream, register) = self.system.delay(start);
                    registers.push(register);
                    stream
                });
                self.jobs.push_back(Job::Later(start, registers, later, scope));
                Ok(stream)
            }
            ("models", [model, sensor]) => {
                let values = (self.value(model, scope)?, self.value(sensor, scope)?);
                self.pair(values, sensor.span, |this, model, measured| {
                    let term = this.system.apply(Op::Models, &[model, measured]);
                    this.system.models.push(Named { name: this.quote(sensor.span), term, span });
                    term
                })
            }
            _ => self.scalar_operator(operator, operands, scope).map(Value::Scalar),
        }
    }

    fn scalar_operator(
        &mut self,
        operator: &str,
        operands: &'a [Expr<'a>],
        scope: Scope,
    ) -> Checked<Id> {
        let mut values = Vec::new();
        for operand in operands {
            values.push((self.value(operand, scope)?, operand.span));
        }
        let sort = match operator {
            "&&" | "||" | "=>" | "not" => Sort::Bool,
            "=" | "<>" if self.has(&values, Sort::Bool) => Sort::Bool,
            "mod" => Sort::Int,
            _ if operator.ends_with('.') || self.has(&values, Sort::Float) => Sort::Float,
            _ => Sort::Int,
        };
        let mut ids = self.fit_all(&values, sort)?;
        let op = match operator.trim_end_matches('.') {
            "=>" => return Ok(self.system.implies(Some(ids[0]), ids[1])),
            "-" if ids.len() == 1 => Op::Negate,
            "+" => Op::Add,
            "-" => Op::Subtract,
            "*" => Op::Multiply,
            "/" if sort == Sort::Int => Op::Quotient,
            "/" => Op::Divide,
            "mod" => Op::Remainder,
            "<" | ">" => Op::Less,
            "<=" | ">=" => Op::AtMost,
            "=" | "<>" => Op::Equal,
            "&&" => Op::And,
            "||" => Op::Or,
            _ => Op::Not,
        };
        if operator.starts_with('>') {
            ids.reverse();
        }
        let term = self.system.apply(op, &ids);
        Ok(if operator == "<>" { self.system.apply(Op::Not, &[term]) } else { term })
    }

    pub(super) fn has(&self, values: &[(Value, Span)], sort: Sort) -> bool {
        values
            .iter()
            .any(|(value, _)| matches!(value, Value::Scalar(id) if self.system.sort(*id) == sort))
    }

    /// Joins two values of one type, scalar by scalar.
    fn pair(
        &mut self,
        (first, second): (Value, Value),
        span: Span,
        mut join: impl FnMut(&mut Self, Id, Id) -> Id,
    ) -> Checked<Value> {
        let first = self.fit_like(&first, &second, span).unwrap_or(first);
        let mut others = self.fit_like(&second, &first, span)?.scalars().into_iter();
        Ok(first.map(&mut |id| others.next().map_or(id, |other| join(self, id, other))))
    }

    pub(super) fn scalar(&mut self, expr: &'a Expr<'a>, sort: Sort, scope: Scope) -> Checked<Id> {
        let value = self.value(expr, scope)?;
        self.fit(&value, sort, expr.span)
    }

    /// A whole number that is written out also serves as a float.
    pub(super) fn fit(&mut self, value: &Value, sort: Sort, span: Span) -> Checked<Id> {
        if let Value::Scalar(id) = *value {
            match self.system.terms[id].clone() {
                (_, own) if own == sort => return Ok(id),
                (Term::Literal(bits), Sort::Int) if sort == Sort::Float => {
                    return Ok(self.system.add(Term::Literal(bits), sort));
                }
                (Term::Apply(Op::Negate, inner), Sort::Int) if sort == Sort::Float => {
                    let inner = self.fit(&Value::Scalar(inner[0]), sort, span)?;
                    return Ok(self.system.apply(Op::Negate, &[inner]));
                }
                _ => {}
            }
        }
        mistake(span, format!("expected {}, found {}", sort.name(), self.describe(value)))
    }

    pub(super) fn fit_all(&mut self, values: &[(Value, Span)], sort: Sort) -> Checked<Vec<Id>> {
        values.iter().map(|(value, span)| self.fit(value, sort, *span)).collect()
    }

    pub(super) fn fit_like(&mut self, value: &Value, like: &Value, span: Span) -> Checked<Value> {
        match (value, like) {
            (_, Value::Scalar(id)) => {
                self.fit(value, self.system.sort(*id), span).map(Value::Scalar)
            }
            (Value::Tuple(parts), Value::Tuple(likes)) if parts.len() == likes.len() => {
                let parts =
                    parts.iter().zip(likes).map(|(part, like)| self.fit_like(part, like, span));
                parts.collect::<Checked<_>>().map(Value::Tuple)
            }
            _ => mistake(
                span,
                format!("expected {}, found {}", self.describe(like), self.describe(value)),
            ),
        }
    }

    pub(super) fn describe(&self, value: &Value) -> String {
        match value {
            Value::Scalar(id) => self.system.sort(*id).name().into(),
            Value::Tuple(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.describe(part)).collect();
                format!("({})", parts.join(" * "))
            }
        }
    }
}
