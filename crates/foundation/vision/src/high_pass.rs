//! An image's energy before and after a Butterworth high-pass filter.
//!
//! Both are sums over the spectrum, so there is no inverse transform. The image is real, so two
//! columns share one complex transform, and only half of the rows of the spectrum are needed.
//! Of those only the lowest are transformed, and `lags` sums the rest.

use std::fmt;

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::Gray;
use crate::fft::{Fft, Lanes};
use crate::lags::{self, Row, Series, WIDTH};
use crate::track;

/// The floats in the widest vector of any instruction set.
const MAX_LANES: usize = 16;

/// Sums over the unnormalised, unpadded spectrum F.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Energy {
    /// Of |F|², with the constant term.
    pub before: f64,
    /// Of |H F|², where H = 1 / (1 + (cutoff / D)⁴) and D is in cycles per pixel, to 0.05%.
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
        self.0.take_if(|plan| (plan.size, plan.cutoff) != (image.size(), cutoff));
        let plan = self.0.get_or_insert_with(|| Plan::new(image.size(), cutoff));
        dispatch!(crate::level(), simd => {
            let upper = plan.transform_columns(simd, image);
            // By Parseval's theorem.
            let before = squares(simd, image.pixels()) as f64 * image.pixels().len() as f64;
            Energy { before, after: upper + plan.filter_rows(simd) }
        })
    }
}

#[inline(always)]
fn squares<S: Simd>(simd: S, pixels: &[u8]) -> u64 {
    let mut total = 0;
    // As many squares as are sure to fit in 32 bits.
    for block in pixels.chunks(1 << 16) {
        let (vectors, mut sums) = (block.chunks_exact(S::u8s::LEN), S::u32s::splat(simd, 0));
        total += vectors.remainder().iter().map(|&tone| u64::from(tone).pow(2)).sum::<u64>();
        for vector in vectors {
            let pairs: S::u16s = S::u8s::from_slice(simd, vector).bitcast();
            let (low, high) = (pairs & 255, pairs >> 8);
            sums += (low * low).pairwise_widening_add() + (high * high).pairwise_widening_add();
        }
        total += u64::from(sums.reduce_sum());
    }
    total
}

struct Plan {
    size: (usize, usize),
    cutoff: f32,
    columns: Fft,
    rows: Fft,
    /// The squared frequency at each place of a transformed row.
    across: Vec<f32>,
    /// How many rows of the spectrum are transformed.
    lower: usize,
    /// The other rows' places in a transformed column, mirror images included.
    upper: Vec<(usize, Series)>,
    /// Two blocks, each of `WIDTH` columns of the left half paired with as many of the right. A
    /// block is cut into strips of one vector's width.
    blocks: [Vec<f32>; 2],
    /// The lower rows of the transformed columns, as bands with one row to a lane.
    bands: Vec<f32>,
}

impl Plan {
    fn new((width, height): (usize, usize), cutoff: f32) -> Self {
        let (rows, columns) = (Fft::new(width), Fft::new(height));
        let mut across = vec![0.0; width];
        for (index, &place) in rows.places.iter().enumerate() {
            across[place] = (index.min(width - index) as f32 / width as f32).powi(2);
        }
        // Lags need every column to have a partner.
        let series =
            if width.is_multiple_of(2) { lags::fit(height, cutoff.into()) } else { Vec::new() };
        let band_rows = (height / 2 + 1 - series.len()).next_multiple_of(MAX_LANES);
        let lower = band_rows.min(height / 2 + 1);
        let upper = (lower..=height - lower)
            .map(|row| (columns.places[row], series[height / 2 - row.min(height - row)]));
        let mut upper: Vec<_> = upper.collect();
        upper.sort_by_key(|&(place, series)| (series.lags, place));
        Self {
            size: (width, height),
            cutoff,
            columns,
            rows,
            across,
            lower,
            upper,
            blocks: [(); 2].map(|()| vec![0.0; 2 * WIDTH * height + MAX_LANES]),
            bands: vec![0.0; 2 * band_rows * (width + WIDTH) + MAX_LANES],
        }
    }

    /// The floats from one band to the next.
    fn band_len<S: Simd>(&self) -> usize {
        (self.size.0 + WIDTH) * Lanes::<S>::FLOATS
    }

    /// Leaves twice the transform of each column in `bands`, and returns the upper rows' energy.
    #[inline(always)]
    fn transform_columns<S: Simd>(&mut self, simd: S, image: &Gray) -> f64 {
        let ((width, height), lanes, band_len) = (self.size, S::f32s::LEN, self.band_len::<S>());
        let (half, strip_len, mut total) = (width.div_ceil(2), height * 2 * lanes, 0.0);
        let [mut block, mut before] =
            self.blocks.each_mut().map(|block| &mut aligned(block)[..height * 2 * WIDTH]);
        // The last columns' lags reach into one more block.
        for x in (0..half + WIDTH).step_by(WIDTH) {
            load_block(simd, image, [x, x + half], block);
            for (x, strip) in (x..).step_by(lanes).zip(block.chunks_exact_mut(strip_len)) {
                self.columns.run(simd, strip);
                let bands = aligned(&mut self.bands).chunks_mut(band_len);
                for (first, band) in (0..self.lower).step_by(lanes).zip(bands).filter(|_| x < half)
                {
                    unpack(simd, strip, &self.columns.places, first, [x, x + half], band);
                }
            }
            if let Some(x) = x.checked_sub(WIDTH) {
                let mut sums = f32x16::splat(simd, 0.0);
                for (place, series) in &self.upper {
                    sums += series.energy(
                        row(simd, before, strip_len, *place),
                        row(simd, block, strip_len, *place),
                    );
                }
                total +=
                    sums.as_slice().iter().take(half - x).map(|&sum| f64::from(sum)).sum::<f64>();
            }
            (block, before) = (before, block);
        }
        total * width as f64
    }

    #[inline(always)]
    fn filter_rows<S: Simd>(&mut self, simd: S) -> f64 {
        let ((width, height), lanes, band_len) = (self.size, S::f32s::LEN, self.band_len::<S>());
        let (bands, cutoff) = (aligned(&mut self.bands).chunks_mut(band_len), self.cutoff);
        let mut total = 0.0;
        for (first, band) in (0..self.lower).step_by(lanes).zip(bands) {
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

/// Fills `block` with the columns from each of `starts` on, going round at the right edge.
#[inline(always)]
fn load_block<S: Simd>(simd: S, image: &Gray, starts: [usize; 2], block: &mut [f32]) {
    let (width, height) = image.size();
    let starts = starts.map(|start| start % width);
    if starts[0].max(starts[1]) + WIDTH <= width {
        for (y, pixels) in image.pixels().chunks_exact(width).enumerate() {
            store(
                block,
                height,
                y,
                [track::row(simd, pixels, starts[0]), track::row(simd, pixels, starts[1])],
            );
        }
    } else {
        let columns: [usize; 2 * WIDTH] =
            std::array::from_fn(|at| (starts[at / WIDTH] + at % WIDTH) % width);
        for (y, pixels) in image.rows().enumerate() {
            let pixels = columns.map(|column| pixels[column]);
            store(
                block,
                height,
                y,
                [track::row(simd, &pixels, 0), track::row(simd, &pixels, WIDTH)],
            );
        }
    }
}

#[inline(always)]
fn store<S: Simd>(block: &mut [f32], height: usize, y: usize, [re, im]: Row<S>) {
    let lanes = S::f32s::LEN;
    for strip in 0..WIDTH / lanes {
        let out = &mut block[2 * (strip * height + y) * lanes..][..2 * lanes];
        out[..lanes].copy_from_slice(&re.as_slice()[strip * lanes..][..lanes]);
        out[lanes..].copy_from_slice(&im.as_slice()[strip * lanes..][..lanes]);
    }
}

/// One place of all of a block's strips.
#[inline(always)]
fn row<S: Simd>(simd: S, block: &[f32], strip_len: usize, place: usize) -> Row<S> {
    let (lanes, mut re, mut im) = (S::f32s::LEN, [0.0; WIDTH], [0.0; WIDTH]);
    for strip in 0..WIDTH / lanes {
        let both = &block[strip * strip_len + 2 * place * lanes..][..2 * lanes];
        re[strip * lanes..][..lanes].copy_from_slice(&both[..lanes]);
        im[strip * lanes..][..lanes].copy_from_slice(&both[lanes..]);
    }
    [f32x16::from_slice(simd, &re), f32x16::from_slice(simd, &im)]
}

/// Separates a strip's paired columns in the rows from `first` on, and puts them at `starts` in `band`.
#[inline(always)]
fn unpack<S: Simd>(
    simd: S,
    strip: &[f32],
    places: &[usize],
    first: usize,
    starts: [usize; 2],
    band: &mut [f32],
) {
    let (height, lanes) = (places.len(), S::f32s::LEN);
    let mut parts = [[S::f32s::splat(simd, 0.0); MAX_LANES]; 4];
    for (lane, row) in (first..first + lanes).enumerate() {
        // Lanes past the middle repeat it, and are given no weight later.
        let row = row.min(height / 2);
        let z = Lanes::load(simd, strip, places[row]);
        let mirror = Lanes::load(simd, strip, places[if row == 0 { 0 } else { height - row }]);
        parts[0][lane] = z.re + mirror.re;
        parts[1][lane] = z.im - mirror.im;
        parts[2][lane] = z.im + mirror.im;
        parts[3][lane] = mirror.re - z.re;
    }
    for (index, part) in parts.iter().enumerate() {
        let out = &mut band[starts[index / 2] * 2 * lanes..][..2 * lanes * lanes];
        for (column, vector) in transposed::<S>(part)[..lanes].iter().enumerate() {
            vector.store_slice(&mut out[(2 * column + index % 2) * lanes..][..lanes]);
        }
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
