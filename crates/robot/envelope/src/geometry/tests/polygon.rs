//! Polygons and the footprint, against values worked out by hand.

use glam::{DVec2, dvec2};
use safety_base::Twist;

use super::{FORK, SHAPES, inside};
use crate::tests::{BODY, near, rectangle, within};
use crate::{Footprint, Polygon, ShapeError};

#[test]
fn corners_may_come_in_either_order_repeated_or_closed() {
    let [a, b, c, d] = BODY;
    for corners in [&[a, b, c, d][..], &[d, c, b, a], &[a, b, b, c, d], &[a, b, c, d, a]] {
        let polygon = Polygon::new(corners).unwrap();
        assert_eq!(polygon.corners().collect::<Vec<_>>(), BODY.map(DVec2::from));
        assert_eq!(polygon.bounds(), [c, a].map(DVec2::from));
        near(polygon.edges()[0].outward(), [0.0, 1.0]);
    }
}

#[test]
fn what_is_no_outline_is_refused_with_its_reason() {
    let [a, b, c, d] = BODY;
    let round = |count: u32| -> Vec<[f64; 2]> {
        (0..count).map(|corner| DVec2::from_angle(f64::from(corner) * 0.024).into()).collect()
    };
    for (corners, error) in [
        (&[][..], Some(ShapeError::Corners)),
        (&[a], Some(ShapeError::Corners)),
        (&[a, b, a], Some(ShapeError::Corners)),
        (&round(257), Some(ShapeError::Corners)),
        (&[a, b, c], None),
        (&[a, b, [0.0, 100.0]], None),
        (&[a, b, [0.0, 100.1]], Some(ShapeError::Size)),
        (&[a, b, [f64::NAN, 0.0]], Some(ShapeError::Size)),
        (&[a, b, [0.0, 0.3]], Some(ShapeError::Flat)),
        (&[[0.0, 0.0], [1.0, 0.0], [0.0, 0.9e-6]], Some(ShapeError::Corners)),
        (&[[0.0, 0.0], [1.0, 0.0], [0.5, 0.9e-6]], Some(ShapeError::Flat)),
        (&[[0.0, 0.0], [1.0, 0.0], [0.5, 1e-6]], None),
        (&[a, c, b, d], Some(ShapeError::Crossing)),
        (&[a, b, d, c], Some(ShapeError::Crossing)),
        // A corner on another edge, and one just short of it.
        (&[a, b, c, [0.0, 0.3], d], Some(ShapeError::Crossing)),
        (&[a, b, c, [0.0, 0.299], d], None),
        (FORK, None),
    ] {
        assert_eq!(Polygon::new(corners).err(), error, "{corners:?}");
    }
    // Whichever two edges cross.
    for swapped in 0..7 {
        let mut corners: Vec<[f64; 2]> = round(256).into_iter().step_by(37).collect();
        corners.swap(swapped, (swapped + 1) % 7);
        assert_eq!(Polygon::new(&corners), Err(ShapeError::Crossing), "{swapped}");
    }
}

#[test]
fn a_point_is_inside_where_the_outline_winds_round_it() {
    for corners in SHAPES {
        let polygon = Polygon::new(corners).unwrap();
        // Some rows are level with corners.
        for y in [-0.6, -0.45, -0.3, -0.2, 0.0, 0.1, 0.3, 0.37, 0.45] {
            for point in (-7..9).map(|x| dvec2(0.2 * f64::from(x) + 0.13, y)) {
                if polygon.nearest(point).distance(point) > 1e-9 {
                    assert_eq!(polygon.contains(point), inside(corners, point), "{point}");
                }
            }
        }
    }
}

#[test]
fn distances_are_to_the_nearest_edge_or_corner() {
    let fork = Polygon::new(FORK).unwrap();
    for (point, nearest, to_box, way_out) in [
        ([0.4, 0.2], [0.4, 0.3], 0.0, [0.0, 0.0]),
        ([0.9, 0.9], [0.6, 0.5], 0.25, [0.0, 0.0]),
        ([-0.6, -0.1], [-0.4, -0.1], 0.04, [0.0, 0.0]),
        ([-0.3, 0.1], [-0.4, 0.1], 0.0, [-0.1, 0.0]),
    ] {
        near(fork.nearest(point.into()), nearest);
        near(fork.box_distance_squared(point.into()), to_box);
        near(fork.way_out(point.into()), way_out);
    }
}

#[test]
fn a_point_inside_is_pushed_out_where_its_ray_first_leaves() {
    let (fork, square) = (Polygon::new(FORK).unwrap(), rectangle([-1.0, -1.0], [1.0, 1.0]));
    let arrow = Polygon::new(&[[0.0, -1.0], [2.0, 0.0], [0.0, 1.0]]).unwrap();
    for (polygon, point, direction, out) in [
        (&fork, [0.3, 0.0], [0.0, 1.0], [0.3, 0.0]),
        (&fork, [0.3, -0.4], [0.0, 5.0], [0.3, -0.299]),
        (&fork, [0.3, 0.4], [0.0, 5.0], [0.3, 0.501]),
        (&fork, [-0.2, 0.4], [0.0, 0.0], [0.601, 0.4]),
        (&fork, [-0.2, -0.4], [1.0, 0.0], [0.601, -0.4]),
        (&square, [0.1, 0.4], [-3.0, -4.0], [-0.9506, -1.0008]),
        (&arrow, [0.5, 0.25], [1.0, 0.0], [1.501, 0.25]),
        (&square, [0.9, 0.0], [0.28, 0.96], [1.00028, 0.343817]),
        (&arrow, [1.6, 0.15], [-0.96, 0.28], [-0.00096, 0.616947]),
        (&fork, [0.3, 0.4], [-0.96, -0.28], [-0.40096, 0.195553]),
        (&fork, [-0.03, 0.25], [0.28, 0.96], [0.043197, 0.50096]),
        // Through a corner, and from an edge that the ray runs along.
        (&square, [0.5, -0.5], [1.0, -1.0], [1.000707, -1.000707]),
        (&fork, [-0.2, 0.3], [1.0, 0.0], [0.001, 0.3]),
        (&square, [0.7, 0.6], [3.0, 4.0], [1.0006, 1.0008]),
        (&arrow, [0.5, 0.0], [1.0, 0.0], [2.001, 0.0]),
        (&square, [0.0, -1.0], [1.0, 0.0], [1.001, -1.0]),
    ] {
        near(polygon.push_out(point.into(), direction.into()), out);
    }
}

#[test]
fn a_ray_through_any_corner_leaves_there() {
    let polygon = Polygon::new(&Polygon::around_circle(0.6)).unwrap();
    for (corner, start) in polygon.corners().zip([dvec2(0.1, 0.2), dvec2(-0.3, 0.1)].repeat(12)) {
        within(polygon.push_out(start, corner - start), corner, 1.1e-3);
    }
}

#[test]
fn narrowing_takes_the_same_off_each_side() {
    let lopsided = rectangle([-1.0, -0.2], [2.0, 1.0]);
    let [low, high] = lopsided.narrowed(0.15).unwrap().bounds();
    near(low, [-1.0, -0.05]);
    near(high, [2.0, 0.85]);
    let wedge = Polygon::new(&[[0.0, 0.0], [2.0, 0.0], [0.0, 1.0]]).unwrap().narrowed(0.1).unwrap();
    near(wedge.corners().nth(1).unwrap(), [2.0, 0.1]);
    assert!(lopsided.narrowed(0.7).is_err());
}

#[test]
fn a_round_robot_gets_a_polygon_that_touches_its_circle() {
    let polygon = Polygon::new(&Polygon::around_circle(0.6)).unwrap();
    assert_eq!(polygon.edges().len(), 24);
    for edge in polygon.edges() {
        near(edge.at(edge.length / 2.0).length(), 0.6);
    }
    near(polygon.bounds()[1], [0.6, 0.6]);
}

#[test]
fn the_footprints_speed_is_that_of_its_fastest_corner() {
    let footprint = Footprint::new(rectangle([-0.2, -0.5], [1.2, 0.3]));
    near(footprint.radius, 1.3);
    near(footprint.speed(Twist::new(0.0, 0.0, -2.0)), 2.6);
    // The front right corner moves at (0.5 + 1, -0.4 + 2.4).
    near(footprint.speed(Twist::new(0.5, -0.4, 2.0)), 2.5);
}
