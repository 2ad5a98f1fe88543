//! `safety sim`, and the running, saving and printing that `safety demo` shares with it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, ensure};
use safety_evaluate::{BagOutcome, CommandSource, Origin, Report, TopicCount};
use safety_lab::{Source, judge_field};
use safety_sim::{Outcome, Recorder, START, Scenario, Traffic, Truth, report};
use safety_suite::{Config, Timeline, round};
use serde::Serialize;

use crate::{lab, output};

mod campaign;

/// Drive a simulated robot through a scenario, in a closed loop with the suite
///
/// Contact, or an expectation that is not met, is exit status 1.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["scenario", "campaign", "field"]))]
pub struct Args {
    /// A YAML file: world, driver, faults and expectations; or a benchmark system and its inputs
    scenario: Option<PathBuf>,
    #[command(flatten)]
    many: campaign::Args,
    /// The configuration [default: the one that the scenario names]
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["campaign", "field"])]
    config: Option<PathBuf>,
    /// A benchmark system's controller: classical, learned or a network's file
    #[arg(long, value_name = "NAME", conflicts_with_all = ["campaign", "field", "config"])]
    controller: Option<String>,
    /// Write the run's bag and report here, or the scenarios of a campaign that fail
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Some(path) = &args.scenario else {
        return campaign::run(&args.many, args.out.as_deref(), args.json);
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut source = Source::load(path)?;
    if source.is_system() {
        ensure!(args.config.is_none(), "-c is for the field robot's scenarios");
        if let Some(controller) = &args.controller {
            source = source.with_controller(controller)?;
        }
        return lab::simulate(&source, &name, args.out.as_deref(), args.json);
    }
    ensure!(args.controller.is_none(), "--controller is for a benchmark system's scenarios");
    let config = args.config.as_deref().map(Config::load).transpose()?;
    let scenario = Scenario::parse(source.text(), path, config)?;
    let run = Run::new(&scenario, &name, args.out.as_deref(), &[])?;
    if !args.json {
        let chart = report::chart(&run.outcome);
        run.print(&format!("{}\n\n{chart}", path.display()))?;
    }
    run.finish(args.json)
}

/// A finished run. Its JSON document is a replay's, with the simulator's own facts added.
#[derive(Serialize)]
pub struct Run {
    #[serde(flatten)]
    suite: safety_evaluate::Outcome,
    #[serde(flatten)]
    truth: Truth,
    speed_share: f64,
    failures: Vec<String>,
    /// The paths that were written, by what they hold.
    pub files: BTreeMap<&'static str, String>,
    #[serde(skip)]
    pub outcome: Outcome,
}

impl Run {
    /// Runs a scenario. Into `folder` go the bag, the report and `texts`, each of which is what it
    /// holds, a file name and its content. All other names start with `name`.
    pub fn new(
        scenario: &Scenario,
        name: &str,
        folder: Option<&Path>,
        texts: &[(&'static str, &str, &str)],
    ) -> anyhow::Result<Self> {
        let bag = folder.map(|folder| folder.join(format!("{name}-bag")));
        let mut recorder = bag.as_deref().map(Recorder::create).transpose()?;
        let report = folder.map(|folder| Report::create(folder, &format!("{name}-")));
        let mut report = report.transpose().map_err(Error::msg)?;
        report.iter_mut().for_each(|report| report.configure(&scenario.config));
        let (mut topics, mut timeline) = (Vec::new(), Timeline::new(START));
        let mut outcome = safety_sim::run(scenario, |traffic| {
            if let Some(report) = &mut report {
                timeline.observe(traffic.message);
                report.observe(traffic.message, &timeline);
            }
            if Recorder::keeps(traffic.message) {
                recorder.iter_mut().for_each(|recorder| recorder.record(traffic.message));
                count(traffic, &mut topics);
            }
        });
        recorder.map(Recorder::finish).transpose()?;
        if let Some(spec) = &scenario.story.spec {
            let verdict = judge_field(spec, &outcome).context("spec")?;
            outcome.failures.extend((!verdict.satisfied).then(|| format!("spec {verdict}")));
        }
        topics.sort_by(|a, b| a.name.cmp(&b.name));

        let suite = safety_evaluate::Outcome {
            complete: true,
            summary: outcome.summary.clone(),
            driven_m: Some(round(outcome.truth.distance_m)),
            topics,
            configuration: Some(Origin::Given),
            command: Some(CommandSource::Simulated(scenario.config.command.input.topic.clone())),
            configuration_text: scenario.config.text().into(),
            ..Default::default()
        };
        let (truth, failures) = (outcome.truth, outcome.failures.clone());
        let mut run = Self {
            suite,
            truth,
            speed_share: outcome.speed_share(),
            failures,
            files: BTreeMap::new(),
            outcome,
        };
        let (Some(folder), Some(bag), Some(report)) = (folder, bag, report) else { return Ok(run) };

        // The report leaves out the paths, so that it does not depend on where it is.
        let json = serde_json::to_string_pretty(&run)? + "\n";
        let named = BagOutcome { bag: name.into(), outcome: run.suite.clone() };
        let notes = ["A simulation, in a closed loop.".into(), run.facts()];
        let page = report.finish(&named, &notes, &run.failures).map_err(Error::msg)?;
        run.files.insert("page", page.display().to_string());
        let file = format!("{name}-report.json");
        for &(what, file, text) in texts.iter().chain(&[("report", &*file, &*json)]) {
            let path = folder.join(file);
            write(&path, text)?;
            run.files.insert(what, path.display().to_string());
        }
        run.files.insert("bag", bag.display().to_string());
        Ok(run)
    }

    /// Prints the run for people, below a heading.
    pub fn print(&self, heading: &str) -> anyhow::Result<()> {
        let (summary, command) = (self.suite.summary.clone(), self.suite.command.clone());
        let outcome = safety_evaluate::Outcome { summary, command, ..Default::default() };
        let stops = BagOutcome { bag: String::new(), outcome }.to_string();
        output::text(format_args!("{heading}\n\n{}\n{}", stops.trim_start(), self.facts()))?;
        for failure in &self.failures {
            output::text(format_args!("FAILED: {failure}"))?;
        }
        if self.failures.is_empty() {
            output::text(match self.truth.contact_s {
                Some(_) => "Every expectation holds, the contact included.",
                None => "No contact, and every expectation holds.",
            })?;
        }
        if !self.files.is_empty() {
            output::text("\nWrote:")?;
        }
        self.files.iter().try_for_each(|(what, path)| output::text(format!("  {what:14} {path}")))
    }

    /// Prints the JSON document if it is wanted, and gives the exit status.
    pub fn finish(&self, json: bool) -> anyhow::Result<ExitCode> {
        if json {
            output::json(self)?;
        }
        Ok(if self.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn facts(&self) -> String {
        let Truth { least_gap_m, distance_m, top_speed, .. } = self.truth;
        let gap = least_gap_m.map(|gap| format!("; its least gap while moving was {gap:.3} m"));
        let gap = gap.unwrap_or_default();
        format!("The robot drove {distance_m:.1} m at up to {top_speed:.2} m/s{gap}.")
    }
}

pub fn create_folder(path: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot write {}", path.display()))
}

pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

fn count(Traffic { message, delivery }: Traffic<'_>, topics: &mut Vec<TopicCount>) {
    let index = topics.iter().position(|topic| topic.name == message.topic).unwrap_or_else(|| {
        topics.push(TopicCount {
            name: message.topic.into(),
            type_name: message.type_name.into(),
            messages: 0,
            rejected: 0,
            first_rejection: None,
            used: delivery.is_some(),
        });
        topics.len() - 1
    });
    let topic = &mut topics[index];
    topic.messages += 1;
    if let Some(Err(reason)) = delivery {
        topic.rejected += 1;
        topic.first_rejection.get_or_insert(reason.0);
    }
}
