//! `safety lab`, and `safety sim` on a benchmark system's scenario.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::value_parser;
use safety_lab::{Benchmark, Experiment, GENERATIONS, SYSTEMS, Source, System};
use serde_json::json;

use crate::files::{create_folder, write};
use crate::{output, status};

/// Judge classical and learned controllers of four benchmark systems by the metrics S1 to S5
///
/// S1 is hard safety, S2 the error, S3 steady state, S4 resilience and S5 liveness.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    train: Option<Train>,
    /// acc, lka, apv or afc [default: all]
    #[arg(value_name = "SYSTEM", value_parser = System::named)]
    systems: Vec<&'static System>,
    /// Runs for each controller: the nominal inputs, and then random ones
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..=1000))]
    runs: u32,
    /// Decides the random inputs
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Write a page of plots for each system here
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Train {
    /// Train the learned controllers; the defaults give the ones that are built in
    Train {
        /// acc, lka, apv or afc [default: all]
        #[arg(value_name = "SYSTEM", value_parser = System::named)]
        systems: Vec<&'static System>,
        /// Decides the first weights, their changes and the inputs
        #[arg(long, value_name = "S", default_value_t = 0)]
        seed: u64,
        /// How long to train
        #[arg(long, value_name = "N", default_value_t = GENERATIONS, value_parser = value_parser!(u32).range(1..=100_000))]
        generations: u32,
        /// Write each network here, as SYSTEM.json
        #[arg(short, long, value_name = "DIR")]
        out: PathBuf,
    },
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let or_all = |systems: Vec<_>| if systems.is_empty() { SYSTEMS.into() } else { systems };
    if let Some(Train::Train { systems, seed, generations, out }) = args.train {
        create_folder(&out)?;
        for system in or_all(systems) {
            let network = safety_lab::train(system, seed, generations)?;
            let path = out.join(format!("{}.json", system.name));
            write(&path, &(serde_json::to_string(&network)? + "\n"))?;
            output::text(format_args!("Wrote {}", path.display()))?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    args.out.as_deref().map(create_folder).transpose()?;
    let (mut benchmarks, mut pages) = (Vec::new(), Vec::new());
    for system in or_all(args.systems) {
        let benchmark = Benchmark::run(system, args.runs, args.seed)?;
        if let Some(folder) = &args.out {
            let page = folder.join(format!("{}.html", system.name));
            benchmark.save_page(&page)?;
            pages.push(page.display().to_string());
        }
        if !args.json {
            output::text(format_args!("{benchmark}\n"))?;
        }
        benchmarks.push(benchmark);
    }
    if args.json {
        output::json(&json!({"systems": benchmarks, "pages": pages}))?;
    } else {
        output::text("S1 and S3 to S5: the runs that satisfy it, and the least robustness.")?;
        output::text(match pages.is_empty() {
            true => "Give -o DIR for plots.".into(),
            false => format!("Plots: {}", pages.join(" ")),
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs one scenario. Into `folder` go its signals and its page, named after it.
pub fn simulate(
    source: &Source,
    name: &str,
    folder: Option<&Path>,
    json: bool,
) -> anyhow::Result<ExitCode> {
    let experiment = Experiment::new(source)?;
    let run = experiment.run()?;
    let benchmark = Benchmark::of(&experiment, &run);
    let mut text = format!("{benchmark}\n\n{} {}.", experiment.spec, run.verdict);
    if let Some(folder) = folder {
        create_folder(folder)?;
        let [table, page] = ["csv", "html"].map(|kind| folder.join(format!("{name}.{kind}")));
        write(&table, &run.signals.to_string())?;
        benchmark.save_page(&page)?;
        text += &format!("\nWrote {} and {}", table.display(), page.display());
    }
    if json { output::json(&run) } else { output::text(text) }?;
    Ok(status(run.verdict.satisfied))
}
