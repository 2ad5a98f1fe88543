//! The way into unknown space, against asking about every place and against drives laid out by hand.

use std::f64::consts::{SQRT_2, TAU};

use super::world::World;
use super::*;
use crate::geometry::path::advance;
use crate::unknown::{Knowledge, Unknown};

/// No object fits into a grid this fine.
const SPACING: f64 = 0.07 / SQRT_2;

/// For a command of 1.5 m/s.
fn walk(world: &World, twist: Twist, stretch: [f64; 2]) -> Unknown {
    let (scene, mut unknown) = (world.scene(), Unknown { travel: 9.0, place: None, speed: 1.5 });
    Knowledge::new(&scene).walk(twist, 1.5, stretch, &mut unknown);
    unknown
}

/// The least travel and speed over each step of each leading point of the outline.
fn ask_everywhere(world: &World, twist: Twist, end: f64) -> [f64; 2] {
    let (scene, outline) = (world.scene(), &world.settings.footprint.outline);
    let (view, mut points) = (scene.recent().next().unwrap(), Vec::new());
    for (index, &corner) in BODY.iter().enumerate() {
        let (from, to) = (DVec2::from(corner), DVec2::from(BODY[(index + 1) % 4]));
        let parts = [17, 13][index % 2];
        for point in (0..=parts).map(|part| from.lerp(to, f64::from(part) / f64::from(parts))) {
            let velocity = DVec2::new(twist.x, twist.y) + point.perp() * twist.turn;
            points.push((point, velocity.perp_dot((to - from).normalize())));
        }
    }
    let fastest = points.iter().map(|point| point.1).fold(0.0, f64::max);
    let (mut travel, mut speed) = (9f64, 1.5f64);
    let steps = (0..).map(|step| SPACING * f64::from(step));
    for before in steps.take_while(|&before| before < end.min(TAU / twist.turn.abs())) {
        let pose = advance(twist * (before + SPACING));
        for &(point, outwards) in points.iter().filter(|point| 1.5 * point.1 > 0.3 * fastest) {
            let place = pose.transform_point2(point);
            if !view.is_clear(place) && !outline.contains(place) {
                (travel, speed) = (travel.min(before), speed.min(0.3 * fastest / outwards));
            }
        }
    }
    [travel, speed]
}

#[test]
fn the_walk_finds_what_asking_about_every_place_does() {
    let (mut random, mut limited) = (Rng::with_seed(1), 0);
    for case in 0..40 {
        let mut any = |most| between(&mut random, most);
        let (x, y, turn) = (any(1.0), any(1.0), any(2.0));
        let [x, y, turn] = [[x, 0.0, turn], [x, y, 0.0], [0.0, 0.0, turn], [x, y, turn]][case % 4];
        let (mount, range) = (DVec3::new(any(0.3), any(0.2), 0.3), 1.2 + any(0.7));
        let (blind, width, end) = (any(3.0) as f32, any(0.4) as f32, 1.0 + any(0.8));
        let mut world = World::new(|settings| {
            let lidar = &mut settings.lidars[0];
            (lidar.mount, lidar.trusted_range) = (Some(DAffine3::from_translation(mount)), range);
        });
        world.look(|bearing| (bearing - blind).abs() < width);
        let twist = Twist::new(x, y, turn);
        let twist = twist * world.settings.footprint.speed(twist).recip();
        let Unknown { travel, speed, place } = walk(&world, twist, [0.0, end]);
        near([travel, speed], ask_everywhere(&world, twist, end));
        assert_eq!(place.is_some(), travel < 9.0);
        limited += usize::from(place.is_some());
    }
    assert!((12..32).contains(&limited), "{limited}");
}

#[test]
fn a_corner_that_swings_out_of_sight_only_in_the_middle_of_a_block_is_found() {
    let (spin, mut limited) = (Twist::new(0.0, 0.0, 2.0), 0);
    for behind in (0..12).map(|step| 1.44 + 0.008 * f64::from(step)) {
        // The front left corner is farthest from this sensor after four or five steps.
        let mount = DAffine3::from_translation((DVec2::from_angle(1.09) * -behind).extend(0.3));
        let mut world = World::new(|settings| {
            (settings.lidars[0].mount, settings.lidars[0].trusted_range) = (Some(mount), 1.97);
        });
        let unknown = walk(world.look(|_| false), spin, [0.0, 0.39]);
        near([unknown.travel, unknown.speed], ask_everywhere(&world, spin, 0.39));
        limited += usize::from(unknown.travel > 0.0 && unknown.place.is_some());
    }
    assert!(limited > 0);
}

#[test]
fn a_blind_robot_knows_only_the_ground_under_it_and_is_not_limited_at_the_blind_speed() {
    let world = World::new(|_| ());
    let scene = world.scene();
    let mut knowledge = Knowledge::new(&scene);
    assert_eq!([0.39, 0.41].map(|x| knowledge.is_clear(DVec2::X * x)), [true, false]);
    for (speed, travel) in [(0.3, 0.5), (0.31, 0.0)] {
        // Another arc has already limited it to a crawl.
        let mut unknown = Unknown { travel: 0.5, place: None, speed: 0.3 };
        knowledge.walk(ahead(1.0), speed, [0.0, 1.0], &mut unknown);
        near(unknown.travel, travel);
    }
}

#[test]
fn it_goes_from_the_block_of_steps_that_holds_its_start_to_its_end() {
    let blind = World::new(|_| ());
    for (from, end, steps) in
        [(0.0, 0.01, Some(0)), (0.0, 0.0, None), (0.78, 2.0, Some(8)), (0.8, 2.0, Some(16))]
    {
        let unknown = walk(&blind, ahead(1.0), [from, end]);
        let travel = steps.map_or(9.0, |steps| SPACING * f64::from(steps));
        near([unknown.travel, unknown.speed], [travel, steps.map_or(1.5, |_| 0.3)]);
        near(unknown.place.map_or(9.0, |place| place.x - 0.4 - SPACING), travel);
    }
}

#[test]
fn a_sector_that_goes_blind_is_clear_only_for_the_sweeps_that_the_law_counts() {
    let mut world = World::new(|settings| settings.terrain.confirm_scans = 3);
    world.drive(ahead(1.0)).look(|_| false).drive(ahead(1.0)).look(|_| false);
    for known in [true, true, false] {
        world.drive(ahead(1.0)).look(|_| true);
        assert_eq!(walk(&world, ahead(1.0), [0.0, 1.0]).place.is_none(), known);
        assert_eq!(Knowledge::new(&world.scene()).is_clear(DVec2::X), known);
    }
}

/// A robot that sees only ahead has driven 1.02 m.
fn driven(memory: f64) -> World {
    let mut world = World::new(|settings| settings.memory = memory);
    world.drive(ahead(1.7));
    for _ in 0..7 {
        world.look(|bearing| bearing.abs() > 1.5).drive(ahead(1.7));
    }
    world
}

#[test]
fn the_ground_that_it_stood_on_is_clear_with_half_an_object_around_it() {
    near(walk(&driven(20.0), ahead(-1.0), [0.0, 3.0]).travel, 21.0 * SPACING);
    // Views from the last 0.34 m.
    near(walk(&driven(0.25), ahead(-1.0), [0.0, 3.0]).travel, 7.0 * SPACING);
}

#[test]
fn what_it_saw_on_the_way_is_clear_until_a_reset_or_a_gap_in_the_odometry() {
    let slides = |world: &World| walk(world, Twist::new(0.0, 1.0, 0.0), [0.0, 1.0]).place.is_none();
    assert!(slides(&driven(20.0)) && !slides(&driven(0.05)));
    let changes: [fn(&mut World); 3] = [
        |world| world.senses.forget(at(world.seconds)),
        |world| world.senses.doubt(at(world.seconds)),
        |world| {
            world.seconds += 0.4;
            world.drive(ahead(-1.7));
        },
    ];
    for change in changes {
        let mut world = driven(20.0);
        change(&mut world);
        assert!(!slides(&world));
    }
}
