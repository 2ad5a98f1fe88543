//! Pictures of any size and encoding, and picture files, under the default rules.

use std::cell::RefCell;
use std::io::Cursor;
use std::path::Path;
use std::sync::LazyLock;

use image::{ImageFormat, RgbImage};
use safety_base::Stamp;
use safety_rules::{Evaluator, Program};
use safety_suite::{Config, Runner, Start, wire};
use safety_vision::Decoder;
use safety_wire::{CameraInfo, Header, Image, Message};

use crate::traffic::ROBOT;

/// Each with the bytes that a pixel takes in a row.
const ENCODINGS: [(&str, u32); 10] = [
    ("mono8", 1),
    ("mono16", 2),
    ("rgb8", 3),
    ("bgra8", 4),
    ("rgb16", 6),
    ("bayer_rggb8", 1),
    ("bayer_gbrg16", 2),
    ("yuyv", 2),
    ("nv21", 1),
    ("nv24", 1),
];

/// The input is three pairs' encodings, widths, heights and padding, and then two `CameraInfo`s,
/// whose bytes are also repeated to make the pixels.
pub fn judge(input: &[u8]) {
    // A camera is too slow to start for each input.
    thread_local!(static RUNNER: RefCell<Runner> = {
        let camera = "cameras: {eyes: {left: l/image, right: r/image, rate: 10}}";
        let config = Config::parse_partial(&[ROBOT, camera].concat(), Path::new("robot.yaml"));
        Runner::new(wire(&config.unwrap(), &Start::default()), Stamp(0)).into()
    });
    RUNNER.with_borrow_mut(|runner| show(input, runner));
}

fn show(input: &[u8], runner: &mut Runner) {
    let Some((shapes, rest)) = input.split_at_checked(24) else { return };
    let start = runner.time();
    let (left, right) = rest.split_at(rest.len() / 2);
    _ = (runner.deliver("/l/camera_info", left), runner.deliver("/r/camera_info", right));
    for (index, &[encoding, width, height, padding]) in shapes.as_chunks().0.iter().enumerate() {
        let stamp = start + 0.001 * (1 + index / 2) as f64;
        let (encoding, size) = ENCODINGS[usize::from(encoding) % ENCODINGS.len()];
        let (width, height) = (u32::from(width), u32::from(height));
        let step = width * size + u32::from(padding >> 1);
        let planes = if encoding.starts_with("nv") { 3 } else { 1 };
        let mut data = input.repeat((step * height * planes) as usize / input.len() + 2);
        data.truncate((step * height * planes) as usize + index);
        let (header, big_endian) = (Header { stamp, frame: "eyes" }, padding & 1 == 1);
        let image =
            Image { header, height, width, encoding, big_endian, step, data: &data[index..] };
        runner.advance(stamp, |_| ());
        _ = runner.deliver(["/l/image", "/r/image"][index % 2], &image.to_bytes());
    }
    runner.advance(start + 0.004, |_| ());
}

pub fn seeds() -> Vec<Vec<u8>> {
    let info = |shift| CameraInfo {
        header: Header::default(),
        height: 72,
        width: 96,
        model: "plumb_bob",
        d: [0.01; 8],
        k: [80.0, 0.0, 48.0, 0.0, 80.0, 36.0, 0.0, 0.0, 1.0],
        r: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        p: [80.0, 0.0, 48.0, shift, 0.0, 80.0, 36.0, 0.0, 0.0, 0.0, 1.0, 0.0],
    };
    let seed =
        |encoding| [[encoding, 96, 72, 0].repeat(6), info(0.0).to_bytes(), info(-8.0).to_bytes()];
    (0..ENCODINGS.len() as u8).map(|encoding| seed(encoding).concat()).collect()
}

pub fn decode(input: &[u8]) {
    static RULES: LazyLock<Program> = LazyLock::new(Program::builtin);
    let format = if input.len().is_multiple_of(2) { "bayer_rggb8; png" } else { "" };
    if let Ok(picture) = Decoder::default().decode(format, input) {
        Evaluator::new(&RULES).run(picture, None);
    }
}

pub fn file_seeds() -> Vec<Vec<u8>> {
    use ImageFormat::*;
    let picture = RgbImage::from_fn(16, 12, |x, y| [(x * 16) as u8, (y * 20) as u8, 9].into());
    let encode = |format| {
        let mut file = Cursor::new(Vec::new());
        picture.write_to(&mut file, format).unwrap();
        file.into_inner()
    };
    [Jpeg, Png, Pnm, Bmp, Tiff].map(encode).into()
}
