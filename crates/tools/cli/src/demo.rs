//! `safety demo`.

use std::path::PathBuf;
use std::process::ExitCode;

use safety_sim::demo;
use safety_sim::report::{self, Event};

use crate::output;
use crate::sim::Run;

/// Drive a simulated field robot through an obstacle and two sensor faults; needs no ROS
#[derive(clap::Args)]
pub struct Args {
    /// Where to write the bag, the configuration and the report; their names start with `demo-`
    #[arg(short, long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let scenario = demo::scenario();
    let texts = [
        ("configuration", demo::CONFIG_FILE, scenario.config.text()),
        ("scenario", "demo-scenario.yaml", demo::SCENARIO),
    ];
    let run = Run::new(&scenario, "demo", Some(&args.out), &texts)?;
    if !args.json {
        let line = |Event { time, mode, text }: Event| {
            format!("\n{time:7.1} s  {:9} {text}", mode.map_or("", |mode| mode.name()))
        };
        let story: String = report::events(&scenario, &run.outcome).into_iter().map(line).collect();
        run.print(&format!(
            "A simulated robot drives down a crop row. Its planner never asks it to slow down,\n\
             so every stop is the suite's doing.\n\n{}\n{story}",
            report::chart(&run.outcome)
        ))?;
        let file = |what| output::quoted(&run.files[what]);
        let steps = [
            (format!("replay {}", file("bag")), "the same stops, from the recording"),
            (format!("check -c {}", file("configuration")), "its stopping distances"),
            (format!("sim {}", file("scenario")), "edit the story, and run it"),
            ("init YOUR_BAG".into(), "a configuration for your robot"),
        ];
        let width = steps.iter().map(|(command, _)| command.len()).max().unwrap_or(0);
        output::text("\nTry next:")?;
        for (command, why) in steps {
            output::text(format_args!("  safety {command:width$}  # {why}"))?;
        }
    }
    run.finish(args.json)
}
