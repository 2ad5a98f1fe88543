//! Tests the geometry against brute force: a robot stepped along in millimetres, with its own
//! kinematics and its own test for a point in a polygon.

use fastrand::Rng;
use glam::DVec2;
use safety_base::Twist;

use super::{SHAPES, inside};
use crate::geometry::fan::{Braking, Fan};
use crate::geometry::footprint::Footprint;
use crate::geometry::path::{Obstacle, Sides};
use crate::geometry::polygon::Polygon;
use crate::tests::between;

const STEP: f64 = 0.002;

/// The robot's position and heading after each step of the fastest point.
fn drive(
    footprint: &Footprint,
    mut twist_at: impl FnMut(f64) -> Option<Twist>,
) -> Vec<(DVec2, DVec2)> {
    let (mut position, mut heading, mut poses) = (DVec2::ZERO, 0.0, Vec::new());
    while let Some(twist) = twist_at(poses.len() as f64 * STEP) {
        let step = twist * (STEP / footprint.speed(twist));
        position += DVec2::from_angle(heading + step.turn / 2.0).rotate(DVec2::new(step.x, step.y));
        heading += step.turn;
        poses.push((position, DVec2::from_angle(heading)));
    }
    poses
}

fn first_touch(corners: &[[f64; 2]], poses: &[(DVec2, DVec2)], point: DVec2) -> f64 {
    let touches = |&(at, facing): &(DVec2, DVec2)| {
        inside(corners, DVec2::new(facing.x, -facing.y).rotate(point - at))
    };
    poses.iter().position(touches).map_or(f64::INFINITY, |steps| (steps + 1) as f64 * STEP)
}

fn travel(fan: &Fan, footprint: &Footprint, side: f64, point: DVec2, within: f64) -> f64 {
    fan.paths.iter().fold(within, |least, path| {
        let first = fan.first_touch(
            path,
            &footprint.outline,
            Sides([side; 2]),
            &[Obstacle { at: point, ..Obstacle::default() }],
            0.0,
            least,
        );
        first.map_or(least, |(_, travel)| travel)
    })
}

/// Asserts that, with a side margin of 2 cm, the fan reaches each point of the ground that the
/// outline passes over, and at most 2 cm later than the travel `counted` for that step.
fn assert_covers(
    fan: &Fan,
    corners: &[[f64; 2]],
    footprint: &Footprint,
    poses: &[(DVec2, DVec2)],
    counted: impl Fn(usize) -> f64,
    case: &str,
) {
    let side = 0.02 + fan.stray;
    let [low, high] = fan.bounds(footprint, side, counted(poses.len() - 1));
    for (steps, &(at, facing)) in poses.iter().enumerate().step_by(23) {
        for &corner in corners {
            let point = at + facing.rotate(corner.into());
            if inside(corners, point) || footprint.outline.nearest(point).distance(point) < side {
                continue;
            }
            assert!(
                point.cmpge(low).all() && point.cmple(high).all(),
                "{point} is out of bounds: {case}"
            );
            let (real, found) = (counted(steps), travel(fan, footprint, side, point, 100.0));
            assert!(found <= real + 0.02, "{point} is touched after {real}, not {found}: {case}");
        }
    }
}

// Verifies: R3
#[test]
fn at_length_the_travel_along_one_arc_is_exact() {
    let mut random = Rng::with_seed(5);
    let mut touched = 0;
    for case in 0..120 {
        let corners = SHAPES[case % SHAPES.len()];
        let footprint = Footprint::new(Polygon::new(corners).unwrap());
        let [x, y, turn] = [(); 3].map(|()| between(&mut random, 1.0));
        let twist = [
            Twist::new(x, 0.0, 0.0),
            Twist::new(0.0, 0.0, turn),
            Twist::new(x, 0.0, 1e-9),
            Twist::new(x, 0.0, turn),
            Twist::new(x, y, turn),
        ][case % 5];
        let poses = drive(&footprint, |travel| (travel < 5.0).then_some(twist));
        let mut fan = Fan::default();
        fan.build(&footprint, twist, std::iter::empty(), 5.0, None);
        for _ in 0..20 {
            let point = DVec2::new(between(&mut random, 2.0), between(&mut random, 1.2));
            assert_eq!(footprint.outline.contains(point), inside(corners, point));
            if !inside(corners, point) {
                let real = first_touch(corners, &poses, point).min(5.0);
                let found = travel(&fan, &footprint, 0.0, point, 5.0);
                // The steps can pass over a corner that only grazes the point.
                let (at, facing) = poses[((found / STEP) as usize).min(poses.len() - 1)];
                let there = DVec2::new(facing.x, -facing.y).rotate(point - at);
                let touches =
                    found == 5.0 || footprint.outline.nearest(there).distance(there) < 2.0 * STEP;
                assert!(
                    touches && found <= real + STEP,
                    "{twist:?} to {point}: {found}, not {real}"
                );
                touched += usize::from(real < 5.0);
            }
        }
    }
    assert!(touched > 300, "{touched}");
}

// Verifies: R3
#[test]
fn at_length_the_fan_covers_steering_at_any_moment() {
    let mut random = Rng::with_seed(6);
    for case in 0..600 {
        let corners = SHAPES[case % SHAPES.len()];
        let footprint = Footprint::new(Polygon::new(corners).unwrap());
        let (sharpest, sideways) =
            ([0.05, 0.3, 1.0][case % 3], if case % 5 == 0 { 0.5 } else { 0.0 });
        let way = if random.bool() { 1.0 } else { -1.0 };
        let twists = [(); 3].map(|()| {
            Twist::new(way, between(&mut random, sideways), between(&mut random, sharpest))
        });
        let horizon = 0.5 + 2.5 * random.f64();
        let mut fan = Fan::default();
        fan.build(&footprint, twists[0], twists[1..].iter().copied(), horizon, None);
        let switches = [random.f64() * horizon, random.f64() * horizon];
        let passed = |travel: f64| switches.iter().filter(|&&at| travel > at).count();
        let poses =
            drive(&footprint, |travel| (travel < horizon).then(|| twists[2 - passed(travel)]));
        assert_covers(
            &fan,
            corners,
            &footprint,
            &poses,
            |steps| (steps + 1) as f64 * STEP,
            &format!("{case}: {twists:?} at {switches:?} of {horizon}"),
        );
    }
}

// Verifies: R3
#[test]
fn at_length_the_fan_covers_a_base_that_brakes_each_speed_at_its_own_rate() {
    let mut random = Rng::with_seed(7);
    for case in 0..600 {
        let corners = SHAPES[case % SHAPES.len()];
        let footprint = Footprint::new(Polygon::new(corners).unwrap());
        let twist = Twist::new(between(&mut random, 1.5), 0.0, between(&mut random, 1.0));
        let (speed, cruise) = (footprint.speed(twist), random.f64() * 0.8);
        // At a braking of 1 both have ended after `speed` seconds, and one of them may end sooner.
        let mut times = [speed, speed * random.f64()];
        random.shuffle(&mut times);
        let horizon = speed * cruise + speed * speed / 2.0;
        let mut fan = Fan::default();
        fan.build(
            &footprint,
            twist,
            std::iter::empty(),
            horizon,
            Some(Braking { speed, time: speed }),
        );
        // The law counts the travel of a robot that keeps to the speed bound.
        let (mut time, mut bounds) = (-cruise, Vec::new());
        let poses = drive(&footprint, |_| {
            let [x, turn] = times.map(|end| (1.0 - time / end).clamp(0.0, 1.0));
            let now = Twist::new(twist.x * x, 0.0, twist.turn * turn);
            time += STEP / footprint.speed(now);
            bounds.push(speed * (cruise + time) - time.max(0.0).powi(2) / 2.0);
            (time < speed).then_some(now)
        });
        assert_covers(
            &fan,
            corners,
            &footprint,
            &poses,
            |steps| bounds[steps],
            &format!("{case}: {twist:?} for {cruise}, then {times:?}"),
        );
    }
}
