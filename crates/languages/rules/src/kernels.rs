//! Runs a program's steps on a new frame, by calling the image kernels.

use safety_vision::{Components, Gray, HighPass, Patches, Picture, Shrinker, histogram};

use crate::code::Step;
use crate::machine::{Machine, Output};

/// The buffers of one step. Each has its own, so that images of different sizes do not replan.
#[derive(Debug, Default)]
pub struct Kernels {
    shrinker: Shrinker,
    high_pass: HighPass,
    components: Components,
    patches: Patches,
}

impl Kernels {
    /// Overwrites `out`. `last` is the first number that this step gave a frame ago, or 0.
    pub fn run(
        &mut self,
        step: &Step,
        eyes: [Picture; 2],
        machine: &Machine,
        last: f64,
        out: &mut Output,
    ) {
        let image = |source| -> &Gray { &machine.output(source).image };
        match *step {
            Step::Luma { right_eye } => out.image.set_luma(eyes[usize::from(right_eye)]),
            Step::Shrink { source, size } => {
                self.shrinker.shrink(image(source), size, &mut out.image)
            }
            Step::Histogram { source, bins } => {
                out.bins.resize(bins, 0);
                histogram(image(source), &mut out.bins);
            }
            Step::HighPass { source, cutoff } => {
                let energy = self.high_pass.measure(image(source), cutoff);
                out.fields = [energy.before, energy.after];
            }
            Step::Components { source, threshold } => {
                let blobs = self.components.measure(image(source), threshold);
                out.fields = [blobs.largest.into(), blobs.count.into()];
            }
            Step::Patch { source, region } => {
                let patch = self.patches.measure(image(source), region);
                out.fields = [patch.mean, patch.detail];
            }
            Step::Change { source, reference } => {
                out.fields[0] = image(source).change(image(reference))
            }
            Step::Value(ref value) => out.fields[0] = machine.number(value),
            Step::Streak(ref condition) => {
                // An undefined frame is reported once, and then the count starts again.
                out.fields[0] = machine.number(condition) * (last.max(0.0) + 1.0);
            }
        }
    }
}
