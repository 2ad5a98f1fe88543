//! `safety sim`.

mod campaign;
mod run;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use safety_lab::Source;
use safety_sim::{Scenario, report};
use safety_suite::Config;

pub use self::run::Run;
use crate::lab;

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
    let source = load(path, args.config.is_some(), args.controller.as_deref())?;
    if source.is_system() {
        return lab::simulate(&source, &name, args.out.as_deref(), args.json);
    }
    let config = args.config.as_deref().map(Config::load).transpose()?;
    let scenario = Scenario::parse(source.text(), path, config)?;
    let run = Run::new(&scenario, &name, args.out.as_deref(), &[])?;
    if !args.json {
        let chart = report::chart(&run.outcome);
        run.print(&format!("{}\n\n{chart}", path.display()))?;
    }
    run.finish(args.json)
}

/// Reads a scenario of either kind with another `controller`, and refuses the other kind's option.
pub fn load(path: &Path, has_config: bool, controller: Option<&str>) -> anyhow::Result<Source> {
    let source = Source::load(path)?;
    ensure!(!(has_config && source.is_system()), "-c is for the field robot's scenarios");
    let Some(controller) = controller else { return Ok(source) };
    ensure!(source.is_system(), "--controller is for a benchmark system's scenarios");
    Ok(source.with_controller(controller)?)
}
