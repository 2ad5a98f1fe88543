//! Spots, against sorting each return into its square of the ground.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{DAffine2, DVec2, Vec2, dvec2, vec2};

use crate::sense::returns::Returns;
use crate::tests::between;

const SENSOR: Vec2 = vec2(0.3, -0.1);

/// Places on the ground, as a robot at `pose` sees them.
fn fill(returns: &mut Returns, pose: DAffine2, places: &[DVec2]) {
    returns.clear();
    for (index, &place) in places.iter().enumerate() {
        let height = (index * 7 % 11) as f32 / 10.0;
        returns.push(pose.inverse().transform_point2(place).as_vec2(), height, height - 0.33);
    }
    returns.index(pose, SENSOR);
}

fn square(place: DVec2) -> [i32; 2] {
    (place / 0.05).to_array().map(|at| at.floor() as i32)
}

/// Places well within their squares, on both sides of each axis, and 256 squares on from there.
fn scatter(random: &mut Rng, count: usize) -> Vec<DVec2> {
    let mut axis = || {
        let square = random.i32(-3..3) + [0, 0, 0, 256][random.usize(..4)];
        0.05 * (f64::from(square) + 0.5 + between(random, 0.45))
    };
    (0..count).map(|_| dvec2(axis(), axis())).collect()
}

fn poses() -> [DAffine2; 2] {
    [(0.7, 1.23, -0.87), (-2.0, -3.01, 2.04)]
        .map(|(angle, x, y)| DAffine2::from_angle_translation(angle, dvec2(x, y)))
}

#[test]
fn a_spot_sums_up_the_returns_in_one_square_of_the_ground() {
    let (mut random, mut returns) = (Rng::with_seed(1), Returns::default());
    for pose in poses() {
        let places = scatter(&mut random, 120);
        fill(&mut returns, pose, &places);
        returns.note_levels();
        let squares: Vec<_> = places.iter().map(|&place| square(place)).collect();
        assert_eq!(returns.spots.len(), BTreeSet::from_iter(&squares).len());
        for (index, &owner) in returns.owners.iter().enumerate() {
            let spot = &returns.spots[owner as usize];
            let mates: Vec<_> = (0..120).filter(|&mate| squares[mate] == squares[index]).collect();
            let heights = mates.iter().map(|&mate| returns.heights[mate]);
            let range = |mate: &&usize| returns.place(**mate as u32).distance(SENSOR).to_bits();
            let level = |&mate: &usize| ((returns.zs[mate] + 1.28) / 0.02) as u32 % 64;
            assert_eq!(spot.count as usize, mates.len());
            assert_eq!(Some(&(spot.nearest as usize)), mates.iter().min_by_key(range));
            assert_eq!(Some(spot.low), heights.clone().reduce(f32::min));
            assert_eq!(Some(spot.high), heights.reduce(f32::max));
            assert_eq!(spot.levels, mates.iter().fold(0, |bits, mate| bits | 1 << level(mate)));
        }
    }
}

#[test]
fn a_square_is_recognised_from_another_pose() {
    let mut random = Rng::with_seed(2);
    let [before, after] = [(); 2].map(|()| scatter(&mut random, 50));
    let (mut old, mut new) = (Returns::default(), Returns::default());
    fill(&mut old, poses()[0], &before);
    fill(&mut new, poses()[1], &after);
    let has = |places: &[DVec2], place| places.iter().any(|&other| square(other) == square(place));
    for spot in &old.spots {
        let expected = has(&after, before[spot.nearest as usize]);
        assert_eq!((new.has(spot.key), new.recognise(spot.key)), (expected, expected));
    }
    for spot in &new.spots {
        assert_eq!(spot.familiar, has(&before, after[spot.nearest as usize]));
    }
}

#[test]
fn the_spots_around_a_place_are_those_of_the_squares_within_the_radius() {
    let (mut random, mut returns) = (Rng::with_seed(3), Returns::default());
    let places = scatter(&mut random, 150);
    fill(&mut returns, poses()[0], &places);
    for (index, (radius, span)) in (0..30).zip([(0.0, 0), (0.05, 1), (0.07, 2)].repeat(10)) {
        let at = |index: u32| square(places[index as usize]);
        let is_near = |other: &[i32; 2]| (0..2).all(|i| (other[i] - at(index)[i]).abs() <= span);
        let expected: BTreeSet<_> = (0..150).map(at).filter(is_near).collect();
        let mut found: Vec<_> =
            returns.around(returns.place(index), radius).map(|spot| at(spot.nearest)).collect();
        found.sort();
        assert_eq!(found, Vec::from_iter(expected));
    }
}

#[test]
fn a_row_of_spots_along_either_axis_is_spread_evenly() {
    for along in [DVec2::X, DVec2::Y] {
        let row: Vec<_> = (0..8).map(|step| along * 0.05 * f64::from(step) + 1.02).collect();
        let mut returns = Returns::default();
        fill(&mut returns, poses()[0], &row);
        let rounds: BTreeSet<_> = returns.spots.iter().map(|spot| spot.key.spread() % 8).collect();
        assert_eq!(rounds.len(), 8);
    }
}
