//! The filtered energy of the spectrum's upper rows, without transforming them.
//!
//! Away from the origin, the filter's squared gain along a row is nearly a short sum of cosines. A
//! cosine's weight on a spectrum is a correlation at one lag, so a few products of neighbouring
//! columns take the place of the row's transform.

use std::f64::consts::PI;

use fearless_simd::{f32x16, prelude::*};

/// The columns that are correlated at once, and the longest lag.
pub(crate) const WIDTH: usize = 16;
/// The greatest relative error of a weight, and so of the energy, whatever the image.
const TOLERANCE: f64 = 4.5e-4;
/// Frequencies at which a sum is fitted and checked: 16 to the shortest cosine's period.
const SAMPLES: usize = 8 * WIDTH;

/// The real and the imaginary parts of one row of some transformed columns.
pub(crate) type Row<S> = [f32x16<S>; 2];

/// One row's sum of cosines.
#[derive(Clone, Copy)]
pub(crate) struct Series {
    /// The longest lag in use.
    pub lags: usize,
    weights: [f32; WIDTH + 1],
}

/// The series of the rows from the highest frequency, `height / 2`, down to the last that has one.
pub(crate) fn fit(height: usize, cutoff: f64) -> Vec<Series> {
    let cosines: [[f64; SAMPLES + 1]; WIDTH + 1] = std::array::from_fn(|lag| {
        std::array::from_fn(|at| (PI * (lag * at) as f64 / SAMPLES as f64).cos())
    });
    let series = |row: usize| {
        let wanted: [f64; SAMPLES + 1] = std::array::from_fn(|at| {
            let square =
                (0.5 * at as f64 / SAMPLES as f64).powi(2) + (row as f64 / height as f64).powi(2);
            (square * square / (square * square + cutoff.powi(4))).powi(2)
        });
        let (mut errors, mut weights) = (wanted, [0.0; WIDTH + 1]);
        for (lags, cosine) in cosines.iter().enumerate() {
            // By the trapezoid rule, in which the two ends count half.
            let ends = wanted[0] + wanted[SAMPLES] * cosine[SAMPLES];
            let sum = wanted.iter().zip(cosine).map(|(a, b)| a * b).sum::<f64>() - ends / 2.0;
            let weight = sum / SAMPLES as f64 * if lags == 0 { 1.0 } else { 2.0 };
            weights[lags] = weight as f32;
            errors.iter_mut().zip(cosine).for_each(|(error, cosine)| *error -= weight * cosine);
            if errors.iter().zip(wanted).all(|(error, wanted)| error.abs() <= TOLERANCE * wanted) {
                return Some(Series { lags, weights });
            }
        }
        None
    };
    (0..=height / 2).rev().map_while(series).collect()
}

impl Series {
    /// What each of the columns `own` adds to the row's filtered energy, over the image's width.
    /// `next` are the columns that follow them.
    #[inline(always)]
    pub fn energy<S: Simd>(&self, own: Row<S>, next: Row<S>) -> f32x16<S> {
        let (mut re, mut im) = (own[0] * self.weights[0], own[1] * self.weights[0]);
        // A slide takes a constant, so the loop over the lags is written out.
        macro_rules! lags {
            ($($lag:literal)*) => {'lags: {$(
                if self.lags < $lag {
                    break 'lags;
                }
                re = own[0].slide::<$lag>(next[0]).mul_add(self.weights[$lag], re);
                im = own[1].slide::<$lag>(next[1]).mul_add(self.weights[$lag], im);
            )*}};
        }
        lags!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
        re.mul_add(own[0], im * own[1])
    }
}
