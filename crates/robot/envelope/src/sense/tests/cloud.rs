//! Clouds, against the exact pose of each point and ground that is laid out by hand.

use glam::{EulerRot, Quat, vec3};
use safety_base::Header;
use safety_wire::Cloud;

use super::*;
use crate::sense::cloud::CloudReader;
use crate::sense::returns::RIM;
use crate::tests::near;

fn timed(bench: &Bench, points: &[[f32; 4]]) -> (Sweep, usize) {
    let (cloud, mut sweep) = (Cloud::timed(Header::default(), points), Sweep::default());
    let returns = CloudReader::default().read(&bench.context(), &cloud, &mut sweep);
    (sweep, returns)
}

/// Points by their place among the terrain's sectors, their distance and their height.
fn read(bench: &Bench, points: &[[f32; 3]]) -> Sweep {
    let point = |&[sector, distance, height]: &[f32; 3]| {
        let Vec2 { x, y } = polar(sector / 128.0 * TAU - PI, distance);
        [x, y, height - bench.mount.translation.z, 0.0]
    };
    timed(bench, &points.iter().map(point).collect::<Vec<_>>()).0
}

#[test]
fn each_point_is_placed_from_where_the_robot_was_at_its_own_time() {
    let rotation = Quat::from_euler(EulerRot::ZYX, 0.7, 0.3, -0.4);
    let mount = Affine3A::from_rotation_translation(rotation, vec3(0.3, -0.2, 0.8));
    let mut bench = Bench::new(mount, Twist::new(1.5, 0.5, 0.8));
    bench.settings.terrain.max_grade = 0.0;
    // Where each is on the robot at its own time. One of the last is a part of the robot.
    let truth = |index: usize| {
        let place = polar(index as f32 * 0.02, 2.0).extend(0.2 + (index % 5) as f32 * 0.1);
        (place, -0.03 + 0.08 * index as f32 / 299.0)
    };
    let own = truth(290).0.xy().as_dvec2();
    bench.settings.masks.push(rectangle((own - 0.003).into(), (own + 0.003).into()));
    let point = |(place, time)| mount.inverse().transform_point3(place).extend(time).to_array();
    let mut points: Vec<_> = (0..300).map(truth).map(point).collect();
    points.extend([[0.0; 4], [f32::NAN, 1.0, 1.0, 0.0]]);

    let (sweep, returns) = timed(&bench, &points);
    near([sweep.measured - at(10.0), sweep.time - at(10.0)], [-0.03, 0.01]);
    assert_eq!((returns, sweep.returns.xs.len()), (300, 299));
    for (index, (place, time)) in (0..300).filter(|&index| index != 290).map(truth).enumerate() {
        let expected = bench.carry(place.xy(), 10.0 + f64::from(time), &sweep);
        within(sweep.returns.place(index as u32), expected, 1e-4);
        near(
            [sweep.returns.heights[index], sweep.returns.zs[index]].map(f64::from),
            [place.z.into(); 2],
        );
    }
}

#[test]
fn a_sweep_ended_before_it_arrived_and_without_times_lasted_a_period() {
    for (times, rate, measured, middle) in [
        ([0.0, 0.0], 5.0, -0.05, -0.05),
        ([0.14, -0.06], 10.0, -0.06, 0.04),
        ([0.18, 0.1], 10.0, -0.03, 0.06),
        ([0.2, -0.02], 10.0, -0.07, 0.04),
    ] {
        let mut bench = Bench::still(0.8);
        bench.settings.lidars[0].feed.rate = rate;
        let (sweep, _) = timed(&bench, &times.map(|time| [1.0, 0.0, 0.0, time]));
        near([sweep.measured - at(10.0), sweep.time - at(10.0)], [measured, middle]);
    }
}

#[test]
fn a_bin_is_at_most_a_third_of_an_object_wide() {
    for (width, count) in [(0.115, 4096), (0.118, 2048), (0.001, 16384), (5.0, 128)] {
        let mut bench = Bench::still(0.8);
        bench.settings.object_width = width;
        let far = f64::from(REACH) - width;
        bench.settings.zones[0].shape = rectangle([0.0; 2], [0.6 * far, 0.8 * far]);
        let layout = read(&bench, &[]).view.layout;
        assert_eq!((layout.count, layout.binned), (count, true), "{width}");
    }
}

#[test]
fn a_ray_counts_for_the_middle_of_its_bin() {
    // There are 32 bins to a sector.
    for [first, last] in [[1000.05, 1010.95], [1000.95, 1010.05], [4085.5, 4095.9]] {
        let points = [first, first + 5.0, last].map(|bin| [bin / 32.0, 4.0, 0.3]);
        let view = read(&Bench::still(0.3), &points).view;
        let clear = |bin: f32| view.is_clear_along(polar(bin / 4096.0 * TAU - PI, 3.5), 0.0, 0.0);
        let answers = [0.3, 0.7, 10.3, 10.7].map(|bins| clear(first.floor() + bins));
        assert_eq!(answers, [false, true, true, false], "{first}");
    }
}

#[test]
fn a_point_counts_for_the_sector_and_the_ring_that_it_is_in() {
    let points = [[40.02, 2.01, 0.0], [40.98, 2.19, 0.0], [127.5, 12.41, 0.0], [127.9, 12.59, 0.0]];
    let view = read(&Bench::still(0.8), &points).view;
    let bare: Vec<_> =
        view.bare.iter().copied().enumerate().filter(|(_, bits)| *bits != 0).collect();
    assert_eq!(bare, [(40, 1 << 10), (127, 1 << 62)]);
    near(view.steepest[40], 0.8 / 2.1);
    let (behind, _) = timed(&Bench::still(0.8), &[[-2.1, 0.0, -0.8, 0.0]; 2]);
    assert_eq!(behind.view.bare[127], 1 << 10);
    // What is beyond the reach is in the last ring, and in no other sector's first.
    let view = read(&Bench::still(0.8), &[[40.5, 20.0, -1.48]; 2]).view;
    within([view.steepest[40], view.steepest[41]].map(f64::from), [0.8 / 12.7, 0.0], 1e-3);
}

#[test]
fn an_obstacle_stands_higher_than_the_tolerance_the_plants_and_a_cells_slope() {
    // At 4.1 m the slope within a cell adds 0.04 m.
    for (sensor, plants, floor) in
        [(0.8, 0.0, 0.14), (0.8, 0.2, 0.27), (0.12, 0.0, 0.1), (0.02, 0.0, 0.14), (0.0, 0.0, 0.14)]
    {
        let mut bench = Bench::still(sensor);
        bench.settings.terrain.vegetation_height = plants;
        let points =
            [0.0, floor - 0.003, floor + 0.003, 1.01].map(|height| [9.5, 4.1, height - 0.2]);
        let heights = read(&bench, &points).returns.heights;
        assert_eq!(heights.len(), 1, "{sensor}: {heights:?}");
        near(heights[0], floor + 0.003);
    }
}

#[test]
fn beyond_the_reach_the_ground_goes_on_as_it_began() {
    let slope = (60..69).flat_map(|sector| [[sector as f32 + 0.5, 4.1, 0.41]; 2]);
    let far = (0..32).map(|bin| [64.0 + (bin as f32 + 0.5) / 32.0, 20.0, 2.0]);
    let view = read(&Bench::still(0.8), &slope.chain(far).collect::<Vec<_>>()).view;
    assert_clear(&view, 0.01, Some([10.0, 12.6]));
}

#[test]
fn the_rim_of_a_hole_is_an_obstacle_unless_the_step_before_it_may_be_leaves() {
    let mut bench = Bench::new(Affine3A::from_translation(vec3(0.3, -0.2, 0.8)), Twist::ZERO);
    let profile = [[1.1, 0.2], [1.3, 0.2], [2.1, -0.2]].repeat(2);
    let sector = |sector| profile.iter().map(move |&[far, height]| [sector, far, height]);
    let points: Vec<_> = sector(64.5).chain(sector(65.5)).collect();
    let returns = read(&bench, &points).returns;
    assert_eq!(returns.heights, [RIM; 4]);
    near(returns.place(0), [1.6, -0.2]);
    bench.settings.terrain.leaves = 0.1;
    assert!(!read(&bench, &points).returns.heights.contains(&RIM));
}

#[test]
fn the_rays_of_a_cloud_in_a_frame_of_the_robot_start_at_the_top_of_the_body() {
    for (origin, ground, height, start) in [
        (0.02, 0.0, 1.0, 1.0),
        (0.25, -0.25, 1.0, 1.25),
        (0.5, -0.25, 1.0, 0.5),
        (0.5, -0.5, -0.25, 0.5),
    ] {
        let mut bench = Bench::still(origin);
        (bench.settings.ground, bench.settings.height) = (ground, height);
        let view = read(&bench, &[[40.5, 2.1, 0.0]; 2]).view;
        near([view.layout.height, view.steepest[40]].map(f64::from), [start, start / 2.1]);
    }
}
