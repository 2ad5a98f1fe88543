//! The default rules on generated scenes and faults, at several resolutions.

use fastrand::Rng;
use safety_base::Level;
use safety_rules::{Evaluator, Program};
use safety_vision::Picture;

const SIZES: [(u32, u32); 5] = [(160, 120), (318, 240), (752, 480), (480, 640), (1920, 1080)];

/// The tone at a place, given as shares of the width and height.
type Scene<'a> = &'a dyn Fn(f64, f64) -> f64;

/// Clods of three sizes, from -1 to 1.
fn soil(x: f64, y: f64) -> f64 {
    let clods = |cells: f64| {
        let cell = ((x * cells) as u64) << 32 | (y * cells) as u64;
        Rng::with_seed(cell.wrapping_mul(0x9e37_79b9_7f4a_7c15)).f64() * 2.0 - 1.0
    };
    (clods(17.0) + clods(43.0) + clods(101.0)) / 3.0
}

fn field(x: f64, y: f64) -> f64 {
    if y < 0.55 { 230.0 - 60.0 * y } else { 100.0 + 60.0 * soil(x, y) }
}

fn hand(x: f64, y: f64) -> f64 {
    90.0 + 70.0 * (14.0 * x + 3.0 * y).sin() * (1.0 - y)
}

fn shot((width, height): (u32, u32), scene: Scene, noise: f64, rng: &mut Rng) -> Vec<u8> {
    let mut pixel = |at: u32| {
        let tone = scene(
            f64::from(at % width) / f64::from(width),
            f64::from(at / width) / f64::from(height),
        );
        (tone + noise * 2.0 * (rng.f64() + rng.f64() + rng.f64() - 1.5)).round() as u8
    };
    (0..width * height).map(&mut pixel).collect()
}

/// The rules that are worse than ok.
fn complaints(
    evaluator: &mut Evaluator,
    (width, height): (u32, u32),
    pixels: &[u8],
) -> Vec<String> {
    let picture = Picture::new(width, height, width, "mono8", false, pixels).unwrap();
    let verdicts = evaluator.run(picture, None).iter();
    let failed = verdicts.filter(|verdict| matches!(verdict.level, Level::Warn | Level::Bad));
    failed.map(|verdict| verdict.name.clone()).collect()
}

fn at_every_size(scene: Scene, noise: f64, check: impl Fn(&[String]) -> bool, what: &str) {
    let mut evaluator = Evaluator::new(&Program::builtin());
    for size in SIZES {
        let found =
            complaints(&mut evaluator, size, &shot(size, scene, noise, &mut Rng::with_seed(1)));
        assert!(check(&found), "{what} at {size:?}: {found:?}");
    }
}

#[test]
fn healthy_scenes_pass() {
    let scenes: [(&str, Scene); 8] = [
        ("field", &field),
        ("dusk", &|x, y| field(x, y) / 4.0),
        ("bare soil", &|x, y| 110.0 + 15.0 * soil(x, y)),
        ("snow", &|x, y| {
            if (y - 0.38 - 0.04 * x).abs() < 0.04 { 120.0 + 40.0 * soil(x, y) } else { 235.0 }
        }),
        ("burnt sky", &|x, y| if y < 0.6 { 300.0 } else { field(x, y) }),
        ("shadow", &|x, y| field(x, y) * if x < 0.5 { 0.2 } else { 1.0 }),
        ("bare horizon", &|x, y| if y < 0.5 { 220.0 - 40.0 * y } else { 90.0 + 8.0 * soil(x, y) }),
        ("crop rows", &|x, _| if (x * 20.0).fract() < 0.5 { 60.0 } else { 120.0 }),
    ];
    for (what, scene) in scenes {
        at_every_size(scene, 2.0, <[String]>::is_empty, what);
    }
}

// Verifies: R14
#[test]
fn each_fault_is_named_by_its_rule() {
    let faults: [(&str, f64, Scene); 22] = [
        ("black", 0.0, &|_, _| 0.0),
        ("black", 3.0, &|_, _| 4.0),
        ("white", 0.0, &|_, _| 255.0),
        ("white", 3.0, &|_, _| 250.0),
        ("covered", 0.0, &|_, _| 128.0),
        ("covered", 10.0, &|_, _| 60.0),
        ("covered", 4.0, &|x, y| 15.0 + 90.0 * x + 40.0 * y),
        ("covered", 2.0, &|x, y| 20.0 + 300.0 * (-8.0 * (x * x + y * y)).exp()),
        ("covered", 0.0, &hand),
        ("covered", 5.0, &hand),
        ("half_blank", 2.0, &|x, y| if x < 0.5 { hand(x, y) } else { field(x, y) }),
        ("half_covered", 2.0, &|x, y| if x > 0.5 { 20.0 } else { field(x, y) }),
        ("half_blank", 2.0, &|x, y| if y < 0.5 { 20.0 } else { field(x, y) }),
        ("half_covered", 2.0, &|x, y| if y > 0.5 { 20.0 } else { field(x, 1.0 - y) }),
        ("half_blank", 2.0, &|x, y| if y < 0.5 { 128.0 } else { field(x, y) }),
        ("obscured", 1.0, &|x, y| if x + y > 1.0 { 10.0 } else { field(x, y) }),
        ("lopsided", 1.0, &|x, y| field(x, y) * if x < 0.5 { 0.1 } else { 1.0 }),
        ("dark", 1.0, &|x, y| field(x, y) / 10.0),
        ("glare", 2.0, &|x, y| field(x, y) * 2.6),
        ("blurred", 1.0, &|x, y| 128.0 + 50.0 * ((60.0 * x).sin() + (50.0 * y + 9.0 * x).sin())),
        ("fog", 1.0, &|x, y| 180.0 + 0.15 * field(x, y)),
        ("noisy", 40.0, &field),
    ];
    for (index, (rule, noise, scene)) in faults.into_iter().enumerate() {
        at_every_size(
            scene,
            noise,
            |found| found.contains(&rule.into()),
            &format!("fault {index}"),
        );
    }
}

#[test]
fn the_third_identical_frame_is_frozen_and_a_still_scene_is_not() {
    let (mut evaluator, mut rng) = (Evaluator::new(&Program::builtin()), Rng::with_seed(1));
    let [a, b] = [(); 2].map(|()| shot(SIZES[0], &field, 0.3, &mut rng));
    let frozen = [&a, &b, &a, &a, &b, &b, &b, &b, &a]
        .map(|frame| complaints(&mut evaluator, SIZES[0], frame) == ["frozen"]);
    assert_eq!(frozen, [false, false, false, false, false, false, true, true, false]);
}

#[test]
fn copies_a_tear_and_a_sudden_white_cover_are_seen_over_time() {
    let mut rng = Rng::with_seed(1);
    let ground = |x, y| 100.0 + 60.0 * soil(x, y);
    let [a, b] = [(); 2].map(|()| shot(SIZES[0], &ground, 1.0, &mut rng));
    let half = a.len() / 2;
    let (torn, white) =
        ([&b[..half], &a[half..]].concat(), [&vec![255; half], &b[half..]].concat());
    let last = |frames: &[&Vec<u8>]| {
        let mut evaluator = Evaluator::new(&Program::builtin());
        frames.iter().fold(Vec::new(), |_, frame| complaints(&mut evaluator, SIZES[0], frame))
    };
    assert_eq!(last(&[&a, &a, &b, &b].repeat(4)), ["repeated"]);
    assert_eq!(last(&[&a, &torn]), ["torn"]);
    assert_eq!(last(&[&a, &white]), ["blanked"]);
    assert!(last(&[&white]).is_empty());
}
