//! Counts the runs that succeed, as a cap and a check on the filter.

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
/// The operations that the samples for a cap may always take: a few seconds' worth.
const CAP_WORK: usize = 400_000_000;
/// Keeps those samples apart from a check's.
const CAP_SEED: u64 = 0x0063_6170;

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
#[derive(Default)]
pub(crate) struct Trial {
    pub path: Vec<DVec2>,
    /// For each step.
    pub successes: Vec<bool>,
}

impl MonteCarlo {
    pub(crate) fn run(mission: &Mission, runs: usize, seed: u64) -> Result<Self, Diagnostic> {
        let simulation = Simulation::of(mission)?;
        let mut check = Self { simulated: simulation.is_some(), ..Self::none(mission) };
        let mut seeds = Rng::with_seed(seed);
        for _ in 0..runs {
            check.add(match &simulation {
                Some(simulation) => simulation.drive(&mut seeds.fork()),
                None => sample(mission, mission.start, &mut seeds.fork(), &mut 0)?,
            });
        }
        Ok(check)
    }

    /// Samples of the flow functions from a start. They may take as much work as the filter did.
    pub(crate) fn cap(mission: &Mission, start: [f64; 2], filter_work: usize) -> Self {
        let (mut cap, mut rng, mut work) = (Self::none(mission), Rng::with_seed(CAP_SEED), 0);
        while cap.runs < mission.samples && work < CAP_WORK.max(filter_work) {
            // A run that draws its way to a value that is no number has failed.
            cap.add(sample(mission, start, &mut rng, &mut work).unwrap_or_default());
        }
        cap
    }

    fn none(mission: &Mission) -> Self {
        Self { simulated: false, runs: 0, successes: vec![0; mission.steps + 1], paths: Vec::new() }
    }

    fn add(&mut self, Trial { path, successes }: Trial) {
        self.successes.iter_mut().zip(successes).for_each(|(sum, it)| *sum += usize::from(it));
        self.paths.extend((self.runs < DRAWN).then_some(path));
        self.runs += 1;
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
fn sample(
    mission: &Mission,
    start: [f64; 2],
    rng: &mut Rng,
    work: &mut usize,
) -> Result<Trial, Diagnostic> {
    let (mut flow, mut variables) = (&mission.flows[0], start.to_vec());
    let (mut values, mut noises, mut is_unharmed) = (Vec::new(), Vec::new(), true);
    let (mut trial, field) = (Trial::default(), &mission.field);
    for _ in 0..=mission.steps {
        *work += 10 * (2 + flow.graph.noises) + 4 * (field.legs.len() + field.obstacles.len());
        noises.clear();
        noises.extend((0..flow.graph.noises).map(|_| normal(rng)));
        let inputs = Inputs { start, variables: &variables, noises: &noises };
        let mut tree = &flow.tree;
        (flow, variables) = loop {
            let (Tree::Branch(program, _) | Tree::Leaf(program, _)) = tree;
            flow.graph.evaluate(program, &inputs, &mut values)?;
            *work += program.order.len();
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
