//! ROS 1 messages. Each is rewritten as CDR, so that nothing else needs to know that form.

use std::collections::BTreeMap;

use crate::Writer;

/// Types within types go no deeper. A definition that holds itself would go on for ever.
const DEEPEST: usize = 32;
/// CDR pads, so a message may grow to twice its size and this many bytes.
const SLACK: usize = 1024;
/// The sequence number at the start of a header, which ROS 2 dropped.
const SEQUENCE: usize = 4;

/// The fields of a ROS 1 message type, and of every type within it.
#[derive(Clone, Debug)]
pub struct Ros1Layout {
    /// The message's own come first.
    types: Vec<Vec<(Item, Count)>>,
}

#[derive(Clone, Copy, Debug)]
enum Item {
    /// So many bytes wide.
    Number(usize),
    /// A time or a duration.
    Time,
    Text,
    Header,
    /// An index into the types.
    Nested(usize),
}

#[derive(Clone, Copy, Debug)]
enum Count {
    Fixed(usize),
    /// The message says how many.
    Given,
}

impl Ros1Layout {
    /// Reads the definition that a bag carries for a type such as `sensor_msgs/Image`. It is `None`
    /// if that is malformed, or lacks a type that it uses.
    pub fn parse(type_name: &str, definition: &str) -> Option<Self> {
        let mut sections = vec![(type_name, Vec::new())];
        for line in definition.lines().filter_map(|line| line.split('#').next()).map(str::trim) {
            match line.strip_prefix("MSG:") {
                Some(name) => sections.push((name.trim(), Vec::new())),
                // Constants, and the rules between the sections, take no room in a message.
                None if line.is_empty() || line.contains('=') => {}
                None => sections.last_mut()?.1.push(line.split_whitespace().next()?),
            }
        }
        let known = sections.iter().enumerate().map(|(index, (name, _))| (*name, index)).collect();
        let types = sections.iter().map(|(name, fields)| {
            let (package, _) = name.split_once('/')?;
            let fields = fields.iter().map(|text| field(text, package, &known));
            fields.filter(|field| !matches!(field, Some((_, Count::Fixed(0))))).collect()
        });
        Some(Self { types: types.collect::<Option<_>>()? })
    }

    /// Replaces the buffer's contents with the same message in CDR. If the message does not fit
    /// the layout, that leaves no bytes, which no reader takes for a message.
    pub fn to_cdr<'b>(&self, message: &[u8], buffer: &'b mut Vec<u8>) -> &'b [u8] {
        let most = 2 * message.len() + SLACK;
        let mut rewrite =
            Rewrite { layout: self, rest: message, writer: Writer::new(buffer), most };
        if rewrite.item(Item::Nested(0), 0).is_none() {
            buffer.clear();
        }
        buffer
    }
}

/// Reads a field's type, such as `float64[36]`.
fn field(text: &str, package: &str, known: &BTreeMap<&str, usize>) -> Option<(Item, Count)> {
    let (name, count) = match text.split_once('[') {
        None => (text, Count::Fixed(1)),
        Some((name, "]")) => (name, Count::Given),
        Some((name, count)) => (name, Count::Fixed(count.strip_suffix(']')?.parse().ok()?)),
    };
    let item = match name {
        "bool" | "byte" | "char" | "int8" | "uint8" => Item::Number(1),
        "int16" | "uint16" => Item::Number(2),
        "int32" | "uint32" | "float32" => Item::Number(4),
        "int64" | "uint64" | "float64" => Item::Number(8),
        "time" | "duration" => Item::Time,
        "string" => Item::Text,
        "Header" | "std_msgs/Header" => Item::Header,
        _ if name.contains('/') => Item::Nested(*known.get(name)?),
        _ => Item::Nested(*known.get(&*format!("{package}/{name}"))?),
    };
    Some((item, count))
}

/// One message on its way. Both forms are little-endian, so numbers are only moved.
struct Rewrite<'a> {
    layout: &'a Ros1Layout,
    rest: &'a [u8],
    writer: Writer<'a>,
    most: usize,
}

impl Rewrite<'_> {
    fn item(&mut self, item: Item, depth: usize) -> Option<()> {
        match item {
            Item::Number(size) => self.numbers(size, 1)?,
            Item::Time => self.numbers(4, 2)?,
            Item::Text => {
                let length = self.count()?;
                self.writer.count(length + 1);
                self.numbers(1, length)?;
                self.writer.u8(0);
            }
            Item::Header => {
                self.rest.split_off(..SEQUENCE)?;
                self.item(Item::Time, depth)?;
                self.item(Item::Text, depth)?;
            }
            Item::Nested(_) if depth == DEEPEST => return None,
            Item::Nested(index) => {
                let fields = &self.layout.types[index];
                // ROS 2 gives a type without fields one byte.
                if fields.is_empty() {
                    self.writer.u8(0);
                }
                fields.iter().try_for_each(|&field| self.field(field, depth + 1))?;
            }
        }
        (self.writer.size() <= self.most).then_some(())
    }

    fn field(&mut self, (item, count): (Item, Count), depth: usize) -> Option<()> {
        let count = match count {
            Count::Fixed(count) => count,
            Count::Given => self.count().inspect(|&count| _ = self.writer.count(count))?,
        };
        match item {
            Item::Number(size) if count > 0 => self.numbers(size, count),
            _ => (0..count).try_for_each(|_| self.item(item, depth)),
        }
    }

    fn numbers(&mut self, size: usize, count: usize) -> Option<()> {
        self.writer.aligned(size, self.rest.split_off(..size.checked_mul(count)?)?);
        Some(())
    }

    fn count(&mut self) -> Option<usize> {
        Some(u32::from_le_bytes(self.rest.split_off(..4)?.try_into().ok()?) as usize)
    }
}
