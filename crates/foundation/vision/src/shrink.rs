//! Thumbnails, in which sensor noise has averaged out and every camera has about the same size.

use fearless_simd::dispatch;

use crate::Gray;

/// As many pixels of one column as are sure to add up within 16 bits.
const MAX_FACTOR: usize = 256;

/// Shrinks images, keeping its buffer between them.
#[derive(Debug, Default)]
pub struct Shrinker {
    sums: Vec<u16>,
}

impl Shrinker {
    /// The side of the blocks: the image's longer side over `size`, rounded.
    pub fn factor((width, height): (usize, usize), size: usize) -> usize {
        ((width.max(height) + size / 2) / size.max(1)).min(width.min(height)).clamp(1, MAX_FACTOR)
    }

    /// Makes `out` the rounded means of square blocks of `image`, without the incomplete ones.
    pub fn shrink(&mut self, image: &Gray, size: usize, out: &mut Gray) {
        let ((width, height), factor) = (image.size(), Self::factor(image.size(), size));
        self.sums.resize(width, 0);
        let mut rows = image.rows();
        for out in out.reshape(width / factor, height / factor) {
            let rows = rows.by_ref().take(factor);
            dispatch!(crate::level(), _ => shrink_rows(rows, factor, &mut self.sums, out));
        }
    }
}

#[inline(always)]
fn shrink_rows<'a>(
    rows: impl Iterator<Item = &'a [u8]>,
    factor: usize,
    sums: &mut [u16],
    out: &mut [u8],
) {
    sums.fill(0);
    for row in rows {
        for (sum, &pixel) in sums.iter_mut().zip(row) {
            *sum += u16::from(pixel);
        }
    }
    // The usual factors, as constants, make the sums and the division vectorise.
    match factor {
        1 => block_means(sums, 1, out),
        2 => block_means(sums, 2, out),
        4 => block_means(sums, 4, out),
        8 => block_means(sums, 8, out),
        _ => block_means(sums, factor, out),
    }
}

#[inline(always)]
fn block_means(sums: &[u16], factor: usize, out: &mut [u8]) {
    let area = (factor * factor) as u32;
    for (out, block) in out.iter_mut().zip(sums.chunks_exact(factor)) {
        let mut total = area / 2;
        for &sum in block {
            total += u32::from(sum);
        }
        *out = (total / area) as u8;
    }
}

/// Makes `out` the rounded means of the 2x2 blocks of `image`.
#[inline(always)]
pub(crate) fn halve(image: &Gray, out: &mut Gray) {
    let (width, height) = image.size();
    let pair =
        |bytes: [u8; 2]| (u16::from_le_bytes(bytes) & 255) + (u16::from_le_bytes(bytes) >> 8);
    for (out, rows) in out.reshape(width / 2, height / 2).zip(image.pixels().chunks(2 * width)) {
        let (upper, lower) = rows.split_at(width);
        let blocks = upper.as_chunks().0.iter().zip(lower.as_chunks().0);
        for (out, (&upper, &lower)) in out.iter_mut().zip(blocks) {
            *out = ((pair(upper) + pair(lower) + 2) >> 2) as u8;
        }
    }
}
