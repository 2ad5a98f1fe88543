//! The `safety` command. Each subcommand is a module that parses arguments, calls a library and
//! prints; none of them decides anything about the robot.

mod output;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The exit status for input that cannot be used.
const BAD_INPUT: u8 = 2;

/// A safety suite for ROS 2 field robots.
///
/// Exit status: 0 done or holds, 1 refuted or an expectation failed, 2 bad input, 3 undecided.
#[derive(Parser)]
#[command(name = "safety", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

fn main() -> ExitCode {
    let result: anyhow::Result<ExitCode> = match Cli::parse().command {};
    result.unwrap_or_else(|error| {
        output::warn(format_args!("error: {error:#}"));
        ExitCode::from(BAD_INPUT)
    })
}
