//! Sorts a sweep's rays by their height above the ground: which part of each would have hit an
//! object, and which end on an obstacle. It works on blocks of columns, so that it vectorises.

use glam::Vec2;

use super::sweep::{Context, Sweep};

/// Rays are sorted in blocks of this many, which stay in the cache.
pub(super) const BLOCK: usize = 256;

/// Heights above the ground, in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    /// A return is an obstacle above this, which grows with the distance by `slack`...
    pub floor: f32,
    pub slack: f32,
    /// ...and up to this.
    pub top: f32,
}

/// Where some rays end.
pub(super) struct Ends<'a> {
    /// From the sensor in the robot's axes, and over the ground.
    pub xs: &'a [f32],
    pub ys: &'a [f32],
    pub distances: &'a [f32],
    /// Above the plane that the robot stands on, and above the ground.
    pub zs: &'a [f32],
    pub heights: &'a [f32],
}

/// Takes at most a block of rays. `ray` gives each one's place in the view, and `return_at` the
/// place of its return on the robot, if it has one that is not masked.
#[inline(always)]
pub(super) fn sort(
    context: &Context<'_>,
    band: Band,
    ends: Ends<'_>,
    sweep: &mut Sweep,
    ray: impl Fn(usize) -> usize,
    return_at: impl Fn(usize, Vec2) -> Option<Vec2>,
) {
    let (layout, object) = (sweep.view.layout, context.settings.object_height as f32 + 1e-4);
    let count = ends.heights.len().min(BLOCK);
    let (mut cells, mut hits) = ([0u16; BLOCK], [false; BLOCK]);
    let inputs = ends.heights.iter().zip(ends.distances);
    for ((cells, hit), (&height, &distance)) in cells.iter_mut().zip(&mut hits).zip(inputs) {
        let floor =
            band.floor + band.slack * if distance < layout.reach { distance } else { layout.reach };
        // A level ray gives huge numbers here, which select all of it or none.
        let per_height = distance / (height - layout.height + 1e-20);
        let (a, b) = ((floor - layout.height) * per_height, (object - layout.height) * per_height);
        let (from, to) = if a < b { (a, b) } else { (b, a) };
        *cells = layout
            .cells(if from > 0.0 { from } else { 0.0 }, if to < distance { to } else { distance });
        *hit = (height > floor) & (height <= band.top) & (distance < layout.reach);
    }
    sweep.view.clear((0..count).map(|index| (ray(index), cells[index])));
    let (mut indices, mut found) = ([0u8; BLOCK], 0);
    for (index, &hit) in hits[..count].iter().enumerate() {
        indices[found % BLOCK] = index as u8;
        found += usize::from(hit);
    }
    for index in indices[..found].iter().map(|&index| usize::from(index)) {
        if let Some(place) =
            return_at(index, Vec2::new(ends.xs[index], ends.ys[index]) + layout.origin)
        {
            sweep.returns.push(place, ends.heights[index], ends.zs[index]);
        }
    }
}
