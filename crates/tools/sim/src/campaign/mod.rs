//! Many seeded scenarios, run on all cores. Each is drawn as the text of two files, so that one that
//! fails can be saved, run alone and edited.

mod facts;
mod field;
mod hazards;

use std::path::Path;

use rayon::prelude::*;
use safety_suite::{Config, ConfigError};
use safety_wire::StopKind;
use serde::Serialize;

pub use self::facts::Term;
pub use self::field::LEG;
use crate::scenario::Bounds;
use crate::{Outcome, Scenario, run};

/// A run tests the margin if it comes within this of it, in metres.
const CLOSE: f64 = 0.15;

/// What the scenarios are about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Campaign {
    /// Attempts to make the robot enter its margin, perhaps with a term left out of the law.
    Margin(Option<Term>),
    /// Drives of this many metres over a field that holds no obstacle, so that any stop is false.
    Field(f64),
}

/// One scenario.
#[derive(Clone, Debug)]
pub struct Files {
    /// The name and the text of the scenario's file.
    pub scenario: (String, String),
    /// And of the configuration that it names.
    pub config: (String, String),
}

/// What a campaign came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    /// How many scenarios ran.
    pub scenarios: u64,
    /// In how many the robot moved.
    pub moved: u64,
    /// In how many it came within 0.15 m of a margin.
    pub close: u64,
    /// The simulated time.
    pub duration_s: f64,
    /// The distance driven.
    pub distance_m: f64,
    /// The least by which the gap along the path exceeded the margin.
    pub path_slack_m: Option<f64>,
    /// And across it.
    pub side_slack_m: Option<f64>,
    /// The mean over the scenarios of the distance driven over the distance asked for.
    pub speed_share: f64,
    /// The stops after the start.
    pub stops: u64,
    /// How often the robot sped up again after slowing.
    pub reversals: u64,
    /// How often it set off again from rest.
    pub restarts: u64,
    /// The most that it leaned.
    pub tilt: f64,
    /// The scenarios that failed, in order.
    pub failed: Vec<Failed>,
}

/// A scenario that failed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Failed {
    /// Its seed.
    pub seed: u64,
    /// What went wrong.
    pub failures: Vec<String>,
}

impl Campaign {
    /// The scenario of a seed.
    pub fn draw(self, seed: u64) -> Files {
        let (name, (config, story)) = match self {
            Self::Margin(without) => (format!("campaign-{seed}"), hazards::draw(seed, without)),
            Self::Field(length) => (format!("field-{seed}"), field::draw(length)),
        };
        let config = (format!("{name}-robot.yaml"), config);
        let story = format!("config: {}\nseed: {seed}\n{story}", config.0);
        Files { scenario: (format!("{name}.yaml"), story), config }
    }

    /// Runs the scenarios of `count` seeds from `first` on. The result does not depend on the cores.
    pub fn run(self, first: u64, count: u64) -> Result<Tally, ConfigError> {
        let one = |index| self.run_one(first.wrapping_add(index));
        let tallies: Vec<_> = (0..count).into_par_iter().map(one).collect();
        tallies.into_iter().try_fold(Tally::default(), |sum, one| Ok(sum.join(one?)))
    }

    fn run_one(self, seed: u64) -> Result<Tally, ConfigError> {
        let Files { scenario, config } = self.draw(seed);
        let config = Config::parse(&config.1, Path::new(&config.0))?;
        let scenario = Scenario::parse(&scenario.1, Path::new(&scenario.0), Some(config))?;
        let outcome = run(&scenario, |_| {});
        let speed_share = outcome.speed_share();
        let (Outcome { summary, truth, failures, .. }, expect) = (outcome, &scenario.story.expect);
        let slack = |gap: Option<f64>, bounds: Option<Bounds>| Some(gap? - bounds?.min);
        let path_slack_m = slack(truth.path_gap_m, expect.path_gap);
        let side_slack_m = slack(truth.side_gap_m, expect.side_gap);
        let stops = summary.stops.iter().filter(|stop| stop.kind != StopKind::Startup.name());
        Ok(Tally {
            scenarios: 1,
            moved: (truth.top_speed > 0.0).into(),
            close: least(path_slack_m, side_slack_m).is_some_and(|slack| slack < CLOSE).into(),
            duration_s: summary.duration_s,
            distance_m: truth.distance_m,
            path_slack_m,
            side_slack_m,
            speed_share,
            stops: stops.count() as u64,
            reversals: truth.reversals.into(),
            restarts: truth.restarts.into(),
            tilt: truth.tilt,
            failed: Vec::from_iter((!failures.is_empty()).then_some(Failed { seed, failures })),
        })
    }
}

impl Tally {
    fn join(mut self, other: Self) -> Self {
        self.scenarios += other.scenarios;
        self.moved += other.moved;
        self.close += other.close;
        self.duration_s += other.duration_s;
        self.distance_m += other.distance_m;
        self.path_slack_m = least(self.path_slack_m, other.path_slack_m);
        self.side_slack_m = least(self.side_slack_m, other.side_slack_m);
        let weight = other.scenarios as f64 / self.scenarios as f64;
        self.speed_share += (other.speed_share - self.speed_share) * weight;
        self.stops += other.stops;
        self.reversals += other.reversals;
        self.restarts += other.restarts;
        self.tilt = self.tilt.max(other.tilt);
        self.failed.extend(other.failed);
        self
    }
}

fn least(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    a.into_iter().chain(b).reduce(f64::min)
}
