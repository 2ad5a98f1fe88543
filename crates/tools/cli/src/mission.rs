//! `safety mission`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use safety_bag::Bag;
use safety_evaluate::Slip;
use safety_mission::{Answer, Given, Mission, Verdict, plot};
use safety_suite::{Config, config};
use serde::Serialize;

use crate::files::{create_folder, write};
use crate::{UNDECIDED, output};

/// Say how likely a mission is to meet its goal in time
///
/// The exit status is 0 if its guarantee holds, 1 if it does not, and 3 if that is undecided.
#[derive(clap::Args)]
pub struct Args {
    /// Waypoints or processes, with the goal, the deadline and the probability required
    file: PathBuf,
    /// Take the speed limits and margins from this configuration [default: the one that it names]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Take the motion noise from this recording
    #[arg(long, value_name = "BAG")]
    bag: Option<PathBuf>,
    /// Check the prediction with so many Monte Carlo runs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    runs: Option<u32>,
    /// Decides the noise of those runs
    #[arg(long, default_value_t = 0, requires = "runs")]
    seed: u64,
    /// Plot the probability against time, and the path with its uncertainty, here
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Only print the mission, with the processes that its waypoints stand for
    #[arg(long, conflicts_with_all = ["json", "out", "runs"])]
    expand: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Document {
    #[serde(flatten)]
    answer: Answer,
    slip: Option<Slip>,
    files: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let text = config::read(&args.file)?;
    let config = args.config.as_deref().map(Config::load).transpose()?;
    let slip = args.bag.map(|path| {
        let slip = Slip::of(&Bag::open(&path)?);
        slip.map_err(|cause| anyhow!("{} shows no motion noise: {cause}", path.display()))
    });
    let slip = slip.transpose()?;
    let given = Given { config, slip: slip.as_ref().map(|slip| slip.deviation) };
    let mission = Mission::parse(&text, &args.file, given)?;
    if args.expand {
        return output::text(mission.expanded().replace('\r', "").trim_end())
            .map(|()| ExitCode::SUCCESS);
    }
    let answer = mission.answer(args.runs.unwrap_or(0) as usize, args.seed)?;

    let mut files = Vec::new();
    if let Some(folder) = &args.out {
        create_folder(folder)?;
        let name = args.file.file_stem().unwrap_or_default().to_string_lossy();
        let plots =
            [("probability", plot::probability(&answer)), ("path", plot::path(&mission, &answer))];
        for (what, picture) in plots {
            let path = folder.join(format!("{name}-{what}.svg"));
            write(&path, &picture)?;
            files.push(path.display().to_string());
        }
    }
    let document = Document { answer, slip, files };
    if args.json { output::json(&document) } else { print(&document) }?;
    Ok(ExitCode::from(match document.answer.verdict {
        Verdict::Holds => 0,
        Verdict::Refuted => 1,
        Verdict::Undecided => UNDECIDED,
    }))
}

fn print(Document { answer, slip, files }: &Document) -> anyhow::Result<()> {
    output::text(answer)?;
    if let Some(Slip {
        deviation: [along, across],
        stretches,
        topics: [command, odometry],
        damage,
    }) = slip
    {
        output::text(format_args!(
            "\nOver {stretches} m, {odometry} against {command} gives `slip ({along:.4}, {across:.4})`.\n\
            Slip that this odometry does not see is not in that."
        ))?;
        damage.iter().for_each(|what| output::warn(format_args!("warning: {what}")));
    }
    if files.is_empty() {
        Ok(())
    } else {
        output::text(format_args!("\nWrote {}", files.join(" and ")))
    }
}
