//! Rain, leaves and obstacles, on both sides of each limit.

use glam::dvec2;

use super::*;
use crate::sense::Kind::{self, Leaf, Lone, Rim, Solid};
use crate::sense::confirm::kind;
use crate::sense::returns::RIM;

type Points<'a> = &'a [[f32; 3]];

/// The sweeps of a robot at rest, the newest first.
fn sweeps(returns: &[Points], is_cloud: bool) -> Vec<Sweep> {
    let sweep = |(age, returns): (usize, &Points)| {
        let mut sweep = seen(10.0 - 0.1 * age as f64, DAffine2::IDENTITY, returns);
        sweep.view.layout.binned = is_cloud;
        sweep
    };
    returns.iter().enumerate().map(sweep).collect()
}

/// The kind of one of the newest sweep's returns.
fn kind_of(settings: &Settings, sweeps: &[Sweep], index: usize) -> Kind {
    let returns = &sweeps[0].returns;
    kind(settings, sweeps, &returns.spots[returns.owners[index] as usize])
}

#[test]
fn returns_with_company_are_an_obstacle_at_once() {
    let row = |ys: &[f32]| ys.iter().map(|&y| [4.0, y, 0.3]).collect::<Vec<_>>();
    let pole = |x, zs: &[f32]| zs.iter().map(|&z| [x, 0.0, z]).collect::<Vec<_>>();
    let poles = |x, other| [pole(x, &[0.2, 0.6]), pole(other, &[0.2, 0.6])].concat();
    for (points, index, expected) in [
        (pole(4.0, &[0.2, 0.4, 0.6, 0.8]), 0, Solid),
        (pole(4.0, &[0.2, 0.4, 0.6]), 0, Lone),
        (pole(4.0, &[RIM]), 0, Rim),
        (row(&[0.0, 0.095, 0.19]), 0, Solid),
        (row(&[0.0, 0.095, 0.19]), 1, Solid),
        (row(&[0.0, 0.095, 0.19]), 2, Solid),
        (row(&[0.0, 0.105, 0.21]), 1, Lone),
        (row(&[0.0, 0.095]), 0, Lone),
        (row(&[0.0, 0.095]), 1, Lone),
        (row(&[0.0, 0.095, 0.5, 0.9, 0.995]), 2, Lone),
        // At 1 m from the sensor they must be within 0.06 m.
        (pole(1.0, &[0.2, 0.255, 0.31]), 0, Solid),
        (pole(1.0, &[0.2, 0.265, 0.33]), 0, Lone),
        (poles(1.0, 1.055), 0, Solid),
        (poles(1.0, 1.065), 0, Lone),
    ] {
        assert_eq!(
            kind_of(&settings(), &sweeps(&[&points, &[]], false), index),
            expected,
            "{points:?}"
        );
    }
}

#[test]
fn a_lone_return_must_be_in_each_of_the_last_sweeps_or_have_been_an_obstacle() {
    let (one, none): (Points, Points) = (&[[4.0, 0.0, 0.3]], &[]);
    for (returns, expected) in [
        ([one, one, one, none], Solid),
        ([one, one, none, one], Lone),
        ([one, none, one, one], Lone),
    ] {
        assert_eq!(kind_of(&settings(), &sweeps(&returns, false), 0), expected, "{returns:?}");
    }
    let mut sweeps = sweeps(&[one, none], false);
    sweeps[0].returns.spots[0].familiar = true;
    assert_eq!(kind_of(&settings(), &sweeps, 0), Solid);
}

#[test]
fn it_may_stand_on_the_ground_or_move_with_the_robot_but_not_both() {
    let poses = [0.0, 1.0, 2.0]
        .map(|age| DAffine2::from_angle_translation(0.5 - 0.2 * age, dvec2(3.0 - age, 1.0)));
    let own = SENSOR + vec2(4.0, 0.0);
    let standing =
        |age: usize| (poses[age].inverse() * poses[0]).as_affine2().transform_point2(own);
    for (places, expected) in [
        ([own, standing(1), standing(2)], Solid),
        ([own; 3], Solid),
        ([own, standing(1), own], Lone),
    ] {
        let sweep =
            |age: usize| seen(0.0, poses[age], &[(places[age] - SENSOR).extend(0.3).into()]);
        assert_eq!(kind_of(&settings(), &[0, 1, 2].map(sweep), 0), expected, "{places:?}");
    }
}

#[test]
fn it_may_wander_by_the_sensors_errors_and_by_how_fast_things_come() {
    // The beams' step, the obstacle speed, the returns before, and the most along, across and up.
    for (step, speed, count, limits) in [
        (0.003, 0.0, 1, [0.075, 0.035, 0.06]),
        (-0.02, 0.0, 1, [0.075, 0.095, 0.06]),
        (0.003, 1.5, 1, [0.225, 0.185, 0.06]),
        (0.003, 0.0, 2, [0.075, 0.06, 0.06]),
    ] {
        let mut settings = settings();
        settings.law.obstacle_speed = speed;
        for (axis, sign) in [(0, 1.0), (1, -1.0), (2, 1.0), (2, -1.0)] {
            for (spare, expected) in [(-0.001, Solid), (0.001, Lone)] {
                let mut before = [4.0, 0.0, 0.3];
                before[axis] += sign * (limits[axis] + spare);
                let mut sweeps = sweeps(&[&[[4.0, 0.0, 0.3]], &[before].repeat(count)], false);
                sweeps[0].view.layout.step = step;
                assert_eq!(kind_of(&settings, &sweeps, 0), expected, "{limits:?}: {before:?}");
            }
        }
    }
}

#[test]
fn in_rain_a_single_return_near_a_clouds_sensor_is_never_enough() {
    let drops: Points = &[[0.0, 1.0, 0.5], [0.0, -1.0, 0.5], [-1.0, 0.0, 0.5], [-2.0, 0.0, 0.5]];
    let judge = |is_cloud, new: &[Points], old: &[Points]| {
        kind_of(&settings(), &sweeps(&[&new.concat(), &old.concat()], is_cloud), 0)
    };
    let (single, far): (Points, Points) = (&[[2.75, 0.0, 0.3]], &[[2.85, 0.0, 0.3]]);
    assert_eq!(judge(true, &[single, &drops[..1]], &[single, &drops[1..]]), Lone);
    assert_eq!(judge(true, &[single, drops], &[single]), Lone);
    assert_eq!(judge(false, &[single, drops], &[single]), Solid);
    assert_eq!(judge(true, &[far, drops], &[far]), Solid);

    let pairs: [Points; 2] = [&[[2.75, 0.0, 0.6]], &[[2.75, 0.05, 0.6]]];
    for other in pairs {
        assert_eq!(judge(true, &[single, other, drops], &[single, other]), Solid);
        assert_eq!(judge(true, &[single, other, drops], &[single]), Lone);
        assert_eq!(judge(true, &[single, drops], &[single, other]), Lone);
    }

    // Three drops are no rain, and these are no fourth.
    let others: [Points; 4] =
        [&[], &[[0.0, 3.0, 0.5]], &[[0.0, 2.0, RIM]], &[[0.0, 2.0, 0.3], [0.0, 2.0, 0.7]]];
    for other in others {
        assert_eq!(judge(true, &[single, &drops[1..], other], &[single]), Solid, "{other:?}");
    }
    assert_eq!(judge(true, &[single, drops], &[single, &drops[..1]]), Solid);
}

fn leafy(confirm_scans: usize) -> Settings {
    let mut settings = settings();
    (settings.terrain.leaves, settings.terrain.confirm_scans) = (0.1, confirm_scans);
    settings
}

#[test]
fn in_a_cloud_all_but_an_unbroken_column_from_near_the_ground_is_leaves() {
    // At 2 m a column has gaps of up to 0.11 m. It is 0.15 m tall and starts by 0.4 m.
    for (heights, expected) in [
        ([0.205, 0.305, 0.365], Solid),
        ([0.205, 0.305, 0.345], Leaf),
        ([0.205, 0.325, 0.385], Leaf),
        ([0.385, 0.485, 0.545], Solid),
        ([0.425, 0.525, 0.585], Leaf),
    ] {
        let points = heights.map(|height| [2.0, 0.0, height]);
        assert_eq!(kind_of(&leafy(1), &sweeps(&[&points], true), 0), expected, "{heights:?}");
        assert_eq!(kind_of(&leafy(1), &sweeps(&[&points], false), 0), Solid);
        assert_eq!(kind_of(&settings(), &sweeps(&[&points], true), 0), Solid);
    }
    // The next spot adds to it if it is within an object's width, and is no rim.
    for (next, expected) in
        [([2.0, 0.065, 0.005], Solid), ([2.0, 0.073, 0.005], Leaf), ([2.0, 0.05, RIM], Leaf)]
    {
        let points = [[2.0, 0.0, 0.105], [2.0, 0.0, 0.165], next];
        assert_eq!(kind_of(&leafy(1), &sweeps(&[&points], true), 0), expected, "{next:?}");
    }
    // Two spots at the same heights are as much of a column as one.
    let both = [0.0, 0.05].map(|y| [0.205, 0.305, 0.365].map(|height| [2.0, y, height]));
    assert_eq!(kind_of(&leafy(1), &sweeps(&[both.as_flattened()], true), 0), Solid);
}

#[test]
fn what_rays_get_well_past_is_a_leaf() {
    // They must get past by one and a half widths and a cell: to 2.205 m.
    for (cells, expected) in [([19, 23], Leaf), ([19, 22], Solid)] {
        let mut sweeps = sweeps(&[&[[2.0, 0.0, 0.3]]], false);
        clear_ahead(&mut sweeps[0], cells);
        assert_eq!(kind_of(&leafy(1), &sweeps, 0), expected);
    }
}

#[test]
fn a_column_is_leaves_if_only_leaves_were_there_in_the_sweep_before() {
    let column = [0.205, 0.265, 0.305, 0.365].map(|height| [2.0, 0.0, height]);
    for (before, expected) in [(&column[..1], Leaf), (&column, Solid), (&[], Solid)] {
        assert_eq!(
            kind_of(&leafy(2), &sweeps(&[&column, before], true), 0),
            expected,
            "{before:?}"
        );
    }
}
