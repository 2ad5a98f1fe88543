//! The goal, the corridor and the obstacles, and the chances that a Gaussian position meets them.

use glam::DVec2;

use crate::number::{Number, dot};

/// A tilted Gaussian is integrated over the goal in this many slices.
const SLICES: usize = 48;

#[derive(Clone, Debug, Default)]
pub struct Field {
    pub goal: DVec2,
    /// Half the side of the square around it.
    pub within: f64,
    /// The corridor is a rectangle around each leg, which reaches `half_width` past it all round.
    pub legs: Vec<Leg>,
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
        let legs = self.legs.iter().map(|leg| (leg.distance(centre), leg));
        let nearest = legs.min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.into_iter().flat_map(move |(_, leg)| leg.sides(self.half_width, mean))
    }

    /// The probability that a Gaussian with the covariances xx, xy and yy is in the goal.
    pub fn goal_probability<T: Number>(&self, mean: [T; 2], [xx, xy, yy]: [T; 3]) -> T {
        let scores = |axis: usize, mean: T, variance: T| {
            let scale = T::from(1.0) / variance.deviation();
            [-self.within, self.within].map(|side| (T::from(self.goal[axis] + side) - mean) * scale)
        };
        let share = |[low, high]: [T; 2]| high.cdf() - low.cdf();
        let across = scores(0, mean[0], xx);
        if xy.range() == [0.0; 2] || across[0].range()[0] > 6.0 || across[1].range()[1] < -6.0 {
            return share(across) * share(scores(1, mean[1], yy));
        }
        let [low, high] = across.map(|score| score.max((-6.0).into()).min(6.0.into()));
        let (width, lean) = ((high - low) / (SLICES as f64).into(), xy / xx.deviation());
        let at = |slices: f64| low + width * slices.into();
        (0..SLICES).map(|slice| slice as f64).fold(0.0.into(), |sum, slice| {
            let upwards = scores(1, mean[1] + lean * at(slice + 0.5), yy - lean * lean);
            sum + share([at(slice), at(slice + 1.0)]) * share(upwards)
        })
    }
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
