//! `safety calibrate`.

mod braking;
mod fit;
mod images;

use std::process::ExitCode;

/// Take settings from your own recordings
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    Braking(braking::Args),
    Images(images::Args),
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.what {
        What::Braking(args) => braking::run(args),
        What::Images(args) => images::run(args),
    }
}
