//! One number in a message of any type, found by a path such as `twist.linear.x` or `ranges[0]`.

use crate::layout::{Count, DEEPEST, Item, Kind, Layout, Member};
use crate::{Malformed, Reader};

/// Where a number or a `bool` lies in the messages of one type.
#[derive(Clone, Debug)]
pub struct Field {
    layout: Layout,
    /// At each level, a member's place in its type and which of its items is meant.
    path: Vec<(usize, usize)>,
    kind: Kind,
    size: usize,
}

impl Field {
    /// Follows `path` through `layout`, or says where that fails.
    pub fn new(layout: &Layout, path: &str) -> Result<Self, Malformed> {
        let (mut item, mut steps) = (Item::Nested(0), Vec::new());
        let choices = |item| {
            let names: Vec<_> = layout.members(item).iter().map(|it| &*it.name).collect();
            if names.is_empty() { "none".into() } else { names.join(", ") }
        };
        let refuse = |why: String| Err(Malformed::new(why));
        for part in path.split('.').map(str::trim) {
            let (name, index) = part.split_once('[').map_or((part, None), |(a, b)| (a, Some(b)));
            let members = layout.members(item);
            let Some(place) = members.iter().position(|member| member.name == name) else {
                return refuse(format!("there is no field `{name}`; there are {}", choices(item)));
            };
            let index =
                index.map(|it| it.strip_suffix(']').and_then(|it| it.parse::<usize>().ok()));
            let index = match (members[place].count, index) {
                (Count::One, None) => 0,
                (Count::One, _) => return refuse(format!("`{name}` is no list")),
                (Count::Fixed(count), Some(Some(index))) if index >= count => {
                    return refuse(format!("`{name}` has only {count} items"));
                }
                (_, Some(Some(index))) => index,
                _ => return refuse(format!("`{name}` is a list; pick an item, as in `{name}[0]`")),
            };
            steps.push((place, index));
            item = members[place].item;
        }
        match item {
            Item::Number(kind, size) => {
                Ok(Self { layout: layout.clone(), path: steps, kind, size })
            }
            Item::Text => refuse(format!("`{path}` is text, and not a number")),
            _ => refuse(format!("`{path}` is not a number; its fields are {}", choices(item))),
        }
    }

    /// Its value in a CDR message. A `bool` is 0 or 1.
    pub fn read(&self, message: &[u8]) -> Result<f64, Malformed> {
        let mut reader = self.seek(message)?;
        let join = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bytes = reader.numbers(self.size, 1)?.iter();
        let bits = if reader.is_big_endian() { bytes.fold(0, join) } else { bytes.rfold(0, join) };
        let unused = 64 - 8 * self.size;
        Ok(match self.kind {
            Kind::Bool => f64::from(bits != 0),
            Kind::Signed => ((bits << unused) as i64 >> unused) as f64,
            Kind::Unsigned => bits as f64,
            Kind::Float if self.size == 4 => f32::from_bits(bits as u32).into(),
            Kind::Float => f64::from_bits(bits),
        })
    }

    /// Sets it in a little-endian message, such as [`Layout::blank`]. An integer is rounded, and
    /// kept within its range.
    pub fn write(&self, message: &mut [u8], value: f64) -> Result<(), Malformed> {
        let mut reader = self.seek(message)?;
        reader.numbers(self.size, 1)?;
        let (end, unused) = (message.len() - reader.remaining(), 64 - 8 * self.size);
        let bits = match self.kind {
            Kind::Bool => u64::from(value != 0.0),
            Kind::Signed => {
                (value.round() as i64).clamp(i64::MIN >> unused, i64::MAX >> unused) as u64
            }
            Kind::Unsigned => (value.round() as u64).min(u64::MAX >> unused),
            Kind::Float if self.size == 4 => (value as f32).to_bits().into(),
            Kind::Float => value.to_bits(),
        };
        message[end - self.size..end].copy_from_slice(&bits.to_le_bytes()[..self.size]);
        Ok(())
    }

    /// A reader that has passed all that comes before it.
    fn seek<'a>(&self, message: &'a [u8]) -> Result<Reader<'a>, Malformed> {
        let (mut reader, mut item) = (Reader::new(message)?, Item::Nested(0));
        for &(place, index) in &self.path {
            let members = self.layout.members(item);
            self.pass_members(&mut reader, &members[..place], 0)?;
            let member = &members[place];
            let count = count(&mut reader, member)?;
            if index >= count {
                return Err(Malformed::new(format_args!("`{}` has {count} items", member.name)));
            }
            item = member.item;
            self.pass(&mut reader, item, index, 0)?;
        }
        Ok(reader)
    }

    fn pass_members(
        &self,
        reader: &mut Reader,
        all: &[Member],
        depth: usize,
    ) -> Result<(), Malformed> {
        all.iter().try_for_each(|member| {
            count(reader, member).and_then(|count| self.pass(reader, member.item, count, depth))
        })
    }

    /// Every item takes a byte or more, so the work is bounded by the message's size.
    fn pass(
        &self,
        reader: &mut Reader,
        item: Item,
        count: usize,
        depth: usize,
    ) -> Result<(), Malformed> {
        match (item, self.layout.members(item)) {
            _ if count == 0 => Ok(()),
            _ if depth == DEEPEST => Err(Malformed::new("its type holds itself")),
            (Item::Number(_, size), _) => reader.numbers(size, count).map(drop),
            (Item::Text, _) => (0..count).try_for_each(|_| reader.sequence(1).map(drop)),
            // ROS 2 gives a type without fields one byte.
            (_, []) => reader.numbers(1, count).map(drop),
            (_, members) => {
                (0..count).try_for_each(|_| self.pass_members(reader, members, depth + 1))
            }
        }
    }
}

fn count(reader: &mut Reader, member: &Member) -> Result<usize, Malformed> {
    Ok(match member.count {
        Count::One => 1,
        Count::Fixed(count) => count,
        Count::Given => reader.u32()? as usize,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Writer, known_definition};

    const TOOL: &str = "# A tool.\nuint8 UP = 1\nstring NOTE=a b\nstd_msgs/Header header\n\
        string<=8 label \"a=b\"\nfloat64[] none\nint8 tilt -1\nPart[<=3] parts\nstd_msgs/Empty gap\n\
        uint16[2] rpm  # front, rear\nint64 count\nbool on\n";

    fn tool() -> Layout {
        let text_of = |name: &str| match name {
            "farm/Tool" => Some(TOOL.into()),
            "farm/Part" => Some("string name\r\nfloat32 load\r\n".into()),
            "std_msgs/Empty" => Some(String::new()),
            _ => known_definition(name),
        };
        Layout::resolve("farm/msg/Tool", text_of).unwrap()
    }

    #[test]
    fn every_kind_of_field_is_found_and_no_cut_message_gives_a_value() {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes);
        writer.i32(-7).u32(9).str("base").str("hoe").count(0).u8(0xfe).count(2);
        writer.str("a").f32(1.5).str("longer").f32(-2.5).u8(0).u8(0);
        writer.u8(1).u8(0).u8(0xff).u8(0xff).i64(-1 << 40).bool(true);
        let read = |path, bytes: &[u8]| Field::new(&tool(), path).unwrap().read(bytes);
        for (path, value) in [
            ("header.stamp.sec", -7.0),
            ("tilt", -2.0),
            ("parts[1].load", -2.5),
            ("rpm[1]", 65535.0),
            ("count", -(2f64.powi(40))),
            ("on", 1.0),
        ] {
            assert_eq!(read(path, &bytes), Ok(value), "{path}");
        }
        assert_eq!(read("parts[2].load", &bytes).unwrap_err().to_string(), "`parts` has 2 items");
        assert!((0..bytes.len()).all(|end| read("on", &bytes[..end]).is_err()));
        assert_eq!(read("header.stamp.sec", &[0, 0, 0, 0, 0, 0, 1, 2]), Ok(258.0));
    }

    #[test]
    fn what_is_written_is_read_and_integers_saturate() {
        let mut message = tool().blank();
        let fields = [("tilt", -900.0, -128.0), ("rpm[0]", 2.6, 3.0), ("on", 5.0, 1.0)];
        for (path, value, _) in fields {
            Field::new(&tool(), path).unwrap().write(&mut message, value).unwrap();
        }
        for (path, _, value) in fields.into_iter().chain([("count", 0.0, 0.0)]) {
            assert_eq!(Field::new(&tool(), path).unwrap().read(&message), Ok(value));
        }
    }

    #[test]
    fn a_wrong_path_is_explained() {
        for (path, words) in [
            ("parts[0].lod", "there are name, load"),
            ("parts.load", "pick an item"),
            ("rpm[2]", "only 2 items"),
            ("label", "is text"),
            ("header", "stamp, frame_id"),
        ] {
            assert!(Field::new(&tool(), path).unwrap_err().to_string().contains(words), "{path}");
        }
    }
}
