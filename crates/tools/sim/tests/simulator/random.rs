//! Seeded drives with sudden swerves and reversals among posts, for each drive.

use std::fmt::Write;

use fastrand::Rng;
use safety_sim::Outcome;

use crate::run;

const ROBOTS: [Option<&str>; 3] = [None, Some("ackermann"), Some("omni")];
/// The default `side_margin`, which is the lesser of the two margins.
const LEAST_GAP: f64 = 0.05;

fn story(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut between = |least: f64, most: f64| least + (most - least) * rng.f64();
    let mut text = format!("seed: {seed}\nduration: 14\nworld:\n");
    for _ in 0..25 {
        let (distance, (y, x)) = (between(2.0, 9.0), between(0.0, 6.3).sin_cos());
        let (at, radius) = ([x * distance, y * distance], between(0.04, 0.3));
        writeln!(text, "- post: {{at: {at:?}, radius: {radius}}}").unwrap();
    }
    text.push_str("driver:\n");
    let mut from = 0.0;
    while from < 14.0 {
        let (forward, left, turn) = (between(-1.0, 2.5), between(-1.0, 1.0), between(-1.0, 1.0));
        writeln!(text, "- {{from: {from}, forward: {forward}, left: {left}, turn: {turn}}}")
            .unwrap();
        from += between(0.2, 3.0);
    }
    text
}

#[test]
fn the_robot_moves_and_keeps_its_margin_with_no_fault() {
    let mut distance = 0.0;
    for (seed, robot) in (0..12).zip(ROBOTS.into_iter().cycle()) {
        let Outcome { summary, truth, .. } = run(robot, &story(seed));
        assert!(summary.stops.iter().all(|stop| stop.kind != "fault"), "seed {seed}: {summary:#?}");
        assert!(truth.least_gap_m >= Some(LEAST_GAP), "seed {seed}: {truth:?}");
        distance += truth.distance_m;
    }
    assert!(distance > 40.0, "{distance}");
}
