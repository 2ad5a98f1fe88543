//! Zones, and profiles.

use std::f32::consts::FRAC_PI_2;

use safety_base::Twist;
use safety_wire::{Message, Mode, Text};

use crate::rig::*;

const SIDE: &str = "polygon: [[1, 0.6], [1, 1.5], [-1, 1.5], [-1, 0.6]]";

fn name(rig: &mut Rig, profile: &str) {
    rig.repeat("/safety/profile", Text(profile).to_bytes());
}

// Verifies: R9
#[test]
fn a_zone_stops_slows_or_limits_on_the_same_arc_and_is_named() {
    for (action, mode, share) in [
        ("stop", Mode::Stop, 0.0),
        ("slow, ratio: 0.25", Mode::Slow, 0.25),
        ("limit, max_speed: 0.5", Mode::Slow, 0.5),
        ("limit, max_speed: 0.5, max_turn_rate: 0.0625", Mode::Slow, 0.25),
    ] {
        let mut rig =
            Rig::new(config(&[], &format!("zones: {{left: {{{SIDE}, action: {action}}}}}")));
        let command = Twist::new(1.0, 0.0, -0.25);
        rig.command_twist(command);
        assert_eq!(rig.run(4.0), command);
        rig.see(post(0.0, 1.2));
        assert_eq!(rig.run(0.01), command * share);
        rig.assert_cause(mode, "left.envelope", "in the zone");
        rig.see(|_| 15.0);
        assert_eq!(rig.run(0.5), command * share);
        assert_eq!(rig.run(3.5), command);
    }
}

#[test]
fn a_zone_counts_only_its_commands_its_lidars_and_enough_points() {
    let rear = "  rear: {topic: /rear, type: scan, rate: 10, range_error: 0.03, mount: {xyz: [0, 0, 0.3], rpy: [0, 0, 0]}}\n";
    for (keys, stops) in [
        ("", [true, true]),
        ("when: {speed: [0.1, 2]}", [true, false]),
        ("when: {direction: [3, -3]}", [false, true]),
        ("when: {turn: [0.1, 1]}", [false, false]),
        ("min_points: 100", [false, false]),
        ("lidars: [rear]", [false, false]),
        ("enabled: false", [false, false]),
    ] {
        for (speed, stops) in [1.0, -1.0].into_iter().zip(stops) {
            let mut rig = Rig::new(config(
                &[],
                &format!("{rear}zones: {{near: {{radius: 1.5, action: stop, {keys}}}}}"),
            ));
            rig.feed("/rear", 0.1, |stamp| Some(scan(stamp, &[15.0; 360]).to_bytes()));
            rig.see(post(0.0, 1.2));
            rig.command(speed, 0.0);
            assert_eq!(rig.run(4.0).x, if stops { 0.0 } else { speed }, "{keys}");
        }
    }
}

// Verifies: R9
#[test]
fn a_zone_never_allows_more_than_the_envelope() {
    let mut rig = Rig::new(config(&[], "zones: {near: {radius: 1.5, action: slow, ratio: 0.9}}"));
    rig.see(wall(0.0, 0.7));
    rig.command(1.0, 0.0);
    rig.run(4.0);
    rig.assert_cause(Mode::Stop, "front.envelope", "obstacle at (0.70");
}

// Verifies: R9
#[test]
fn a_profile_holds_only_while_it_keeps_being_named() {
    let mut rig = Rig::new(config(
        &[],
        "profiles: {dock: {margin: 0.05, contact_speed: 0.05, max_speed: 0.3}}",
    ));
    rig.see(wall(0.0, 0.5));
    rig.command(1.0, 0.0);
    assert_eq!(rig.run(4.0), Twist::ZERO);
    name(&mut rig, "dock");
    assert!((rig.run(3.0).x - 0.05).abs() < 1e-9);
    assert!(
        rig.state().checks.iter().any(|check| check.source == "profile" && check.part == "dock")
    );
    rig.silence("/safety/profile");
    assert!(rig.time_to_zero() <= 0.52);

    rig.see(|_| 15.0);
    name(&mut rig, "dock");
    assert_eq!(rig.run(3.0), forward(0.3));
    name(&mut rig, "dok");
    rig.run(0.1);
    rig.assert_cause(Mode::Slow, "profile.known", "no profile \"dok\"");
}

#[test]
fn a_profile_changes_the_zones_the_side_margin_and_the_reactions() {
    let more = format!(
        "cameras: {{eye: {{left: /eye, rate: 10}}}}\nzones: {{left: {{{SIDE}, action: stop}}}}\n\
         profiles: {{barn: {{reactions: {{eye: {{bad: ignore}}}}}}, \
         row: {{zones: [], side_margin: 0.0, reactions: {{eye: {{bad: ignore}}}}}}}}"
    );
    let mut rig = Rig::new(config(&[], &more));
    rig.see(|angle| wall(FRAC_PI_2, 1.0)(angle).min(post(1.0, -0.43)(angle)));
    rig.command(1.0, 0.0);
    rig.run(4.0);
    rig.assert_cause(Mode::Starting, "eye.timeout", "/eye");
    name(&mut rig, "barn");
    rig.run(3.0);
    rig.assert_cause(Mode::Stop, "left.envelope", "in the zone");
    name(&mut rig, "row");
    assert_eq!(rig.run(4.0), forward(1.0));
}

#[test]
fn mistakes_in_zones_and_profiles_are_named() {
    for (more, expected) in [
        ("zones: {a: {action: stop}}", "zones.a.polygon: give either"),
        ("zones: {a: {radius: 1, action: slow}}", "zones.a.action: `slow` takes `ratio`"),
        ("zones: {a: {radius: 1, action: slow, ratio: 30}}", "zones.a.ratio: 30 is not between"),
        (
            "zones: {a: {radius: 1, action: stop, lidars: [frnt]}}",
            "the nearest known one is `front`",
        ),
        (
            "zones: {a: {radius: 1, action: stop, when: {speed: [2, 1]}}}",
            "the least and then the most",
        ),
        ("profiles: {a: {zones: [b]}}", "profiles.a.zones: there is no \"b\""),
        ("profiles: {a: {max_speed: 3}}", "profiles.a.max_speed: 3 is not between"),
        ("profiles: {a: {leaves: 0.4}}", "profiles.a.leaves: it must be less than half"),
        ("terrain: {vegetation_height: 0.4}", "terrain.vegetation_height: 0.4 is not between"),
    ] {
        let error = safety_suite::Config::parse(&text(&[], more), "robot.yaml".as_ref())
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{more}: {error}");
    }
}
