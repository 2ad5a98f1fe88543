//! The functions of the language.

use safety_vision::{Region, Threshold};

use super::arguments::{Arguments, Parameter};
use super::value::{COMPONENTS, FREQ, HISTOGRAM, PATCH, PICTURE, SET, Scalar, Value};
use super::{Checked, Checker};
use crate::ast::{Expr, Name};
use crate::code::{Draw, Needs, Num, Op, Ref, Set, Step};

const MAX_DRAWS: usize = 1_000_000;

type Function<'a> = fn(&mut Checker<'a>, &Name<'a>, Arguments<'_, 'a>) -> Checked<Value>;

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let functions: [(&str, Function<'a>); _] = [
            ("luma", Self::luma),
            ("Bayer2Mono", Self::luma),
            ("shrink", Self::shrink),
            ("histogram", Self::histogram),
            ("freqFilter", Self::freq_filter),
            ("connectedComponents", Self::components),
            ("patch", Self::patch),
            ("change", Self::change),
            ("streak", Self::streak),
            ("previous", Self::previous),
            ("quantile", Self::quantile),
            ("randomSet", Self::random_set),
            ("size", Self::size),
            ("abs", Self::abs),
            ("sum", |checker, name, arguments| checker.combine(Op::Add, name, arguments)),
            ("minimum", |checker, name, arguments| checker.combine(Op::Min, name, arguments)),
            ("maximum", |checker, name, arguments| checker.combine(Op::Max, name, arguments)),
        ];
        self.choose("function", name, functions)?(self, name, arguments)
    }

    pub(super) fn method(
        &mut self,
        owner: &Expr<'a>,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let image = self.image(owner)?;
        self.choose("method", name, [("get", ())])?;
        let index = self.only(name, arguments, "index")?;
        Ok(Value::whole(Num::Pixel(image, Box::new(self.scalar(index, Scalar::Whole)?))))
    }

    fn luma(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let source = self.only(name, arguments, "source")?;
        let at = self.kernel(name, |checker| match checker.expr(source)? {
            Value::Picture { right } => {
                checker.needs.right_eye = right;
                Ok(Step::Luma { right_eye: right })
            }
            other => Err(checker.mismatch(source.span, PICTURE, &other)),
        });
        at.map(Value::Image)
    }

    fn shrink(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let [source, size] = self.bind(name, arguments, ["source", "size"])?;
        let size = self.whole(size, 1..=1 << 16)?;
        self.measure(source, |source| Step::Shrink { source, size }).map(Value::Image)
    }

    fn histogram(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let [source, bins] = self.bind(name, arguments, ["source", "bins"])?;
        let bins = self.whole(bins, 1..=256)?;
        self.measure(source, |source| Step::Histogram { source, bins }).map(Value::Histogram)
    }

    fn freq_filter(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let [image, filter, cutoff] = self.bind(name, arguments, ["image", "filter", "cutoff"])?;
        if filter.given.is_some() {
            self.word(filter, [("Butter", ())])?;
        }
        let cutoff = self.real_or(cutoff, 0.1, 1e-6..=1.0)? as f32;
        Ok(Value::Record(&FREQ, self.measure(image, |source| Step::HighPass { source, cutoff })?))
    }

    fn components(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let [pixels, exp, range] = self.bind(name, arguments, ["pixels", "exp", "range"])?;
        let tone = self.whole(range, 0..=255)? as u8;
        let sides = [("lessThan", Threshold::Below(tone)), ("moreThan", Threshold::Above(tone))];
        let threshold = self.word(exp, sides)?;
        let at = self.measure(pixels, |source| Step::Components { source, threshold })?;
        Ok(Value::Record(&COMPONENTS, at))
    }

    fn patch(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let [source, left, top, right, bottom] =
            self.bind(name, arguments, ["source", "left", "top", "right", "bottom"])?;
        let mut edge = |edge, default| self.real_or(edge, default, 0.0..=1.0);
        let region = Region {
            left: edge(left, 0.0)?,
            top: edge(top, 0.0)?,
            right: edge(right, 1.0)?,
            bottom: edge(bottom, 1.0)?,
        };
        if region.left >= region.right || region.top >= region.bottom {
            return Err(self.error(name.span, "this patch is empty"));
        }
        Ok(Value::Record(&PATCH, self.measure(source, |source| Step::Patch { source, region })?))
    }

    fn change(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let [source, reference] = self.bind(name, arguments, ["source", "reference"])?;
        let (source, reference) = (self.required(source)?, self.required(reference)?);
        let at = self.kernel(name, |checker| {
            Ok(Step::Change {
                source: checker.image(source)?,
                reference: checker.image(reference)?,
            })
        })?;
        Ok(Value::Scalar(Scalar::Real, Num::Field(at, 0)))
    }

    fn streak(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let condition = self.only(name, arguments, "condition")?;
        let at = self
            .kernel(name, |checker| checker.scalar(condition, Scalar::Truth).map(Step::Streak))?;
        Ok(Value::whole(Num::Field(at, 0)))
    }

    fn previous(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let inner = self.only(name, arguments, "value")?;
        self.age += 1;
        let value = self.expr(inner);
        self.age -= 1;
        match value? {
            Value::Stereo | Value::Eye { .. } | Value::Picture { .. } => {
                Err(self.error(inner.span, "a camera has no history, but its `luma` has"))
            }
            value => Ok(value),
        }
    }

    fn quantile(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let [source, share] = self.bind(name, arguments, ["source", "share"])?;
        let (source, share) = (self.required(source)?, self.real(share, 0.0..=1.0)?);
        match self.expr(source)? {
            Value::Histogram(at) => {
                self.charge(name.span, self.bins(at));
                Ok(Value::whole(Num::Quantile(at, share)))
            }
            other => Err(self.mismatch(source.span, HISTOGRAM, &other)),
        }
    }

    fn random_set(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let [n, min, max, image] = self.bind(name, arguments, ["n", "min", "max", "image"])?;
        let count = self.whole(n, 1..=MAX_DRAWS)?;
        let image = image.given.map(|image| self.image(image)).transpose()?;
        let min =
            min.given.map_or(Ok(Num::Constant(0.0)), |min| self.scalar(min, Scalar::Whole))?;
        let max = match (max.given, image) {
            (None, Some(image)) => Num::pixel_count(image),
            _ => self.required(max).and_then(|max| self.scalar(max, Scalar::Whole))?,
        };
        Ok(Value::Set(Set::Random(Draw { count, min, max }), count))
    }

    fn size(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let of = self.only(name, arguments, "of")?;
        Ok(Value::whole(match self.expr(of)? {
            Value::Histogram(at) => Num::Constant(self.bins(at) as f64),
            Value::Image(at) | Value::Pixels(at) => Num::pixel_count(at),
            Value::Set(set, len) => {
                self.charge(of.span, len);
                Num::Count(Box::new(set))
            }
            other => return Err(self.mismatch(of.span, SET, &other)),
        }))
    }

    fn abs(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let (kind, value) = self.only(name, arguments, "of").and_then(|of| self.number(of))?;
        Ok(Value::Scalar(kind, Num::binary(Op::Distance, value, Num::Constant(0.0))))
    }

    /// Applies `op` to the elements of one set, or to several numbers.
    fn combine(&mut self, op: Op, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        if arguments.len() < 2 {
            let (set, _) = self.only(name, arguments, "of").and_then(|of| self.set(of))?;
            return Ok(Value::whole(Num::Fold(op, (op == Op::Add).then_some(0.0), Box::new(set))));
        }
        let (kind, number) = self.combine_numbers(op, arguments)?;
        Ok(Value::Scalar(kind, number))
    }

    fn combine_numbers(&mut self, op: Op, arguments: Arguments<'_, 'a>) -> Checked<(Scalar, Num)> {
        if let [one] = arguments {
            return self.number(&one.value);
        }
        // Halving keeps the tree shallow, however many there are.
        let (left, right) = arguments.split_at(arguments.len() / 2);
        let (left, right) = (self.combine_numbers(op, left)?, self.combine_numbers(op, right)?);
        Ok((left.0.with(right.0), Num::binary(op, left.1, right.1)))
    }

    /// A kernel of one image.
    fn measure(
        &mut self,
        source: Parameter<'_, 'a>,
        step: impl FnOnce(Ref) -> Step,
    ) -> Checked<Ref> {
        let image = self.required(source)?;
        self.kernel(&source.function, |checker| checker.image(image).map(step))
    }

    /// Checks a step, which runs once on each new frame wherever its call stands, and reads its result.
    fn kernel(
        &mut self,
        name: &Name,
        step: impl FnOnce(&mut Self) -> Checked<Step>,
    ) -> Checked<Ref> {
        let outer = (self.age, self.first_local, self.repeats, self.needs);
        (self.age, self.first_local, self.repeats, self.needs) =
            (0, self.code.locals, 1, Needs::default());
        let at = step(self).and_then(|step| self.step(name.span, self.needs, step));
        (self.age, self.first_local, self.repeats, self.needs) = outer;
        self.read(name.span, at?)
    }
}
