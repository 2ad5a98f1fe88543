//! A scenario: a configuration, and what happens to the robot. docs/simulator.md describes the file.

mod land;
mod schema;
mod validate;

use std::path::Path;

use safety_suite::config::{self, Problems};
use safety_suite::{Config, ConfigError};

pub use self::land::*;
pub use self::schema::*;
use crate::fault::FaultKind;

/// The sources that have no name in the configuration.
pub(crate) const ODOMETRY: &str = "odometry";
pub(crate) const COMMAND: &str = "command";
pub(crate) const BASE: &str = "base";
pub(crate) const ESTOP: &str = "estop";

/// A story that has been checked against its configuration.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// What the suite is told.
    pub config: Config,
    /// What really happens.
    pub story: Story,
}

impl Scenario {
    /// Reads a file. `config` takes the place of the configuration that it names.
    pub fn load(path: &Path, config: Option<Config>) -> Result<Self, ConfigError> {
        Self::parse(&config::read(path)?, path, config)
    }

    /// Reads a scenario's text. `path` names it in errors, and its `config` starts at that folder.
    pub fn parse(text: &str, path: &Path, config: Option<Config>) -> Result<Self, ConfigError> {
        let mut problems = Problems::new(text, path)?;
        let story: Story = problems.deserialize(text)?;
        let config = config.or_else(|| match &story.config {
            Some(file) => {
                let folder = path.parent().unwrap_or(Path::new(""));
                problems.ok("config", Config::load(&folder.join(file)))
            }
            None => problems.ok("config", Err("missing: give the configuration's path, or use -c")),
        });
        let Some(config) = config else { return Err(problems.into_error()) };
        // The simulated planner, button and base speak plainly, and the robot keeps its shape.
        let config = config.with_protected_topics(&[]).without_footprint_topic();
        validate::story(&story, &config, &mut problems);
        if problems.is_empty() { Ok(Self { config, story }) } else { Err(problems.into_error()) }
    }
}

/// A moment in a story that may repeat.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    /// How often the story has started again.
    pub round: u64,
    /// Seconds since it last started.
    pub time: f64,
}

impl Story {
    pub(crate) fn moment(&self, elapsed: f64) -> Moment {
        match self.repeat {
            Some(period) => {
                Moment { round: elapsed.div_euclid(period) as u64, time: elapsed % period }
            }
            None => Moment { round: 0, time: elapsed },
        }
    }

    /// The driver's order, and its place among them.
    pub(crate) fn order(&self, at: Moment) -> Option<(usize, &Order)> {
        self.driver.iter().enumerate().rfind(|(_, order)| order.from <= at.time)
    }

    /// Whether a source has a fault of this kind.
    pub(crate) fn suffers(&self, source: &str, kind: FaultKind, at: Moment) -> bool {
        (self.faults.iter())
            .any(|fault| fault.kind == kind && fault.is_on(at.time) && fault.source == source)
    }
}
