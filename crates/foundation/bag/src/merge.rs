//! Merges a bag's blocks into one stream in the order of log time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::io;

use safety_base::Stamp;

use crate::Bag;
use crate::block::{Contents, Entry};
use crate::damage::Damage;
use crate::unpack::{IN_MEMORY, Unpacker, ZSTD_MAGIC};

/// Blocks overlap in time, so a few are held at once. In a bag that was written a topic at a time,
/// many may overlap; past this many bytes, only their next messages are kept, and they are read again.
const MOST_HELD: usize = 64 << 20;
/// So many blocks are held whatever their size, since reading one for each message is too slow.
const ALWAYS_HELD: usize = 4;

/// One message, lent until the next is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recorded<'a> {
    /// Its topic's index in [`Bag::topics`].
    pub topic: usize,
    /// When the recorder received it.
    pub time: Stamp,
    /// The serialised message.
    pub bytes: &'a [u8],
}

/// A pass over a bag's messages.
pub struct Messages<'a> {
    bag: &'a Bag,
    wanted: Vec<bool>,
    turns: BinaryHeap<Reverse<Turn>>,
    held: BTreeMap<usize, Held>,
    /// The memory that those take.
    held_bytes: usize,
    /// The block that was finished last. It lends its last message, and then its buffers.
    spare: Contents,
    unpacker: Unpacker,
    /// Room for a message that had to be unpacked or rewritten.
    message: Vec<u8>,
    /// The bytes of all messages that were compressed one by one, before and after.
    growth: (u64, u64),
    damage: Damage,
}

/// A block's next message, which is at `time` or, until the block has been read, later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    time: Stamp,
    block: usize,
    /// How many of its messages have been given.
    given: usize,
}

/// A block's wanted messages in the order of time, or a run of them.
#[derive(Default)]
struct Held {
    contents: Contents,
    /// The next of those entries.
    next: usize,
    /// Whether the block has more after them.
    has_more: bool,
}

impl<'a> Messages<'a> {
    pub(crate) fn new(bag: &'a Bag, wanted: Vec<bool>) -> Self {
        let turns = bag.blocks.iter().enumerate();
        let turns = turns.map(|(block, (_, b))| Reverse(Turn { time: b.first, block, given: 0 }));
        Self {
            bag,
            wanted,
            turns: turns.collect(),
            held: BTreeMap::new(),
            held_bytes: 0,
            spare: Contents::default(),
            unpacker: Unpacker::default(),
            message: Vec::new(),
            growth: (0, 0),
            damage: bag.damage.clone(),
        }
    }

    /// The next message. What cannot be read is noted in [`Self::damage`]: a block is then passed
    /// over, and a single message has no bytes.
    pub fn next_message(&mut self) -> Option<Recorded<'_>> {
        let (block, entry) = self.next_entry()?;
        let contents = self.held.get(&block).map_or(&self.spare, |held| &held.contents);
        let entry = &contents.entries[entry];
        let split = &self.bag.splits[self.bag.blocks[block].0];
        let mut bytes = &contents.bytes[entry.bytes.clone()];
        if let Some(layout) = split.layouts.get(&entry.channel) {
            bytes = layout.to_cdr(bytes, &mut self.message);
        } else if bytes.starts_with(&ZSTD_MAGIC) {
            // rosbag2 can compress each message.
            let (packed, unpacked) = &mut self.growth;
            let outcome = IN_MEMORY.check(*packed, *unpacked).and_then(|()| {
                let outcome = self.unpacker.message(bytes, &mut self.message);
                *packed += bytes.len() as u64;
                *unpacked += self.message.len() as u64;
                outcome
            });
            if let Err(cause) = outcome {
                self.damage.note(&split.path, format_args!("a message is lost: {cause}"));
                self.message.clear();
            }
            bytes = &self.message;
        }
        Some(Recorded { topic: split.topics[&entry.channel], time: entry.time, bytes })
    }

    /// The share of the bag that this pass has left behind, from 0 to 1.
    pub fn progress(&self) -> f64 {
        1.0 - self.turns.len() as f64 / self.bag.blocks.len().max(1) as f64
    }

    /// What is missing from the bag, and what this pass could not read. A complete bag has none.
    pub fn damage(&self) -> &[String] {
        &self.damage.0
    }

    /// The next message's block, and its place among that block's entries.
    fn next_entry(&mut self) -> Option<(usize, usize)> {
        loop {
            let Reverse(turn) = self.turns.pop()?;
            if !self.held.contains_key(&turn.block) {
                self.load(turn);
            }
            let Some(held) = self.held.get_mut(&turn.block) else { continue };
            let (entries, entry) = (&held.contents.entries, held.next);
            let is_due = entries.get(entry).is_some_and(|entry| entry.time <= turn.time);
            held.next += usize::from(is_due);
            let next = entries.get(held.next).map(|entry| entry.time);
            if let Some(time) = next.or(held.has_more.then_some(turn.time)) {
                let given = turn.given + usize::from(is_due);
                self.turns.push(Reverse(Turn { time, given, ..turn }));
            }
            if next.is_none() {
                self.spare = self.held.remove(&turn.block).unwrap_or_default().contents;
                self.held_bytes -= self.spare.memory();
            }
            if is_due {
                return Some((turn.block, entry));
            }
        }
    }

    /// Reads a block unless it has nothing that is wanted.
    fn load(&mut self, turn: Turn) {
        let (split, block) = &self.bag.blocks[turn.block];
        let split = &self.bag.splits[*split];
        let is_wanted = |id: &i64| split.topics.get(id).is_some_and(|&topic| self.wanted[topic]);
        let channels: Vec<_> = block.counts.iter().map(|&(id, _)| id).filter(is_wanted).collect();
        if channels.is_empty() {
            return;
        }
        let mut contents = std::mem::take(&mut self.spare);
        contents.entries.clear();
        let loaded = self.bag.sources.with(&split.path, |source| {
            source.load(block, &channels, &mut self.unpacker, &mut contents)
        });
        contents.entries.retain(|entry| channels.binary_search(&entry.channel).is_ok());
        contents.entries.sort_by_key(|entry| entry.time);
        let listed = block.counts.iter().filter(|(id, _)| is_wanted(id)).map(|&(_, count)| count);
        let (listed, found) = (listed.sum::<u64>(), contents.entries.len() as u64);
        let differs = || io::Error::other(format!("{listed} messages are listed for {found}"));
        if let Some(cause) = loaded.err().or_else(|| (listed != found).then(differs)) {
            self.damage.note(&split.path, cause);
        }
        self.make_room();
        self.held_bytes += contents.memory();
        self.held.insert(turn.block, Held { contents, next: turn.given, has_more: false });
    }

    fn make_room(&mut self) {
        if self.held.len() >= ALWAYS_HELD && self.held_bytes > MOST_HELD {
            let share = MOST_HELD / 2 / self.held.len();
            self.held.values_mut().for_each(|held| held.shrink(share));
            self.held_bytes = self.held.values().map(|held| held.contents.memory()).sum();
        }
    }
}

impl Held {
    /// Keeps as many of the next messages as fit in about `room` bytes.
    fn shrink(&mut self, room: usize) {
        let Contents { bytes, entries } = &self.contents;
        if self.contents.memory() <= room {
            return;
        }
        let (rest, mut kept) = (&entries[self.next..], Contents::default());
        for entry in rest {
            let place = kept.bytes.len()..kept.bytes.len() + entry.bytes.len();
            if place.end + (kept.entries.len() + 1) * size_of::<Entry>() > room {
                break;
            }
            kept.bytes.extend_from_slice(&bytes[entry.bytes.clone()]);
            kept.entries.push(Entry { bytes: place, ..*entry });
        }
        kept.bytes.shrink_to_fit();
        kept.entries.shrink_to_fit();
        let has_more = self.has_more || kept.entries.len() < rest.len();
        *self = Self { contents: kept, next: 0, has_more };
    }
}
