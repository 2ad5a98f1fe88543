//! Merges a bag's blocks into one stream in the order of log time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use safety_base::Stamp;

use crate::Bag;
use crate::bag::damage;
use crate::block::{Contents, ZSTD_MAGIC, unpack};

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
#[derive(Debug)]
pub struct Messages<'a> {
    bag: &'a Bag,
    wanted: Vec<bool>,
    turns: BinaryHeap<Reverse<Turn>>,
    held: BTreeMap<usize, Contents>,
    /// The block that was finished last. It lends its last message, and then its buffers.
    spare: Contents,
    /// Room for a block before it is unpacked, and for a message after.
    packed: Vec<u8>,
    unpacked: Vec<u8>,
    damage: Vec<String>,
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
            spare: Contents::default(),
            packed: Vec::new(),
            unpacked: Vec::new(),
            damage: bag.damage().to_vec(),
        }
    }

    /// The next message. What cannot be read is passed over and noted in [`Self::damage`].
    pub fn next_message(&mut self) -> Option<Recorded<'_>> {
        let turn = self.next_turn()?;
        let contents = self.held.get(&turn.block).unwrap_or(&self.spare);
        let entry = &contents.entries[turn.entry];
        let mut bytes = &contents.bytes[entry.bytes.clone()];
        // rosbag2 can compress each message. One that does not unpack is rejected by its user.
        if bytes.starts_with(&ZSTD_MAGIC)
            && zstd::Decoder::with_buffer(bytes).and_then(|d| unpack(d, &mut self.unpacked)).is_ok()
        {
            bytes = &self.unpacked;
        }
        let split = &self.bag.splits[self.bag.blocks[turn.block].0];
        Some(Recorded { topic: split.topics[&entry.channel], time: entry.time, bytes })
    }

    /// What is missing from the bag, and what this pass could not read. A complete bag has none.
    pub fn damage(&self) -> &[String] {
        &self.damage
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
                None => self.spare = self.held.remove(&turn.block).unwrap_or_default(),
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
        if let Err(cause) = split.load(block, &channels, &mut self.packed, &mut contents) {
            let note = damage(&split.path, cause);
            if !self.damage.contains(&note) {
                self.damage.push(note);
            }
        }
        contents.entries.retain(|entry| channels.contains(&entry.channel));
        contents.entries.sort_by_key(|entry| entry.time);
        self.make_room();
        self.held.insert(index, contents);
        true
    }

    fn make_room(&mut self) {
        while self.held.len() >= ALWAYS_HELD
            && self.held.values().map(Contents::memory).sum::<usize>() > MOST_HELD
        {
            let held = self.turns.iter().filter(|turn| self.held.contains_key(&turn.0.block));
            let Some(latest) = held.map(|turn| turn.0).max() else { return };
            self.held.remove(&latest.block);
        }
    }
}
