//! An image's energy before and after a Butterworth high-pass filter.
//!
//! Both are sums over the spectrum, so there is no inverse transform. The image is real, so two
//! columns share one complex transform, and only half of the rows of the spectrum are needed.

use std::fmt;

use fearless_simd::{dispatch, prelude::*};

use crate::Gray;
use crate::fft::{Fft, Lanes};

/// The floats in the widest vector of any instruction set.
const MAX_LANES: usize = 16;

/// Sums over the unnormalised, unpadded spectrum F.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Energy {
    /// Of |F|², with the constant term.
    pub before: f64,
    /// Of |H F|², where H = 1 / (1 + (cutoff / D)⁴) and D is in cycles per pixel.
    pub after: f64,
}

/// Measures [`Energy`], keeping its plans and buffers between images.
#[derive(Default)]
pub struct HighPass(Option<Plan>);

impl fmt::Debug for HighPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HighPass").finish_non_exhaustive()
    }
}

impl HighPass {
    /// The energy of `image`, for a `cutoff` in cycles per pixel of at least 10⁻⁶.
    pub fn measure(&mut self, image: &Gray, cutoff: f32) -> Energy {
        if image.pixels().is_empty() {
            return Energy::default();
        }
        self.0.take_if(|plan| plan.size != image.size());
        let plan = self.0.get_or_insert_with(|| Plan::new(image.size()));
        dispatch!(crate::level(), simd => {
            plan.transform_columns(simd, image);
            // By Parseval's theorem.
            let before = squares(image.pixels()) as f64 * image.pixels().len() as f64;
            Energy { before, after: plan.filter_rows(simd, cutoff) }
        })
    }
}

#[inline(always)]
fn squares(pixels: &[u8]) -> u64 {
    let mut total = 0;
    // As many squares as are sure to fit in 32 bits.
    for block in pixels.chunks(1 << 15) {
        let mut sum = 0;
        for &pixel in block {
            sum += i32::from(pixel) * i32::from(pixel);
        }
        total += sum as u64;
    }
    total
}

struct Plan {
    size: (usize, usize),
    columns: Fft,
    rows: Fft,
    /// The squared frequency at each place of a transformed row.
    across: Vec<f32>,
    /// A strip of columns, two to a lane.
    strip: Vec<f32>,
    /// The transformed columns as bands of rows, one row to a lane.
    bands: Vec<f32>,
}

impl Plan {
    fn new((width, height): (usize, usize)) -> Self {
        let rows = Fft::new(width);
        let mut across = vec![0.0; width];
        for (index, &place) in rows.places.iter().enumerate() {
            across[place] = (index.min(width - index) as f32 / width as f32).powi(2);
        }
        let band_rows = (height / 2 + 1).next_multiple_of(MAX_LANES);
        Self {
            size: (width, height),
            columns: Fft::new(height),
            rows,
            across,
            strip: vec![0.0; 2 * MAX_LANES * height + MAX_LANES],
            bands: vec![0.0; 2 * band_rows * width.next_multiple_of(2 * MAX_LANES) + MAX_LANES],
        }
    }

    /// The floats from one band to the next.
    fn band_len<S: Simd>(&self) -> usize {
        self.size.0.next_multiple_of(Lanes::<S>::FLOATS) * Lanes::<S>::FLOATS
    }

    /// Leaves twice the transform of each column in `bands`.
    #[inline(always)]
    fn transform_columns<S: Simd>(&mut self, simd: S, image: &Gray) {
        let ((width, height), lanes, band_len) = (self.size, S::f32s::LEN, self.band_len::<S>());
        let strip = &mut aligned(&mut self.strip)[..height * 2 * lanes];
        let bands = aligned(&mut self.bands);
        for x in (0..width).step_by(2 * lanes) {
            load_strip(simd, image, x, strip);
            self.columns.run(simd, strip);
            let places = &self.columns.places;
            for (first, band) in (0..=height / 2).step_by(lanes).zip(bands.chunks_mut(band_len)) {
                let band = &mut band[x * 2 * lanes..][..4 * lanes * lanes];
                let mut parts = [[S::f32s::splat(simd, 0.0); MAX_LANES]; 4];
                for (lane, row) in (first..first + lanes).enumerate() {
                    // Lanes past the middle repeat it, and are given no weight later.
                    let row = row.min(height / 2);
                    let z = Lanes::load(simd, strip, places[row]);
                    let mirror =
                        Lanes::load(simd, strip, places[if row == 0 { 0 } else { height - row }]);
                    parts[0][lane] = z.re + mirror.re;
                    parts[1][lane] = z.im - mirror.im;
                    parts[2][lane] = z.im + mirror.im;
                    parts[3][lane] = mirror.re - z.re;
                }
                for (index, part) in parts.iter().enumerate() {
                    let start = (index / 2 * 2 * lanes + index % 2) * lanes;
                    for (column, vector) in transposed::<S>(part)[..lanes].iter().enumerate() {
                        vector.store_slice(&mut band[start + column * 2 * lanes..][..lanes]);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn filter_rows<S: Simd>(&mut self, simd: S, cutoff: f32) -> f64 {
        let ((width, height), lanes, band_len) = (self.size, S::f32s::LEN, self.band_len::<S>());
        let bands = aligned(&mut self.bands).chunks_mut(band_len);
        let mut total = 0.0;
        for (first, band) in (0..=height / 2).step_by(lanes).zip(bands) {
            let band = &mut band[..width * 2 * lanes];
            self.rows.run(simd, band);
            let down =
                S::f32s::from_fn(simd, |lane| ((first + lane) as f32 / height as f32).powi(2));
            let mut sums = S::f32s::splat(simd, 0.0);
            for (place, &across) in self.across.iter().enumerate() {
                let Lanes { re, im } = Lanes::load(simd, band, place);
                let fourth = (down + across) * (down + across);
                let gain = fourth / (fourth + cutoff.powi(4));
                sums += re.mul_add(re, im * im) * (gain * gain);
            }
            for (row, &sum) in (first..=height / 2).zip(sums.as_slice()) {
                let mirrored = row != 0 && 2 * row != height;
                total += f64::from(sum) * if mirrored { 2.0 } else { 1.0 };
            }
        }
        total / 4.0
    }
}

/// The part of `buffer` from its first cache line on. Vectors that straddle two lines are slow.
fn aligned(buffer: &mut [f32]) -> &mut [f32] {
    let skip = buffer.as_ptr().align_offset(MAX_LANES * size_of::<f32>());
    &mut buffer[skip.min(MAX_LANES)..]
}

/// Fills `strip` with the columns from `x` on. Those past the right edge are never read back.
#[inline(always)]
fn load_strip<S: Simd>(simd: S, image: &Gray, x: usize, strip: &mut [f32]) {
    let mut padded = [0; 4 * MAX_LANES];
    for y in 0..image.size().1 {
        let mut pixels = &image.pixels()[y * image.size().0 + x..];
        if pixels.len() < S::u8s::LEN {
            padded[..pixels.len()].copy_from_slice(pixels);
            pixels = &padded;
        }
        let (re, im) = S::u8s::from_slice(simd, &pixels[..S::u8s::LEN]).widen().0.widen();
        let (re, im): (S::i32s, S::i32s) = (re.bitcast(), im.bitcast());
        Lanes::<S> { re: re.to_float(), im: im.to_float() }.store(strip, y);
    }
}

/// Swaps rows and columns of the square in the first vectors of `rows`.
#[inline(always)]
fn transposed<S: Simd>(rows: &[S::f32s; MAX_LANES]) -> [S::f32s; MAX_LANES] {
    let half = S::f32s::LEN / 2;
    let mut rows = *rows;
    for _ in 0..S::f32s::LEN.ilog2() {
        let before = rows;
        for index in 0..half {
            (rows[2 * index], rows[2 * index + 1]) = before[index].interleave(before[index + half]);
        }
    }
    rows
}
