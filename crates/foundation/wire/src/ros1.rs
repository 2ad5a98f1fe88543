//! ROS 1 messages. Each is rewritten as CDR, so that nothing else needs to know that form.

use std::collections::BTreeMap;

use crate::layout::{Count, DEEPEST, Item, Layout, Member, short_type_name, statements};
use crate::{Writer, schema};

/// CDR pads, so a message may grow to twice its size and this many bytes.
const SLACK: usize = 1024;
/// The sequence number at the start of a header, which ROS 2 dropped.
const SEQUENCE: usize = 4;
/// No message with empty lists and texts has more bytes.
const LARGEST_BLANK: usize = 1 << 16;

/// The fields of a ROS 1 message type, and of every type within it.
#[derive(Clone, Debug)]
pub struct Ros1Layout(Layout);

impl Ros1Layout {
    /// Reads the definition that a bag carries for a type such as `sensor_msgs/Image`. It is `None`
    /// if that is malformed, or lacks a type that it uses.
    pub fn parse(type_name: &str, definition: &str) -> Option<Self> {
        let (mut sections, mut name) = (BTreeMap::new(), short_type_name(type_name));
        sections.insert(name.clone(), String::new());
        // A header loses its sequence number also where it is the whole message.
        let definition = if name == "std_msgs/Header" { "Header header" } else { definition };
        for line in statements(definition) {
            match line.strip_prefix("MSG:") {
                Some(next) => {
                    name = short_type_name(next.trim());
                    sections.insert(name.clone(), String::new());
                }
                None => sections.get_mut(&name)?.extend([line, "\n"]),
            }
        }
        Layout::resolve(type_name, |name| sections.get(name)).ok().map(Self)
    }

    /// The layout of a common type such as `sensor_msgs/msg/Range`, for a bag that has no definition.
    pub fn standard(type_name: &str) -> Option<Self> {
        // Of the types that are read, only a range has gained a field.
        Self::parse(type_name, &schema(type_name)?.replace("float32 variance\n", ""))
    }

    /// Replaces the buffer's contents with the same message in CDR. If the message does not fit
    /// the layout, that leaves no bytes, which no reader takes for a message.
    pub fn to_cdr<'b>(&self, message: &[u8], buffer: &'b mut Vec<u8>) -> &'b [u8] {
        self.0.rewrite(message, buffer)
    }
}

impl Layout {
    /// The CDR message whose numbers are zero and whose lists and texts are empty.
    pub fn blank(&self) -> Vec<u8> {
        // In ROS 1 that is nothing but zeros.
        self.rewrite(&vec![0; LARGEST_BLANK], &mut Vec::new()).into()
    }

    fn rewrite<'b>(&self, message: &[u8], buffer: &'b mut Vec<u8>) -> &'b [u8] {
        let most = 2 * message.len() + SLACK;
        let mut rewrite =
            Rewrite { layout: self, rest: message, writer: Writer::new(buffer), most };
        if rewrite.item(Item::Nested(0), 0).is_none() {
            buffer.clear();
        }
        buffer
    }
}

/// One message on its way. Both forms are little-endian, so numbers are only moved.
struct Rewrite<'a> {
    layout: &'a Layout,
    rest: &'a [u8],
    writer: Writer<'a>,
    most: usize,
}

impl Rewrite<'_> {
    fn item(&mut self, item: Item, depth: usize) -> Option<()> {
        match item {
            Item::Number(_, size) => self.numbers(size, 1)?,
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
                fields.iter().try_for_each(|field| self.field(field, depth + 1))?;
            }
        }
        (self.writer.size() <= self.most).then_some(())
    }

    fn field(&mut self, &Member { item, count, .. }: &Member, depth: usize) -> Option<()> {
        let count = match count {
            Count::One => 1,
            Count::Fixed(count) => count,
            Count::Given => self.count().inspect(|&count| _ = self.writer.count(count))?,
        };
        match item {
            Item::Number(_, size) if count > 0 => self.numbers(size, count),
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
