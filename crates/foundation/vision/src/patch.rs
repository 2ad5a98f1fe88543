//! How bright a part of an image is, how sharp, and whether it shows a scene.
//!
//! A scene has about the same energy at every scale. Noise loses three quarters of its energy with
//! each halving of the image, and smooth shading gains. So the energy at half size, less what the
//! scales on either side explain as noise or shading, is the scene's.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use fearless_simd::dispatch;

use crate::Gray;

/// The share of the finer scale's energy that noise may leave at half and at quarter size. White
/// noise leaves 0.25, and demosaicing or compression somewhat more; scenes leave 0.5 and up.
const NOISE_SHARE: [f64; 2] = [0.3, 0.4];
/// The most energy at half and at quarter size that is put down to noise, so that strong fine
/// texture, such as gravel, counts as a scene.
const MAX_NOISE: [f64; 2] = [40.0, 5.0];
/// The share of the energy at quarter size that smooth shading may have at half size.
const SHADING_SHARE: f64 = 1.0 / 6.0;
/// The most energy that is put down to shading, so that a regular pattern, such as crop rows or
/// paving, counts as a scene even where its period suits the quarter size.
const MAX_SHADING: f64 = 12.0;
/// Second differences with less energy than this say nothing about blur.
const BLANK: f64 = 0.1;

/// A rectangle, as shares of the width and the height from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the four edges")]
pub struct Region {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Region {
    /// All of an image.
    pub const WHOLE: Self = Self { left: 0.0, top: 0.0, right: 1.0, bottom: 1.0 };

    /// Its columns and rows in an image of this size.
    pub(crate) fn pixels(&self, (width, height): (usize, usize)) -> [Range<usize>; 2] {
        let edge = |share: f64, len: usize| (share.clamp(0.0, 1.0) * len as f64).round() as usize;
        [
            edge(self.left, width)..edge(self.right, width),
            edge(self.top, height)..edge(self.bottom, height),
        ]
    }
}

/// What a region looks like, in grey levels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Patch {
    /// Its mean tone.
    pub mean: f64,
    /// The standard deviation of its tones.
    pub spread: f64,
    /// The amplitude of structure that is neither noise nor smooth shading. It is 0 in a region
    /// less than 12 pixels wide or high.
    pub detail: f64,
    /// The energy of its second differences over that at half size, in the worst of four
    /// directions. Whatever the contrast, it is 1/2 for a sharp edge and falls to 1/16 with blur.
    /// It is 1 in a region that is blank or too small.
    pub sharpness: f64,
}

/// Measures patches, keeping its buffers between them.
#[derive(Debug, Default)]
pub struct Patches {
    /// Sums over blocks of 1, 2x2 and 4x4 pixels, which lose nothing to rounding.
    scales: [Vec<i16>; 3],
    inner: Vec<i16>,
}

/// Means over the pixels of one scale that have all their neighbours.
struct Curvature {
    /// The square of the five-point Laplacian, scaled so that white noise gives its variance.
    energy: f64,
    /// The same as the mean magnitude implies it for noise, to which a few edges add little.
    noise: f64,
    /// The squares of the second differences: across, down and along both diagonals.
    directed: [f64; 4],
}

impl Patches {
    /// Measures `region` of `image`.
    pub fn measure(&mut self, image: &Gray, region: Region) -> Patch {
        dispatch!(crate::level(), _ => self.measure_inline(image, region))
    }

    #[inline(always)]
    fn measure_inline(&mut self, image: &Gray, region: Region) -> Patch {
        let [columns, rows] = region.pixels(image.size());
        let (width, height) = (columns.len(), rows.len());
        let [full, half, quarter] = &mut self.scales;
        full.resize(width * height, 0);
        for (out, row) in full.chunks_exact_mut(width.max(1)).zip(image.rows().skip(rows.start)) {
            widen(&row[columns.start..][..width], out);
        }
        let (mut sum, mut squares) = (0, 0);
        for &tone in full.iter() {
            sum += u64::from(tone as u16);
            squares += u64::from((tone as u16).wrapping_mul(tone as u16));
        }
        let [mean, square] = [sum, squares].map(|sum| sum as f64 / full.len().max(1) as f64);
        let spread = (square - mean * mean).max(0.0).sqrt();
        if width.min(height) < 12 {
            return Patch { mean, spread, detail: 0.0, sharpness: 1.0 };
        }
        halve(full, width, half);
        halve(half, width / 2, quarter);
        let fine = curvature(full, width, 1.0, &mut self.inner);
        let middle = curvature(half, width / 2, 4.0, &mut self.inner);
        let coarse = curvature(quarter, width / 4, 16.0, &mut self.inner).energy;

        let shading = (SHADING_SHARE * coarse).min(MAX_SHADING);
        let at_middle = middle.energy - (NOISE_SHARE[0] * fine.noise).min(MAX_NOISE[0]) - shading;
        // Noise that is smeared over neighbouring pixels only shows its nature one scale further up.
        let at_coarse = coarse - (NOISE_SHARE[1] * middle.energy).min(MAX_NOISE[1]);
        let ratios = fine.directed.iter().zip(middle.directed);
        let ratios = ratios.map(|(fine, middle)| (fine + BLANK) / (middle + BLANK));
        let sharpness = ratios.fold(f64::INFINITY, f64::min);
        Patch { mean, spread, detail: at_middle.min(at_coarse).max(0.0).sqrt(), sharpness }
    }
}

/// The last vector overlaps the one before, since a tile's row is too short for a loop with a tail.
#[inline(always)]
fn widen(tones: &[u8], out: &mut [i16]) {
    const LANES: usize = 8;
    for (out, tones) in out.as_chunks_mut::<LANES>().0.iter_mut().zip(tones.as_chunks().0) {
        *out = tones.map(i16::from);
    }
    match (out.last_chunk_mut::<LANES>(), tones.last_chunk()) {
        (Some(out), Some(tones)) => *out = tones.map(i16::from),
        _ => out.iter_mut().zip(tones).for_each(|(out, &tone)| *out = tone.into()),
    }
}

#[inline(always)]
fn halve(values: &[i16], width: usize, out: &mut Vec<i16>) {
    out.resize(width / 2 * (values.len() / width / 2), 0);
    for (out, rows) in out.chunks_exact_mut(width / 2).zip(values.chunks_exact(2 * width)) {
        let (upper, lower) = rows.split_at(width);
        let blocks = upper.as_chunks().0.iter().zip(lower.as_chunks().0);
        for (out, ([a, b], [c, d])) in out.iter_mut().zip(blocks) {
            *out = a + b + c + d;
        }
    }
}

/// `values` are sums of `area` pixels each. All rows go through one loop, which vectorises however
/// short they are; `inner` masks the places where it wraps from one row to the next.
#[inline(always)]
fn curvature(values: &[i16], width: usize, area: f64, inner: &mut Vec<i16>) -> Curvature {
    let len = values.len() - 2 * width - 2;
    inner.clear();
    inner.resize(len, -1);
    for wrap in (width - 2..len).step_by(width) {
        inner[wrap..wrap + 2].fill(0);
    }
    let at = |x: usize, y: usize| &values[y * width + x..][..len];
    let (inner, centre) = (&inner[..len], at(1, 1));
    let (left, right, up, down) = (at(0, 1), at(2, 1), at(1, 0), at(1, 2));
    let (nw, se, ne, sw) = (at(0, 0), at(2, 2), at(2, 0), at(0, 2));
    let mut sums = [0_u64; 6];
    for x in 0..len {
        let bend = |a: i16, b: i16| i32::from((2 * centre[x] - a - b) & inner[x]);
        let square = |bend: i32| u64::from((bend * bend) as u32);
        let (across, along) = (bend(left[x], right[x]), bend(up[x], down[x]));
        sums[0] += square(across + along);
        sums[1] += u64::from((across + along).unsigned_abs());
        sums[2] += square(across);
        sums[3] += square(along);
        sums[4] += square(bend(nw[x], se[x]));
        sums[5] += square(bend(ne[x], sw[x]));
    }
    let count = ((width - 2) * (values.len() / width - 2)) as f64;
    let [energy, magnitude, directed @ ..] = sums.map(|sum| sum as f64 / count / area);
    Curvature {
        energy: energy / area / 20.0,
        noise: FRAC_PI_2 * magnitude * magnitude / 20.0,
        directed: directed.map(|square| square / area),
    }
}
