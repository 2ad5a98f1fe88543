//! The functions of the language. Those that measure images are in `measurements`.

use super::arguments::Arguments;
use super::value::{Element, Scalar, Value};
use super::{Checked, Checker};
use crate::ast::{Expr, Name};
use crate::code::{Draw, Num, Op, Set, Step};

const MAX_DRAWS: usize = 1_000_000;

type Function<'a> = fn(&mut Checker<'a>, &Name<'a>, Arguments<'_, 'a>) -> Checked<Value>;

impl<'a> Checker<'a> {
    pub(super) fn function(&mut self, name: &Name<'a>) -> Checked<Function<'a>> {
        let functions: [(&str, Function<'a>); _] = [
            ("luma", Self::luma),
            ("Bayer2Mono", Self::luma),
            ("shrink", Self::shrink),
            ("histogram", Self::histogram),
            ("entropy", Self::entropy),
            ("freqFilter", Self::freq_filter),
            ("connectedComponents", Self::components),
            ("patch", Self::patch),
            ("tiles", Self::tiles),
            ("noise", Self::noise),
            ("change", Self::change),
            ("staleRows", Self::change),
            ("opticalFlow", Self::matches),
            ("disparity", Self::matches),
            ("points3D", Self::points),
            ("streak", Self::streak),
            ("count", Self::count),
            ("previous", Self::previous),
            ("quantile", Self::quantile),
            ("median", Self::median),
            ("mean", Self::mean),
            ("randomSet", Self::random_set),
            ("size", Self::size),
            ("abs", |checker, name, arguments| checker.unary(Op::Distance, 0.0, name, arguments)),
            ("sqrt", |checker, name, arguments| checker.unary(Op::Power, 0.5, name, arguments)),
            ("log2", |checker, name, arguments| checker.unary(Op::Log, 2.0, name, arguments)),
            ("sum", |checker, name, arguments| checker.combine(Op::Add, name, arguments)),
            ("minimum", |checker, name, arguments| checker.combine(Op::Min, name, arguments)),
            ("maximum", |checker, name, arguments| checker.combine(Op::Max, name, arguments)),
        ];
        self.choose("function", name, functions)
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
        Ok(Value::Set(Set::Random(Draw { count, min, max }), count, Element::Number(Scalar::Whole)))
    }

    fn count(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let [condition, frames] = self.bind(name, arguments, ["condition", "frames"])?;
        let frames = frames.given.map(|_| self.whole(frames, 1..=64)).transpose()?;
        let condition = self.required(condition)?;
        let at = self.kernel(name, |checker| {
            Ok(Step::Count(checker.scalar(condition, Scalar::Truth)?, frames))
        })?;
        Ok(Value::whole(Num::Field(at, 0)))
    }

    fn quantile(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let [source, share] = self.bind(name, arguments, ["source", "share"])?;
        let (source, share) = (self.required(source)?, self.real(share, 0.0..=1.0)?);
        self.rank(source, share)
    }

    fn median(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        self.only(name, arguments, "of").and_then(|of| self.rank(of, 0.5))
    }

    fn rank(&mut self, source: &Expr<'a>, share: f64) -> Checked<Value> {
        let value = self.expr(source)?;
        if let Value::Histogram(at) = value {
            self.charge(source.span, self.bins(at));
            return Ok(Value::whole(Num::Quantile(at, share)));
        }
        let (set, len, kind) = self.numbers(source.span, value)?;
        self.code.ranked += len;
        Ok(Value::Scalar(kind, Num::Rank(Box::new(set), share)))
    }

    fn mean(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let of = self.only(name, arguments, "of")?;
        let (set, ..) = self.expr(of).and_then(|value| self.numbers(of.span, value))?;
        Ok(Value::Scalar(Scalar::Real, Num::Mean(Box::new(set))))
    }

    fn size(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        let of = self.only(name, arguments, "of")?;
        Ok(Value::whole(match self.expr(of)? {
            Value::Histogram(at) => Num::Constant(self.bins(at) as f64),
            Value::Image(at) | Value::Pixels(at) => Num::pixel_count(at),
            other => Num::Count(Box::new(self.set(of.span, other)?.0)),
        }))
    }

    /// Applies `op` to one number and `constant`.
    fn unary(
        &mut self,
        op: Op,
        constant: f64,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let (kind, value) = self.only(name, arguments, "of").and_then(|of| self.number(of))?;
        let kind = if op == Op::Distance { kind } else { Scalar::Real };
        Ok(Value::Scalar(kind, Num::binary(op, value, Num::Constant(constant))))
    }

    /// Applies `op` to the elements of one set, or to several numbers or states.
    fn combine(&mut self, op: Op, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        if arguments.len() > 1 {
            return self.combine_several(op, arguments);
        }
        let of = self.only(name, arguments, "of")?;
        let (set, _, kind) = self.expr(of).and_then(|value| self.numbers(of.span, value))?;
        Ok(Value::Scalar(kind, Num::Fold(op, (op == Op::Add).then_some(0.0), Box::new(set))))
    }

    fn combine_several(&mut self, op: Op, arguments: Arguments<'_, 'a>) -> Checked<Value> {
        if let [one] = arguments {
            return self.expr(&one.value);
        }
        // Halving keeps the tree shallow, however many there are.
        let halves: [_; 2] = arguments.split_at(arguments.len() / 2).into();
        let halves = halves.map(|half| (half[0].value.span, self.combine_several(op, half)));
        let (left, right) = self.operands(halves, op != Op::Add)?;
        Ok(Value::Scalar(left.0.with(right.0), Num::binary(op, left.1, right.1)))
    }
}
