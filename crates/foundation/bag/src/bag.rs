//! An opened bag: its topics, and where its messages are.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use safety_base::Stamp;

use crate::block::{Block, Channel, Contents, Index, ZSTD_MAGIC};
use crate::{Messages, folder, mcap_file, sqlite_file};

/// A recording, in one file or split over several.
#[derive(Debug, Default)]
pub struct Bag {
    topics: Vec<Topic>,
    pub(crate) splits: Vec<Split>,
    /// Each block with the index of its split, in the order of recording.
    pub(crate) blocks: Vec<(usize, Block)>,
    damage: Vec<String>,
}

/// One topic with one type. A name that was recorded with two types is two of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topic {
    /// As recorded.
    pub name: String,
    /// Such as `sensor_msgs/msg/LaserScan`.
    pub type_name: String,
    /// How its messages are serialised: `cdr` in ROS 2.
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
    storage: Storage,
    /// The index among the bag's topics of each of the file's channels.
    pub topics: BTreeMap<i64, usize>,
}

#[derive(Clone, Copy, Debug)]
enum Storage {
    Mcap,
    Sqlite,
}

impl Bag {
    /// Opens a bag's folder, its `metadata.yaml` or one of its files, and writes nothing. It fails
    /// only if no file can be read; lesser faults are in [`Self::damage`].
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let listing = folder::list(path)?;
        let mut bag = Self { damage: listing.damage, ..Self::default() };
        let mut first_error = None;
        let mut indexes = Vec::new();
        for path in listing.files {
            match index(&path) {
                Ok((storage, index)) => indexes.push((path, storage, index)),
                Err(cause) => {
                    bag.damage.push(damage(&path, &cause));
                    first_error.get_or_insert(OpenError::new(&path, cause));
                }
            }
        }
        if let Some(error) = first_error.filter(|_| indexes.is_empty()) {
            return Err(error);
        }
        let recorded = indexes.iter().flat_map(|(.., index)| index.channels.values());
        let mut channels: Vec<Channel> = recorded.cloned().collect();
        for listed in listing.channels {
            if !channels.iter().any(|channel| channel.name == listed.name) {
                channels.push(listed);
            }
        }
        channels.sort();
        channels.dedup();
        bag.topics = channels.iter().cloned().map(Topic::from).collect();
        for (path, storage, index) in indexes {
            let find = |(&id, channel)| Some((id, channels.binary_search(channel).ok()?));
            let topics = index.channels.iter().filter_map(find).collect();
            bag.add(Split { path, storage, topics }, index);
        }
        Ok(bag)
    }

    /// Every topic, by name, with those that have no message.
    pub fn topics(&self) -> &[Topic] {
        &self.topics
    }

    /// What is missing or unreadable, as far as opening shows. Reading may find more.
    pub fn damage(&self) -> &[String] {
        &self.damage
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

    fn add(&mut self, split: Split, mut index: Index) {
        let mut orphans = 0;
        for block in index.blocks.into_iter().filter(|block| !block.counts.is_empty()) {
            for (channel, count) in &block.counts {
                match split.topics.get(channel) {
                    Some(&topic) => self.topics[topic].messages += count,
                    None => orphans += count,
                }
            }
            self.blocks.push((self.splits.len(), block));
        }
        if orphans > 0 {
            index.damage.push(format!("{orphans} messages belong to no topic"));
        }
        self.damage.extend(index.damage.iter().map(|cause| damage(&split.path, cause)));
        self.splits.push(split);
    }
}

impl From<Channel> for Topic {
    fn from(Channel { name, type_name, encoding }: Channel) -> Self {
        Self { name, type_name, encoding, messages: 0 }
    }
}

impl Split {
    /// Fills `contents` with at least the block's messages on `channels`. `packed` is scratch
    /// space.
    pub fn load(
        &self,
        block: &Block,
        channels: &[i64],
        packed: &mut Vec<u8>,
        contents: &mut Contents,
    ) -> io::Result<()> {
        match self.storage {
            Storage::Mcap => mcap_file::load(&self.path, block, packed, contents),
            Storage::Sqlite => sqlite_file::load(&self.path, block, channels, contents),
        }
    }
}

/// Names the file alone, so that results do not depend on where the bag is kept.
pub(crate) fn damage(path: &Path, cause: impl Display) -> String {
    format!("{}: {cause}", path.file_name().unwrap_or_default().display())
}

fn index(path: &Path) -> io::Result<(Storage, Index)> {
    let mut start = Vec::new();
    File::open(path)?.take(16).read_to_end(&mut start)?;
    let cause = match start.as_slice() {
        start if start.starts_with(mcap::MAGIC) => {
            return Ok((Storage::Mcap, mcap_file::index(path)?));
        }
        b"SQLite format 3\0" => return Ok((Storage::Sqlite, sqlite_file::index(path)?)),
        start if start.starts_with(b"#ROSBAG") => {
            "ROS 1 bags are not read yet; convert it with \
             `rosbags-convert --src FILE --dst FOLDER` (pip install rosbags)"
        }
        start if start.starts_with(&ZSTD_MAGIC) => {
            "files compressed as a whole are not read yet; unpack them with `zstd -d *.zstd`"
        }
        [] => "the file is empty",
        _ => "not a ROS 2 bag: it is neither MCAP nor sqlite3",
    };
    Err(io::Error::other(cause))
}
