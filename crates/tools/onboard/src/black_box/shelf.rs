//! The folder of clips, and its quota. It deletes nothing but its own oldest clips.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use safety_base::Stamp;

/// Bytes of the disk that are left to the latch file and the logs.
const RESERVE: u64 = 50_000_000;
/// A clip takes at most this part of the quota, so that a new one never replaces all others.
const SHARE: u64 = 4;
/// What a clip takes beside its messages: definitions, indexes and what it carries over.
const FIXED_SIZE: u64 = 100_000;

pub(super) struct Shelf {
    folder: PathBuf,
    quota: u64,
}

struct Stored {
    number: u64,
    folder: PathBuf,
    size: u64,
}

impl Shelf {
    pub fn new(folder: PathBuf, quota: u64) -> Self {
        Self { folder, quota }
    }

    pub fn largest_clip(&self) -> u64 {
        self.quota / SHARE - FIXED_SIZE
    }

    /// A new clip's folder, and how many bytes of messages it may take.
    pub fn make_room(&self, cause: &str, time: Stamp) -> Result<(PathBuf, u64), String> {
        let located = |error: io::Error| format!("{}: {error}", self.folder.display());
        let (clips, free) = self.look().map_err(located)?;
        let mut used: u64 = clips.iter().map(|clip| clip.size).sum();
        let quota = self.quota.min((used + free).saturating_sub(RESERVE));
        let room = (quota / SHARE).checked_sub(FIXED_SIZE).filter(|&room| room >= FIXED_SIZE);
        let room = room.ok_or_else(|| located(io::ErrorKind::StorageFull.into()))?;
        for clip in &clips {
            if used + quota / SHARE > quota {
                fs::remove_dir_all(&clip.folder).map_err(located)?;
                used -= clip.size;
            }
        }
        // The number gives the order, since a robot's clock may start from 1970.
        let number = clips.last().map_or(1, |last| last.number + 1);
        let time = UNIX_EPOCH + Duration::from_nanos(time.0.max(0) as u64);
        let time = humantime::format_rfc3339_seconds(time).to_string().replace(':', "-");
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || "._-".contains(*c);
        let cause: String = cause.chars().filter(is_plain).take(80).collect();
        Ok((self.folder.join(format!("{number:06}_{time}_{cause}")), room))
    }

    /// Waits until a clip is on the disk.
    pub fn sync(clip: &Path) -> io::Result<()> {
        let files = fs::read_dir(clip)?.flatten().map(|file| file.path());
        let folders = clip.ancestors().take(2).map(PathBuf::from);
        files.chain(folders).try_for_each(|path| File::open(path)?.sync_all())
    }

    /// Its clips, oldest first, and the disk's free bytes.
    fn look(&self) -> io::Result<(Vec<Stored>, u64)> {
        fs::create_dir_all(&self.folder)?;
        let mut clips: Vec<_> =
            fs::read_dir(&self.folder)?.flatten().filter_map(|e| Stored::at(e.path())).collect();
        clips.sort_by_key(|clip| clip.number);
        let disk = rustix::fs::statvfs(&self.folder)?;
        Ok((clips, disk.f_bavail.saturating_mul(disk.f_frsize)))
    }
}

impl Stored {
    /// A clip that someone has renamed, or added a file to, is theirs.
    fn at(folder: PathBuf) -> Option<Self> {
        let name = folder.file_name()?.to_str()?;
        let (number, rest) = name.split_once('_')?;
        let (time, _cause) = rest.split_once("Z_")?;
        let number = number.parse::<u32>().ok().filter(|_| time.len() == 19)?.into();
        let mut size = 0;
        for file in fs::read_dir(&folder).ok()?.flatten() {
            let is_ours =
                [&format!("{name}_0.mcap"), "metadata.yaml"].map(|n| file.file_name() == n);
            size += file.metadata().ok().filter(|_| is_ours.contains(&true))?.len();
        }
        Some(Self { number, folder, size })
    }
}
