//! Checks what stands outside the rules.

use safety_syntax::Token;
use safety_vision::{Decoder, Gray};

use super::value::{Scalar, TYPES, Value};
use super::{Checked, Checker, Reader, Reported, Role};
use crate::ast::{Declaration, Expr, Name, Timing, Type};
use crate::code::{Num, Rule, Size, Step, Subject, Test};
use crate::stock;

/// The pictures of all tests stay in memory.
const MAX_STORED: usize = 64;
const MAX_STORED_PIXELS: usize = 1 << 26;
const MAX_STATES: usize = 16;

impl<'a> Checker<'a> {
    pub(super) fn input(
        &mut self,
        ty: &Type<'a>,
        name: &Name<'a>,
        timing: Option<&Timing>,
    ) -> Checked<()> {
        let second = !self.inputs.is_empty();
        let kinds = [("Camera", Value::Eye { right: second }), ("StereoCamera", Value::Stereo)];
        let mut camera = self.choose("input type", &ty.name, kinds);
        let eyes = if matches!(camera, Ok(Value::Stereo)) { 2 } else { 1 };
        if self.inputs.len() + eyes > 2 {
            camera = Err(self.error(
                name.span,
                "a rule file has at most two eyes; give further cameras their own",
            ));
        } else if second && !self.code.steps.is_empty() {
            self.error(name.span, "the inputs come before everything that reads them");
        }
        let size = self.declared_size(ty).unwrap_or_default();
        self.inputs.extend([size; 2].into_iter().take(eyes));
        self.code.stereo = self.inputs.len() > 1;
        let subjects = (self.inputs.len() - eyes..self.inputs.len().min(2)).map(Subject::Eye);
        self.code.sizes.extend(subjects.filter_map(|eye| Some((eye, size?))));
        if let Some(Timing { span, seconds }) = timing
            && self.code.period.replace(*seconds).is_some_and(|other| other != *seconds)
        {
            self.error(*span, "inputs are judged in pairs, so they must have the same rate");
        }
        self.define(name, Role::Constant, camera)
    }

    fn declared_size(&mut self, ty: &Type<'a>) -> Checked<Option<Size>> {
        if ty.arguments.is_empty() {
            return Ok(None);
        }
        let [width, height] = self.bind(&ty.name, &ty.arguments, ["width", "height"])?;
        let [width, height] = [width, height].map(|side| self.whole(side, 1..=1 << 27));
        Ok(Some((width?, height?)))
    }

    /// The first state is `bad` to the suite, the last is `ok`, and those between are `warn`.
    pub(super) fn states(&mut self, states: &[Name<'a>]) -> Checked<()> {
        let mut names: Vec<&str> = states.iter().rev().map(|state| state.text).collect();
        // What is undefined needs a state that stops.
        names.extend(matches!(states[0].text, "warn" | "ok").then_some("bad"));
        let misplaced = states.iter().rev().enumerate().find(|&(rank, state)| {
            let usual = [("ok", rank == 0), ("warn", rank > 0), ("bad", rank + 1 == states.len())];
            usual.contains(&(state.text, false))
                || names[..rank.min(MAX_STATES)].contains(&state.text)
        });
        let (span, message) = match misplaced {
            _ if !self.rules.is_empty() => {
                (states[0].span, "the states come before the rules".into())
            }
            Some((_, state)) => (
                state.span,
                "the order is from worst to best, each once, as in `bad > warn > ok`".into(),
            ),
            None if (2..=MAX_STATES).contains(&names.len()) => {
                self.code.states = names.into_iter().map(Into::into).collect();
                return Ok(());
            }
            None => (states[0].span, format!("there are from 2 to {MAX_STATES} states")),
        };
        self.excused.extend(names);
        Err(self.error(span, message))
    }

    /// Rules reach no code but the library's.
    pub(super) fn external(&mut self, is_type: bool, name: &Name<'a>) -> Checked<()> {
        let inputs = [("Camera", ""), ("StereoCamera", "")];
        match is_type {
            true => self.choose("type", name, TYPES.into_iter().chain(inputs)).map(drop),
            false => self.function(name).map(drop),
        }
    }

    pub(super) fn global(&mut self, declaration: &Declaration<'a>) -> Checked<()> {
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
    pub(super) fn initial_value(
        &mut self,
        Declaration { ty, value, .. }: &Declaration<'a>,
    ) -> Checked<Value> {
        let (wanted, found) = (self.choose("type", &ty.name, TYPES), self.expr(value));
        let found = self.convert(value.span, found?, wanted?)?;
        if let Value::Image(at) = found {
            if let Some(size) = self.declared_size(ty)? {
                let known = *self.sizes[at.step].get_or_insert(size);
                if known != size {
                    let message =
                        format!("this image is {}x{}, not {}x{}", known.0, known.1, size.0, size.1);
                    self.error(value.span, message);
                }
                self.code.sizes.push((Subject::Image(at), size));
            }
        } else if let Some(extra) = ty.arguments.first() {
            return Err(self.error(extra.value.span, "only an image has a size"));
        }
        Ok(found)
    }

    pub(super) fn test(
        &mut self,
        names: &[Token],
        condition: &Expr<'a>,
        read: Reader,
    ) -> Checked<()> {
        let checked = self.scalar(condition, Scalar::Truth);
        let mut pictures: Vec<Gray> = Vec::new();
        for name in names {
            let stored = self.code.tests.iter().flat_map(|test| &test.pictures).chain(&pictures);
            let pixels: usize = stored.clone().map(|picture| picture.pixels().len()).sum();
            if stored.count() == MAX_STORED || pixels > MAX_STORED_PIXELS {
                let message = format!(
                    "the tests hold at most {MAX_STORED} pictures and {MAX_STORED_PIXELS} pixels"
                );
                return Err(self.error(name.span, message));
            }
            pictures.push(self.picture(name, read)?);
        }
        let (eyes, frames) = (1 + usize::from(self.code.stereo), self.needs.history + 1);
        if !names.len().is_multiple_of(eyes) {
            return Err(self.error(names[0].span, "the pictures of a stereo camera come in pairs"));
        } else if names.len() < eyes * frames {
            return Err(self.error(condition.span, format!("this needs {frames} frames")));
        }
        self.code.tests.push(Test { span: condition.span, pictures, condition: checked? });
        Ok(())
    }

    fn picture(&mut self, name: &Token, read: Reader) -> Checked<Gray> {
        let text = name.unquoted();
        if text.starts_with(stock::PREFIX) {
            return self
                .choose("picture", &Token { text, ..*name }, stock::PICTURES)
                .map(stock::draw);
        }
        let (mut decoder, mut gray) = (Decoder::default(), Gray::default());
        let decoded = read(text)
            .and_then(|bytes| decoder.decode("", &bytes).map_err(|error| error.to_string()));
        gray.set_luma(
            decoded.map_err(|why| self.error(name.span, format!("cannot read {text}: {why}")))?,
        );
        Ok(gray)
    }

    /// Reports the rules that the outputs name, or all if there is no output.
    pub(super) fn select(&mut self, outputs: &[&Name]) {
        let rules = std::mem::take(&mut self.rules);
        for name in outputs {
            match self.choose("rule", name, rules.iter().map(|rule| (rule.name.as_str(), rule))) {
                Ok(_) if self.code.rules.iter().any(|rule| rule.name == name.text) => {
                    self.error(name.span, format!("`{}` is already an output", name.text));
                }
                Ok(rule) => self.code.rules.push(Rule::clone(rule)),
                Err(Reported) => {}
            }
        }
        if outputs.is_empty() {
            self.code.rules = rules;
        }
    }
}
