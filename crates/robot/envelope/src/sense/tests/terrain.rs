//! The ground under profiles that are worked out by hand. A ring is 0.2 m wide, so the ground rises
//! 0.04 m in each at most. Ring 10 is at 2.1 m, where a step is 0.1303 m with the cell's slope.

use super::*;
use crate::sense::terrain::{Limits, Terrain};
use crate::tests::near;

const LIMITS: Limits =
    Limits { grade: 0.2, step: 0.1, sensor: 0.8, lift: 0.0, reach: REACH, leafy: false };

/// Returns by their sector, ring and height. The last ring's are 2 m beyond the reach.
fn survey(limits: &Limits, points: &[(u32, u32, f32)]) -> Terrain {
    let places: Vec<_> =
        points.iter().map(|(sector, ring, _)| 5 << 16 | (sector * 64 + ring)).collect();
    let heights: Vec<_> = points.iter().map(|point| point.2).collect();
    let distance = |ring| if ring == 63 { REACH + 2.0 } else { 0.2 * ring as f32 + 0.1 };
    let distances: Vec<_> = points.iter().map(|point| distance(point.1)).collect();
    let mut terrain = Terrain::default();
    terrain.survey(limits, &places, &heights, &distances);
    terrain
}

/// The heights of the returns in some rings.
type Profile<'a> = &'a [(u32, &'a [f32])];

/// Each profile's ground, the distance to its rim and its steepest ray. Each is laid into seven
/// sectors, so that the middle one feels no other.
fn follow<const N: usize>(limits: &Limits, profiles: [Profile; N]) -> [([f32; 64], f32, f32); N] {
    let mut points = Vec::new();
    for (first, profile) in (0..).step_by(8).zip(profiles) {
        for (sector, &(ring, heights)) in
            (first..first + 7).flat_map(|at| [at].repeat(9).into_iter().zip(profile))
        {
            points.extend(heights.iter().map(|&height| (sector, ring, height)));
        }
    }
    let terrain = survey(limits, &points);
    let rims: Vec<_> = terrain.rims().collect();
    assert!(!rims.contains(&Vec2::ZERO));
    std::array::from_fn(|index| {
        let sector = 8 * index + 3;
        let edge = polar(sector as f32 / 128.0 * TAU - PI, 1.0);
        let rim = rims.iter().find(|rim| rim.normalize().distance(edge) < 1e-3);
        (
            std::array::from_fn(|ring| terrain.ground((sector * 64 + ring) as u16)),
            rim.map_or(0.0, |rim| rim.length()),
            terrain.steepest().nth(sector).unwrap(),
        )
    })
}

#[track_caller]
fn assert_ground<const N: usize>(limits: &Limits, cases: [(Profile, &[(usize, f32)]); N]) {
    for ((ground, ..), (profile, expected)) in
        follow(limits, cases.map(|case| case.0)).iter().zip(cases)
    {
        for &(ring, height) in expected {
            assert!((ground[ring] - height).abs() < 1e-4, "{profile:?}, ring {ring}: {ground:?}");
        }
    }
}

#[track_caller]
fn assert_rims<const N: usize>(limits: &Limits, cases: [(Profile, f32); N]) {
    for ((_, rim, _), (profile, expected)) in
        follow(limits, cases.map(|case| case.0)).iter().zip(cases)
    {
        assert!((rim - expected).abs() < 1e-4, "{profile:?}: {rim}");
    }
}

#[test]
fn the_ground_is_as_high_as_the_returns_and_the_grade_allow() {
    assert_ground(
        &LIMITS,
        [
            (&[], &[(0, 0.04), (62, 2.52), (63, 0.0)]),
            // One return only bounds it, and two are a surface that it runs straight to.
            (&[(10, &[0.0])], &[(0, 0.04), (4, 0.2), (7, 0.12), (10, 0.0), (12, 0.08), (63, 0.0)]),
            (
                &[(10, &[0.105, 0.3])],
                &[(0, 0.005), (5, 0.055), (10, 0.105), (12, 0.185), (63, 0.63)],
            ),
            (
                &[(10, &[0.105; 2]), (20, &[0.41; 2])],
                &[(9, 0.095), (11, 0.1355), (19, 0.3795), (63, 1.26)],
            ),
            (&[(10, &[0.105; 2]), (20, &[-0.205; 2])], &[(10, 0.105), (11, 0.074), (63, -0.63)]),
            // A surface up to a step above the highest ground is still a footing.
            (&[(5, &[0.0; 2]), (10, &[0.325; 2])], &[(10, 0.2), (63, 1.2)]),
            (&[(5, &[0.0; 2]), (10, &[0.335; 2])], &[(10, 0.2), (63, 0.0)]),
            // A return beyond the reach is raised by the grade, and is no guide to what lies beyond.
            (&[(63, &[0.0])], &[(62, 0.44), (63, 0.0)]),
            (&[(10, &[0.105; 2]), (63, &[-0.295; 2])], &[(62, 0.105), (63, 0.63)]),
            // A hole does not pull it down.
            (&[(5, &[0.0; 2]), (10, &[-0.5; 2])], &[(5, 0.0), (10, 0.2)]),
        ],
    );
}

#[test]
fn what_is_level_with_the_sensor_is_ground_only_if_ground_leads_up_to_it() {
    assert_ground(
        &LIMITS,
        [
            (&[(25, &[0.775])], &[(25, 0.775)]),
            (&[(25, &[0.785])], &[(25, 0.0)]),
            (&[(0, &[0.9])], &[(0, 0.0)]),
            (&[(18, &[0.6; 2]), (25, &[0.785])], &[(25, 0.785)]),
            (&[(17, &[0.6; 2]), (25, &[0.785])], &[(25, 0.6)]),
            // A lower ray got past this one.
            (&[(25, &[0.785]), (40, &[0.7])], &[(25, 1.04)]),
        ],
    );
    assert_ground(
        &Limits { sensor: 0.05, ..LIMITS },
        [(&[(5, &[0.09])], &[(5, 0.09)]), (&[(5, &[0.1])], &[(5, 0.0)])],
    );
}

#[test]
fn a_return_lower_than_the_grade_and_a_step_allow_is_in_a_hole() {
    let (one, two): (&[f32], &[f32]) = (&[0.0; 2], &[0.2; 2]);
    assert_rims(
        &LIMITS,
        [
            (&[(5, one), (10, &[-0.325])], 0.0),
            (&[(5, one), (10, &[-0.335])], 1.1),
            (&[(5, one), (10, &[-0.4]), (11, one), (12, &[-0.9])], 1.1),
            // With no ground before it, the rim is where the ray passes ground level.
            (&[(10, &[-0.545])], 0.0),
            (&[(10, &[-0.6])], 1.2),
            // Each footing proves a climb of 0.06 m at most.
            (&[(5, two), (10, &[-0.265])], 0.0),
            (&[(5, two), (10, &[-0.275])], 1.1),
            (&[(5, two), (6, two), (10, &[-0.165])], 0.0),
            (&[(5, two), (6, two), (10, &[-0.175])], 1.3),
        ],
    );
    assert_rims(
        &Limits { leafy: true, ..LIMITS },
        [
            (&[(5, two), (6, two), (10, &[-0.285])], 0.0),
            (&[(5, two), (6, two), (10, &[-0.295])], 1.3),
        ],
    );
}

#[test]
fn a_wall_from_a_dip_up_to_the_level_before_it_is_a_ditch() {
    let before = (5, &[0.05; 2][..]);
    assert_rims(
        &LIMITS,
        [
            (&[before, (10, &[-0.15, -0.025])], 0.0),
            (&[before, (10, &[-0.15, -0.015])], 1.1),
            (&[before, (10, &[-0.15, 0.175])], 1.1),
            (&[before, (10, &[-0.15, 0.185])], 0.0),
            (&[before, (10, &[-0.085, 0.15])], 1.1),
            (&[before, (10, &[-0.075, 0.15])], 0.0),
            (&[(10, &[-0.2, 0.0])], 0.0),
            (&[before, (10, &[-0.1, 0.02])], 0.0),
        ],
    );
}

#[test]
fn a_rim_needs_one_at_about_the_same_distance_in_the_next_sector() {
    let hole = |sector, ring| [(sector, ring, 0.0), (sector, ring, 0.0), (sector, 30, -2.0)];
    let holes = [(127, 10), (0, 14), (20, 10), (21, 15), (40, 10), (41, 16), (60, 10), (62, 10)];
    let terrain = survey(&LIMITS, holes.map(|(sector, ring)| hole(sector, ring)).as_flattened());
    let expected = [(0.0, 2.9), (1.0, 2.9), (21.0, 3.1), (22.0, 3.1), (127.0, 2.1), (128.0, 2.1)];
    assert_eq!(terrain.rims().count(), expected.len());
    for (rim, (edge, distance)) in terrain.rims().zip(expected) {
        near(rim, polar(edge / 128.0 * TAU - PI, distance));
    }
}

#[test]
fn the_steepest_ray_is_one_that_ends_on_a_surface() {
    let profiles: [Profile; 3] =
        [&[(5, &[0.0]), (10, &[0.17, 0.5]), (20, &[0.0; 2])], &[(10, &[0.9; 2])], &[]];
    for ((.., steepest), expected) in follow(&LIMITS, profiles).into_iter().zip([0.3, 0.0, 0.0]) {
        near(steepest, expected);
    }
}

#[test]
fn rays_that_start_above_the_sensors_frame_fall_from_there() {
    let [(_, rim, steepest)] = follow(&Limits { lift: 0.4, ..LIMITS }, [&[(10, &[-0.6; 2])]]);
    near([rim, steepest].map(f64::from), [1.4, 1.8 / 2.1]);
}

#[test]
fn ground_bounds_the_ground_in_three_sectors_to_each_side() {
    let terrain = survey(&LIMITS, &[(1, 10, 0.0)]);
    let rise = 0.2 * 2.1 * TAU / 128.0;
    for (sector, height) in
        [(1, 0.0), (2, rise), (4, 3.0 * rise), (5, 0.44), (126, 3.0 * rise), (125, 0.44)]
    {
        near(terrain.ground(sector * 64 + 10), height);
    }
}

#[test]
fn ground_is_bare_where_a_surface_has_nothing_above_a_step() {
    let rings: Profile = &[(3, &[0.05; 3]), (4, &[0.05]), (5, &[0.05, 0.14]), (6, &[0.05, 0.16])];
    let points = rings.iter().flat_map(|&(ring, all)| all.iter().map(move |&one| (2, ring, one)));
    let mut bare = Vec::new();
    survey(&LIMITS, &points.chain([(2, 63, -0.4); 2]).collect::<Vec<_>>()).bare(0.1, &mut bare);
    assert_eq!((bare.len(), &bare[..4]), (128, &[0, 0, 1 << 3 | 1 << 5, 0][..]));
}

#[test]
fn each_return_is_counted_once() {
    let points: Vec<_> = (0..15).map(|index| (8 * index, 10, -0.05)).collect();
    let terrain = survey(&LIMITS, &points);
    assert!((0..15).all(|index| terrain.ground(8 * index * 64 + 10) == -0.05));
    assert!(terrain.steepest().all(|fall| fall == 0.0));
}
