//! Applies the flow functions to a Gaussian mixture, step by step. A function of random values is
//! linearised at each component's mean, and a test on one splits the component.

use std::mem;

use safety_syntax::{Diagnostic, Span};
use serde::Serialize;

use crate::field::{Bound, Leg, crossing};
use crate::flow::{Flow, Id, Inputs, Node, Program, Tree};
use crate::mission::Mission;
use crate::mixture::{Component, MOST_ALIKE, reduce};
use crate::number::{Number, dot};

/// A test this many standard deviations from its threshold has one outcome.
const CERTAIN: f64 = 6.0;
/// The most operations for one start, which take some seconds.
const MOST_WORK: usize = 2_000_000_000;

/// The prediction for one step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Moment {
    /// Seconds from the start.
    pub time_s: f64,
    /// That the robot is at the goal, and has kept to the corridor and off the obstacles.
    pub probability: f64,
    /// At least the probability that it has not kept to them.
    pub risk: f64,
    /// Where it is expected.
    pub mean: [f64; 2],
    /// The covariances xx, xy and yy of that.
    pub covariance: [f64; 3],
}

pub(crate) struct Filter<'a, T> {
    mission: &'a Mission,
    start: [T; 2],
    components: Vec<Component<T>>,
    /// As in `Moment`.
    pub risk: T,
    pub work: usize,
    /// Whether it may have taken several Gaussians for one.
    pub has_merged: bool,
    /// The outcomes to take for tests that an enclosure leaves open. Further ones are added as false.
    pub choices: Vec<bool>,
    chosen: usize,
    values: Vec<T>,
    /// For each node, its derivative by each of the flow's random variables and draws.
    gradients: Vec<Vec<T>>,
}

impl<'a, T: Number> Filter<'a, T> {
    /// The first `advance` gives step 0.
    pub fn new(mission: &'a Mission, start: [T; 2], choices: Vec<bool>) -> Self {
        let first =
            Component { flow: 0, weight: 1.0.into(), mean: start.into(), covariance: vec![] };
        let (components, values, gradients) = (vec![first], Vec::new(), Vec::new());
        Self {
            mission,
            start,
            components,
            risk: 0.0.into(),
            work: 0,
            has_merged: false,
            choices,
            chosen: 0,
            values,
            gradients,
        }
    }

    pub fn advance(&mut self) -> Result<(), Diagnostic> {
        for mut component in mem::take(&mut self.components) {
            // This step's draws join the random variables.
            let flow = &self.mission.flows[component.flow];
            let (randoms, all) = (flow.graph.randoms, flow.graph.randoms + flow.graph.noises);
            component.mean.splice(randoms..randoms, (randoms..all).map(|_| 0.0.into()));
            component.covariance.iter_mut().for_each(|row| row.resize(all, 0.0.into()));
            component.covariance.extend((randoms..all).map(|row| unit(row, all).collect()));
            self.follow(flow, &flow.tree, &component)?;
        }
        if self.components.len() > MOST_ALIKE {
            // Which components merge depends on the start, so no enclosure covers them all.
            if !T::IS_POINT {
                return Err(Diagnostic::new(Span::default(), "too many components"));
            }
            self.has_merged = true;
            self.components = reduce(mem::take(&mut self.components));
        }
        Ok(())
    }

    /// The probability of being at the goal, by whatever way.
    pub fn at_goal(&self) -> T {
        let counted = self.components.iter().filter(|it| self.mission.flows[it.flow].counts);
        counted.fold(0.0.into(), |sum, component| {
            let (mean, covariance) = self.position(component);
            sum + component.weight * self.mission.field.goal_probability(mean, covariance)
        })
    }

    fn position(&self, component: &Component<T>) -> ([T; 2], [T; 3]) {
        let [x, y] = self.mission.flows[component.flow].position;
        let entry = |(row, column): (usize, usize)| {
            let entry = component.covariance.get(row).and_then(|row| row.get(column));
            entry.copied().unwrap_or(0.0.into())
        };
        ([x, y].map(|at| component.mean[at]), [(x, x), (x, y), (y, y)].map(entry))
    }

    fn follow(&mut self, flow: &Flow, tree: &Tree, from: &Component<T>) -> Result<(), Diagnostic> {
        let (Tree::Branch(program, _) | Tree::Leaf(program, _)) = tree;
        self.linearise(flow, program, from)?;
        let sides = match tree {
            Tree::Branch(_, sides) => sides,
            &Tree::Leaf(_, next) => {
                self.finish(flow, &program.results, next, from);
                return Ok(());
            }
        };
        let (value, gradient) =
            (self.values[program.results[0]], &self.gradients[program.results[0]]);
        if !flow.graph.is_random[program.results[0]] {
            let side = usize::from(!self.is_positive(value));
            return self.follow(flow, &sides[side], from);
        }
        let covariances = from.covariances(gradient);
        let deviation = dot(gradient, &covariances).deviation();
        for (side, sign) in sides.iter().zip([1.0, -1.0]) {
            if self.is_positive(T::from(sign) * value - T::from(CERTAIN) * deviation) {
                return self.follow(flow, side, from);
            }
        }
        sides.iter().zip([1.0, -1.0]).try_for_each(|(side, sign)| {
            let scale = T::from(sign) / deviation;
            let scaled: Vec<T> = covariances.iter().map(|&it| it * scale).collect();
            self.follow(flow, side, &from.above_zero(value * scale, &scaled))
        })
    }

    fn is_positive(&mut self, value: T) -> bool {
        let [low, high] = value.range();
        if low > 0.0 || high <= 0.0 || T::IS_POINT {
            return low > 0.0;
        }
        self.chosen += 1;
        self.choices.resize(self.choices.len().max(self.chosen), false);
        self.choices[self.chosen - 1]
    }

    fn linearise(
        &mut self,
        flow: &Flow,
        program: &Program,
        at: &Component<T>,
    ) -> Result<(), Diagnostic> {
        let (graph, all) = (&flow.graph, at.covariance.len());
        self.work += (program.order.len() + program.results.len() * all + 40) * (all + 1);
        if self.work > MOST_WORK {
            let message = "the mission branches too much to predict; try a longer `step`";
            return Err(Diagnostic::new(self.mission.span, message));
        }
        let variables = [&at.mean[..graph.randoms], &at.mean[all..]].concat();
        let inputs =
            Inputs { start: self.start, variables: &variables, noises: &at.mean[graph.randoms..] };
        graph.evaluate(program, &inputs, &mut self.values)?;
        self.gradients.resize(self.gradients.len().max(graph.nodes.len()), Vec::new());
        for &id in &program.order {
            let (earlier, later) = self.gradients.split_at_mut(id);
            let gradient = &mut later[0];
            gradient.clear();
            match graph.nodes[id] {
                _ if !graph.is_random[id] => {}
                Node::Variable(index) => gradient.extend(unit::<T>(index, all)),
                Node::Noise(index) => gradient.extend(unit::<T>(graph.randoms + index, all)),
                Node::Apply(operation, a, b) => {
                    gradient.resize(all, 0.0.into());
                    let slopes = operation.slopes(self.values[a], self.values[b], self.values[id]);
                    add_scaled(gradient, slopes[0], &earlier[a]);
                    add_scaled(gradient, slopes[1], &earlier[b]);
                }
                Node::Constant(_) | Node::Start(_) => {}
            }
        }
        Ok(())
    }

    fn finish(&mut self, flow: &Flow, results: &[Id], next: usize, from: &Component<T>) {
        let randoms = &results[..self.mission.flows[next].graph.randoms];
        let row = |&id: &Id| {
            let covariances = from.covariances(&self.gradients[id]);
            randoms.iter().map(|&other| dot(&covariances, &self.gradients[other])).collect()
        };
        let covariance = randoms.iter().map(row).collect();
        let mean = results.iter().map(|&id| self.values[id]).collect();
        self.components.push(Component { flow: next, weight: from.weight, mean, covariance });
        let position = self.mission.flows[next].position.map(|at| results[at]);
        self.add_risk(flow, position, from);
    }

    /// Adds the chance of crossing a bound on the way to the position that these nodes hold.
    fn add_risk(&mut self, flow: &Flow, position: [Id; 2], from: &Component<T>) {
        let (field, all, randoms) =
            (&self.mission.field, from.covariance.len(), flow.graph.randoms);
        self.work += field.legs.len()
            + (field.legs.len().min(4) + field.obstacles.len()) * (all * all + 200);
        let now = position.map(|id| self.values[id]);
        // The first step only places the robot.
        let is_first = std::ptr::eq(flow, &self.mission.flows[0]);
        let was =
            flow.position.map(|at| from.mean[if at < randoms { at } else { at + all - randoms }]);
        // The gradient of the distance along a normal, at a share of the way from there to here.
        let gradient = |normal: [T; 2], share: f64| {
            let mut gradient = vec![T::from(0.0); all];
            for axis in 0..2 {
                add_scaled(
                    &mut gradient,
                    normal[axis] * share.into(),
                    &self.gradients[position[axis]],
                );
                if let Some(part) = gradient[..randoms].get_mut(flow.position[axis]) {
                    *part = *part + normal[axis] * (1.0 - share).into();
                }
            }
            gradient
        };
        let mut add = |before: Bound<T>, after: Bound<T>, share: f64| {
            let (old, new) = (gradient(before.1, 0.0), gradient(after.1, share));
            let covariances = from.covariances(&new);
            let before = [before.0, dot(&old, &from.covariances(&old))];
            let chance =
                crossing(before, [after.0, dot(&new, &covariances)], dot(&old, &covariances));
            self.risk = self.risk + from.weight * chance;
        };
        field.sides(was).zip(field.sides(now)).for_each(|(before, after)| add(before, after, 1.0));
        let step = Leg { from: was.map(T::centre).into(), to: now.map(T::centre).into() };
        for obstacle in &field.obstacles {
            add(obstacle.tangent(was), obstacle.tangent(now), 1.0);
            let share = step.nearest(obstacle.centre);
            if 0.0 < share && share < 1.0 && !is_first {
                let nearest = [0, 1].map(|axis| was[axis] + (now[axis] - was[axis]) * share.into());
                add(obstacle.tangent(was), obstacle.tangent(nearest), share);
            }
        }
    }
}

impl Filter<'_, f64> {
    pub fn moment(&self, step: usize) -> Moment {
        let total: f64 = self.components.iter().map(|component| component.weight).sum();
        let parts = || self.components.iter().map(|it| (it.weight / total, self.position(it)));
        let mean = [0, 1].map(|axis| parts().map(|(share, (mean, _))| share * mean[axis]).sum());
        let covariance = [(0, 0), (0, 1), (1, 1)].map(|(a, b)| {
            let apart = |own: [f64; 2], axis: usize| own[axis] - mean[axis];
            let term = |(share, (own, covariance)): (f64, ([f64; 2], [f64; 3]))| {
                share * (covariance[a + b] + apart(own, a) * apart(own, b))
            };
            parts().map(term).sum()
        });
        Moment {
            time_s: safety_suite::round(step as f64 * self.mission.step),
            probability: (self.at_goal() - self.risk).max(0.0).min(total).min(1.0),
            risk: self.risk.min(1.0),
            mean,
            covariance,
        }
    }
}

fn unit<T: Number>(one: usize, len: usize) -> impl Iterator<Item = T> {
    (0..len).map(move |at| f64::from(at == one).into())
}

fn add_scaled<T: Number>(sum: &mut [T], factor: T, other: &[T]) {
    sum.iter_mut().zip(other).for_each(|(sum, &other)| *sum = *sum + factor * other);
}
