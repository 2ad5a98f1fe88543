//! What both online monitors need: bounds as numbers of samples, and the comparisons at one sample.

use safety_syntax::{Diagnostic, Report};

use crate::formula::{Arithmetic, Comparison, Formula, Node, Reach};
use crate::offline::SAME_TIME;

/// All of a formula's windows together. It is over five hours at 50 Hz.
const MOST_SAMPLES: f64 = 1e6;

/// A compared value is not a number, as 0/0 is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a compared value is not a number")]
pub struct Undefined;

/// A formula whose bounds are whole numbers of samples, and whose future is bounded.
pub(crate) struct Sampled {
    pub nodes: Vec<Node>,
    /// How many samples ahead and back the whole formula looks. An unbounded past counts as one.
    pub ahead: usize,
    pub back: usize,
}

impl Sampled {
    /// An outermost `always` without bounds is left out, since every sample is judged.
    pub fn new(formula: &Formula, period: f64) -> Result<Self, Report> {
        let mut nodes = formula.invariant().map_or_else(|| formula.nodes.clone(), |it| it.nodes);
        let mut total = 0.0;
        let mut looks: Vec<[usize; 2]> = Vec::new();
        for node in &mut nodes {
            let (a, b, past, distance) = match node {
                Node::Not(of) => (*of, *of, false, 0),
                Node::Logic(_, a, b) => (*a, *b, false, 0),
                Node::Shift { past, of, .. } => (*of, *of, *past, 1),
                &mut Node::Window { ref mut reach, of: a @ b, .. }
                | &mut Node::Until { ref mut reach, hold: a, goal: b } => {
                    let distance = in_samples(reach, period, &mut total)
                        .map_err(|why| formula.mistake(Diagnostic::new(reach.span, why)))?;
                    (a, b, reach.past, distance)
                }
                _ => {
                    looks.push([0, 0]);
                    continue;
                }
            };
            let mut look = [0, 1].map(|way| looks[a][way].max(looks[b][way]));
            look[usize::from(past)] += distance;
            looks.push(look);
        }
        let [ahead, back] = looks[nodes.len() - 1];
        Ok(Self { nodes, ahead, back })
    }
}

/// Rounds a reach inwards to samples, and says how far it goes.
fn in_samples(reach: &mut Reach, period: f64, total: &mut f64) -> Result<usize, String> {
    if reach.to.is_infinite() {
        let why = "no sample ever settles this; give it bounds, such as [0,2s]";
        return if reach.past { Ok(1) } else { Err(why.into()) };
    }
    if reach.timed {
        reach.from = (reach.from / period - SAME_TIME).ceil().max(0.0);
        reach.to = (reach.to / period + SAME_TIME).floor();
    } else if reach.from.fract() != 0.0 || reach.to.fract() != 0.0 {
        return Err("bounds without a unit count whole samples; for seconds, write [0,0.5s]".into());
    }
    *total += reach.to;
    if !(0.0..=MOST_SAMPLES).contains(total) {
        Err(format!("the formula's windows hold more than the limit of {MOST_SAMPLES} samples"))
    } else if reach.from > reach.to {
        Err(format!("no sample falls within these bounds, with one every {period} s"))
    } else {
        Ok(reach.to as usize)
    }
}

/// The part of a formula that has no memory. Its first registers are the signals.
#[derive(Clone, Debug)]
pub(crate) struct Atoms {
    pub registers: Vec<f64>,
    /// Each node's register.
    pub places: Vec<usize>,
    signals: usize,
    sums: Vec<(Arithmetic, [usize; 3])>,
    comparisons: Vec<(Comparison, [usize; 3])>,
}

impl Atoms {
    pub fn new(nodes: &[Node], signals: usize) -> Self {
        let (mut registers, mut places) = (vec![0.0; signals + nodes.len()], Vec::new());
        let (mut sums, mut comparisons) = (Vec::new(), Vec::new());
        for (own, node) in (signals..).zip(nodes) {
            places.push(if let Node::Signal(signal) = *node { signal } else { own });
            match *node {
                Node::Number(number) => registers[own] = number,
                Node::Arithmetic(op, a, b) => sums.push((op, [places[a], places[b], own])),
                Node::Compare(op, a, b) => comparisons.push((op, [places[a], places[b], own])),
                _ => {}
            }
        }
        Self { registers, places, signals, sums, comparisons }
    }

    /// Puts each comparison's margin in its register, or 0 where it has none.
    #[inline]
    pub fn evaluate(&mut self, values: &[f64]) -> Result<(), Undefined> {
        assert_eq!(values.len(), self.signals, "one value for each of the formula's signals");
        let registers = &mut self.registers[..];
        match *values {
            // A call to copy one value would take a third of a step's time.
            [only] => registers[0] = only,
            _ => registers[..values.len()].copy_from_slice(values),
        }
        for &(op, [a, b, to]) in &self.sums {
            registers[to] = op.apply(registers[a], registers[b]);
        }
        let mut result = Ok(());
        for &(op, [a, b, to]) in &self.comparisons {
            registers[to] = op.margin(registers[a], registers[b]);
            if registers[to].is_nan() {
                (registers[to], result) = (0.0, Err(Undefined));
            }
        }
        result
    }
}
