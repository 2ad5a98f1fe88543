//! Mistakes in a configuration are named by line, key and cause.

use std::path::Path;

use safety_suite::Config;

use crate::rig::*;

fn error(text: &str) -> String {
    Config::parse(text, Path::new("robot.yaml")).unwrap_err().to_string()
}

#[test]
fn a_choice_among_words_may_have_capitals() {
    let edits = [("differential", "Ackermann"), ("type: scan", "type: \"SCAN\"")];
    let text = text(&edits, "zones: {Stop: {radius: 1, action: Stop}}");
    let text = format!("\u{feff}# Größe\r\n{text}");
    let config = Config::parse(&text, Path::new("robot.yaml")).unwrap();
    assert_eq!(config.robot.drive, safety_suite::config::Drive::Ackermann);
    assert!(config.zones.contains_key("Stop"));
}

// Verifies: R31
#[test]
fn each_mistake_is_located_and_explained() {
    for (from, to, expected) in [
        (
            "braking:",
            "brakng:",
            "robot.yaml:9:3: robot.brakng: unknown key; the nearest known one is `braking`",
        ),
        (
            "lidars:",
            "Lidars:",
            "robot.yaml:24:1: Lidars: unknown key; the nearest known one is `lidars`",
        ),
        ("braking:", "decel:", "robot.decel: unknown key; those here are `frame`, `drive`"),
        ("robot:", "seed:\u{a0}1\nrobot:", "no-break space"),
        ("braking: 1.0", "braking:", "robot.yaml:9: robot.braking: missing"),
        ("braking: 1.0", "braking: -1", "robot.yaml:9: robot.braking: -1 is not between"),
        ("braking: 1.0", "braking: .nan", "robot.braking"),
        ("braking: 1.0", "braking: 1,5", "robot.yaml:9:12: robot.braking: give a number such as"),
        ("braking: 1.0", "braking:\u{a0}1.0 # wet", "no-break space"),
        ("braking: 1.0", "braking: 1.0\n  braking: 2.0", "robot.yaml:10:3: duplicate"),
        ("command_timeout: 0.5", "command_timeout: 0", "drives on when the suite dies"),
        (
            "actuation_delay: 0.1",
            "actuation_delay: 100",
            "robot.actuation_delay: 100 is not between",
        ),
        (
            "2.0\n  max_turn_rate: 1.5\n  braking: 1.0",
            "20\n  max_turn_rate: 1.5\n  braking: 0.1",
            "the limit is 500 m",
        ),
        ("differential", "tracked", "robot.yaml:3:10: robot.drive"),
        (
            "[0.5, -0.35], [-0.5, -0.35]",
            "[-0.5, -0.35], [0.5, -0.35]",
            "robot.yaml:4: robot.footprint: its edges cross",
        ),
        ("rpy: [0, 0, 0]", "rpy: [0, 0, 90]", "lidars.front.mount.rpy: 90 is not between"),
        (
            "/cmd_vel_in",
            "cmd_vel",
            "command.output.topic: it is the same topic as command.input.topic",
        ),
        ("/scan", "/my scan", "lidars.front.topic: \"/my scan\" is not a ROS topic name"),
        ("front:", "odometry:", "lidars.odometry: the suite uses this name"),
        ("rate: 10", "rate: 0", "lidars.front.rate: 0 is not between"),
    ] {
        let error = error(&text(&[(from, to)], ""));
        assert!(error.contains(expected), "{to}: {error}");
    }
    for (more, expected) in [
        (
            "decision: {reactions: {front.blnd: {bad: slow}}}",
            "the nearest known one is `front.blind`",
        ),
        ("decision: {reactions: {envelope: {bad: ignore}}}", "is no sensor or check"),
        ("decision: {reactions: {both: {all: [front, rear]}}}", "\"rear\" is no sensor or check"),
        (
            "cameras: {eye: {left: /eye, rate: 5, rules: lost.visal}}",
            "robot.yaml:31: cameras.eye.rules: lost.visal",
        ),
    ] {
        let error = error(&text(&[], more));
        assert!(error.contains(expected), "{more}: {error}");
    }
}

// Verifies: R31
#[test]
fn every_missing_fact_is_asked_for_at_once() {
    for empty in ["", "# nothing yet\n", "robot:\n"] {
        let error = error(empty);
        for key in
            ["robot.footprint", "robot.braking", "robot.command_timeout", "odometry.rate", "lidars"]
        {
            assert!(error.contains(&format!(" {key}: missing")), "{error}");
        }
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let plain = config(&[], "");
    for saved in [
        ROBOT.replace('\n', "\r\n"),
        format!("\u{feff}{ROBOT}"),
        format!("---\n# My robot\n\n{ROBOT}\n\n"),
        format!("{ROBOT}cameras:\nestop:\ndecision:\n"),
    ] {
        let config = Config::parse(&saved, Path::new("robot.yaml")).unwrap();
        assert_eq!(format!("{:?}", *config), format!("{:?}", *plain));
    }
}

#[test]
fn utf_16_from_a_windows_shell_and_a_comment_in_latin_1_read_the_same() {
    let marked = format!("\u{feff}{ROBOT}");
    let wide: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [wide, [b"# up to 15\xb0\n", ROBOT.as_bytes()].concat()] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, saved).unwrap();
        let loaded = Config::load(file.path()).unwrap();
        assert_eq!(format!("{:?}", *loaded), format!("{:?}", *config(&[], "")));
    }
}

#[test]
fn no_damaged_configuration_panics_the_suite() {
    let mut random = fastrand::Rng::with_seed(10);
    let numbers: Vec<usize> = ROBOT.match_indices("0.").map(|(at, _)| at).collect();
    let mut ran = 0;
    for _ in 0..300 {
        let mut text = ROBOT.to_string();
        let at = if random.bool() {
            numbers[random.usize(..numbers.len())]
        } else {
            random.usize(..text.len())
        };
        text.replace_range(
            at..=at,
            ["", "9", "19", "-", "[", ":", "\n", "&a ", "*a", "1e99"][random.usize(..10)],
        );
        if let Ok(config) = Config::parse(&text, Path::new("robot.yaml")) {
            let mut rig = Rig::new(config);
            rig.command(1.0, 0.2);
            rig.run(1.0);
            ran += 1;
        }
    }
    assert!(ran > 30, "{ran}");
}

// Verifies: R31
#[test]
fn a_lidar_that_is_dated_by_arrival_must_state_its_latency() {
    for (offset, words) in
        [("", "missing"), ("stamp_offset:", "missing"), ("stamp_offset: 0.1", "0.1 is not")]
    {
        let said = error(&text(&[], &format!("    stamps: arrival\n    {offset}")));
        assert!(said.contains(&format!("lidars.front.stamp_offset: {words}")), "{said}");
    }
}

#[test]
fn the_text_carries_its_files_whatever_they_hold() {
    let mut random = fastrand::Rng::with_seed(4);
    let odd = [
        " ", "\t", "\n", "\r\n", "\r", "\n---\n", "#", ": ", "'", "\"", "\\", "\0", "\u{85}", "é",
        "x",
    ];
    for round in 0..40 {
        let folder = tempfile::tempdir().unwrap();
        let comment: String = (0..round).map(|_| odd[random.usize(..odd.len())]).collect();
        let rules = format!("  /* {comment} */ input Camera c; rule r {{ yield ok; }}");
        std::fs::write(folder.path().join("no: 1.visal"), rules).unwrap();
        let given = text(&[], "cameras: {eye: {left: /eye, rate: 10, rules: 'no: 1.visal'}}");
        let here = Config::parse(&given, &folder.path().join("robot.yaml")).unwrap();
        let elsewhere = Config::parse(here.text(), Path::new("used.yaml")).unwrap();
        assert!(here.text().starts_with(&given));
        assert_eq!(elsewhere.text(), here.text());
    }
}
