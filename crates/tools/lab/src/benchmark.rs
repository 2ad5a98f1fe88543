//! A system's metrics over many runs, as a table and as a page of plots.

use std::fmt;
use std::path::Path;

use fastrand::Rng;
use serde::Serialize;
use serde_json::{Value, json};

use crate::metrics::Deviation;
use crate::signals::SAMPLE_PERIOD;
use crate::{CONTROLLERS, Error, Experiment, Metrics, Run, System, Verdict};

const HEADINGS: [&str; 6] = [
    "controller",
    "S1 hard safety",
    "S2 MAE / MAXERR",
    "S3 steady",
    "S4 resilience",
    "S5 liveness",
];

/// Some controllers of one system, on the same inputs.
#[derive(Clone, Debug, Serialize)]
pub struct Benchmark {
    #[serde(skip)]
    of: &'static System,
    system: &'static str,
    /// A row for each.
    pub controllers: Vec<Row>,
}

/// One controller's metrics over all runs.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// Its name.
    pub controller: String,
    /// The first run's metrics.
    pub nominal: Metrics,
    runs: usize,
    s1: Count,
    /// The means over the runs.
    s2: Vec<Deviation>,
    s3: Count,
    s4: Count,
    s5: Option<Count>,
    #[serde(skip)]
    all: Vec<Run>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Count {
    satisfied: usize,
    least_robustness: f64,
}

impl Benchmark {
    /// Runs both controllers on the nominal inputs, and on `runs - 1` drawn from the system's ranges.
    pub fn run(system: &'static System, runs: u32, seed: u64) -> Result<Self, Error> {
        let (space, mut rng) = (system.space()?, Rng::with_seed(seed));
        let drawn = (1..runs).map(|_| space.draw(&mut rng));
        let points = [space.nominal()].into_iter().chain(drawn);
        let experiments = points.map(|point| space.experiment(&point));
        let experiments = experiments.collect::<Result<Vec<_>, _>>()?;
        let mut controllers = Vec::new();
        for (name, network) in CONTROLLERS.into_iter().zip([None, Some(system.network()?)]) {
            let run = |it: &Experiment| Experiment { network: network.clone(), ..it.clone() }.run();
            controllers
                .push(Row::new(name, experiments.iter().map(run).collect::<Result<_, _>>()?));
        }
        Ok(Self { of: system, system: system.name, controllers })
    }

    /// The table and the plots of a single run.
    pub fn of(experiment: &Experiment, run: &Run) -> Self {
        let controllers = vec![Row::new(&experiment.controller, vec![run.clone()])];
        Self { of: experiment.system, system: experiment.system.name, controllers }
    }

    /// Writes one HTML file that needs no other.
    pub fn save_page(&self, path: &Path) -> Result<(), Error> {
        let plots = self.controllers.iter().map(|row| row.plots(self.of));
        let data = json!({
            "run": {"duration_s": self.of.duration},
            "trace": {"start": 0},
            "title": self.title(),
            "table": self.cells(),
            "formulas": self.of.formulas(),
            "signals": self.of.signals,
            "controllers": plots.collect::<Result<Vec<_>, _>>()?,
        });
        safety_evaluate::save_plots(path, &data, include_str!("page.js")).map_err(Error)
    }

    fn title(&self) -> String {
        let System { name, title, classical, .. } = self.of;
        format!("{name}: {title} (classical is {classical})")
    }

    fn cells(&self) -> Vec<[String; 6]> {
        let mut lines = vec![HEADINGS.map(String::from)];
        for row in &self.controllers {
            let count = |Count { satisfied, least_robustness }| {
                format!("{satisfied}/{} {least_robustness:+.3}", row.runs)
            };
            for (index, Deviation { signal, mae, maxerr }) in row.s2.iter().enumerate() {
                let mut line: [String; 6] = Default::default();
                if index == 0 {
                    let [s1, s3, s4] = [row.s1, row.s3, row.s4].map(count);
                    let s5 = row.s5.map_or("none".into(), count);
                    line = [row.controller.clone(), s1, String::new(), s3, s4, s5];
                }
                line[2] = format!("{signal} {mae:.4} / {maxerr:.4}");
                lines.push(line);
            }
        }
        lines
    }
}

impl Row {
    fn new(controller: &str, all: Vec<Run>) -> Self {
        let metrics = || all.iter().map(|run| &run.metrics);
        let count = |of: fn(&Metrics) -> Option<Verdict>| Count {
            satisfied: metrics().filter_map(of).filter(|verdict| verdict.satisfied).count(),
            least_robustness: (metrics().filter_map(of))
                .fold(f64::INFINITY, |least, verdict| least.min(verdict.robustness)),
        };
        let mean = |(index, first): (usize, &Deviation)| {
            let mean = |of: fn(Deviation) -> f64| {
                metrics().map(|metrics| of(metrics.s2[index])).sum::<f64>() / all.len() as f64
            };
            Deviation { mae: mean(|it| it.mae), maxerr: mean(|it| it.maxerr), ..*first }
        };
        let nominal = all[0].metrics.clone();
        Self {
            controller: controller.into(),
            runs: all.len(),
            s1: count(|it| Some(it.s1)),
            s2: nominal.s2.iter().enumerate().map(mean).collect(),
            s3: count(|it| Some(it.s3)),
            s4: count(|it| Some(it.s4)),
            s5: nominal.s5.map(|_| count(|it| it.s5)),
            nominal,
            all,
        }
    }

    /// The first run, and the one that is nearest to violating S1 if there are more.
    fn plots(&self, system: &System) -> Result<Value, Error> {
        let margin = |run: &&Run| run.metrics.s1.robustness;
        let worst = self.all[1..].iter().min_by(|a, b| margin(a).total_cmp(&margin(b)));
        let shown = [("nominal", &self.all[0])].into_iter().chain(worst.map(|run| ("worst", run)));
        let mut levels = vec![0.0; self.all[0].signals.values(system.signals[0].0).len()];
        let mut runs = Vec::new();
        for (name, Run { signals, .. }) in shown {
            for (rank, condition) in [(1.0, system.steady.0), (2.0, system.safe)] {
                let broken = levels.iter_mut().zip(signals.holds(condition)?).filter(|it| !it.1);
                broken.for_each(|(level, _)| *level = f64::max(*level, rank));
            }
            let lines = system.signals.iter().map(|signal| series(signals.values(signal.0)));
            runs.push(json!({"name": name, "signals": lines.collect::<Vec<_>>()}));
        }
        let span = |&(name, _): &(&str, _)| {
            let end = |pick: fn(f64, f64) -> f64| {
                let at = |at| self.all.iter().map(|run| run.signals.values(name)[at]).reduce(pick);
                (0..levels.len()).filter_map(at).collect::<Vec<_>>()
            };
            json!({"step": SAMPLE_PERIOD, "low": end(f64::min), "high": end(f64::max)})
        };
        let spans: Vec<_> = system.signals.iter().map(span).collect();
        Ok(
            json!({"name": self.controller, "runs": runs, "spans": spans, "levels": series(&levels)}),
        )
    }
}

fn series(values: &[f64]) -> Value {
    json!({"step": SAMPLE_PERIOD, "low": values})
}

impl fmt::Display for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title())?;
        safety_evaluate::columns(&self.cells()).lines().try_for_each(|line| write!(f, "\n  {line}"))
    }
}
