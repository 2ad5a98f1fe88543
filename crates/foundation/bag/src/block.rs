//! What both storages are reduced to: channels, and blocks of messages that are read whole.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use safety_base::Stamp;
use serde::Deserialize;

/// The most bytes that a message or a chunk may take, packed or unpacked. An 8K colour image fits.
pub const LARGEST_BLOCK: usize = 256 << 20;
/// Messages that the file does not group itself are grouped into blocks of this many bytes.
const USUAL_BLOCK: u64 = 1 << 20;
/// No CDR message starts like this.
pub(crate) const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// What a file holds.
#[derive(Debug, Default)]
pub(crate) struct Index {
    pub channels: BTreeMap<i64, Channel>,
    pub blocks: Vec<Block>,
    pub damage: Vec<String>,
}

/// A topic as a file or `metadata.yaml` declares it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) struct Channel {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(rename = "serialization_format")]
    pub encoding: String,
}

/// Messages that lie together in a file.
#[derive(Debug)]
pub(crate) struct Block {
    /// Bytes of an MCAP file, or row ids.
    pub place: Range<u64>,
    pub first: Stamp,
    pub last: Stamp,
    /// How many messages it has on each channel. There may be millions of these lists.
    pub counts: Vec<(i64, u64)>,
    /// The size of a block that is still growing.
    growing: Option<u64>,
}

/// A block's messages in memory.
#[derive(Debug, Default)]
pub(crate) struct Contents {
    pub bytes: Vec<u8>,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub channel: i64,
    pub time: Stamp,
    pub bytes: Range<usize>,
}

impl Index {
    /// Adds a message that stands alone in its file to the last block, or starts a block.
    pub fn add_loose(&mut self, place: Range<u64>, channel: i64, time: Stamp, size: u64) {
        let follows = |block: &Block| {
            block.place.end == place.start && block.growing.is_some_and(|size| size < USUAL_BLOCK)
        };
        if !self.blocks.last().is_some_and(follows) {
            self.blocks.push(Block::new(place.clone()));
        }
        if let Some(block) = self.blocks.last_mut() {
            block.place.end = place.end;
            // Empty messages take memory too.
            *block.growing.get_or_insert(0) += size + size_of::<Entry>() as u64;
            block.count(channel, time);
        }
    }
}

impl Block {
    pub fn new(place: Range<u64>) -> Self {
        let (first, last) = (Stamp(i64::MAX), Stamp(i64::MIN));
        Self { place, first, last, counts: Vec::new(), growing: None }
    }

    pub fn count(&mut self, channel: i64, time: Stamp) {
        (self.first, self.last) = (self.first.min(time), self.last.max(time));
        match self.counts.iter_mut().find(|(id, _)| *id == channel) {
            Some((_, count)) => *count += 1,
            None => self.counts.push((channel, 1)),
        }
    }
}

impl Contents {
    pub fn memory(&self) -> usize {
        self.bytes.capacity() + self.entries.capacity() * size_of::<Entry>()
    }
}

/// A size from a file, if that much may be held in memory.
pub(crate) fn bounded(size: u64) -> io::Result<usize> {
    usize::try_from(size).ok().filter(|&size| size <= LARGEST_BLOCK).ok_or_else(|| {
        io::Error::other(format!("it takes {size} bytes, and the limit is {LARGEST_BLOCK}"))
    })
}

/// Replaces `into` with what `reader` unpacks to. After an error it keeps what came before.
pub(crate) fn unpack(reader: impl io::Read, into: &mut Vec<u8>) -> io::Result<()> {
    into.clear();
    let size = io::Read::read_to_end(&mut reader.take(LARGEST_BLOCK as u64), into)?;
    if size == LARGEST_BLOCK {
        into.clear();
        return Err(io::Error::other(format!("it unpacks to over {LARGEST_BLOCK} bytes")));
    }
    Ok(())
}
