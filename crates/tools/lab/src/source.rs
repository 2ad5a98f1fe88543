//! A scenario's text, with the place of each value. Values are replaced where they stand, so a changed
//! scenario keeps its order and its comments.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use safety_suite::config::{Problems, read};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

use crate::{CONTROLLERS, Error};

/// The YAML text of a scenario of either kind.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) text: String,
    pub(crate) path: PathBuf,
    pub(crate) values: Vec<Value>,
}

#[derive(Clone, Debug)]
pub(crate) struct Value {
    /// Such as `driver[0].forward`.
    pub key: String,
    pub number: Option<f64>,
    word: Option<String>,
    /// For an alias, the anchored value's.
    pub bytes: Range<usize>,
}

impl Source {
    /// Reads a file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::new(read(path)?, path)
    }

    /// Takes a text. `path` names it in errors, and the files that it names start at that folder.
    pub fn new(text: String, path: &Path) -> Result<Self, Error> {
        let (root, mut values) = (Problems::new(&text, path)?.deserialize(&text)?, Vec::new());
        flatten(String::new(), root, &mut values);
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

    fn value(&self, key: &str) -> Option<&Value> {
        self.values.iter().find(|value| value.key == key)
    }
}

fn is_built_in(controller: &str) -> bool {
    CONTROLLERS.iter().any(|name| name.eq_ignore_ascii_case(controller))
}

enum Node {
    Other,
    Number(f64),
    Word(String),
    /// Each with what it adds to the key: `.name` or `[index]`.
    Children(Vec<(String, Spanned<Node>)>),
}

fn flatten(key: String, node: Spanned<Node>, values: &mut Vec<Value>) {
    let (number, word) = match node.value {
        Node::Other => return,
        Node::Number(number) => (Some(number), None),
        Node::Word(word) => (None, Some(word)),
        Node::Children(children) => {
            for (step, child) in children {
                flatten(format!("{key}{step}").trim_start_matches('.').into(), child, values);
            }
            return;
        }
    };
    let span = node.defined.span();
    if let (Some(start), Some(length)) = (span.byte_offset(), span.byte_len()) {
        values.push(Value { key, number, word, bytes: start as usize..(start + length) as usize });
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Other)
    }
}

impl<'de> Visitor<'de> for Node {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("YAML")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(Self::Other)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(Self::Other)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self::Number(number))
    }

    fn visit_str<E>(self, word: &str) -> Result<Self, E> {
        Ok(Self::Word(word.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let mut children = Vec::new();
        while let Some(item) = items.next_element()? {
            children.push((format!("[{}]", children.len()), item));
        }
        Ok(Self::Children(children))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let mut children = Vec::new();
        while let Some((name, value)) = map.next_entry::<String, _>()? {
            children.push((format!(".{name}"), value));
        }
        Ok(Self::Children(children))
    }
}
