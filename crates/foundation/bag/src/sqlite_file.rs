//! sqlite3 storage. Rows are read in the order of writing, which needs neither the index on time,
//! which old and damaged bags lack, nor a sort in a temporary file.

use std::collections::VecDeque;
use std::error::Error;
use std::fmt::Write;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use safety_base::Stamp;

use crate::block::{Block, Channel, Contents, Entry, Index, bounded};

pub(crate) const MAGIC: &[u8] = b"SQLite format 3\0";

#[derive(Debug)]
pub(crate) struct Database {
    connection: Connection,
    /// Whether a recorder that was killed left a write-ahead log beside it.
    has_log: bool,
    /// The size of a page, if the file is cut short.
    cut_page: Option<u64>,
}

impl Database {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut log = path.as_os_str().to_owned();
        log.push("-wal");
        let has_log = fs::metadata(log).is_ok_and(|log| log.len() > 0);
        let cut_page = cut_page(path)?.filter(|_| !has_log);
        Ok(Self { connection: connect(path, has_log).map_err(unreadable)?, has_log, cut_page })
    }

    pub fn index(&self) -> io::Result<Index> {
        let mut index = Index::default();
        self.read_channels(&mut index).map_err(unreadable)?;
        let outcome = self.read_blocks(&mut index);
        let row = index.blocks.last().map_or(0, |block| block.place.end - 1);
        index.damage.extend(match outcome {
            _ if self.cut_page.is_some() => Some(format!("cut short after message {row}")),
            Ok(()) => self.has_log.then(|| "the recorder never closed it".into()),
            Err(cause) => Some(format!("unreadable after message {row}: {cause}")),
        });
        Ok(index)
    }

    pub fn load(&self, block: &Block, channels: &[i64], contents: &mut Contents) -> io::Result<()> {
        contents.bytes.clear();
        contents.entries.clear();
        self.read_rows(block, channels, contents).map_err(|cause| {
            let (first, last) = (block.place.start, block.place.end - 1);
            io::Error::other(format!("some of messages {first} to {last} are lost: {cause}"))
        })
    }

    fn read_channels(&self, index: &mut Index) -> rusqlite::Result<()> {
        let query = "SELECT id, name, type, serialization_format FROM topics";
        let mut query = self.connection.prepare(query)?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let (name, type_name, encoding) = (row.get(1)?, row.get(2)?, row.get(3)?);
            index.declare(row.get(0)?, Channel { name, type_name, encoding }, &[]);
        }
        Ok(())
    }

    /// SQLite fills a page that is cut short with zeros, and lists a long message whose end is
    /// lost. So the rows that may lie in the last page of such a file are held back.
    fn read_blocks(&self, index: &mut Index) -> Result<(), Box<dyn Error>> {
        // `length` of a blob reads only the row's header.
        let query = "SELECT rowid, topic_id, timestamp, length(data) FROM messages ORDER BY rowid";
        let mut query = self.connection.prepare(query)?;
        let mut rows = query.query([])?;
        let page = self.cut_page.unwrap_or(0);
        // Of a long message, about an eighth of a page or more is kept in its row.
        let room = |size: u64| size.min(page / 9) + 1;
        let (mut held, mut held_room, mut next) = (VecDeque::new(), 0, None);
        while let Some(row) = rows.next()? {
            let (id, size) = (u64::from(row.get::<_, u32>(0)?), row.get::<_, u32>(3)?.into());
            // Damaged pages can lead back to rows that were read before, without end.
            if next.is_some_and(|next| id < next) {
                return Err("its rows are out of order".into());
            }
            let place = next.replace(id + 1).unwrap_or(id)..id + 1;
            held.push_back((place, row.get(1)?, Stamp(row.get(2)?), size));
            held_room += room(size);
            while held.front().is_some_and(|oldest| held_room - room(oldest.3) >= page)
                && let Some((place, channel, time, size)) = held.pop_front()
            {
                held_room -= room(size);
                match bounded(size) {
                    Ok(_) => index.add_loose(place, channel, time, size),
                    Err(cause) => index.damage.push(format!("a message is left out: {cause}")),
                }
            }
        }
        Ok(())
    }

    fn read_rows(
        &self,
        block: &Block,
        channels: &[i64],
        contents: &mut Contents,
    ) -> rusqlite::Result<()> {
        let wanted = block.counts.iter().filter(|(id, _)| channels.binary_search(id).is_ok());
        let count: u64 = wanted.map(|(_, count)| count).sum();
        let channels: Vec<_> = channels.iter().map(i64::to_string).collect();
        let mut query = self.connection.prepare(&format!(
            "SELECT topic_id, timestamp, data FROM messages \
             WHERE rowid >= {} AND rowid < {} AND +topic_id IN ({}) ORDER BY rowid",
            block.place.start,
            block.place.end,
            channels.join(",")
        ))?;
        let mut rows = query.query([])?;
        // Asking for one row more would read on into a part that may be damaged.
        for _ in 0..count {
            let Some(row) = rows.next()? else { break };
            let start = contents.bytes.len();
            contents.bytes.extend_from_slice(row.get_ref(2)?.as_bytes()?);
            let bytes = start..contents.bytes.len();
            contents.entries.push(Entry { channel: row.get(0)?, time: Stamp(row.get(1)?), bytes });
        }
        Ok(())
    }
}

/// Opens it so that SQLite makes no lock or journal beside it, and changes neither it nor its log.
fn connect(path: &Path, has_log: bool) -> rusqlite::Result<Connection> {
    let mut uri = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        // Writing to a String cannot fail.
        let _ = write!(uri, "%{byte:02x}");
    }
    // `immutable` ignores the write-ahead log, where a killed recorder left its newest messages.
    uri += if has_log { "?vfs=unix-none" } else { "?immutable=1" };
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(uri, flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // A view in place of a table could run for ever.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    // This keeps the log's index in memory.
    connection.pragma_update(None, "locking_mode", "exclusive")?;
    // Without this, SQLite refuses the whole of a file that is shorter than its header says.
    connection.pragma_update(None, "writable_schema", true)?;
    Ok(connection)
}

fn cut_page(path: &Path) -> io::Result<Option<u64>> {
    let (mut file, mut header) = (File::open(path)?, [0; 32]);
    file.read_exact(&mut header).map_err(unreadable)?;
    // The largest size, 65536, is written as 1.
    let page = u64::from(header[16]) << 8 | u64::from(header[17]) << 16;
    let [.., a, b, c, d] = header;
    let size = u64::from(u32::from_be_bytes([a, b, c, d])) * page;
    Ok((file.metadata()?.len() < size).then_some(page))
}

fn unreadable(cause: impl Error) -> io::Error {
    io::Error::other(format!("not a readable ROS 2 bag: {cause}"))
}
