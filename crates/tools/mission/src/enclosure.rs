//! Intervals that remember how they depend on the start. Plain ones widen at every step of a
//! controller that in truth draws its starts together; these widen only by the second order.

use std::ops::{Add, Div, Mul, Sub};

use crate::number::Number;

/// The relative error allowed for the few roundings in one operation.
const ROUNDING: f64 = 8.0 * f64::EPSILON;
/// And for a function of the mathematical library, whose values here are at most 1 or well rounded.
const LIBRARY: f64 = 1e-14;
/// It covers underflow.
const LEAST_ERROR: f64 = 1e-150;

/// For each start (a, b) in the square from -1 to 1, the value is within `error` of
/// `centre + slopes · (a, b)`. If anything is not finite, it may be any value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Enclosure {
    centre: f64,
    slopes: [f64; 2],
    error: f64,
}

impl Enclosure {
    /// The start's coordinate along one axis.
    pub fn axis(axis: usize, low: f64, high: f64) -> Self {
        let mut slopes = [0.0; 2];
        slopes[axis] = (high - low) / 2.0;
        Self::rounded((low + high) / 2.0, slopes, 0.0, low.abs() + high.abs())
    }

    fn between(low: f64, high: f64) -> Self {
        Self::rounded((low + high) / 2.0, [0.0; 2], (high - low) / 2.0, low.abs() + high.abs())
    }

    /// `size` bounds the terms from which the rest was computed.
    fn rounded(centre: f64, slopes: [f64; 2], error: f64, size: f64) -> Self {
        Self { centre, slopes, error: error + (size + error) * ROUNDING + LEAST_ERROR }
    }

    fn spread(self) -> f64 {
        self.slopes[0].abs() + self.slopes[1].abs()
    }

    fn radius(self) -> f64 {
        self.spread() + self.error
    }

    fn size(self) -> f64 {
        self.centre.abs() + self.radius()
    }

    fn is(self, value: f64) -> bool {
        self.centre == value && self.radius() == 0.0
    }

    /// A function by its tangent at the centre, or by its `range` if that is tighter. `bend` bounds
    /// its second derivative.
    fn through(self, value: f64, slope: f64, bend: f64, [low, high]: [f64; 2]) -> Self {
        let size = value.abs() + slope.abs() * self.size();
        let error = slope.abs() * self.error + bend * self.radius().powi(2) / 2.0;
        if error < (high - low) / 2.0 {
            Self::rounded(value, self.slopes.map(|it| it * slope), error + size * LIBRARY, size)
        } else {
            Self::between(low - low.abs() * LIBRARY, high + high.abs() * LIBRARY)
        }
    }

    /// The least and the greatest distance from zero.
    fn magnitudes(self) -> [f64; 2] {
        let [low, high] = self.range();
        [low.max(-high).max(0.0), high.max(-low)]
    }

    /// The normal distribution loses relative precision far out in its tails.
    fn with_tail_error(self) -> Self {
        Self { error: self.error + LIBRARY, ..self }
    }
}

impl From<f64> for Enclosure {
    fn from(centre: f64) -> Self {
        Self { centre, slopes: [0.0; 2], error: 0.0 }
    }
}

impl Add for Enclosure {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if self.is(0.0) || other.is(0.0) {
            return if self.is(0.0) { other } else { self };
        }
        let slopes = [0, 1].map(|axis| self.slopes[axis] + other.slopes[axis]);
        let error = self.error + other.error;
        Self::rounded(self.centre + other.centre, slopes, error, self.size() + other.size())
    }
}

impl Sub for Enclosure {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(Self { centre: -other.centre, slopes: other.slopes.map(|it| -it), ..other })
    }
}

impl Mul for Enclosure {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if self.is(0.0) || other.is(1.0) {
            return self;
        }
        if other.is(0.0) || self.is(1.0) {
            return other;
        }
        let (a, b) = (self.centre, other.centre);
        let slopes = [0, 1].map(|axis| a * other.slopes[axis] + b * self.slopes[axis]);
        let error = a.abs() * other.error + b.abs() * self.error + self.radius() * other.radius();
        Self::rounded(a * b, slopes, error, self.size() * other.size())
    }
}

impl Div for Enclosure {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let ([low, high], [least, _], at) = (other.range(), other.magnitudes(), other.centre);
        if least == 0.0 {
            return Self { error: f64::INFINITY, ..self };
        }
        let bend = 2.0 / least.powi(3);
        self * other.through(at.recip(), -(at * at).recip(), bend, [high.recip(), low.recip()])
    }
}

impl Number for Enclosure {
    const IS_POINT: bool = false;

    fn range(self) -> [f64; 2] {
        let reach = self.radius() * (1.0 + ROUNDING);
        match self.size() {
            size if !size.is_finite() => [f64::NEG_INFINITY, f64::INFINITY],
            _ if reach == 0.0 => [self.centre; 2],
            _ => [(self.centre - reach).next_down(), (self.centre + reach).next_up()],
        }
    }

    fn centre(self) -> f64 {
        self.centre
    }

    fn max(self, other: Self) -> Self {
        let ([low, high], [a, b], [c, d]) = ((self - other).range(), self.range(), other.range());
        match () {
            () if low >= 0.0 => self,
            () if high <= 0.0 => other,
            () => {
                // It is the lesser side plus something between nothing and the greatest excess.
                let (base, excess) = if high < -low { (other, high) } else { (self, -low) };
                let (near, plain) =
                    (base + Self::between(0.0, excess), Self::between(a.max(c), b.max(d)));
                if near.error < plain.error && near.range()[0] >= a.max(c) { near } else { plain }
            }
        }
    }

    fn min(self, other: Self) -> Self {
        let zero = Self::from(0.0);
        zero - (zero - self).max(zero - other)
    }

    fn positive(self) -> Self {
        match self.range().map(f64::positive) {
            [low, high] if low == high => low.into(),
            _ => Self::between(0.0, 1.0),
        }
    }

    fn sqrt(self) -> Self {
        if self.is(0.0) {
            return self;
        }
        let ([low, high], root) = (self.range().map(|it| it.max(0.0).sqrt()), self.centre.sqrt());
        self.through(root, 0.5 / root, 0.25 / low.powi(3), [low, high])
    }

    fn sin(self) -> Self {
        self.through(self.centre.sin(), self.centre.cos(), 1.0, [-1.0, 1.0])
    }

    fn cos(self) -> Self {
        self.through(self.centre.cos(), -self.centre.sin(), 1.0, [-1.0, 1.0])
    }

    fn cdf(self) -> Self {
        let steepest = self.magnitudes()[0].max(1.0);
        let (at, bend) = (self.centre, steepest * steepest.pdf());
        self.through(at.cdf(), at.pdf(), bend, self.range().map(f64::cdf)).with_tail_error()
    }

    fn pdf(self) -> Self {
        let ([least, most], at) = (self.magnitudes(), self.centre);
        let bend = (most * most).max(1.0) * least.pdf();
        self.through(at.pdf(), -at * at.pdf(), bend, [most.pdf(), least.pdf()]).with_tail_error()
    }
}
