//! Robustness online. It allocates only when it is made, and over a window's length the cost of a
//! sample does not depend on that length.

use safety_syntax::Report;

use crate::formula::{Formula, Logic, Node, Reach, Stretch, certain, least, most};
use crate::sampling::{Atoms, Sampled, Undefined};

/// Gives each sample's robustness as soon as all that it depends on has arrived.
#[derive(Clone, Debug)]
pub struct Monitor {
    atoms: Atoms,
    stages: Vec<Stage>,
    result: Value,
    steps: usize,
}

/// A register, and how many samples old what it holds is.
#[derive(Clone, Copy, Debug)]
struct Value {
    register: usize,
    age: usize,
}

#[derive(Clone, Debug)]
struct Stage {
    work: Work,
    /// The registers of its two operands and its result.
    registers: [usize; 3],
    /// The step at which its operands reach the first sample.
    start: usize,
}

#[derive(Clone, Debug)]
#[repr(u8)]
enum Work {
    Not,
    Logic(Logic),
    Delay {
        line: Vec<f64>,
        at: usize,
    },
    Least(Window<f64>),
    Most(Window<f64>),
    Until(Window<Stretch>),
    Since(Window<Stretch>),
    /// `since` with no bounds, which needs only its last result.
    EverSince(f64),
}

impl Monitor {
    /// For a sample every `period` seconds. An outermost `always` without bounds is left out, and
    /// any other operator that looks ahead needs bounds.
    pub fn new(formula: &Formula, period: f64) -> Result<Self, Report> {
        let nodes = Sampled::new(formula, period)?.nodes;
        let atoms = Atoms::new(&nodes, formula.signals.len());
        let result = Value { register: 0, age: 0 };
        let mut monitor = Self { atoms, stages: Vec::new(), result, steps: 0 };
        let mut values: Vec<Value> = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            monitor.result = match *node {
                Node::Not(of) => monitor.stage(Work::Not, values[of], values[of]),
                Node::Logic(op, a, b) => monitor.stage(Work::Logic(op), values[a], values[b]),
                Node::Shift { past, edge, of } => monitor.shift(values[of], past, 1, edge),
                Node::Window { all, reach, of } => monitor.window(all, reach, values[of]),
                Node::Until { reach, hold, goal } => {
                    monitor.until(reach, values[hold], values[goal])
                }
                _ => Value { register: monitor.atoms.places[index], age: 0 },
            };
            values.push(monitor.result);
        }
        Ok(monitor)
    }

    /// How many samples its results lag.
    pub fn delay(&self) -> usize {
        self.result.age
    }

    /// Takes a value for each of [`Formula::signals`], and gives the robustness at the sample
    /// [`Self::delay`] before it. A comparison that is undefined counts as 0 in later results.
    #[inline]
    pub fn step(&mut self, values: &[f64]) -> Result<Option<f64>, Undefined> {
        let defined = self.atoms.evaluate(values);
        let (registers, step) = (&mut self.atoms.registers[..], self.steps);
        self.steps += 1;
        for stage in self.stages.iter_mut().filter(|stage| stage.start <= step) {
            let [a, b, to] = stage.registers;
            let (a, b) = (registers[a], registers[b]);
            let sample = Stretch { held: a, reached: b };
            registers[to] = match &mut stage.work {
                Work::Not => -a,
                Work::Logic(op) => op.margin(a, b),
                Work::Delay { line, at } => {
                    *at = if *at + 1 == line.len() { 0 } else { *at + 1 };
                    std::mem::replace(&mut line[*at], a)
                }
                Work::Least(window) => window.push(a, least),
                Work::Most(window) => window.push(a, most),
                Work::Until(window) => window.push(sample, Stretch::then).reached,
                Work::Since(window) => window.push(sample, |old, new| new.then(old)).reached,
                Work::EverSince(last) => {
                    *last = most(b, least(a, *last));
                    *last
                }
            };
        }
        defined.map(|()| (step >= self.result.age).then(|| registers[self.result.register]))
    }

    /// Adds a stage, after delaying the younger operand to the age of the other.
    fn stage(&mut self, work: Work, a: Value, b: Value) -> Value {
        let age = a.age.max(b.age);
        let [a, b] = [a, b].map(|value| self.shift(value, true, age - value.age, true).register);
        let register = self.atoms.registers.len();
        self.atoms.registers.push(0.0);
        self.stages.push(Stage { work, registers: [a, b, register], start: age });
        Value { register, age }
    }

    /// A value from ahead is the present one, taken as older.
    fn shift(&mut self, of: Value, past: bool, by: usize, edge: bool) -> Value {
        if past && by > 0 {
            self.stage(Work::Delay { line: vec![certain(edge); by], at: 0 }, of, of)
        } else {
            Value { age: of.age + by, ..of }
        }
    }

    fn window(&mut self, all: bool, reach: Reach, of: Value) -> Value {
        if reach.to.is_infinite() {
            let always = Value { register: self.atoms.registers.len(), age: 0 };
            self.atoms.registers.push(f64::INFINITY);
            let flip = |this: &mut Self, it| if all { this.stage(Work::Not, it, it) } else { it };
            let goal = flip(self, of);
            let once = self.until(reach, Value { age: goal.age, ..always }, goal);
            return flip(self, once);
        }
        let window = Window::new((reach.to - reach.from) as usize + 1, certain(all));
        let joined = self.stage(if all { Work::Least(window) } else { Work::Most(window) }, of, of);
        self.place(joined, reach, all)
    }

    fn until(&mut self, reach: Reach, hold: Value, goal: Value) -> Value {
        if reach.to.is_infinite() {
            return self.stage(Work::EverSince(f64::NEG_INFINITY), hold, goal);
        }
        let window = Window::new((reach.to - reach.from) as usize + 1, Stretch::EMPTY);
        let work = if reach.past { Work::Since(window) } else { Work::Until(window) };
        let joined = self.stage(work, hold, goal);
        let within = self.place(joined, reach, false);
        if reach.from == 0.0 {
            return within;
        }
        let before = self.window(true, Reach { from: 0.0, to: reach.from - 1.0, ..reach }, hold);
        self.stage(Work::Logic(Logic::And), before, within)
    }

    /// Moves a window that ends at the present to where `reach` has its latest sample.
    fn place(&mut self, joined: Value, reach: Reach, edge: bool) -> Value {
        let by = if reach.past { reach.from } else { reach.to };
        self.shift(joined, reach.past, by as usize, edge)
    }
}

/// Joins the latest samples, by van Herk's method: they are the start of one block and the end of
/// the block before it, and all ends of a block are joined in one pass when it is full.
#[derive(Clone, Debug)]
struct Window<T> {
    /// This block's samples before `at`, the last block's ends from there on, and then `empty`.
    cells: Vec<T>,
    at: usize,
    start: T,
    empty: T,
}

impl<T: Copy> Window<T> {
    fn new(width: usize, empty: T) -> Self {
        Self { cells: vec![empty; width + 1], at: 0, start: empty, empty }
    }

    /// `join` takes the older stretch first.
    #[inline]
    fn push(&mut self, sample: T, join: impl Fn(T, T) -> T) -> T {
        self.start = join(self.start, sample);
        self.cells[self.at] = sample;
        self.at += 1;
        let joined = join(self.cells[self.at], self.start);
        if self.at + 1 == self.cells.len() {
            let mut end = self.empty;
            for cell in self.cells.iter_mut().rev() {
                end = join(*cell, end);
                *cell = end;
            }
            (self.at, self.start) = (0, self.empty);
        }
        joined
    }
}
