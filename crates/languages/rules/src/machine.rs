//! Executes a rule's statements over the results of the steps.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow::{self, Break, Continue};

use safety_vision::Gray;

use crate::code::{Action, Arm, Draw, Fields, Num, Ref, Set};

/// What a step gave on one frame. Each kind of step uses only some of the parts.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub image: Gray,
    pub bins: Vec<u32>,
    pub fields: Fields,
    pub items: Vec<Fields>,
}

impl Output {
    pub fn make_room_for(&mut self, other: &Self) {
        if (self.image.size(), self.bins.len()) != (other.image.size(), other.bins.len()) {
            *self = other.clone();
        }
        self.items.clear();
        self.items.reserve_exact(other.items.capacity());
    }
}

/// A state, the value that led to it, and the nearest limit.
type Outcome = (usize, f64, f64);

/// Stands for the worst state, whichever that is.
const WORST: usize = usize::MAX;
const UNDEFINED: Outcome = (WORST, f64::NAN, 0.0);

pub struct Machine<'a> {
    /// For each step, its outputs from the newest to the oldest that is ever read.
    pub outputs: &'a [Vec<Output>],
    pub locals: &'a [Cell<f64>],
    /// A stack of the sets that are being ranked.
    pub ranked: &'a RefCell<Vec<f64>>,
    pub states: usize,
}

impl Machine<'_> {
    /// The state, value and limit of the first `case` or `yield` that `body` reaches.
    pub fn judge(&self, body: &[Action]) -> [f64; 3] {
        let (state, value, limit) = self.run(body).break_value().unwrap_or(UNDEFINED);
        [state.min(self.states - 1) as f64, value, limit]
    }

    pub fn output(&self, at: Ref) -> &Output {
        &self.outputs[at.step][at.age]
    }

    fn run(&self, body: &[Action]) -> ControlFlow<Outcome> {
        body.iter().try_for_each(|action| self.act(action))
    }

    fn act(&self, action: &Action) -> ControlFlow<Outcome> {
        match action {
            Action::Assign { local, value } => self.locals[*local].set(self.number(value)),
            Action::ForEach { local, set, body } => self.each(set, &mut |element| {
                self.locals[*local].set(element);
                self.run(body)
            })?,
            Action::CountChanges { counter, places, images } => {
                let [a, b] = images.map(|image| self.output(image).image.pixels());
                let len = a.len().min(b.len());
                if self.number(&places.max) > len as f64 && self.draw(places)?.any(|at| at >= len) {
                    return Break(UNDEFINED);
                }
                // With no early exit, the reads wait for memory side by side.
                let count = self.draw(places)?.filter(|&at| a.get(at) != b.get(at)).count();
                self.locals[*counter].update(|sum| sum + count as f64);
            }
            Action::If { condition, then, otherwise } => {
                self.run(if self.holds(condition)? { then } else { otherwise })?;
            }
            Action::Case { value, arms } => return Break(classify(self.number(value), arms)),
            Action::Yield(state) => {
                let state = self.number(state);
                return Break(if state.is_nan() {
                    UNDEFINED
                } else {
                    (state as usize, state, 0.0)
                });
            }
        }
        Continue(())
    }

    fn holds(&self, condition: &Num) -> ControlFlow<Outcome, bool> {
        let truth = self.number(condition);
        if truth.is_nan() { Break(UNDEFINED) } else { Continue(truth != 0.0) }
    }

    pub fn number(&self, number: &Num) -> f64 {
        match number {
            Num::Constant(value) => *value,
            Num::Local(local) => self.locals[*local].get(),
            Num::Field(at, index) => self.output(*at).fields[*index],
            Num::Item(at, local, field) => self.item(*at, self.locals[*local].get(), *field),
            Num::Width(at) => self.output(*at).image.size().0 as f64,
            Num::Height(at) => self.output(*at).image.size().1 as f64,
            Num::Pixel(at, index) => {
                let index = self.number(index);
                let pixel = self.output(*at).image.pixels().get(index as usize);
                pixel.filter(|_| index >= 0.0).map_or(f64::NAN, |&tone| tone.into())
            }
            Num::Quantile(at, share) => quantile(&self.output(*at).bins, *share),
            Num::Entropy(at) => entropy(&self.output(*at).bins),
            Num::Rank(set, share) => self.rank(set, *share),
            Num::Binary(op, sides) => op.apply(self.number(&sides[0]), self.number(&sides[1])),
            Num::Count(set) => self.fold(set, Some(0.0), |count, _| count + 1.0),
            Num::Mean(set) => {
                let count = Cell::new(0.0);
                let add = |sum, element| {
                    count.update(|count| count + 1.0);
                    sum + element
                };
                self.fold(set, Some(0.0), add) / count.get()
            }
            Num::Fold(op, start, set) => self.fold(set, *start, |a, b| op.apply(a, b)),
        }
    }

    fn item(&self, at: Ref, index: f64, field: usize) -> f64 {
        self.output(at).items.get(index as usize).map_or(f64::NAN, |item| item[field])
    }

    fn rank(&self, set: &Set, share: f64) -> f64 {
        let start = self.ranked.borrow().len();
        let flow = self.each(set, &mut |element| {
            self.ranked.borrow_mut().push(element);
            if element.is_nan() { Break(UNDEFINED) } else { Continue(()) }
        });
        let mut ranked = self.ranked.borrow_mut();
        let own = &mut ranked[start..];
        let place = ((share * own.len() as f64).ceil() as usize).saturating_sub(1);
        let found = (flow.is_continue() && place < own.len())
            .then(|| *own.select_nth_unstable_by(place, f64::total_cmp).1);
        ranked.truncate(start);
        found.unwrap_or(f64::NAN)
    }

    fn fold(&self, set: &Set, mut result: Option<f64>, combine: impl Fn(f64, f64) -> f64) -> f64 {
        let flow = self.each(set, &mut |element| {
            result = Some(result.map_or(element, |result| combine(result, element)));
            Continue(())
        });
        result.filter(|_| flow.is_continue()).unwrap_or(f64::NAN)
    }

    fn each(
        &self,
        set: &Set,
        visit: &mut dyn FnMut(f64) -> ControlFlow<Outcome>,
    ) -> ControlFlow<Outcome> {
        match set {
            Set::Bins(at) => self.output(*at).bins.iter().try_for_each(|&size| visit(size.into())),
            Set::Random(draw) => self.draw(draw)?.try_for_each(|element| visit(element as f64)),
            Set::Items(at) => {
                (0..self.output(*at).items.len()).try_for_each(|index| visit(index as f64))
            }
            Set::Field { of, at, field } => {
                self.each(of, &mut |index| visit(self.item(*at, index, *field)))
            }
            Set::Subset { local, of, condition } => self.each(of, &mut |element| {
                self.locals[*local].set(element);
                if self.holds(condition)? { visit(element) } else { Continue(()) }
            }),
        }
    }

    /// The same numbers on every frame and machine: SplitMix64 from seed 0, scaled to the range.
    fn draw(&self, draw: &Draw) -> ControlFlow<Outcome, impl Iterator<Item = usize> + use<>> {
        let (min, max) = (self.number(&draw.min), self.number(&draw.max));
        if !(0.0 <= min && min < max && max <= f64::from(u32::MAX)) {
            return Break(UNDEFINED);
        }
        let (min, span) = (min as u64, (max - min) as u64);
        let scale = move |index| (min + (((scramble(index) >> 32) * span) >> 32)) as usize;
        Continue((1..draw.count as u64 + 1).map(scale))
    }
}

/// SplitMix64's number at `index`.
pub fn scramble(index: u64) -> u64 {
    let z = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

fn classify(value: f64, arms: &[Arm]) -> Outcome {
    let arm = arms.iter().find(|arm| arm.holds(value) && !value.is_nan());
    let nearest = |of_ok: bool| {
        let arms = arms.iter().filter(|arm| (arm.state == 0) == of_ok);
        let distance = |bound: &f64| (bound - value).abs();
        arms.flat_map(Arm::finite_bounds).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    // An `else yield ok` is bounded by the other intervals.
    let limit = nearest(true).or_else(|| nearest(false)).unwrap_or(0.0);
    (arm.map_or(WORST, |arm| arm.state), value, limit)
}

/// The lowest tone of the bin in which `share` of the pixels is reached.
fn quantile(bins: &[u32], share: f64) -> f64 {
    let wanted = (share * f64::from(bins.iter().sum::<u32>())).max(1.0);
    let mut seen = 0;
    let bin = bins.iter().position(|size| {
        seen += size;
        f64::from(seen) >= wanted
    });
    bin.map_or(f64::NAN, |bin| (bin * 256).div_ceil(bins.len()) as f64)
}

/// Shannon's, in bits.
fn entropy(bins: &[u32]) -> f64 {
    let total = f64::from(bins.iter().sum::<u32>());
    let shares = bins.iter().filter(|&&size| size > 0).map(|&size| f64::from(size) / total);
    shares.map(|share| share * share.recip().log2()).sum()
}
