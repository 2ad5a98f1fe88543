//! Says why a robot will not move, from what a few seconds on its ROS graph showed.

mod base;
mod commands;
mod sensors;
mod state;
mod survey;

use std::fmt::{self, Display};

use safety_suite::{Config, Delivery, Input, STATE_TOPIC, Start, wire};
use safety_wire::{Message, SuiteState};
use serde::Serialize;

pub use self::base::is_base_parameter;
pub use self::survey::{Endpoint, Heard, Survey, Topic};

/// One thing that is wrong, or worth knowing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// Whether it keeps the robot from moving, or voids the guarantee.
    pub fault: bool,
    /// The source in the configuration, or the part of the suite.
    pub subject: String,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
}

/// A survey, held against a configuration.
struct Visit<'a> {
    config: &'a Config,
    survey: &'a Survey,
    inputs: Vec<Input>,
    findings: Vec<Finding>,
}

/// The topics whose messages a survey needs.
pub fn topics(config: &Config) -> Vec<Input> {
    let inputs = wire(config, &Start::default()).into_iter().flat_map(|node| node.inputs);
    let mut topics = vec![Input::new(STATE_TOPIC, SuiteState::TYPE, Delivery::All)];
    for input in inputs.filter(|input| !input.topic.starts_with("safety/link/")) {
        let is_same = |t: &Input| t.topic == input.topic && t.type_name == input.type_name;
        if !topics.iter().any(is_same) {
            let retained = input.delivery == Delivery::Retained;
            let delivery = if retained { Delivery::Retained } else { Delivery::All };
            topics.push(Input { delivery, ..input });
        }
    }
    topics
}

/// All findings, the faults first.
pub fn diagnose(config: &Config, survey: &Survey) -> Vec<Finding> {
    let mut visit = Visit { config, survey, inputs: topics(config), findings: Vec::new() };
    sensors::examine(&mut visit);
    commands::examine(&mut visit);
    base::examine(&mut visit);
    state::examine(&mut visit);
    visit.findings.sort_by_key(|finding| !finding.fault);
    visit.findings
}

impl Visit<'_> {
    fn fault(&mut self, subject: &str, cause: impl Display, remedy: impl Display) {
        let (cause, remedy) = (cause.to_string(), remedy.to_string());
        self.findings.push(Finding { fault: true, subject: subject.into(), cause, remedy });
    }

    fn note(&mut self, subject: &str, cause: impl Display, remedy: impl Display) {
        let (cause, remedy) = (cause.to_string(), remedy.to_string());
        self.findings.push(Finding { fault: false, subject: subject.into(), cause, remedy });
    }

    /// The types that the suite takes on one of its topics.
    fn types(&self, topic: &str) -> Vec<&'static str> {
        let inputs = self.inputs.iter().filter(|input| input.topic == topic);
        inputs.map(|input| input.type_name).collect()
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, cause, remedy, .. } = self;
        let kind = if self.fault { "FAULT" } else { "note " };
        // A check names its source itself.
        let is_named = cause.strip_prefix(subject).is_some_and(|rest| rest.starts_with('.'));
        let subject = if is_named { String::new() } else { format!("{subject}: ") };
        write!(f, "{kind} {subject}{cause}\n      remedy: {remedy}")
    }
}
