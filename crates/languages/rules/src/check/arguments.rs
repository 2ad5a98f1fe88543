//! How a call's arguments find their parameters, and the checks on constant ones.

use std::ops::RangeInclusive;

use super::{Checked, Checker};
use crate::ast::{Argument, Expr, Form, Name};

pub(super) type Arguments<'e, 'a> = &'e [Argument<'a>];

/// One parameter of a call, and what was given for it.
#[derive(Clone, Copy)]
pub(super) struct Parameter<'e, 'a> {
    pub function: Name<'a>,
    name: &'static str,
    pub given: Option<&'e Expr<'a>>,
}

impl<'a> Checker<'a> {
    /// Matches arguments with parameters, by name or else by position.
    pub(super) fn bind<'e, const N: usize>(
        &mut self,
        function: &Name<'a>,
        arguments: Arguments<'e, 'a>,
        names: [&'static str; N],
    ) -> Checked<[Parameter<'e, 'a>; N]> {
        let mut parameters = names.map(|name| Parameter { function: *function, name, given: None });
        for (position, Argument { name, value }) in arguments.iter().enumerate() {
            let index = match name {
                Some(name) => self.choose("parameter", name, names.into_iter().zip(0..))?,
                None => position,
            };
            let Some(parameter) = parameters.get_mut(index) else {
                let message = format!("`{}` takes only `{}`", function.text, names.join("`, `"));
                return Err(self.error(value.span, message));
            };
            if parameter.given.replace(value).is_some() {
                return Err(self.error(value.span, format!("`{}` is given twice", parameter.name)));
            }
        }
        Ok(parameters)
    }

    pub(super) fn only<'e>(
        &mut self,
        function: &Name<'a>,
        arguments: Arguments<'e, 'a>,
        name: &'static str,
    ) -> Checked<&'e Expr<'a>> {
        self.bind(function, arguments, [name]).and_then(|[parameter]| self.required(parameter))
    }

    pub(super) fn required<'e>(&mut self, parameter: Parameter<'e, 'a>) -> Checked<&'e Expr<'a>> {
        let Parameter { function, name, given } = parameter;
        given
            .ok_or_else(|| self.error(function.span, format!("`{}` needs `{name}`", function.text)))
    }

    pub(super) fn real(
        &mut self,
        parameter: Parameter<'_, 'a>,
        range: RangeInclusive<f64>,
    ) -> Checked<f64> {
        let given = self.required(parameter)?;
        let value = self.constant(given)?;
        if !range.contains(&value) {
            let (name, (min, max)) = (parameter.name, range.into_inner());
            return Err(self
                .error(given.span, format!("`{name}` must be from {min} to {max}, not {value}")));
        }
        Ok(value)
    }

    pub(super) fn real_or(
        &mut self,
        parameter: Parameter<'_, 'a>,
        default: f64,
        range: RangeInclusive<f64>,
    ) -> Checked<f64> {
        if parameter.given.is_some() { self.real(parameter, range) } else { Ok(default) }
    }

    pub(super) fn whole(
        &mut self,
        parameter: Parameter<'_, 'a>,
        range: RangeInclusive<usize>,
    ) -> Checked<usize> {
        let value = self.real(parameter, *range.start() as f64..=*range.end() as f64)?;
        if value.fract() != 0.0 {
            let span = self.required(parameter)?.span;
            return Err(self.error(span, format!("`{}` must be a whole number", parameter.name)));
        }
        Ok(value as usize)
    }

    /// A parameter that is one of a few words.
    pub(super) fn word<T, const N: usize>(
        &mut self,
        parameter: Parameter<'_, 'a>,
        words: [(&str, T); N],
    ) -> Checked<T> {
        let given = self.required(parameter)?;
        let Form::Name(word) = &given.form else {
            let words = words.map(|(word, _)| word).join("` or `");
            return Err(self.error(given.span, format!("expected `{words}`")));
        };
        self.choose(parameter.name, word, words)
    }
}
