//! `safety falsify`.

use std::path::PathBuf;
use std::process::ExitCode;

use safety_lab::{Finding, Method, Space, falsify};
use serde::Serialize;

use crate::files::{create_folder, write};
use crate::{output, sim, status};

/// Search a scenario's inputs for the run that comes nearest to breaking its specification
///
/// A violation is exit status 1. Finding none proves nothing.
#[derive(clap::Args)]
pub struct Args {
    /// A scenario of `safety sim`; its `search` section gives the ranges
    scenario: PathBuf,
    /// A number to search in place of that section's, such as 'driver[0].forward=0..2'
    #[arg(long, value_name = "KEY=MIN..MAX", value_parser = range)]
    vary: Vec<(String, [f64; 2])>,
    /// What must hold, in temporal logic [default: the scenario's]
    #[arg(long, value_name = "FORMULA")]
    spec: Option<String>,
    /// The field robot's configuration [default: the one that the scenario names]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A benchmark system's controller: classical, learned or a network's file
    #[arg(long, value_name = "NAME", conflicts_with = "config")]
    controller: Option<String>,
    /// How to search
    #[arg(long, default_value = "annealing", value_parser = ["annealing", "random"])]
    method: String,
    /// How many runs to try
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    budget: u32,
    /// Decides the search
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Save the worst run here, as the scenario NAME-worst.yaml
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    spec: &'a str,
    #[serde(flatten)]
    finding: Finding,
    scenario: Option<String>,
}

fn range(text: &str) -> Result<(String, [f64; 2]), &'static str> {
    let parse = || {
        let (key, range) = text.split_once('=')?;
        let (least, most) = range.split_once("..")?;
        Some((key.trim().into(), [least.trim().parse().ok()?, most.trim().parse().ok()?]))
    };
    parse().ok_or("give a key and a range, such as 'driver[0].forward=0.5..2'")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut source = sim::load(&args.scenario, args.config.is_some(), args.controller.as_deref())?;
    if let Some(config) = &args.config {
        source = source.with_file("config", config)?;
    }
    if let Some(spec) = &args.spec {
        source = source.with("spec", spec)?;
    }
    let space = Space::new(source, &args.vary)?;
    args.out.as_deref().map(create_folder).transpose()?;
    let method = if args.method == "random" { Method::Random } else { Method::Annealing };
    let finding = falsify(&space, method, args.budget, args.seed)?;

    let name = args.scenario.file_stem().unwrap_or_default().to_string_lossy();
    let path = args.out.map(|folder| folder.join(format!("{name}-worst.yaml")));
    if let Some(path) = &path {
        let heading = format!("# The worst of {} runs of a search.\n", finding.runs);
        write(path, &(heading + &finding.scenario))?;
    }
    let scenario = path.map(|path| path.display().to_string());
    let document = Document { spec: &space.spec, finding, scenario };
    if args.json { output::json(&document) } else { output::text(describe(&document)) }?;
    Ok(status(document.finding.verdict.satisfied))
}

fn describe(Document { spec, finding, scenario }: &Document<'_>) -> String {
    let Finding { verdict, runs, refused, .. } = finding;
    let mut lines = vec![format!("{spec}\n\nIn the worst of {runs} runs it {verdict}:")];
    lines.extend(finding.values.iter().map(|(key, value)| format!("  {key}: {value}")));
    if let Some(cause) = &finding.first_refusal {
        lines.push(format!("{refused} of the runs were no valid scenario. The first: {cause}"));
    }
    lines.push(match finding.first_violation {
        Some(run) => format!("FALSIFIED, first by run {run}."),
        None => "No violation was found.".into(),
    });
    lines.push(match scenario {
        Some(path) => format!("Run it again: safety sim {}", output::quoted(path)),
        None => "Give -o DIR to save it as a scenario.".into(),
    });
    lines.join("\n")
}
