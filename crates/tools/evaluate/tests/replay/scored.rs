//! Stops against labelled spans, and a part of a bag.

use std::fs;

use safety_evaluate::{Labels, Outcome, Replay};

use crate::recording::*;

/// It is stopped from 10 s to 14 s.
fn visited() -> Recording {
    Recording::default().odometry().mount("laser", 0.0).scans("/scan", "laser", visitor)
}

fn load(text: &str) -> Result<Labels, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    Labels::load(file.path()).map_err(|error| error.to_string())
}

fn score(bag: Recording, text: &str, replay: Replay) -> Outcome {
    bag.replay_with(CONFIG, Replay { labels: Some(load(text).unwrap()), ..replay })
}

fn verdicts(outcome: &Outcome) -> String {
    let score = outcome.score.as_ref().unwrap();
    let names: Vec<_> = score.findings.iter().map(|finding| finding.verdict.name()).collect();
    assert_eq!(score.passed, names.iter().all(|&name| name == "hit"));
    names.join(" ")
}

#[test]
fn each_label_and_each_stop_gets_its_verdict() {
    for (text, expected) in [
        ("stops: [{from: 10, until: 12}]", "hit"),
        ("stops: [{from: 9.6, until: 12, kind: Obstacle, source: front, check: envelope}]", "hit"),
        ("stops: [{from: 9.4, until: 12}]", "late"),
        ("late: '1 s'\nstops: [{from: 9.4, until: 12}]", "hit"),
        ("stops: [{from: 11.9, until: 13}]", "hit"),
        ("stops: [{from: 12.1, until: 13}]", "false hit"),
        ("linger: 1\nstops: [{from: 10, until: 12}]", "hit false"),
        ("stops: [{from: 10, until: 12, kind: fault}]", "missed false"),
        ("stops: [{from: 16, until: 17}, {from: 10, until: 12}]", "hit missed"),
        ("stops: [{from: 10, until: 12}, {from: 30, until: 31}]", "hit missed"),
        ("stops: [{from: 0.5, until: 1}]", "missed false"),
        ("stops: [{from: 4, until: 5, optional: yes}, {from: 9, until: 12, optional: yes}]", ""),
        ("stops:", "false"),
        ("bags: {other: [], ./bag/: [{from: 10, until: 12}]}", "hit"),
        ("\u{feff}stops:\r\n\r\n- from: 0:10\r\n  until: '12 s'\r\n", "hit"),
    ] {
        assert_eq!(verdicts(&score(visited(), text, Replay::default())), expected, "{text}");
    }
}

#[test]
fn false_stops_are_counted_by_the_hour_and_by_the_kilometre() {
    let outcome = score(visited(), "stops: []", Replay::default());
    let score = outcome.score.unwrap();
    assert_eq!(outcome.driven_m, Some(SPEED * WHOLE.end));
    assert_eq!((score.false_per_hour, score.false_per_km), (Some(180.0), Some(100.0)));
}

#[test]
fn a_suite_that_never_starts_does_not_pass() {
    let blind = || Recording::default().odometry();
    assert_eq!(verdicts(&score(blind(), "stops: []", Replay::default())), "false");
    let text = "stops: [{from: 1, until: 19}]";
    assert_eq!(verdicts(&score(blind(), text, Replay::default())), "false missed");
}

#[test]
fn a_bag_without_labels_is_not_taken_to_have_no_stops() {
    let outcome = score(visited(), "bags: {ag: [], .: []}", Replay::default());
    assert_says(&[outcome.error.unwrap()], "does not list it");
}

#[test]
fn a_mistake_is_named_and_never_misread() {
    for (text, says) in [
        ("", "give either `stops`"),
        ("stop: []", "the nearest known one is `stops`"),
        ("stops:\n- from: 10,5\n  until: 12", "\"10,5\" is no time"),
        ("stops: [{from: 10,5, until: 12}]", "unknown key"),
        ("stops: [{from: 12, until: 10}]", "stops[0].until: it is before"),
        ("stops: [{from: 1:75, until: 200}]", "is no time"),
        ("stops: [{from: 1700000010, until: 1700000012}]", "not from 1970"),
        ("bags:\n  a:\n  - {from: 1, until: 2, kind: obstacel}", ":3: bags.a[0].kind"),
        ("stops: []\nstops: []", "duplicate"),
        ("late: -1\nstops: []", "late: \"-1\" is no time"),
    ] {
        assert_says(&[load(text).unwrap_err()], says);
    }
}

#[test]
fn a_part_of_a_bag_has_the_stops_that_the_whole_has_there() {
    let whole = visited().replay(Some(CONFIG));
    let text = "stops: [{from: 4, until: 5}, {from: 10, until: 12}, {from: 17, until: 18}]";
    let part = |from, to| score(visited(), text, Replay { from, to, ..Replay::default() });

    let around = part(8.0, Some(16.0));
    assert_eq!(around.summary.stops, later_stops(&whole));
    assert_eq!((around.summary.duration_s, around.driven_m), (8.0, Some(4.0)));
    assert_eq!(verdicts(&around), "hit");

    let within = part(11.0, Some(13.0));
    let [stop] = &within.summary.stops[..] else { panic!("{within:#?}") };
    assert_eq!((stop.start_s, stop.end_s, &*verdicts(&within)), (11.0, 13.0, "hit"));
    assert_says(&[part(20.5, None).error.unwrap()], "past the bag's end");
}
