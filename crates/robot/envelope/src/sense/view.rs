//! Where one sweep would have seen an object.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine2, DAffine2, DVec2, Mat2, Vec2};

use super::quick::{angle, whole};
use super::terrain::{RINGS, SECTORS};

/// Each ray is cut into this many cells, one bit each.
const CELLS: usize = u128::BITS as usize;
/// The cells before each cell.
const BEFORE: [u128; 256] = {
    let mut masks = [u128::MAX; 256];
    let mut cell = 0;
    while cell < CELLS {
        masks[cell] = (1 << cell) - 1;
        cell += 1;
    }
    masks
};

/// One sweep's rays, seen from above.
#[derive(Clone, Debug, Default)]
pub(crate) struct View {
    /// From the robot's frame at the time of the sweep to the track's.
    pub pose: DAffine2,
    pub layout: Layout,
    /// How steeply the lowest ray falls in each sector of a whole turn; empty for a level scanner.
    pub steepest: Vec<f32>,
    /// For each such sector of a cloud, the terrain's rings that are bare ground.
    pub bare: Vec<u64>,
    /// For each direction, the cells in which an object would have been hit.
    rays: Vec<u128>,
    /// Those of any direction. Within a cloud's blind ring there are none, and no ray need be asked.
    anywhere: u128,
    /// Steps in a whole turn, and cells in a metre.
    per_turn: f32,
    per_metre: f32,
}

/// How a view's rays lie in the robot's frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    /// Where they start, and how high above the ground.
    pub origin: Vec2,
    pub height: f32,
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

/// A view, as asked about places in some other frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lookout<'a> {
    view: &'a View,
    /// From that frame to offsets from the sensor.
    to_offset: Affine2,
}

impl Layout {
    /// The first cell, and in the upper byte the one past the last, of a ray that would have hit an
    /// object anywhere between two distances over the ground.
    #[inline(always)]
    pub fn cells(&self, from: f32, to: f32) -> u16 {
        // An object is as deep as it is wide, so it is also hit when it stands just outside.
        let (slack, per_metre) = (self.width / 2.0, CELLS as f32 / self.reach);
        let cell = |distance: f32| whole(distance * per_metre, CELLS as f32);
        (if from <= to && to > 0.0 { cell(from - slack) | cell(to + slack) << 8 } else { 0 }) as u16
    }
}

impl View {
    /// Starts a sweep in which nothing is known.
    pub fn reset(&mut self, layout: Layout) {
        self.layout = layout;
        (self.per_turn, self.per_metre) = (TAU / layout.step.abs(), CELLS as f32 / layout.reach);
        self.steepest.clear();
        self.bare.clear();
        self.anywhere = 0;
        self.rays.clear();
        self.rays.resize(layout.count, 0);
    }

    /// Takes over the space that `other` shows clear, keeping its own buffer.
    pub fn copy_from(&mut self, other: &Self) {
        (self.pose, self.layout) = (other.pose, other.layout);
        (self.per_turn, self.per_metre) = (other.per_turn, other.per_metre);
        self.rays.clone_from(&other.rays);
        self.anywhere = other.anywhere;
    }

    /// Notes the `Layout::cells` of some rays.
    #[inline(always)]
    pub fn clear(&mut self, rays: impl Iterator<Item = (usize, u16)>) {
        // Neighbours in a cloud often share a ray, and one write for all of them is quicker.
        let (mut current, mut sum, mut anywhere) = (0, 0, self.anywhere);
        for (ray, cells) in rays.chain([(usize::MAX, 0)]) {
            if ray != current {
                if let Some(ray) = self.rays.get_mut(current) {
                    *ray |= sum;
                }
                (current, sum, anywhere) = (ray, 0, anywhere | sum);
            }
            sum |= BEFORE[usize::from(cells >> 8)] & !BEFORE[usize::from(cells as u8)];
        }
        self.anywhere = anywhere;
    }

    /// The length of a ray's cells.
    pub fn cell(&self) -> f32 {
        self.layout.reach / CELLS as f32
    }

    /// Whether no object can hide at this offset from the sensor, nor on the stretch of its ray from
    /// `before` it to `beyond` it.
    #[inline]
    pub fn is_clear_along(&self, offset: Vec2, before: f32, beyond: f32) -> bool {
        let distance = offset.length();
        let span = [distance - before, distance + beyond];
        self.cells(span).is_some() && self.covers([self.position(offset); 2], span)
    }

    /// Whether an object of this height that was at this offset would have been hit. It errs
    /// towards no, and is quick about it.
    #[inline(always)]
    pub fn shows_gone(&self, offset: Vec2, [position, distance]: [f32; 2], height: f32) -> bool {
        // At the edge of a blind ring a ray grazes an object's top, so the ray must reach well down.
        let before = if self.steepest.is_empty() { 0.0 } else { 2.0 * self.layout.width };
        let (ray, cell) = (position as usize, (distance * self.per_metre) as u32);
        let passes = |ray: &u128| ray.checked_shr(cell).is_some_and(|cells| cells & 1 != 0);
        (self.layout.binned || self.rays.get(ray).is_none_or(passes))
            && self.covers([position; 2], [distance - before, distance])
            && self.lowest(offset, distance) <= height + 0.01
    }

    /// Whether the ground was seen at a located place, with nothing on it. No ray returns from
    /// above a crest, so there only the ground itself shows that a thing has gone.
    #[inline]
    pub fn is_bare(&self, [position, distance]: [f32; 2]) -> bool {
        let sector = ((position + 0.5) * SECTORS as f32 / self.per_turn) as usize % SECTORS;
        let ring = (distance / self.layout.reach * (RINGS - 1) as f32) as usize;
        self.bare.get(sector).is_some_and(|rings| ring < RINGS && rings >> ring & 1 == 1)
    }

    /// An offset's position among the rays, and its distance.
    #[inline(always)]
    pub fn locate(&self, offset: Vec2) -> [f32; 2] {
        [self.position(offset), offset.length()]
    }

    /// How high above the ground the lowest ray passes.
    fn lowest(&self, offset: Vec2, distance: f32) -> f32 {
        let Some(last) = self.steepest.len().checked_sub(1) else { return self.layout.height };
        let sector = (angle(offset) + PI) / TAU * self.steepest.len() as f32;
        self.layout.height - self.steepest[last.min(sector as usize)] * distance
    }

    /// For places in the frame that `to_track` starts from, which is near the sweep.
    pub fn lookout(&self, to_track: DAffine2) -> Lookout<'_> {
        let mut to_offset = (self.pose.inverse() * to_track).as_affine2();
        to_offset.translation -= self.layout.origin;
        Lookout { view: self, to_offset }
    }

    /// Where a direction lies among the rays, in steps from the first and within one turn.
    #[inline(always)]
    fn position(&self, offset: Vec2) -> f32 {
        let Layout { to_sensor, first, step, .. } = self.layout;
        let turns = (angle(to_sensor * offset) - first) * (TAU.recip().copysign(step)) + 4.0;
        (turns - whole(turns - 0.5, 8.0) as i32 as f32) * self.per_turn
    }

    /// The widest gap between rays, in steps, in which no object fits at this distance.
    #[inline]
    fn widest(&self, distance: f32) -> f32 {
        let Layout { binned, width, .. } = self.layout;
        // Close to the sensor one ray would do for any angle.
        (width / distance).min(FRAC_PI_2) * (self.per_turn * TAU.recip())
            - f32::from(u8::from(binned))
    }

    /// A ray and its position. Stepping past either end goes on from the other, a whole turn away.
    #[inline]
    fn ray(&self, index: isize) -> Option<(u128, f32)> {
        let (count, per_turn) = (self.rays.len() as isize, self.per_turn);
        let (index, shift) = match index {
            ..0 => (index + count, -per_turn),
            _ if index >= count => (index - count, per_turn),
            _ => (index, 0.0),
        };
        Some((*self.rays.get(index as usize)?, index as f32 + shift))
    }

    /// The cells between two distances, unless no ray can have them all.
    #[inline]
    fn cells(&self, span: [f32; 2]) -> Option<u128> {
        let [near, far] = span.map(|distance| (distance * self.per_metre) as u8 as usize);
        let cells = (far < CELLS).then(|| BEFORE[far + 1] & !BEFORE[near.min(CELLS)]);
        cells.filter(|&cells| self.anywhere & cells == cells)
    }

    /// Whether, between two positions and two distances, every place lies between two rays that
    /// would have hit an object there, and that are no farther apart than its width.
    #[inline]
    fn covers(&self, [from, to]: [f32; 2], [near, far]: [f32; 2]) -> bool {
        let Some(cells) = self.cells([near, far]) else { return false };
        let widest = self.widest(far);
        let mut start = (from as i32 as isize).min(self.rays.len() as isize - 1);
        let mut index = start;
        let mut last = loop {
            match self.ray(index) {
                Some((ray, at)) if from - at <= widest && ray & cells == cells => break at,
                Some((_, at)) if from - at <= widest => index -= 1,
                _ => return false,
            }
        };
        // Far from the end, each step goes to the farthest ray that will do.
        while last + widest < to {
            let reached = |index| {
                let (ray, at) = self.ray(index)?;
                (at - last <= widest && ray & cells == cells).then_some((index, at))
            };
            let mut farthest_first = (start + 1..=start + widest as isize).rev();
            let Some(next) = farthest_first.find_map(reached) else { break };
            (start, last) = next;
        }
        for index in start + 1.. {
            match self.ray(index) {
                Some((ray, at)) if at - last <= widest && ray & cells == cells => last = at,
                Some((_, at)) if at - last <= widest => continue,
                _ => break,
            }
            if last >= to {
                return true;
            }
        }
        false
    }
}

impl Lookout<'_> {
    #[inline]
    fn offset(&self, place: DVec2) -> Vec2 {
        self.to_offset.transform_point2(place.as_vec2())
    }

    /// Whether no object can hide at this place.
    #[inline]
    pub fn is_clear(&self, place: DVec2) -> bool {
        self.view.is_clear_along(self.offset(place), 0.0, 0.0)
    }

    /// A quick test that every place within `pad` of the hull of these corners is clear. It may
    /// fail where each place alone would pass.
    pub fn is_all_clear(&self, corners: [DVec2; 4], pad: f32) -> bool {
        let view = self.view;
        let offsets = corners.map(|corner| self.offset(corner));
        let ahead = (offsets[0] + offsets[1] + offsets[2] + offsets[3]).normalize_or_zero();
        let near = offsets.iter().map(|offset| offset.dot(ahead)).fold(f32::MAX, f32::min) - pad;
        let far =
            offsets.iter().map(|offset| offset.length_squared()).fold(0.0, f32::max).sqrt() + pad;
        if near <= 2.0 * pad.max(0.01) {
            return false;
        }
        let sideways = |a: &&Vec2, b: &&Vec2| 0f32.total_cmp(&a.perp_dot(**b));
        let ends = [offsets.iter().min_by(sideways), offsets.iter().max_by(sideways)];
        let [a, b] = ends.map(|end| view.position(end.copied().unwrap_or_default()));
        let (per_turn, spread) = (view.per_turn, 1.1 * pad / near / view.layout.step.abs());
        // The corners span less than half a turn, so the short way round is the one between them.
        let (low, high) = (a.min(b), a.max(b));
        let (from, to) =
            if high - low < per_turn / 2.0 { (low, high) } else { (high, low + per_turn) };
        let lift = if from < spread { per_turn } else { 0.0 };
        view.covers([from - spread + lift, to + spread + lift], [near, far])
    }
}
