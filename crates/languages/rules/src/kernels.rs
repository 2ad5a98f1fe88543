//! Runs a program's steps on a new frame, by calling the image kernels.

use safety_vision::*;

use crate::Rig;
use crate::code::{Fields, MAX_TILES, Step};
use crate::machine::{Machine, Output};

/// A matcher that searches along rows finds nothing further off its row than this, in pixels.
const ON_ROW: f64 = 1.0;

/// What the steps of one frame read, besides each other.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub eyes: [Picture<'a>; 2],
    pub rig: &'a Rig,
}

/// The buffers that all steps share, so that they stay in the cache.
#[derive(Debug, Default)]
pub struct Kernels {
    shrinker: Shrinker,
    components: Components,
    patches: Patches,
}

/// What one step keeps between frames. Its own plans let images of different sizes alternate.
#[derive(Debug, Default)]
pub struct Memory {
    high_pass: HighPass,
    matcher: Matcher,
    /// A count of frames, or a bit for each of the last ones.
    pub tally: u64,
}

impl Kernels {
    /// Overwrites `out`.
    pub fn run(
        &mut self,
        step: &Step,
        memory: &mut Memory,
        frame: Frame,
        machine: &Machine,
        out: &mut Output,
    ) {
        let image = |source| -> &Gray { &machine.output(source).image };
        let mut give = |numbers: &[f64]| out.fields[..numbers.len()].copy_from_slice(numbers);
        match *step {
            Step::Luma { right_eye } => out.image.set_luma(frame.eyes[usize::from(right_eye)]),
            Step::Shrink { source, size } => {
                self.shrinker.shrink(image(source), size, &mut out.image)
            }
            Step::Histogram { source, bins } => {
                out.bins.resize(bins, 0);
                histogram(image(source), &mut out.bins);
            }
            Step::HighPass { source, cutoff } => {
                let energy = memory.high_pass.measure(image(source), cutoff);
                give(&[energy.before, energy.after]);
            }
            Step::Components { source, threshold } => {
                let blobs = self.components.measure(image(source), threshold);
                give(&[blobs.largest.into(), blobs.count.into()]);
            }
            Step::Patch { source, region } => give(&self.patch(image(source), region)),
            Step::Tiles { source, size } => self.tiles(image(source), size, &mut out.items),
            Step::Noise => give(&[noise(frame.eyes[0])]),
            Step::ImageNoise(source) => give(&[noise(image(source).picture())]),
            Step::Change { source, reference } => give(&[image(source).change(image(reference))]),
            Step::StaleRows { source, reference } => {
                give(&[image(source).stale_rows(image(reference))])
            }
            Step::Matches { source, reference, region, rectify } => {
                let (source, items) = (image(source), emptied(&mut out.items));
                let mut keep = |Match { at: [x, y], shift: [dx, dy] }| {
                    items.push(matched([x, y], [x + dx, y + dy]))
                };
                give(&[memory.matcher.find(source, image(reference), region, &mut keep) as f64]);
                let fits = |lenses: &&[Lens; 2]| rectify && lenses[0].size == source.size();
                frame.rig.lenses.as_ref().filter(fits).inspect(|lenses| rectify_all(items, lenses));
            }
            Step::Points { matches, image: source, focal, baseline } => {
                let (width, height) = image(source).size();
                let centre = [width, height].map(|len| (len as f64 - 1.0) / 2.0);
                let usable = |[_, _, dx, dy, ..]: &&Fields| *dx < 0.0 && dy.abs() <= ON_ROW;
                let point = |&[x, y, dx, ..]: &Fields| {
                    [x - centre[0], y - centre[1], focal, 0.0, 0.0, 0.0]
                        .map(|axis| axis * baseline / -dx)
                };
                emptied(&mut out.items)
                    .extend(machine.output(matches).items.iter().filter(usable).map(point));
            }
            Step::Rig => {
                let Rig { rectified, lenses } = frame.rig;
                let calibrated = lenses.is_some_and(|[left, _]| left.size == frame.eyes[0].size());
                let known = if calibrated { Some(true) } else { *rectified };
                give(&[true, false].map(|answer| (known == Some(answer)).into()));
            }
            Step::Value(ref value) => give(&[machine.number(value)]),
            // An undefined frame is reported once, and otherwise counts as one that did not hold.
            Step::Streak(ref condition) => {
                let truth = machine.number(condition);
                memory.tally = (memory.tally + 1) * truth as u64;
                give(&[memory.tally as f64 + 0.0 * truth]);
            }
            Step::Count(ref condition, frames) => {
                let truth = machine.number(condition);
                memory.tally = (memory.tally << u32::from(frames.is_some())) + truth as u64;
                let count = frames.map_or(memory.tally, |frames| {
                    (memory.tally << (64 - frames)).count_ones().into()
                });
                give(&[count as f64 + 0.0 * truth]);
            }
            Step::Rule(ref body) => give(&machine.judge(body)),
        }
    }

    fn patch(&mut self, image: &Gray, region: Region) -> Fields {
        let Patch { mean, spread, detail, sharpness } = self.patches.measure(image, region);
        let Region { left, top, right, bottom } = region;
        [mean, spread, detail, sharpness, (left + right) / 2.0, (top + bottom) / 2.0]
    }

    fn tiles(&mut self, image: &Gray, size: usize, out: &mut Vec<Fields>) {
        let (width, height) = image.size();
        let [columns, rows] = [width, height].map(|len| (len / size).clamp(1, MAX_TILES));
        out.clear();
        for tile in 0..columns * rows {
            let edges =
                |index: usize, count: usize| [index, index + 1].map(|at| at as f64 / count as f64);
            let ([left, right], [top, bottom]) =
                (edges(tile % columns, columns), edges(tile / columns, rows));
            out.push(self.patch(image, Region { left, top, right, bottom }));
        }
    }
}

/// With room for every match, so that no later frame allocates.
fn emptied(items: &mut Vec<Fields>) -> &mut Vec<Fields> {
    items.clear();
    items.reserve_exact(Matcher::MOST);
    items
}

fn matched([x, y]: [f64; 2], [to_x, to_y]: [f64; 2]) -> Fields {
    let (dx, dy) = (to_x - x, to_y - y);
    [x, y, dx, dy, dx.hypot(dy), 0.0]
}

/// A `CameraInfo` describes the raw pictures even where the topic's are already rectified, so the
/// calibration is applied only if it brings most matches nearer to their rows.
fn rectify_all(items: &mut [Fields], [left, right]: &[Lens; 2]) {
    let mut rectified = [Fields::default(); Matcher::MOST];
    for (out, &[x, y, dx, dy, ..]) in rectified.iter_mut().zip(&*items) {
        *out = matched(left.rectify([x, y]), right.rectify([x + dx, y + dy]));
    }
    let nearer = rectified.iter().zip(&*items).filter(|(new, old)| new[3].abs() < old[3].abs());
    if 2 * nearer.count() > items.len() {
        items.copy_from_slice(&rectified[..items.len()]);
    }
    for item in items {
        // Points at infinity then have no disparity.
        let dx = item[2] - (right.projection[2] - left.projection[2]);
        *item = matched([item[0], item[1]], [item[0] + dx, item[1] + item[3]]);
    }
}
