//! A formula over a whole trace, in time proportional to its length. Windows end where it ends.

use safety_syntax::{Diagnostic, Report};

use crate::formula::{Formula, Logic, Node, Reach, Stretch, certain, least};
use crate::trace::{Trace, TraceError};

/// Times that differ by less than this share of a sampling step are the same.
pub(crate) const SAME_TIME: f64 = 1e-6;

impl Formula {
    /// By how much the formula holds (above 0) or fails (below 0) at each sample.
    /// The first entry is that of the whole trace.
    pub fn robustness(&self, trace: &Trace) -> Result<Vec<f64>, TraceError> {
        // Adding zero turns -0 into 0.
        Ok(self.evaluate(trace, false)?.into_iter().map(|margin| margin + 0.0).collect())
    }

    /// Whether the formula holds at each sample. A robustness of 0 does not tell.
    pub fn holds(&self, trace: &Trace) -> Result<Vec<bool>, TraceError> {
        Ok(self.evaluate(trace, true)?.into_iter().map(|truth| truth > 0.0).collect())
    }

    pub(crate) fn mistake(&self, mistake: Diagnostic) -> Report {
        Report::new("formula", &self.text, vec![mistake])
    }

    /// With `plain`, every truth is infinitely robust, so that the sign is the verdict.
    fn evaluate(&self, trace: &Trace, plain: bool) -> Result<Vec<f64>, TraceError> {
        let length = trace.length()?;
        let mut values: Vec<Vec<f64>> = Vec::with_capacity(self.nodes.len());
        let mut last_reader = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.operands().for_each(|operand| last_reader[operand] = index);
        }
        for (index, node) in self.nodes.iter().enumerate() {
            let pairs = |a: usize, b: usize| values[a].iter().zip(&values[b]);
            let result = match *node {
                Node::Number(number) => vec![number; length],
                Node::Signal(index) => self.column(trace, index)?.to_vec(),
                Node::Arithmetic(op, a, b) => pairs(a, b).map(|(a, b)| op.apply(*a, *b)).collect(),
                Node::Compare(op, a, b) => {
                    let mut margins: Vec<_> = pairs(a, b).map(|(a, b)| op.margin(*a, *b)).collect();
                    if let Some(sample) = margins.iter().position(|margin| margin.is_nan()) {
                        return Err(TraceError::Undefined(sample));
                    }
                    if plain {
                        margins.iter_mut().for_each(|margin| *margin = certain(op.holds(*margin)));
                    }
                    margins
                }
                Node::Not(of) => values[of].iter().map(|value| -value).collect(),
                Node::Logic(Logic::Iff, a, b) if plain => {
                    pairs(a, b).map(|(a, b)| certain(a == b)).collect()
                }
                Node::Logic(op, a, b) => pairs(a, b).map(|(a, b)| op.margin(*a, *b)).collect(),
                Node::Shift { past: true, edge, of } => {
                    [&[certain(edge)], &values[of][..length - 1]].concat()
                }
                Node::Shift { edge, of, .. } => [&values[of][1..], &[certain(edge)]].concat(),
                Node::Window { all, reach, of } => {
                    let sign = if all { -1.0 } else { 1.0 };
                    let alone = |value: &f64| Stretch { reached: sign * value, ..Stretch::EMPTY };
                    let found = self.until(trace, reach, values[of].iter().map(alone).collect())?;
                    found.into_iter().map(|value| sign * value).collect()
                }
                Node::Until { reach, hold, goal } => {
                    let samples =
                        pairs(hold, goal).map(|(&held, &reached)| Stretch { held, reached });
                    self.until(trace, reach, samples.collect())?
                }
            };
            values.push(result);
            for operand in node.operands().filter(|&operand| last_reader[operand] == index) {
                values[operand] = Vec::new();
            }
        }
        Ok(values.pop().unwrap_or_default())
    }

    fn column<'a>(&self, trace: &'a Trace, signal: usize) -> Result<&'a [f64], Report> {
        let (name, span) = &self.signals[signal];
        let found = trace.columns.iter().find(|(known, _)| known == name);
        found.map(|(_, values)| values.as_slice()).ok_or_else(|| {
            let known = trace.columns.iter().map(|(known, _)| known.as_str());
            self.mistake(Diagnostic::unknown(*span, "signal", name, known))
        })
    }

    fn until(&self, trace: &Trace, reach: Reach, mut of: Vec<Stretch>) -> Result<Vec<f64>, Report> {
        let refuse = |message| self.mistake(Diagnostic::new(reach.span, message));
        let places = trace.places(reach.timed, of.len());
        let mut places = places
            .ok_or_else(|| refuse("a bound with a unit needs a trace with a `time` column"))?;
        let whole = |bound: f64| bound == bound.floor();
        if !(reach.timed || trace.times().is_some() || whole(reach.from) && whole(reach.to)) {
            return Err(refuse("without a `time` column, bounds count whole samples"));
        }
        // The past is the future of the trace run backwards.
        if reach.past {
            of.reverse();
            places.reverse();
            places.iter_mut().for_each(|place| *place = -*place);
        }
        let step = places.windows(2).map(|pair| pair[1] - pair[0]).reduce(least).unwrap_or(0.0);
        let largest = places[0].abs().max(places[of.len() - 1].abs());
        let slack = (SAME_TIME * step + 2.0 * f64::EPSILON * largest).min(step / 2.0);
        let (mut before, mut within) = (Slider::new(&of), Slider::new(&of));
        let (mut first, mut end) = (0, 0);
        let mut result = Vec::with_capacity(of.len());
        for (now, place) in places.iter().enumerate() {
            first = first.max(now);
            while first < of.len() && places[first] - place < reach.from - slack {
                first += 1;
            }
            end = end.max(first);
            while end < of.len() && places[end] - place <= reach.to + slack {
                end += 1;
            }
            result.push(least(before.over(now, first).held, within.over(first, end).reached));
        }
        if reach.past {
            result.reverse();
        }
        Ok(result)
    }
}

/// Joins the samples in a window whose ends only move forward.
struct Slider<'a> {
    samples: &'a [Stretch],
    /// From each sample up to `middle`, the earliest last.
    early: Vec<Stretch>,
    middle: usize,
    /// From `middle` up to `end`.
    late: Stretch,
    end: usize,
}

impl<'a> Slider<'a> {
    fn new(samples: &'a [Stretch]) -> Self {
        Self { samples, early: Vec::new(), middle: 0, late: Stretch::EMPTY, end: 0 }
    }

    fn over(&mut self, first: usize, end: usize) -> Stretch {
        if first == end {
            return Stretch::EMPTY;
        }
        if first >= self.middle {
            self.early.clear();
            self.early.extend(self.samples[first..end].iter().rev().scan(
                Stretch::EMPTY,
                |rest, one| {
                    *rest = one.then(*rest);
                    Some(*rest)
                },
            ));
            (self.middle, self.end, self.late) = (end, end, Stretch::EMPTY);
        }
        self.late = self.samples[self.end..end].iter().fold(self.late, |late, one| late.then(*one));
        self.end = end;
        self.early[self.middle - 1 - first].then(self.late)
    }
}
