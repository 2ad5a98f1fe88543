//! A checked program: scalar terms, each made only of earlier ones. The evaluator and the prover
//! both read this, so they cannot disagree about names, calls or order.

use std::collections::BTreeMap;

use safety_syntax::Span;

/// A term, by its place.
pub(crate) type Id = usize;

/// A scalar type. All are held as `f64`, with 1 and 0 for true and false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// True or false.
    Bool,
    /// A whole number.
    Int,
    /// A real number in proofs, and an `f64` in a run.
    Float,
}

impl Sort {
    pub(crate) const ALL: [Self; 3] = [Self::Bool, Self::Int, Self::Float];

    /// As it is written in a program.
    pub fn name(self) -> &'static str {
        ["bool", "int", "float"][self as usize]
    }

    /// A value of this sort as text.
    pub fn show(self, value: f64) -> String {
        if self == Self::Bool { (value != 0.0).to_string() } else { (value + 0.0).to_string() }
    }

    /// The value that `text` stands for, if it is one of this sort.
    pub fn read(self, text: &str) -> Option<f64> {
        match (self, text.trim().to_lowercase().as_str()) {
            (Self::Bool, "true" | "1") => Some(1.0),
            (Self::Bool, "false" | "0") => Some(0.0),
            (Self::Bool, _) => None,
            (_, number) => number.parse().ok().filter(|value: &f64| {
                value.is_finite() && (self == Self::Float || value.fract() == 0.0)
            }),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient,
    Remainder,
    Negate,
    Min,
    Max,
    Root,
    Less,
    AtMost,
    Equal,
    And,
    Or,
    Not,
    If,
    ToFloat,
    /// A comparison that holds only if it would without rounding.
    Surely,
    /// Its operand in a run, and any value in a proof.
    Untrusted,
    /// Its operand, which no output may depend on.
    Ghost,
    /// The first operand in a proof or a simulation, and the second on a robot.
    Models,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term {
    /// The bits of an `f64`. It stands for the shortest decimal that has them.
    Literal(u64),
    /// One of the system's `unknowns`.
    Unknown(usize),
    /// Whether this is step 0.
    First,
    /// What one of the system's `registers` was given at the step before.
    Register(usize),
    Apply(Op, Vec<Id>),
}

/// Where a value comes from that the program does not compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// With the term of its value in a run.
    Parameter(Option<Id>),
    Input,
    Sensor,
}

#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    pub name: String,
    pub origin: Origin,
    pub term: Id,
}

/// A term, and what the program calls it.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub name: String,
    pub term: Id,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct System {
    pub terms: Vec<(Term, Sort)>,
    known: BTreeMap<(Term, Sort), Id>,
    pub unknowns: Vec<Unknown>,
    /// The term that each register holds at the next step.
    pub registers: Vec<Id>,
    pub outputs: Vec<Named>,
    pub stores: Vec<Named>,
    pub models: Vec<Named>,
    /// The streams that the node itself names.
    pub locals: Vec<Named>,
    pub assumptions: Vec<Named>,
    pub claims: Vec<Named>,
    /// Instances of lemmas.
    pub facts: Vec<Id>,
    /// How many steps the induction looks back.
    pub depth: usize,
}

impl System {
    /// Equal terms share one place.
    pub fn add(&mut self, term: Term, sort: Sort) -> Id {
        *self.known.entry((term, sort)).or_insert_with_key(|key| {
            self.terms.push(key.clone());
            self.terms.len() - 1
        })
    }

    pub fn literal(&mut self, sort: Sort, value: f64) -> Id {
        self.add(Term::Literal(value.to_bits()), sort)
    }

    pub fn apply(&mut self, op: Op, operands: &[Id]) -> Id {
        let sort = match op {
            Op::Less | Op::AtMost | Op::Equal => Sort::Bool,
            Op::ToFloat => Sort::Float,
            _ => self.sort(operands[operands.len() - 1]),
        };
        self.add(Term::Apply(op, operands.to_vec()), sort)
    }

    pub fn implies(&mut self, condition: Option<Id>, then: Id) -> Id {
        let Some(condition) = condition else { return then };
        let unless = self.apply(Op::Not, &[condition]);
        self.apply(Op::Or, &[unless, then])
    }

    pub fn both(&mut self, first: Option<Id>, second: Id) -> Id {
        first.map_or(second, |first| self.apply(Op::And, &[first, second]))
    }

    pub fn unknown(&mut self, name: &str, sort: Sort, origin: Origin) -> Id {
        let term = self.add(Term::Unknown(self.unknowns.len()), sort);
        self.unknowns.push(Unknown { name: name.into(), origin, term });
        term
    }

    /// A stream that starts as `start`, and the register that gives its later values.
    pub fn delay(&mut self, start: Id) -> (Id, usize) {
        let register = self.registers.len();
        self.registers.push(start);
        let first = self.add(Term::First, Sort::Bool);
        let held = self.add(Term::Register(register), self.sort(start));
        (self.apply(Op::If, &[first, start, held]), register)
    }

    /// Whether `condition` has held at every step up to this one.
    pub fn so_far(&mut self, condition: Id) -> Id {
        let yes = self.literal(Sort::Bool, 1.0);
        let (before, register) = self.delay(yes);
        self.registers[register] = self.apply(Op::And, &[before, condition]);
        self.registers[register]
    }

    pub fn is_parameter(&self, id: Id) -> bool {
        self.unknowns.iter().any(|it| it.term == id && matches!(it.origin, Origin::Parameter(_)))
    }

    pub fn sort(&self, id: Id) -> Sort {
        self.terms[id].1
    }

    /// Marks the terms that `roots` depend on, now or through a register, by way of the operands
    /// that `follow` picks.
    pub fn cone(
        &self,
        roots: impl IntoIterator<Item = Id>,
        follow: impl Fn(Op, &[Id]) -> &[Id],
    ) -> Vec<bool> {
        let (mut needed, mut open) = (vec![false; self.terms.len()], Vec::from_iter(roots));
        while let Some(id) = open.pop() {
            match &self.terms[id].0 {
                _ if std::mem::replace(&mut needed[id], true) => {}
                Term::Apply(op, operands) => open.extend(follow(*op, operands)),
                Term::Register(register) => open.push(self.registers[*register]),
                _ => {}
            }
        }
        needed
    }
}

pub(crate) fn terms(named: &[Named]) -> impl Iterator<Item = Id> {
    named.iter().map(|named| named.term)
}
