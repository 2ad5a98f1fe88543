//! The file that keeps a latch across restarts. Its presence is the latch; its text is the cause.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const LONGEST_CAUSE: u64 = 4096;
const RETRY_AFTER: Duration = Duration::from_secs(1);

pub struct LatchFile {
    folder: PathBuf,
}

impl LatchFile {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// No namespace has a dot in it, so no other suite's folder can have this name.
    fn path(&self) -> PathBuf {
        self.folder.join("latch.txt")
    }

    /// The cause, if latched. Only a file that is absent, and could have been written, means that
    /// it is not.
    pub fn load(&self) -> Option<String> {
        let (path, mut text) = (self.path(), String::new());
        let read =
            File::open(&path).and_then(|file| file.take(LONGEST_CAUSE).read_to_string(&mut text));
        let cause = text.replace(char::is_control, " ");
        match read {
            Err(error) if error.kind() == ErrorKind::NotFound => self.unwritable(),
            Err(error) => Some(format!("{} is unreadable: {error}", path.display())),
            Ok(_) if cause.trim().is_empty() => Some(format!("{} names no cause", path.display())),
            Ok(_) => Some(cause.trim().into()),
        }
    }

    /// Also makes the folder, while there is room for it. A full disk alone stops nothing.
    fn unwritable(&self) -> Option<String> {
        let tried =
            fs::create_dir_all(&self.folder).and_then(|()| tempfile::tempfile_in(&self.folder));
        let error = tried.err()?;
        let is_full = matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded);
        let folder = self.folder.display();
        (!is_full).then(|| format!("no latch can be kept in {folder} ({error}): set $ROS_HOME"))
    }

    fn store(&self, cause: Option<&str>) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        match cause {
            Some(cause) => self.write(cause)?,
            None if self.path().try_exists()? => fs::remove_file(self.path())?,
            None => {}
        }
        // A name is durable once its folder is, and the folders may be new as well.
        let mut folders = self.folder.ancestors().filter_map(|folder| File::open(folder).ok());
        folders.next().map_or(Ok(()), |own| own.sync_all())?;
        folders.for_each(|above| drop(above.sync_all()));
        Ok(())
    }

    fn write(&self, cause: &str) -> io::Result<()> {
        // An empty file already latches, and can usually be made on a full disk.
        File::options().append(true).create(true).open(self.path())?;
        let draft = self.path().with_extension("new");
        let mut file = File::create(&draft)?;
        writeln!(file, "{cause}")?;
        file.sync_all()?;
        fs::rename(draft, self.path())
    }
}

/// Writes the file on a thread of its own, and tries again until it succeeds.
pub struct LatchWriter {
    changes: mpsc::Sender<Option<String>>,
    thread: JoinHandle<()>,
}

impl LatchWriter {
    pub fn start(file: LatchFile) -> Self {
        let (changes, received) = mpsc::channel::<Option<String>>();
        let thread = thread::spawn(move || {
            let mut next = received.recv().ok();
            while let Some(cause) = next {
                let Err(error) = file.store(cause.as_deref()) else {
                    next = received.recv().ok();
                    continue;
                };
                tracing::error!("cannot update {}: {error}", file.path().display());
                next = match received.recv_timeout(RETRY_AFTER) {
                    Err(RecvTimeoutError::Timeout) => Some(cause),
                    newer => newer.ok(),
                };
            }
        });
        Self { changes, thread }
    }

    pub fn store(&self, cause: Option<&str>) {
        if self.changes.send(cause.map(String::from)).is_err() {
            tracing::error!("the latch file's writer has ended");
        }
    }

    pub fn finish(self) {
        drop(self.changes);
        // A panic there has been printed already.
        let _ = self.thread.join();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_latch_is_kept_for_its_own_namespace_until_it_is_cleared() {
        let home = tempfile::tempdir().unwrap();
        let file = |namespace: &str| LatchFile::new(home.path().join(&namespace[1..]));
        let writer = LatchWriter::start(file("/a"));
        writer.store(None);
        writer.store(Some("emergency stop"));
        writer.finish();
        assert_eq!(file("/a").load().as_deref(), Some("emergency stop"));
        assert_eq!((file("/").load(), file("/a/b").load()), (None, None));
        file("/a").store(None).unwrap();
        assert_eq!(file("/a").load(), None);
    }

    #[test]
    fn so_that_a_restart_clears_none_a_folder_that_cannot_be_written_is_a_latch() {
        assert!(LatchFile::new("/proc/ros".into()).load().unwrap().contains("set $ROS_HOME"));
    }

    #[test]
    fn a_damaged_file_is_a_latch() {
        let home = tempfile::tempdir().unwrap();
        let file = LatchFile::new(home.path().into());
        file.store(None).unwrap();
        for (bytes, why) in [(&b"\xff"[..], "unreadable"), (b"", "no cause"), (b"\0\0", "no cause")]
        {
            fs::write(file.path(), bytes).unwrap();
            assert!(file.load().unwrap().contains(why));
        }
    }
}
