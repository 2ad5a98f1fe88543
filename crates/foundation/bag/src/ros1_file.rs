//! ROS 1 storage, version 2.0. A record is a header of named fields and then data, each after its
//! length.

use std::io;
use std::ops::Range;

use safety_base::Stamp;

use crate::block::{Channel, Entry, Index, ROS1};
use crate::records::{Cursor, Format, cut_short, malformed, take, take_place};
use crate::unpack::{Compression, Packing};

const MESSAGE: u8 = 2;
const BAG_HEADER: u8 = 3;
const MESSAGE_INDEX: u8 = 4;
const CHUNK: u8 = 5;
const CHUNK_INFO: u8 = 6;
const CONNECTION: u8 = 7;
/// A message's time and its offset in the chunk.
const INDEX_ENTRY: usize = 12;

#[derive(Default)]
pub(crate) struct Ros1 {
    /// How many chunks the summary has yet to list. A bag that was never closed has no summary.
    unlisted: Option<u32>,
}

/// Fields of the form `name=bytes`, each after its length.
#[derive(Clone, Copy)]
struct Fields<'a>(&'a [u8]);

impl Format for Ros1 {
    const MAGIC: &[u8] = b"#ROSBAG V2.0\n";

    fn visit(&mut self, file: &mut Cursor, index: &mut Index) -> io::Result<bool> {
        let start = file.at;
        let length = u32::from_le_bytes(file.array()?);
        // A file system may fill what was never flushed with zeros.
        if length == 0 {
            return Err(cut_short());
        }
        let header = &file.bytes(length.into())?;
        let (header, length) = (Fields(header), u64::from(u32::from_le_bytes(file.array()?)));
        let mut end = file.at + length;
        match (header.op().ok_or_else(malformed)?, index.blocks.last_mut()) {
            (BAG_HEADER, _) if header.get("encryptor").is_some() => {
                let cause = "it is encrypted; run `rosbag decrypt` on it";
                return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
            }
            (BAG_HEADER, _) => {
                let is_closed = header.array("index_pos").is_some_and(|place| place != [0; 8]);
                self.unlisted = header.number("chunk_count").filter(|_| is_closed);
            }
            (CHUNK, _) => {
                // The recorder fills in the sizes when a chunk is full.
                if length == 0 && self.unlisted.is_none() {
                    end = u64::MAX;
                }
                let compression = Compression::named(header.get("compression").unwrap_or(b"?"));
                let size = header.number("size").ok_or_else(malformed)?;
                let packing = Packing { compression, size: Some(size.into()), crc: 0 };
                index.blocks.push(file.chunk(end, packing));
            }
            _ if end > file.size => return Err(cut_short()),
            (MESSAGE_INDEX, Some(chunk)) => {
                let channel = header.number("conn").ok_or_else(malformed)?.into();
                for entry in file.bytes(length)?.as_chunks::<INDEX_ENTRY>().0 {
                    chunk.add(channel, time(entry).ok_or_else(malformed)?);
                }
            }
            (MESSAGE, _) => {
                let (channel, time) = header.message().ok_or_else(malformed)?;
                index.add_loose(start..end, channel, time, length);
            }
            (CONNECTION, _) => {
                declare(header, Fields(&file.bytes(length)?), index).ok_or_else(malformed)?;
            }
            (CHUNK_INFO, _) => self.unlisted = self.unlisted.map(|count| count.saturating_sub(1)),
            _ => {}
        }
        file.skip_to(end)?;
        Ok(end < file.size || self.unlisted != Some(0))
    }

    fn list(bytes: &[u8], entries: &mut Vec<Entry>) -> usize {
        records(bytes).fold(0, |_, (op, header, data)| {
            if let (MESSAGE, Some((channel, time))) = (op, header.message()) {
                entries.push(Entry { channel, time, bytes: data.clone() });
            }
            data.end
        })
    }

    fn declare_all(&mut self, bytes: &[u8], index: &mut Index) {
        for (_, header, data) in records(bytes).filter(|record| record.0 == CONNECTION) {
            // The messages of a malformed connection are reported as having no topic.
            declare(header, Fields(&bytes[data]), index);
        }
    }
}

fn declare(header: Fields, data: Fields, index: &mut Index) -> Option<()> {
    let text = |bytes| String::from_utf8_lossy(bytes).into();
    let (name, type_name) = (text(header.get("topic")?), text(data.get("type")?));
    let channel = Channel { name, type_name, encoding: ROS1.into() };
    let definition = data.get("message_definition").unwrap_or_default();
    index.declare(header.number("conn")?.into(), channel, definition);
    Some(())
}

/// The kind, the header and the data's place of each whole record.
fn records(bytes: &[u8]) -> impl Iterator<Item = (u8, Fields<'_>, Range<usize>)> {
    let mut rest = bytes;
    std::iter::from_fn(move || {
        let header = Fields(sized(&mut rest)?);
        let length = u32::from_le_bytes(take(&mut rest)?);
        Some((header.op()?, header, take_place(bytes, &mut rest, length.into())?))
    })
}

impl<'a> Fields<'a> {
    fn get(self, name: &str) -> Option<&'a [u8]> {
        let mut rest = self.0;
        std::iter::from_fn(|| sized(&mut rest))
            .find_map(|field| field.strip_prefix(name.as_bytes())?.strip_prefix(b"="))
    }

    fn array<const N: usize>(self, name: &str) -> Option<[u8; N]> {
        self.get(name)?.try_into().ok()
    }

    fn number(self, name: &str) -> Option<u32> {
        self.array(name).map(u32::from_le_bytes)
    }

    fn op(self) -> Option<u8> {
        self.array("op").map(u8::from_le_bytes)
    }

    /// A message's channel and log time.
    fn message(self) -> Option<(i64, Stamp)> {
        Some((self.number("conn")?.into(), time(self.get("time")?)?))
    }
}

fn sized<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(take(bytes)?);
    bytes.split_off(..length as usize)
}

fn time(mut bytes: &[u8]) -> Option<Stamp> {
    let mut part = || take(&mut bytes).map(u32::from_le_bytes).map(i64::from);
    Some(Stamp(part()? * 1_000_000_000 + part()?))
}
