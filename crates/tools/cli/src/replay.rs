//! `safety replay`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use safety_bag::Bag;
use safety_evaluate::{BagOutcome, Fleet, Outcome};
use safety_suite::{Config, config};

use crate::{BAD_INPUT, output};

/// Run the suite over bags, and list where it would have stopped the robot and why
///
/// Finding stops is exit status 0. A bag that cannot be evaluated is 2, after all the others.
#[derive(clap::Args)]
pub struct Args {
    /// Each a bag's folder, or one .mcap or .db3 file
    #[arg(required = true, value_name = "BAG")]
    bags: Vec<PathBuf>,
    /// The configuration [default: the one recorded in the bag, or else one inferred from it]
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Also write replay.json here, and each configuration that came from a bag
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let load = |path| Config::parse_partial(&config::read(path)?, path);
    let config = args.config.as_deref().map(load).transpose()?;
    if let Some(folder) = &args.out {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    let alone = args.bags.len() == 1;
    let mut bags = Vec::new();
    for (number, path) in (1..).zip(&args.bags) {
        let outcome = match Bag::open(path) {
            Ok(bag) => safety_evaluate::replay(&bag, path, config.as_ref()),
            Err(error) if alone => return Err(error.into()),
            Err(error) => Outcome { error: Some(error.to_string()), ..Outcome::default() },
        };
        if config.is_none() && !outcome.configuration_text.is_empty() {
            let name = if alone { "used.yaml".into() } else { format!("used-{number}.yaml") };
            save(args.out.as_deref(), &name, &outcome.configuration_text)?;
        }
        let bag = BagOutcome { bag: path.display().to_string(), outcome };
        if !args.json {
            output::text(format_args!("{bag}{}", if alone { "" } else { "\n" }))?;
        }
        bags.push(bag);
    }

    let fleet = Fleet::of(&bags);
    let document =
        if alone { serde_json::to_value(&bags[0].outcome) } else { serde_json::to_value(&fleet) }?;
    if args.json {
        output::json(&document)?;
    } else if !alone {
        output::text(&fleet)?;
    }
    save(args.out.as_deref(), "replay.json", &format!("{document:#}\n"))?;
    let mut status = ExitCode::SUCCESS;
    for BagOutcome { bag, outcome } in &bags {
        if let Some(error) = &outcome.error {
            let cause = error.strip_prefix(&format!("{bag}: ")).unwrap_or(error);
            output::warn(format_args!("error: {bag}: {cause}"));
            status = ExitCode::from(BAD_INPUT);
        }
    }
    Ok(status)
}

fn save(folder: Option<&Path>, name: &str, text: &str) -> anyhow::Result<()> {
    let Some(path) = folder.map(|folder| folder.join(name)) else { return Ok(()) };
    fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
}
