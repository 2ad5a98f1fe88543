//! Reads `.msg` text, of ROS 1 and of ROS 2.

use std::borrow::Cow;

use crate::Malformed;

/// Types within types go no deeper. A definition that holds itself would go on for ever.
pub(crate) const DEEPEST: usize = 32;
/// The largest messages in common use have some thirty types within them.
const MOST_TYPES: usize = 1000;

static TIME: [Member; 2] = [
    Member::one("sec", Item::Number(Kind::Signed, 4)),
    Member::one("nanosec", Item::Number(Kind::Unsigned, 4)),
];
static HEADER: [Member; 2] =
    [Member::one("stamp", Item::Time), Member::one("frame_id", Item::Text)];

/// The fields of a message type, and of every type within it.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The message's own come first.
    pub(crate) types: Vec<Vec<Member>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: Cow<'static, str>,
    pub item: Item,
    pub count: Count,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Item {
    /// So many bytes wide.
    Number(Kind, usize),
    /// A time or a duration.
    Time,
    Text,
    Header,
    /// An index into the types.
    Nested(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Count {
    One,
    Fixed(usize),
    /// The message says how many.
    Given,
}

impl Layout {
    /// Reads a type such as `sensor_msgs/msg/Imu`. `text_of` gives the `.msg` text of each type
    /// that it takes, by a name such as `sensor_msgs/Imu`.
    pub fn resolve<T: AsRef<str>>(
        type_name: &str,
        text_of: impl Fn(&str) -> Option<T>,
    ) -> Result<Self, Malformed> {
        let (mut names, mut types) = (vec![short_type_name(type_name)], Vec::new());
        while let Some(name) = names.get(types.len()).cloned() {
            let text = text_of(&name).filter(|_| names.len() <= MOST_TYPES);
            let text = text.ok_or_else(|| {
                Malformed::new(format_args!("the fields of {name} are not known"))
            })?;
            let package = name.split('/').next().unwrap_or_default();
            let mut members = Vec::new();
            // A constant takes no room in a message. A bound or a default value may hold `=` too.
            let is_constant = |line: &str| {
                let after_type =
                    line.split_once(char::is_whitespace).unwrap_or_default().1.trim_start();
                let after_name =
                    after_type.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
                line.starts_with('=') || after_name.trim_start().starts_with('=')
            };
            for line in statements(text.as_ref()).filter(|line| !is_constant(line)) {
                let wrong = || {
                    Malformed::new(format_args!("{name} has a field `{line}` that cannot be read"))
                };
                members.push(Member::parse(line, package, &mut names).ok_or_else(wrong)?);
            }
            members.retain(|member| member.count != Count::Fixed(0));
            types.push(members);
        }
        Ok(Self { types })
    }

    /// The fields within an item. A number or a text has none.
    pub(crate) fn members(&self, item: Item) -> &[Member] {
        match item {
            Item::Number(..) | Item::Text => &[],
            Item::Time => &TIME,
            Item::Header => &HEADER,
            Item::Nested(index) => &self.types[index],
        }
    }
}

/// `sensor_msgs/Imu` for `sensor_msgs/msg/Imu`, as `.msg` text names it.
pub fn short_type_name(type_name: &str) -> String {
    type_name.replace("/msg/", "/")
}

/// The lines that are left without comments.
pub(crate) fn statements(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter_map(|line| line.split('#').next())
        .map(str::trim)
        .filter(|it| !it.is_empty())
}

impl Member {
    const fn one(name: &'static str, item: Item) -> Self {
        Self { name: Cow::Borrowed(name), item, count: Count::One }
    }

    /// Reads a line such as `float64[36] covariance`, and adds its type to `names` if it is new.
    fn parse(line: &str, package: &str, names: &mut Vec<String>) -> Option<Self> {
        let mut words = line.split_whitespace();
        let (kind, name) = (words.next()?, words.next()?);
        let (kind, count) = match kind.split_once('[') {
            None => (kind, Count::One),
            Some((kind, count)) if count == "]" || count.starts_with("<=") => (kind, Count::Given),
            Some((kind, count)) => (kind, Count::Fixed(count.strip_suffix(']')?.parse().ok()?)),
        };
        let bytes = |prefix: &str| Some(kind.strip_prefix(prefix)?.parse::<usize>().ok()? / 8);
        let item = match kind.split("<=").next()? {
            "bool" => Item::Number(Kind::Bool, 1),
            "byte" | "char" => Item::Number(Kind::Unsigned, 1),
            "int8" | "int16" | "int32" | "int64" => Item::Number(Kind::Signed, bytes("int")?),
            "uint8" | "uint16" | "uint32" | "uint64" => {
                Item::Number(Kind::Unsigned, bytes("uint")?)
            }
            "float32" | "float64" => Item::Number(Kind::Float, bytes("float")?),
            "time" | "duration" => Item::Time,
            "string" => Item::Text,
            // Middlewares disagree on the width of its characters.
            "wstring" => return None,
            "Header" | "std_msgs/Header" => Item::Header,
            _ => {
                let full = if kind.contains('/') {
                    short_type_name(kind)
                } else {
                    format!("{package}/{kind}")
                };
                let known = names.iter().position(|other| *other == full);
                names.extend(known.is_none().then_some(full));
                Item::Nested(known.unwrap_or(names.len() - 1))
            }
        };
        (names.len() <= MOST_TYPES).then(|| Self { name: Cow::Owned(name.into()), item, count })
    }
}
