//! Many Fourier transforms at once, one in each SIMD lane.
//!
//! An image needs hundreds of equal transforms, so giving each a lane needs no shuffles, whatever
//! the length. They run in place by decimation in frequency, and leave their results unsorted,
//! since a sum of energies needs no order.

use std::f64::consts::TAU;
use std::ops::{Add, Sub};
use std::sync::Arc;

use fearless_simd::prelude::*;
use rustfft::num_complex::Complex32;

/// A prime factor costs its square. Past this one, a transform per lane by `rustfft` is faster.
const MAX_RADIX: usize = 127;

/// One complex number in each lane. In memory, all real parts come before the imaginary ones.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd> {
    pub re: S::f32s,
    pub im: S::f32s,
}

impl<S: Simd> Lanes<S> {
    pub const FLOATS: usize = 2 * S::f32s::LEN;

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { re: S::f32s::splat(simd, 0.0), im: S::f32s::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn load(simd: S, data: &[f32], index: usize) -> Self {
        let (re, im) = data[index * Self::FLOATS..][..Self::FLOATS].split_at(S::f32s::LEN);
        Self { re: S::f32s::from_slice(simd, re), im: S::f32s::from_slice(simd, im) }
    }

    #[inline(always)]
    pub fn store(self, data: &mut [f32], index: usize) {
        let (re, im) = data[index * Self::FLOATS..][..Self::FLOATS].split_at_mut(S::f32s::LEN);
        self.re.store_slice(re);
        self.im.store_slice(im);
    }

    #[inline(always)]
    fn times(self, by: Complex32) -> Self {
        let Self { re, im } = self;
        Self { re: re.mul_sub(by.re, im * by.im), im: re.mul_add(by.im, im * by.re) }
    }

    #[inline(always)]
    fn times_minus_i(self) -> Self {
        Self { re: self.im, im: -self.re }
    }

    #[inline(always)]
    fn plus_scaled(self, other: Self, by: f32) -> Self {
        Self { re: other.re.mul_add(by, self.re), im: other.im.mul_add(by, self.im) }
    }
}

impl<S: Simd> Add for Lanes<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<S: Simd> Sub for Lanes<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

/// A forward transform of one length.
pub(crate) struct Fft {
    /// Where each frequency ends up.
    pub places: Vec<usize>,
    method: Method,
}

enum Method {
    Stages(Vec<Stage>),
    LaneByLane { plan: Arc<dyn rustfft::Fft<f32>>, lane: Vec<Complex32>, scratch: Vec<Complex32> },
}

impl Fft {
    pub fn new(len: usize) -> Self {
        let Some(radices) = radices(len) else {
            let plan = rustfft::FftPlanner::new().plan_fft_forward(len);
            let lane = vec![Complex32::ZERO; len];
            let scratch = vec![Complex32::ZERO; plan.get_inplace_scratch_len()];
            let method = Method::LaneByLane { plan, lane, scratch };
            return Self { places: (0..len).collect(), method };
        };
        let mut stages = Vec::new();
        let mut stride = len;
        for radix in radices {
            stride /= radix;
            stages.push(Stage::new(radix, stride));
        }
        let place = |frequency: usize| {
            let digits = |(rest, place), stage: &Stage| {
                (rest / stage.radix, place + rest % stage.radix * stage.stride)
            };
            stages.iter().fold((frequency, 0), digits).1
        };
        Self { places: (0..len).map(place).collect(), method: Method::Stages(stages) }
    }

    /// Transforms `data`, which holds as many [`Lanes`] as the transform is long.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, data: &mut [f32]) {
        match &mut self.method {
            Method::Stages(stages) => {
                let Some((first, rest)) = stages.split_first() else { return };
                first.run(simd, data);
                // Finishing one part before starting the next keeps it in the nearest cache.
                for part in data.chunks_exact_mut(first.stride * Lanes::<S>::FLOATS) {
                    for stage in rest {
                        stage.run(simd, part);
                    }
                }
            }
            Method::LaneByLane { plan, lane, scratch } => {
                let lanes = S::f32s::LEN;
                for index in 0..lanes {
                    for (value, all) in lane.iter_mut().zip(data.chunks_exact(2 * lanes)) {
                        *value = Complex32::new(all[index], all[lanes + index]);
                    }
                    plan.process_with_scratch(lane, scratch);
                    for (value, all) in lane.iter().zip(data.chunks_exact_mut(2 * lanes)) {
                        (all[index], all[lanes + index]) = (value.re, value.im);
                    }
                }
            }
        }
    }
}

/// Factors of `len` that a stage can take, if it has no others.
fn radices(mut len: usize) -> Option<Vec<usize>> {
    let mut radices = Vec::new();
    // The larger ones come first, since every stage is a pass through memory.
    for radix in [8, 10, 6, 4, 2, 9].into_iter().chain((3..=MAX_RADIX).step_by(2)) {
        while len > 1 && len.is_multiple_of(radix) {
            radices.push(radix);
            len /= radix;
        }
    }
    (len <= 1).then_some(radices)
}

/// Splits every transform of `radix * stride` points into `radix` shorter ones.
struct Stage {
    radix: usize,
    stride: usize,
    /// For each butterfly, a factor for each output.
    twiddles: Vec<Complex32>,
    /// The upper left quarter of the matrix for the radix's odd factor, without the ones.
    matrix: Vec<Complex32>,
}

impl Stage {
    fn new(radix: usize, stride: usize) -> Self {
        let root = |power: usize, of: usize| {
            let (sin, cos) = (-TAU * power as f64 / of as f64).sin_cos();
            Complex32::new(cos as f32, sin as f32)
        };
        let twiddles =
            (0..stride).flat_map(|j| (0..radix).map(move |k| root(j * k, radix * stride)));
        let odd = radix >> radix.trailing_zeros();
        let half = 1..=odd / 2;
        let matrix = half.clone().flat_map(|k| half.clone().map(move |j| root(j * k, odd)));
        Self { radix, stride, twiddles: twiddles.collect(), matrix: matrix.collect() }
    }

    fn run<S: Simd>(&self, simd: S, data: &mut [f32]) {
        // Constant radices let the compiler unroll a butterfly into registers.
        simd.vectorize(
            #[inline(always)]
            || match self.radix {
                2 => self.butterflies::<S, 2>(simd, data, 2),
                3 => self.butterflies::<S, 3>(simd, data, 3),
                4 => self.butterflies::<S, 4>(simd, data, 4),
                5 => self.butterflies::<S, 5>(simd, data, 5),
                6 => self.butterflies::<S, 6>(simd, data, 6),
                8 => self.butterflies::<S, 8>(simd, data, 8),
                9 => self.butterflies::<S, 9>(simd, data, 9),
                10 => self.butterflies::<S, 10>(simd, data, 10),
                radix => self.butterflies::<S, MAX_RADIX>(simd, data, radix),
            },
        );
    }

    #[inline(always)]
    fn butterflies<S: Simd, const ROOM: usize>(&self, simd: S, data: &mut [f32], radix: usize) {
        let stride = self.stride;
        let (mut x, mut y) = ([Lanes::zero(simd); ROOM], [Lanes::zero(simd); ROOM]);
        let (x, y) = (&mut x[..radix], &mut y[..radix]);
        for block in data.chunks_exact_mut(radix * stride * Lanes::<S>::FLOATS) {
            for (j, twiddles) in self.twiddles.chunks_exact(radix).enumerate() {
                for (k, x) in x.iter_mut().enumerate() {
                    *x = Lanes::load(simd, block, j + k * stride);
                }
                match ROOM {
                    2 => y.copy_from_slice(&[x[0] + x[1], x[0] - x[1]]),
                    4 => y.copy_from_slice(&four([x[0], x[1], x[2], x[3]])),
                    8 => eight(x, y),
                    6 => twice_odd::<S, 3>(simd, &self.matrix, x, y),
                    10 => twice_odd::<S, 5>(simd, &self.matrix, x, y),
                    _ => odd(simd, &self.matrix, x, y),
                }
                y[0].store(block, j);
                for k in 1..radix {
                    let y = if j == 0 { y[k] } else { y[k].times(twiddles[k]) };
                    y.store(block, j + k * stride);
                }
            }
        }
    }
}

#[inline(always)]
fn four<S: Simd>([a, b, c, d]: [Lanes<S>; 4]) -> [Lanes<S>; 4] {
    let turned = (b - d).times_minus_i();
    [(a + c) + (b + d), (a - c) + turned, (a + c) - (b + d), (a - c) - turned]
}

#[inline(always)]
fn eight<S: Simd>(x: &[Lanes<S>], y: &mut [Lanes<S>]) {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let even = four([x[0], x[2], x[4], x[6]]);
    let [a, b, c, d] = four([x[1], x[3], x[5], x[7]]);
    let (b, c, d) = (b + b.times_minus_i(), c.times_minus_i(), d.times_minus_i() - d);
    (y[0], y[4]) = (even[0] + a, even[0] - a);
    (y[1], y[5]) = (even[1].plus_scaled(b, half), even[1].plus_scaled(b, -half));
    (y[2], y[6]) = (even[2] + c, even[2] - c);
    (y[3], y[7]) = (even[3].plus_scaled(d, half), even[3].plus_scaled(d, -half));
}

/// Two and an odd number have no common factor, so their transforms combine with no twiddles.
#[inline(always)]
fn twice_odd<S: Simd, const N: usize>(
    simd: S,
    matrix: &[Complex32],
    x: &[Lanes<S>],
    y: &mut [Lanes<S>],
) {
    let [mut sums, mut differences, mut evens, mut odds] = [[Lanes::zero(simd); N]; 4];
    for j in 0..N {
        let (a, b) = (x[2 * j], x[(2 * j + N) % (2 * N)]);
        (sums[j], differences[j]) = (a + b, a - b);
    }
    odd(simd, matrix, &mut sums, &mut evens);
    odd(simd, matrix, &mut differences, &mut odds);
    for k in 0..N {
        (y[2 * k], y[2 * k + 1]) = (evens[2 * k % N], odds[(2 * k + 1) % N]);
    }
}

/// The definition, with mirrored inputs and outputs paired to save three quarters of the products.
#[inline(always)]
fn odd<S: Simd>(simd: S, matrix: &[Complex32], x: &mut [Lanes<S>], y: &mut [Lanes<S>]) {
    let (radix, half) = (x.len(), x.len() / 2);
    y[0] = x[0];
    for j in 1..=half {
        (x[j], x[radix - j]) = (x[j] + x[radix - j], x[j] - x[radix - j]);
        y[0] = y[0] + x[j];
    }
    let (sums, differences) = x[1..].split_at(half);
    for k in 0..half {
        let (mut cosines, mut sines) = (x[0], Lanes::zero(simd));
        let pairs = sums.iter().zip(differences.iter().rev());
        for ((&sum, &difference), root) in pairs.zip(&matrix[k * half..][..half]) {
            cosines = cosines.plus_scaled(sum, root.re);
            sines = sines.plus_scaled(difference, root.im);
        }
        let turned = sines.times_minus_i();
        (y[k + 1], y[radix - k - 1]) = (cosines - turned, cosines + turned);
    }
}
