//! Branch and prune over a region of starts. Each start has a first step at which it meets the
//! guarantee, and the least and the greatest of those are wanted. Single starts give values that are
//! reached, and enclosures over boxes prove that no start goes beyond them.

use std::collections::VecDeque;

use safety_syntax::Diagnostic;
use serde::Serialize;

use crate::enclosure::Enclosure;
use crate::filter::Filter;
use crate::mission::Mission;
use crate::number::Number;

/// The operations that a search may take: about a second's worth.
const BUDGET: usize = 200_000_000;
/// The most ways through the tests that are followed for one box.
const MOST_WAYS: usize = 32;
/// The first step of a start that misses the deadline.
const NEVER: usize = usize::MAX;

/// The lower and the upper corner of a box of starts.
pub(crate) type Corners = [[f64; 2]; 2];

/// The earliest or the latest first step in a region. No step means none by the deadline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Extreme {
    /// The most extreme start that was found.
    pub witness: [f64; 2],
    /// Its first step.
    pub step: Option<usize>,
    /// It is proved that no start goes beyond this.
    pub bound: Option<usize>,
    /// How many boxes were enclosed.
    pub boxes: usize,
}

impl Extreme {
    /// Whether the witness meets the bound.
    pub fn is_decided(&self) -> bool {
        self.step == self.bound
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Earliest,
    Latest,
}

pub(crate) fn search(
    mission: &Mission,
    region: Corners,
    wanted: Wanted,
) -> Result<Extreme, Diagnostic> {
    let mut search = Search { mission, wanted, work: 0 };
    let beyond = |a: usize, b: usize| if wanted == Wanted::Latest { a > b } else { a < b };
    let [[left, bottom], [right, top]] = region;
    let mut starts = vec![[left, bottom], [left, top], [right, bottom], [right, top]];
    let mut found = (search.first_step(centre(region))?, centre(region));
    let mut open = VecDeque::from([(region, if wanted == Wanted::Latest { NEVER } else { 0 })]);
    let mut boxes = 0;
    while search.work < BUDGET {
        for start in starts.drain(..) {
            let step = search.first_step(start)?;
            found = if beyond(step, found.0) { (step, start) } else { found };
        }
        let Some((corners, inherited)) = open.pop_front() else { break };
        if !beyond(inherited, found.0) {
            continue;
        }
        boxes += 1;
        let bound = Some(search.bound(corners)).filter(|&own| beyond(inherited, own));
        let bound = bound.unwrap_or(inherited);
        if beyond(bound, found.0) {
            starts.push(centre(corners));
            open.extend(halves(corners).map(|half| (half, bound)));
        }
    }
    let bound = open.iter().fold(found.0, |most, it| if beyond(it.1, most) { it.1 } else { most });
    let [step, bound] = [found.0, bound].map(|step| (step != NEVER).then_some(step));
    Ok(Extreme { witness: found.1, step, bound, boxes })
}

struct Search<'a> {
    mission: &'a Mission,
    wanted: Wanted,
    work: usize,
}

impl Search<'_> {
    fn first_step(&mut self, start: [f64; 2]) -> Result<usize, Diagnostic> {
        let (mut filter, mut first) = (Filter::new(self.mission, start, Vec::new()), NEVER);
        for step in 0..=self.mission.steps {
            filter.advance()?;
            if filter.at_goal() - filter.risk >= self.mission.probability {
                first = step;
                break;
            }
        }
        self.work += filter.work;
        Ok(first)
    }

    /// No start in the box has an earlier first step, or none a later, whichever is wanted.
    fn bound(&mut self, [low, high]: Corners) -> usize {
        let start = [0, 1].map(|axis| Enclosure::axis(axis, low[axis], high[axis]));
        let (mut choices, mut earliest, mut latest) = (Vec::new(), NEVER, 0);
        let is_latest = self.wanted == Wanted::Latest;
        for _ in 0..MOST_WAYS {
            let mut filter = Filter::new(self.mission, start, choices);
            let step = self.bound_on_one_way(&mut filter);
            (earliest, latest, choices) = (earliest.min(step), latest.max(step), filter.choices);
            // An operation on enclosures costs several on floats.
            self.work += 4 * filter.work;
            while choices.pop_if(|choice| *choice).is_some() {}
            match choices.last_mut() {
                Some(choice) if !(is_latest && latest == NEVER) => *choice = true,
                _ => return if is_latest { latest } else { earliest },
            }
        }
        if is_latest { NEVER } else { 0 }
    }

    fn bound_on_one_way(&self, filter: &mut Filter<'_, Enclosure>) -> usize {
        let required = self.mission.probability;
        for step in 0..=self.mission.steps {
            let is_lost = filter.advance().is_err() || filter.work > BUDGET / 4;
            match self.wanted {
                // The risk is only a bound from above, so it refutes nothing.
                Wanted::Earliest if is_lost || filter.at_goal().range()[1] >= required => {
                    return step;
                }
                Wanted::Latest if is_lost => break,
                Wanted::Latest if (filter.at_goal() - filter.risk).range()[0] >= required => {
                    return step;
                }
                _ => {}
            }
        }
        NEVER
    }
}

fn centre([low, high]: Corners) -> [f64; 2] {
    [0, 1].map(|axis| low[axis].midpoint(high[axis]))
}

fn halves(corners @ [low, high]: Corners) -> [Corners; 2] {
    let (axis, mut halves) = (usize::from(high[1] - low[1] > high[0] - low[0]), [corners; 2]);
    (halves[0][1][axis], halves[1][0][axis]) = (centre(corners)[axis], centre(corners)[axis]);
    halves
}
