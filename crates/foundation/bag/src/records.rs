//! What MCAP and ROS 1 files share: records, most of them inside chunks. The records are walked
//! from the front, since the summary at the end is the first thing that a power cut loses.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use crate::block::{Block, Contents, Entry, Index, LARGEST_BLOCK, bounded};
use crate::unpack::{IN_MEMORY, Packing, Unpacker};

/// One format's records, and what it remembers between them.
pub(crate) trait Format: Default {
    /// What a file starts with.
    const MAGIC: &[u8];

    /// Adds the next record outside the chunks to the index, and says whether more must follow.
    fn visit(&mut self, file: &mut Cursor, index: &mut Index) -> io::Result<bool>;

    /// Lists the messages among a block's records, and gives the end of the last whole record.
    fn list(records: &[u8], entries: &mut Vec<Entry>) -> usize;

    /// Adds the channels among a block's records to the index.
    fn declare_all(&mut self, records: &[u8], index: &mut Index);
}

/// A place in a file. To pass its end is `UnexpectedEof`.
pub(crate) struct Cursor<'a> {
    file: BufReader<&'a File>,
    pub at: u64,
    pub size: u64,
}

pub(crate) fn index<F: Format>(mut file: &File) -> io::Result<Index> {
    let (mut format, mut index) = (F::default(), Index::default());
    let (at, size) = (file.seek(SeekFrom::Start(F::MAGIC.len() as u64))?, file.metadata()?.len());
    let mut cursor = Cursor { file: BufReader::new(file), at, size };
    loop {
        let at = cursor.at;
        let cause = match format.visit(&mut cursor, &mut index) {
            Ok(true) => continue,
            Ok(false) => break,
            Err(cause) => cause,
        };
        index.damage.push(match cause.kind() {
            io::ErrorKind::Unsupported => return Err(cause),
            io::ErrorKind::UnexpectedEof => format!("cut short in the record at byte {at}"),
            _ => format!("unreadable from the record at byte {at}: {cause}"),
        });
        // Some of the last chunk's message indexes may be lost.
        if let Some(last) = index.blocks.last_mut() {
            last.counts.clear();
        }
        break;
    }
    // A chunk over the limit is refused by itself, and costs nothing.
    let sizes = index.blocks.iter().filter_map(|block| block.packing?.size);
    IN_MEMORY.check(size, sizes.filter(|&size| size <= LARGEST_BLOCK as u64).sum())?;

    let (mut unpacker, mut contents) = Default::default();
    let mut blocks = std::mem::take(&mut index.blocks);
    for block in &mut blocks {
        let known = |(channel, _): &_| index.channels.contains_key(channel);
        if block.counts.is_empty() || !block.counts.iter().all(known) {
            *block = Block::new(block.place.clone(), block.packing);
            match load::<F>(file, block, &mut unpacker, &mut contents) {
                Ok(()) => format.declare_all(&contents.bytes, &mut index),
                Err(cause) => index.damage.push(cause.to_string()),
            }
            contents.entries.iter().for_each(|entry| block.add(entry.channel, entry.time));
        }
    }
    Ok(Index { blocks, ..index })
}

pub(crate) fn load<F: Format>(
    file: &File,
    block: &Block,
    unpacker: &mut Unpacker,
    Contents { bytes, entries }: &mut Contents,
) -> io::Result<()> {
    entries.clear();
    let loaded = unpacker.block(file, &block.place, block.packing, bytes).and_then(|()| {
        let is_cut = block.packing.is_some_and(|packing| packing.size.is_none());
        if F::list(bytes, entries) < bytes.len() && !is_cut {
            entries.clear();
            return Err(io::Error::other("the chunk's records do not add up to its size"));
        }
        Ok(())
    });
    loaded.map_err(|cause| {
        io::Error::other(format!("the messages at byte {} are lost: {cause}", block.place.start))
    })
}

impl Cursor<'_> {
    pub fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.file.read_exact(&mut bytes)?;
        self.at += N as u64;
        Ok(bytes)
    }

    pub fn bytes(&mut self, count: u64) -> io::Result<Vec<u8>> {
        let end = self.within(self.at.saturating_add(count))?;
        let mut bytes = vec![0; bounded(count)?];
        self.file.read_exact(&mut bytes)?;
        self.at = end;
        Ok(bytes)
    }

    /// Moves forward to `end`.
    pub fn skip_to(&mut self, end: u64) -> io::Result<()> {
        let count = self.within(end)?.checked_sub(self.at).ok_or_else(malformed)?;
        self.at = end;
        self.file.seek_relative(count as i64)
    }

    /// The chunk whose bytes start here and end at `end`, or are cut short before it.
    pub fn chunk(&self, end: u64, packing: Packing) -> Block {
        let size = packing.size.filter(|_| end <= self.size);
        Block::new(self.at..end.min(self.size), Some(Packing { size, ..packing }))
    }

    fn within(&self, end: u64) -> io::Result<u64> {
        if end <= self.size { Ok(end) } else { Err(cut_short()) }
    }
}

pub(crate) fn cut_short() -> io::Error {
    io::ErrorKind::UnexpectedEof.into()
}

pub(crate) fn malformed() -> io::Error {
    io::Error::other("it is malformed")
}

pub(crate) fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

/// Takes `count` bytes from `rest`, which is the end of `all`, and gives their place in that.
pub(crate) fn take_place(all: &[u8], rest: &mut &[u8], count: u64) -> Option<Range<usize>> {
    let start = all.len() - rest.len();
    Some(start..start + rest.split_off(..usize::try_from(count).ok()?)?.len())
}
