//! `safety replay`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Error, bail, ensure};
use safety_evaluate::{BagOutcome, Batch, Fleet, Labels, Replay, Setting, Setup, Shard, find_bags};
use safety_sim::fault::{Injection, seconds};

use crate::progress::Progress;
use crate::{BAD_INPUT, files, output};

/// Run the suite over bags, and list where it would have stopped the robot and why
///
/// Finding stops is exit status 0, and an expectation that fails is 1. A bag that cannot be
/// evaluated is 2, after all the others.
#[derive(clap::Args)]
pub struct Args {
    /// Each a bag's folder, one of its files, or a folder of bags
    #[arg(required = true, value_name = "BAG")]
    bags: Vec<PathBuf>,
    /// The configuration [default: the one recorded in the bag, or else one inferred from it]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Write a report here: HTML, JSON, CSV, JUnit and MCAP. Of many bags, those already there are
    /// not replayed again
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,

    /// Change one key of the configuration, such as envelope.margin=0.3
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Tuning")]
    set: Vec<Setting>,
    /// Show what the --set options change
    #[arg(long, requires = "set", conflicts_with = "against", help_heading = "Tuning")]
    compare: bool,
    /// Show what has changed since this other configuration
    #[arg(long, value_name = "FILE", help_heading = "Tuning")]
    against: Option<PathBuf>,
    /// Leave out what comes before this time, in seconds or M:SS from the bag's start
    #[arg(long, value_name = "TIME", value_parser = seconds, help_heading = "Tuning")]
    from: Option<f64>,
    /// End at this time
    #[arg(long, value_name = "TIME", value_parser = seconds, help_heading = "Tuning")]
    to: Option<f64>,

    /// Put a fault into the recording, such as drop:front@10..13
    ///
    /// KIND[:SENSOR][@FROM[..[UNTIL]]][,amount=X][,bearing=X]. The kinds are drop, delay, freeze,
    /// corrupt, blur, exposure, cover, blind, blind-sector, obstacle and odometry-jump. By default it
    /// falls on every sensor that can have it, for 3 s from the middle of the bag.
    #[arg(long, value_name = "FAULT", help_heading = "Testing")]
    inject: Vec<Injection>,
    /// Score the stops against those that this file lists
    #[arg(long, value_name = "FILE", help_heading = "Testing")]
    expect: Option<PathBuf>,
    /// Start such a file from this run's stops
    #[arg(long, value_name = "FILE", conflicts_with = "shard", help_heading = "Testing")]
    write_expect: Option<PathBuf>,

    /// Replay this many bags at once [default: one for each core]
    #[arg(short, long, value_name = "N", help_heading = "Many bags")]
    jobs: Option<NonZero<usize>>,
    /// Replay only every Nth bag, from the Ith (0 to N - 1); `safety merge` adds up the shards
    #[arg(long, value_name = "I/N", requires = "out", help_heading = "Many bags")]
    shard: Option<Shard>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (replay, folder) = (args.replay()?, args.out.as_deref());
    if let Some(path) = args.write_expect.as_ref().filter(|path| path.exists()) {
        bail!("{} exists and may hold your labels; name a new file", path.display());
    }
    let paths = find_bags(&args.bags);
    let alone = args.bags.len() == 1 && paths == args.bags && args.shard.is_none();
    let bags = match alone {
        true => vec![one(&replay, &paths[0], folder, args.json)?],
        false => many(&replay, &paths, &args)?,
    };
    if let Some(path) = &args.write_expect
        && bags.iter().any(|bag| bag.outcome.error.is_none())
    {
        files::write_new(path, &Labels::draft(&bags, !alone))?;
    }
    conclude(&bags, folder.filter(|_| args.shard.is_none()), args.json)
}

impl Args {
    fn replay(&self) -> anyhow::Result<Replay> {
        let setup = |file: &Option<PathBuf>, settings| {
            Setup::new(file.as_deref(), settings).map_err(Error::msg)
        };
        let from = self.from.unwrap_or(0.0);
        ensure!(self.to.is_none_or(|to| to > from), "--to must be later than {from} s");
        let baseline = if self.compare { &self.config } else { &self.against };
        let compares = self.compare || self.against.is_some();
        Ok(Replay {
            setup: setup(&self.config, self.set.clone())?,
            baseline: compares.then(|| setup(baseline, Vec::new())).transpose()?,
            from,
            to: self.to,
            injections: self.inject.clone(),
            labels: self.expect.as_deref().map(Labels::load).transpose()?,
        })
    }
}

fn one(
    replay: &Replay,
    path: &Path,
    folder: Option<&Path>,
    json: bool,
) -> anyhow::Result<BagOutcome> {
    let progress = Progress::new(1);
    let bag = replay.evaluate(path, folder, &|done| progress.set(0, done)).map_err(Error::msg)?;
    drop(progress);
    // A bag that did not open has only its error to show.
    if !bag.outcome.topics.is_empty() || bag.outcome.complete {
        if json { output::json(&bag) } else { output::text(&bag) }?;
    }
    Ok(bag)
}

fn many(replay: &Replay, paths: &[PathBuf], args: &Args) -> anyhow::Result<Vec<BagOutcome>> {
    let batch = Batch::new(replay, paths, args.out.as_deref(), args.shard).map_err(Error::msg)?;
    let (done, count) = batch.done();
    if done > 0 {
        output::warn(format_args!("{done} of {count} bags have this result already, and keep it"));
    }
    let threads = args.jobs.map_or(0, NonZero::get);
    let progress = Progress::new(count);
    let (bags, reports) =
        batch.run(threads, &|bag, done| progress.set(bag, done)).map_err(Error::msg)?;
    drop(progress);
    if !args.json && args.out.is_none() {
        bags.iter().try_for_each(|bag| output::text(format_args!("{bag}\n")))?;
    }
    summarise(&bags, &reports, args.out.as_deref().filter(|_| args.shard.is_none()), args.json)?;
    Ok(bags)
}

/// Prints the totals of many bags, and saves them in `folder`.
pub fn summarise(
    bags: &[BagOutcome],
    reports: &[PathBuf],
    folder: Option<&Path>,
    json: bool,
) -> anyhow::Result<()> {
    let fleet = Fleet::of(bags);
    if json { output::json(&fleet) } else { output::text(&fleet) }?;
    folder.map_or(Ok(()), |folder| fleet.save(folder, reports)).map_err(Error::msg)
}

/// Names the report and each bag that was not evaluated, and gives the exit status.
pub fn conclude(
    bags: &[BagOutcome],
    folder: Option<&Path>,
    json: bool,
) -> anyhow::Result<ExitCode> {
    if let Some(folder) = folder.filter(|_| !json) {
        output::text(format_args!("\nThe report is {}", folder.join("report.html").display()))?;
    }
    let mut status = 0;
    for BagOutcome { bag, outcome } in bags {
        if let Some(error) = &outcome.error {
            let cause = error.strip_prefix(&format!("{bag}: ")).unwrap_or(error);
            output::warn(format_args!("error: {bag}: {cause}"));
            status = BAD_INPUT;
        }
        status = status.max(outcome.score.as_ref().is_some_and(|score| !score.passed).into());
    }
    Ok(ExitCode::from(status))
}
