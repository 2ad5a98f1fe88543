//! How bright a part of an image is, and whether it shows a scene.
//!
//! A scene has about the same energy at every scale. Noise loses three quarters of its energy with
//! each halving of the image, and smooth shading gains. So the energy at half size, less what the
//! scales on either side explain as noise or shading, is the scene's.

use std::f64::consts::FRAC_PI_2;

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

/// A rectangle, as shares of the width and the height from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the four edges")]
pub struct Region {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

/// What a region looks like, in grey levels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Patch {
    /// Its mean tone.
    pub mean: f64,
    /// The amplitude of structure that is neither noise nor smooth shading. It is 0 in a region
    /// less than 12 pixels wide or high.
    pub detail: f64,
}

/// Measures patches, keeping its buffers between them.
#[derive(Debug, Default)]
pub struct Patches {
    /// Sums over blocks of 1, 2x2 and 4x4 pixels, which lose nothing to rounding.
    scales: [Vec<i16>; 3],
}

impl Patches {
    /// Measures `region` of `image`.
    pub fn measure(&mut self, image: &Gray, region: Region) -> Patch {
        dispatch!(crate::level(), _ => self.measure_inline(image, region))
    }

    #[inline(always)]
    fn measure_inline(&mut self, image: &Gray, region: Region) -> Patch {
        let edge = |share: f64, len: usize| (share.clamp(0.0, 1.0) * len as f64).round() as usize;
        let (width, height) = image.size();
        let (left, top) = (edge(region.left, width), edge(region.top, height));
        let width = edge(region.right, width).saturating_sub(left);
        let height = edge(region.bottom, height).saturating_sub(top);

        let [full, half, quarter] = &mut self.scales;
        full.resize(width * height, 0);
        let mut sum = 0;
        for (out, row) in full.chunks_exact_mut(width.max(1)).zip(image.rows().skip(top)) {
            for (out, &pixel) in out.iter_mut().zip(&row[left..]) {
                *out = pixel.into();
                sum += u64::from(pixel);
            }
        }
        let mean = sum as f64 / full.len().max(1) as f64;
        if width.min(height) < 12 {
            return Patch { mean, detail: 0.0 };
        }
        halve(full, width, half);
        halve(half, width / 2, quarter);
        let (_, noise) = energy(full, width);
        let middle = energy(half, width / 2).0 / 16.0;
        let coarse = energy(quarter, width / 4).0 / 256.0;

        let shading = (SHADING_SHARE * coarse).min(MAX_SHADING);
        let at_middle = middle - (NOISE_SHARE[0] * noise).min(MAX_NOISE[0]) - shading;
        // Noise that is smeared over neighbouring pixels only shows its nature one scale further up.
        let at_coarse = coarse - (NOISE_SHARE[1] * middle).min(MAX_NOISE[1]);
        Patch { mean, detail: at_middle.min(at_coarse).max(0.0).sqrt() }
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

/// The mean square of the five-point Laplacian, scaled so that white noise gives its variance.
/// Then the same as the mean magnitude implies it for noise, to which a few edges add little.
#[inline(always)]
fn energy(values: &[i16], width: usize) -> (f64, f64) {
    let (inner, height) = (width - 2, values.len() / width);
    let (mut squares, mut magnitudes) = (0, 0);
    for y in 1..height - 1 {
        let at = |offset: usize| &values[(y - 1) * width + offset..][..inner];
        let (up, left, centre) = (at(1), at(width), at(width + 1));
        let (right, down) = (at(width + 2), at(2 * width + 1));
        for x in 0..inner {
            let laplacian = i32::from(4 * centre[x] - up[x] - left[x] - right[x] - down[x]);
            squares += u64::from((laplacian * laplacian) as u32);
            magnitudes += u64::from(laplacian.unsigned_abs());
        }
    }
    let mean = |sum: u64| sum as f64 / (inner * (height - 2)) as f64;
    (mean(squares) / 20.0, FRAC_PI_2 * mean(magnitudes).powi(2) / 20.0)
}
