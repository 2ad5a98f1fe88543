//! Which part of a ray is clear and whether it ends on an obstacle, worked out by hand.

use glam::dvec2;

use super::*;
use crate::geometry::path::advance;
use crate::sense::rays::{Band, Ends, sort};
use crate::sense::sweep::{components, deskew};
use crate::tests::near;

/// Two rays side by side, from one height to another.
fn rays(sensor: f32, distance: f32, height: f32) -> Sweep {
    let (bench, mut sweep) = (Bench::still(sensor), Sweep::default());
    let layout = Layout { first: -0.001, step: 0.002, count: 2, ..Layout::default() };
    bench.context().start(&mut sweep, at(10.0), at(10.0), |_| layout);
    let distance = if distance == REACH { sweep.view.layout.reach } else { distance };
    let (distances, heights) = (&[distance; 2], &[height; 2]);
    let ends = Ends { xs: distances, ys: &[0.0; 2], zs: heights, distances, heights };
    let band = Band { floor: 0.125, slack: 1.0 / 128.0, top: 1.0 };
    sort(&bench.context(), band, ends, &mut sweep, |ray| ray, |_, place| Some(place));
    sweep
}

#[test]
fn a_ray_clears_where_it_runs_between_the_floor_and_the_objects_top() {
    for (sensor, distance, height, clear) in [
        (0.8, 8.0, 0.0, Some([4.0, 6.125])),
        (0.8, 5.0, 0.3, Some([4.0, 5.0])),
        (0.8, 5.0, 0.45, None),
        // The floor rises no further beyond the reach.
        (0.8, 20.0, -0.8, Some([5.0, 7.21])),
        (0.05, 8.0, 1.05, Some([1.1, 2.8])),
        (0.3, 6.0, 0.5, Some([0.0, 3.0])),
        (0.3, 6.0, 0.3, Some([0.0, 6.0])),
        (0.4, 6.0, 0.4, Some([0.0, 6.0])),
        (0.41, 6.0, 0.41, None),
        (0.15, 6.0, 0.15, None),
    ] {
        assert_clear(&rays(sensor, distance, height).view, 0.0, clear);
    }
}

#[test]
fn a_return_is_an_obstacle_above_the_floor_and_up_to_the_top() {
    for (distance, height, count) in [
        (8.0, 0.1875, 0),
        (8.0, 0.19, 2),
        (8.0, 1.0, 2),
        (8.0, 1.01, 0),
        (12.59, 0.5, 2),
        (REACH, 0.5, 0),
    ] {
        assert_eq!(rays(0.8, distance, height).returns.xs.len(), count, "{distance}, {height}");
    }
}

#[test]
fn deskewing_is_exact_to_the_second_order() {
    let twist = Twist::new(4.0, -3.0, 2.0);
    let exact = advance(twist * 0.05).transform_point2(dvec2(3.0, -2.0));
    within(deskew(components(twist), 0.05, vec2(3.0, -2.0)), exact, 1e-3);
}

#[test]
fn a_sensor_away_from_the_origin_looks_that_much_farther() {
    let mut bench = Bench::new(Affine3A::from_translation(Vec3::new(0.3, -0.4, 0.8)), Twist::ZERO);
    bench.settings.zones.clear();
    near(bench.context().reach(), bench.settings.reach() + 0.5);
}
