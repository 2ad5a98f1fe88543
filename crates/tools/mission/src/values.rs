//! Turns expressions over numbers and pairs into nodes of a graph.

use std::collections::{BTreeMap, BTreeSet};

use safety_syntax::{Diagnostic, Span};

use crate::ast::{Expression, File, Term};
use crate::flow::{Graph, Id, Node, Operation};

/// The most terms and processes that may be unfolded for one mission.
const MOST_WORK: usize = 2_000_000;
const DEEPEST: usize = 200;
/// The most draws in one step.
const MOST_NOISES: usize = 64;
/// The functions, with the number of their arguments.
const FUNCTIONS: [(&str, usize); 10] = [
    ("sqrt", 1),
    ("sin", 1),
    ("cos", 1),
    ("length", 1),
    ("left", 1),
    ("min", 2),
    ("max", 2),
    ("dot", 2),
    ("normal", 2),
    ("pair", 2),
];

/// A number has one part, and a pair two.
pub type Value = Vec<Id>;
/// The variables in reach; a later one hides an earlier.
pub type Scope<'a> = Vec<(&'a str, Value)>;

pub struct Values<'a> {
    pub file: &'a File<'a>,
    /// The settings that expressions may name.
    pub settings: BTreeMap<&'static str, Vec<f64>>,
    /// Whether `start` stands for any start, as it does in processes.
    pub start_is_free: bool,
    /// The settings that have been named.
    pub named: BTreeSet<&'static str>,
    pub graph: Graph,
    /// The draws so far in this step.
    pub draws: usize,
    pub work: usize,
}

impl<'a> Values<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        Self {
            file,
            settings: BTreeMap::new(),
            start_is_free: false,
            named: BTreeSet::new(),
            graph: Graph::default(),
            draws: 0,
            work: 0,
        }
    }

    pub fn of(&mut self, expression: &Expression<'_>, scope: &Scope) -> Result<Value, Diagnostic> {
        self.lower(expression, scope, 0)
    }

    /// The parts of a value that is the same in every run.
    pub fn constant(&self, value: &Value, span: Span) -> Result<Vec<f64>, Diagnostic> {
        let parts = value.iter().map(|&id| self.graph.constant(id).filter(|it| it.abs() <= 1e12));
        let message = "this must be a constant of at most 1e12";
        parts.collect::<Option<_>>().ok_or_else(|| Diagnostic::new(span, message))
    }

    pub fn spend(&mut self, work: usize, span: Span) -> Result<(), Diagnostic> {
        self.work += work;
        let message = "the mission is too large: it unfolds to more than two million terms";
        if self.work > MOST_WORK { Err(Diagnostic::new(span, message)) } else { Ok(()) }
    }

    /// An operation on each part. A number goes with both parts of a pair.
    pub fn each(&mut self, operation: Operation, a: &[Id], b: &[Id], span: Span) -> Value {
        let node = |part: usize| Node::Apply(operation, a[part % a.len()], b[part % b.len()]);
        (0..a.len().max(b.len())).map(|part| self.graph.add(node(part), span)).collect()
    }

    fn lower(
        &mut self,
        &Expression { span, ref term }: &Expression<'_>,
        scope: &Scope,
        depth: usize,
    ) -> Result<Value, Diagnostic> {
        self.spend(1, span)?;
        if depth > DEEPEST {
            return Err(Diagnostic::new(span, "this is defined by itself, or nested too deeply"));
        }
        let (name, arguments) = match term {
            Term::Number(number) => return Ok(self.numbers(&[*number], span)),
            Term::Apply(name, arguments) => (*name, arguments),
        };
        let arguments = arguments.iter().map(|argument| self.lower(argument, scope, depth + 1));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let takes = |count| check_count(name, count, arguments.len(), span);
        if let Some((_, value)) = scope.iter().rfind(|it| it.0 == name && arguments.is_empty()) {
            return Ok(value.clone());
        }
        if let Some(function) = self.file.functions.get(name) {
            takes(function.parameters.len())?;
            let scope = function.parameters.iter().copied().zip(arguments).collect();
            return self.lower(&function.body, &scope, depth + 1);
        }
        if let Some((&name, parts)) = self.settings.get_key_value(name) {
            takes(0)?;
            self.named.insert(name);
            if name == "start" && self.start_is_free {
                return Ok([0, 1].map(|axis| self.graph.add(Node::Start(axis), span)).into());
            }
            return Ok(self.numbers(&parts.clone(), span));
        }
        if let Some(&(_, count)) = FUNCTIONS.iter().find(|function| function.0 == name) {
            takes(count)?;
        } else if name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            let known = scope.iter().map(|it| it.0).chain(self.file.functions.keys().copied());
            let known = known.chain(self.settings.keys().copied()).chain(FUNCTIONS.map(|it| it.0));
            return Err(Diagnostic::unknown(span, "name", name, known));
        }
        self.built_in(name, &arguments[0], &arguments[arguments.len() - 1], span)
    }

    fn built_in(
        &mut self,
        name: &str,
        a: &[Id],
        b: &[Id],
        span: Span,
    ) -> Result<Value, Diagnostic> {
        let operation = match (name, a, b) {
            ("*", ..) => Operation::Multiply,
            ("/", ..) => Operation::Divide,
            ("max", ..) => Operation::Max,
            ("min", ..) => Operation::Min,
            ("sqrt", ..) => Operation::Sqrt,
            ("sin", ..) => Operation::Sin,
            ("cos", ..) => Operation::Cos,
            ("+", ..) if a.len() == b.len() => Operation::Add,
            ("-", ..) if a.len() == b.len() => Operation::Subtract,
            ("pair", &[x], &[y]) => return Ok(vec![x, y]),
            (".x", &[part, _], _) | (".y", &[_, part], _) => return Ok(vec![part]),
            ("left", &[x, y], _) => {
                let signs = self.numbers(&[-1.0, 1.0], span);
                return Ok(self.each(Operation::Multiply, &[y, x], &signs, span));
            }
            ("dot", [_, _], [_, _]) => {
                let products = self.each(Operation::Multiply, a, b, span);
                return Ok(self.each(Operation::Add, &products[..1], &products[1..], span));
            }
            ("length", [_], _) => {
                let zero = self.numbers(&[0.0], span);
                let negated = self.each(Operation::Subtract, &zero, a, span);
                return Ok(self.each(Operation::Max, a, &negated, span));
            }
            ("length", ..) => {
                let square = self.built_in("dot", a, a, span)?;
                return self.built_in("sqrt", &square, &square, span);
            }
            ("normal", ..) if a.len() >= b.len() => return self.normal(a, b, span),
            _ => {
                let kind = |value: &[Id]| if value.len() == 1 { "a number" } else { "a pair" };
                let both = if a == b { kind(a).into() } else { [kind(a), kind(b)].join(" and ") };
                return Err(Diagnostic::new(span, format!("`{name}` does not take {both}")));
            }
        };
        Ok(self.each(operation, a, b, span))
    }

    fn normal(&mut self, mean: &[Id], variance: &[Id], span: Span) -> Result<Value, Diagnostic> {
        let draws = self.draws..self.draws + mean.len();
        self.draws = draws.end;
        if self.draws > MOST_NOISES {
            return Err(Diagnostic::new(span, format!("over {MOST_NOISES} draws in one step")));
        }
        let draws: Value = draws.map(|index| self.graph.add(Node::Noise(index), span)).collect();
        let deviation = self.each(Operation::Sqrt, variance, variance, span);
        let noise = self.each(Operation::Multiply, &deviation, &draws, span);
        Ok(self.each(Operation::Add, mean, &noise, span))
    }

    fn numbers(&mut self, parts: &[f64], span: Span) -> Value {
        parts.iter().map(|part| self.graph.add(Node::Constant(part.to_bits()), span)).collect()
    }
}

pub fn check_count(name: &str, wanted: usize, given: usize, span: Span) -> Result<(), Diagnostic> {
    let message = || format!("`{name}` takes {wanted} in brackets, and is given {given}");
    if wanted == given { Ok(()) } else { Err(Diagnostic::new(span, message())) }
}
