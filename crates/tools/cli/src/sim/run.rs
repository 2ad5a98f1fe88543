//! Runs, saves and prints one scenario, for `safety sim` and `safety demo`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Error};
use safety_evaluate::{BagOutcome, CommandSource, Origin, Report, TopicCount};
use safety_lab::judge_field;
use safety_sim::{Outcome, Recorder, START, Scenario, Traffic, Truth};
use safety_suite::{Timeline, round};
use serde::Serialize;

use crate::files::write;
use crate::{output, status};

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
        Ok(status(self.failures.is_empty()))
    }

    fn facts(&self) -> String {
        let Truth { least_gap_m, distance_m, top_speed, .. } = self.truth;
        let gap = least_gap_m.map(|gap| format!("; its least gap while moving was {gap:.3} m"));
        let gap = gap.unwrap_or_default();
        format!("The robot drove {distance_m:.1} m at up to {top_speed:.2} m/s{gap}.")
    }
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
