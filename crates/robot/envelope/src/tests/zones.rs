//! When a zone applies, when it is occupied, and how much it lets pass.

use std::f64::consts::PI;

use super::world::World;
use super::*;
use crate::zones::Zones;

/// One metre ahead, and a triangle, so that its box has room outside it.
fn triangle() -> Zone {
    let shape = Polygon::new(&[[1.0, -1.0], [3.0, 0.0], [1.0, 1.0]]).unwrap();
    Zone { lidars: vec![true; 2], ..zone(shape) }
}

fn share(world: &mut World, zones: &[Zone], command: Twist) -> Option<(usize, f64)> {
    world.settings.zones = zones.into();
    let entered = Zones::default().judge(&world.scene(), command, at(0.0));
    entered.map(|entered| (entered.zone.index, entered.share))
}

#[test]
fn a_zone_applies_to_the_commands_in_its_ranges() {
    let mut world = World::new(|_| ());
    world.show(&[[2.0, 0.0]]);
    let towards = |angle: f64| Twist::new(0.5 * angle.cos(), 0.5 * angle.sin(), 0.0);
    for (speed, direction, command, applies) in [
        (0.1..=0.6, None, ahead(0.5), true),
        (0.1..=0.6, None, ahead(0.7), false),
        (0.1..=0.6, None, ahead(-0.5), false),
        (-0.6..=-0.1, None, ahead(-0.5), true),
        (0.1..=0.6, None, Twist::new(0.0, 0.5, 0.0), true),
        (0.1..=0.6, None, Twist::new(0.5, 0.0, 1.1), false),
        (0.1..=0.6, Some([2.0, -2.5]), towards(2.1), true),
        (0.1..=0.6, Some([2.0, -2.5]), towards(-2.6), true),
        (0.1..=0.6, Some([2.0, -2.5]), towards(1.9), false),
        (0.1..=0.6, Some([2.0, -2.5]), towards(-2.4), false),
        (0.1..=0.6, Some([3.0, 4.0]), towards(4.1), false),
        // A whole turn may be typed with two decimals.
        (0.1..=0.6, Some([0.001 - PI, PI - 0.002]), towards(PI), true),
        (0.1..=0.6, Some([0.01 - PI, PI - 0.01]), towards(PI), false),
    ] {
        let zone = Zone { when: When { speed, turn: -1.0..=1.0, direction }, ..triangle() };
        assert_eq!(
            share(&mut world, &[zone], command).is_some(),
            applies,
            "{direction:?}, {command:?}"
        );
    }
}

#[test]
fn enough_returns_of_its_own_lidars_occupy_it_unless_they_are_leaves() {
    let (mut world, places) = (World::new(|_| ()), [[2.0, 0.0], [1.5, 0.2], [2.8, 0.8]]);
    world.show(&places);
    let mut stops = |zone| share(&mut world, &[zone], ahead(1.0)).is_some();
    assert!(stops(Zone { min_points: 2, ..triangle() }));
    assert!(!stops(Zone { min_points: 3, ..triangle() }));
    assert!(!stops(Zone { lidars: vec![true, false], ..triangle() }));
    let mut leafy = World::new(|settings| settings.terrain.leaves = 0.1);
    assert_eq!(share(leafy.show(&places), &[triangle()], ahead(1.0)), None);
}

#[test]
fn the_first_zone_that_lets_least_pass_counts() {
    let mut world = World::new(|_| ());
    world.show(&[[2.0, 0.0]]);
    let open = |index| Zone { index, ratio: 1.0, ..triangle() };
    let (slow, gentle) =
        (Zone { max_speed: 0.5, ..open(3) }, Zone { max_turn_rate: 0.25, ..open(1) });
    let zones = [open(0), Zone { ratio: 0.5, ..open(2) }, slow, gentle];
    assert_eq!(share(&mut world, &zones[..1], ahead(2.0)), None);
    assert_eq!(share(&mut world, &zones, ahead(1.0)), Some((2, 0.5)));
    assert_eq!(share(&mut world, &zones, ahead(2.0)), Some((3, 0.25)));
    assert_eq!(share(&mut world, &zones, Twist::new(2.0, 0.0, -2.0)), Some((1, 0.125)));
}

#[test]
fn it_stays_occupied_for_its_hold() {
    let mut world = World::new(|settings| settings.zones.push(Zone { hold: 0.5, ..triangle() }));
    let mut zones = Zones::default();
    let mut judge = |world: &World, seconds| {
        zones.judge(&world.scene(), ahead(1.0), at(seconds)).map(|zone| (zone.count, zone.place))
    };
    let entered = judge(world.show(&[[2.0, 0.25]]), 1.0);
    assert_eq!(entered, Some((1, DVec2::new(2.0, 0.25))));
    assert_eq!([1.5, 1.51].map(|seconds| judge(world.show(&[]), seconds)), [entered, None]);
}
