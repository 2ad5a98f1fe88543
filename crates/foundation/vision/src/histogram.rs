//! Counts of pixels by tone.

use fearless_simd::{dispatch, prelude::*};

use crate::Gray;
use crate::gray::{COUNTABLE, total};

/// Bins that the upper four bits of a tone decide are counted a vector at a time.
const COARSE: usize = 16;
/// How many vectors can be counted in half a byte.
const PER_NIBBLE: usize = 15;

/// Fills `bins`, of which there are 1 to 256: tone `t` counts in bin `t * bins.len() / 256`.
pub fn histogram(image: &Gray, bins: &mut [u32]) {
    bins.fill(0);
    let mut rest = image.pixels();
    if COARSE.is_multiple_of(bins.len()) {
        rest = dispatch!(crate::level(), simd => count_coarsely(simd, rest, bins));
    }
    // Neighbours often share a tone, and separate tables keep them from waiting for each other.
    let mut tables = [[0_u32; 256]; 4];
    for group in rest.chunks(tables.len()) {
        for (table, &tone) in tables.iter_mut().zip(group) {
            table[usize::from(tone)] += 1;
        }
    }
    for tone in 0..256 {
        bins[tone * bins.len() / 256] += tables.iter().map(|table| table[tone]).sum::<u32>();
    }
}

/// Counts the whole vectors of `pixels`, and returns what is left over. One table look-up serves
/// two bins, whose counts share a byte.
#[inline(always)]
fn count_coarsely<'a, S: Simd>(simd: S, pixels: &'a [u8], bins: &mut [u32]) -> &'a [u8] {
    let (lanes, zero) = (S::u8s::LEN, S::u8s::splat(simd, 0));
    let (whole, rest) = pixels.split_at(pixels.len() / lanes * lanes);
    let mut tables = [zero; COARSE / 2];
    for (pair, table) in tables.iter_mut().enumerate() {
        *table =
            S::u8s::from_fn(simd, |lane| u8::from(lane % COARSE / 2 == pair) << (lane % 2 * 4));
    }
    for block in whole.chunks(COUNTABLE * lanes) {
        let mut counts = [zero; COARSE];
        for part in block.chunks(PER_NIBBLE * lanes) {
            let mut pairs = [zero; COARSE / 2];
            for vector in part.chunks_exact(lanes) {
                let bin = S::u8s::from_slice(simd, vector) >> 4;
                for (pair, table) in pairs.iter_mut().zip(tables) {
                    *pair += table.swizzle_dyn_within_blocks(bin);
                }
            }
            for ([even, odd], pair) in counts.as_chunks_mut().0.iter_mut().zip(pairs) {
                *even += pair & 15;
                *odd += pair >> 4;
            }
        }
        for (bin, count) in counts.into_iter().enumerate() {
            bins[bin * bins.len() / COARSE] += total::<S>(count);
        }
    }
    rest
}
