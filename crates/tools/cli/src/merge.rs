//! `safety merge`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Error, ensure};

use crate::replay::{conclude, summarise};

/// Add up the results of separate replays, or of a replay's shards
///
/// The exit status is that of one replay of all the bags.
#[derive(clap::Args)]
pub struct Args {
    /// Each a folder that `safety replay -o` has written
    #[arg(required = true, value_name = "DIR")]
    runs: Vec<PathBuf>,
    /// Write the summary here: HTML, JSON, CSV and JUnit
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(Args { runs, out, json }: Args) -> anyhow::Result<ExitCode> {
    let (bags, reports) = safety_evaluate::merge(&runs).map_err(Error::msg)?;
    if let Some(out) = out.as_ref().and_then(|out| out.canonicalize().ok()) {
        let is_taken = reports.iter().any(|report| report.canonicalize().is_ok_and(|it| it == out));
        ensure!(!is_taken, "{} holds one of the bags' reports; name another folder", out.display());
    }
    summarise(&bags, &reports, out.as_deref(), json)?;
    conclude(&bags, out.as_deref(), json)
}
