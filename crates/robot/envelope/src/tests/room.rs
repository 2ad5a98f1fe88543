//! The obstacles in a scene and the free travel to them, worked out by hand.

use glam::dvec2;

use super::world::World;
use super::*;
use crate::geometry::fan::Braking;
use crate::geometry::path::{Path, Sides};
use crate::room::{Cause, Room, Surveyor};
use crate::scene::Obstacles;
use crate::sense::Kind;

/// For 2 m at 1 m/s. The first twist is the command.
fn survey(world: &World, twists: &[Twist], braking: Option<Braking>) -> (Surveyor, Room) {
    let mut surveyor = Surveyor::default();
    surveyor.fan.build(
        &world.settings.footprint,
        twists[0],
        twists[1..].iter().copied(),
        2.0,
        braking,
    );
    let room = surveyor.measure(&world.scene(), 1.0, 2.0);
    (surveyor, room)
}

fn room(world: &World) -> Room {
    survey(world, &[ahead(1.0)], None).1
}

fn gather(world: &World, low: [f64; 2], high: [f64; 2]) -> Obstacles {
    let mut found = Obstacles { inside: true, ..Obstacles::default() };
    world.scene().gather([low.into(), high.into()], &mut found);
    found
}

/// These were seen 0.3 s ago, and have dropped out of view.
fn remember(world: &mut World, places: &[[f64; 2]], kind: Kind) {
    world.show(places).show(&[]).seconds += 0.2;
    world.senses.memory.points.iter_mut().for_each(|point| point.kind = kind);
}

#[test]
fn a_return_moves_back_as_the_robot_drives_on() {
    let mut world = World::new(|_| ());
    world.drive(ahead(1.0)).show(&[[2.0, 0.0], [2.0, 3.0]]).seconds += 0.5;
    let found = gather(&world, [-2.0; 2], [2.0; 2]);
    let [point] = found.solid[..] else { panic!("{found:?}") };
    near(point.at, [1.5, 0.0]);
    near(point.direct, 1.1);
    assert_eq!(
        (point.lidar, point.remembered, point.approach, found.inside),
        (1, false, 0.0, false)
    );
}

#[test]
fn a_return_inside_the_footprint_leaves_along_its_beam_and_a_remembered_one_by_the_shortest_way() {
    let mount = Some(DAffine3::from_translation(DVec3::new(-0.2, 0.1, 0.3)));
    let mut world = World::new(|settings| settings.lidars[1].mount = mount);
    for (places, at, inside) in
        [(&[[0.25, 0.0], [0.3, 0.1]][..], [0.401, 0.1], true), (&[], [0.05, 0.301], false)]
    {
        let found = gather(world.show(places), [-2.0; 2], [2.0; 2]);
        near(found.solid[0].at, at);
        assert_eq!(found.inside, inside);
    }
}

#[test]
fn what_is_remembered_may_have_come_nearer_unless_it_is_a_rim() {
    for (kind, approach) in [(Kind::Solid, 0.45), (Kind::Rim, 0.0)] {
        let mut world = World::new(|settings| settings.law.obstacle_speed = 1.5);
        remember(&mut world, &[[1.0, 0.0], [3.0, 0.0], [-3.0, 0.0]], kind);
        let Obstacles { solid, rims, .. } = gather(&world, [-2.0; 2], [2.0; 2]);
        let [point] = (if kind == Kind::Rim { rims } else { solid })[..] else {
            panic!("{kind:?}")
        };
        near(point.approach, approach);
        assert!(point.remembered);
        assert_eq!(
            world.senses.memory.points.iter().filter(|point| point.matters.get()).count(),
            1
        );
    }
    // Even from beyond the horizon.
    let mut world = World::new(|settings| settings.law.obstacle_speed = 5.0);
    remember(&mut world, &[[3.4, 0.0]], Kind::Solid);
    near(room(&world).hard.travel, 1.5);
}

#[test]
fn the_side_margin_grows_by_the_range_error_and_by_what_the_robot_may_stray() {
    let mut world = World::new(|_| ());
    for (y, other, travel) in
        [(0.379, 0.0, 1.0), (0.381, 0.0, 2.0), (0.382, 0.001, 1.0), (0.384, 0.001, 2.0)]
    {
        let twists = [ahead(1.0), Twist::new(1.0, 0.0, other)];
        let hard = survey(world.show(&[[1.4, y]]), &twists, None).1.hard;
        within(hard.travel, travel, 0.005);
        assert_eq!(hard.cause.place().is_some(), travel < 2.0);
        world.senses.forget(at(0.0));
        world.senses.lidars[1].eyes.clear();
    }
}

#[test]
fn on_the_inside_of_a_curve_the_range_error_takes_more_travel() {
    let travel = |range_error: f64| {
        let mut world = World::new(|settings| {
            (settings.law.range_error, settings.side_margin) = (range_error, 0.08 - range_error);
        });
        survey(world.show(&[[0.0, 0.45]]), &[Twist::new(0.0, 0.0, 1.0)], None).1.hard.travel
    };
    // It passes the outline at 0.9 of the corners' speed.
    near(travel(0.0) - travel(0.045), 0.005);
}

#[test]
fn a_slow_path_counts_as_longer_unless_things_may_approach() {
    let (twists, braking) = ([Twist::new(1.0, 0.0, 2.0)], Some(Braking { speed: 1.0, time: 0.0 }));
    for obstacle_speed in [0.0, 1.0] {
        let mut world = World::new(|settings| settings.law.obstacle_speed = obstacle_speed);
        let (surveyor, room) = survey(world.show(&[[1.4, -0.3]]), &twists, braking);
        let share =
            if obstacle_speed > 0.0 { 1.0 } else { surveyor.fan.paths[room.hard.path].share };
        assert!(surveyor.fan.paths[room.hard.path].share < 0.9);
        near(room.hard.travel, 0.23 + 0.77 / share);
    }
}

#[test]
fn leaves_limit_only_the_core() {
    for (y, travel) in [(0.19, 1.0), (0.21, 2.0)] {
        let mut world = World::new(|settings| settings.terrain.leaves = 0.1);
        near(room(world.show(&[[1.4, y]])).hard.travel, travel);
    }
}

#[test]
fn beside_a_thing_inside_the_margin_the_present_gap_is_kept_on_that_side() {
    for (place, sides) in [
        ([0.1, 0.35], [0.08, 0.045]),
        ([0.1, -0.375], [0.07, 0.08]),
        ([0.1, -0.302], [0.0, 0.08]),
        ([0.1, 0.383], [0.08, 0.08]),
        // Off a corner, it must be more beside the robot than ahead of it.
        ([0.43, 0.34], [0.08, 0.045]),
        ([0.44, 0.33], [0.08, 0.08]),
    ] {
        let (surveyor, _) = survey(World::new(|_| ()).show(&[place]), &[ahead(1.0)], None);
        let Sides(found) = surveyor.sides(&Path::arc(ahead(1.0)), 0.08);
        near(found, sides);
    }
    // The corner of a diamond's box is far from the diamond.
    let diamond = Polygon::new(&[[0.4, 0.0], [0.0, 0.3], [-0.4, 0.0], [0.0, -0.3]]).unwrap();
    let mut world = World::new(|settings| settings.set_footprint(diamond));
    let (surveyor, _) = survey(
        world.show(&[(dvec2(0.2, 0.15) + dvec2(0.6, 0.8) * 0.083).into()]),
        &[ahead(1.0)],
        None,
    );
    near(surveyor.sides(&Path::arc(ahead(1.0)), 0.08).0, [0.08; 2]);
}

/// The scanner clears the way for 1 m, to within its cells.
fn short_sighted(change: impl FnOnce(&mut Settings)) -> World {
    let mut world = World::new(change);
    world.settings.lidars[0].trusted_range = 1.4;
    world.look(|_| false);
    world
}

#[test]
fn unknown_space_limits_to_a_crawl_unless_it_is_an_obstacles_shadow() {
    let open = room(&short_sighted(|_| ()));
    assert!(matches!((open.hard.cause, open.soft.cause), (Cause::Horizon, Cause::Unknown(_))));
    within(open.soft.travel, 0.97, 0.05);
    near(open.crawl, 0.3);
    for (gap, crawl) in [(0.065, 1.0), (0.075, 0.3)] {
        let room = room(short_sighted(|_| ()).show(&[[0.4 + open.soft.travel + gap, 0.0]]));
        near(room.crawl, crawl);
    }
    let slow = room(&short_sighted(|settings| settings.blind_speed = 1.0));
    assert_eq!((slow.soft.cause, slow.soft.travel, slow.crawl), (Cause::Horizon, 2.0, 1.0));
}

#[test]
fn with_a_contact_speed_only_a_rim_must_be_stopped_before() {
    for (gap, contact_speed, crawl, by_obstacle) in
        [(0.5, 0.05, 0.05, true), (1.5, 0.5, 0.3, false)]
    {
        let mut world = short_sighted(|settings| settings.contact_speed = contact_speed);
        remember(&mut world, &[[2.2, 0.0]], Kind::Rim);
        let only_rim = room(&world);
        let room = room(world.show(&[[0.4 + gap, 0.0]]));
        near([room.hard.travel, room.crawl], [1.8, crawl]);
        assert!(matches!((room.hard.cause, only_rim.hard.cause), (Cause::Rim(_), Cause::Rim(_))));
        assert_eq!(matches!(room.soft.cause, Cause::Obstacle(_)), by_obstacle);
        near(only_rim.crawl, 0.3);
    }
}

#[test]
fn one_point_of_a_hedge_that_leans_into_the_side_margin_is_found_wherever_it_is_in_the_list() {
    for (leaning, side) in [(0, 1.0), (31, -1.0), (32, 1.0), (69, -1.0)] {
        let across = |index| side * if index == leaning { 0.379 } else { 0.5 };
        let hedge = Vec::from_iter((0..70).map(|at| [1.0 + 0.01 * f64::from(at), across(at)]));
        let limit = room(World::new(|_| ()).show(&hedge)).hard;
        near(limit.cause.place().unwrap(), hedge[leaning as usize]);
    }
}

#[test]
fn points_far_apart_are_found_by_an_outline_beside_the_origin() {
    let mut world = World::new(|all| all.set_footprint(rectangle([-0.4, 0.5], [0.4, 1.1])));
    near(room(world.show(&[[1.4, -1.2], [1.4, 0.85]])).hard.travel, 1.0);
}

#[test]
fn an_arc_is_walked_too_if_an_object_fits_between_it_and_the_commanded_one() {
    // All is unknown from 0.03 m to the left of the robot, and the second arc ends 0.06 m aside.
    let mount = Some(DAffine3::from_translation(DVec3::new(-1.0, 0.33, 0.3)));
    let mut world = World::new(|settings| settings.lidars[0].mount = mount);
    world.look(|bearing| bearing > 0.001);
    for (turn, cause) in [(0.0, false), (0.02, true)] {
        let (_, room) = survey(&world, &[ahead(1.0), Twist::new(1.0, 0.0, turn)], None);
        assert_eq!(matches!(room.soft.cause, Cause::Unknown(_)), cause);
    }
}
