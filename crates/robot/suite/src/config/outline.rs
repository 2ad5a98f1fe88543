//! Which keys a YAML text has and where, so that a message about a key can name its line.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

/// One key, in the order of the text.
#[derive(Debug)]
pub(super) struct Key {
    /// Such as `robot.braking` or `faults[2].source`.
    pub path: String,
    /// Its line and column.
    pub place: (u64, u64),
    /// Whether it has no value.
    pub blank: bool,
}

/// The keys below a value; `None` for a null.
#[derive(Debug)]
pub(super) struct Outline(pub Option<Vec<Key>>);

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Outline(Some(Vec::new())))
    }
}

macro_rules! scalars {
    ($($method:ident $type:ty),*) => {$(
        fn $method<E>(self, _: $type) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Outline {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("YAML")
    }

    scalars!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64, visit_str &str);

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(Self(None))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let (mut keys, mut index) = (Vec::new(), 0);
        while let Some(Outline(below)) = items.next_element()? {
            if let Some(&Key { place, .. }) = below.iter().flatten().next() {
                keys.extend(section(format!("[{index}]"), place, below));
            }
            index += 1;
        }
        Ok(Self(Some(keys)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let mut keys = Vec::new();
        while let Some((name, Outline(below))) = map.next_entry::<Spanned<String>, Outline>()? {
            let place = (name.referenced.line(), name.referenced.column());
            keys.extend(section(name.value, place, below));
        }
        Ok(Self(Some(keys)))
    }
}

/// A key, and then those below it.
fn section(name: String, place: (u64, u64), below: Option<Vec<Key>>) -> impl Iterator<Item = Key> {
    let own = Key { path: name.clone(), place, blank: below.is_none() };
    let prefixed = move |key: Key| {
        let dot = if key.path.starts_with('[') { "" } else { "." };
        Key { path: format!("{name}{dot}{}", key.path), ..key }
    };
    [own].into_iter().chain(below.into_iter().flatten().map(prefixed))
}
