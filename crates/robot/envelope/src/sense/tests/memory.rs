//! What is remembered of obstacles and of clear space, and when it is forgotten.

use glam::{DVec2, dvec2};

use super::*;
use crate::sense::Kind;
use crate::sense::keyframes::Keyframes;
use crate::sense::memory::Memory;
use crate::sense::returns::RIM;
use crate::tests::near;

/// The robot this far along a straight line, which is along neither of the track's axes.
fn pose(x: f64) -> DAffine2 {
    DAffine2::from_angle_translation(0.7, dvec2(3.01, -2.0))
        * DAffine2::from_translation(DVec2::X * x)
}

/// The place on the track of what is this far ahead of the sensor at the line's start.
fn place(ahead: f32) -> DVec2 {
    pose(0.0).transform_point2((SENSOR + Vec2::X * ahead).as_dvec2())
}

/// Three sweeps from the line's start, with one thing 4.05 m ahead.
fn earlier(height: f32) -> [Sweep; 3] {
    [10.0, 9.9, 9.8].map(|seconds| seen(seconds, pose(0.0), &[[4.05, 0.0, height]]))
}

fn remembering(height: f32) -> Memory {
    let mut memory = Memory::default();
    memory.take(&settings(), &earlier(height), 0);
    memory
}

/// Looks for all that is remembered, and says whether any is left.
fn keeps(memory: &mut Memory, settings: &Settings, mut sweep: Sweep) -> bool {
    memory.points.iter().for_each(|point| point.matters.set(true));
    memory.update(settings, &mut sweep, &[], 0);
    !memory.points.is_empty()
}

#[test]
fn an_obstacle_that_drops_out_of_view_is_remembered_where_it_was() {
    let after = |earlier: &[Sweep]| {
        let mut memory = Memory::default();
        memory.update(&settings(), &mut seen(10.1, pose(1.0), &[]), earlier, 2);
        memory.points
    };
    let [point] = &after(&earlier(0.3))[..] else { panic!("one point") };
    near(point.at, place(4.05));
    assert_eq!((point.kind, point.lidar, point.seen), (Kind::Solid, 2, at(10.0)));
    // Not rain, nor what the first sweeps cannot tell from it.
    let mut rain = earlier(0.3);
    rain[2] = seen(9.8, pose(0.0), &[]);
    assert!(after(&rain).is_empty() && after(&earlier(0.3)[..2]).is_empty());
}

#[test]
fn it_is_gone_once_a_low_enough_ray_or_the_bare_ground_is_seen_at_its_place() {
    for (height, cells, bare, remembered) in [
        (0.3, [30, 31], 0, false),
        (0.3, [31, 99], 0, true),
        (0.2, [30, 31], 0, true),
        (0.2, [0, 0], 1 << 15, false),
        (0.2, [0, 0], !(1 << 15), true),
        (RIM, [0, 0], 1 << 15, true),
    ] {
        let new = || {
            let mut sweep = seen(10.1, pose(1.0), &[]);
            clear_ahead(&mut sweep, cells);
            sweep.view.bare = (0..128).map(|sector| if sector == 64 { bare } else { 0 }).collect();
            sweep
        };
        let mut memory = Memory::default();
        memory.update(&settings(), &mut new(), &earlier(height), 0);
        assert_eq!(!memory.points.is_empty(), remembered, "{height}, {cells:?}");
        assert_eq!(keeps(&mut remembering(height), &settings(), new()), remembered);
    }
}

#[test]
fn a_return_at_a_known_obstacles_place_takes_over_from_it() {
    let again = || seen(10.1, pose(1.0), &[[3.05, 0.0, 0.3]]);
    for (familiar, kind, expected) in [
        (false, None, false),
        (false, Some(Kind::Lone), false),
        (false, Some(Kind::Solid), true),
        (true, None, true),
    ] {
        let (mut earlier, mut new, mut memory) = (earlier(0.3), again(), Memory::default());
        let spot = &mut earlier[0].returns.spots[0];
        (spot.familiar, spot.kind) = (familiar, kind.into());
        memory.update(&settings(), &mut new, &earlier, 0);
        assert_eq!((new.returns.spots[0].familiar, memory.points.len()), (expected, 0));
    }
    assert!(!keeps(&mut remembering(0.3), &settings(), again()));
}

/// Whether a point is found to have gone in this round.
fn is_looked_for(round: usize, matters: bool) -> bool {
    let (mut memory, mut new) = (remembering(0.3), Sweep { round, ..seen(11.0, pose(0.0), &[]) });
    clear_ahead(&mut new, [0, 128]);
    memory.points[0].matters.set(matters);
    memory.update(&settings(), &mut new, &[], 0);
    memory.points.is_empty()
}

#[test]
fn a_point_in_no_paths_way_is_looked_for_in_every_eighth_sweep() {
    let rounds: Vec<_> = (0..16).filter(|&round| is_looked_for(round, false)).collect();
    assert_eq!(rounds, [rounds[0], rounds[0] + 8]);
    assert!((0..8).all(|round| is_looked_for(round, true)));
}

#[test]
fn it_is_kept_for_the_memorys_length_after_the_robot_last_came_nearer() {
    for (second, until) in [(1.045, 31.0), (0.5, 31.0), (1.055, 32.0)] {
        let mut memory = remembering(0.3);
        for (seconds, x) in [(11.0, 1.0), (12.0, second), (until, second)] {
            assert!(keeps(&mut memory, &settings(), seen(seconds, pose(x), &[])), "{second}");
        }
        assert!(!keeps(&mut memory, &settings(), seen(until + 0.01, pose(second), &[])));
    }
}

#[test]
fn it_is_dropped_when_it_is_far_behind_or_well_under_the_robot() {
    let mut settings = settings();
    settings.set_footprint(rectangle([-0.5, -1.0], [0.575, 1.0]));
    // The front reaches it after 4 m.
    for (x, leaves, kept) in [
        (17.8, 0.0, true),
        (17.9, 0.0, false),
        (4.09, 0.0, true),
        (4.11, 0.0, false),
        (4.29, 0.2, true),
        (4.31, 0.2, false),
    ] {
        settings.terrain.leaves = leaves;
        assert_eq!(keeps(&mut remembering(0.3), &settings, seen(11.0, pose(x), &[])), kept, "{x}");
    }
}

#[test]
fn what_is_near_a_point_that_stopped_the_robot_never_expires() {
    let lasts = |mut memory: Memory| {
        [11.0, 99.0].map(|seconds| keeps(&mut memory, &settings(), seen(seconds, pose(0.0), &[])))
            [1]
    };
    for (held, released, expected) in
        [(3.06, false, true), (3.04, false, false), (3.06, true, false)]
    {
        let mut before = Memory::default();
        before.hold(place(held));
        if released {
            before.release();
        }
        before.take(&settings(), &earlier(0.3), 0);
        let mut after = remembering(0.3);
        after.hold(place(held));
        after.release();
        assert_eq!([lasts(before), lasts(after)], [expected, held > 3.05], "{held}");
    }
}

#[test]
fn beyond_fifty_thousand_points_some_that_never_stopped_the_robot_go() {
    let (mut memory, mut held) = (remembering(0.3), remembering(0.3));
    held.hold(place(4.05));
    let round = (0..8).find(|&round| !is_looked_for(round, false)).unwrap();
    memory.points.resize(50_001, memory.points[0].clone());
    held.points[0].lidar = 1;
    memory.points.extend(vec![held.points[0].clone(); 2]);
    memory.points[49_990..].iter().for_each(|point| point.matters.set(true));
    memory.update(&settings(), &mut Sweep { round, ..seen(11.0, pose(0.0), &[]) }, &[], 0);
    assert_eq!(memory.points.len(), 50_000);
    assert_eq!(memory.points[49_990..].iter().filter(|point| point.lidar == 1).count(), 2);
}

/// Which of the views from these poses, one a second, are kept from a time on.
fn keyframes(poses: &[DAffine2], since: f64) -> Vec<usize> {
    let (mut keyframes, mut sweep, settings) = (Keyframes::default(), Sweep::default(), settings());
    for (second, &pose) in poses.iter().enumerate() {
        (sweep.time, sweep.view.pose) = (at(second as f64), pose);
        keyframes.offer(&settings, &sweep);
    }
    let index = |view: &View| poses.iter().position(|&pose| pose == view.pose).unwrap();
    keyframes.since(at(since)).map(index).collect()
}

#[test]
fn views_are_kept_at_most_fifteen_centimetres_of_the_outlines_travel_apart() {
    let steps = || (0..9).map(|step| 0.04 * f64::from(step));
    let driving: Vec<_> = steps().map(pose).collect();
    let turning: Vec<_> =
        steps().map(|travel| pose(0.0) * DAffine2::from_angle(travel / 0.5)).collect();
    assert_eq!(keyframes(&driving, 0.0), [8, 6, 3, 0]);
    assert_eq!(keyframes(&turning, 3.0), [8, 6, 3]);
    assert_eq!(keyframes(&[0.0, 0.14, -0.14].map(pose), 0.0), [2, 1, 0]);
    let long: Vec<_> = (0..70).map(|step| pose(step.into())).collect();
    assert_eq!(keyframes(&long, 0.0), Vec::from_iter((6..70).rev()));
}
