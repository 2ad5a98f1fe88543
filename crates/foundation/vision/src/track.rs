//! The method of Lucas and Kanade: where a window of one image is in another, to a fraction of a
//! pixel and whatever their brightness and contrast.
//!
//! A window's row is one vector of fixed length, so every instruction set adds in the same order.

use fearless_simd::{f32x16, i32x16, prelude::*, u8x16};

use crate::Gray;

const SIDE: usize = 16;
const AREA: f32 = (SIDE * SIDE) as f32;
const ITERATIONS: usize = 5;
/// A step shorter than this, in pixels, is the last.
const SETTLED: f32 = 0.15;
/// Central differences understate fine gradients, so whole steps would overshoot.
const DAMPING: f32 = 0.85;
/// The least correlation of two windows that show the same thing.
const ALIKE: f32 = 0.6;

/// Improves `shift`, which takes the window around `centre` in `source` to its place in `reference`.
/// It fails at an image's edge, and where the windows are blank or unlike.
#[inline(always)]
pub(crate) fn refine<S: Simd>(
    simd: S,
    [source, reference]: [&Gray; 2],
    centre: [usize; 2],
    mut shift: [f32; 2],
) -> Option<[f32; 2]> {
    let corner = centre.map(|axis| axis as f32 - (SIDE / 2) as f32);
    let (pixels, width) =
        (block(source, corner.map(|axis| axis - 1.0), SIDE + 2)?, source.size().0);
    let zero = f32x16::splat(simd, 0.0);
    // The window's tones, and their gradients across and down, each less its mean.
    let mut planes = [[zero; SIDE]; 3];
    let [tones, across, down] = &mut planes;
    for y in 0..SIDE {
        let at = (y + 1) * width + 1;
        tones[y] = row(simd, pixels, at);
        across[y] = (row(simd, pixels, at + 1) - row(simd, pixels, at - 1)) * 0.5;
        down[y] = (row(simd, pixels, at + width) - row(simd, pixels, at - width)) * 0.5;
    }
    for plane in &mut planes {
        level(simd, plane);
    }
    let [tones, across, down] = &planes;
    let (xx, xy, yy) = (dot(simd, across, across), dot(simd, across, down), dot(simd, down, down));
    let (energy, own) =
        (dot(simd, tones, tones), [dot(simd, across, tones), dot(simd, down, tones)]);
    let determinant = xx * yy - xy * xy;

    let (mut seen, width) = ([zero; SIDE], reference.size().0);
    for _ in 0..ITERATIONS {
        let [x, y] = [corner[0] + shift[0], corner[1] + shift[1]];
        let pixels = block(reference, [x, y], SIDE + 1)?;
        let mut upper = zero;
        for index in 0..=SIDE {
            let left = row(simd, pixels, index * width);
            let lower = left + (row(simd, pixels, index * width + 1) - left) * x.fract();
            seen[index.saturating_sub(1)] = upper + (lower - upper) * y.fract();
            upper = lower;
        }
        level(simd, &mut seen);
        let gain = (energy / dot(simd, &seen, &seen)).sqrt();
        let (u, v) =
            (own[0] - gain * dot(simd, across, &seen), own[1] - gain * dot(simd, down, &seen));
        let step = [yy * u - xy * v, xx * v - xy * u].map(|axis| DAMPING * axis / determinant);
        shift = [shift[0] + step[0], shift[1] + step[1]];
        if step[0].abs() + step[1].abs() < SETTLED {
            return (gain * dot(simd, tones, &seen) > ALIKE * energy).then_some(shift);
        }
    }
    None
}

/// The pixels from a square's corner on, if all of it is in the image.
#[inline(always)]
fn block(image: &Gray, [x, y]: [f32; 2], side: usize) -> Option<&[u8]> {
    let (width, height) = image.size();
    let fits = |at: f32, len: usize| at >= 0.0 && (at as usize).saturating_add(side) <= len;
    (fits(x, width) && fits(y, height)).then(|| &image.pixels()[y as usize * width + x as usize..])
}

/// The 16 pixels from `at` on.
#[inline(always)]
pub(crate) fn row<S: Simd>(simd: S, pixels: &[u8], at: usize) -> f32x16<S> {
    let (low, high) = u8x16::from_slice(simd, &pixels[at..][..SIDE]).widen();
    let (low, high) = low.combine(high).widen();
    let whole: i32x16<S> = low.combine(high).bitcast();
    whole.to_float()
}

/// Takes off the mean.
#[inline(always)]
fn level<S: Simd>(simd: S, plane: &mut [f32x16<S>; SIDE]) {
    let mut sum = f32x16::splat(simd, 0.0);
    for &row in plane.iter() {
        sum += row;
    }
    let mean = sum.reduce_sum() / AREA;
    for row in plane {
        *row -= mean;
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f32x16<S>; SIDE], b: &[f32x16<S>; SIDE]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (&a, &b) in a.iter().zip(b) {
        sum += a * b;
    }
    sum.reduce_sum()
}
