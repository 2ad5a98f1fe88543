//! The simulator, with the real suite in the loop.

mod base;
mod campaign;
mod files;
mod live;
mod oracle;
mod outdoors;
mod sensors;

use std::path::{Path, PathBuf};

use safety_sim::{Outcome, Scenario};
use safety_suite::ConfigError;

fn shipped() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../config/scenarios")
}

/// A scenario for the example robot, or for another of the shipped ones.
fn parse(robot: Option<&str>, text: &str) -> Result<Scenario, ConfigError> {
    let config = robot.map_or("../robot.yaml".into(), |name| format!("robots/{name}.yaml"));
    Scenario::parse(&format!("{text}\nconfig: {config}"), &shipped().join("test.yaml"), None)
}

fn run(robot: Option<&str>, text: &str) -> Outcome {
    safety_sim::run(&parse(robot, text).unwrap(), |_| {})
}
