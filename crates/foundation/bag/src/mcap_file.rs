//! MCAP storage. The `mcap` crate's readers copy each message and take only whole chunks.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use mcap::records::{Record, op};
use safety_base::Stamp;

use crate::block::{Block, Channel, Entry, Index};
use crate::records::{Cursor, Format, cut_short, malformed, take, take_place};
use crate::unpack::{Compression, Packing};

/// A record starts with its opcode and its length.
const PREFIX: usize = 9;
/// A message's channel, sequence number, log time and publish time.
const MESSAGE_HEADER: usize = 22;
/// A message index's channel and length, and then the size of each entry.
const INDEX_HEADER: u64 = 6;
const INDEX_ENTRY: u64 = 16;
/// Far longer than the name of any compression.
const LONGEST_NAME: u32 = 64;

#[derive(Default)]
pub(crate) struct Mcap {
    /// Each schema's name and definition.
    schemas: BTreeMap<u16, (String, Vec<u8>)>,
}

impl Format for Mcap {
    const MAGIC: &[u8] = mcap::MAGIC;

    fn visit(&mut self, file: &mut Cursor, index: &mut Index) -> io::Result<bool> {
        let start = file.at;
        let [opcode, length @ ..] = file.array::<PREFIX>()?;
        let length = u64::from_le_bytes(length);
        let end = file.at.saturating_add(length);
        match (opcode, index.blocks.last_mut()) {
            (op::CHUNK, _) => index.blocks.extend(chunk(file, end)?),
            // A file system may fill what was never flushed with zeros.
            _ if opcode == 0 || end > file.size => return Err(cut_short()),
            (op::FOOTER, _) => return Ok(false),
            (op::MESSAGE, _) if length >= MESSAGE_HEADER as u64 => {
                let (channel, time) = message_header(file.array()?);
                index.add_loose(start..end, channel, time, length);
            }
            (op::MESSAGE, _) => return Err(malformed()),
            (op::MESSAGE_INDEX, Some(chunk)) if length > INDEX_HEADER => {
                let channel = u16::from_le_bytes(file.array()?);
                chunk.count(channel.into(), (length - INDEX_HEADER) / INDEX_ENTRY);
            }
            (op::SCHEMA | op::CHANNEL, _) => {
                self.declare(opcode, &file.bytes(length)?, index).ok_or_else(malformed)?;
            }
            _ => {}
        }
        file.skip_to(end).map(|()| true)
    }

    fn list(bytes: &[u8], entries: &mut Vec<Entry>) -> usize {
        records(bytes).fold(0, |_, (opcode, body)| {
            if let (op::MESSAGE, Some(header)) = (opcode, bytes[body.clone()].first_chunk()) {
                let (channel, time) = message_header(*header);
                entries.push(Entry { channel, time, bytes: body.start + MESSAGE_HEADER..body.end });
            }
            body.end
        })
    }

    fn declare_all(&mut self, bytes: &[u8], index: &mut Index) {
        for (opcode, body) in records(bytes) {
            if matches!(opcode, op::SCHEMA | op::CHANNEL) {
                // The messages of a malformed channel are reported as having no topic.
                self.declare(opcode, &bytes[body], index);
            }
        }
    }
}

impl Mcap {
    fn declare(&mut self, opcode: u8, body: &[u8], index: &mut Index) -> Option<()> {
        match mcap::parse_record(opcode, body).ok()? {
            Record::Schema { header, data } => {
                self.schemas.insert(header.id, (header.name, data.into()));
            }
            // A summary may repeat the channels without their schemas, which are then in a chunk.
            Record::Channel(channel) => {
                let none = (channel.schema_id == 0).then(Default::default);
                if let Some((type_name, definition)) =
                    self.schemas.get(&channel.schema_id).or(none.as_ref())
                {
                    let (name, encoding) = (channel.topic, channel.message_encoding);
                    let declared = Channel { name, type_name: type_name.clone(), encoding };
                    index.declare(channel.id.into(), declared, definition);
                }
            }
            _ => {}
        }
        Some(())
    }
}

/// Reads the header of a chunk that ends at `end`. A chunk without records is `None`.
fn chunk(file: &mut Cursor, end: u64) -> io::Result<Option<Block>> {
    let (first, last) = (time(file.array()?), time(file.array()?));
    let (size, crc) = (u64::from_le_bytes(file.array()?), u32::from_le_bytes(file.array()?));
    let name_length = u32::from_le_bytes(file.array()?).min(LONGEST_NAME);
    let compression = Compression::named(&file.bytes(name_length.into())?);
    let length = u64::from_le_bytes(file.array()?);
    let end = file.at.saturating_add(length).min(end).max(file.at);
    let mut block = file.chunk(end, Packing { compression, size: Some(size), crc });
    (block.first, block.last) = (first, last);
    Ok((length > 0 || size > 0).then_some(block))
}

/// The opcode and the body's place of each whole record.
fn records(bytes: &[u8]) -> impl Iterator<Item = (u8, Range<usize>)> {
    let mut rest = bytes;
    std::iter::from_fn(move || {
        let [opcode, length @ ..] = take::<PREFIX>(&mut rest)?;
        Some((opcode, take_place(bytes, &mut rest, u64::from_le_bytes(length))?))
    })
}

fn message_header(header: [u8; MESSAGE_HEADER]) -> (i64, Stamp) {
    let log_time = std::array::from_fn(|byte| header[6 + byte]);
    (u16::from_le_bytes([header[0], header[1]]).into(), time(log_time))
}

fn time(bytes: [u8; 8]) -> Stamp {
    Stamp(u64::from_le_bytes(bytes).try_into().unwrap_or(i64::MAX))
}
