//! The `safety` command. Each subcommand is a module that parses arguments, calls a library and
//! prints; none of them decides anything about the robot, and none knows ROS.

mod calibrate;
mod check;
mod demo;
mod e2e;
mod falsify;
mod files;
mod images;
mod init;
mod lab;
mod merge;
mod mission;
mod output;
mod progress;
mod replay;
mod sim;
mod stl;
mod table;
mod trace;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The exit status for input that cannot be used.
const BAD_INPUT: u8 = 2;
/// And for a question that could not be settled.
const UNDECIDED: u8 = 3;

/// A safety suite for ROS 2 field robots.
///
/// Exit status: 0 done or holds, 1 refuted or an expectation failed, 2 bad input, 3 undecided.
#[derive(Parser)]
#[command(name = "safety", version)]
#[command(after_help = "Start with `safety demo`. On the robot, see `ros2 run safety doctor`.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Init(init::Args),
    Check(check::Args),
    Replay(replay::Args),
    Merge(merge::Args),
    Sim(sim::Args),
    Falsify(falsify::Args),
    Lab(lab::Args),
    Images(images::Args),
    Calibrate(calibrate::Args),
    Stl(stl::Args),
    Verify(verify::Args),
    Trace(trace::Args),
    E2e(e2e::Args),
    Mission(mission::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Demo(args) => demo::run(args),
        Command::Init(args) => init::run(args),
        Command::Check(args) => check::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Sim(args) => sim::run(args),
        Command::Falsify(args) => falsify::run(args),
        Command::Lab(args) => lab::run(args),
        Command::Images(args) => images::run(args),
        Command::Calibrate(args) => calibrate::run(args),
        Command::Stl(args) => stl::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Trace(args) => trace::run(args),
        Command::E2e(args) => e2e::run(args),
        Command::Mission(args) => mission::run(args),
    };
    result.unwrap_or_else(|error| {
        output::warn(format_args!("error: {error:#}"));
        ExitCode::from(BAD_INPUT)
    })
}

/// The exit status for what holds or does not.
fn status(holds: bool) -> ExitCode {
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
