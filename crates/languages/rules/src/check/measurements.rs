//! The functions that measure images, and the sizes of the images that they take and give.

use safety_syntax::Span;
use safety_vision::{Region, Shrinker, Threshold};

use super::arguments::{Arguments, Parameter};
use super::value::*;
use super::{Checked, Checker};
use crate::ast::Name;
use crate::code::{Needs, Num, Ref, Size, Step};

impl<'a> Checker<'a> {
    pub(super) fn luma(&mut self, name: &Name<'a>, arguments: Arguments<'_, 'a>) -> Checked<Value> {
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

    pub(super) fn shrink(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let [source, size] = self.bind(name, arguments, ["source", "size"])?;
        let size = self.whole(size, 1..=1 << 16)?;
        self.measure(source, |source| Step::Shrink { source, size }).map(Value::Image)
    }

    pub(super) fn histogram(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let [source, bins] = self.bind(name, arguments, ["source", "bins"])?;
        let bins = self.whole(bins, 1..=256)?;
        self.measure(source, |source| Step::Histogram { source, bins }).map(Value::Histogram)
    }

    pub(super) fn freq_filter(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let [image, filter, cutoff] = self.bind(name, arguments, ["image", "filter", "cutoff"])?;
        if filter.given.is_some() {
            self.word(filter, [("Butter", ())])?;
        }
        let cutoff = self.real_or(cutoff, 0.1, 1e-6..=1.0)? as f32;
        Ok(Value::Record(&FREQ, self.measure(image, |source| Step::HighPass { source, cutoff })?))
    }

    pub(super) fn components(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let [pixels, exp, range] = self.bind(name, arguments, ["pixels", "exp", "range"])?;
        let tone = self.whole(range, 0..=255)? as u8;
        let sides = [("lessThan", Threshold::Below(tone)), ("moreThan", Threshold::Above(tone))];
        let threshold = self.word(exp, sides)?;
        let at = self.measure(pixels, |source| Step::Components { source, threshold })?;
        Ok(Value::Record(&COMPONENTS, at))
    }

    pub(super) fn patch(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let [source, left, top, right, bottom] =
            self.bind(name, arguments, ["source", "left", "top", "right", "bottom"])?;
        let region = self.region([left, top, right, bottom])?;
        Ok(Value::Record(&PATCH, self.measure(source, |source| Step::Patch { source, region })?))
    }

    pub(super) fn tiles(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let [source, size] = self.bind(name, arguments, ["source", "size"])?;
        let size = self.whole(size, 1..=1 << 16)?;
        Ok(Value::List(&TILES, self.measure(source, |source| Step::Tiles { source, size })?))
    }

    pub(super) fn entropy(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let source = self.only(name, arguments, "source")?;
        let at = match self.expr(source)? {
            Value::Histogram(at) => at,
            Value::Image(Ref { step, age }) | Value::Pixels(Ref { step, age }) => {
                let histogram = Step::Histogram { source: Ref { step, age: 0 }, bins: 256 };
                let at = self.step(name.span, self.code.steps[step].0, histogram)?;
                self.read(name.span, Ref { age: age - self.age, ..at })?
            }
            other => return Err(self.mismatch(source.span, HISTOGRAM, &other)),
        };
        self.charge(name.span, self.bins(at));
        Ok(Value::Scalar(Scalar::Real, Num::Entropy(at)))
    }

    pub(super) fn noise(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let source = self.only(name, arguments, "source")?;
        let at = self.kernel(name, |checker| match checker.expr(source)? {
            Value::Image(at) => Ok(Step::ImageNoise(at)),
            Value::Picture { .. } if !checker.code.stereo => Ok(Step::Noise),
            other => Err(checker.mismatch(source.span, IMAGE, &other)),
        })?;
        Ok(Value::Scalar(Scalar::Real, Num::Field(at, 0)))
    }

    pub(super) fn change(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let images = self.bind(name, arguments, ["source", "reference"])?;
        let at = self.compare(images, |source, reference| match name.text {
            "change" => Step::Change { source, reference },
            _ => Step::StaleRows { source, reference },
        })?;
        Ok(Value::Scalar(Scalar::Real, Num::Field(at, 0)))
    }

    pub(super) fn matches(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let [source, reference, edges @ ..] =
            self.bind(name, arguments, ["source", "reference", "left", "top", "right", "bottom"])?;
        let (region, rectify) = (self.region(edges)?, name.text == "disparity");
        let step = |source, reference| Step::Matches { source, reference, region, rectify };
        Ok(Value::List(&MATCHES, self.compare([source, reference], step)?))
    }

    pub(super) fn points(
        &mut self,
        name: &Name<'a>,
        arguments: Arguments<'_, 'a>,
    ) -> Checked<Value> {
        let [source, focal, baseline] =
            self.bind(name, arguments, ["source", "focal", "baseline"])?;
        let (focal, baseline) = (self.real(focal, 1.0..=1e6)?, self.real(baseline, 1e-6..=1e6)?);
        let source = self.required(source)?;
        let at = self.kernel(name, |checker| {
            let value = checker.expr(source)?;
            if let Value::List(_, matches) = value
                && let Step::Matches { source, .. } = checker.code.steps[matches.step].1
            {
                return Ok(Step::Points {
                    matches,
                    image: Ref { age: 0, ..source },
                    focal,
                    baseline,
                });
            }
            Err(checker.mismatch(source.span, MATCHES.description, &value))
        })?;
        Ok(Value::List(&CLOUD, at))
    }

    /// The size of the image that `step` gives, if that is known. Images that it compares must agree.
    pub(super) fn size_of(&mut self, span: Span, step: &Step) -> Checked<Option<Size>> {
        Ok(match *step {
            Step::Luma { right_eye } => self.inputs.get(usize::from(right_eye)).copied().flatten(),
            Step::Shrink { source, size } => self.sizes[source.step].map(|(width, height)| {
                let factor = Shrinker::factor((width, height), size);
                (width / factor, height / factor)
            }),
            Step::Change { source, reference }
            | Step::StaleRows { source, reference }
            | Step::Matches { source, reference, .. } => {
                if let Some((a, b)) = self.sizes[source.step].zip(self.sizes[reference.step])
                    && a != b
                {
                    let message =
                        format!("this compares a {}x{} image with a {}x{} one", a.0, a.1, b.0, b.1);
                    return Err(self.error(span, message));
                }
                None
            }
            _ => None,
        })
    }

    fn region(&mut self, [left, top, right, bottom]: [Parameter<'_, 'a>; 4]) -> Checked<Region> {
        let (span, mut edge) =
            (left.function.span, |edge, default| self.real_or(edge, default, 0.0..=1.0));
        let region = Region {
            left: edge(left, 0.0)?,
            top: edge(top, 0.0)?,
            right: edge(right, 1.0)?,
            bottom: edge(bottom, 1.0)?,
        };
        if region.left >= region.right || region.top >= region.bottom {
            return Err(self.error(span, "this region is empty"));
        }
        Ok(region)
    }

    /// A kernel of two images.
    fn compare(
        &mut self,
        [source, reference]: [Parameter<'_, 'a>; 2],
        step: impl FnOnce(Ref, Ref) -> Step,
    ) -> Checked<Ref> {
        let images = [self.required(source)?, self.required(reference)?];
        self.kernel(&source.function, |checker| {
            let [source, reference] = images.map(|image| checker.image(image));
            Ok(step(source?, reference?))
        })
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
    pub(super) fn kernel(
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
