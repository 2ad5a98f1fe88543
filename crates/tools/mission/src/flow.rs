//! Flow functions: how the variables of a whole network of processes change in one step.

use std::collections::{BTreeMap, BTreeSet};

use safety_syntax::{Diagnostic, Span};

use crate::number::Number;

/// A node's place in its graph. Its operands come before it.
pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    /// The bits of a float.
    Constant(u64),
    /// One coordinate of the start.
    Start(usize),
    /// A variable, as it was at the step before.
    Variable(usize),
    /// A fresh draw from the standard normal distribution.
    Noise(usize),
    /// An operation with one operand has it twice.
    Apply(Operation, Id, Id),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Max,
    Min,
    Sqrt,
    Sin,
    Cos,
}

/// Expressions, with each distinct one held once.
#[derive(Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub is_random: Vec<bool>,
    spans: Vec<Span>,
    known: BTreeMap<Node, Id>,
    /// The first so many variables are random.
    pub randoms: usize,
    pub noises: usize,
}

/// The step from one point of control, where each process waits at a certain place in its text.
#[derive(Debug)]
pub struct Flow {
    pub graph: Graph,
    pub tree: Tree,
    /// The variables that say where the robot is.
    pub position: [usize; 2],
    /// Whether being at the goal counts here.
    pub counts: bool,
}

#[derive(Debug)]
pub enum Tree {
    /// A test, and what follows if its one value is positive, and if not.
    Branch(Program, Box<[Tree; 2]>),
    /// The values of the variables of the next flow.
    Leaf(Program, usize),
}

/// Some values, and the nodes that they need, in order.
#[derive(Debug)]
pub struct Program {
    pub results: Vec<Id>,
    pub order: Vec<Id>,
}

/// What a flow's leaves stand for.
pub struct Inputs<'a, T> {
    pub start: [T; 2],
    pub variables: &'a [T],
    pub noises: &'a [T],
}

impl Operation {
    pub fn apply<T: Number>(self, a: T, b: T) -> T {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Max => a.max(b),
            Self::Min => a.min(b),
            Self::Sqrt => a.sqrt(),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
        }
    }

    /// The derivatives by each operand.
    pub fn slopes<T: Number>(self, a: T, b: T, result: T) -> [T; 2] {
        let [zero, one] = [0.0, 1.0].map(T::from);
        let either = |first: T| [first, one - first];
        match self {
            Self::Add => [one, one],
            Self::Subtract => [one, zero - one],
            Self::Multiply => [b, a],
            Self::Divide => [one / b, zero - result / b],
            Self::Max => either((a - b).positive()),
            Self::Min => either((b - a).positive()),
            Self::Sqrt => [T::from(0.5) / a.deviation(), zero],
            Self::Sin => [a.cos(), zero],
            Self::Cos => [zero - a.sin(), zero],
        }
    }
}

impl Graph {
    /// Adds a node, which becomes a constant if its operands are.
    pub fn add(&mut self, mut node: Node, span: Span) -> Id {
        if let Node::Apply(operation, a, b) = node
            && let (Some(a), Some(b)) = (self.constant(a), self.constant(b))
        {
            node = Node::Constant(operation.apply(a, b).to_bits());
        }
        if let Node::Noise(index) = node {
            self.noises = self.noises.max(index + 1);
        }
        *self.known.entry(node).or_insert_with(|| {
            self.is_random.push(match node {
                Node::Constant(_) | Node::Start(_) => false,
                Node::Variable(index) => index < self.randoms,
                Node::Noise(_) => true,
                Node::Apply(_, a, b) => self.is_random[a] || self.is_random[b],
            });
            self.nodes.push(node);
            self.spans.push(span);
            self.nodes.len() - 1
        })
    }

    pub fn constant(&self, id: Id) -> Option<f64> {
        if let Node::Constant(bits) = self.nodes[id] { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn program(&self, results: Vec<Id>) -> Program {
        let (mut needed, mut open) = (BTreeSet::new(), results.clone());
        while let Some(id) = open.pop() {
            if let (true, Node::Apply(_, a, b)) = (needed.insert(id), self.nodes[id]) {
                open.extend([a, b]);
            }
        }
        Program { results, order: needed.into_iter().collect() }
    }

    /// Writes the value of each of a program's nodes to its place in `values`.
    pub fn evaluate<T: Number>(
        &self,
        program: &Program,
        inputs: &Inputs<'_, T>,
        values: &mut Vec<T>,
    ) -> Result<(), Diagnostic> {
        values.resize(values.len().max(self.nodes.len()), 0.0.into());
        for &id in &program.order {
            values[id] = match self.nodes[id] {
                Node::Constant(bits) => f64::from_bits(bits).into(),
                Node::Start(axis) => inputs.start[axis],
                Node::Variable(index) => inputs.variables[index],
                Node::Noise(index) => inputs.noises[index],
                Node::Apply(operation, a, b) => operation.apply(values[a], values[b]),
            };
            if !values[id].centre().is_finite() {
                let message =
                    "this overflows, divides by zero or takes the root of a negative number";
                return Err(Diagnostic::new(self.spans[id], message));
            }
        }
        Ok(())
    }
}
