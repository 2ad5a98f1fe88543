//! The checks on a stereo pair.

use safety_base::Stamp;
use safety_wire::{CameraInfo, Image, Message, Mode};

use crate::rig::*;

const SIZE: (u32, u32) = (256, 160);
const TOPICS: [&str; 2] = ["/left/image", "/right/image"];
/// The turn of a raw right eye about its axis, in radians.
const ROLL: f64 = 0.05;

/// From a pixel to the place on the ground that it shows.
type View = fn(f64, f64) -> (f64, f64);

const LEFT: View = |x, y| (x, y);
const RIGHT: View = |x, y| (x + 6.0 + y / 40.0, y);
const LOWERED: View = |x, y| RIGHT(x, y - 3.0);
const ROLLED: View = |x, y| {
    let ((sin, cos), x, y) = (ROLL.sin_cos(), x - 128.0, y - 80.0);
    RIGHT(128.0 + cos * x - sin * y, 80.0 + sin * x + cos * y)
};

/// Clods of several sizes, in tones from about 40 to 200.
pub fn ground(x: f64, y: f64) -> f64 {
    let clods = |size: f64| {
        let [x, y] = [x, y].map(|axis| axis / size + 1000.0 * size);
        let tone = |right: u64, down: u64| {
            let cell = (x as u64 + right) << 32 | (y as u64 + down);
            fastrand::Rng::with_seed(cell.wrapping_mul(0x9e37_79b9_7f4a_7c15)).f64()
        };
        let blend = |a: f64, b: f64, at: f64| a + (b - a) * at * at * (3.0 - 2.0 * at);
        let row = |down| blend(tone(0, down), tone(1, down), x.fract());
        blend(row(0), row(1), y.fract())
    };
    20.0 + 50.0 * [3.0, 6.0, 13.0, 29.0].map(clods).iter().sum::<f64>()
}

/// One eye's pictures, `late` seconds after their stamps.
fn film(rig: &mut Rig, eye: usize, view: View, gain: f64, late: f64) {
    let (width, height) = SIZE;
    let tone = |at: u32| {
        let (x, y) = view((at % width).into(), (at / width).into());
        (gain * ground(x, y)) as u8
    };
    let still: Vec<u8> = (0..width * height).map(tone).collect();
    rig.feed(TOPICS[eye], 0.1, move |now: Stamp| {
        let mut random = fastrand::Rng::with_seed(now.0 as u64);
        let data = &still.iter().map(|tone| tone + random.u8(..3)).collect::<Vec<_>>();
        let (header, encoding) = (header(now - late), "mono8");
        Some(
            Image { header, height, width, encoding, big_endian: false, step: width, data }
                .to_bytes(),
        )
    });
}

fn filming(keys: &str, right: View) -> Rig {
    let cameras =
        format!("cameras: {{pair: {{left: /left/image, right: /right/image, rate: 10, {keys}}}}}");
    let mut rig = Rig::new(config(&[], &cameras));
    film(&mut rig, 0, LEFT, 1.0, 0.0);
    film(&mut rig, 1, right, 1.0, 0.0);
    rig.command(1.0, 0.0);
    assert_eq!(rig.run(5.0), forward(1.0), "{}", rig.state().cause);
    rig
}

fn calibrate(rig: &mut Rig) {
    for (topic, roll, baseline) in
        [("/left/camera_info", 0.0, 0.0), ("/right/camera_info", ROLL, -24.0)]
    {
        let (sin, cos) = f64::sin_cos(roll);
        let info = CameraInfo {
            width: SIZE.0,
            height: SIZE.1,
            model: "plumb_bob",
            k: [200.0, 0.0, 128.0, 0.0, 200.0, 80.0, 0.0, 0.0, 1.0],
            r: [cos, -sin, 0.0, sin, cos, 0.0, 0.0, 0.0, 1.0],
            p: [200.0, 0.0, 128.0, baseline, 0.0, 200.0, 80.0, 0.0, 0.0, 0.0, 1.0, 0.0],
            ..CameraInfo::default()
        };
        rig.repeat(topic, info.to_bytes());
    }
}

// Verifies: R14
#[test]
fn each_fault_of_a_pair_is_named_within_three_frames() {
    let cases: [(&str, [View; 2], f64, Mode, &str); 7] = [
        ("", [LEFT, LEFT], 1.0, Mode::Stop, "duplicated"),
        ("", [RIGHT, LEFT], 1.0, Mode::Slow, "swapped"),
        ("rectified: true", [RIGHT, LEFT], 1.0, Mode::Stop, "swapped"),
        ("", [LEFT, LOWERED], 1.0, Mode::Slow, "misaligned"),
        ("", [LEFT, ROLLED], 1.0, Mode::Slow, "misaligned"),
        ("", [LEFT, RIGHT], 0.35, Mode::Slow, "unequal"),
        ("", [LEFT, |x, y| (x, y + 500.0)], 1.0, Mode::Slow, "unmatched"),
    ];
    for (keys, [left, right], gain, mode, check) in cases {
        let mut rig = filming(keys, RIGHT);
        film(&mut rig, 0, left, 1.0, 0.0);
        film(&mut rig, 1, right, gain, 0.0);
        rig.run(0.29);
        rig.assert_cause(mode, &format!("pair.{check}"), "");
    }
}

#[test]
fn an_unrectified_rig_passes_and_its_calibration_shows_when_it_slips() {
    filming("rectified: false", LOWERED);
    let mut rig = filming("", ROLLED);
    calibrate(&mut rig);
    assert_eq!(rig.run(1.0), forward(1.0), "{}", rig.state().cause);
    film(&mut rig, 1, |x, y| ROLLED(x, y - 3.0), 1.0, 0.0);
    rig.run(0.29);
    rig.assert_cause(Mode::Slow, "pair.misaligned", "lost its rectification");

    // The same calibration comes with pictures that are already rectified.
    film(&mut rig, 1, RIGHT, 1.0, 0.0);
    assert_eq!(rig.run(3.0), forward(1.0), "{}", rig.state().cause);
}

#[test]
fn eyes_pair_by_their_stamps_however_late_one_comes_and_skew_is_reported() {
    for (late, check) in
        [(0.2, None), (0.004, None), (0.03, Some("pair.skew")), (0.05, Some("pair.skew"))]
    {
        let mut rig = filming("", RIGHT);
        film(&mut rig, 1, RIGHT, 1.0, late);
        let output = rig.run(6.0);
        match check {
            Some(check) => rig.assert_cause(Mode::Slow, check, "not exposed together"),
            None => assert_eq!(output, forward(1.0), "{}", rig.state().cause),
        }
    }
    let mut rig = filming("timeout: 1.0", RIGHT);
    film(&mut rig, 1, RIGHT, 1.0, 0.7);
    rig.run(4.0);
    rig.assert_cause(Mode::Stop, "pair.paired", "do not match");
}
