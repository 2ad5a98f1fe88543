//! Which paths a fan has and has not, worked out by hand. `oracle` tests that they are enough.

use std::f64::consts::PI;

use glam::{DAffine2, DVec2, dvec2, dvec3};
use safety_base::Twist;

use crate::geometry::fan::{Braking, Fan};
use crate::geometry::path::{Obstacle, Path, Sides, advance};
use crate::tests::{ahead, near, settings};

const AHEAD: Twist = Twist::new(1.0, 0.0, 0.0);

fn left(turn: f64) -> Twist {
    Twist::new(1.0, 0.0, turn)
}

fn unit(twist: Twist) -> Twist {
    twist * settings().footprint.speed(twist).recip()
}

fn fan(twists: &[Twist], horizon: f64, braking: Option<Braking>) -> Fan {
    let mut fan = Fan::default();
    fan.build(&settings().footprint, twists[0], twists[1..].iter().copied(), horizon, braking);
    fan
}

fn arcs(fan: &Fan) -> Vec<Twist> {
    fan.distinct_arcs(0.0).map(|(twist, _)| twist).collect()
}

/// How far apart two arcs end after 2 m, for a robot with a radius of 0.5 m.
fn apart(a: Twist, b: Twist) -> f64 {
    dvec3(2.0 * (a.x - b.x), 2.0 * (a.y - b.y), 3.0 * (a.turn - b.turn)).length()
}

fn has(fan: &Fan, twist: Twist) -> bool {
    arcs(fan).into_iter().any(|arc| apart(arc, unit(twist)) < 1e-9)
}

/// Points straight ahead, by their gaps and how far they may have come.
fn first(fan: &Fan, path: Path, points: &[(f64, f32)], within: f64) -> Option<f64> {
    let point = |&(gap, approach): &(f64, f32)| Obstacle {
        at: dvec2(0.4 + gap, 0.0),
        direct: gap as f32,
        approach,
        ..Obstacle::default()
    };
    let (points, outline): (Vec<_>, _) =
        (points.iter().map(point).collect(), settings().footprint.outline);
    fan.first_touch(&path, &outline, Sides([0.0; 2]), &points, 0.2, within)
        .map(|(_, travel)| travel)
}

/// The share of a long way round that counts.
fn shortcut(fan: &Fan) -> f64 {
    first(fan, Path { head_start: 9.0, ..Path::arc(AHEAD) }, &[(1.0, 0.0)], 99.0).unwrap() / 10.0
}

#[test]
fn an_arc_that_ends_within_four_millimetres_only_widens_the_margin() {
    let same = fan(&[ahead(1.5), left(0.00125)], 2.0, None);
    assert_eq!(same.paths.len(), 1);
    near(same.paths[0].twist, AHEAD);
    near(same.stray, apart(AHEAD, unit(left(0.00125))));
    let other = fan(&[ahead(1.5), left(0.00135)], 2.0, None);
    assert_eq!((other.paths.len(), other.stray), (2, 0.0));
}

#[test]
fn the_arcs_between_two_end_at_most_ten_centimetres_apart() {
    // The ends are 0.58 m apart, so the way is halved three times.
    let fan = fan(&[AHEAD, left(0.06), left(0.2)], 2.0, None);
    let mut arcs = arcs(&fan);
    arcs.sort_by(|a, b| a.turn.total_cmp(&b.turn));
    assert_eq!(arcs.len(), 9);
    near(arcs[8], unit(left(0.2)));
    for pair in arcs.windows(2) {
        near(pair[1], unit(pair[1]));
        assert!((0.07..0.075).contains(&apart(pair[0], pair[1])), "{pair:?}");
    }
    assert!(fan.stray < 1e-4, "{}", fan.stray);

    let distinct: Vec<_> = fan.distinct_arcs(0.1).collect();
    assert_eq!((distinct.len(), distinct[0]), (8, (AHEAD, 0.0)));
    for &(arc, together) in &distinct[1..] {
        near(together, 2.0 * 0.1 / apart(arc, AHEAD));
    }
}

#[test]
fn no_arc_is_added_twice_or_on_the_way_through_rest() {
    let towards = |angle: f64| Twist::new(angle.cos(), angle.sin(), 0.0);
    for (twists, count) in [
        (&[AHEAD, left(0.2), left(-0.15)][..], 17),
        (&[left(0.1), left(0.2), left(-0.15)], 13),
        (&[AHEAD, Twist::new(-1.0, 0.0, 0.2)], 2),
        (&[AHEAD, towards(2.8)], 2),
        // Five halvings are the most.
        (&[AHEAD, towards(2.7)], 33),
    ] {
        assert_eq!(arcs(&fan(twists, 2.0, None)).len(), count, "{twists:?}");
    }
}

#[test]
fn what_six_widenings_do_not_reach_goes_into_the_margin() {
    let twist = |step| {
        let angle = 2.4 * f64::from(step);
        Twist::new(angle.cos(), angle.sin(), (1.7 * angle).sin())
    };
    let twists: Vec<_> = (0..12).map(twist).collect();
    let fan = fan(&twists, 2.0, None);
    let arcs = arcs(&fan);
    let gap = |&twist: &Twist| arcs.iter().map(|&arc| apart(arc, unit(twist))).fold(9.0, f64::min);
    let widest = twists.iter().map(gap).fold(0.0, f64::max);
    assert!(widest > 0.1 && fan.stray > widest - 0.05, "{widest}, {}", fan.stray);
}

#[test]
fn a_robot_that_slides_may_turn_either_way_on_either_slide() {
    for (y, turn) in [(0.2, 0.3), (0.0016, 0.3)] {
        let fan = fan(&[Twist::new(1.0, y, turn), Twist::new(1.0, -y, -turn)], 2.0, None);
        assert!(
            has(&fan, Twist::new(1.0, y, -turn)) && has(&fan, Twist::new(1.0, -y, turn)),
            "{y}"
        );
    }
}

#[test]
fn a_switch_is_followed_for_the_robots_own_length_in_steps_that_grow_with_the_swing() {
    for (turn, steps) in [(0.2, 3), (0.135, 3), (0.13, 2), (0.033, 2), (0.031, 0), (9.0, 6)] {
        let (a, b) = (unit(left(-turn / 2.0)), unit(left(turn / 2.0)));
        let fan = fan(&[a, b], 2.0, None);
        let switches = &fan.paths[arcs(&fan).len()..];
        assert_eq!(switches.len(), 2 * steps, "{turn}");
        for (index, path) in switches.iter().enumerate() {
            let (first, then) = if index < steps { (a, b) } else { (b, a) };
            let last = then * (0.5 * (index % steps + 1) as f64 / steps as f64);
            let pose = path.to_body.inverse() * advance(path.twist);
            assert!(pose.abs_diff_eq(advance(first) * advance(last), 1e-9), "{turn}: {index}");
        }
    }
}

#[test]
fn braking_may_straighten_the_arc_and_is_slower_then() {
    let braking = Some(Braking { speed: 1.6, time: 0.0 });
    for (twist, horizon, steps) in [
        (left(0.6), 2.0, 16),
        (left(0.6), 5.0, 32),
        (left(0.0012), 2.0, 0),
        (left(0.0014), 2.0, 1),
        (Twist::new(0.0, 0.0, 1.0), 2.0, 0),
    ] {
        let (fan, arc) = (fan(&[twist], horizon, braking), unit(twist));
        assert_eq!(fan.paths.len(), 1 + steps, "{twist:?}");
        for (step, path) in fan.paths[1..].iter().enumerate() {
            let straight = ahead(2.0 * arc.x - arc.x * arc.x);
            near(path.twist, unit(path.twist));
            near(
                path.twist * path.share,
                straight + (arc - straight) * (step as f64 / steps as f64),
            );
        }
    }
}

#[test]
fn straight_on_is_left_out_only_if_an_arc_ends_within_a_millimetre_of_it() {
    for (turn, added) in [(0.0003, false), (0.0004, true)] {
        let fan = fan(&[left(turn), left(0.3)], 2.0, Some(Braking { speed: 1.0, time: 0.0 }));
        assert_eq!(fan.paths.iter().any(|path| path.twist.turn == 0.0), added);
    }
}

#[test]
fn braking_may_go_on_turning_and_drift_inwards() {
    for (twist, speed, time, angle, steps, drifts) in [
        (left(0.6), 1.6, 0.8, 0.48, 5, true),
        (Twist::new(-1.0, 0.5, -0.6), 1.6, 0.8, -0.48, 5, true),
        (left(0.6), 0.25, 0.8, 0.48, 5, false),
        (left(-2.0), 4.0, 2.0, -PI, 12, true),
        (left(0.011), 1.6, 0.8, 0.0088, 1, false),
        (left(0.009), 1.6, 0.8, 0.0072, 0, false),
        (Twist::new(0.0, 0.0, 0.6), 1.6, 0.8, 0.48, 0, false),
    ] {
        let (fan, arc) = (fan(&[twist], 2.0, Some(Braking { speed, time })), unit(twist));
        let inwards = dvec2(arc.x, arc.y).perp() * angle * speed * time / 24.0;
        let mut paths = fan.paths.iter().filter(|path| path.grows_with_speed);
        for (DVec2 { x, y }, _) in
            [(DVec2::ZERO, steps > 0), (inwards, drifts)].into_iter().filter(|it| it.1)
        {
            let last = Twist::new(x, y, angle);
            for (step, path) in (1..=steps).zip(&mut paths) {
                let pose = path.to_body.inverse() * advance(path.twist);
                let end = advance(last * (f64::from(step) / f64::from(steps)));
                assert!(pose.abs_diff_eq(advance(arc) * end, 1e-9), "{twist:?}: {step}");
            }
            let at_once = paths.next().unwrap();
            near(at_once.twist, unit(last));
            near(at_once.twist * at_once.length, last);
        }
        assert!(paths.next().is_none(), "{twist:?}");
    }
}

#[test]
fn steering_saves_travel_by_how_wide_the_fan_opens() {
    let braking = Some(Braking { speed: 1.0, time: 0.5 });
    let (wide, slow) = ([left(0.3), left(-0.1)], [0.1, -0.1].map(|x| Twist::new(x, 0.0, 1.0)));
    let opening = unit(wide[0]).turn - unit(wide[1]).turn;
    for (twists, braking, saved) in [
        (&[left(0.3)][..], None, 0.0),
        (&wide, None, 0.4 * 0.5 * opening),
        (&wide, braking, 0.4 * opening),
        (&slow[..1], braking, 0.4 * unit(slow[0]).turn * 2.0 * unit(slow[0]).x),
        (&[Twist::new(0.8, 0.6, 0.0), Twist::new(0.96, 0.28, 0.0)], None, 0.4 * 0.32),
        (&[left(2.0), left(-2.0)], braking, 0.5),
    ] {
        near(shortcut(&fan(twists, 2.0, braking)), 1.0 - saved);
    }
}

#[test]
fn the_travel_that_counts_is_longer_on_a_slow_path_and_shorter_to_what_approaches() {
    let (plain, wide) = (fan(&[AHEAD], 2.0, None), fan(&[left(2.0), left(-2.0)], 2.0, None));
    let straight = Path::arc(AHEAD);
    let (slow, round) = (Path { share: 0.4, ..straight }, Path { head_start: 3.0, ..straight });
    for (fan, path, points, travel) in [
        (&plain, straight, &[(3.0, 0.0), (1.0, 0.0), (2.0, 0.0)][..], 1.0),
        (&plain, straight, &[(1.0, 0.0), (1.5, 0.75), (1.2, 0.25)], 0.75),
        (&plain, straight, &[(1.0, 1.5)], 0.0),
        (&plain, slow, &[(1.0, 0.0)], 0.2 + 0.8 / 0.4),
        (&plain, slow, &[(0.1, 0.0)], 0.1),
        (&wide, round, &[(1.0, 0.0)], 4.0 * shortcut(&wide)),
        // No steering beats the straight line.
        (&wide, straight, &[(1.0, 0.0)], 1.0),
    ] {
        near(first(fan, path, points, 9.0).unwrap(), travel);
        near(first(fan, path, points, travel + 1e-4).unwrap(), travel);
        assert_eq!(first(fan, path, points, travel - 1e-4), None);
    }
    // What only equals the travel found so far does not replace its cause.
    assert_eq!(first(&plain, straight, &[(1.0, 1.5)], 0.0), None);
}

#[test]
fn the_bounds_hold_each_path_with_its_bulge_and_no_more_than_the_horizon() {
    let check = |fan: &Fan, horizon, low: DVec2, high: DVec2| {
        let bounds = fan.bounds(&settings().footprint, 0.1, horizon);
        near(bounds[0], low - 0.6);
        near(bounds[1], high + 0.6);
    };
    check(&fan(&[ahead(-1.0)], 2.0, None), 2.0, dvec2(-2.0, 0.0), DVec2::ZERO);
    // A circle of 2 m, for 1.5 rad and for 4.
    let (circle, rate) = (fan(&[left(0.5)], 2.0, None), unit(left(0.5)).turn);
    let end = |angle: f64| 2.0 * dvec2(angle.sin(), 1.0 - angle.cos());
    let bulge = DVec2::splat(3.0 * 1.5 / 8.0);
    check(&circle, 1.5 / rate, -bulge, end(1.5) + bulge);
    check(&circle, 4.0 / rate, dvec2(end(4.0).x, 0.0) - 4.0, dvec2(0.0, end(4.0).y) + 4.0);

    let mut wide = fan(&[left(2.0), left(-2.0)], 2.0, None);
    let (to_body, stretch) = (DAffine2::from_translation(dvec2(0.0, 0.3)), shortcut(&wide).recip());
    for (speed, length, x) in
        [(0.2, 9.0, 0.4 * stretch), (0.2, 1.0, 0.2), (-1.0, 9.0, -2.0), (1.0, 9.0, 2.0)]
    {
        wide.paths = vec![Path { to_body, length, ..Path::arc(ahead(speed)) }];
        check(&wide, 2.0, dvec2(x.min(0.0), -0.3), dvec2(x.max(0.0), 0.0));
    }
}
