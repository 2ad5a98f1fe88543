//! One constant arc of the footprint, and the exact travel along it until a point is touched.

use glam::{DAffine2, DMat2, DVec2};
use safety_base::Twist;

use super::footprint::{Footprint, velocity};
use super::polygon::Polygon;

/// No point is taken to pass the outline at less than this share of the fastest point's speed.
const SLOWEST: f64 = 0.1;

/// Where the robot is after moving with `twist` for one unit of time.
pub(crate) fn advance(twist: Twist) -> DAffine2 {
    let (sin, cos) = twist.turn.sin_cos();
    let (ahead, aside) = match twist.turn {
        turn if turn.abs() < 1e-6 => (1.0, turn / 2.0),
        turn => (sin / turn, (1.0 - cos) / turn),
    };
    let linear = DVec2::new(twist.x, twist.y);
    let rotation = DMat2::from_cols_array(&[cos, sin, -sin, cos]);
    DAffine2::from_mat2_translation(rotation, linear * ahead + linear.perp() * aside)
}

/// The footprint, set down at some pose and moving along one arc.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    /// From the robot's frame to the frame of the footprint where it is set down.
    pub to_body: DAffine2,
    /// Its motion in that frame for each metre that the fastest point travels.
    pub twist: Twist,
    /// The travel that it took to get to that pose.
    pub head_start: f64,
    /// The most that can be travelled along it.
    pub length: f64,
    /// The share of the speed bound with which the robot can move along it.
    pub share: f64,
    /// Whether it would be shorter or nearer at a lower speed.
    pub grows_with_speed: bool,
    /// How much nearer than measured a point may be. The law takes it off the travel once.
    pub range_error: f64,
}

/// A point to keep clear of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Obstacle {
    pub at: DVec2,
    /// At most its distance from the outline. No path is shorter.
    pub direct: f32,
    /// How far it may have come along the path since it was seen.
    pub approach: f32,
    /// Which lidar saw it, and whether it has dropped out of view.
    pub lidar: u16,
    pub remembered: bool,
}

/// The gap to keep on each side of a path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sides(pub [f64; 2]);

impl Path {
    /// The arc from where the robot is. `twist` moves the fastest point by one metre.
    pub fn arc(twist: Twist) -> Self {
        Self {
            to_body: DAffine2::IDENTITY,
            twist,
            head_start: 0.0,
            length: f64::INFINITY,
            share: 1.0,
            grows_with_speed: false,
            range_error: 0.0,
        }
    }

    /// Any travel along `twist`, and then the fixed motion `last`. That sweeps the same ground as
    /// the footprint displaced by `last` does along the arc, so one path covers every switching point.
    pub fn ending_with(twist: Twist, last: Twist, footprint: &Footprint) -> Self {
        let pose = advance(last);
        let to_body = pose.inverse();
        let linear = to_body.transform_vector2(velocity(twist, pose.translation));
        let twist = Twist::new(linear.x, linear.y, twist.turn);
        Self { to_body, head_start: footprint.speed(last), ..Self::arc(twist) }
    }

    /// Calls `touch` with each point that comes within `sides` of the outline in less than `within`
    /// of travel, or may have since it was seen, and with that travel. It returns the travel within
    /// which to go on looking.
    pub fn sweep<'a>(
        &self,
        outline: &Polygon,
        Sides(sides): Sides,
        points: impl Iterator<Item = &'a Obstacle>,
        mut within: f64,
        mut touch: impl FnMut(Obstacle, f64) -> f64,
    ) {
        let side = sides[0].max(sides[1]);
        let fastest =
            outline.corners().map(|c| velocity(self.twist, c).length()).fold(0.0, f64::max);
        let (low, high) = self.lanes(outline);
        let pad = side * (fastest + self.twist.turn.abs() * side) + 1e-9;
        let lanes = low - pad..=high + pad;
        for &point in points {
            let body = self.to_body.transform_point2(point.at);
            if !lanes.contains(&self.lane(body)) {
                continue;
            }
            // On the inside of a curve, a point's error takes more travel than its own length.
            let pace = velocity(self.twist, body).length().clamp(SLOWEST, 1.0);
            let early = self.range_error * (pace.recip() - 1.0);
            let most =
                (within + 2.0 * f64::from(point.approach) - self.head_start).min(self.length);
            let most = most + early;
            if outline.box_distance_squared(body) > (most.max(0.0) * fastest + side).powi(2) {
                continue;
            }
            let across = self.across(body);
            let probes = [body, body + across * sides[0], body - across * sides[1]];
            let inside = |probe: &&DVec2| (low - 1e-9..=high + 1e-9).contains(&self.lane(**probe));
            let travel = probes
                .iter()
                .filter(inside)
                .map(|&probe| self.contact(outline, probe))
                .fold(most, f64::min);
            if travel < most {
                within = touch(point, self.head_start + (travel - early).max(0.0));
            }
        }
    }

    /// A quick test of whether the outline may ever meet a box, given by its centre and half its size.
    pub fn may_meet(&self, outline: &Polygon) -> impl Fn([DVec2; 2]) -> bool + Copy {
        let (low, high) = self.lanes(outline);
        move |[centre, half]| {
            let body = self.to_body.transform_point2(centre);
            let slope = self.to_body.matrix2.transpose() * velocity(self.twist, body).perp();
            let spread =
                slope.abs().dot(half) + self.twist.turn.abs() * half.length_squared() / 2.0;
            (self.lane(body) - low.midpoint(high)).abs() <= (high - low) / 2.0 + spread + 1e-6
        }
    }

    /// The unit vector across the path at a point, towards the first of the two `Sides`.
    pub fn across(&self, body: DVec2) -> DVec2 {
        velocity(self.twist, body).perp().normalize_or_zero()
    }

    /// A number that stays the same for a fixed point as the robot moves: on a straight path its
    /// offset to the side, and on a curve a function of its distance from the centre.
    #[inline]
    fn lane(&self, body: DVec2) -> f64 {
        let Twist { x, y, turn } = self.twist;
        turn / 2.0 * body.length_squared() + y * body.x - x * body.y
    }

    /// The least and the greatest lane that the outline covers.
    fn lanes(&self, outline: &Polygon) -> (f64, f64) {
        let Twist { x, y, turn } = self.twist;
        let centre = Some(DVec2::new(-y, x) / turn).filter(|centre| centre.is_finite());
        let inner = centre.map(|at| if outline.contains(at) { at } else { outline.nearest(at) });
        let lanes = outline.corners().chain(inner).map(|point| self.lane(point));
        lanes.fold((f64::MAX, f64::MIN), |(low, high), lane| (low.min(lane), high.max(lane)))
    }

    /// The travel until the point enters the outline. With t = 2 tan(angle / 2) / turn, its crossing
    /// of an edge is a quadratic in t that stays exact as the arc straightens.
    fn contact(&self, outline: &Polygon, point: DVec2) -> f64 {
        const TOUCHING: f64 = 1e-7;
        let turn = self.twist.turn;
        let drift = -velocity(self.twist, point);
        let bend = drift.perp() * (-turn / 2.0);
        let mut least = f64::INFINITY;
        for edge in outline.edges() {
            let (outward, offset) = (edge.outward(), point - edge.start);
            let c = outward.dot(offset);
            let c = if c > -TOUCHING { c.max(0.0) } else { c };
            let (a, b) = (c * turn * turn / 4.0 + outward.dot(bend), outward.dot(drift));
            let discriminant = b * b - 4.0 * a * c;
            if discriminant <= 0.0 {
                continue;
            }
            // The root at which it goes inwards, as a fraction, since half a turn is t = infinity.
            let root = discriminant.sqrt();
            let (over, under) = if b <= 0.0 { (2.0 * c, root - b) } else { (-b - root, 2.0 * a) };
            let (over, under) = if over < 0.0 { (-over, -under) } else { (over, under) };
            let half = turn.abs() * over / 2.0;
            let moved = (drift * under + bend * over) * (over / (under * under + half * half));
            if (-TOUCHING..=edge.length + TOUCHING).contains(&edge.along.dot(offset + moved)) {
                let straight = half < 1e-6 * under;
                let travel =
                    if straight { over / under } else { 2.0 * half.atan2(under) / turn.abs() };
                least = least.min(travel);
            }
        }
        least
    }
}
