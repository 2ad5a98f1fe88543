//! Upright solids: where a ray meets one, and how far one is from an outline.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// An upright cylinder or box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub centre: DVec2,
    pub shape: Shape,
    /// The ground's height under its centre, and its underside and top above that.
    pub floor: f64,
    pub span: [f64; 2],
    pub velocity: DVec2,
    pub stuff: Stuff,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stuff {
    Hard,
    /// It stops a beam, and the robot may brush it.
    Leaf,
    /// It stops a beam after this many metres on average.
    Dust {
        depth: f64,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Round { radius: f64 },
    Square { axis: DVec2, half: DVec2 },
}

impl Solid {
    /// A hard one at rest on level ground, a metre high.
    pub fn new(centre: DVec2, shape: Shape) -> Self {
        let (span, velocity) = ([0.0, 1.0], DVec2::ZERO);
        Self { centre, shape, floor: 0.0, span, velocity, stuff: Stuff::Hard }
    }

    /// The same as a box along a line.
    pub fn between(start: DVec2, end: DVec2, width: f64) -> Self {
        let half = DVec2::new(start.distance(end), width) / 2.0;
        let axis = (end - start).normalize_or(DVec2::X);
        Self::new(start.midpoint(end), Shape::Square { axis, half })
    }

    /// Whether it is over or under a point.
    #[inline]
    pub fn covers(&self, point: DVec2) -> bool {
        self.distance(point) == 0.0
    }

    #[inline]
    fn distance(&self, point: DVec2) -> f64 {
        let offset = point - self.centre;
        match self.shape {
            Shape::Round { radius } => (offset.length() - radius).max(0.0),
            Shape::Square { axis, half } => {
                let local = DVec2::new(axis.dot(offset), axis.perp_dot(offset));
                (local.abs() - half).max(DVec2::ZERO).length()
            }
        }
    }

    /// The radius of a circle about its centre that holds it.
    pub fn radius(&self) -> f64 {
        match self.shape {
            Shape::Round { radius } => radius,
            Shape::Square { half, .. } => half.length(),
        }
    }

    /// The multiples of `direction` from `origin` at which a ray enters and leaves it.
    #[inline]
    pub fn pierce(&self, origin: DVec3, direction: DVec3) -> Option<(f64, f64)> {
        let (enter, leave) = self.cross(origin.xy(), direction.xy())?;
        // What stands on the ground reaches into it, so that a slope opens no gap under it.
        let [low, high] = self.span.map(|height| if height == 0.0 { -1e3 } else { height });
        let z = slab(origin.z - self.floor - low.midpoint(high), direction.z, (high - low) / 2.0);
        Some((enter.max(z.0), leave.min(z.1))).filter(|(enter, leave)| enter <= leave)
    }

    /// The same as seen from above.
    #[inline]
    fn cross(&self, origin: DVec2, along: DVec2) -> Option<(f64, f64)> {
        let from = origin - self.centre;
        let (enter, leave) = match self.shape {
            Shape::Round { radius } => {
                let (square, miss) = (along.length_squared(), from.perp_dot(along));
                let discriminant = square * radius * radius - miss * miss;
                if discriminant <= 0.0 {
                    return None;
                }
                let (middle, half) = (-from.dot(along), discriminant.sqrt());
                ((middle - half) / square, (middle + half) / square)
            }
            Shape::Square { axis, half } => {
                let x = slab(axis.dot(from), axis.dot(along), half.x);
                let y = slab(axis.perp_dot(from), axis.perp_dot(along), half.y);
                (x.0.max(y.0), x.1.min(y.1))
            }
        };
        Some((enter.max(0.0), leave)).filter(|(enter, leave)| enter <= leave)
    }

    /// The distance over the ground to a polygon; 0 where they overlap.
    pub fn gap(&self, outline: &[DVec2]) -> f64 {
        if contains(outline, self.centre) {
            return 0.0;
        }
        let to_edge = |(a, b): (DVec2, DVec2)| match self.shape {
            Shape::Round { radius } => (distance(self.centre, a, b) - radius).max(0.0),
            Shape::Square { axis, half } => {
                if self.cross(a, b - a).is_some_and(|(share, _)| share <= 1.0) {
                    return 0.0;
                }
                // Where they do not cross, the nearest pair of points has a corner of one of them.
                let corners =
                    [half, -half, DVec2::new(half.x, -half.y), DVec2::new(-half.x, half.y)]
                        .map(|corner| distance(self.centre + axis.rotate(corner), a, b));
                corners.into_iter().fold(self.distance(a), f64::min)
            }
        };
        edges(outline).map(to_edge).fold(f64::INFINITY, f64::min)
    }
}

/// The span of `t` in which `from + t * along` is within `half` of zero.
#[inline]
fn slab(from: f64, along: f64, half: f64) -> (f64, f64) {
    if along == 0.0 {
        let end = if from.abs() <= half { f64::INFINITY } else { f64::NEG_INFINITY };
        return (-end, end);
    }
    let (middle, spread) = (-from / along, half / along.abs());
    (middle - spread, middle + spread)
}

fn edges(outline: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

/// From a point to the segment between `a` and `b`.
fn distance(point: DVec2, a: DVec2, b: DVec2) -> f64 {
    let share = (point - a).dot(b - a) / (b - a).length_squared().max(f64::MIN_POSITIVE);
    point.distance(a.lerp(b, share.clamp(0.0, 1.0)))
}

/// By the winding number.
fn contains(outline: &[DVec2], point: DVec2) -> bool {
    let winding = |(a, b): (DVec2, DVec2)| {
        let left = (b - a).perp_dot(point - a) > 0.0;
        match (a.y <= point.y, b.y <= point.y) {
            (true, false) if left => 1,
            (false, true) if !left => -1,
            _ => 0,
        }
    };
    edges(outline).map(winding).sum::<i32>() != 0
}

#[cfg(test)]
mod tests {
    use glam::{dvec2, dvec3};

    use super::*;

    const BODY: [DVec2; 4] = [dvec2(1., 1.), dvec2(-1., 1.), dvec2(-1., -1.), dvec2(1., -1.)];

    fn post(x: f64, y: f64) -> Solid {
        Solid::new(dvec2(x, y), Shape::Round { radius: 0.5 })
    }

    fn block(x: f64, yaw: f64, half: DVec2) -> Solid {
        Solid { shape: Shape::Square { axis: DVec2::from_angle(yaw), half }, ..post(x, 0.0) }
    }

    #[test]
    fn gaps_are_those_worked_out_by_hand() {
        let diagonal = std::f64::consts::FRAC_PI_4;
        for (solid, gap) in [
            (post(3.0, 0.0), 1.5),
            (post(4.0, 5.0), 4.5),
            (post(1.2, 0.0), 0.0),
            (post(0.0, 0.0), 0.0),
            (block(3.0, 0.0, dvec2(0.0, 9.0)), 2.0),
            (block(4.0, diagonal, DVec2::ONE), 3.0 - 2f64.sqrt()),
            (block(5.0, 0.0, dvec2(9.0, 0.0)), 0.0),
            (block(3.0, 0.0, dvec2(9.0, 9.0)), 0.0),
        ] {
            assert!((solid.gap(&BODY) - gap).abs() < 1e-12, "{solid:?}");
        }
    }

    #[test]
    fn rays_meet_sides_and_tops_and_pass_over() {
        for solid in [post(3.0, 0.0), block(3.0, 0.0, dvec2(0.5, 0.5))] {
            let hit = |origin, way| solid.pierce(origin, way).map(|(enter, _)| enter);
            assert_eq!(hit(dvec3(0.0, 0.0, 0.5), DVec3::X), Some(2.5));
            assert_eq!(hit(dvec3(0.0, 0.0, 4.0), dvec3(1.0, 0.0, -1.0)), Some(3.0));
            assert_eq!(hit(dvec3(0.0, 0.0, 1.5), DVec3::X), None);
            assert_eq!(hit(dvec3(0.0, 0.6, 0.5), DVec3::X), None);
            assert_eq!(hit(dvec3(0.0, 0.0, 0.5), -DVec3::X), None);
        }
    }
}
