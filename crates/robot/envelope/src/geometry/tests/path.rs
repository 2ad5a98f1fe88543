//! One arc, against stepping along it and against circles cut with lines.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::{DAffine2, DVec2, dvec2};
use safety_base::Twist;

use super::{SHAPES, inside};
use crate::geometry::path::{Obstacle, Path, Sides, advance};
use crate::tests::{BODY, ahead, between, near, rectangle, within};
use crate::{Footprint, Polygon};

/// The travel at which a path reports a point, if it does.
fn touch(path: &Path, outline: &Polygon, sides: Sides, point: Obstacle, most: f64) -> Option<f64> {
    let mut found = None;
    path.sweep(outline, sides, [point].iter(), most, |_, travel| *found.insert(travel));
    found
}

fn point(x: f64, y: f64) -> Obstacle {
    Obstacle { at: dvec2(x, y), ..Obstacle::default() }
}

/// The time until a point crosses into the outline, as it circles the centre or goes straight.
fn entry(outline: &Polygon, twist: Twist, point: DVec2) -> f64 {
    let (corners, linear): (Vec<_>, _) = (outline.corners().collect(), dvec2(twist.x, twist.y));
    let mut least = f64::INFINITY;
    for (index, &a) in corners.iter().enumerate() {
        let edge = corners[(index + 1) % corners.len()] - a;
        let mut cross = |share: f64, time: f64| {
            let drift = -linear - (a + edge * share).perp() * twist.turn;
            if (0.0..=1.0).contains(&share) && time >= 0.0 && edge.perp_dot(drift) > 0.0 {
                least = least.min(time);
            }
        };
        if twist.turn.abs() < 1e-8 {
            let sine = edge.perp_dot(linear);
            cross((point - a).perp_dot(linear) / sine, edge.perp_dot(point - a) / sine);
            continue;
        }
        let centre = linear.perp() / twist.turn;
        let foot = (centre - a).dot(edge) / edge.length_squared();
        let spare = point.distance_squared(centre) - (a + edge * foot).distance_squared(centre);
        for share in [-1.0, 1.0].map(|sign| foot + sign * spare.sqrt() / edge.length()) {
            let (from, to) = (a + edge * share - centre, point - centre);
            let angle = from.perp_dot(to).atan2(from.dot(to)) * twist.turn.signum();
            cross(share, angle.rem_euclid(TAU) / twist.turn.abs());
        }
    }
    least
}

#[test]
fn advancing_is_the_sum_of_many_small_steps() {
    for turn in [0.0, 9e-7, -2e-6, 0.7, -4.0] {
        let step = |step| DVec2::from_angle(turn * (f64::from(step) + 0.5) / 500.0);
        let moved = (0..500).map(step).sum::<DVec2>().rotate(dvec2(3.0, -2.0)) / 500.0;
        let pose = advance(Twist::new(3.0, -2.0, turn));
        within(pose.translation, moved, 1e-9 + 1e-6 * turn * turn);
        near(
            pose.transform_vector2(dvec2(1.0, 2.0)),
            DVec2::from_angle(turn).rotate(dvec2(1.0, 2.0)),
        );
    }
}

#[test]
fn a_path_that_ends_with_a_fixed_motion_passes_through_every_such_end() {
    let footprint = Footprint::new(Polygon::new(&BODY).unwrap());
    let (twist, last) = (Twist::new(0.8, 0.1, -0.4), Twist::new(0.3, -0.2, 0.6));
    let path = Path::ending_with(twist, last, &footprint);
    near(path.head_start, footprint.speed(last));
    for travel in [0.0, 0.7, 2.5] {
        let pose = path.to_body.inverse() * advance(path.twist * travel);
        assert!(pose.abs_diff_eq(advance(twist * travel) * advance(last), 1e-9));
    }
}

#[test]
fn a_point_is_reported_just_if_it_or_its_side_margin_is_reached() {
    let (mut random, mut touched) = (Rng::with_seed(1), 0);
    let outlines = SHAPES.map(|corners| Polygon::new(corners).unwrap());
    for case in 0..800 {
        let mut any = |most| between(&mut random, most);
        let (x, y, turn) = (any(1.5), any(0.7), any(2.0));
        let [x, y, turn] =
            [[x, y, 0.0], [0.0, 0.0, turn], [x, 0.0, 1e-9], [x, 0.0, turn], [x, y, turn]][case % 5];
        let (outline, twist) = (&outlines[case % 4], Twist::new(x, y, turn));
        let (body, sides) = (dvec2(any(2.0), any(1.0)), [any(0.6).abs(), any(0.6).abs()]);
        let to_body = DAffine2::from_angle_translation(any(3.0), dvec2(any(1.0), any(1.0)));
        let path = Path { to_body, head_start: 0.3, range_error: 0.03, ..Path::arc(twist) };
        let at = to_body.inverse().transform_point2(body);
        let point = Obstacle { at, approach: 0.125, ..Obstacle::default() };
        if inside(SHAPES[case % 4], body) {
            continue;
        }

        let moving = dvec2(x - turn * body.y, y + turn * body.x);
        let left = moving.perp().normalize();
        let probes = [body, body + left * sides[0], body - left * sides[1]];
        let travel = probes.map(|probe| entry(outline, twist, probe)).into_iter().reduce(f64::min);
        let travel = travel.unwrap() - (0.03 / moving.length().clamp(0.1, 1.0) - 0.03);
        let found =
            |length, most| touch(&Path { length, ..path }, outline, Sides(sides), point, most);
        if travel.is_infinite() {
            assert_eq!(found(1e4, 1e4), None, "{case}");
            continue;
        }
        // What approaches is looked for twice as far on, since steering may halve the travel.
        let most = 0.3 + travel - 2.0 * 0.125;
        near(found(travel + 1e-4, most + 1e-4).unwrap_or(-1.0), 0.3 + travel.max(0.0));
        assert_eq!([found(travel - 1e-4, 1e4), found(1e4, most - 1e-4)], [None; 2], "{case}");
        touched += 1;
    }
    assert!(touched > 250, "{touched}");
}

#[test]
fn touching_the_outline_counts_only_on_the_way_in() {
    let outline = Polygon::new(&BODY).unwrap();
    let travel = |twist, at| touch(&Path::arc(twist), &outline, Sides([0.0; 2]), at, 9.0);
    for (x, y, expected) in [
        (0.4, 0.1, Some(0.0)),
        (0.4 - 5e-8, 0.1, Some(0.0)),
        (0.4 - 2e-7, 0.1, None),
        (-0.4, 0.1, None),
        (1.4, 0.3 + 5e-10, Some(1.0)),
        (1.4, -0.3 - 5e-10, Some(1.0)),
        (1.4, 0.3 + 1e-6, None),
    ] {
        let rounded = travel(ahead(1.0), point(x, y)).map(|travel| (travel * 1e6).round() / 1e6);
        assert_eq!(rounded, expected, "{x}, {y}");
    }
    // This one slides along the front and then curves into it.
    near(travel(Twist::new(0.0, 0.0, 1.0), point(0.4, -0.001)).unwrap(), 0.0);
}

#[test]
fn a_slow_arc_is_no_straight_line() {
    let (outline, twist) = (Polygon::new(&BODY).unwrap(), Twist::new(1.0, 0.0, 0.5));
    let travel = |twist| touch(&Path::arc(twist), &outline, Sides([0.0; 2]), point(2.0, 2.0), 1e9);
    near(travel(twist * 1e-5).unwrap() * 1e-5, entry(&outline, twist, dvec2(2.0, 2.0)));
}

#[test]
fn no_point_is_skipped_with_a_fast_twist_a_wide_margin_or_an_outline_beside_the_origin() {
    let (body, beside) = (Polygon::new(&BODY).unwrap(), rectangle([-0.4, -1.1], [0.4, -0.5]));
    for (outline, twist, side, at, travel) in [
        (&body, ahead(4.0), 0.0, point(8.4, 0.0), 2.0),
        (&body, ahead(4.0), 3.0, point(8.4, 3.2), 2.0),
        (&body, Twist::new(0.0, 0.0, 4.0), 6.0, point(0.0, 6.375), 0.6f64.asin() / 4.0),
        (&beside, ahead(1.0), 0.0, point(2.4, -0.8), 2.0),
    ] {
        let found = touch(&Path::arc(twist), outline, Sides([side; 2]), at, travel + 0.01);
        near(found.unwrap_or(-1.0), travel);
    }
}

#[test]
fn the_caller_narrows_the_search_as_it_goes() {
    let (outline, mut travels) = (Polygon::new(&BODY).unwrap(), Vec::new());
    let points = [3.4, 1.4, 2.4, 1.4, 0.9].map(|x| point(x, 0.0));
    Path::arc(ahead(1.0)).sweep(&outline, Sides([0.0; 2]), points.iter(), 9.0, |point, travel| {
        travels.push(point.at.x);
        travel
    });
    assert_eq!(travels, [3.4, 1.4, 0.9]);
}

#[test]
fn a_box_that_is_touched_may_be_met_and_few_others_may() {
    let (mut random, mut answers) = (Rng::with_seed(9), [[0; 2]; 2]);
    let footprint = Footprint::new(Polygon::new(&BODY).unwrap());
    for _ in 0..1500 {
        let mut twist = || Twist::new(between(&mut random, 1.0), 0.2, between(&mut random, 1.5));
        let (path, outline) = (Path::ending_with(twist(), twist(), &footprint), &footprint.outline);
        let [x, y, long, wide] = [2.5, 2.5, 0.5, 0.3].map(|most| between(&mut random, most));
        let (centre, half) = (dvec2(x, y), dvec2(long, wide).abs());
        let grid = (0..25).map(|at| dvec2(f64::from(at % 5), f64::from(at / 5)) / 2.0 - 1.0);
        let touched = grid.map(|share| centre + half * share).any(|DVec2 { x, y }| {
            touch(&path, outline, Sides([0.0; 2]), point(x, y), 1e9).is_some()
        });
        answers[usize::from(touched)][usize::from(path.may_meet(outline)([centre, half]))] += 1;
    }
    let [[skipped, in_vain], [lost, found]] = answers;
    assert!(lost == 0 && in_vain < 60 && skipped.min(found) > 400, "{answers:?}");
}

#[test]
fn a_box_on_the_lanes_edge_or_around_the_centre_of_the_turn_may_be_met() {
    let outline = Polygon::new(&BODY).unwrap();
    assert!(Path::arc(ahead(1.0)).may_meet(&outline)([dvec2(1.4, 0.3), DVec2::ZERO]));
    assert!(Path::arc(Twist::new(2.0, 0.0, 1.0)).may_meet(&outline)([dvec2(0.0, 2.0); 2]));
}
