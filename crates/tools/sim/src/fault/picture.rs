//! What faults do to a camera's pictures.

use fastrand::Rng;
use safety_monitors::read_picture;
use safety_suite::config::Camera;
use safety_vision::{Decoder, Gray};
use safety_wire::{CompressedImage, Header, Image, Message};

use super::{Fault, FaultKind};
use crate::sensors::noise;

/// Of a sensor behind a cover or in glare, in grey levels.
const NOISE: f64 = 2.0;
/// The usual gain of a wrong exposure: three stops too bright.
const GAIN: f64 = 8.0;
/// The usual radius of a blur, as a share of the picture's width.
const BLUR: f64 = 0.02;

/// How a camera sends its pictures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    compressed: bool,
    bits: Option<u32>,
}

impl Format {
    /// That of a configured camera.
    pub fn of(camera: &Camera) -> Self {
        Self { compressed: camera.is_compressed(), bits: camera.bits }
    }

    /// A message's header and the brightness of its picture, if it can be read.
    pub fn luma(self, bytes: &[u8]) -> Option<(Header<'_>, Gray)> {
        let (mut decoder, mut gray) = (Decoder::default(), Gray::default());
        let (header, picture) = read_picture(bytes, self.compressed, &mut decoder).ok()?;
        gray.set_luma(picture.with_bits(self.bits.unwrap_or(16)));
        Some((header, gray))
    }

    /// The type of its messages.
    pub(crate) fn type_name(self) -> &'static str {
        if self.compressed { CompressedImage::TYPE } else { Image::TYPE }
    }

    /// A message with these grey pixels.
    pub(crate) fn message(
        self,
        header: Header<'_>,
        [width, height]: [u32; 2],
        data: &[u8],
    ) -> Vec<u8> {
        if self.compressed {
            let file = [format!("P5 {width} {height} 255\n").as_bytes(), data].concat();
            return CompressedImage { header, format: "pgm", data: &file }.to_bytes();
        }
        let (encoding, big_endian) = ("mono8", false);
        Image { header, height, width, encoding, big_endian, step: width, data }.to_bytes()
    }
}

/// The message as the fault leaves it, in grey.
pub(super) fn spoil(fault: &Fault, format: Format, bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let (header, gray) = format.luma(bytes)?;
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
    Some(format.message(header, [width as u32, height as u32], &data))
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
