//! What faults do to a camera's pictures.

use fastrand::Rng;
use safety_vision::{Gray, Picture};
use safety_wire::{Image, Message};

use super::{Fault, FaultKind};
use crate::sensors::noise;

/// Of a sensor behind a cover or in glare, in grey levels.
const NOISE: f64 = 2.0;
/// The usual gain of a wrong exposure: three stops too bright.
const GAIN: f64 = 8.0;
/// The usual radius of a blur, as a share of the picture's width.
const BLUR: f64 = 0.02;

/// A picture's brightness, if it can be read.
pub fn luma(image: &Image<'_>) -> Option<Gray> {
    let &Image { height, width, encoding, big_endian, step, data, .. } = image;
    let mut gray = Gray::default();
    gray.set_luma(Picture::new(width, height, step, encoding, big_endian, data).ok()?);
    Some(gray)
}

/// The message as the fault leaves it, in grey.
pub(super) fn spoil(fault: &Fault, bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let image = Image::decode(bytes).ok()?;
    let gray = luma(&image)?;
    let (pixels, (width, height)) = (gray.pixels(), gray.size());
    let mut flat = |grey: fn(f64) -> f64| -> Vec<u8> {
        let downs = (0..pixels.len()).map(|index| (index / width) as f64 / height as f64);
        downs.map(|down| (grey(down) + noise(rng, NOISE) + 0.5) as u8).collect()
    };
    let data = match fault.kind {
        FaultKind::Covered => flat(|down| 60.0 - 20.0 * down),
        FaultKind::Blind => flat(|_| 253.0),
        FaultKind::Misexposed => {
            let gain = fault.amount.unwrap_or(GAIN);
            pixels.iter().map(|&pixel| (f64::from(pixel) * gain + 0.5) as u8).collect()
        }
        _ => {
            let radius = fault.amount.unwrap_or(BLUR * width as f64).ceil() as usize;
            smear(&smear(pixels, width, radius), height, radius)
        }
    };
    let (width, height) = (width as u32, height as u32);
    Some(Image { width, height, encoding: "mono8", step: width, data: &data, ..image }.to_bytes())
}

/// Averages along the rows and transposes, so that twice gives a box blur.
fn smear(pixels: &[u8], width: usize, radius: usize) -> Vec<u8> {
    let height = pixels.len() / width;
    let (mut smeared, mut sums) = (vec![0; pixels.len()], vec![0; width + 1]);
    for (y, row) in pixels.chunks(width).enumerate() {
        for (x, &pixel) in row.iter().enumerate() {
            sums[x + 1] = sums[x] + usize::from(pixel);
        }
        for x in 0..width {
            let (left, right) = (x.saturating_sub(radius), (x + radius + 1).min(width));
            let count = right - left;
            smeared[x * height + y] = ((sums[right] - sums[left] + count / 2) / count) as u8;
        }
    }
    smeared
}
