//! The goal, the corridor and the obstacles, and the chances that a Gaussian position meets them.

use glam::DVec2;

use crate::number::{Number, dot};

/// A tilted Gaussian is integrated over the goal in this many slices.
const SLICES: usize = 48;
/// The search for the nearest leg passes over this many at once.
const RUN: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Field {
    pub goal: DVec2,
    /// Half the side of the square around it.
    pub within: f64,
    /// The corridor is a rectangle around each leg, which reaches `half_width` past it all round.
    pub legs: Vec<Leg>,
    /// The least and the greatest corner of a box around each run of them.
    pub boxes: Vec<[DVec2; 2]>,
    pub half_width: f64,
    pub obstacles: Vec<Obstacle>,
}

#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub from: DVec2,
    pub to: DVec2,
}

#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    pub centre: DVec2,
    pub radius: f64,
    /// The robot's position must stay this far from the centre.
    pub reach: f64,
}

/// A half plane that is safe: how far inside it a mean is, and its normal, which points inwards.
pub type Bound<T> = (T, [T; 2]);

impl Leg {
    pub fn through(points: &[DVec2]) -> Vec<Self> {
        let legs = points.windows(2).map(|two| Self { from: two[0], to: two[1] });
        legs.filter(|leg| leg.from.distance(leg.to) > 1e-9).collect()
    }

    pub fn way(&self) -> DVec2 {
        (self.to - self.from).normalize()
    }

    pub fn distance(&self, point: DVec2) -> f64 {
        point.distance(self.from.lerp(self.to, self.nearest(point)))
    }

    /// The share of the way at which it is nearest to a point.
    pub fn nearest(&self, point: DVec2) -> f64 {
        let span = self.to - self.from;
        ((point - self.from).dot(span) / span.length_squared().max(1e-30)).clamp(0.0, 1.0)
    }

    /// The four sides of the rectangle around it.
    fn sides<T: Number>(&self, half_width: f64, [x, y]: [T; 2]) -> [Bound<T>; 4] {
        let way = self.way();
        [(self.from, way), (self.to, -way), (self.to, way.perp()), (self.to, -way.perp())].map(
            |(origin, normal)| {
                let normal = normal.to_array().map(T::from);
                let offset = [x - origin.x.into(), y - origin.y.into()];
                (dot(&normal, &offset) + half_width.into(), normal)
            },
        )
    }
}

impl Obstacle {
    /// The half plane beyond its tangent that faces a mean.
    pub fn tangent<T: Number>(&self, mean: [T; 2]) -> Bound<T> {
        let away = [0, 1].map(|axis| mean[axis] - self.centre[axis].into());
        let distance = dot(&away, &away).deviation();
        (distance - self.reach.into(), away.map(|part| part / distance))
    }
}

impl Field {
    pub fn set_legs(&mut self, legs: Vec<Leg>) {
        let around = |run: &[Leg]| {
            let widen = |[low, high]: [DVec2; 2], leg: &Leg| [low.min(leg.to), high.max(leg.to)];
            run.iter().fold([run[0].from; 2], widen)
        };
        (self.boxes, self.legs) = (legs.chunks(RUN).map(around).collect(), legs);
    }

    pub fn is_goal(&self, position: DVec2) -> bool {
        (position - self.goal).abs().max_element() <= self.within
    }

    pub fn is_in_corridor(&self, position: DVec2) -> bool {
        let holds = |leg: &Leg| {
            leg.sides(self.half_width, position.to_array()).iter().all(|side| side.0 >= 0.0)
        };
        self.legs.is_empty() || self.legs.iter().any(holds)
    }

    pub fn is_clear(&self, step: Leg) -> bool {
        self.obstacles.iter().all(|it| step.distance(it.centre) >= it.reach)
    }

    /// The corridor near a mean: a position in all of these half planes is in it.
    pub fn sides<T: Number>(&self, mean: [T; 2]) -> impl Iterator<Item = Bound<T>> {
        let centre = DVec2::from(mean.map(T::centre));
        let starts = self.legs.iter().step_by(RUN).map(|leg| leg.from.distance(centre));
        let most = starts.fold(f64::INFINITY, f64::min) + 1e-6;
        let is_far = |&[low, high]: &[DVec2; 2]| centre.clamp(low, high).distance(centre) > most;
        let runs = self.legs.chunks(RUN).zip(&self.boxes).filter(|(_, around)| !is_far(around));
        let legs = runs.flat_map(|(run, _)| run).map(|leg| (leg.distance(centre), leg));
        let nearest = legs.min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.into_iter().flat_map(move |(_, leg)| leg.sides(self.half_width, mean))
    }

    /// The probability that a Gaussian with the covariances xx, xy and yy is in the goal.
    pub fn goal_probability<T: Number>(&self, mean: [T; 2], [xx, xy, yy]: [T; 3]) -> T {
        let scores = |axis: usize, mean: T, variance: T| {
            let scale = T::from(1.0) / variance.deviation();
            [-self.within, self.within].map(|side| (T::from(self.goal[axis] + side) - mean) * scale)
        };
        let across = scores(0, mean[0], xx);
        if xy.range() == [0.0; 2] || across[0].range()[0] > 6.0 || across[1].range()[1] < -6.0 {
            return share(across) * share(scores(1, mean[1], yy));
        }
        let [low, high] = across.map(|score| score.max((-6.0).into()).min(6.0.into()));
        // In standard normal draws z and w, x is a function of z, and y = mean + lean * z + scatter * w.
        // Slices are too coarse for the draw that y depends on more, so that one is integrated exactly.
        let lean = xy / xx.deviation();
        let rest = yy - lean * lean;
        let by_z = || in_slices([low, high], |z| share(scores(1, mean[1] + lean * z, rest)));
        let by_w = || {
            in_slices([-6.0, 6.0].map(T::from), |w| {
                let middle = T::from(self.goal.y) - mean[1] - rest.deviation() * w;
                let [a, b] = [-self.within, self.within].map(|side| (middle + side.into()) / lean);
                share([a.min(b), a.max(b)].map(|z| z.max(low).min(high)))
            })
        };
        let is_steep = (lean * lean - rest).positive();
        match is_steep.range() {
            [0.0, 0.0] => by_z(),
            [1.0, 1.0] => by_w(),
            _ => by_z() + is_steep * (by_w() - by_z()),
        }
    }
}

/// The probability that a standard normal draw is between these.
fn share<T: Number>([low, high]: [T; 2]) -> T {
    high.cdf() - low.cdf()
}

/// The integral of a function of such a draw.
fn in_slices<T: Number>([low, high]: [T; 2], function: impl Fn(T) -> T) -> T {
    let width = (high - low) / (SLICES as f64).into();
    let at = |slices: f64| low + width * slices.into();
    (0..SLICES).map(|slice| slice as f64).fold(0.0.into(), |sum, slice| {
        sum + share([at(slice), at(slice + 1.0)]) * function(at(slice + 0.5))
    })
}

/// At least the probability that a margin was positive at one step and is negative at the next. Each
/// is a mean and a variance. The sum of these over a run bounds the chance of ever crossing, and
/// unlike a sum of tails it counts an excursion once, and not at each step that it lasts.
pub fn crossing<T: Number>(before: [T; 2], after: [T; 2], covariance: T) -> T {
    let deviation = after[1].deviation();
    let score = after[0] / deviation;
    let outside = (T::from(0.0) - score).cdf();
    let slope = covariance / (deviation * deviation);
    if !(slope.range()[0] > 0.0 && score.range()[0] < 8.0) {
        return outside;
    }
    // The later margin's density beyond the line is at most its greatest there. Against that, the
    // chance that the earlier one was positive has an integral in closed form.
    let scatter = (before[1] - slope * covariance).deviation();
    let earlier = (before[0] - slope * after[0]) / scatter;
    let depth = scatter / slope * (earlier.pdf() + earlier * earlier.cdf());
    outside.min(score.max(0.0.into()).pdf() / deviation * depth)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sides_on_a_long_route_are_those_of_the_nearest_leg() {
        let spiral = |turn: f64| DVec2::from_angle(turn) * turn;
        let mut field = Field::default();
        field.set_legs(Leg::through(&Vec::from_iter((0..200).map(|at| spiral(0.1 * at as f64)))));
        for point in (0..500).map(|at| spiral(0.05 * f64::from(at)).perp()) {
            let nearer = |a: &&Leg, b: &&Leg| a.distance(point).total_cmp(&b.distance(point));
            let nearest = field.legs.iter().min_by(nearer).unwrap();
            assert!(field.sides(point.to_array()).eq(nearest.sides(0.0, point.to_array())));
        }
    }
}
