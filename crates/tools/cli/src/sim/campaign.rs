//! `safety sim --campaign` and `safety sim --field`.

use std::path::Path;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use safety_sim::campaign::{Campaign, Failed, Files, LEG, Tally, Term};

use crate::files::{create_folder, write};
use crate::{output, status};

/// The most failed scenarios that are printed and saved.
const MOST_SHOWN: usize = 100;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Run this many random scenarios that try to make a robot enter its margin
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    campaign: Option<u64>,
    /// Drive this far over hills, bumps and grass in light rain; any stop is a failure
    #[arg(long, value_name = "KM", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    field: Option<u64>,
    /// The seed of the first scenario or kilometre; the others count up from it
    #[arg(long, value_name = "S", default_value_t = 0, conflicts_with = "scenario")]
    seed: u64,
    /// Keep one term of the braking law from the suite, to see the campaign fail
    #[arg(long, value_name = "TERM", conflicts_with_all = ["scenario", "field"], value_parser = term())]
    without: Option<Term>,
}

fn term() -> impl TypedValueParser<Value = Term> {
    PossibleValuesParser::new(Term::ALL.map(|(name, _)| name)).try_map(|given| {
        let found = Term::ALL.into_iter().find(|(name, _)| *name == given);
        found.map(|(_, term)| term).ok_or("there is no such term")
    })
}

pub fn run(args: &Args, folder: Option<&Path>, json: bool) -> anyhow::Result<ExitCode> {
    let (campaign, count) = match args.field {
        Some(legs) => (Campaign::Field(LEG), legs),
        None => (Campaign::Margin(args.without), args.campaign.unwrap_or(0)),
    };
    folder.map(create_folder).transpose()?;
    let tally = campaign.run(args.seed, count)?;
    let mut lines = vec![describe(campaign, &tally)];
    for Failed { seed, failures } in tally.failed.iter().take(MOST_SHOWN) {
        lines.extend(failures.iter().map(|failure| format!("FAILED: seed {seed}: {failure}")));
        if let Some(folder) = folder {
            let Files { scenario, config } = campaign.draw(*seed);
            write(&folder.join(&config.0), &config.1)?;
            write(&folder.join(&scenario.0), &scenario.1)?;
            lines.push(format!("  saved as {}", folder.join(&scenario.0).display()));
        }
    }
    lines.push(format!("{} of {count} failed.", tally.failed.len()));
    if json { output::json(&tally) } else { output::text(lines.join("\n")) }?;
    Ok(status(tally.failed.is_empty()))
}

fn describe(campaign: Campaign, tally: &Tally) -> String {
    let Tally { moved, close, stops, reversals, restarts, tilt, .. } = tally;
    let (km, hours) = (tally.distance_m / 1e3, tally.duration_s / 3600.0);
    let slack = |slack: Option<f64>| slack.map_or("none".into(), |slack| format!("{slack:+.3} m"));
    let figures = match campaign {
        Campaign::Margin(_) => format!(
            "The robot moved in {moved} scenarios, and came within 0.15 m of a margin in {close}.\n\
             The least gap beyond the margin: {} along the path, and {} across it.",
            slack(tally.path_slack_m),
            slack(tally.side_slack_m)
        ),
        Campaign::Field(_) => format!(
            "The robot kept {:.1}% of the commanded speed, and leaned by up to {tilt:.2} rad.\n\
             Stops: {stops}. Reversals: {reversals}. Restarts: {restarts}.",
            100.0 * tally.speed_share
        ),
    };
    format!("{km:.1} km in {hours:.1} simulated hours.\n{figures}")
}
