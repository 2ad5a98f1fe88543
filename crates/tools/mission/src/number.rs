//! What the filter computes with: a float for one start, or an enclosure for many.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::ops::{Add, Div, Mul, Sub};

/// Added to a variance, so that a certain value needs no case of its own.
const LEAST_VARIANCE: f64 = 1e-24;

pub trait Number:
    Copy + From<f64> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// Whether it stands for one value.
    const IS_POINT: bool;
    /// The least and the greatest value that it may have.
    fn range(self) -> [f64; 2];
    fn centre(self) -> f64;
    fn max(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    /// 1 where it is positive, and otherwise 0.
    fn positive(self) -> Self;
    fn sqrt(self) -> Self;
    fn sin(self) -> Self;
    fn cos(self) -> Self;
    /// The standard normal distribution function.
    fn cdf(self) -> Self;
    /// Its density.
    fn pdf(self) -> Self;

    /// The standard deviation for this variance. It is never zero.
    fn deviation(self) -> Self {
        self.max(LEAST_VARIANCE.into()).sqrt()
    }
}

impl Number for f64 {
    const IS_POINT: bool = true;

    fn range(self) -> [f64; 2] {
        [self; 2]
    }

    fn centre(self) -> f64 {
        self
    }

    fn max(self, other: Self) -> Self {
        f64::max(self, other)
    }

    fn min(self, other: Self) -> Self {
        f64::min(self, other)
    }

    fn positive(self) -> Self {
        f64::from(self > 0.0)
    }

    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }

    fn sin(self) -> Self {
        f64::sin(self)
    }

    fn cos(self) -> Self {
        f64::cos(self)
    }

    fn cdf(self) -> Self {
        libm::erfc(-self * FRAC_1_SQRT_2) / 2.0
    }

    fn pdf(self) -> Self {
        (-self * self / 2.0).exp() / TAU.sqrt()
    }
}

pub fn dot<T: Number>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(0.0.into(), |sum, (&a, &b)| sum + a * b)
}
