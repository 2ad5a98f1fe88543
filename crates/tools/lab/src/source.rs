//! A scenario's text, with the place of each value. Values are replaced where they stand, so a changed
//! scenario keeps its order and its comments.

use std::ops::Range;
use std::path::{Path, PathBuf};

use safety_suite::config::{Problems, Scalar, read};

use crate::{CONTROLLERS, Error};

/// The YAML text of a scenario of either kind.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) text: String,
    pub(crate) path: PathBuf,
    pub(crate) values: Vec<Scalar>,
}

impl Source {
    /// Reads a file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::new(read(path)?, path)
    }

    /// Takes a text. `path` names it in errors, and the files that it names start at that folder.
    pub fn new(text: String, path: &Path) -> Result<Self, Error> {
        let values = Problems::new(&text, path)?.scalars;
        Ok(Self { text, path: path.into(), values })
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it is for a benchmark system, and not for the field robot.
    pub fn is_system(&self) -> bool {
        self.values.iter().any(|value| value.key == "system" || value.key.starts_with("inputs."))
    }

    /// The same with this text for a top-level key.
    pub fn with(self, key: &str, text: &str) -> Result<Self, Error> {
        let quoted = serde_json::Value::from(text).to_string();
        let text = match self.value(key) {
            Some(value) => self.replaced([(value.bytes.clone(), quoted)]),
            None => format!("{}\n{key}: {quoted}\n", self.text.trim_end()),
        };
        Self::new(text, &self.path)
    }

    /// The same with a file for a top-level key, named so that it is found from any folder.
    pub fn with_file(self, key: &str, file: &Path) -> Result<Self, Error> {
        let whole = file.canonicalize();
        let whole = whole.map_err(|cause| Error(format!("{}: {cause}", file.display())))?;
        self.with(key, &whole.to_string_lossy())
    }

    /// The same with a built-in controller, or with a network's file.
    pub fn with_controller(self, name: &str) -> Result<Self, Error> {
        match is_built_in(name) {
            true => self.with("controller", name),
            false => self.with_file("controller", Path::new(name)),
        }
    }

    /// The same, fit to be saved in another folder.
    pub(crate) fn movable(self) -> Result<Self, Error> {
        let key = if self.is_system() { "controller" } else { "config" };
        let word = self.value(key).and_then(|value| value.word.as_deref());
        match word.filter(|word| !is_built_in(word)).map(|file| self.beside(file)) {
            Some(file) => self.with_file(key, &file),
            None => Ok(self),
        }
    }

    pub(crate) fn beside(&self, file: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(file)
    }

    /// The text with other values. Their places are in order, and do not overlap.
    pub(crate) fn replaced(&self, new: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for (bytes, value) in new {
            text.extend([&self.text[done..bytes.start], &value]);
            done = bytes.end;
        }
        text + &self.text[done..]
    }

    fn value(&self, key: &str) -> Option<&Scalar> {
        self.values.iter().find(|value| value.key == key)
    }
}

fn is_built_in(controller: &str) -> bool {
    CONTROLLERS.iter().any(|name| name.eq_ignore_ascii_case(controller))
}
