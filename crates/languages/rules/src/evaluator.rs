//! Runs a program over one camera's frames, and keeps the results that `previous` reads.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use safety_base::{Level, Stamp};
use safety_vision::{Gray, Lens, Picture};

use crate::Program;
use crate::code::{Needs, Num, Size, Step, Subject};
use crate::kernels::{Frame, Kernels, Memory};
use crate::machine::{Machine, Output};
use crate::timing::Pace;

/// A level, the value that led to it, and the nearest limit.
pub(crate) type Outcome = (Level, f64, f64);

pub(crate) const UNCHECKED: Outcome = (Level::Unchecked, 0.0, 0.0);

/// One rule's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The rule's name.
    pub name: String,
    /// What the rule says that it guards against.
    pub hazard: Option<String>,
    /// `Unchecked` while an earlier frame or an eye that the rule reads is missing.
    pub level: Level,
    /// The file's own name for the result of a checked rule.
    pub state: Option<Arc<str>>,
    /// What its `case` looked at: 0 while unchecked, and NaN, with `Bad`, if it is undefined.
    pub value: f64,
    /// The nearest finite bound of the ok interval.
    pub limit: f64,
}

/// What is known of a stereo camera's geometry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rig {
    /// Whether a point is on the same row in both pictures.
    pub rectified: Option<bool>,
    /// The left and the right eye's calibration.
    pub lenses: Option<[Lens; 2]>,
}

/// Judges one camera's frames in order. It allocates only on the first frames of a new size.
#[derive(Debug)]
pub struct Evaluator {
    /// What `disparity` and a stereo camera's `.rectified` go by.
    pub rig: Rig,
    program: Program,
    kernels: Kernels,
    memories: Vec<Memory>,
    outputs: Vec<Vec<Output>>,
    locals: Vec<Cell<f64>>,
    ranked: RefCell<Vec<f64>>,
    verdicts: Vec<Verdict>,
    /// The eyes' sizes in the last frame, and how many frames before it had the same.
    run: Option<([Option<Size>; 2], usize)>,
    pace: Pace,
    /// The outcomes that `IMPLICIT` names.
    implicit: [Outcome; 3],
}

impl Evaluator {
    /// An evaluator that has seen no frame.
    pub fn new(program: &Program) -> Self {
        let (code, (level, value, limit)) = (&program.0, UNCHECKED);
        let verdict = |(index, name): (usize, &str)| {
            let hazard = code.rules.get(index).and_then(|rule| rule.hazard.clone());
            Verdict { name: name.into(), hazard, level, state: None, value, limit }
        };
        Self {
            rig: Rig::default(),
            program: program.clone(),
            kernels: Kernels::default(),
            memories: code.steps.iter().map(|_| Memory::default()).collect(),
            outputs: code.oldest.iter().map(|age| vec![Output::default(); age + 1]).collect(),
            locals: vec![Cell::new(0.0); code.locals],
            ranked: Vec::with_capacity(code.ranked).into(),
            verdicts: program.rule_names().enumerate().map(verdict).collect(),
            run: None,
            pace: Pace::default(),
            implicit: [UNCHECKED; 3],
        }
    }

    /// Judges the next frame. One whose size differs from the last has no earlier frames.
    pub fn run(&mut self, left: Picture, right: Option<Picture>) -> &[Verdict] {
        let code = &*self.program.0;
        let right = right.filter(|_| code.stereo);
        let frame = Frame { eyes: [left, right.unwrap_or(left)], rig: &self.rig };
        let read = right.filter(|_| self.program.needs_right_eye());
        let sizes = [Some(left.size()), read.map(|right| right.size())];
        let history = match self.run {
            Some((before, history)) if before == sizes => history.saturating_add(1),
            _ => 0,
        };
        self.run = Some((sizes, history));
        let met = |needs: Needs| needs.history <= history && (right.is_some() || !needs.right_eye);

        let (locals, ranked, states) = (&self.locals[..], &self.ranked, code.states.len());
        // No measurement reads a number, so they go first, while the frame is in the cache.
        let due = code.steps.iter().enumerate().filter(|(_, step)| met(step.0));
        let measurements = due.clone().filter(|(_, (_, step))| !step.is_arithmetic());
        for (index, (needs, step)) in
            measurements.chain(due.filter(|(_, (_, step))| step.is_arithmetic()))
        {
            let (outputs, rest) = self.outputs.split_at_mut(index);
            let (ages, memory, is_first) =
                (&mut rest[0], &mut self.memories[index], history == needs.history);
            if is_first {
                memory.tally = 0;
            }
            ages.rotate_right(1);
            self.kernels.run(
                step,
                memory,
                frame,
                &Machine { outputs, locals, ranked, states },
                &mut ages[0],
            );
            if is_first {
                // Nothing reads these yet. Sizing them now keeps later frames from allocating.
                let (newest, older) = ages.split_at_mut(1);
                older.iter_mut().for_each(|output| output.make_room_for(&newest[0]));
            }
        }

        for (verdict, rule) in self.verdicts.iter_mut().zip(&code.rules) {
            let [state, value, limit, ..] = self.outputs[rule.step][0].fields;
            let state = met(code.steps[rule.step].0).then_some(state as usize);
            verdict.state = state.map(|state| code.states[state].clone());
            (verdict.level, verdict.value, verdict.limit) =
                state.map_or(UNCHECKED, |state| (code.level(state), value, limit));
        }
        let sizes = code.sizes.iter().filter_map(|&(subject, declared)| {
            let found = match subject {
                Subject::Eye(eye) => [Some(left), right][eye].map(|eye| eye.size()),
                Subject::Image(at) => {
                    let needs = code.steps[at.step].0;
                    met(Needs { history: needs.history + at.age, ..needs })
                        .then(|| self.outputs[at.step][at.age].image.size())
                }
            };
            found.map(|found| compare(found, declared))
        });
        let size = sizes.reduce(|worst, next| if next.0 > worst.0 { next } else { worst });
        self.settle(0, size)
    }

    /// Learns when a frame was taken, for the input's rate.
    pub fn arrived(&mut self, stamp: Stamp) {
        let outcome = self.program.0.period.map(|period| self.pace.arrived(stamp, period));
        self.settle(1, outcome);
    }

    /// Learns how many seconds the last frame's verdicts took, for the output's deadline.
    pub fn took(&mut self, seconds: f64) {
        let outcome = self.program.0.deadline.map(|deadline| self.pace.took(seconds, deadline));
        self.settle(2, outcome);
    }

    /// The results of the last run; all unchecked before the first.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// The last frame's left or only luma, if the rules take it.
    pub fn luma(&self) -> Option<&Gray> {
        let is_luma = |(_, step): &(_, Step)| *step == Step::Luma { right_eye: false };
        Some(&self.outputs[self.program.0.steps.iter().position(is_luma)?][0].image)
    }

    /// Makes the next frame a first one.
    pub fn forget(&mut self) {
        self.run = None;
    }

    /// Whether `condition` holds after the last frame.
    pub(crate) fn holds(&self, condition: &Num) -> bool {
        let Self { outputs, locals, ranked, program, .. } = self;
        Machine { outputs, locals, ranked, states: program.0.states.len() }.number(condition) == 1.0
    }

    /// Sets one of the implicit verdicts, which follow those of the rules.
    fn settle(&mut self, which: usize, outcome: Option<Outcome>) -> &[Verdict] {
        self.implicit[which] = outcome.unwrap_or(UNCHECKED);
        let code = &self.program.0;
        let outcomes = self.implicit.into_iter().zip(code.implicit()).filter(|&(_, has)| has);
        for (verdict, (outcome, _)) in self.verdicts[code.rules.len()..].iter_mut().zip(outcomes) {
            (verdict.level, verdict.value, verdict.limit) = outcome;
        }
        &self.verdicts
    }
}

/// The width against the declared one, or the height if only that differs.
fn compare(found: Size, declared: Size) -> Outcome {
    let by_height = found.0 == declared.0 && found.1 != declared.1;
    let (value, limit) = if by_height { (found.1, declared.1) } else { (found.0, declared.0) };
    (Level::Warn.when(value != limit), value as f64, limit as f64)
}
