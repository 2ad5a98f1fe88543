//! Counts of pixels by tone.

use fearless_simd::{dispatch, prelude::*};

use crate::Gray;
use crate::gray::{COUNTABLE, total};

/// Up to this many bins, comparing whole vectors with each bin's edge beats counting pixel by pixel.
const FEW_BINS: usize = 16;
/// As many edges as leave their counters in the registers of any instruction set.
const EDGES_PER_PASS: usize = 5;

/// Fills `bins`, of which there are 1 to 256: tone `t` counts in bin `t * bins.len() / 256`.
pub fn histogram(image: &Gray, bins: &mut [u32]) {
    bins.fill(0);
    let mut rest = image.pixels();
    if bins.len() <= FEW_BINS {
        rest = dispatch!(crate::level(), simd => count_by_edges(simd, rest, bins));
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

/// Counts the whole vectors of `pixels`, and returns what is left over.
#[inline(always)]
fn count_by_edges<'a, S: Simd>(simd: S, pixels: &'a [u8], bins: &mut [u32]) -> &'a [u8] {
    let lanes = S::u8s::LEN;
    let (whole, rest) = pixels.split_at(pixels.len() / lanes * lanes);
    let edges: [u8; FEW_BINS] = std::array::from_fn(|bin| (bin * 256).div_ceil(bins.len()) as u8);
    let mut at_least = [0; FEW_BINS];
    at_least[0] = whole.len() as u32;
    for block in whole.chunks(COUNTABLE * lanes) {
        for first in (1..bins.len()).step_by(EDGES_PER_PASS) {
            let mut counts = [S::u8s::splat(simd, 0); EDGES_PER_PASS];
            for vector in block.chunks_exact(lanes) {
                let vector = S::u8s::from_slice(simd, vector);
                for (count, &edge) in counts.iter_mut().zip(&edges[first..][..EDGES_PER_PASS]) {
                    *count = vector.simd_ge(edge).select(*count + 1, *count);
                }
            }
            for (sum, count) in at_least[first..].iter_mut().zip(counts) {
                *sum += total::<S>(count);
            }
        }
    }
    let mut above = 0;
    for (bin, at_least) in bins.iter_mut().zip(at_least).rev() {
        (*bin, above) = (at_least - above, at_least);
    }
    rest
}
