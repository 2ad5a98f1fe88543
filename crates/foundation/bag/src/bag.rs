//! An opened bag: its topics, and where its messages are.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use safety_base::Stamp;
use safety_wire::Ros1Layout;

use crate::block::{Block, Channel, Index};
use crate::damage::Damage;
use crate::source::{Source, Sources};
use crate::{Messages, folder};

/// A recording, in one file or split over several.
#[derive(Debug, Default)]
pub struct Bag {
    topics: Vec<Topic>,
    pub(crate) splits: Vec<Split>,
    /// Each block with the index of its split, in the order of recording.
    pub(crate) blocks: Vec<(usize, Block)>,
    pub(crate) sources: Sources,
    pub(crate) damage: Damage,
}

/// One topic with one type. A name that was recorded with two types is two of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topic {
    /// As recorded.
    pub name: String,
    /// As ROS 2 names it, such as `sensor_msgs/msg/LaserScan`.
    pub type_name: String,
    /// How its messages are serialised when they are read: `cdr` for ROS 2 and ROS 1 alike.
    pub encoding: String,
    /// How many messages the bag holds.
    pub messages: u64,
}

/// Why a bag cannot be read at all.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct OpenError {
    path: PathBuf,
    cause: String,
}

impl OpenError {
    pub(crate) fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.into(), cause: cause.to_string() }
    }
}

#[derive(Debug)]
pub(crate) struct Split {
    pub path: PathBuf,
    /// The index among the bag's topics of each of the file's channels.
    pub topics: BTreeMap<i64, usize>,
    /// The channels whose messages are in the form of ROS 1.
    pub layouts: BTreeMap<i64, Ros1Layout>,
}

impl Bag {
    /// Opens a bag's folder, its `metadata.yaml` or one of its files, and writes nothing there. It
    /// fails only if no file can be read; lesser faults are in [`Self::damage`].
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let listing = folder::list(path)?;
        let mut bag = Self { damage: listing.damage, ..Self::default() };
        let mut first_error = None;
        let mut indexes = Vec::new();
        for path in listing.files {
            match bag.sources.with(&path, Source::index) {
                Ok(index) => indexes.push((path, index)),
                Err(cause) => {
                    bag.damage.note(&path, &cause);
                    first_error.get_or_insert(OpenError::new(&path, cause));
                }
            }
        }
        if let Some(error) = first_error.filter(|_| indexes.is_empty()) {
            return Err(error);
        }
        let recorded = || indexes.iter().flat_map(|(_, index)| index.channels.values());
        let names: BTreeSet<_> = recorded().map(|channel| &channel.name).collect();
        let silent = listing.channels.iter().filter(|listed| !names.contains(&listed.name));
        let channels: BTreeSet<_> = recorded().chain(silent).collect();
        let channels: Vec<Channel> = channels.into_iter().cloned().collect();
        bag.topics = channels.iter().cloned().map(Topic::from).collect();
        for (path, index) in indexes {
            let find = |(&id, channel)| Some((id, channels.binary_search(channel).ok()?));
            let topics = index.channels.iter().filter_map(find).collect();
            bag.add(path, topics, index);
        }
        Ok(bag)
    }

    /// Every topic, by name, with those that have no message.
    pub fn topics(&self) -> &[Topic] {
        &self.topics
    }

    /// What is missing or unreadable, as far as opening shows. Reading may find more.
    pub fn damage(&self) -> &[String] {
        &self.damage.0
    }

    /// The first and the last log time, unless there is no message.
    pub fn span(&self) -> Option<(Stamp, Stamp)> {
        let blocks = || self.blocks.iter().map(|(_, block)| block);
        blocks().map(|block| block.first).min().zip(blocks().map(|block| block.last).max())
    }

    /// Reads the wanted topics in the order of their log times, and of recording where those are
    /// equal. `wanted` gets each topic's index in [`Self::topics`].
    pub fn messages(&self, wanted: impl Fn(usize) -> bool) -> Messages<'_> {
        Messages::new(self, (0..self.topics.len()).map(wanted).collect())
    }

    fn add(&mut self, path: PathBuf, topics: BTreeMap<i64, usize>, index: Index) {
        let mut orphans = 0;
        for block in index.blocks.into_iter().filter(|block| !block.counts.is_empty()) {
            for (channel, count) in &block.counts {
                match topics.get(channel) {
                    Some(&topic) => self.topics[topic].messages += count,
                    None => orphans += count,
                }
            }
            self.blocks.push((self.splits.len(), block));
        }
        index.damage.iter().for_each(|cause| self.damage.note(&path, cause));
        if orphans > 0 {
            self.damage.note(&path, format_args!("{orphans} messages belong to no topic"));
        }
        self.splits.push(Split { path, topics, layouts: index.layouts });
    }
}

impl From<Channel> for Topic {
    fn from(Channel { name, type_name, encoding }: Channel) -> Self {
        Self { name, type_name, encoding, messages: 0 }
    }
}
