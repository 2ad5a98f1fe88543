//! Collects what is wrong with a YAML file, each problem with its line and key.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use safety_syntax::{likeness, suggest};
use serde::de::DeserializeOwned;
use serde_saphyr::{Error, MessageFormatter, NonFiniteFloatPolicy, UserMessageFormatter};

use super::outline::{Key, Outline, Scalar};

/// Each word that is read again in lower case costs a reading of the whole text.
const MOST_RESPELLED: usize = 32;
/// Below this likeness, a known key is no likely meaning of an unknown one.
const ALIKE: f64 = 0.8;

/// Everything that is wrong with a configuration, a line each.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub(super) String);

/// What has been found wrong with one file so far.
#[derive(Debug)]
pub struct Problems {
    file: String,
    keys: Vec<Key>,
    /// The text's numbers and words, in order.
    pub scalars: Vec<Scalar>,
    found: Vec<String>,
}

impl Problems {
    /// Notes where the text's keys are, or fails if it is not YAML. `path` names it in errors.
    pub fn new(text: &str, path: &Path) -> Result<Self, ConfigError> {
        let (file, keys, scalars) = (path.display().to_string(), Vec::new(), Vec::new());
        let mut problems = Self { file, keys, scalars, found: Vec::new() };
        let Outline { keys, scalars } = problems.deserialize(text)?;
        Ok(Self { keys, scalars, ..problems })
    }

    /// Reads the text, or ends with all problems so far.
    pub fn deserialize<T: DeserializeOwned>(&mut self, text: &str) -> Result<T, ConfigError> {
        in_any_case(text).map_err(|error| {
            let error = error.original_error();
            let place = error.location().map_or((1, 1), |at| (at.line(), at.column()));
            let key = self.keys.iter().filter(|key| key.place <= place).max_by_key(|key| key.place);
            // A key that such a space has joined to its value shows only on the next line.
            let mut lines = text.lines().take(place.0 as usize).skip(place.0.max(2) as usize - 2);
            let cause = match error {
                Error::SerdeUnknownField { field, expected, .. } => {
                    // The key that was meant is among those reported missing.
                    self.found.clear();
                    match expected.iter().any(|known| likeness(field, known) >= ALIKE) {
                        true => {
                            format!("unknown key; {}", suggest(field, expected.iter().copied()))
                        }
                        false => format!("unknown key; those here are `{}`", expected.join("`, `")),
                    }
                }
                _ if !self.found.is_empty() => return ConfigError(self.found.join("\n")),
                Error::InvalidScalar { ty: "floating point", .. } => {
                    "give a number such as 1.5, with no comma, unit or quotes".into()
                }
                _ if lines.any(|text| text.contains('\u{a0}')) => {
                    "this line or the one before has a no-break space, as copied text may".into()
                }
                _ => UserMessageFormatter.format_message(error).into_owned(),
            };
            let key = key.map_or(String::new(), |key| format!("{}: ", key.path.escape_debug()));
            ConfigError(format!("{}:{}:{}: {key}{cause}", self.file, place.0, place.1))
        })
    }

    /// Whether the text gives this key a value.
    pub fn has(&self, path: &str) -> bool {
        self.keys.iter().any(|key| key.path == path && !key.blank)
    }

    /// The names directly below a key.
    pub fn names_in(&self, section: &str) -> Vec<String> {
        let below =
            self.keys.iter().filter_map(|key| key.path.strip_prefix(section)?.strip_prefix('.'));
        below.filter(|name| !name.contains('.')).map(String::from).collect()
    }

    /// Adds a problem at a key, or at the nearest section around it that the text has.
    pub fn add(&mut self, path: &str, cause: impl Display) {
        let around = |key: &&Key| {
            path.strip_prefix(&key.path).is_some_and(|s| s.is_empty() || s.starts_with('.'))
        };
        let line = self.keys.iter().rfind(around).map_or(1, |key| key.place.0);
        self.found.push(format!("{}:{line}: {}: {cause}", self.file, path.escape_debug()));
    }

    /// The value, or its error as a problem at a key.
    pub fn ok<T>(&mut self, path: &str, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|cause| self.add(path, cause)).ok()
    }

    /// Adds a problem if a value is given and lies outside its range.
    pub fn within(&mut self, path: &str, value: Option<f64>, range: RangeInclusive<f64>) {
        if let Some(value) = value.filter(|value| !range.contains(value)) {
            let [least, most] = [range.start(), range.end()].map(|end| (end * 1e4).round() / 1e4);
            let cause = format!("{value} is not between {least} and {most} (SI units, radians)");
            self.add(path, cause);
        }
    }

    /// Whether nothing is wrong.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// All problems as one error.
    pub fn into_error(self) -> ConfigError {
        ConfigError(self.found.join("\n"))
    }
}

/// Reads YAML in which a choice among words may have capitals, as in `drive: Ackermann`.
fn in_any_case<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    let read = |text: &str| {
        // `.inf` is a value for some limits, and each key's range decides.
        let options =
            serde_saphyr::options! { non_finite_float_policy: NonFiniteFloatPolicy::PassThrough };
        serde_saphyr::from_str_with_options(text, options)
    };
    let mut text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
    let mut result = read(&text);
    for _ in 0..MOST_RESPELLED {
        let Some(word) = result.as_ref().err().and_then(|error| miscased(error, &text)) else {
            break;
        };
        text[word].make_ascii_lowercase();
        result = read(&text);
    }
    result
}

/// The place of the word that an error is about, if only its capitals are wrong.
fn miscased(error: &Error, text: &str) -> Option<Range<usize>> {
    let Error::SerdeUnknownVariant { variant, expected, location } = error.original_error() else {
        return None;
    };
    expected.iter().find(|known| known.eq_ignore_ascii_case(variant))?;
    let from = location.span().byte_offset()? as usize;
    let start = from + text.get(from..)?.find(variant.as_str()).filter(|quote| *quote <= 1)?;
    Some(start..start + variant.len())
}
