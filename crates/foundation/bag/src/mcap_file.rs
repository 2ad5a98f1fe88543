//! MCAP storage. The records are walked from the front, since the summary at the end is the first
//! thing that a power cut loses.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use mcap::records::{Record, op};
use safety_base::Stamp;

use crate::block::{Block, Channel, Contents, Entry, Index, bounded, unpack};

/// A record starts with its opcode and its length.
const PREFIX: usize = 9;
/// A message's channel, sequence number, log time and publish time.
const MESSAGE_HEADER: usize = 22;
/// A message index's channel and length, and then the size of each entry.
const INDEX_HEADER: u64 = 6;
const INDEX_ENTRY: u64 = 16;

#[derive(Default)]
struct Walk {
    index: Index,
    schemas: BTreeMap<u16, String>,
    packed: Vec<u8>,
}

pub(crate) fn index(path: &Path) -> io::Result<Index> {
    let mut walk = Walk::default();
    let mut at = mcap::MAGIC.len() as u64;
    if let Err(cause) = walk.records(File::open(path)?, &mut at) {
        walk.index.damage.push(match cause.kind() {
            io::ErrorKind::UnexpectedEof => format!("cut short in the record at byte {at}"),
            _ => format!("unreadable from the record at byte {at}: {cause}"),
        });
        // Some of the last chunk's message indexes may be lost.
        if let Some(last) = walk.index.blocks.last_mut() {
            last.counts.clear();
        }
    }
    let mut contents = Contents::default();
    let mut blocks = std::mem::take(&mut walk.index.blocks);
    for block in &mut blocks {
        let known = |(channel, _): &_| walk.index.channels.contains_key(channel);
        if block.counts.is_empty() || !block.counts.iter().all(known) {
            *block = Block::new(block.place.clone());
            if let Err(cause) = walk.look_inside(path, block, &mut contents) {
                walk.index.damage.push(cause.to_string());
            }
        }
    }
    Ok(Index { blocks, ..walk.index })
}

pub(crate) fn load(
    path: &Path,
    block: &Block,
    packed: &mut Vec<u8>,
    contents: &mut Contents,
) -> io::Result<()> {
    contents.entries.clear();
    read_records(path, &block.place, packed, &mut contents.bytes).map_err(|cause| {
        io::Error::other(format!("the messages at byte {} are lost: {cause}", block.place.start))
    })?;
    for (_, body) in records(&contents.bytes).filter(|(opcode, _)| *opcode == op::MESSAGE) {
        if let Some((channel, time)) = message_header(&contents.bytes[body.clone()]) {
            let bytes = body.start + MESSAGE_HEADER..body.end;
            contents.entries.push(Entry { channel, time, bytes });
        }
    }
    Ok(())
}

impl Walk {
    /// Visits the records outside chunks, up to the footer. `at` is left at the last one tried.
    fn records(&mut self, file: File, at: &mut u64) -> io::Result<()> {
        let size = file.metadata()?.len();
        let mut file = BufReader::new(file);
        file.seek(SeekFrom::Start(*at))?;
        let mut body = Vec::new();
        loop {
            let mut prefix = [0; PREFIX];
            file.read_exact(&mut prefix)?;
            let [opcode, length @ ..] = prefix;
            let length = u64::from_le_bytes(length);
            let end = (*at + PREFIX as u64).saturating_add(length);
            if opcode == op::CHUNK {
                self.index.blocks.push(Block::new(*at..end.min(size)));
            }
            // A file system may fill what was never flushed with zeros.
            if end > size || opcode == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let needed = match opcode {
                op::FOOTER => return Ok(()),
                op::SCHEMA | op::CHANNEL => length,
                _ => length.min(MESSAGE_HEADER as u64),
            };
            body.resize(bounded(needed)?, 0);
            file.read_exact(&mut body)?;
            self.visit(opcode, &body, *at..end).ok_or(io::Error::other("it is malformed"))?;
            file.seek_relative((length - needed) as i64)?;
            *at = end;
        }
    }

    fn visit(&mut self, opcode: u8, mut body: &[u8], place: Range<u64>) -> Option<()> {
        let length = place.end - place.start - PREFIX as u64;
        match (opcode, self.index.blocks.last_mut()) {
            (op::MESSAGE, _) => {
                let (channel, time) = message_header(body)?;
                self.index.add_loose(place, channel, time, length);
            }
            (op::CHUNK, Some(chunk)) => {
                (chunk.first, chunk.last) = (time(&mut body)?, time(&mut body)?);
            }
            (op::MESSAGE_INDEX, Some(chunk)) if length > INDEX_HEADER => {
                let channel = u16::from_le_bytes(take(&mut body)?);
                chunk.counts.push((channel.into(), (length - INDEX_HEADER) / INDEX_ENTRY));
            }
            (op::SCHEMA | op::CHANNEL, _) => self.declare(opcode, body)?,
            _ => {}
        }
        Some(())
    }

    /// Learns a block's channels and counts from its own records.
    fn look_inside(
        &mut self,
        path: &Path,
        block: &mut Block,
        contents: &mut Contents,
    ) -> io::Result<()> {
        load(path, block, &mut self.packed, contents)?;
        contents.entries.iter().for_each(|entry| block.count(entry.channel, entry.time));
        for (opcode, body) in records(&contents.bytes) {
            if matches!(opcode, op::SCHEMA | op::CHANNEL) {
                // The messages of a malformed channel are reported as having no topic.
                self.declare(opcode, &contents.bytes[body]);
            }
        }
        Ok(())
    }

    fn declare(&mut self, opcode: u8, body: &[u8]) -> Option<()> {
        match mcap::parse_record(opcode, body).ok()? {
            Record::Schema { header, .. } => _ = self.schemas.insert(header.id, header.name),
            // A summary may repeat the channels without their schemas, which are then in a chunk.
            Record::Channel(channel) => {
                let no_schema = (channel.schema_id == 0).then(String::new);
                if let Some(type_name) = self.schemas.get(&channel.schema_id).cloned().or(no_schema)
                {
                    let (name, encoding) = (channel.topic, channel.message_encoding);
                    let declared = Channel { name, type_name, encoding };
                    self.index.channels.insert(channel.id.into(), declared);
                }
            }
            _ => {}
        }
        Some(())
    }
}

/// Leaves plain records in `bytes`: those at `place`, or those in the chunk there.
fn read_records(
    path: &Path,
    place: &Range<u64>,
    packed: &mut Vec<u8>,
    bytes: &mut Vec<u8>,
) -> io::Result<()> {
    let size = bounded(place.end - place.start)?;
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(place.start))?;
    packed.clear();
    packed.reserve(size);
    file.take(size as u64).read_to_end(packed)?;
    if packed.first() != Some(&op::CHUNK) {
        std::mem::swap(bytes, packed);
        return Ok(());
    }
    let chunk = Chunk::parse(packed).ok_or(io::Error::other("the chunk's header is malformed"))?;
    let unpacked = match chunk.compression {
        b"" => unpack(chunk.data, bytes),
        b"lz4" => unpack(lz4::Decoder::new(chunk.data)?, bytes),
        b"zstd" if chunk.is_whole => {
            bytes.clear();
            bytes.reserve(bounded(chunk.size)?);
            zstd::bulk::Decompressor::new()?.decompress_to_buffer(chunk.data, bytes).map(drop)
        }
        b"zstd" => unpack(zstd::Decoder::with_buffer(chunk.data)?, bytes),
        other => {
            let name = String::from_utf8_lossy(other);
            return Err(io::Error::other(format!("compression {name:?} is not zstd or lz4")));
        }
    };
    // Of a chunk that is cut short, the records before the cut are kept.
    if chunk.is_whole {
        unpacked?;
        if chunk.crc != 0 && chunk.crc != crc32fast::hash(bytes) {
            return Err(io::Error::other("the chunk's checksum is wrong"));
        }
        if records(bytes).last().map_or(0, |(_, body)| body.end) as u64 != chunk.size {
            return Err(io::Error::other("the chunk's records do not add up to its size"));
        }
    }
    Ok(())
}

/// A chunk record. The `mcap` crate parses only whole ones.
struct Chunk<'a> {
    size: u64,
    crc: u32,
    compression: &'a [u8],
    data: &'a [u8],
    is_whole: bool,
}

impl<'a> Chunk<'a> {
    fn parse(mut record: &'a [u8]) -> Option<Self> {
        let rest = &mut record;
        let _prefix_and_times = take::<{ PREFIX + 16 }>(rest)?;
        let (size, crc) = (u64::from_le_bytes(take(rest)?), u32::from_le_bytes(take(rest)?));
        let name_length = u32::from_le_bytes(take(rest)?) as usize;
        let compression = rest.split_off(..name_length)?;
        let length = usize::try_from(u64::from_le_bytes(take(rest)?)).ok();
        let whole = length.and_then(|length| record.get(..length));
        Some(Self {
            size,
            crc,
            compression,
            data: whole.unwrap_or(record),
            is_whole: whole.is_some(),
        })
    }
}

/// The opcode and the body's place of each whole record.
fn records(bytes: &[u8]) -> impl Iterator<Item = (u8, Range<usize>)> {
    let mut rest = bytes;
    std::iter::from_fn(move || {
        let [opcode, length @ ..] = take::<PREFIX>(&mut rest)?;
        let start = bytes.len() - rest.len();
        let body = rest.split_off(..usize::try_from(u64::from_le_bytes(length)).ok()?)?;
        Some((opcode, start..start + body.len()))
    })
}

fn message_header(body: &[u8]) -> Option<(i64, Stamp)> {
    let header = &mut body.get(..MESSAGE_HEADER)?;
    let (channel, _sequence) = (u16::from_le_bytes(take(header)?), take::<4>(header)?);
    Some((channel.into(), time(header)?))
}

fn time(bytes: &mut &[u8]) -> Option<Stamp> {
    Some(Stamp(u64::from_le_bytes(take(bytes)?).try_into().unwrap_or(i64::MAX)))
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
