mod guarantees;
mod language;
mod soundness;

use std::fs;
use std::path::Path;

use crate::{Answer, Given, Mission};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../config/examples");

fn example(name: &str) -> String {
    fs::read_to_string(format!("{EXAMPLES}/{name}.mission")).unwrap()
}

/// The answer for a text among the examples, or its error.
fn try_answer(text: &str, runs: usize) -> Result<Answer, String> {
    parse(text)?.answer(runs, 1).map_err(|error| error.to_string())
}

fn parse(text: &str) -> Result<Mission, String> {
    let mission = Mission::parse(text, &Path::new(EXAMPLES).join("a.mission"), Given::default());
    mission.map_err(|error| error.to_string())
}

#[track_caller]
fn answer(text: &str, runs: usize) -> Answer {
    try_answer(text, runs).unwrap_or_else(|error| panic!("{error}"))
}
