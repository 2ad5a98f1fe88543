//! Where a YAML text has its keys and its values, so that a message can name a key's line and a value
//! can be replaced where it stands.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

/// Both lists are in the order of the text.
#[derive(Debug, Default)]
pub(super) struct Outline {
    pub keys: Vec<Key>,
    pub scalars: Vec<Scalar>,
}

/// A key, or an item of a list that has keys.
#[derive(Debug)]
pub(super) struct Key {
    /// Such as `robot.braking` or `faults[2].source`.
    pub path: String,
    /// Its line and column.
    pub place: (u64, u64),
    /// Whether it has no value.
    pub blank: bool,
}

/// A number or a word.
#[derive(Clone, Debug)]
pub struct Scalar {
    /// Such as `driver[0].forward`.
    pub key: String,
    /// Its value, if it is a number.
    pub number: Option<f64>,
    /// And if it is not.
    pub word: Option<String>,
    /// Its place in the text; for an alias, the anchored value's.
    pub bytes: Range<usize>,
}

enum Node {
    Null,
    Flag,
    Scalar(Option<f64>, Option<String>),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Spanned<Node>)>),
}

impl Outline {
    fn add(&mut self, path: String, node: Spanned<Node>) {
        match node.value {
            Node::Null | Node::Flag => {}
            Node::Scalar(number, word) => {
                let span = node.defined.span();
                if let (Some(start), Some(length)) = (span.byte_offset(), span.byte_len()) {
                    let bytes = start as usize..(start + length) as usize;
                    self.scalars.push(Scalar { key: path, number, word, bytes });
                }
            }
            Node::List(items) => {
                for (index, item) in items.into_iter().enumerate() {
                    let (path, first) = (format!("{path}[{index}]"), self.keys.len());
                    self.add(path.clone(), item);
                    if let Some(&Key { place, .. }) = self.keys.get(first) {
                        self.keys.insert(first, Key { path, place, blank: false });
                    }
                }
            }
            Node::Map(entries) => {
                let dot = if path.is_empty() { "" } else { "." };
                for (name, value) in entries {
                    let path = format!("{path}{dot}{}", name.value);
                    let place = (name.referenced.line(), name.referenced.column());
                    let blank = matches!(value.value, Node::Null);
                    self.keys.push(Key { path: path.clone(), place, blank });
                    self.add(path, value);
                }
            }
        }
    }
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut outline = Self::default();
        outline.add(String::new(), Spanned::deserialize(deserializer)?);
        Ok(outline)
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Null)
    }
}

impl<'de> Visitor<'de> for Node {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("YAML")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(Self::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(Self::Flag)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self::Scalar(Some(number as f64), None))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self::Scalar(Some(number as f64), None))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self::Scalar(Some(number), None))
    }

    fn visit_str<E>(self, word: &str) -> Result<Self, E> {
        Ok(Self::Scalar(None, Some(word.into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let all = std::iter::from_fn(|| items.next_element().transpose());
        all.collect::<Result<_, _>>().map(Self::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let all = std::iter::from_fn(|| map.next_entry().transpose());
        all.collect::<Result<_, _>>().map(Self::Map)
    }
}
