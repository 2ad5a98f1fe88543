//! Rounding and angles in forms that vectorise.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec2;

/// The nearest whole number from 0 to `most`, which is under 2^22. Unlike a cast, it vectorises.
#[inline(always)]
pub(super) fn whole(value: f32, most: f32) -> u32 {
    /// Floats from here on have no fraction.
    const WHOLE: f32 = (1 << 23) as f32;
    let value = if value > 0.0 { value } else { 0.0 };
    (if value < most { value } else { most } + WHOLE).to_bits() - WHOLE.to_bits()
}

/// `atan2` to within 2e-5 rad, by an odd polynomial on the first octant.
#[inline(always)]
pub(super) fn angle(vector: Vec2) -> f32 {
    let (x, y) = (vector.x.abs(), vector.y.abs());
    let (small, large) = if y > x { (x, y) } else { (y, x) };
    let ratio = small / (large + f32::MIN_POSITIVE);
    let square = ratio * ratio;
    let terms = [-0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
    let octant = ratio * terms.into_iter().fold(0.020_835_1, |sum, term| sum * square + term);
    let quadrant = if y > x { FRAC_PI_2 - octant } else { octant };
    (if vector.x < 0.0 { PI - quadrant } else { quadrant }).copysign(vector.y)
}
