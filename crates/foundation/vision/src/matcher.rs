//! Finds features of one image in another: a stereo pair's disparities, or optical flow.
//!
//! Both images are halved until they are thumbnails. There the strongest corner of each cell of a
//! grid is sought by normalised correlation, and `track` follows what is found down to full size.

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::shrink::halve;
use crate::track::refine;
use crate::{Gray, Region};

/// The greatest width of a thumbnail.
const THUMBNAIL: usize = 224;
/// Cells across and down.
const GRID: [usize; 2] = [10, 6];
/// The side of a feature in the thumbnail.
const SIDE: usize = 8;
/// How far it is sought there, across and down.
const REACH: [usize; 2] = [32, 5];
const SPAN: usize = 2 * REACH[0];
/// The least mean square of a feature's gradient in its weakest direction.
const CORNER: f32 = 2.0;
/// The least correlation of a match.
const ALIKE: f32 = 0.75;
/// A match's shortfall from full correlation is at most this share of any other place's, which
/// leaves out repeating patterns such as crop rows and fences.
const UNIQUE: f32 = 0.7;

/// A feature and where it went, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    /// Its column and row in the source.
    pub at: [f64; 2],
    /// From there to its place in the reference.
    pub shift: [f64; 2],
}

/// Matches images, keeping its buffers between them.
#[derive(Debug, Default)]
pub struct Matcher {
    /// For each halving, the source and the reference.
    pyramid: Vec<[Gray; 2]>,
    /// The reference's thumbnail, with `REACH` of padding all round.
    padded: Vec<f32>,
    /// For the window that starts at each place of `padded`, one over the root of its energy. It is
    /// 0 for one that is blank or takes in padding.
    weights: Vec<f32>,
    columns: [Vec<f32>; 2],
}

impl Matcher {
    /// The most features that are sought.
    pub const MOST: usize = GRID[0] * GRID[1];

    /// Seeks features from `region` of `source` in `reference`, and hands on those that are found.
    /// Returns how many it sought: none if the sizes differ.
    pub fn find(
        &mut self,
        source: &Gray,
        reference: &Gray,
        region: Region,
        found: &mut dyn FnMut(Match),
    ) -> usize {
        let (width, height) = source.size();
        if reference.size() != (width, height) {
            return 0;
        }
        let is_large = |&level: &usize| width >> level > THUMBNAIL && height >> level >= 4 * SIDE;
        self.pyramid.resize_with((0..).take_while(is_large).count(), Default::default);
        dispatch!(crate::level(), simd => self.find_inline(simd, [source, reference], region, found))
    }

    #[inline(always)]
    fn find_inline<S: Simd>(
        &mut self,
        simd: S,
        full: [&Gray; 2],
        region: Region,
        found: &mut dyn FnMut(Match),
    ) -> usize {
        let mut pyramid = std::mem::take(&mut self.pyramid);
        let mut small = full;
        for halves in &mut pyramid {
            for (half, image) in halves.iter_mut().zip(small) {
                halve(image, half);
            }
            small = halves.each_ref();
        }
        self.prepare(small[1]);
        let (small, top) = (pyramid.last().map_or(full[0], |[source, _]| source), pyramid.len());
        let [columns, rows] = region.pixels(small.size());
        let mut sought = 0;
        'cells: for cell in 0..Self::MOST {
            let cell = [cell % GRID[0], cell / GRID[0]];
            let (mut best, mut strength) = (None, CORNER);
            for quarter in [[1, 1], [3, 1], [1, 3], [3, 3]] {
                let x = columns.start + (4 * cell[0] + quarter[0]) * columns.len() / (4 * GRID[0]);
                let y = rows.start + (4 * cell[1] + quarter[1]) * rows.len() / (4 * GRID[1]);
                let own = cornerness(small, [x, y]);
                if own > strength {
                    (best, strength) = (Some([x, y]), own);
                }
            }
            let Some(centre) = best else { continue };
            sought += 1;
            let Some(mut shift) = self.seek(simd, small, centre) else { continue };
            for level in (0..top.max(1)).rev() {
                let images = if level == 0 { full } else { pyramid[level - 1].each_ref() };
                let scale = if top == 0 { 1.0 } else { 2.0 };
                let centre = centre.map(|axis| axis << (top - level));
                match refine(simd, images, centre, shift.map(|axis| axis * scale)) {
                    Some(refined) => shift = refined,
                    None => continue 'cells,
                }
            }
            let at = centre.map(|axis| (axis << top) as f64 - 0.5);
            found(Match { at, shift: shift.map(f64::from) });
        }
        self.pyramid = pyramid;
        sought
    }

    /// Fills `padded` and `weights`.
    #[inline(always)]
    fn prepare(&mut self, reference: &Gray) {
        let (width, height) = reference.size();
        let (stride, origin) = (width + SPAN, REACH[1] * (width + SPAN) + REACH[0]);
        for buffer in [&mut self.padded, &mut self.weights] {
            buffer.clear();
            buffer.resize(stride * (height + 2 * REACH[1] + 1), 0.0);
        }
        for (out, row) in self.padded[origin..].chunks_mut(stride).zip(reference.rows()) {
            for (out, &tone) in out.iter_mut().zip(row) {
                *out = f32::from(tone) - 128.0;
            }
        }
        let [sums, squares] = &mut self.columns;
        for buffer in [&mut *sums, &mut *squares] {
            buffer.clear();
            buffer.resize(width, 0.0);
        }
        let len = (width + 1).saturating_sub(SIDE);
        for y in 0..height {
            // The sums are of small whole numbers, so running them loses nothing.
            let row = |y: usize| &self.padded[origin + y * stride..][..width];
            let (entering, leaving) = (row(y), row(y.checked_sub(SIDE).unwrap_or(height)));
            for x in 0..width {
                sums[x] += entering[x] - leaving[x];
                squares[x] += entering[x] * entering[x] - leaving[x] * leaving[x];
            }
            let Some(top) = (y + 1).checked_sub(SIDE) else { continue };
            let out = &mut self.weights[origin + top * stride..][..len];
            for ((out, sums), squares) in
                out.iter_mut().zip(sums.windows(SIDE)).zip(squares.windows(SIDE))
            {
                let (mut sum, mut square) = (0.0, 0.0);
                for x in 0..SIDE {
                    (sum, square) = (sum + sums[x], square + squares[x]);
                }
                let energy = square - sum * sum / (SIDE * SIDE) as f32;
                *out = if energy > 8.0 { 1.0 / energy.sqrt() } else { 0.0 };
            }
        }
    }

    /// The shift of the feature around `centre`, if just one place in the reference is like it.
    #[inline(always)]
    fn seek<S: Simd>(&self, simd: S, source: &Gray, centre: [usize; 2]) -> Option<[f32; 2]> {
        let ([left, top], width) = (centre.map(|axis| axis - SIDE / 2), source.size().0);
        let mut feature = [[0.0; SIDE]; SIDE];
        let (mut sum, mut squares) = (0, 0);
        for (y, out) in feature.iter_mut().enumerate() {
            for (out, &tone) in out.iter_mut().zip(&source.pixels()[(top + y) * width + left..]) {
                (*out, sum, squares) =
                    (tone.into(), sum + u32::from(tone), squares + u32::from(tone).pow(2));
            }
        }
        let mean = sum as f32 / (SIDE * SIDE) as f32;
        let scale = 1.0 / (squares as f32 - sum as f32 * mean).sqrt();
        for tone in feature.as_flattened_mut() {
            *tone = (*tone - mean) * scale;
        }

        // Each stretch of the reference is loaded once, for all the rows that it may be in.
        const ROWS: usize = 2 * REACH[1] + 1;
        let stride = width + SPAN;
        let (mut scores, mut rows) = ([0.0; SPAN], [0.0; SPAN]);
        for part in (0..SPAN).step_by(16) {
            let (start, zero) = (top * stride + left + part, f32x16::splat(simd, 0.0));
            let mut sums = [zero; ROWS];
            for x in 0..SIDE {
                let mut seen = [zero; ROWS + SIDE - 1];
                for (y, seen) in seen.iter_mut().enumerate() {
                    *seen = f32x16::from_slice(simd, &self.padded[start + y * stride + x..][..16]);
                }
                for (y, feature) in feature.iter().enumerate() {
                    for (row, sum) in sums.iter_mut().enumerate() {
                        *sum = seen[row + y].mul_add(feature[x], *sum);
                    }
                }
            }
            let (mut best, mut best_row) = (zero, zero);
            for (row, sum) in sums.into_iter().enumerate() {
                let score =
                    sum * f32x16::from_slice(simd, &self.weights[start + row * stride..][..16]);
                let better = score.simd_gt(best);
                (best, best_row) =
                    (better.select(score, best), better.select(zero + row as f32, best_row));
            }
            best.store_slice(&mut scores[part..][..16]);
            best_row.store_slice(&mut rows[part..][..16]);
        }
        let best = (0..SPAN).max_by(|&a, &b| scores[a].total_cmp(&scores[b]))?;
        let others = (0..SPAN).filter(|other| other.abs_diff(best) > 2);
        let second = others.map(|other| scores[other]).fold(0.0, f32::max);
        let sure = scores[best] > ALIKE && 1.001 - scores[best] < UNIQUE * (1.0 - second);
        sure.then(|| [best as f32 - REACH[0] as f32, rows[best] - REACH[1] as f32])
    }
}

/// The mean square of the gradient in the weakest direction; 0 at the image's edge.
#[inline(always)]
fn cornerness(image: &Gray, [x, y]: [usize; 2]) -> f32 {
    let ((width, height), half) = (image.size(), SIDE / 2);
    if x.min(y) <= half || x + half >= width || y + half >= height {
        return 0.0;
    }
    let (mut here, mut right, mut below) = ([0; SIDE * SIDE], [0; SIDE * SIDE], [0; SIDE * SIDE]);
    for row in 0..SIDE {
        let pixels = &image.pixels()[(y - half + row) * width + x - half..];
        for (out, offset) in [(&mut here, 0), (&mut right, 1), (&mut below, width)] {
            out[row * SIDE..][..SIDE].copy_from_slice(&pixels[offset..][..SIDE]);
        }
    }
    let (mut xx, mut xy, mut yy) = (0, 0, 0);
    for at in 0..SIDE * SIDE {
        let [across, down] =
            [right[at], below[at]].map(|tone| i32::from(tone) - i32::from(here[at]));
        (xx, xy, yy) = (xx + across * across, xy + across * down, yy + down * down);
    }
    let [xx, xy, yy] = [xx, xy, yy].map(|sum| sum as f32 / (SIDE * SIDE) as f32);
    (xx + yy - ((xx - yy) * (xx - yy) + 4.0 * xy * xy).sqrt()) / 2.0
}
