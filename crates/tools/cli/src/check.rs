//! `safety check`.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use safety_suite::{Config, Figures, Reaction, Sight, Speeds, Stopping};

use crate::output;

/// Check a configuration and its rule files, and print what it means in seconds and metres
#[derive(clap::Args)]
pub struct Args {
    /// The configuration [default: $SAFETY_CONFIG]
    file: Option<PathBuf>,
    /// The same, as the other commands take it
    #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
    config: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let usual = std::env::var_os("SAFETY_CONFIG").filter(|path| !path.is_empty());
    let path = args.file.or(args.config).or(usual.map(PathBuf::from));
    let config = Config::load(&path.context("give a configuration: safety check -c FILE")?)?;
    let figures = Figures::of(&config).context("the configuration has no envelope")?;
    if args.json { output::json(&figures) } else { output::text(Page(&config, &figures)) }?;
    Ok(ExitCode::SUCCESS)
}

struct Page<'a>(&'a Config, &'a Figures);

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(config, Figures { reactions, scan_age_s, stopping, cold_start, blind, sight }) =
            self;
        let delay = config.robot.actuation_delay;
        writeln!(f, "The configuration is valid.\n")?;
        writeln!(f, "Reaction times, until a zero is sent (braking starts {delay} s later):")?;
        for Reaction { event, zero_after_s } in reactions {
            writeln!(f, "  {zero_after_s:5.2} s  {event}")?;
        }
        if config.realtime.priority == Some(0) {
            writeln!(
                f,
                "  On a busy computer these need `realtime.priority`; the margin holds without."
            )?;
        }

        writeln!(
            f,
            "\nStopping distances, from a scan {scan_age_s:.2} s old, even if the suite dies:"
        )?;
        for Stopping { speed, stopping_distance: stops, slowing_distance: slows } in stopping {
            writeln!(f, "  {speed:5.2} m/s  stops within {stops:5.2} m, slows at {slows:5.2} m")?;
        }

        writeln!(f, "\nSpeeds that are possible:")?;
        for (when, speeds) in [("from a cold start", cold_start), ("where no lidar sees", blind)] {
            let Speeds { forward, reverse, turning } = speeds;
            writeln!(
                f,
                "  {when:19}  forward {forward:.2} m/s, reverse {reverse:.2} m/s, \
                 turning {turning:.2} rad/s"
            )?;
        }
        if config.lidars.values().any(|l| l.field_of_view.and(l.resolution).is_none()) {
            writeln!(
                f,
                "  A lidar without `field_of_view` and `resolution` is taken to see all \
                 round, finely."
            )?;
        }

        if config.lidars.values().any(|lidar| lidar.kind.is_cloud()) {
            writeln!(f, "  A cloud lidar sees nothing in its blind ring, which is crossed first.")?;
        }

        let width = config.envelope.min_object.width;
        if !sight.is_empty() {
            write!(f, "\nTo see an object {width} m wide in time at max_speed:")?;
        }
        for Sight { lidar, distance, needed_resolution: needed, thinnest_object } in sight {
            write!(f, "\n  {lidar} needs a beam every {needed:.4} rad, out to {distance:.2} m")?;
            if let Some(thinnest) = thinnest_object {
                write!(f, "; the thinnest object that it surely hits there is {thinnest:.3} m")?;
            } else {
                write!(f, "; give its `resolution` to learn the thinnest object that it sees")?;
            }
        }
        Ok(())
    }
}
