//! What one sweep of a lidar shows: obstacles, and where an object would have been seen.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec2, Mat2, Vec2};

/// Each ray is cut into this many cells, one bit each.
const CELLS: f32 = u128::BITS as f32;

/// One sweep, in the robot's frame at the time of the sweep.
#[derive(Clone, Debug, Default)]
pub(crate) struct View {
    /// The returns that the body could touch.
    pub obstacles: Vec<DVec2>,
    /// How many of them were inside the footprint and have been moved to its edge.
    pub inside: usize,
    /// For each direction, the cells in which an object would have been hit.
    rays: Vec<u128>,
    layout: Layout,
    cells_per_metre: f32,
}

/// How a view's rays lie.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    /// Where they start.
    pub origin: Vec2,
    /// From the robot's axes to those in which the rays' angles are even.
    pub to_sensor: Mat2,
    /// The first ray's angle, and the angle from each to the next.
    pub first: f32,
    pub step: f32,
    pub count: usize,
    /// Whether a ray may lie anywhere within its step.
    pub binned: bool,
    /// The farthest that matters.
    pub reach: f32,
    /// The width of the thinnest object.
    pub width: f32,
}

impl View {
    /// Starts a sweep in which nothing is known.
    pub fn reset(&mut self, layout: Layout) {
        self.obstacles.clear();
        self.inside = 0;
        self.rays.clear();
        self.rays.resize(layout.count, 0);
        self.cells_per_metre = CELLS / layout.reach;
        self.layout = layout;
    }

    /// Notes that the ray would have hit an object anywhere between two distances over the ground.
    #[inline]
    pub fn clear(&mut self, ray: usize, from: f32, to: f32) {
        // An object is as deep as it is wide, so it is also hit when it stands just outside.
        let slack = self.layout.width / 2.0;
        let below = |distance: f32| {
            let cells = (distance * self.cells_per_metre + 0.5) as u32;
            1u128.checked_shl(cells).unwrap_or(0).wrapping_sub(1)
        };
        let cells = below(to + slack) & !below(from - slack);
        if let Some(ray) = self.rays.get_mut(ray).filter(|_| from <= to) {
            *ray |= cells;
        }
    }

    /// The ray nearest to a direction, in a view whose rays go once around from -π.
    #[inline]
    pub fn ray_towards(&self, offset: Vec2) -> usize {
        (((angle(offset) + PI) / self.layout.step) as usize).min(self.layout.count - 1)
    }

    /// Whether no object can hide at this place: it lies between two rays that would have hit one,
    /// and they are no farther apart than its width.
    pub fn is_clear(&self, place: DVec2) -> bool {
        let Layout { origin, to_sensor, first, step, count, binned, width, .. } = self.layout;
        let offset = place.as_vec2() - origin;
        let distance = offset.length();
        let Some(cell) = 1u128.checked_shl((distance * self.cells_per_metre) as u32) else {
            return false;
        };
        let per_turn = TAU / step.abs();
        let position = (angle(to_sensor * offset) - first) / step;
        let position = position - (position / per_turn).floor() * per_turn;
        // Gaps are measured in steps. Close to the sensor one ray would do for any angle.
        let widest = (width / distance).min(FRAC_PI_2) / step.abs() - f32::from(u8::from(binned));
        // Stepping past either end of the rays goes on from the other, a whole turn away.
        let nearest = |mut ray: isize, way: isize| loop {
            let (index, turns) = match ray {
                ..0 => (ray + count as isize, -1.0),
                _ if ray >= count as isize => (ray - count as isize, 1.0),
                _ => (ray, 0.0),
            };
            let gap = (index as f32 + turns * per_turn - position).abs();
            match self.rays.get(index as usize) {
                Some(cells) if gap <= widest && cells & cell != 0 => break gap,
                Some(_) if gap <= widest => ray += way,
                _ => break f32::INFINITY,
            }
        };
        let before = (position as isize).min(count as isize - 1);
        nearest(before, -1) + nearest(before + 1, 1) <= widest
    }
}

/// `atan2` to within 2e-5 rad, by an odd polynomial on the first octant.
#[inline]
fn angle(vector: Vec2) -> f32 {
    let (x, y) = (vector.x.abs(), vector.y.abs());
    let (small, large) = if y > x { (x, y) } else { (y, x) };
    let ratio = small / (large + f32::MIN_POSITIVE);
    let square = ratio * ratio;
    let terms = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
    let octant = ratio * terms.into_iter().fold(0.0, |sum, term| sum * square + term);
    let quadrant = if y > x { FRAC_PI_2 - octant } else { octant };
    (if vector.x < 0.0 { PI - quadrant } else { quadrant }).copysign(vector.y)
}
