//! Merges a bag's blocks into one stream in the order of log time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::io;

use safety_base::Stamp;

use crate::Bag;
use crate::block::Contents;
use crate::damage::Damage;
use crate::unpack::{IN_MEMORY, Unpacker, ZSTD_MAGIC};

/// Blocks overlap in time, so a few are held at once. With wild log times all of them may overlap;
/// past this many bytes, some are dropped and read again when their turn comes.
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
    held: BTreeMap<usize, Contents>,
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
    entry: usize,
}

impl<'a> Messages<'a> {
    pub(crate) fn new(bag: &'a Bag, wanted: Vec<bool>) -> Self {
        let turns = bag.blocks.iter().enumerate();
        let turns = turns.map(|(block, (_, b))| Reverse(Turn { time: b.first, block, entry: 0 }));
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
        let turn = self.next_turn()?;
        let contents = self.held.get(&turn.block).unwrap_or(&self.spare);
        let entry = &contents.entries[turn.entry];
        let split = &self.bag.splits[self.bag.blocks[turn.block].0];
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

    fn next_turn(&mut self) -> Option<Turn> {
        loop {
            let Reverse(turn) = self.turns.pop()?;
            if !self.held.contains_key(&turn.block) && !self.load(turn.block) {
                continue;
            }
            let entries = &self.held[&turn.block].entries;
            let is_due = entries.get(turn.entry).is_some_and(|entry| entry.time <= turn.time);
            let next = turn.entry + usize::from(is_due);
            match entries.get(next) {
                Some(entry) => {
                    self.turns.push(Reverse(Turn { time: entry.time, entry: next, ..turn }));
                }
                None => self.spare = self.release(turn.block),
            }
            if is_due {
                return Some(turn);
            }
        }
    }

    /// Reads a block unless it has nothing that is wanted.
    fn load(&mut self, index: usize) -> bool {
        let (split, block) = &self.bag.blocks[index];
        let split = &self.bag.splits[*split];
        let is_wanted = |id: &i64| split.topics.get(id).is_some_and(|&topic| self.wanted[topic]);
        let channels: Vec<_> = block.counts.iter().map(|&(id, _)| id).filter(is_wanted).collect();
        if channels.is_empty() {
            return false;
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
        self.held.insert(index, contents);
        true
    }

    fn release(&mut self, block: usize) -> Contents {
        let contents = self.held.remove(&block).unwrap_or_default();
        self.held_bytes -= contents.memory();
        contents
    }

    fn make_room(&mut self) {
        while self.held.len() >= ALWAYS_HELD && self.held_bytes > MOST_HELD {
            let held = self.turns.iter().filter(|turn| self.held.contains_key(&turn.0.block));
            let Some(latest) = held.map(|turn| turn.0).max() else { return };
            self.release(latest.block);
        }
    }
}
