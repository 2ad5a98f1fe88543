//! The 8-bit image that kernels read, and how two of them differ.

use fearless_simd::{dispatch, prelude::*};

use crate::Picture;

/// A row with less difference than this between its tones may be the same by chance.
const PLAIN: u8 = 24;

/// An 8-bit image with no padding between its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gray {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
}

impl Gray {
    /// The image with this tone at each column and row.
    pub fn from_fn(width: usize, height: usize, mut tone: impl FnMut(usize, usize) -> u8) -> Self {
        let pixels = (0..width * height).map(|at| tone(at % width, at / width)).collect();
        Self { width, height, pixels }
    }

    /// The same as a camera's `mono8` picture.
    pub fn picture(&self) -> Picture<'_> {
        Picture::mono(self.size(), &self.pixels)
    }

    /// Width and height in pixels.
    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// The pixels, row by row from the top left.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The share of pixels that differ from `other`'s; 1 if the sizes differ.
    pub fn change(&self, other: &Self) -> f64 {
        if self.size() != other.size() {
            return 1.0;
        }
        let count = dispatch!(crate::level(), simd => differing(simd, &self.pixels, &other.pixels));
        count as f64 / self.pixels.len() as f64
    }

    /// The share of rows that show something and yet are exactly `other`'s; 0 if the sizes differ.
    pub fn stale_rows(&self, other: &Self) -> f64 {
        if self.size() != other.size() {
            return 0.0;
        }
        let shows = |row: &[u8]| {
            let range = |(least, most): (u8, u8), &tone: &u8| (least.min(tone), most.max(tone));
            let (least, most) = row.iter().fold((u8::MAX, 0), range);
            most - least >= PLAIN
        };
        let stale = self.rows().zip(other.rows()).filter(|(a, b)| a == b && shows(a));
        stale.count() as f64 / self.height as f64
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.pixels.chunks_exact(self.width.max(1))
    }

    /// Takes a new size, and lends the rows to be overwritten.
    pub(crate) fn reshape(
        &mut self,
        width: usize,
        height: usize,
    ) -> impl Iterator<Item = &mut [u8]> {
        (self.width, self.height) = (width, height);
        self.pixels.resize(width * height, 0);
        self.pixels.chunks_exact_mut(width.max(1))
    }
}

/// How many vectors can be counted in 8-bit lanes before one may overflow.
pub(crate) const COUNTABLE: usize = u8::MAX as usize;

/// The sum of all lanes, without wrapping.
#[inline(always)]
pub(crate) fn total<S: Simd>(counts: S::u8s) -> u32 {
    counts.pairwise_widening_add().reduce_sum().into()
}

#[inline(always)]
fn differing<S: Simd>(simd: S, a: &[u8], b: &[u8]) -> usize {
    let lanes = S::u8s::LEN;
    let mut count = 0;
    for (a, b) in a.chunks(COUNTABLE * lanes).zip(b.chunks(COUNTABLE * lanes)) {
        let (a, b) = (a.chunks_exact(lanes), b.chunks_exact(lanes));
        count += a.remainder().iter().zip(b.remainder()).filter(|(a, b)| a != b).count();
        let mut counts = S::u8s::splat(simd, 0);
        for (a, b) in a.zip(b) {
            let same = S::u8s::from_slice(simd, a).simd_eq(S::u8s::from_slice(simd, b));
            counts = same.select(counts, counts + 1);
        }
        count += total::<S>(counts) as usize;
    }
    count
}
