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
const SIDE: usize = 2 * REACH + 1;
/// The median magnitude that the differences have for noise of one grey level.
const MEDIAN: f64 = 6.0 * 0.6745;

/// The standard deviation of white noise in grey levels: of green if the picture has colours, and
/// 0 if it is under 9 pixels wide or high.
pub fn noise(picture: Picture) -> f64 {
    let depth = picture.depth;
    match (picture.colour, picture.pixel_bytes) {
        (Colour::Packed { luma }, _) => estimate::<2>(&picture, |pixel| pixel[luma & 1]),
        (_, 1) => estimate::<1>(&picture, |pixel| pixel[0]),
        (_, 2) => estimate::<2>(&picture, |pixel| depth.tone(pixel)),
        (_, 3) => estimate::<3>(&picture, |pixel| pixel[1]),
        (_, 4) => estimate::<4>(&picture, |pixel| pixel[1]),
        (_, 6) => estimate::<6>(&picture, |pixel| depth.tone(&[pixel[2], pixel[3]])),
        _ => estimate::<8>(&picture, |pixel| depth.tone(&[pixel[2], pixel[3]])),
    }
}

/// With the size of a pixel known, a place's samples share one check of their bounds.
fn estimate<const BYTES: usize>(picture: &Picture, tone: impl Fn(&[u8; BYTES]) -> u8) -> f64 {
    let (width, height) = picture.size();
    if width.min(height) <= 2 * REACH {
        return 0.0;
    }
    let places = |len: usize, count: usize| {
        (0..count).map(move |index| REACH + (2 * index + 1) * (len - 2 * REACH) / (2 * count))
    };
    let mut counts = [[0_u16; 1024]; DISTANCES.len()];
    for y in places(height, PLACES[1]) {
        let rows: [_; SIDE] = array::from_fn(|row| picture.row(y - REACH + row));
        for x in places(width, PLACES[0]) {
            let tone = |row: usize, column: usize| {
                let pixels = &rows[row][(x - REACH) * BYTES..][..SIDE * BYTES];
                i32::from(tone(&pixels.as_chunks().0[column]))
            };
            for (counts, distance) in counts.iter_mut().zip(DISTANCES) {
                let bend = |of: &dyn Fn(usize) -> i32| {
                    of(REACH - distance) + of(REACH + distance) - 2 * of(REACH)
                };
                let left = bend(&|row| bend(&|column| tone(row, column)));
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
