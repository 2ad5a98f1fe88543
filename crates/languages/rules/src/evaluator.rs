//! Runs a program over one camera's frames, and keeps the results that `previous` reads.

use std::cell::Cell;

use safety_base::Level;
use safety_vision::Picture;

use crate::Program;
use crate::code::{Needs, Size, Subject};
use crate::kernels::Kernels;
use crate::machine::{Machine, Outcome, Output};

const UNCHECKED: Outcome = (Level::Unchecked, 0.0, 0.0);

/// One rule's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The rule's name.
    pub name: String,
    /// `Unchecked` while an earlier frame or an eye that the rule reads is missing.
    pub level: Level,
    /// What its `case` looked at: 0 while unchecked, and NaN, with `Bad`, if it is undefined.
    pub value: f64,
    /// The nearest finite bound of the ok interval.
    pub limit: f64,
}

/// Judges one camera's frames in order. It allocates only on the first frame of a new size.
#[derive(Debug)]
pub struct Evaluator {
    program: Program,
    kernels: Vec<Kernels>,
    outputs: Vec<Vec<Output>>,
    locals: Vec<f64>,
    verdicts: Vec<Verdict>,
    /// The eyes' sizes in the last frame, and how many frames before it had the same.
    run: Option<([Option<Size>; 2], usize)>,
}

impl Evaluator {
    /// An evaluator that has seen no frame.
    pub fn new(program: &Program) -> Self {
        let (code, (level, value, limit)) = (&program.0, UNCHECKED);
        let verdict = |name: &str| Verdict { name: name.into(), level, value, limit };
        Self {
            program: program.clone(),
            kernels: code.steps.iter().map(|_| Kernels::default()).collect(),
            outputs: code.oldest.iter().map(|age| vec![Output::default(); age + 1]).collect(),
            locals: vec![0.0; code.locals],
            verdicts: program.rule_names().map(verdict).collect(),
            run: None,
        }
    }

    /// Judges the next frame. One whose size differs from the last has no earlier frames.
    pub fn run(&mut self, left: Picture, right: Option<Picture>) -> &[Verdict] {
        let code = &*self.program.0;
        let right = right.filter(|_| code.stereo);
        let eyes = [left, right.unwrap_or(left)];
        let read = right.filter(|_| self.program.needs_right_eye());
        let sizes = [Some(left.size()), read.map(|right| right.size())];
        let history = match self.run {
            Some((before, history)) if before == sizes => history.saturating_add(1),
            _ => 0,
        };
        self.run = Some((sizes, history));
        let met = |needs: Needs| needs.history <= history && (right.is_some() || !needs.right_eye);

        let locals = Cell::from_mut(&mut self.locals[..]).as_slice_of_cells();
        for (index, (needs, step)) in code.steps.iter().enumerate().filter(|(_, step)| met(step.0))
        {
            let (earlier, rest) = self.outputs.split_at_mut(index);
            let ages = &mut rest[0];
            let last = if history > needs.history { ages[0].fields[0] } else { 0.0 };
            ages.rotate_right(1);
            let machine = Machine { outputs: earlier, locals };
            self.kernels[index].run(step, eyes, &machine, last, &mut ages[0]);
            if history == needs.history {
                // Nothing reads these yet. Sizing them now keeps later frames from allocating.
                let (newest, older) = ages.split_at_mut(1);
                older.iter_mut().for_each(|output| output.make_room_for(&newest[0]));
            }
        }

        let machine = Machine { outputs: &self.outputs, locals };
        let rules = code.rules.iter();
        let rules =
            rules.map(|rule| if met(rule.needs) { machine.judge(&rule.body) } else { UNCHECKED });
        let sizes = code.sizes.iter().flat_map(|&(subject, declared)| {
            let found = match subject {
                Subject::Input => eyes.map(|eye| Some(eye.size())),
                Subject::Image(at) => {
                    [met(code.steps[at.step].0).then(|| machine.output(at).image.size()), None]
                }
            };
            found.into_iter().flatten().map(move |found| compare(found, declared))
        });
        let size = sizes.reduce(|worst, next| if next.0 > worst.0 { next } else { worst });
        for (verdict, outcome) in
            self.verdicts.iter_mut().zip(rules.chain([size.unwrap_or(UNCHECKED)]))
        {
            (verdict.level, verdict.value, verdict.limit) = outcome;
        }
        &self.verdicts
    }

    /// The results of the last run; all unchecked before the first.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// Makes the next frame a first one.
    pub fn forget(&mut self) {
        self.run = None;
    }
}

/// The width against the declared one, or the height if only that differs.
fn compare(found: Size, declared: Size) -> Outcome {
    let by_height = found.0 == declared.0 && found.1 != declared.1;
    let (value, limit) = if by_height { (found.1, declared.1) } else { (found.0, declared.0) };
    (Level::Warn.when(value != limit), value as f64, limit as f64)
}
