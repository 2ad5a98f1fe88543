//! Counts the runs that succeed, as a check on the filter.

use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec2;
use safety_syntax::Diagnostic;
use serde::Serialize;

use crate::field::Leg;
use crate::flow::{Inputs, Tree};
use crate::mission::Mission;
use crate::simulate::Simulation;

/// The score for a confidence of 99%.
const CONFIDENCE: f64 = 2.5758;
/// How many runs keep their paths for the plot.
const DRAWN: usize = 30;

/// What many runs from the fixed start came to.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MonteCarlo {
    /// Whether they drove the simulator and the suite. If not, they sampled the flow functions.
    pub simulated: bool,
    /// How many there were.
    pub runs: usize,
    /// For each step, how many met the goal then.
    pub successes: Vec<usize>,
    /// Some of their paths.
    #[serde(skip)]
    pub paths: Vec<Vec<DVec2>>,
}

/// One run.
pub(crate) struct Trial {
    pub path: Vec<DVec2>,
    /// For each step.
    pub successes: Vec<bool>,
}

impl MonteCarlo {
    pub(crate) fn run(mission: &Mission, runs: usize, seed: u64) -> Result<Self, Diagnostic> {
        let simulation = Simulation::of(mission)?;
        let (mut successes, mut paths) = (vec![0; mission.steps + 1], Vec::new());
        let mut seeds = Rng::with_seed(seed);
        for run in 0..runs {
            let trial = match &simulation {
                Some(simulation) => simulation.drive(&mut seeds.fork()),
                None => sample(mission, &mut seeds.fork())?,
            };
            successes.iter_mut().zip(trial.successes).for_each(|(sum, it)| *sum += usize::from(it));
            paths.extend((run < DRAWN).then_some(trial.path));
        }
        Ok(Self { simulated: simulation.is_some(), runs, successes, paths })
    }

    /// The share of successes at a step.
    pub fn share(&self, step: usize) -> f64 {
        self.successes[step] as f64 / self.runs as f64
    }

    /// Wilson's interval for the probability at a step, at 99% confidence.
    pub fn interval(&self, step: usize) -> [f64; 2] {
        let (share, runs) = (self.share(step), self.runs as f64);
        let prior = CONFIDENCE * CONFIDENCE / runs;
        let reach = (prior * share * (1.0 - share) + prior * prior / 4.0).sqrt();
        let [low, high] = [-reach, reach].map(|side| (share + prior / 2.0 + side) / (1.0 + prior));
        [if share == 0.0 { 0.0 } else { low }, if share == 1.0 { 1.0 } else { high }]
    }
}

/// A draw from the standard normal distribution.
pub(crate) fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos()
}

/// Applies the flow functions to drawn numbers, with nothing linearised or merged.
fn sample(mission: &Mission, rng: &mut Rng) -> Result<Trial, Diagnostic> {
    let (mut flow, mut variables) = (&mission.flows[0], mission.start.to_vec());
    let (mut values, mut is_unharmed) = (Vec::new(), true);
    let (mut trial, field) = (Trial { path: Vec::new(), successes: Vec::new() }, &mission.field);
    for _ in 0..=mission.steps {
        let noises: Vec<f64> = (0..flow.graph.noises).map(|_| normal(rng)).collect();
        let inputs = Inputs { start: mission.start, variables: &variables, noises: &noises };
        let mut tree = &flow.tree;
        (flow, variables) = loop {
            let (Tree::Branch(program, _) | Tree::Leaf(program, _)) = tree;
            flow.graph.evaluate(program, &inputs, &mut values)?;
            let results = program.results.iter().map(|&id| values[id]);
            match tree {
                Tree::Branch(_, sides) => {
                    tree = &sides[usize::from(values[program.results[0]] <= 0.0)]
                }
                Tree::Leaf(_, next) => break (&mission.flows[*next], results.collect()),
            }
        };
        let position = DVec2::from(flow.position.map(|at| variables[at]));
        let step = Leg { from: trial.path.last().copied().unwrap_or(position), to: position };
        is_unharmed &= field.is_in_corridor(position) && field.is_clear(step);
        trial.successes.push(is_unharmed && flow.counts && field.is_goal(position));
        trial.path.push(position);
    }
    Ok(trial)
}
