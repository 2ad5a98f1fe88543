//! The `cameras` section, and the rule files that it names.

use std::path::{Path, PathBuf};

use safety_base::{Feed, Stamps};
use safety_rules::Program;
use serde::Deserialize;

use super::schema::{Sections, default_timeout, sensor};
use super::validate::{source_name, timing};
use super::{Problems, read};

sensor! {
    /// One camera.
    Camera {
        /// The topic of its left or only eye.
        pub left: String,
        /// The topic of its right eye.
        pub right: Option<String>,
        /// A rule file in place of the built-in rules.
        pub rules: Option<PathBuf>,
    }
}

impl Camera {
    /// Its left or only eye, and its right.
    pub(crate) fn feeds(&self, name: &str) -> (Feed, Option<Feed>) {
        (self.feed(name, &self.left), self.right.as_ref().map(|topic| self.feed(name, topic)))
    }
}

pub(super) fn validate(config: &Sections, problems: &mut Problems) {
    for (name, camera) in &config.cameras {
        let section = format!("cameras.{name}");
        source_name(&section, name, problems);
        timing(&section, &camera.feed("", ""), problems);
        if config.lidars.contains_key(name) {
            problems.add(&section, "a lidar has this name too");
        }
    }
}

/// The keys that name a topic, with their values.
pub(super) fn topics(config: &Sections) -> impl Iterator<Item = (String, Option<&String>)> {
    config.cameras.iter().flat_map(|(name, camera)| {
        [("left", Some(&camera.left)), ("right", camera.right.as_ref())]
            .map(|(key, topic)| (format!("cameras.{name}.{key}"), topic))
    })
}

/// Each camera's rules, in the cameras' order, if all of them compile.
pub(super) fn programs(
    config: &Sections,
    folder: &Path,
    problems: &mut Problems,
) -> Option<Vec<Program>> {
    let compile = |(name, camera): (&String, &Camera)| {
        problems.ok(&format!("cameras.{name}.rules"), rules(camera, folder))
    };
    let programs: Vec<Option<Program>> = config.cameras.iter().map(compile).collect();
    programs.into_iter().collect()
}

fn rules(camera: &Camera, folder: &Path) -> Result<Program, String> {
    let Some(file) = &camera.rules else { return Ok(Program::builtin()) };
    let path = folder.join(file);
    let name = path.display().to_string();
    let text = read(&path).map_err(|error| error.0)?;
    let program = Program::compile(&name, &text).map_err(|error| format!("in {name}:\n{error}"))?;
    if program.needs_right_eye() && camera.right.is_none() {
        return Err(format!("{name} reads the right eye, and this camera has no `right`"));
    }
    Ok(program)
}
