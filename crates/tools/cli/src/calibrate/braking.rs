//! `safety calibrate braking`.

use std::path::PathBuf;
use std::process::ExitCode;

use safety_bag::Bag;
use safety_evaluate::{Braking, BrakingTopics};

use crate::{UNDECIDED, output};

/// Measure braking, actuation delay and sensor latency from test stops
///
/// Drive straight at top speed towards a distant wall, command zero at once, and wait for rest. The
/// figures cover the worst stop. If the bags cannot tell, the exit status is 3.
#[derive(clap::Args)]
pub struct Args {
    /// Each a bag's folder or file, or a folder of bags
    #[arg(required = true, value_name = "BAG")]
    bags: Vec<PathBuf>,
    /// The commands to the base [default: as `safety init` finds]
    #[arg(long, value_name = "TOPIC")]
    command: Option<String>,
    /// The odometry [default: as `safety init` finds]
    #[arg(long, value_name = "TOPIC")]
    odometry: Option<String>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(Args { bags, command, odometry, json }: Args) -> anyhow::Result<ExitCode> {
    let (topics, mut braking) = (BrakingTopics { command, odometry }, Braking::default());
    for path in safety_evaluate::find_bags(&bags) {
        let name = path.display().to_string();
        braking.add(&name, &Bag::open(&path)?, &topics).map_err(anyhow::Error::msg)?;
    }
    let braking = braking.finish();
    if json { output::json(&braking) } else { output::text(&braking) }?;
    Ok(if braking.is_decided() { ExitCode::SUCCESS } else { ExitCode::from(UNDECIDED) })
}
