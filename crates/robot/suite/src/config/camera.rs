//! The `cameras` section, and the rule files that it names.

use std::fs;
use std::path::{Path, PathBuf};

use safety_base::{Feed, Stamps};
use safety_rules::{Program, Rulebook};
use serde::Deserialize;

use super::schema::{Sections, default_timeout, sensor};
use super::validate::{source_name, timing};
use super::{ConfigError, Files, Problems, read};

const LARGEST_PICTURE: u64 = 1 << 28;

sensor! {
    /// One camera.
    Camera {
        /// The topic of its left or only eye.
        pub left: String,
        /// The topic of its right eye.
        pub right: Option<String>,
        /// A rule file in place of the built-in rules.
        pub rules: Option<PathBuf>,
        /// A rule file in place of the built-in rules for the pair.
        pub stereo_rules: Option<PathBuf>,
        /// Whether its messages are `CompressedImage`s; by default, if the topic ends in `/compressed`.
        pub compressed: Option<bool>,
        /// How many bits 16-bit samples use.
        pub bits: Option<u32>,
        /// Whether a point is on the same row in both eyes; by default, as it seems.
        pub rectified: Option<bool>,
        /// The most seconds between the stamps of a pair.
        #[serde(default = "max_skew")]
        pub max_skew: f64,
        /// The left and the right `CameraInfo`'s topics; by default `camera_info` beside each eye.
        pub info: Option<[String; 2]>,
    }
}

/// At 2 m/s the robot moves 2 cm in this time, which is a tenth of a usual baseline and more.
fn max_skew() -> f64 {
    0.01
}

impl Camera {
    /// Whether its messages are `CompressedImage`s.
    pub fn is_compressed(&self) -> bool {
        self.compressed.unwrap_or(self.left.ends_with("/compressed"))
    }

    /// Where a pair's calibrations are heard, if anybody publishes them.
    pub fn info_topics(&self) -> Option<[String; 2]> {
        let beside = |topic: &String| {
            let image = topic.strip_suffix("/compressed").unwrap_or(topic);
            format!("{}camera_info", &image[..image.rfind('/').map_or(0, |slash| slash + 1)])
        };
        let usual = [&self.left, self.right.as_ref()?].map(beside);
        self.info.clone().or((usual[0] != usual[1]).then_some(usual))
    }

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
        let mut require = |key: &str, holds: bool, cause: &str| {
            if !holds {
                problems.add(&format!("{section}.{key}"), cause);
            }
        };
        require(
            "bits",
            camera.bits.is_none_or(|bits| (8..=16).contains(&bits)),
            "it must be from 8 to 16",
        );
        require("max_skew", camera.max_skew >= 0.0, "it must be 0 or more");
        let for_pairs = [
            ("stereo_rules", camera.stereo_rules.is_some()),
            ("rectified", camera.rectified.is_some()),
            ("info", camera.info.is_some()),
        ];
        for (key, is_given) in for_pairs {
            require(key, !is_given || camera.right.is_some(), "this camera has no `right`");
        }
        if config.lidars.contains_key(name) {
            problems.add(&section, "a lidar has this name too");
        }
    }
}

/// The keys that name a topic, with their values.
pub(super) fn topics(config: &Sections) -> impl Iterator<Item = (String, Option<&String>)> {
    config.cameras.iter().flat_map(|(name, camera)| {
        let info = |eye: usize| ("info", camera.info.as_ref().map(|topics| &topics[eye]));
        [("left", Some(&camera.left)), ("right", camera.right.as_ref()), info(0), info(1)]
            .map(|(key, topic)| (format!("cameras.{name}.{key}"), topic))
    })
}

/// Each camera's rules, in the cameras' order, if all of them compile.
pub(super) fn programs(
    config: &Sections,
    files: &Files,
    problems: &mut Problems,
) -> Option<Vec<Rulebook>> {
    let rulebook = |(name, camera): (&String, &Camera)| {
        let load = |file: &Option<PathBuf>| {
            let load = |file| compile(&files.path(file), files.read(file), files.is_copied(file));
            file.as_deref().map(load).transpose()
        };
        let (rules, pair) = (load(&camera.rules), load(&camera.stereo_rules));
        let reads_both = matches!(&rules, Ok(Some(rules)) if rules.needs_right_eye());
        let rules = match reads_both && camera.right.is_none() {
            true => Err("this file reads the right eye, and the camera has no `right`".into()),
            false => rules,
        };
        let pair = match pair {
            Ok(Some(pair)) if !pair.is_stereo() => {
                Err("this file's input is not a `StereoCamera`".into())
            }
            Ok(Some(_)) if reads_both => Err("`rules` already judges the pair".into()),
            pair => pair,
        };
        let rules = problems.ok(&format!("cameras.{name}.rules"), rules);
        let pair = problems.ok(&format!("cameras.{name}.stereo_rules"), pair);
        Some(Rulebook::new(rules?, pair?, camera.right.is_some()))
    };
    let programs: Vec<Option<Rulebook>> = config.cameras.iter().map(rulebook).collect();
    programs.into_iter().collect()
}

/// Compiles a rule file, and runs its tests.
pub fn load_rules(file: &Path) -> Result<Program, String> {
    compile(file, read(file), false)
}

/// A copy comes without the pictures of its tests.
fn compile(file: &Path, text: Result<String, ConfigError>, copy: bool) -> Result<Program, String> {
    let (name, text) = (file.display().to_string(), text.map_err(|error| error.0)?);
    let program = match copy {
        true => Program::without_tests(&name, &text),
        false => Program::compile(&name, &text, stored_pictures(file)),
    };
    program.map_err(|error| format!("in {name}:\n{error}"))
}

/// Reads the pictures that a rule file's tests name, from that file's folder.
pub fn stored_pictures(file: &Path) -> impl Fn(&str) -> Result<Vec<u8>, String> {
    move |name| {
        let path = file.parent().unwrap_or(file).join(name);
        match fs::metadata(&path) {
            Ok(found) if !found.is_file() || found.len() > LARGEST_PICTURE => {
                Err("it is not a file of under 256 MiB".into())
            }
            _ => fs::read(path).map_err(|error| error.to_string()),
        }
    }
}
