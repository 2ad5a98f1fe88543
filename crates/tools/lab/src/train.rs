//! Reinforcement learning by evolution strategies: mirrored changes to the weights are ranked by the
//! cost of whole runs, and Adam follows the ranks. No classical controller is consulted.

use fastrand::Rng;

use crate::network::{INNER, act, size};
use crate::system::Inputs;
use crate::{Error, Network, System};

/// How many generations the shipped networks had.
pub const GENERATIONS: u32 = 300;
/// Mirrored pairs in a generation.
const PAIRS: usize = 16;
/// Runs on which each of them is tried.
const RUNS: usize = 3;
/// Keeps training's inputs apart from those of a benchmark with the same seed.
const STREAM: u64 = 0x0074_7261_696e;

/// Trains a network on inputs from the `search` ranges of the system's scenario.
pub fn train(system: &'static System, seed: u64, generations: u32) -> Result<Network, Error> {
    let (mut rng, space) = (Rng::with_seed(seed ^ STREAM), system.space()?);
    let size = size(system);
    let mut weights = noise(&mut rng, size);
    weights[..INNER].iter_mut().for_each(|weight| *weight *= 0.4);
    weights[INNER..].fill(0.0);
    let mut moments = vec![[0.0; 2]; size];
    for generation in 1..=generations {
        let scale = 0.1f64.powf(f64::from(generation) / f64::from(generations));
        let runs = (0..RUNS).map(|_| Ok(space.experiment(&space.draw(&mut rng))?.inputs));
        let runs = runs.collect::<Result<Vec<_>, Error>>()?;
        let gradient = gradient(system, &weights, &runs, 0.05 * scale, &mut rng);
        let settled = |decay: f64| 1.0 - decay.powf(generation.into());
        for ((weight, [mean, square]), slope) in weights.iter_mut().zip(&mut moments).zip(gradient)
        {
            *mean += 0.2 * (slope - *mean);
            *square += 0.01 * (slope * slope - *square);
            *weight -=
                0.04 * scale * *mean / settled(0.8) / (*square / settled(0.99) + 1e-12).sqrt();
        }
    }
    let weights = weights.iter().map(|weight| (weight * 1e5).round() / 1e5).collect();
    Ok(Network { system: system.name.into(), seed, generations, weights })
}

fn gradient(
    system: &System,
    weights: &[f64],
    runs: &[Inputs],
    spread: f64,
    rng: &mut Rng,
) -> Vec<f64> {
    let changes: Vec<_> = (0..PAIRS).map(|_| noise(rng, weights.len())).collect();
    let mut tried = Vec::new();
    for (change, sign) in changes.iter().flat_map(|change| [(change, 1.0), (change, -1.0)]) {
        let changed: Vec<f64> =
            weights.iter().zip(change).map(|(weight, by)| weight + sign * spread * by).collect();
        let cost: f64 = runs.iter().map(|inputs| cost(system, &changed, inputs)).sum();
        tried.push((cost, change, sign));
    }
    tried.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut gradient = vec![0.0; weights.len()];
    for (rank, (_, change, sign)) in tried.into_iter().enumerate() {
        gradient.iter_mut().zip(change).for_each(|(sum, by)| *sum += rank as f64 * sign * by);
    }
    gradient
}

fn cost(system: &System, weights: &[f64], inputs: &Inputs) -> f64 {
    let mut plant = (system.start)(inputs);
    let step = |step| {
        let time = step as f64 * system.period;
        let action = act(weights, plant.observe(time));
        plant.advance(time, action);
        plant.cost(action)
    };
    (0..system.steps()).map(step).sum()
}

/// Uniform, with a variance of 1.
fn noise(rng: &mut Rng, size: usize) -> Vec<f64> {
    (0..size).map(|_| (rng.f64() - 0.5) * 12f64.sqrt()).collect()
}
