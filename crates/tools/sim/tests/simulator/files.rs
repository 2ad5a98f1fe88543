//! Scenario files: the shipped ones, expectations, and mistakes.

use std::fs;

use safety_sim::Scenario;

use crate::{parse, run, shipped};

#[test]
fn every_shipped_scenario_holds_but_the_one_with_weak_brakes() {
    let paths = fs::read_dir(shipped()).unwrap().map(|entry| entry.unwrap().path());
    let mut failed = Vec::new();
    for path in paths.filter(|path| path.is_file()) {
        let outcome = safety_sim::run(&Scenario::load(&path, None).unwrap(), |traffic| {
            assert_eq!(traffic.delivery.and_then(Result::err), None, "{}", path.display());
        });
        if !outcome.failures.is_empty() {
            println!("{}: {:#?}", path.display(), outcome.failures);
            failed.push((path, outcome.truth.contact_s.is_some()));
        }
    }
    assert_eq!(failed, [(shipped().join("weak-brakes.yaml"), true)]);
}

#[test]
fn each_unmet_expectation_is_named() {
    let story = "duration: 4\ndriver: []\nworld: [{post: {at: [3, 0], radius: 1}}]
faults: [{source: odometry, kind: dead, from: 3}]";
    let failures = |expect| run(None, &format!("{story}\nexpect: {expect}")).failures;
    assert_eq!(
        failures("{distance: {min: 1}, stops: [{kind: fault, source: front, end: {max: 1}}, {}]}"),
        [
            "expect.distance is 0.000, below its min of 1",
            "expect.stops[0].source is odometry, not front",
            "expect.stops[0].end is 4.000, above its max of 1",
            "expect.stops[1] did not happen",
        ]
    );
    assert!(failures("{stops: []}")[0].starts_with("expect.stops does not list the stop at 3."));
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (text, error) in [
        ("wrld: []", "3:1: wrld: unknown key; the nearest known one is `world`"),
        (
            "world:\n- post: {at: [1, 1], raduis: 1}",
            "world[0].post.raduis: unknown key; the nearest known one is `radius`",
        ),
        ("world:\n- {height: 1}", "4: world[0]: give exactly one of"),
        ("world:\n- post: {at: [1, .nan], radius: 1}", "world[0].post.at"),
        (
            "world:\n- row: {start: [0, 0], step: [0, 0], radius: 1}",
            "world[0].row.step: 0 is not between",
        ),
        (
            "faults:\n- {source: fornt, kind: dead, from: 1}",
            "4: faults[0].source: unknown name \"fornt\"; the nearest known one is `front`",
        ),
        (
            "faults:\n- {source: odometry, kind: covered, from: 1}",
            "faults[0].kind: the faults of odometry are dead, delayed, frozen, corrupt, displaced",
        ),
        ("faults:\n- {source: front, kind: ded, from: 1}", "faults[0].kind: "),
        (
            "faults:\n- {source: front, kind: dead, from: 2, until: 1}",
            "faults[0].until: 1 is not between 2 and",
        ),
        ("sensors: {front: {rows: 4}}", "sensors.front.rows: a scan has no such setting"),
        ("sensors: {stereo: {columns: 4000000000}}", "sensors.stereo.columns"),
        ("base: {braking: 0}", "3: base.braking: 0 is not between"),
        ("ground: [{}]", "ground"),
        ("ground:\n- ramp: {start: [1, 1], end: [1, 1], rise: 1}", "ground[0].ramp.end: it is the"),
        ("ground:\n- waves: {height: 1, length: 0}", "ground[0].waves.length: 0 is not between"),
        ("rain: {share: 1, range: 5}", "rain.share: 1 is not between"),
        ("network: {loss: -1}", "network.loss: -1 is not between"),
        ("faults:\n- {source: base, kind: pushed, from: 1}", "`pushed` needs a `speed`"),
        ("sensors: {front: {sweep: 0.2}}", "sensors.front.sweep: 0.2 is not between"),
        ("repeat: 0", "3: repeat: 0 is not between"),
        ("expect: {stops: [{kind: obstacel}]}", "`obstacle`"),
    ] {
        let found = parse(None, &format!("duration: 1\ndriver: []\n{text}")).unwrap_err();
        assert!(found.to_string().contains(error), "{found}");
    }
}

#[test]
fn a_drivers_mistake_is_named() {
    for (order, error) in [
        (
            "profile: dok",
            "driver[0].profile: unknown name \"dok\"; the nearest known one is `dock`",
        ),
        ("follow: [[1, 1]]", "driver[0].follow: a route has at least two points"),
        ("follow: [[1, 1], [.nan, 1]]", "driver[0].follow"),
    ] {
        let found = parse(Some("field"), &format!("duration: 1\ndriver: [{{{order}}}]"));
        assert!(found.unwrap_err().to_string().contains(error), "{order}");
    }
}

#[test]
fn a_post_that_is_put_into_a_cloud_stops_the_robot() {
    let text = "duration: 9\ndriver: [{forward: 0.3}]\n\
                faults: [{source: spinner, kind: obstacle, from: 4, until: 5, amount: 0.1}]\n\
                expect: {stops: [{kind: obstacle, source: spinner, start: {min: 4, max: 4.5}}]}";
    assert_eq!(run(Some("field"), text).failures, [""; 0]);
}

#[test]
fn a_section_may_be_commented_out() {
    let text = "duration: 1\ndriver: []\nbase:\nworld:\nfaults:\n# - {source: front}\nexpect:";
    assert!(parse(None, text).unwrap().story.faults.is_empty());
}
