//! Pictures, and configured reactions.

use safety_base::{Level, Now, Stamp, Twist};
use safety_suite::{Config, Start, wire};
use safety_wire::{Image, Message, Mode, Protected, Report};

use crate::rig::*;

pub const STEREO: &str = "cameras: {stereo: {left: /left, right: /right, rate: 10}}\n";
const SIZE: (usize, usize) = (160, 120);

/// A still scene of blocks, under sensor noise of at most `noise` grey levels.
pub fn film(rig: &mut Rig, topic: &'static str, encoding: &'static str, contrast: u8, noise: u8) {
    let mut random = fastrand::Rng::with_seed(9);
    let blocks: Vec<u8> = (0..SIZE.0 * SIZE.1).map(|_| random.u8(..=contrast)).collect();
    rig.feed(topic, 0.1, move |stamp| {
        let pixel = |at: usize| {
            let x = at % SIZE.0 + if topic == "/right" { 3 } else { 0 };
            blocks[at / SIZE.0 / 6 * SIZE.0 + x / 6] + contrast / 4 + random.u8(..=noise)
        };
        let data: Vec<u8> = (0..blocks.len()).map(pixel).collect();
        let (width, height) = (SIZE.0 as u32, SIZE.1 as u32);
        Some(
            Image {
                header: header(stamp),
                height,
                width,
                encoding,
                big_endian: false,
                step: width,
                data: &data,
            }
            .to_bytes(),
        )
    });
}

pub fn filming(config: Config) -> Rig {
    let mut rig = Rig::new(config);
    for topic in ["/left", "/right"] {
        film(&mut rig, topic, "mono8", 160, 2);
    }
    rig.command(1.0, 0.0);
    assert_eq!(rig.run(5.0), forward(1.0), "{}", rig.state().cause);
    rig
}

// Verifies: R14
#[test]
fn identical_pixels_on_one_eye_are_frozen_and_a_still_scene_is_not() {
    let mut rig = filming(config(&[], STEREO));
    film(&mut rig, "/right", "mono8", 160, 0);
    assert!(rig.time_to_zero() <= 0.6);
    rig.run(40.0);
    rig.assert_cause(Mode::Stop, "stereo.frozen", "(right)");
    film(&mut rig, "/right", "mono8", 160, 2);
    assert_eq!(rig.run(4.0), forward(1.0));
}

#[test]
fn an_unknown_encoding_and_a_silent_eye_are_named() {
    let mut rig = filming(config(&[], STEREO));
    film(&mut rig, "/left", "h264", 160, 2);
    rig.run(1.0);
    rig.assert_cause(Mode::Stop, "stereo.valid", "h264");
    let mut rig = filming(config(&[], STEREO));
    rig.silence("/right");
    rig.run(31.0);
    rig.assert_cause(Mode::Latched, "stereo.timeout", "/right");
}

#[test]
fn a_checks_own_reaction_comes_before_its_sources() {
    let reactions = "decision: {reactions: {stereo: {bad: slow}, stereo.frozen: {bad: latch}}}";
    let mut rig = filming(config(&[], &format!("{STEREO}{reactions}")));
    film(&mut rig, "/left", "mono8", 0, 2);
    assert_eq!(rig.run(2.0), forward(0.5));
    film(&mut rig, "/left", "mono8", 160, 0);
    rig.run(1.0);
    rig.assert_cause(Mode::Latched, "stereo.frozen", "(left)");
}

#[test]
fn a_combination_stops_only_when_all_or_any_of_its_members_fail() {
    for (kind, after_one) in [("all", forward(1.0)), ("any", Twist::ZERO)] {
        let more = format!(
            "cameras: {{a: {{left: /left, rate: 10}}, b: {{left: /right, rate: 10}}}}\n\
             decision: {{reactions: {{a: {{bad: ignore}}, b: {{bad: ignore}}, eyes: {{{kind}: [a, b.timeout]}}}}}}"
        );
        let mut rig = filming(config(&[], &more));
        rig.silence("/left");
        assert_eq!(rig.run(2.0), after_one);
        rig.silence("/right");
        rig.run(1.0);
        rig.assert_cause(Mode::Stop, &format!("eyes.{kind}"), "2 of its 2");
    }
}

#[test]
fn a_rule_file_beside_the_configuration_reads_both_eyes() {
    let folder = tempfile::tempdir().unwrap();
    let rules = "input StereoCamera camera;\nstates bad > warn > ok;\noutput out = even;\n\
        Histogram left = histogram(source = Bayer2Mono(source = camera.left.image), bins = 16);\n\
        Histogram right = histogram(source = Bayer2Mono(source = camera.right.image), bins = 16);\n\
        rule even { case maximum(right.binSizes) / maximum(left.binSizes) { [0.5, 2] yield ok; else yield bad; } }";
    std::fs::write(folder.path().join("eyes.visal"), rules).unwrap();
    let path = folder.path().join("robot.yaml");
    std::fs::write(&path, text(&[], &STEREO.replace("rate", "rules: eyes.visal, rate"))).unwrap();
    let mut rig = filming(Config::load(&path).unwrap());
    film(&mut rig, "/right", "mono8", 0, 2);
    rig.run(0.2);
    rig.assert_cause(Mode::Stop, "stereo.even", "");
}

#[test]
fn a_deadline_counts_the_time_until_the_driver_next_reads_its_clock() {
    let folder = tempfile::tempdir().unwrap();
    let rules = "input Camera c; rule r { yield ok; } output o = r @ <10ms;";
    std::fs::write(folder.path().join("own.visal"), rules).unwrap();
    let text = text(&[], "cameras: {eye: {left: /eye, rate: 10, rules: own.visal}}");
    let config = Config::parse(&text, &folder.path().join("robot.yaml")).unwrap();
    let mut monitor = wire(&config, &Start::default()).remove(0).core;
    for (frame, (took, level)) in (1..).zip([(0.002, Level::Ok), (0.02, Level::Warn)]) {
        let (stamp, mut out) = (Stamp(0) + 0.1 * f64::from(frame), Vec::new());
        let image = Image {
            header: header(stamp),
            height: 1,
            width: 1,
            encoding: "mono8",
            big_endian: false,
            step: 1,
            data: &[0],
        };
        monitor.handle_message(0, &image.to_bytes(), Now::at(stamp), &mut out).unwrap();
        monitor.handle_tick(Now::at(stamp + took), &mut out);
        let (Protected(data), mut report) =
            (Protected::decode(&out[0].1).unwrap(), Report::default());
        report.read(&data[safety_e2e::HEADER..]).unwrap();
        let check = report.checks.iter().find(|check| check.name == "deadline").unwrap();
        assert_eq!((check.level, check.value), (level, 1e3 * took));
    }
}
