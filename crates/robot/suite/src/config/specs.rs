//! The keys of the `specs` and `streams` sections. docs/specs.md describes them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::e2e::{TypeName, type_name};
use super::schema::blank_is_default;

/// Formulas of temporal logic that must hold at all times.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Specs {
    /// Samples a second.
    pub rate: Option<f64>,
    /// By their names in the formulas.
    #[serde(deserialize_with = "blank_is_default")]
    pub signals: BTreeMap<String, Signal>,
    /// By the names of their checks.
    #[serde(deserialize_with = "blank_is_default")]
    pub formulas: BTreeMap<String, String>,
}

/// A number that is read from a topic.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    /// The topic.
    pub topic: String,
    /// Its type, unless the suite uses the topic too.
    #[serde(rename = "type", default, deserialize_with = "type_name")]
    pub type_name: Option<TypeName>,
    /// A path such as `twist.linear.x` or `ranges[0]`.
    pub field: String,
    /// Seconds for which a value holds.
    pub timeout: Option<f64>,
    /// Its value after that, on a topic that may fall silent.
    pub when_silent: Option<f64>,
    /// How far it may be from a program's model of it.
    pub tolerance: Option<f64>,
}

/// A stream program, and the topics that it runs on.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stream {
    /// Its file.
    pub program: PathBuf,
    /// The node in that file, if not the last.
    pub node: Option<String>,
    /// Steps a second.
    pub rate: f64,
    /// The values of its `let param`s.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub parameters: BTreeMap<String, String>,
    /// It runs only while this is not zero.
    #[serde(rename = "while")]
    pub switch: Option<Signal>,
    /// Its `robot_get`s and arguments, by name.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub get: BTreeMap<String, Signal>,
    /// Its `robot_str`s, by name.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub set: BTreeMap<String, Target>,
}

/// A field that is written to a topic.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// The topic.
    pub topic: String,
    /// Its type, unless the suite uses the topic too.
    #[serde(rename = "type", default, deserialize_with = "type_name")]
    pub type_name: Option<TypeName>,
    /// A path such as `linear.x`.
    pub field: String,
}
