//! Where each beam of a sweep meets the ground, or a surface at some height above it.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use crate::ground::Ground;

/// On smooth ground, columns this far apart are cast, in radians.
const COARSE: f64 = 0.045;
/// Between two of them, a beam is cast only if their distances differ by more than this share.
const AGREE: f64 = 0.15;

/// A sweep's beams.
pub(super) struct Beams<'a> {
    pub ground: &'a Ground,
    /// The sensor's pose in the world for each column.
    pub poses: &'a [DAffine3],
    /// In the sensor's frame, a column after another, each from its lowest ring.
    pub directions: &'a [DVec3],
    /// The angle between columns.
    pub step: f64,
    pub range: f64,
}

impl Beams<'_> {
    /// Fills in each beam's distance to the surface that is `lift` above the ground. `above` is
    /// empty, or has its distance to a higher one.
    pub fn meet(&self, lift: f64, above: &[f64], distances: &mut Vec<f64>) {
        let ground = self.ground;
        let (columns, rings) = (self.poses.len(), self.directions.len() / self.poses.len());
        let stride = if ground.is_smooth() { ((COARSE / self.step) as usize).max(1) } else { 1 };
        distances.resize(self.directions.len(), 0.0);
        let mut before = 0;
        for column in (0..columns - 1).step_by(stride).chain([columns - 1]) {
            self.column(lift, above, column, distances, |_, _| None);
            for between in before + 1..column {
                let share = (between - before) as f64 / (column - before) as f64;
                self.column(lift, above, between, distances, |ring, distances| {
                    let [a, b] = [before, column].map(|column| distances[column * rings + ring]);
                    let close = (a - b).abs() < AGREE * a.min(b);
                    if a == b { Some(a) } else { close.then_some(a + (b - a) * share) }
                });
            }
            before = column;
        }
    }

    #[inline]
    fn column(
        &self,
        lift: f64,
        above: &[f64],
        column: usize,
        distances: &mut [f64],
        known: impl Fn(usize, &[f64]) -> Option<f64>,
    ) {
        let (pose, rings) = (&self.poses[column], self.directions.len() / self.poses.len());
        let origin = pose.translation - DVec3::Z * lift;
        let upright = pose.matrix3.z_axis.z > 0.8 && !self.ground.is_level();
        for (ring, beam) in (column * rings..).take(rings).enumerate() {
            distances[beam] = known(ring, distances).unwrap_or_else(|| {
                // A beam gets at least as far over the ground as the one below it.
                let from = match upright && ring > 0 {
                    true => distances[beam - 1] * self.directions[beam - 1].xy().length(),
                    false => 0.0,
                };
                let from = above.get(beam).map_or(from, |above| above.max(from));
                if from > self.range {
                    return f64::INFINITY;
                }
                self.ground.hit(origin, pose.matrix3 * self.directions[beam], from, self.range)
            });
        }
    }
}
