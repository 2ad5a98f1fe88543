//! The search for the scenario of least robustness.

use std::cell::RefCell;

use argmin::core::{CostFunction, Executor};
use argmin::solver::simulatedannealing::{Anneal, SATempFunc, SimulatedAnnealing};
use fastrand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;
use serde::{Serialize, Serializer};

use crate::{Error, Space, Verdict};

/// The cost of an infinite robustness, and of a point that is no valid scenario.
const FAR: f64 = 1e9;

/// How points are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Uniformly.
    Random,
    /// A third of them uniformly, and the rest by simulated annealing from the best of those.
    Annealing,
}

/// The worst scenario that a search found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The verdict on it.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The numbers that were searched, by key.
    #[serde(serialize_with = "as_map")]
    pub values: Vec<(String, f64)>,
    /// How many points were tried.
    pub runs: u32,
    /// Which of them was the first to violate the formula, from 1.
    pub first_violation: Option<u32>,
    /// How many of them were no valid scenario.
    pub refused: u32,
    /// Why the first of those was not.
    pub first_refusal: Option<String>,
    /// The text of its file.
    #[serde(skip)]
    pub scenario: String,
}

/// Tries `budget` points, the scenario's own first. The seed decides the result.
pub fn falsify(space: &Space, method: Method, budget: u32, seed: u64) -> Result<Finding, Error> {
    let search = Search { space, rng: Rng::with_seed(seed).into(), log: RefCell::default() };
    let drawn = if method == Method::Random { budget } else { budget.div_ceil(3) };
    let mut costs = vec![search.try_point(&space.nominal())?];
    for _ in 1..drawn {
        costs.push(search.try_point(&space.draw(&mut search.rng.borrow_mut()))?);
    }
    if budget > drawn {
        search.anneal_from_worst(costs, budget - drawn, seed).map_err(Error::new)?;
    }
    let Log { runs, worst, first_violation, refused, first_refusal } = search.log.into_inner();
    let Some((verdict, point)) = worst else {
        let cause = first_refusal.unwrap_or_default();
        return Err(Error(format!("the ranges gave no valid scenario: {cause}")));
    };
    let (values, scenario) = (space.numbers(&point), space.text(&point));
    Ok(Finding { verdict, values, runs, first_violation, refused, first_refusal, scenario })
}

struct Search<'a> {
    space: &'a Space,
    rng: RefCell<Rng>,
    log: RefCell<Log>,
}

#[derive(Default)]
struct Log {
    runs: u32,
    worst: Option<(Verdict, Vec<f64>)>,
    first_violation: Option<u32>,
    refused: u32,
    first_refusal: Option<String>,
}

impl Search<'_> {
    fn try_point(&self, point: &[f64]) -> Result<f64, Error> {
        let log = &mut *self.log.borrow_mut();
        log.runs += 1;
        let verdict = match self.space.judge(point)? {
            Ok(verdict) => verdict,
            Err(refusal) => {
                log.refused += 1;
                log.first_refusal.get_or_insert(refusal.0);
                return Ok(FAR);
            }
        };
        if !verdict.satisfied {
            log.first_violation.get_or_insert(log.runs);
        }
        let rank = |verdict: &Verdict| (verdict.satisfied, verdict.robustness);
        if log.worst.as_ref().is_none_or(|(worst, _)| rank(&verdict) < rank(worst)) {
            log.worst = Some((verdict, point.into()));
        }
        Ok(verdict.robustness.clamp(-FAR, FAR))
    }

    fn anneal_from_worst(
        &self,
        mut costs: Vec<f64>,
        runs: u32,
        seed: u64,
    ) -> Result<(), argmin::core::Error> {
        costs.sort_by(f64::total_cmp);
        let start = self.log.borrow().worst.clone();
        let start = start.map_or_else(|| self.space.nominal(), |(_, point)| point);
        // Robustness has any unit, so the temperature comes from the spread of the better draws.
        let heat = (0.2 * (costs[costs.len() / 4] - costs[0])).max(1e-9);
        let cooling = SATempFunc::Exponential(0.01f64.powf(1.0 / f64::from(runs)));
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let solver = SimulatedAnnealing::new_with_rng(heat, rng)?.with_temp_func(cooling);
        let executor = Executor::new(self, solver).timer(false);
        executor
            .configure(|state| state.param(start).cost(costs[0]).max_iters(runs.into()))
            .run()?;
        Ok(())
    }
}

impl CostFunction for &Search<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        Ok(self.try_point(point)?)
    }
}

impl Anneal for &Search<'_> {
    type Param = Vec<f64>;
    type Output = Vec<f64>;
    type Float = f64;

    /// Moves a few coordinates, mostly a little. A step past the end of a range stops there, which
    /// is where the worst case often lies.
    fn anneal(&self, point: &Vec<f64>, _: f64) -> Result<Vec<f64>, argmin::core::Error> {
        let (rng, mut next) = (&mut *self.rng.borrow_mut(), point.clone());
        let reach = 0.05f64.powf(rng.f64());
        while next == *point || rng.f64() < 0.6 {
            let share = &mut next[rng.usize(..point.len())];
            *share = (*share + reach * (2.0 * rng.f64() - 1.0)).clamp(0.0, 1.0);
        }
        Ok(next)
    }
}

fn as_map<S: Serializer>(pairs: &[(String, f64)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
