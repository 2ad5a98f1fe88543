//! What every storage is reduced to: channels, and blocks of messages that are read whole.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use safety_base::Stamp;
use safety_wire::{Cloud, Message, Ros1Layout, Transforms, short_type_name};
use serde::Deserialize;

use crate::unpack::Packing;

/// The most bytes that a message or a chunk may take, packed or unpacked. An 8K colour image fits.
pub const LARGEST_BLOCK: usize = 256 << 20;
/// Messages that the file does not group itself are grouped into blocks of this many bytes.
const USUAL_BLOCK: u64 = 1 << 20;
/// The encodings of messages.
const CDR: &str = "cdr";
pub(crate) const ROS1: &str = "ros1";

/// What a file holds.
#[derive(Debug, Default)]
pub(crate) struct Index {
    pub channels: BTreeMap<i64, Channel>,
    pub layouts: BTreeMap<i64, Ros1Layout>,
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
    /// Bytes of the file, or row ids.
    pub place: Range<u64>,
    /// How those bytes are packed, if they are a chunk's.
    pub packing: Option<Packing>,
    pub first: Stamp,
    pub last: Stamp,
    /// How many messages it has on each channel, by id. There may be millions of these lists.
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
    /// Adds a channel, unless it is known. `definition` is needed only for ROS 1.
    pub fn declare(&mut self, id: i64, mut channel: Channel, definition: &[u8]) {
        if self.channels.contains_key(&id) {
            return;
        }
        let recorded = channel.type_name.clone();
        // ROS 1 and the first releases of ROS 2 leave out the `msg`.
        if let [package, name] = short_type_name(&recorded).split('/').collect::<Vec<_>>()[..]
            && [CDR, ROS1].contains(&&*channel.encoding)
        {
            channel.type_name = match (package, name) {
                ("tf", "tfMessage") => Transforms::TYPE.into(),
                ("livox_ros_driver" | "livox_interfaces", "CustomMsg") => Cloud::LIVOX.into(),
                _ => format!("{package}/msg/{name}"),
            };
        }
        if channel.encoding == ROS1 {
            let own = Ros1Layout::parse(&recorded, &String::from_utf8_lossy(definition));
            let standard = || Ros1Layout::standard(&channel.type_name);
            // A microcontroller's publisher sends no definition.
            let is_given = !definition.trim_ascii().is_empty() || recorded == "std_msgs/Empty";
            if let Some(layout) = own.filter(|_| is_given).or_else(standard) {
                self.layouts.insert(id, layout);
                channel.encoding = CDR.into();
            }
        }
        self.channels.insert(id, channel);
    }

    /// Adds a message that stands alone in its file to the last block, or starts a block.
    pub fn add_loose(&mut self, place: Range<u64>, channel: i64, time: Stamp, size: u64) {
        let follows = |block: &Block| {
            block.place.end == place.start && block.growing.is_some_and(|size| size < USUAL_BLOCK)
        };
        if !self.blocks.last().is_some_and(follows) {
            self.blocks.push(Block::new(place.clone(), None));
        }
        if let Some(block) = self.blocks.last_mut() {
            block.place.end = place.end;
            // Empty messages take memory too.
            *block.growing.get_or_insert(0) += size + size_of::<Entry>() as u64;
            block.add(channel, time);
        }
    }
}

impl Block {
    pub fn new(place: Range<u64>, packing: Option<Packing>) -> Self {
        let (first, last) = (Stamp(i64::MAX), Stamp(i64::MIN));
        Self { place, packing, first, last, counts: Vec::new(), growing: None }
    }

    /// Counts one message.
    pub fn add(&mut self, channel: i64, time: Stamp) {
        (self.first, self.last) = (self.first.min(time), self.last.max(time));
        self.count(channel, 1);
    }

    pub fn count(&mut self, channel: i64, count: u64) {
        match self.counts.binary_search_by_key(&channel, |&(id, _)| id) {
            Ok(known) => self.counts[known].1 += count,
            Err(place) => self.counts.insert(place, (channel, count)),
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
