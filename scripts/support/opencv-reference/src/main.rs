//! Prints the five measurements of each frame in a file of raw `mono8` frames, by their plain
//! definitions. The first frame's previous one is the last. `scripts/bench-images crate` runs it.

use std::error::Error;
use std::{env, fs};

use opencv::core::{self, CV_32S, CV_64F, Mat, Vec2d, Vector};
use opencv::imgproc;
use opencv::prelude::*;

const SAMPLES: u64 = 5000;
const CUTOFF: f64 = 0.1;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, width, height] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: opencv-reference FRAMES WIDTH HEIGHT".into());
    };
    let (width, height, data): (i32, i32, _) = (width.parse()?, height.parse()?, fs::read(file)?);
    let frames: Vec<_> = data.chunks((width * height) as usize).collect();
    for (index, pixels) in frames.iter().enumerate() {
        let before = frames[(index + frames.len() - 1) % frames.len()];
        let image = Mat::new_rows_cols_with_data(height, width, pixels)?.try_clone()?;
        let (bins, area) = (histogram(&image)?, pixels.len() as f64);
        let most = bins.iter().copied().fold(0.0, f32::max);
        let least = bins.iter().copied().fold(most, f32::min);
        let dark = largest(&image, 19.0, imgproc::THRESH_BINARY_INV)?;
        let bright = largest(&image, 245.0, imgproc::THRESH_BINARY)?;
        println!(
            "0 CH={} FB={} BN={} FR={} CA={}",
            changed(pixels, before),
            bins.iter().filter(|&&size| size > 100.0).count() as f64 / 16.0,
            f64::from(most - least) / area,
            energy_ratio(&image)?,
            f64::from(dark.max(bright)) / area,
        );
    }
    Ok(())
}

/// At the places that the rule language's `randomSet` draws.
fn changed(now: &[u8], before: &[u8]) -> f64 {
    let places = (1..=SAMPLES).map(|index| {
        let z = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((((z ^ (z >> 31)) >> 32) * now.len() as u64) >> 32) as usize
    });
    places.filter(|&place| now[place] != before[place]).count() as f64 / SAMPLES as f64
}

fn histogram(image: &Mat) -> opencv::Result<Vec<f32>> {
    let (images, mut bins) = (Vector::<Mat>::from_iter([image.clone()]), Mat::default());
    let (channels, size) = (Vector::from_slice(&[0]), Vector::from_slice(&[16]));
    let range = Vector::from_slice(&[0.0_f32, 256.0]);
    imgproc::calc_hist(&images, &channels, &core::no_array(), &mut bins, &size, &range, false)?;
    Ok(bins.data_typed()?.to_vec())
}

fn energy_ratio(image: &Mat) -> opencv::Result<f64> {
    let (mut floats, mut spectrum) = (Mat::default(), Mat::default());
    image.convert_to(&mut floats, CV_64F, 1.0, 0.0)?;
    core::dft(&floats, &mut spectrum, core::DFT_COMPLEX_OUTPUT, 0)?;
    let cycles = |index: i32, len: i32| f64::from(index.min(len - index)) / f64::from(len);
    let (mut before, mut after) = (0.0, 0.0);
    for (at, value) in (0..).zip(spectrum.data_typed::<Vec2d>()?) {
        let across = cycles(at % image.cols(), image.cols());
        let distance = across.hypot(cycles(at / image.cols(), image.rows()));
        let energy = value[0].powi(2) + value[1].powi(2);
        before += energy;
        after += energy / (1.0 + (CUTOFF / distance).powi(4)).powi(2);
    }
    Ok(after / before)
}

fn largest(image: &Mat, tone: f64, side: i32) -> opencv::Result<i32> {
    let [mut mask, mut labels, mut stats, mut centres] = [(); 4].map(|()| Mat::default());
    imgproc::threshold(image, &mut mask, tone, 255.0, side)?;
    let count = imgproc::connected_components_with_stats(
        &mask,
        &mut labels,
        &mut stats,
        &mut centres,
        8,
        CV_32S,
    )?;
    (1..count).try_fold(0, |most, label| Ok(most.max(*stats.at_2d(label, imgproc::CC_STAT_AREA)?)))
}
