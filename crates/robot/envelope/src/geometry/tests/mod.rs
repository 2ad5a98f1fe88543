//! Outlines to test the geometry on, and a test for a point in one that shares nothing with it.

mod fan;
mod oracle;
mod path;
mod polygon;

use glam::DVec2;

const SHAPES: [&[[f64; 2]]; 4] = [
    &[[0.5, 0.35], [0.5, -0.35], [-0.5, -0.35], [-0.5, 0.35]],
    &[[1.6, 0.4], [-0.3, 0.4], [-0.3, -0.4], [1.6, -0.4]],
    &[[0.6, 0.0], [0.2, 0.3], [-1.2, 0.3], [-1.2, -0.3], [0.2, -0.3]],
    FORK,
];
/// Open to the front.
const FORK: &[[f64; 2]] = &[
    [0.6, 0.5],
    [0.6, 0.3],
    [0.0, 0.3],
    [0.0, -0.3],
    [0.6, -0.3],
    [0.6, -0.5],
    [-0.4, -0.5],
    [-0.4, 0.5],
];

fn inside(corners: &[[f64; 2]], point: DVec2) -> bool {
    let next = corners.iter().cycle().skip(1);
    let turning = corners
        .iter()
        .zip(next)
        .map(|(&a, &b)| (DVec2::from(a) - point).angle_to(DVec2::from(b) - point));
    turning.sum::<f64>().abs() > 3.0
}
