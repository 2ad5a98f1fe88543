//! Upright solids: where a ray meets one, and how far one is from an outline.

use glam::{DVec2, DVec3, Vec3Swizzles};

/// A cylinder or a box that stands on the ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub centre: DVec2,
    pub shape: Shape,
    pub height: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Round { radius: f64 },
    Square { axis: DVec2, half: DVec2 },
}

impl Solid {
    /// The radius of a circle about its centre that holds it.
    pub fn radius(&self) -> f64 {
        match self.shape {
            Shape::Round { radius } => radius,
            Shape::Square { half, .. } => half.length(),
        }
    }

    /// The first multiple of `direction` from `origin` that is in it; 0 from inside.
    #[inline]
    pub fn hit(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let (from, along) = (origin.xy() - self.centre, direction.xy());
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
        let z = slab(origin.z - self.height / 2.0, direction.z, self.height / 2.0);
        let enter = enter.max(z.0).max(0.0);
        (enter <= leave.min(z.1)).then_some(enter)
    }

    /// The distance over the ground to a polygon; 0 where they overlap.
    pub fn gap(&self, outline: &[DVec2]) -> f64 {
        if contains(outline, self.centre) {
            return 0.0;
        }
        let to_edge = |(a, b): (DVec2, DVec2)| match self.shape {
            Shape::Round { radius } => (distance(self.centre, a, b) - radius).max(0.0),
            Shape::Square { axis, half } => {
                if self.hit(a.extend(0.0), (b - a).extend(0.0)).is_some_and(|share| share <= 1.0) {
                    return 0.0;
                }
                // Where they do not cross, the nearest pair of points has a corner of one of them.
                let corners =
                    [half, -half, DVec2::new(half.x, -half.y), DVec2::new(-half.x, half.y)]
                        .map(|corner| distance(self.centre + axis.rotate(corner), a, b));
                let local = DVec2::new(axis.x, -axis.y).rotate(a - self.centre);
                corners.into_iter().fold((local.abs() - half).max(DVec2::ZERO).length(), f64::min)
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
        Solid { centre: dvec2(x, y), shape: Shape::Round { radius: 0.5 }, height: 1.0 }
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
            assert_eq!(solid.hit(dvec3(0.0, 0.0, 0.5), DVec3::X), Some(2.5));
            assert_eq!(solid.hit(dvec3(0.0, 0.0, 4.0), dvec3(1.0, 0.0, -1.0)), Some(3.0));
            assert_eq!(solid.hit(dvec3(0.0, 0.0, 1.5), DVec3::X), None);
            assert_eq!(solid.hit(dvec3(0.0, 0.6, 0.5), DVec3::X), None);
            assert_eq!(solid.hit(dvec3(0.0, 0.0, 0.5), -DVec3::X), None);
        }
    }
}
