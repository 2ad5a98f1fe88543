//! A checked file, and one node of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use safety_syntax::{Diagnostic, Report, Span};

use crate::ast::{Item, Role};
use crate::code::{Code, World};
use crate::term::{Id, Named, Op, Origin, Sort, System, Term, terms};
use crate::{check, parser};

/// A file whose constants, nodes, lemmas and contracts have been checked.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) programs: Vec<Program>,
}

/// One definition, ready to run or to prove.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) name: String,
    pub(crate) role: Role,
    /// Whether a later node calls it, and so checks it with its real arguments.
    pub(crate) is_called: bool,
    pub(crate) system: System,
    /// Where each line of the file starts.
    lines: Arc<[usize]>,
}

/// A named scalar that goes into a program or comes out of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its type.
    pub sort: Sort,
}

/// An assumption, a claim, or the right side of a `models`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// Its words, or else its source.
    pub text: String,
    /// Its line, from 1.
    pub line: usize,
    /// The names of the `robot_get`s in it. For a `models`, those of its right side.
    pub sensors: Vec<String>,
}

/// A name or a value that a program cannot take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unfit(pub(crate) String);

impl Module {
    /// Checks `text`, which has at least one node or lemma. `file_name` is for the messages.
    pub fn compile(file_name: &str, text: &str) -> Result<Self, Report> {
        let report = |mistakes| Report::new(file_name, text, mistakes);
        let items = parser::parse(text).map_err(|mistake| report(vec![mistake]))?;
        let (mut programs, mut mistakes) = (Vec::<Program>::new(), Vec::new());
        let starts = text.match_indices('\n').map(|(at, _)| at + 1);
        let lines: Arc<[usize]> = [0].into_iter().chain(starts).collect();
        // From the end, so that each definition's callers are known.
        let (mut called, mut called_by_nodes) = (BTreeSet::new(), BTreeSet::new());
        for end in (1..=items.len()).rev() {
            let (name, role) = match &items[end - 1] {
                Item::Definition(it) if it.role == Role::Function && called.remove(it.name) => {
                    continue;
                }
                Item::Definition(it) => (it.name, it.role),
                // What follows the last definition still has refinements to prove.
                _ if end == items.len() => ("constants", Role::Function),
                _ => continue,
            };
            let is_called = called_by_nodes.remove(name);
            let (system, calls, found) = check::expand(text, &items[..end]);
            called_by_nodes.extend(calls.iter().copied().filter(|_| role == Role::Node));
            called.extend(calls);
            for mistake in found {
                if !mistakes.contains(&mistake) {
                    mistakes.push(mistake);
                }
            }
            if role != Role::Function || !system.claims.is_empty() {
                programs.push(Program {
                    name: name.into(),
                    role,
                    is_called,
                    system,
                    lines: lines.clone(),
                });
            }
        }
        programs.reverse();
        if programs.is_empty() && mistakes.is_empty() {
            mistakes.push(Diagnostic::new(Span::default(), "the file has no `let node`"));
        }
        if mistakes.is_empty() { Ok(Self { programs }) } else { Err(report(mistakes)) }
    }

    /// The node or contract of this name, or else the last node.
    pub fn node(&self, name: Option<&str>) -> Result<Program, Unfit> {
        let wanted = |it: &&Program| name.map_or(it.role == Role::Node, |name| it.name == name);
        let missing = || Unfit(format!("the file has no `let node {}`", name.unwrap_or("NAME")));
        self.programs.iter().rfind(wanted).cloned().ok_or_else(missing)
    }

    /// Gives a parameter the value that runs, and searches for a counterexample, will use.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Unfit> {
        let mut found = false;
        for system in self.programs.iter_mut().map(|program| &mut program.system) {
            for index in 0..system.unknowns.len() {
                let unknown = &system.unknowns[index];
                if unknown.name == name && matches!(unknown.origin, Origin::Parameter(_)) {
                    let sort = system.sort(unknown.term);
                    let wrong = || {
                        Unfit(format!("`{name}` is of type {}, and `{value}` is not", sort.name()))
                    };
                    let term = system.literal(sort, sort.read(value).ok_or_else(wrong)?);
                    system.unknowns[index].origin = Origin::Parameter(Some(term));
                    found = true;
                }
            }
        }
        if found { Ok(()) } else { Err(Unfit(format!("the file has no `let param {name}`"))) }
    }
}

impl Program {
    /// Checks `text` and takes its last node.
    pub fn compile(file_name: &str, text: &str) -> Result<Self, Report> {
        Module::compile(file_name, text)?.node(None).map_err(|Unfit(message)| {
            Report::new(file_name, text, vec![Diagnostic::new(Span::default(), message)])
        })
    }

    /// The node's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The node's arguments, in the order in which a step takes them.
    pub fn inputs(&self) -> Vec<Port<'_>> {
        self.unknowns(Origin::Input).map(|(name, term)| self.port(name, term)).collect()
    }

    /// The names of its `robot_get`s, each once, in the order in which a step takes them.
    pub fn sensors(&self) -> Vec<Port<'_>> {
        self.unknowns(Origin::Sensor).map(|(name, term)| self.port(name, term)).collect()
    }

    /// The inputs and `robot_get`s that a run on the models cannot do without.
    pub fn unmodelled(&self) -> Vec<Port<'_>> {
        let System { outputs, stores, assumptions, claims, .. } = &self.system;
        let roots = [outputs, stores, assumptions, claims].into_iter().flat_map(|list| terms(list));
        let cone =
            self.system.cone(roots, |op, all| if op == Op::Models { &all[..1] } else { all });
        let given = self.unknowns(Origin::Input).chain(self.unknowns(Origin::Sensor));
        given.filter(|&(_, term)| cone[term]).map(|(name, term)| self.port(name, term)).collect()
    }

    /// The node's results.
    pub fn outputs(&self) -> Vec<Port<'_>> {
        self.system.outputs.iter().map(|it| self.port(&it.name, it.term)).collect()
    }

    /// The names of its `robot_str`s.
    pub fn stores(&self) -> Vec<Port<'_>> {
        self.system.stores.iter().map(|it| self.port(&it.name, it.term)).collect()
    }

    /// Its `models` clauses.
    pub fn models(&self) -> Vec<Clause> {
        let clause =
            |it: &Named| self.clause(&Named { term: self.sides(it.term)[1], ..it.clone() });
        self.system.models.iter().map(clause).collect()
    }

    /// What its proof takes for granted: `assume`, and the refinements of parameters and inputs.
    pub fn assumptions(&self) -> Vec<Clause> {
        self.system.assumptions.iter().map(|it| self.clause(it)).collect()
    }

    /// What its proof shows: `assert`, and every other refinement.
    pub fn claims(&self) -> Vec<Clause> {
        self.system.claims.iter().map(|it| self.clause(it)).collect()
    }

    pub(crate) fn clause(&self, named: &Named) -> Clause {
        let cone = self.system.cone([named.term], |_, all| all);
        let sensors = self.unknowns(Origin::Sensor).filter(|&(_, term)| cone[term]);
        Clause {
            text: named.name.clone(),
            line: self.lines.partition_point(|&start| start <= named.span.start),
            sensors: sensors.map(|(name, _)| name.into()).collect(),
        }
    }

    pub(crate) fn sides(&self, models: Id) -> [Id; 2] {
        match &self.system.terms[models].0 {
            Term::Apply(Op::Models, sides) => [sides[0], sides[1]],
            _ => [models; 2],
        }
    }

    pub(crate) fn unknowns(&self, origin: Origin) -> impl Iterator<Item = (&str, Id)> {
        let unknowns = self.system.unknowns.iter().filter(move |it| it.origin == origin);
        unknowns.map(|it| (it.name.as_str(), it.term))
    }

    /// Each parameter's term and its value in a run.
    pub(crate) fn parameters(&self) -> Result<Vec<(Id, f64)>, Unfit> {
        let mut known: Vec<(Id, f64)> = Vec::new();
        for unknown in &self.system.unknowns {
            let Origin::Parameter(value) = unknown.origin else { continue };
            let value = value
                .ok_or_else(|| Unfit(format!("the parameter `{}` has no value", unknown.name)))?;
            let given: Vec<_> = known.iter().map(|&(term, _)| term).collect();
            let code = Code::new(&self.system, &given, &[value], World::Model);
            let mut slots = vec![[0.0; 2]; code.len()];
            slots.iter_mut().zip(&known).for_each(|(slot, &(_, value))| *slot = [value; 2]);
            code.run(&mut slots);
            known.push((unknown.term, slots[code.slot(value)][0]));
        }
        Ok(known)
    }

    fn port<'a>(&self, name: &'a str, term: Id) -> Port<'a> {
        Port { name, sort: self.system.sort(term) }
    }
}
