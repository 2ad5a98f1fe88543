//! Proves a file's claims by induction over the steps. This is the only part of the crate that
//! does I/O, and no node calls it.

mod smt;
mod z3;

use std::io;
use std::time::Duration;

use self::smt::Products::{self, Exact, Opaque, Sampled};
use self::smt::{Goal, Question};
use self::z3::Answer;
use crate::ast::Role;
use crate::term::{Sort, terms};
use crate::{Clause, Machine, Module, Program, Unfit, World};

/// How far a counterexample is looked for: by running a node that has no inputs, and by Z3.
const RUN_STEPS: usize = 10_000;
const SEARCH_STEPS: usize = 24;
/// How many seeds share the time for one question.
const TRIES: u32 = 4;

/// What became of one node or lemma.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its name.
    pub name: String,
    /// Whether it is a lemma.
    pub is_lemma: bool,
    /// What it takes for granted.
    pub assumptions: Vec<Clause>,
    /// What it claims.
    pub claims: Vec<Clause>,
    /// The result.
    pub verdict: Verdict,
    /// The questions that Z3 answered: a file name, and SMT-LIB text.
    pub obligations: Vec<(String, String)>,
}

/// Whether the claims hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// At every step of every run that meets the assumptions.
    Proved,
    /// They fail in this run from the initial state.
    Refuted(Trace),
    /// They fail after these steps, from a state that may be unreachable.
    NotInductive(Trace),
    /// Z3 gave no answer, for this reason.
    Undecided(String),
}

/// Steps that end in a broken claim.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The claims that fail at the last step.
    pub broken: Vec<Clause>,
    /// The streams' names and types.
    pub columns: Vec<(String, Sort)>,
    /// Their values at each step.
    pub steps: Vec<Vec<f64>>,
}

/// Why a proof could not be tried.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The solver did not start.
    #[error("cannot run `z3`; install it with `sudo apt install z3`")]
    Solver(#[from] io::Error),
    /// Anything would follow from these assumptions.
    #[error("the assumptions of `{0}` contradict each other or its parameters' values")]
    Contradictory(String),
    /// A parameter's value is outside its type.
    #[error(transparent)]
    Unfit(#[from] Unfit),
}

impl Verdict {
    /// Its name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Refuted(_) => "refuted",
            Self::NotInductive(_) => "not inductive",
            Self::Undecided(_) => "undecided",
        }
    }
}

/// Judges each lemma, and each node that no other calls. Z3 gets `limit` for each question.
pub fn prove(module: &Module, limit: Duration) -> Result<Vec<Finding>, Error> {
    let mut findings: Vec<Finding> = Vec::new();
    for program in &module.programs {
        let is_lemma = program.role == Role::Lemma;
        if program.role == Role::Contract || (program.is_called && !is_lemma) {
            continue;
        }
        let fixed = program.parameters().unwrap_or_default();
        if !fixed.is_empty() {
            Machine::new(program, World::Model)?;
        }
        let mut prover = Prover { program, fixed, limit, obligations: Vec::new() };
        let verdict = match findings.iter().find(|it| it.is_lemma && it.verdict != Verdict::Proved)
        {
            Some(lemma) if !program.system.facts.is_empty() => {
                Verdict::Undecided(format!("the lemma `{}` is not proved", lemma.name))
            }
            _ => prover.judge()?,
        };
        let (assumptions, claims) = (program.assumptions(), program.claims());
        let (name, obligations) = (program.name.clone(), prover.obligations);
        findings.push(Finding { name, is_lemma, assumptions, claims, verdict, obligations });
    }
    Ok(findings)
}

struct Prover<'a> {
    program: &'a Program,
    fixed: Vec<(usize, f64)>,
    limit: Duration,
    obligations: Vec<(String, String)>,
}

enum Outcome {
    Impossible,
    Found(Trace),
    Unknown(String),
}

impl Prover<'_> {
    fn judge(&mut self) -> Result<Verdict, Error> {
        let system = &self.program.system;
        let depth = if system.registers.is_empty() { 0 } else { system.depth };
        // A lemma's only assumptions are types, and whatever uses it must meet them.
        let is_lemma = self.program.role == Role::Lemma && !self.fixed.is_empty();
        if !system.assumptions.is_empty() && !is_lemma {
            match self.ask_exactly(Goal::Possible, depth + 1, true)? {
                Outcome::Impossible => return Err(Error::Contradictory(self.program.name.clone())),
                Outcome::Unknown(reason) => return Ok(Verdict::Undecided(reason)),
                Outcome::Found(_) => {}
            }
        }
        for last in 0..depth.max(1) {
            match self.decide(Goal::Base, last)? {
                Outcome::Impossible => {}
                Outcome::Found(trace) => return Ok(Verdict::Refuted(trace)),
                Outcome::Unknown(reason) => return Ok(Verdict::Undecided(reason)),
            }
        }
        let otherwise =
            match if depth == 0 { Outcome::Impossible } else { self.decide(Goal::Step, depth)? } {
                Outcome::Impossible => return Ok(Verdict::Proved),
                Outcome::Found(trace) => Verdict::NotInductive(trace),
                Outcome::Unknown(reason) => Verdict::Undecided(reason),
            };
        Ok(self.search(depth)?.map_or(otherwise, Verdict::Refuted))
    }

    /// Tries the ways to ask one question until one settles it.
    fn decide(&mut self, goal: Goal, last: usize) -> io::Result<Outcome> {
        if !self.program.system.facts.is_empty() {
            if let Outcome::Impossible = self.ask(goal, last, false, Opaque, self.limit, 0)? {
                return Ok(Outcome::Impossible);
            }
            // What needed lemmas is too hard to refute exactly.
            if let found @ Outcome::Found(_) = self.ask(goal, last, true, Sampled, self.limit, 0)? {
                return Ok(found);
            }
        }
        self.ask_exactly(goal, last, false)
    }

    /// Whether Z3 settles a question with products is partly luck, so it gets several tries.
    fn ask_exactly(&mut self, goal: Goal, last: usize, fix: bool) -> io::Result<Outcome> {
        let share = self.limit / TRIES;
        let mut outcome = self.ask(goal, last, fix, Exact, share, 0)?;
        for seed in 1..TRIES {
            if let Outcome::Unknown(_) = outcome {
                outcome = self.ask(goal, last, fix, Exact, share, seed)?;
            }
        }
        Ok(outcome)
    }

    /// Looks for a run from the initial state that breaks a claim at step `from` or later.
    fn search(&mut self, from: usize) -> io::Result<Option<Trace>> {
        if let Some(last) = self.first_failure()
            && let Outcome::Found(trace) = self.ask(Goal::Base, last, true, Exact, self.limit, 0)?
        {
            return Ok(Some(trace));
        }
        // What needs lemmas for one step is too hard over many.
        let steps = if self.program.system.facts.is_empty() { SEARCH_STEPS } else { 0 };
        for last in from..steps {
            match self.ask(Goal::Base, last, false, Exact, self.limit / 20, 0)? {
                Outcome::Impossible => {}
                Outcome::Found(trace) => return Ok(Some(trace)),
                Outcome::Unknown(_) => break,
            }
        }
        Ok(None)
    }

    /// The step at which a claim fails in floating point, with every input at zero.
    fn first_failure(&self) -> Option<usize> {
        let mut machine = Machine::new(self.program, World::Model).ok()?;
        let zeros = vec![0.0; self.program.system.unknowns.len()];
        (0..RUN_STEPS)
            .map_while(|_| {
                machine.step(&zeros, &zeros);
                machine
                    .assumptions()
                    .all(|holds| holds)
                    .then(|| machine.claims().all(|holds| holds))
            })
            .position(|holds| !holds)
    }

    fn ask(
        &mut self,
        goal: Goal,
        last: usize,
        fix: bool,
        products: Products,
        limit: Duration,
        seed: u32,
    ) -> io::Result<Outcome> {
        let system = &self.program.system;
        let fixed = if fix { self.fixed.as_slice() } else { &[] };
        let question = Question { system, goal, last, fixed, products };
        let (text, needed) = (question.text(), question.needed());

        let given = system.unknowns.iter();
        let computed = system.outputs.iter().chain(&system.locals);
        let mut shown: Vec<(&String, usize)> = Vec::new();
        for (name, term) in
            given.map(|it| (&it.name, it.term)).chain(computed.map(|it| (&it.name, it.term)))
        {
            if needed[term] && shown.iter().all(|earlier| earlier.0 != name) {
                shown.push((name, term));
            }
        }
        let cells = (0..=last).flat_map(|step| shown.iter().map(move |it| smt::name(it.1, step)));
        let claims = terms(&system.claims).map(|id| smt::name(id, last));
        let wants_trace = goal != Goal::Possible && products != Opaque;
        let wanted: Vec<_> = claims.chain(cells).filter(|_| wants_trace).collect();

        let (status, outcome) = match z3::ask(&text, &wanted, limit, seed)? {
            Answer::Unknown(reason) => return Ok(Outcome::Unknown(reason)),
            Answer::Sat(_) if products == Opaque => {
                return Ok(Outcome::Unknown("the lemmas are too weak".into()));
            }
            Answer::Unsat if products == Sampled => {
                return Ok(Outcome::Unknown("no sample fails".into()));
            }
            Answer::Unsat => ("unsat", Outcome::Impossible),
            Answer::Sat(values) => {
                let mut values = values.into_iter();
                let broken =
                    system.claims.iter().zip(&mut values).filter(|(_, holds)| *holds == 0.0);
                let trace = Trace {
                    broken: broken.map(|(claim, _)| self.program.clause(claim)).collect(),
                    columns: shown
                        .iter()
                        .map(|&(name, id)| (name.clone(), system.sort(id)))
                        .collect(),
                    steps: (0..=last)
                        .map(|_| values.by_ref().take(shown.len()).collect())
                        .collect(),
                };
                ("sat", Outcome::Found(trace))
            }
        };
        let file =
            format!("{}-{}-{last}.smt2", self.program.name, format!("{goal:?}").to_lowercase());
        self.obligations.retain(|(earlier, _)| *earlier != file);
        self.obligations.push((file, format!("; Z3 answered {status}.\n{text}")));
        Ok(outcome)
    }
}
