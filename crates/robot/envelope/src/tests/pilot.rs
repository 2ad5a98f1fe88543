//! One command in a scene, against the gate at distances that are worked out by hand.

use super::world::World;
use super::*;
use crate::gate::{Inputs, State, step};
use crate::pilot::{Pilot, Timing, Verdict};
use crate::room::Cause;

fn timing(bound: f64) -> Timing {
    Timing {
        gate: Inputs { age: 0.1, usual_age: 0.15, bound, ..Inputs::default() },
        travelled: 0.25,
    }
}

/// Unknown space does not slow this robot.
fn world(places: &[[f64; 2]], change: impl FnOnce(&mut Settings)) -> World {
    let mut world = World::new(change);
    world.settings.blind_speed = 9.0;
    world.show(places);
    world
}

fn judge(pilot: &mut Pilot, world: &World, command: Twist) -> Verdict {
    pilot.judge(&world.scene(), command, std::iter::empty(), timing(0.0))
}

#[test]
fn the_gate_is_given_the_gap_and_the_travel_since_the_scan() {
    let (law, inputs) =
        (settings().law, Inputs { request: 1.5, new_way: true, ..timing(0.0).gate });
    let needed = law.needs(&inputs) - 0.25;
    let open = judge(&mut Pilot::default(), &world(&[[0.402 + needed, 0.0]], |_| ()), ahead(1.5));
    assert_eq!((open.share, open.limit.cause, open.inside), (1.0, Cause::Horizon, false));
    near([open.needed, open.limit.travel], [needed, needed + 0.001]);

    let speed = step(&law, State::default(), &Inputs { free: 1.25, seen: 9.0, ..inputs }).1.speed;
    let near_wall = judge(&mut Pilot::default(), &world(&[[1.4, 0.0]], |_| ()), ahead(1.5));
    near([near_wall.share, near_wall.limit.travel], [speed / 1.5, 1.0]);

    // And likewise for the way to what may be met at a crawl.
    let dock = world(&[[1.4, 0.0]], |settings| settings.contact_speed = 0.05);
    let docking = judge(&mut Pilot::default(), &dock, ahead(1.5));
    near([docking.share, docking.limit.travel], [speed / 1.5, 1.0]);
    let touching = world(&[[0.41, 0.0]], |settings| settings.contact_speed = 0.05);
    near(judge(&mut Pilot::default(), &touching, ahead(1.5)).share, 0.05 / 1.5);
}

#[test]
fn a_limit_rises_by_a_little_only_on_another_way_or_after_a_rest() {
    let wall =
        |x| world(&Vec::from_iter((-20..=20).map(|step| [x, 0.1 * f64::from(step)])), |_| ());
    let (nearer, farther) = (wall(1.4), wall(1.45));
    let towards = |angle: f64| Twist::new(angle.cos(), angle.sin(), 0.0) * 2.0;
    // Each follows a command 0.25 rad to the left of the wall's normal.
    for (angles, rests, rises) in [
        (&[-0.24][..], false, false),
        (&[-0.27], false, true),
        (&[0.0, -0.27], false, true),
        (&[0.25], true, true),
    ] {
        let (mut pilot, mut share) = (Pilot::default(), 0.0);
        let before = judge(&mut pilot, &nearer, towards(0.25)).share;
        if rests {
            pilot.rest();
        }
        for &angle in angles {
            share = judge(&mut pilot, &farther, towards(angle)).share;
        }
        assert_eq!(share > before + 1e-6, rises, "{angles:?}");
    }
    // Nor if only a little more is asked for.
    let mut pilot = Pilot::default();
    let [before, after] =
        [&nearer, &farther].map(|world| judge(&mut pilot, world, ahead(0.9)).share);
    assert!(before < 1.0 && after == before, "{before}, {after}");
}

#[test]
fn a_car_is_also_judged_on_the_arc_that_it_can_steer() {
    for (steering, limited) in [(Steering::Differential, false), (Steering::Ackermann(9.0), true)] {
        let world = world(&[[1.3, 0.0]], |settings| settings.steering = steering);
        let verdict = judge(&mut Pilot::default(), &world, Twist::new(0.5, 0.0, 1.0));
        assert_eq!(verdict.share < 1.0, limited);
    }
}

#[test]
fn after_a_stop_a_command_evades_if_its_path_misses_all_that_was_in_the_way() {
    let (world, mut pilot) =
        (world(&[[0.41, -0.25], [0.8, 0.37], [0.1, -0.9]], |_| ()), Pilot::default());
    let mut judge = |command| {
        let timing = Timing { travelled: 0.0, ..timing(0.0) };
        let verdict = pilot.judge(&world.scene(), command, std::iter::empty(), timing);
        (verdict.share > 0.0, verdict.evades)
    };
    assert!(judge(Twist::new(0.0, -0.5, 0.0)).1);
    assert_eq!(judge(ahead(1.0)), (false, false));
    assert_eq!(judge(ahead(-1.0)), (true, true));
    // This heads for a point that was not in the way.
    assert_eq!(judge(Twist::new(-0.2, -0.5, 0.0)), (true, true));
}

#[test]
fn a_command_does_not_evade_the_leaf_that_stops_it() {
    let leafy = world(&[[0.41, 0.1]], |settings| settings.terrain.leaves = 0.1);
    let timing = Timing { travelled: 0.0, ..timing(0.0) };
    let verdict = Pilot::default().judge(&leafy.scene(), ahead(1.0), std::iter::empty(), timing);
    assert_eq!((verdict.share, verdict.evades), (0.0, false));
}

#[test]
fn where_braking_would_swing_the_tail_into_a_thing_a_lower_speed_is_searched_for() {
    let command = Twist::new(1.6, 0.0, 1.5);
    let judge = |world: &World, command, bound| {
        Pilot::default().judge(
            &world.scene(),
            command,
            std::iter::empty(),
            Timing { travelled: 0.0, ..timing(bound) },
        )
    };
    let brakes = |y| world(&[[-0.1, y]], |settings| settings.holds_curvature = false);
    let (holds, swings) = (world(&[[-0.1, -0.47]], |_| ()), brakes(-0.47));
    assert_eq!(judge(&holds, command, 0.0).share, 1.0);
    let verdict = judge(&swings, command, 0.0);
    assert!(matches!(verdict.limit.cause, Cause::Obstacle(_)));
    // What is found passes when it is asked for, and a little more does not.
    assert!(verdict.share > 0.2 && verdict.share < 0.9, "{verdict:?}");
    assert_eq!(judge(&swings, command * verdict.share, 0.0).share, 1.0);
    assert!(judge(&swings, command * (verdict.share + 1.0 / 16.0), 0.0).share < 1.0);
    // A robot that is already fast takes as long to stop, whatever it is told.
    assert!(judge(&swings, command * verdict.share, 2.0).share < 1.0);
    for y in [-0.46, -0.48, -0.49, -0.5] {
        let swings = brakes(y);
        let share = judge(&swings, command, 0.0).share;
        assert!(
            share == 1.0 || judge(&swings, command * (share + 1.0 / 16.0), 0.0).share < 1.0,
            "{y}"
        );
    }
    // And one that may exceed its command takes as long as one that is known to.
    let (mut sloppy, slower) = (swings, command * verdict.share);
    sloppy.settings.law.speed_error = 0.5;
    assert!(judge(&sloppy, slower, 0.0).share < 1.0);
}
