//! How noisy a picture's samples are, whatever texture it shows.
//!
//! A second difference across, taken again downwards, cancels shading and most edges. What is left
//! of white noise is the same however far apart the samples are, while a scene's part grows with
//! their distance, and so can be taken off.

use std::array;

use crate::Picture;
use crate::picture::Colour;

/// Places across and down. The median of this many is good to about 2%.
const PLACES: [usize; 2] = [128, 24];
/// Pixels between samples. The even ones join samples of one colour in a mosaic.
const DISTANCES: [usize; 3] = [1, 2, 4];
const REACH: usize = 4;
/// The median magnitude that the differences have for noise of one grey level.
const MEDIAN: f64 = 6.0 * 0.6745;

/// The standard deviation of white noise in grey levels: of green if the picture has colours, and
/// 0 if it is under 9 pixels wide or high.
pub fn noise(picture: Picture) -> f64 {
    let depth = picture.depth;
    match (picture.colour, picture.is_deep()) {
        (Colour::Packed { luma }, _) => estimate(&picture, |row, at| row[at + luma]),
        (Colour::Rgb { .. }, false) => estimate(&picture, |row, at| row[at + 1]),
        (Colour::Rgb { .. }, true) => {
            estimate(&picture, |row, at| depth.tone(&[row[at + 2], row[at + 3]]))
        }
        (_, false) => estimate(&picture, |row, at| row[at]),
        (_, true) => estimate(&picture, |row, at| depth.tone(&[row[at], row[at + 1]])),
    }
}

/// `tone` reads the pixel that starts at a byte of a row.
fn estimate(picture: &Picture, tone: impl Fn(&[u8], usize) -> u8) -> f64 {
    let (width, height) = picture.size();
    if width.min(height) <= 2 * REACH {
        return 0.0;
    }
    let places = |len: usize, count: usize| {
        (0..count).map(move |index| REACH + (2 * index + 1) * (len - 2 * REACH) / (2 * count))
    };
    let mut counts = [[0_u16; 1024]; DISTANCES.len()];
    for y in places(height, PLACES[1]) {
        for (counts, distance) in counts.iter_mut().zip(DISTANCES) {
            let rows = [y - distance, y, y + distance].map(|y| picture.row(y));
            let apart = distance * picture.pixel_bytes;
            for x in places(width, PLACES[0]) {
                let at = x * picture.pixel_bytes;
                let bend = |row| {
                    let tone = |at| i32::from(tone(row, at));
                    tone(at - apart) + tone(at + apart) - 2 * tone(at)
                };
                let left = bend(rows[0]) + bend(rows[2]) - 2 * bend(rows[1]);
                counts[(left.unsigned_abs() as usize).min(1023)] += 1;
            }
        }
    }
    let [near, middle, far] = array::from_fn(|index| {
        let mut seen = 0;
        let below = counts[index].iter().take_while(|&&count| {
            seen += usize::from(count);
            2 * seen < PLACES[0] * PLACES[1]
        });
        below.count() as f64 / MEDIAN
    });
    near.min((2.0 * middle * middle - far * far).max(0.0).sqrt())
}
