//! Values over time, and the straight line through them.

/// Seconds, and a value then.
pub(super) type Point = (f64, f64);

/// Those of the points, which are in the order of time, from one moment and before another.
pub(super) fn between(points: &[Point], from: f64, until: f64) -> &[Point] {
    let points = &points[points.partition_point(|point| point.0 < from)..];
    &points[..points.partition_point(|point| point.0 < until)]
}

pub(super) fn mean(points: &[Point]) -> f64 {
    points.iter().map(|point| point.1).sum::<f64>() / points.len() as f64
}

/// The distance travelled by each speed's time.
pub(super) fn travel(speeds: &[Point]) -> Vec<Point> {
    let steps = speeds.windows(2).scan(0.0, |sum, two| {
        *sum += (two[1].0 - two[0].0) * (two[0].1 + two[1].1) / 2.0;
        Some((two[1].0, *sum))
    });
    speeds.first().map(|first| (first.0, 0.0)).into_iter().chain(steps).collect()
}

/// The value at a time, on the line between the points around it or else at the nearer end.
pub(super) fn at(points: &[Point], time: f64) -> f64 {
    let next = points.partition_point(|point| point.0 < time);
    match (points[..next].last(), points.get(next)) {
        (Some(a), Some(b)) => a.1 + (b.1 - a.1) * (time - a.0) / (b.0 - a.0),
        (a, b) => a.or(b).map_or(0.0, |point| point.1),
    }
}

/// The least-squares line through at least three points.
pub(super) struct Line {
    pub slope: f64,
    /// The standard deviation of the points about it.
    pub scatter: f64,
    centre: Point,
    /// The sum of the squares of the points' distances from the centre, along the first axis.
    spread: f64,
    count: f64,
}

impl Line {
    pub fn through(points: &[Point]) -> Option<Self> {
        let count = points.len() as f64;
        let centre = (points.iter().map(|point| point.0).sum::<f64>() / count, mean(points));
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            points.iter().map(|point| term(point.0 - centre.0, point.1 - centre.1)).sum()
        };
        let spread = sum(&|x, _| x * x);
        let slope = sum(&|x, y| x * y) / spread;
        let scatter = (sum(&|x, y| (y - slope * x).powi(2)) / (count - 2.0)).sqrt();
        let is_fixed = count >= 3.0 && scatter.is_finite();
        is_fixed.then_some(Self { slope, scatter, centre, spread, count })
    }

    /// The slope's standard error, if the values have this much noise.
    pub fn slope_error(&self, noise: f64) -> f64 {
        noise / self.spread.sqrt()
    }

    /// When it has a value, and the standard error of that.
    pub fn reaches(&self, value: f64, noise: f64) -> (f64, f64) {
        let away = (value - self.centre.1) / self.slope;
        let error = noise * (self.count.recip() + away * away / self.spread).sqrt();
        (self.centre.0 + away, error / self.slope.abs())
    }
}
