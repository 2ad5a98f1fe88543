//! Checks a `case`: its intervals neither overlap nor, without an `else`, leave a gap between them.

use std::ops::Bound;

use safety_syntax::Span;

use super::value::Scalar;
use super::{Checked, Checker};
use crate::ast::{self, End, Expr};
use crate::code::{Action, Arm};

/// A place just before or just after a number, so that ends compare whether included or not.
type Cut = (f64, bool);

impl<'a> Checker<'a> {
    pub(super) fn case(&mut self, value: &Expr<'a>, arms: &[ast::Arm<'a>]) -> Checked<Action> {
        let value = self.number(value);
        if let Some(pair) = arms.windows(2).find(|pair| pair[0].ends.is_none()) {
            self.error(pair[1].state.span, "this follows `else`, so it is never reached");
        }
        self.current.ends.push(Vec::new());
        let mut intervals = Vec::new();
        let checked: Vec<_> = arms.iter().map(|arm| self.arm(arm, &mut intervals)).collect();
        // An `else`, or an interval with a mistake, may fill any gap.
        let is_whole = matches!(value, Ok((Scalar::Whole, _)));
        self.join(intervals.len() == arms.len(), is_whole || value.is_err(), intervals);
        Ok(Action::Case { value: value?.1, arms: checked.into_iter().collect::<Checked<_>>()? })
    }

    fn arm(&mut self, arm: &ast::Arm<'a>, intervals: &mut Vec<([Cut; 2], Span)>) -> Checked<Arm> {
        let states = self.code.states.clone();
        let state = self.choose("state", &arm.state, states.iter().map(|state| &**state).zip(0..));
        let Some([low, high]) = &arm.ends else {
            return Ok(Arm { interval: (Bound::Unbounded, Bound::Unbounded), state: state? });
        };
        let [from, to] = [low, high].map(|end| self.constant(&end.value));
        let (from, to, span) = (from?, to?, low.value.span.to(high.value.span));
        let cuts = [(from, !low.included), (to, high.included)];
        if cuts[0].partial_cmp(&cuts[1]).is_none_or(|order| order.is_ge()) {
            return Err(self.error(span, "this interval is empty"));
        }
        intervals.push((cuts, span));
        let written = [(from, low.value.span), (to, high.value.span)];
        self.current.ends.last_mut().into_iter().for_each(|ends| ends.extend(written));
        if matches!(state, Ok(0)) {
            self.current.ok = ([from, to], self.current.ok.1 + 1);
        }
        let bound =
            |end: &End, at| if end.included { Bound::Included(at) } else { Bound::Excluded(at) };
        Ok(Arm { interval: (bound(low, from), bound(high, to)), state: state? })
    }

    /// Between whole numbers, a gap counts only if one of them lies in it.
    fn join(&mut self, find_gaps: bool, is_whole: bool, mut intervals: Vec<([Cut; 2], Span)>) {
        intervals.sort_by(|(a, _), (b, _)| {
            (a[0].0 + 0.0).total_cmp(&(b[0].0 + 0.0)).then(a[0].1.cmp(&b[0].1))
        });
        let Some(&([_, mut reached], _)) = intervals.first() else { return };
        for &([start, end], span) in &intervals[1..] {
            let next_whole = if reached.1 { reached.0.floor() + 1.0 } else { reached.0.ceil() };
            if start < reached {
                let shared = describe(start, if end < reached { end } else { reached });
                self.error(span, format!("this overlaps another interval: both hold {shared}"));
            } else if find_gaps && start > if is_whole { (next_whole, false) } else { reached } {
                let gap = describe(reached, start);
                self.error(span, format!("there is a gap before this: no interval holds {gap}"));
            }
            reached = if end > reached { end } else { reached };
        }
    }
}

fn describe((from, after): Cut, (to, includes): Cut) -> String {
    let (open, close) = (if after { ']' } else { '[' }, if includes { ']' } else { '[' });
    if from == to { from.to_string() } else { format!("{open}{from}, {to}{close}") }
}
