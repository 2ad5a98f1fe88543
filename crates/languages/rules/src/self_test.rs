//! Runs a file's rules on stored pictures, to catch a fault in the rules, the processor or the memory.

use safety_base::Level;
use safety_syntax::Span;

use crate::code::{Code, Num, Test};
use crate::{Evaluator, Program, stock};

/// Repeats a program's tests. Each must hold, and give the very verdicts that it gave at first.
#[derive(Debug)]
pub struct SelfTest {
    program: Program,
    evaluator: Evaluator,
    /// For each test, each verdict's level and the bits of its value.
    known: Vec<Vec<(Level, u64)>>,
    /// For each test, whether it failed when it last ran.
    failed: Vec<bool>,
    next: usize,
}

impl SelfTest {
    /// Runs every test.
    pub fn new(program: &Program) -> Self {
        let mut evaluator = Evaluator::new(program);
        let run = |test| (!passes(&mut evaluator, program, test), results(&evaluator).collect());
        let (failed, known) = program.0.tests.iter().map(run).unzip();
        Self { program: program.clone(), evaluator, known, failed, next: 0 }
    }

    /// Runs the test whose turn it is.
    pub fn run_next(&mut self) {
        let index = self.next % self.known.len();
        let holds = passes(&mut self.evaluator, &self.program, &self.program.0.tests[index]);
        self.failed[index] =
            !holds || results(&self.evaluator).ne(self.known[index].iter().copied());
        self.next = index + 1;
    }

    /// How many tests failed when they last ran.
    pub fn failures(&self) -> usize {
        self.failed.iter().filter(|&&failed| failed).count()
    }

    /// The condition of each test that fails, and what the rules said.
    pub(crate) fn mistakes(&self) -> impl Iterator<Item = (Span, String)> {
        let tests = self.program.0.tests.iter().zip(&self.known).zip(&self.failed);
        let mistake = |((test, known), _): ((&Test, &Vec<(Level, u64)>), _)| {
            let said = self
                .program
                .rule_names()
                .zip(known)
                .filter(|(_, (level, _))| matches!(level, Level::Warn | Level::Bad));
            let said: Vec<_> =
                said.map(|(name, (level, _))| format!("`{name}` is {}", level.name())).collect();
            let said = if said.is_empty() { "no rule complains".into() } else { said.join(", ") };
            (test.span, format!("this does not hold for these pictures: {said}"))
        };
        tests.filter(|&(_, &failed)| failed).map(mistake)
    }
}

/// The test of a file that has none: it asks only for the same verdicts each time.
pub(crate) fn implicit(code: &Code) -> Test {
    let history = code.steps.iter().map(|(needs, _)| needs.history).max().unwrap_or(0);
    let count = (1 + history) * (1 + usize::from(code.stereo));
    let pictures = stock::PICTURES[..2].iter().map(|&(_, drawing)| stock::draw(drawing));
    let pictures = pictures.cycle().take(count).collect();
    Test { span: Span::default(), pictures, condition: Num::Constant(1.0) }
}

fn passes(evaluator: &mut Evaluator, program: &Program, test: &Test) -> bool {
    evaluator.forget();
    for frame in test.pictures.chunks(1 + usize::from(program.is_stereo())) {
        evaluator.run(frame[0].picture(), frame.get(1).map(|right| right.picture()));
    }
    evaluator.holds(&test.condition)
}

fn results(evaluator: &Evaluator) -> impl Iterator<Item = (Level, u64)> {
    evaluator.verdicts().iter().map(|verdict| (verdict.level, verdict.value.to_bits()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_flipped_bit_fails_a_test_from_its_next_turn_on() {
        let mut test = SelfTest::new(&Program::builtin());
        let round = |test: &mut SelfTest| {
            (0..test.known.len()).for_each(|_| test.run_next());
            test.failures()
        };
        assert_eq!(round(&mut test), 0);
        test.known[1][2].1 ^= 1;
        assert_eq!([round(&mut test), round(&mut test)], [1, 1]);
    }
}
