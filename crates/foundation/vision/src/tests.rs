//! Each kernel against its plain definition, on every instruction set that this processor has.

use std::cell::Cell;
use std::f64::consts::TAU;

use fastrand::Rng;
use fearless_simd::Level;
use rustfft::num_complex::Complex64;

use crate::*;

thread_local!(static LEVEL: Cell<Level> = Cell::new(Level::new()));

pub(crate) fn level() -> Level {
    LEVEL.get()
}

/// Odd, even, prime, tiny and wider than any vector; 131 is too large a factor for a stage.
const SIZES: [(usize, usize); 11] = [
    (1, 1),
    (2, 2),
    (1, 9),
    (7, 3),
    (64, 40),
    (94, 36),
    (65, 49),
    (131, 18),
    (12, 131),
    (192, 100),
    (70, 255),
];

fn on_every_level(mut test: impl FnMut(&mut Rng, usize, usize)) {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser = [None];
    for level in lesser.into_iter().flatten().chain([Level::baseline(), best]) {
        LEVEL.set(level);
        for (width, height) in SIZES {
            test(&mut Rng::with_seed(1), width, height);
        }
    }
}

fn luma(width: usize, height: usize, encoding: &str, big_endian: bool, data: &[u8]) -> Gray {
    let step = (data.len() / height) as u32;
    let picture = Picture::new(width as u32, height as u32, step, encoding, big_endian, data);
    let mut gray = Gray::default();
    gray.set_luma(picture.unwrap());
    gray
}

fn drawn(width: usize, height: usize, tone: impl FnMut(usize, usize) -> u8) -> Gray {
    Gray::from_fn(width, height, tone)
}

/// Encodes each pixel's samples, with three bytes of padding after each row.
fn encoded(
    (width, height): (usize, usize),
    encoding: &str,
    big_endian: bool,
    samples: impl Fn(usize, usize) -> Vec<u8>,
) -> Gray {
    let mut data = Vec::new();
    for y in 0..height {
        for sample in (0..width).flat_map(|x| samples(x, y)) {
            match (encoding.ends_with("16"), big_endian) {
                (false, _) => data.push(sample),
                (true, true) => data.extend([sample, !sample]),
                (true, false) => data.extend([!sample, sample]),
            }
        }
        data.extend([255; 3]);
    }
    luma(width, height, encoding, big_endian, &data)
}

fn is_luma_of(tone: u8, [r, g, b]: [f64; 3], tolerance: f64) -> bool {
    (f64::from(tone) - (0.299 * r + 0.587 * g + 0.114 * b)).abs() <= tolerance
}

#[test]
fn every_packed_encoding_gives_the_same_luma() {
    on_every_level(|rng, width, height| {
        let rgb: Vec<_> =
            (0..width * height).map(|_| [rng.u8(..), rng.u8(..), rng.u8(..)]).collect();
        let expected = encoded((width, height), "rgb8", false, |x, y| rgb[y * width + x].into());
        for (&tone, colour) in expected.pixels().iter().zip(&rgb) {
            assert!(is_luma_of(tone, colour.map(f64::from), 0.51));
        }
        let encodings = "rgb16=rgb bgr8=bgr bgr16=bgr 8UC3=bgr rgba8=rgb_ rgba16=rgb_ bgra8=bgr_ \
            bgra16=bgr_ 8UC4=bgr_ mono8=y mono16=y 8UC1=y yuv422=_y uyvy=_y yuyv=y_ yuv422_yuy2=y_";
        for (encoding, order) in encodings.split(' ').filter_map(|pair| pair.split_once('=')) {
            let samples = |x, y| {
                let ([r, g, b], tone) = (rgb[y * width + x], expected.pixels()[y * width + x]);
                order.chars().map(|name| [r, g, b, tone, 99]["rgby_".find(name).unwrap()]).collect()
            };
            for big_endian in [false, true] {
                let found = encoded((width, height), encoding, big_endian, samples);
                assert_eq!(found, expected, "{encoding}");
            }
        }
    });
}

#[test]
fn a_mosaic_gives_the_luma_of_each_window() {
    on_every_level(|rng, width, height| {
        let raw = drawn(width.max(2), height.max(2), |_, _| rng.u8(..));
        let (width, height) = raw.size();
        for pattern in ["rggb", "grbg", "gbrg", "bggr"] {
            for (bits, big_endian) in [(8, false), (16, false), (16, true)] {
                let sample = |x: usize, y: usize| raw.pixels()[y * width + x];
                let encoding = format!("bayer_{pattern}{bits}");
                let found = encoded(raw.size(), &encoding, big_endian, |x, y| vec![sample(x, y)]);
                for (at, &tone) in found.pixels().iter().enumerate() {
                    let (x, y) = ((at % width).min(width - 2), (at / width).min(height - 2));
                    let mut colour = [0.0; 3];
                    for (x, y) in [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)] {
                        let channel = "rgb".find(&pattern[y % 2 * 2 + x % 2..][..1]).unwrap();
                        colour[channel] += f64::from(sample(x, y)) * [1.0, 0.5, 1.0][channel];
                    }
                    assert!(is_luma_of(tone, colour, 1.0), "{encoding} at {x}, {y}");
                }
            }
        }
    });
}

#[test]
fn what_is_not_a_picture_is_refused_with_the_cause() {
    let cases = [
        (2, 2, 8, "32FC1", 16, "unknown encoding \"32FC1\""),
        (0, 2, 0, "mono8", 0, "0x2 picture is too small"),
        (1, 4, 1, "bayer_rggb8", 4, "1x4 picture is too small"),
        (u32::MAX, u32::MAX, u32::MAX, "rgba16", 0, "more than"),
        (4, 2, 11, "rgb8", 22, "step is 11 bytes, but a row of 4 pixels takes 12"),
        (4, 2, 4, "mono8", 7, "7 bytes of data, but 2 rows of 4"),
        (4, 2, 4, "nv12", 8, "not the planes of a 4x2"),
        (4, 2, 4, "mono8", 24, "24 bytes of data"),
    ];
    for (width, height, step, encoding, len, cause) in cases {
        let error = Picture::new(width, height, step, encoding, false, &vec![0; len]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn histograms_count_every_pixel_in_its_bin() {
    on_every_level(|rng, width, height| {
        for image in [drawn(width, height, |_, _| rng.u8(..)), drawn(width, height, |_, _| 255)] {
            for len in [1, 2, 7, 15, 16, 17, 256] {
                let (mut found, mut expected) = (vec![9; len], vec![0; len]);
                histogram(&image, &mut found);
                image
                    .pixels()
                    .iter()
                    .for_each(|&tone| expected[usize::from(tone) * len / 256] += 1);
                assert_eq!(found, expected);
            }
        }
    });
}

#[test]
fn change_is_the_share_of_differing_pixels() {
    on_every_level(|rng, width, height| {
        let [a, b] = [(); 2].map(|()| drawn(width, height, |_, _| rng.u8(..3)));
        let differing = a.pixels().iter().zip(b.pixels()).filter(|(a, b)| a != b).count();
        assert_eq!(a.change(&b), differing as f64 / (width * height) as f64);
        assert_eq!(a.change(&a), 0.0);
        assert_eq!(a.change(&drawn(width, height, |_, _| 9)), 1.0);
        assert_eq!(a.change(&drawn(width + 1, height, |_, _| 0)), 1.0);
    });
}

fn flood_fill(image: &Gray, inside: impl Fn(u8) -> bool) -> Blobs {
    let (width, height) = image.size();
    let mut open: Vec<_> = image.pixels().iter().map(|&tone| inside(tone)).collect();
    let mut blobs = Blobs::default();
    while let Some(seed) = open.iter().position(|&open| open) {
        let (mut stack, mut area) = (vec![(seed % width, seed / width)], 0);
        while let Some((x, y)) = stack.pop() {
            if x < width && y < height && std::mem::take(&mut open[y * width + x]) {
                area += 1;
                stack.extend(
                    (0..9).map(|n| ((x + n % 3).wrapping_sub(1), (y + n / 3).wrapping_sub(1))),
                );
            }
        }
        blobs = Blobs { count: blobs.count + 1, largest: blobs.largest.max(area) };
    }
    blobs
}

#[test]
fn components_match_a_flood_fill() {
    let mut components = Components::default();
    on_every_level(|rng, width, height| {
        let image = drawn(width, height, |_, _| rng.u8(..));
        for limit in [0, 40, 105, 150, 255] {
            let below = components.measure(&image, Threshold::Below(limit));
            assert_eq!(below, flood_fill(&image, |tone| tone < limit));
            let above = components.measure(&image, Threshold::Above(limit));
            assert_eq!(above, flood_fill(&image, |tone| tone > limit));
        }
    });
}

fn energy_by_definition(image: &Gray, cutoff: f64) -> Energy {
    let (width, height) = image.size();
    let roots = |len: usize| -> Vec<_> {
        (0..len).map(|n| Complex64::cis(-TAU * n as f64 / len as f64)).collect()
    };
    let (across, down) = (roots(width), roots(height));
    let mut energy = Energy::default();
    for u in 0..width {
        let transform =
            |row: &[u8]| (0..width).map(|x| across[u * x % width] * f64::from(row[x])).sum();
        let column: Vec<Complex64> = image.rows().map(transform).collect();
        for v in 0..height {
            let f: Complex64 = (0..height).map(|y| down[v * y % height] * column[y]).sum();
            let cycles = |n: usize, len: usize| n.min(len - n) as f64 / len as f64;
            let gain = 1.0 / (1.0 + (cutoff / cycles(u, width).hypot(cycles(v, height))).powi(4));
            energy.before += f.norm_sqr();
            energy.after += (f * gain).norm_sqr();
        }
    }
    energy
}

#[test]
fn high_pass_energy_matches_the_fourier_sums() {
    let mut high_pass = HighPass::default();
    on_every_level(|rng, width, height| {
        let image = drawn(width, height, |x, y| ((x * 3 + y * 5) % 200) as u8 + rng.u8(..30));
        for cutoff in [0.1, 0.3] {
            let found = high_pass.measure(&image, cutoff as f32);
            let expected = energy_by_definition(&image, cutoff);
            for (a, b) in [(found.before, expected.before), (found.after, expected.after)] {
                assert!((a - b).abs() <= 5e-4 * b, "{width}x{height}: {found:?}, {expected:?}");
            }
        }
    });
}

#[test]
fn a_thumbnail_holds_the_means_of_blocks() {
    let (mut shrinker, mut found) = (Shrinker::default(), Gray::default());
    on_every_level(|rng, width, height| {
        let image = drawn(width, height, |_, _| rng.u8(..));
        for size in [1, 8, 16, 32, 500] {
            let side = ((width.max(height) as f64 / size as f64).round() as usize)
                .clamp(1, width.min(height));
            let expected = drawn(width / side, height / side, |x, y| {
                let block =
                    image.rows().skip(y * side).take(side).flat_map(|row| &row[x * side..][..side]);
                (block.map(|&tone| f64::from(tone)).sum::<f64>() / (side * side) as f64).round()
                    as u8
            });
            shrinker.shrink(&image, size, &mut found);
            assert_eq!(found, expected);
        }
    });
}

#[test]
fn a_patch_has_detail_only_where_there_is_a_scene() {
    let mut patches = Patches::default();
    let left = Region { left: 0.0, top: 0.0, right: 0.5, bottom: 1.0 };
    let right = Region { left: 0.5, right: 1.0, ..left };
    on_every_level(|rng, width, height| {
        let image = drawn(2 * width, height, |x, y| match x < width {
            true => (x / 2 + y / 2) as u8 + rng.u8(..20),
            false => 100 + 40 * ((x / 7 + y / 5) % 2) as u8,
        });
        let (shading, squares) = (patches.measure(&image, left), patches.measure(&image, right));
        let sum: f64 =
            image.rows().flat_map(|row| &row[..width]).map(|&tone| f64::from(tone)).sum();
        assert_eq!(shading.mean, sum / (width * height) as f64);
        assert_eq!(shading.detail, 0.0);
        assert_eq!(squares.detail > 3.0, width.min(height) >= 12, "{squares:?}");
    });
}

#[test]
fn planes_give_their_luma_whatever_the_step_says() {
    let expected = drawn(6, 4, |x, y| (x + 10 * y) as u8);
    for (encoding, step, chroma) in
        [("nv12", 6, 12), ("nv21", 9, 12), ("nv24", 6, 48), ("nv24", 12, 48)]
    {
        let (data, mut found) = ([expected.pixels(), &vec![128; chroma]].concat(), Gray::default());
        found.set_luma(Picture::new(6, 4, step, encoding, false, &data).unwrap());
        assert_eq!(found, expected, "{encoding}");
    }
}

#[test]
fn a_declared_depth_scales_samples_and_the_greatest_suggests_it() {
    let data = [0_u16, 16, 4095, 9000].map(u16::to_le_bytes).concat();
    let (picture, mut found) =
        (Picture::new(4, 1, 8, "mono16", false, &data).unwrap(), Gray::default());
    found.set_luma(picture.with_bits(12));
    assert_eq!((found.pixels(), picture.greatest()), (&[0, 1, 255, 255][..], Some(9000)));
    assert_eq!([255, 1023, 1024, 4095, 9000, 65535].map(bit_depth), [12, 10, 12, 12, 14, 16]);
}

/// Smooth and never repeating, from 38 to 218.
fn waves(x: f64, y: f64) -> f64 {
    let mut rng = Rng::with_seed(2);
    let wave = |_| {
        let (frequency, (sin, cos)) = (0.04 * 20_f64.powf(rng.f64()), (TAU * rng.f64()).sin_cos());
        (frequency * (x * cos + y * sin) + TAU * rng.f64()).sin()
    };
    128.0 + (8.0 * (0..40).map(wave).sum::<f64>()).clamp(-90.0, 90.0)
}

#[test]
fn sharpness_and_spread_match_their_definitions() {
    let mut patches = Patches::default();
    on_every_level(|rng, width, height| {
        let image = drawn(width, height, |x, _| (x % 50 * 4) as u8 + rng.u8(..50));
        let energy = |side: usize, [dx, dy]: [usize; 2]| {
            let tone = |x: usize, y: usize| {
                let block =
                    image.rows().skip(y * side).take(side).flat_map(|row| &row[x * side..][..side]);
                block.map(|&tone| f64::from(tone)).sum::<f64>() / (side * side) as f64
            };
            let places =
                (1..height / side - 1).flat_map(|y| (1..width / side - 1).map(move |x| (x, y)));
            let bend = |(x, y)| {
                2.0 * tone(x, y) - tone(x + dx - 1, y + dy - 1) - tone(x + 1 - dx, y + 1 - dy)
            };
            0.1 + places.clone().map(|place| bend(place).powi(2)).sum::<f64>()
                / places.count() as f64
        };
        let patch = patches.measure(&image, Region::WHOLE);
        let squares = image.pixels().iter().map(|&tone| (f64::from(tone) - patch.mean).powi(2));
        assert!(
            (patch.spread - (squares.sum::<f64>() / (width * height) as f64).sqrt()).abs() < 1e-6
        );
        if width.min(height) >= 12 {
            let ratios =
                [[0, 1], [1, 0], [0, 0], [2, 0]].map(|way| energy(1, way) / energy(2, way));
            assert!(
                (patch.sharpness - ratios.into_iter().fold(f64::INFINITY, f64::min)).abs() < 1e-9
            );
        }
    });
}

#[test]
fn noise_is_measured_through_texture_and_a_mosaic() {
    let mut rng = Rng::with_seed(1);
    for sigma in [0.0, 5.0, 20.0] {
        let image = drawn(320, 240, |x, y| {
            let noise = sigma * ((0..12).map(|_| rng.f64()).sum::<f64>() - 6.0);
            (waves(x as f64, y as f64) + noise + 20.0 * ((x + y) % 2) as f64) as u8
        });
        let found = noise(image.picture());
        // Noise that is weaker than the texture may be taken for it.
        assert!(
            found <= 1.0 + 1.1 * sigma && (sigma < 20.0 || found > 0.8 * sigma),
            "{found} for {sigma}"
        );
    }
}

#[test]
fn a_shift_is_found_to_a_tenth_of_a_pixel_on_every_level_whatever_the_exposure() {
    let mut matcher = Matcher::default();
    for (size, [dx, dy]) in [((128, 96), [-7.3, 0.4]), ((500, 300), [41.5, -9.25])] {
        let source = drawn(size.0, size.1, |x, y| waves(x as f64, y as f64).round() as u8);
        let reference =
            drawn(size.0, size.1, |x, y| (0.6 * waves(x as f64 - dx, y as f64 - dy) + 30.0) as u8);
        let mut counts = Vec::new();
        on_every_level(|_, width, height| {
            // Any size is safe.
            let plain = drawn(width, height, |x, y| (x * x * 7 + y * y * 13) as u8);
            matcher.find(&plain, &plain, Region::WHOLE, &mut |_| {});
            let mut found = Vec::new();
            matcher.find(&source, &reference, Region::WHOLE, &mut |one| found.push(one.shift));
            let right = found.iter().filter(|[x, y]| (x - dx).hypot(y - dy) < 0.1).count();
            assert!(right >= 25 && 10 * right >= 9 * found.len(), "{right} of {found:?}");
            counts.push(found.len());
        });
        assert!(counts.iter().all(|&count| count == counts[0]), "{counts:?}");
    }
}

#[test]
fn rectifying_undoes_each_distortion() {
    let ([x, y], r2): ([f64; 2], f64) = ([0.6, -0.3], 0.45);
    let radial = (1.0 - 0.28 * r2 + 0.07 * r2 * r2) / (1.0 + 0.01 * r2);
    let plumb = [
        x * radial + 0.004 * x * y + 0.001 * (r2 + 2.0 * x * x),
        y * radial + 0.002 * (r2 + 2.0 * y * y) + 0.002 * x * y,
    ];
    let angle = r2.sqrt().atan();
    let fisheye = [x, y].map(|axis| axis * angle * (1.0 - 0.05 * angle * angle) / r2.sqrt());
    let cases = [
        (Distortion::Radial([-0.28, 0.07, 0.002, 0.001, 0.0, 0.01, 0.0, 0.0]), plumb),
        (Distortion::Fisheye([-0.05, 0.0, 0.0, 0.0]), fisheye),
    ];
    for (distortion, seen) in cases {
        let lens = Lens {
            size: (640, 480),
            intrinsics: [400.0, 0.0, 320.0, 0.0, 410.0, 240.0, 0.0, 0.0, 1.0],
            distortion,
            rotation: [0.0, -1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0],
            projection: [300.0, 0.0, 310.0, 0.0, 0.0, 300.0, 250.0, 0.0, 0.0, 0.0, 1.0, 0.0],
        };
        let [u, v] = lens.rectify([400.0 * seen[0] + 320.0, 410.0 * seen[1] + 240.0]);
        assert!((u - 400.0).hypot(v - 430.0) < 0.01, "{distortion:?}: {u}, {v}");
    }
}
