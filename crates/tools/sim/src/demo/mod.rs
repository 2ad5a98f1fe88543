//! The demo: a robot in an endless crop row meets a person, a covered camera and a dead lidar.

use std::path::Path;

use safety_base::Now;
use safety_suite::{Config, Node};

use crate::Scenario;
use crate::simulator::Simulator;

/// The text of the demo's scenario. It names its configuration as [`CONFIG_FILE`] in its folder.
pub const SCENARIO: &str = include_str!("scenario.yaml");
/// The file name of the demo's configuration.
pub const CONFIG_FILE: &str = "demo-robot.yaml";

/// The demo robot's configuration. Its topics are relative, so they stay in the demo's namespace.
pub fn config() -> Config {
    Config::parse(include_str!("demo-robot.yaml"), Path::new(CONFIG_FILE))
        .expect("the built-in configuration is valid")
}

/// The demo's scenario.
pub fn scenario() -> Scenario {
    Scenario::parse(SCENARIO, Path::new("the demo"), Some(config()))
        .expect("the built-in scenario is valid")
}

/// The demo robot as a node that repeats its story for ever.
pub fn node(now: Now) -> Node {
    let simulator = Simulator::new(&scenario(), now.mono);
    let inputs = vec![((), simulator.input.clone())];
    let outputs = simulator.outputs.iter().cloned().enumerate().collect();
    Node::new("sim", simulator, inputs, outputs)
}
