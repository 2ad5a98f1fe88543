//! The base against motion worked out by hand. The suite is frozen, so that the base's timeout acts.

use crate::run;

const FREEZE: &str = "duration: 9
world: [{wall: {start: [-9, -4], end: [30, -4]}}]
faults: [{source: decision, kind: frozen, from: 6}]";

#[test]
fn by_default_it_is_as_fast_late_and_weak_as_configured() {
    let outcome = run(None, &format!("{FREEZE}\ndriver: [{{forward: 1}}]"));
    assert!((outcome.truth.top_speed - 1.02).abs() < 1e-9);
    // The last command left up to one output period before the freeze.
    let expected = 1.02 * (0.1 + 0.5) + 1.02 * 1.02 / 2.0;
    let travel = outcome.samples[90].position[0] - outcome.samples[60].position[0];
    assert!((expected - 0.06..=expected).contains(&travel), "{travel}");
    assert!((outcome.samples[70].speed - outcome.samples[75].speed - 0.5).abs() < 1e-9);
}

#[test]
fn it_brakes_along_its_arc_or_straight_on() {
    let off_the_circle = |holds: bool| {
        let text = format!("{FREEZE}\ndriver: [{{forward: 1, turn: 0.5}}]");
        let outcome = run(None, &format!("{text}\nbase: {{holds_curvature: {holds}}}"));
        let [x, y] = outcome.samples[90].position;
        x.hypot(y - 2.0) - 2.0
    };
    assert!(off_the_circle(true).abs() < 1e-9);
    // Half a metre along the tangent of a circle of 2 m.
    assert!((off_the_circle(false) - (2f64.hypot(0.52) - 2.0)).abs() < 0.005);
}

#[test]
fn each_drive_makes_only_its_own_motions() {
    let top_speed = |robot, order| {
        let world = "world: [{wall: {start: [-9, -4], end: [9, -4]}}]";
        run(robot, &format!("duration: 4\ndriver: [{order}]\n{world}")).truth.top_speed
    };
    assert!(top_speed(None, "{turn: 0.5}") > 0.2);
    assert_eq!(top_speed(Some("ackermann"), "{turn: 0.5}"), 0.0);
    assert!(top_speed(Some("omni"), "{left: 0.5}") > 0.5);
    assert_eq!(top_speed(None, "{left: 0.5}"), 0.0);
}
