//! From any encoding to 8-bit luma. These are plain loops with constant strides, which the compiler
//! vectorises for each instruction set.

use fearless_simd::dispatch;

use crate::picture::{Colour, Depth};
use crate::{Gray, Picture};

/// The BT.601 weights of red, green and blue, in units of 2^-`SHIFT`.
const WEIGHTS: [u32; 3] = [9798, 19235, 3735];
const SHIFT: u32 = 15;

/// The same for one red, one of the two green, and one blue sample, in units of 2^-8.
const MOSAIC_WEIGHTS: [u16; 3] = [77, 75, 29];

impl Gray {
    /// Becomes the luma of `picture`.
    pub fn set_luma(&mut self, picture: Picture) {
        let (width, height) = picture.size();
        for (y, out) in self.reshape(width, height).enumerate() {
            dispatch!(crate::level(), _ => luma_row(&picture, y, out));
        }
    }
}

#[inline(always)]
fn luma_row(picture: &Picture, y: usize, out: &mut [u8]) {
    let (row, depth) = (picture.row(y), picture.depth);
    match (picture.colour, picture.pixel_bytes) {
        (Colour::Mono, 1) => out.copy_from_slice(row),
        (Colour::Mono, _) => {
            for (out, sample) in out.iter_mut().zip(row.as_chunks::<2>().0) {
                *out = depth.tone(sample);
            }
        }
        (Colour::Packed { luma }, _) => {
            for (out, &pair) in out.iter_mut().zip(row.as_chunks().0) {
                // A shift vectorises, where an index would not.
                *out = (u16::from_le_bytes(pair) >> (8 * (luma & 1))) as u8;
            }
        }
        (Colour::Rgb { red }, 3) => mix::<3, 1>(row, red, depth, out),
        (Colour::Rgb { red }, 4) => mix::<4, 1>(row, red, depth, out),
        (Colour::Rgb { red }, 6) => mix::<6, 2>(row, red, depth, out),
        (Colour::Rgb { red }, _) => mix::<8, 2>(row, red, depth, out),
        (Colour::Bayer { red_x, red_y }, bytes) => {
            let top = y.min(picture.size().1 - 2);
            let red_row = picture.row(top + (top + red_y) % 2);
            let blue_row = picture.row(top + (top + red_y + 1) % 2);
            match bytes {
                1 => demosaic::<1>(red_row, blue_row, red_x, depth, out),
                _ => demosaic::<2>(red_row, blue_row, red_x, depth, out),
            }
        }
    }
}

#[inline(always)]
fn mix<const PIXEL: usize, const SAMPLE: usize>(
    row: &[u8],
    red: usize,
    depth: Depth,
    out: &mut [u8],
) {
    let weights = if red == 0 { WEIGHTS } else { [WEIGHTS[2], WEIGHTS[1], WEIGHTS[0]] };
    for (out, pixel) in out.iter_mut().zip(row.as_chunks::<PIXEL>().0) {
        let mut sum = 1 << (SHIFT - 1);
        for (sample, weight) in pixel.as_chunks::<SAMPLE>().0.iter().zip(weights) {
            sum += u32::from(depth.tone(sample)) * weight;
        }
        *out = (sum >> SHIFT) as u8;
    }
}

/// Every 2x2 window holds one red, two green and one blue sample, so its luma shows no mosaic.
#[inline(always)]
fn demosaic<const BYTES: usize>(
    red: &[u8],
    blue: &[u8],
    red_x: usize,
    depth: Depth,
    out: &mut [u8],
) {
    let [r, g, b] = MOSAIC_WEIGHTS;
    let last = out.len() - 1;
    let (red, blue) = (red.as_chunks::<BYTES>().0, blue.as_chunks::<BYTES>().0);
    let windows = red.iter().zip(&red[1..]).zip(blue.iter().zip(&blue[1..]));
    for (x, (out, ((r0, r1), (b0, b1)))) in out.iter_mut().zip(windows).enumerate() {
        let weights = if x as u16 & 1 == red_x as u16 { [r, g, g, b] } else { [g, r, b, g] };
        let mut sum = 128;
        for (sample, weight) in [r0, r1, b0, b1].into_iter().zip(weights) {
            sum += u16::from(depth.tone(sample)) * weight;
        }
        *out = (sum >> 8) as u8;
    }
    out[last] = out[last - 1];
}
