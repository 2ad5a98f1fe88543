//! Plane geometry on simple polygons.

use glam::DVec2;

/// More corners than any outline needs; the work per point grows with them.
const MOST_CORNERS: usize = 256;

/// Why points are not an outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    /// Too few or too many corners.
    #[error("it needs 3 to {MOST_CORNERS} different corners")]
    Corners,
    /// Not finite, or no robot's size.
    #[error("its corners must be within 100 m of the origin; the unit is metres")]
    Size,
    /// Its corners are in a line.
    #[error("it has no area")]
    Flat,
    /// Its corners are out of order.
    #[error("its edges cross; list the corners in order around it")]
    Crossing,
}

/// A simple polygon, convex or not.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    edges: Vec<Edge>,
    low: DVec2,
    high: DVec2,
}

/// One side, running counter-clockwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge {
    pub start: DVec2,
    /// Of unit length.
    pub along: DVec2,
    pub length: f64,
}

impl Edge {
    pub fn outward(&self) -> DVec2 {
        -self.along.perp()
    }

    pub fn at(&self, distance: f64) -> DVec2 {
        self.start + self.along * distance.clamp(0.0, self.length)
    }

    /// How far along the ray it crosses this edge, in lengths of `direction`.
    fn crossing(&self, origin: DVec2, direction: DVec2) -> Option<f64> {
        let (offset, sine) = (self.start - origin, direction.perp_dot(self.along));
        let (on_ray, on_edge) =
            (offset.perp_dot(self.along) / sine, offset.perp_dot(direction) / sine);
        (on_ray >= 0.0 && (-1e-9..=self.length + 1e-9).contains(&on_edge)).then_some(on_ray)
    }
}

impl Polygon {
    /// The polygon with these corners, in either order, and with or without the first repeated.
    pub fn new(corners: &[[f64; 2]]) -> Result<Self, ShapeError> {
        let mut corners: Vec<DVec2> = corners.iter().map(|&corner| corner.into()).collect();
        corners.dedup_by(|a, b| a.abs_diff_eq(*b, 1e-6));
        if corners.len() > 1 && corners[0].abs_diff_eq(corners[corners.len() - 1], 1e-6) {
            corners.pop();
        }
        if !(3..=MOST_CORNERS).contains(&corners.len()) {
            return Err(ShapeError::Corners);
        }
        if !corners.iter().all(|corner| corner.length() <= 100.0) {
            return Err(ShapeError::Size);
        }
        let count = corners.len();
        let area: f64 = (0..count).map(|i| corners[i].perp_dot(corners[(i + 1) % count])).sum();
        if area < 0.0 {
            corners.reverse();
        }
        let edge = |i: usize| {
            let (along, length) = (corners[(i + 1) % count] - corners[i]).normalize_and_length();
            Edge { start: corners[i], along, length }
        };
        let edges: Vec<Edge> = (0..count).map(edge).collect();
        let crosses = |a: &Edge, b: &Edge| {
            a.along.perp_dot(b.along).abs() > 1e-9
                && a.crossing(b.start, b.along).is_some_and(|distance| distance <= b.length)
        };
        let apart = |i: usize| i + 2..count - usize::from(i == 0);
        if (0..count).any(|i| apart(i).any(|j| crosses(&edges[i], &edges[j]))) {
            return Err(ShapeError::Crossing);
        }
        if area.abs() < 1e-6 {
            return Err(ShapeError::Flat);
        }
        let low = corners.iter().copied().fold(DVec2::INFINITY, DVec2::min);
        let high = corners.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
        Ok(Self { edges, low, high })
    }

    /// Its corners, counter-clockwise.
    pub fn corners(&self) -> impl Iterator<Item = DVec2> {
        self.edges.iter().map(|edge| edge.start)
    }

    /// Whether the point is inside.
    #[inline]
    pub fn contains(&self, point: DVec2) -> bool {
        let crosses = |(edge, next): &(&Edge, &Edge)| {
            let straddles = (edge.start.y > point.y) != (next.start.y > point.y);
            straddles && (edge.along.perp_dot(point - edge.start) > 0.0) == (edge.along.y > 0.0)
        };
        let pairs = || self.edges.iter().zip(self.edges.iter().cycle().skip(1));
        self.box_distance_squared(point) == 0.0 && pairs().filter(crosses).count() % 2 == 1
    }

    /// The least and the greatest corner of its bounding box.
    pub(crate) fn bounds(&self) -> [DVec2; 2] {
        [self.low, self.high]
    }

    pub(crate) fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The squared distance to its bounding box, which is never more than that to the polygon.
    #[inline]
    pub(crate) fn box_distance_squared(&self, point: DVec2) -> f64 {
        (self.low - point).max(point - self.high).max(DVec2::ZERO).length_squared()
    }

    /// The nearest point of its boundary.
    pub(crate) fn nearest(&self, point: DVec2) -> DVec2 {
        let candidates = self.edges.iter().map(|edge| edge.at(edge.along.dot(point - edge.start)));
        let nearer =
            |a: &DVec2, b: &DVec2| a.distance_squared(point).total_cmp(&b.distance_squared(point));
        candidates.min_by(nearer).unwrap_or(point)
    }

    /// The shortest way out from a point inside.
    pub(crate) fn way_out(&self, point: DVec2) -> DVec2 {
        if self.contains(point) { self.nearest(point) - point } else { DVec2::ZERO }
    }

    /// The point if it is outside, and otherwise a millimetre past where a ray from it leaves.
    #[inline]
    pub(crate) fn push_out(&self, point: DVec2, direction: DVec2) -> DVec2 {
        if !self.contains(point) {
            return point;
        }
        let direction = direction.normalize_or(DVec2::X);
        let leaving = self.edges.iter().filter(|edge| edge.outward().dot(direction) > 0.0);
        let distance = leaving.filter_map(|edge| edge.crossing(point, direction)).reduce(f64::min);
        point + direction * (distance.unwrap_or(0.0) + 1e-3)
    }

    /// The polygon with `depth` taken off its left and its right, if anything is left.
    pub fn narrowed(&self, depth: f64) -> Result<Self, ShapeError> {
        let (middle, half) = (self.low.y.midpoint(self.high.y), (self.high.y - self.low.y) / 2.0);
        let scale = (1.0 - depth / half).max(0.0);
        Self::new(
            &self.corners().map(|at| [at.x, middle + (at.y - middle) * scale]).collect::<Vec<_>>(),
        )
    }

    /// The regular polygon around a circle about the origin. It is under 1% wider.
    pub fn around_circle(radius: f64) -> Vec<[f64; 2]> {
        const SIDES: u32 = 24;
        let half = std::f64::consts::PI / f64::from(SIDES);
        let corner =
            |side: u32| DVec2::from_angle(half * f64::from(2 * side + 1)) * (radius / half.cos());
        (0..SIDES).map(|side| corner(side).into()).collect()
    }
}
