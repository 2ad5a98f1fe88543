//! All the rules of one camera: those that judge each eye alone, and those that judge a pair.

use safety_vision::{Gray, Picture};

use crate::{Evaluator, Program};

/// The programs for one camera.
#[derive(Clone, Debug)]
pub struct Rulebook {
    /// Runs on each eye, or on the left alone if its input is a stereo camera.
    pub eye: Option<Program>,
    /// Runs on each pair.
    pub pair: Option<Program>,
}

impl Rulebook {
    /// A user's `rules` replace the built-in ones for an eye, and for a pair too if their input is a
    /// stereo camera. `stereo_rules` replace only those for a pair.
    pub fn new(rules: Option<Program>, stereo_rules: Option<Program>, has_right_eye: bool) -> Self {
        let rules = rules.unwrap_or_else(Program::builtin);
        if has_right_eye && rules.needs_right_eye() {
            return Self { eye: None, pair: Some(rules) };
        }
        let builtin = || (!rules.is_stereo()).then(Program::builtin_stereo);
        let pair = has_right_eye.then(|| stereo_rules.or_else(builtin)).flatten();
        Self { eye: Some(rules), pair }
    }

    /// Both, where they are there.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.eye.iter().chain(&self.pair)
    }
}

/// Runs a [`Rulebook`], and takes each picture's luma only once.
#[derive(Debug)]
pub struct Judge {
    /// The left or only eye's rules, and the right's.
    pub eyes: [Option<Evaluator>; 2],
    /// The pair's, to be run on the eyes' lumas.
    pub pair: Option<Evaluator>,
    /// Of an eye whose rules do not take it.
    lumas: [Gray; 2],
}

impl Judge {
    /// Before the first picture.
    pub fn new(Rulebook { eye, pair }: &Rulebook, has_right_eye: bool) -> Self {
        let right = eye.as_ref().filter(|program| has_right_eye && !program.is_stereo());
        let [left, right, pair] =
            [eye.as_ref(), right, pair.as_ref()].map(|program| program.map(Evaluator::new));
        Self { eyes: [left, right], pair, lumas: Default::default() }
    }

    /// Judges the left (0) or the right (1) eye's next picture.
    pub fn see(&mut self, eye: usize, picture: Picture) {
        if let Some(rules) = &mut self.eyes[eye] {
            rules.run(picture, None);
        }
        if self.pair.is_some() && self.eyes[eye].as_ref().and_then(Evaluator::luma).is_none() {
            self.lumas[eye].set_luma(picture);
        }
    }

    /// The luma of an eye's last picture, if there are rules for the pair.
    pub fn luma(&self, eye: usize) -> &Gray {
        luma(&self.eyes, &self.lumas, eye)
    }

    /// Judges a pair: each eye's last picture, or the earlier luma that is given in its place.
    pub fn see_pair(&mut self, earlier: [Option<&Gray>; 2]) {
        if let Some(rules) = &mut self.pair {
            let [left, right] =
                [0, 1].map(|eye| earlier[eye].unwrap_or(luma(&self.eyes, &self.lumas, eye)));
            rules.run(left.picture(), Some(right.picture()));
        }
    }

    /// Each evaluator, with the part of the camera that it judges: `left`, `right` or none.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, &Evaluator)> {
        let is_one_of_two = self.eyes[1].is_some();
        let parts = [if is_one_of_two { "left" } else { "" }, "right", ""];
        let evaluators = self.eyes.iter().chain([&self.pair]);
        parts.into_iter().zip(evaluators).filter_map(|(part, rules)| Some((part, rules.as_ref()?)))
    }

    /// Each evaluator.
    pub fn evaluators(&mut self) -> impl Iterator<Item = &mut Evaluator> {
        self.eyes.iter_mut().chain([&mut self.pair]).flatten()
    }
}

fn luma<'a>(eyes: &'a [Option<Evaluator>; 2], lumas: &'a [Gray; 2], eye: usize) -> &'a Gray {
    eyes[eye].as_ref().and_then(Evaluator::luma).unwrap_or(&lumas[eye])
}
