//! Verdicts online, as early as the samples so far settle them.
//!
//! The formula becomes a circuit of `and` gates, each with a truth for every sample near the
//! present: true, false or not yet known. A truth is settled once and then tells the gates that
//! read it. A window of any width takes three gates, so its width costs memory but no time.

use safety_syntax::{Diagnostic, Report, Span};

use crate::formula::{Comparison, Formula, Logic, Node, Reach};
use crate::sampling::{Atoms, Sampled, Undefined};

/// In bytes.
const MOST_MEMORY: usize = 256 << 20;

/// Says when a formula is certain to be false at some sample, whatever comes later.
#[derive(Clone, Debug)]
pub struct Watch {
    atoms: Atoms,
    /// Each comparison's register and gate.
    sources: Vec<(Comparison, usize, usize)>,
    gates: Vec<Gate>,
    root: Wire,
    /// For each of the last `rows` samples that have been opened, each gate's truth.
    truths: Vec<Option<bool>>,
    rows: i64,
    opened: i64,
    /// The latest sample.
    now: i64,
    /// Gates and samples whose readers have not been told.
    news: Vec<(usize, i64)>,
    earliest_violation: Option<i64>,
}

#[derive(Clone, Debug, Default)]
struct Gate {
    /// A comparison has none.
    inputs: Option<[Wire; 2]>,
    /// Each gate that reads it, and at which offset.
    readers: Vec<(usize, i64)>,
}

/// A gate's truth at a sample near the reader's own.
#[derive(Clone, Copy, Debug, Default)]
struct Wire {
    gate: usize,
    negated: bool,
    offset: i64,
    /// What it carries from before the first sample.
    edge: bool,
    /// It carries true at the samples that leave the second number when divided by the first.
    cut: Option<(i64, i64)>,
}

impl Wire {
    fn not(self) -> Self {
        Self { negated: !self.negated, edge: !self.edge, ..self }
    }

    fn at(self, offset: i64, edge: bool) -> Self {
        Self { offset, edge, ..self }
    }
}

impl Watch {
    /// It takes the same formulas as [`Monitor::new`](crate::Monitor::new).
    pub fn new(formula: &Formula, period: f64) -> Result<Self, Report> {
        let Sampled { nodes, ahead, back } = Sampled::new(formula, period)?;
        let atoms = Atoms::new(&nodes, formula.signals.len());
        let (mut circuit, mut sources) = (Circuit(Vec::new()), Vec::new());
        let mut wires: Vec<Wire> = Vec::new();
        for (node, &register) in nodes.iter().zip(&atoms.places) {
            let wire = if let Node::Compare(op, ..) = *node {
                sources.push((op, register, circuit.0.len()));
                circuit.add(None)
            } else {
                circuit.node(*node, &wires)
            };
            wires.push(wire);
        }
        // What looks back is known ahead of the present, and what looks ahead is open behind it.
        let rows = (2 * ahead + back + 2).next_power_of_two();
        let gates = circuit.with_readers();
        if rows * gates.len() > MOST_MEMORY {
            let why = "watching this takes more than the limit of 256 MiB; shorten its windows";
            return Err(formula.mistake(Diagnostic::new(Span::default(), why)));
        }
        let mut watch = Self {
            atoms,
            sources,
            root: wires[nodes.len() - 1],
            truths: vec![None; rows * gates.len()],
            news: Vec::with_capacity(rows + 2 * gates.len()),
            gates,
            rows: rows as i64,
            opened: 0,
            now: -1,
            earliest_violation: None,
        };
        (0..ahead).for_each(|_| watch.open());
        Ok(watch)
    }

    /// Takes a value for each of [`Formula::signals`]. If that makes a violation certain, it says
    /// how many samples ago the earliest such one was.
    pub fn step(&mut self, values: &[f64]) -> Result<Option<usize>, Undefined> {
        let defined = self.atoms.evaluate(values);
        self.now += 1;
        self.earliest_violation = None;
        self.open();
        for index in 0..self.sources.len() {
            let (op, register, gate) = self.sources[index];
            self.settle(gate, self.now, op.holds(self.atoms.registers[register]));
        }
        self.spread();
        let foreseen = (self.read(self.root, self.now) == Some(false)).then_some(self.now);
        let violation = self.earliest_violation.or(foreseen);
        defined.map(|()| violation.map(|sample| (self.now - sample) as usize))
    }

    /// Gives the oldest row to the next sample.
    fn open(&mut self) {
        let (sample, row) = (self.opened, self.cell(0, self.opened));
        self.opened += 1;
        self.truths[row..][..self.gates.len()].fill(None);
        (0..self.gates.len()).for_each(|gate| self.consider(gate, sample));
        self.spread();
    }

    fn spread(&mut self) {
        while let Some((gate, sample)) = self.news.pop() {
            for index in 0..self.gates[gate].readers.len() {
                let (reader, offset) = self.gates[gate].readers[index];
                self.consider(reader, sample - offset);
            }
        }
    }

    fn consider(&mut self, gate: usize, sample: i64) {
        if self.keeps(sample)
            && self.truths[self.cell(gate, sample)].is_none()
            && let Some([a, b]) = self.gates[gate].inputs
        {
            match (self.read(a, sample), self.read(b, sample)) {
                (Some(false), _) | (_, Some(false)) => self.settle(gate, sample, false),
                (Some(true), Some(true)) => self.settle(gate, sample, true),
                _ => {}
            }
        }
    }

    fn settle(&mut self, gate: usize, sample: i64, truth: bool) {
        let cell = self.cell(gate, sample);
        self.truths[cell] = Some(truth);
        self.news.push((gate, sample));
        if gate == self.root.gate && truth == self.root.negated && sample <= self.now {
            self.earliest_violation = Some(sample.min(self.earliest_violation.unwrap_or(sample)));
        }
    }

    fn read(&self, wire: Wire, reader: i64) -> Option<bool> {
        let sample = reader + wire.offset;
        if wire.cut.is_some_and(|(width, rest)| reader % width == rest) {
            Some(true)
        } else if sample < 0 {
            Some(wire.edge)
        } else if self.keeps(sample) {
            self.truths[self.cell(wire.gate, sample)].map(|truth| truth != wire.negated)
        } else {
            None
        }
    }

    fn keeps(&self, sample: i64) -> bool {
        ((self.opened - self.rows).max(0)..self.opened).contains(&sample)
    }

    fn cell(&self, gate: usize, sample: i64) -> usize {
        (sample & (self.rows - 1)) as usize * self.gates.len() + gate
    }
}

/// Each gate's inputs.
struct Circuit(Vec<Option<[Wire; 2]>>);

impl Circuit {
    fn node(&mut self, node: Node, wires: &[Wire]) -> Wire {
        match node {
            Node::Not(of) => wires[of].not(),
            Node::Logic(Logic::And, a, b) => self.and(wires[a], wires[b]),
            Node::Logic(Logic::Or, a, b) => self.or(wires[a], wires[b]),
            Node::Logic(Logic::Iff, a, b) => {
                let (a, b) = (wires[a], wires[b]);
                let (both, neither) = (self.and(a, b), self.and(a.not(), b.not()));
                self.or(both, neither)
            }
            Node::Shift { past, edge, of } => {
                let moved = wires[of].at(if past { -1 } else { 1 }, edge);
                self.and(moved, moved)
            }
            Node::Window { all: true, reach, of } => self.all(reach, wires[of]),
            Node::Window { reach, of, .. } => self.all(reach, wires[of].not()).not(),
            Node::Until { reach, hold, goal } => self.until(reach, wires[hold], wires[goal]),
            // No gate reads a number.
            _ => Wire::default(),
        }
    }

    /// A window is the end of one block of its width and the start of the next.
    fn all(&mut self, reach: Reach, of: Wire) -> Wire {
        if reach.to.is_infinite() {
            return self.and(of, self.coming(0).at(-1, true));
        }
        let (from, to) = (reach.from as i64, reach.to as i64);
        let width = to - from + 1;
        let starts = self.and(of, Wire { cut: Some((width, 0)), ..self.coming(0).at(-1, true) });
        let ends =
            self.and(of, Wire { cut: Some((width, width - 1)), ..self.coming(0).at(1, true) });
        let (first, last) = if reach.past { (-to, -from) } else { (from, to) };
        self.and(ends.at(first, true), starts.at(last, true))
    }

    /// Within bounds, `hold` lasts to the first of them, `until` without bounds holds there, and
    /// `goal` comes between them.
    fn until(&mut self, reach: Reach, hold: Wire, goal: Wire) -> Wire {
        let way = if reach.past { -1 } else { 1 };
        let goes_on = self.and(hold, self.coming(1).not().at(way, false));
        let unbounded = self.or(goal, goes_on);
        if reach.to.is_infinite() {
            return unbounded;
        }
        let comes = self.all(reach, goal.not()).not();
        let within = self.and(comes, unbounded.at(way * reach.from as i64, false));
        if reach.from == 0.0 {
            return within;
        }
        let before = self.all(Reach { from: 0.0, to: reach.from - 1.0, ..reach }, hold);
        self.and(before, within)
    }

    fn and(&mut self, a: Wire, b: Wire) -> Wire {
        self.add(Some([a, b]))
    }

    fn or(&mut self, a: Wire, b: Wire) -> Wire {
        self.and(a.not(), b.not()).not()
    }

    fn add(&mut self, inputs: Option<[Wire; 2]>) -> Wire {
        let wire = self.coming(0);
        self.0.push(inputs);
        wire
    }

    /// The gate that will be added after `skipped` others.
    fn coming(&self, skipped: usize) -> Wire {
        Wire { gate: self.0.len() + skipped, ..Wire::default() }
    }

    fn with_readers(self) -> Vec<Gate> {
        let mut gates: Vec<_> =
            self.0.iter().map(|&inputs| Gate { inputs, ..Gate::default() }).collect();
        for (reader, inputs) in self.0.iter().enumerate() {
            for wire in inputs.iter().flatten() {
                gates[wire.gate].readers.push((reader, wire.offset));
            }
        }
        gates
    }
}
