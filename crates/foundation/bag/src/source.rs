//! A bag's files while they are open. A file's first bytes say what it is, whatever its name.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::block::{Block, Contents, Index};
use crate::mcap_file::Mcap;
use crate::records::{self, Format};
use crate::ros1_file::Ros1;
use crate::sqlite_file::{self, Database};
use crate::unpack::{self, Cut, Unpacker, ZSTD_MAGIC};

/// A file that is compressed as a whole takes room on the disk for as long as it is open.
const MOST_OPEN: usize = 4;
/// How zip, gzip, xz and bzip2 files start.
const ARCHIVES: [&[u8]; 4] = [b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ", b"BZh"];

/// The files that were used last, the newest first.
#[derive(Debug, Default)]
pub(crate) struct Sources(Mutex<VecDeque<(PathBuf, Source)>>);

#[derive(Debug)]
pub(crate) struct Source {
    storage: Storage,
    cut: Option<Cut>,
}

#[derive(Debug)]
enum Storage {
    Mcap(File),
    Ros1(File),
    Sqlite(Database),
}

impl Sources {
    pub fn with<T>(
        &self,
        path: &Path,
        work: impl FnOnce(&Source) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = open.iter().position(|(name, _)| name == path).and_then(|at| open.remove(at));
        open.truncate(MOST_OPEN - 1);
        let entry = known.map_or_else(|| Source::open(path).map(|new| (path.into(), new)), Ok)?;
        let result = work(&entry.1);
        open.push_front(entry);
        result
    }
}

impl Source {
    fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        if !start(&file)?.starts_with(&ZSTD_MAGIC) {
            return Ok(Self { storage: Storage::open(path)?, cut: None });
        }
        file.rewind()?;
        let in_temp = |cause| {
            let folder = std::env::temp_dir();
            io::Error::other(format!("cannot unpack it in {} ($TMPDIR): {cause}", folder.display()))
        };
        // The copy loses its name once it is open, and so goes with the process.
        let copy = tempfile::NamedTempFile::with_prefix("safety-").map_err(in_temp)?;
        let cut = unpack::whole_file(&file, copy.as_file()).map_err(in_temp)?;
        Ok(Self { storage: Storage::open(copy.path())?, cut })
    }

    pub fn index(&self) -> io::Result<Index> {
        let mut index = match &self.storage {
            Storage::Mcap(file) => records::index::<Mcap>(file),
            Storage::Ros1(file) => records::index::<Ros1>(file),
            Storage::Sqlite(database) => database.index(),
        }?;
        index.damage.extend(self.cut.as_ref().and_then(|cut| cut.note(index.damage.is_empty())));
        Ok(index)
    }

    /// Fills `contents` with at least the block's messages on `channels`.
    pub fn load(
        &self,
        block: &Block,
        channels: &[i64],
        unpacker: &mut Unpacker,
        contents: &mut Contents,
    ) -> io::Result<()> {
        match &self.storage {
            Storage::Mcap(file) => records::load::<Mcap>(file, block, unpacker, contents),
            Storage::Ros1(file) => records::load::<Ros1>(file, block, unpacker, contents),
            Storage::Sqlite(database) => database.load(block, channels, contents),
        }
    }
}

impl Storage {
    fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let start = start(&file)?;
        let is = |magic| start.starts_with(magic);
        Err(io::Error::other(match () {
            _ if is(Mcap::MAGIC) => return Ok(Self::Mcap(file)),
            _ if is(Ros1::MAGIC) => return Ok(Self::Ros1(file)),
            _ if is(sqlite_file::MAGIC) => return Database::open(path).map(Self::Sqlite),
            _ if is(b"#ROS") => "of ROS 1 bags only version 2.0 is read; run `rosbag fix` on it",
            _ if is(b"version https:") => "it only points to a file in Git LFS; run `git lfs pull`",
            _ if ARCHIVES.into_iter().any(is) => "it is an archive; unpack it first",
            _ if start.is_empty() => "the file is empty",
            _ => "not a bag: it is not MCAP, sqlite3 or ROS 1",
        }))
    }
}

fn start(file: &File) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.take(16).read_to_end(&mut start).map(|_| start)
}
