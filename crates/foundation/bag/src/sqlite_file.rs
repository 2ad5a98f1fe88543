//! sqlite3 storage. Rows are read in the order of writing, which needs neither the index on time,
//! which old and damaged bags lack, nor a sort in a temporary file.

use std::fmt::Write;
use std::io;
use std::path::Path;

use rusqlite::{Connection, OpenFlags};
use safety_base::Stamp;

use crate::block::{Block, Channel, Contents, Entry, Index, bounded};

pub(crate) fn index(path: &Path) -> io::Result<Index> {
    let mut index = Index::default();
    let database = open(path).and_then(|database| {
        read_channels(&database, &mut index)?;
        Ok(database)
    });
    let database =
        database.map_err(|cause| io::Error::other(format!("not a readable ROS 2 bag: {cause}")))?;
    if let Err(cause) = read_blocks(&database, &mut index) {
        let row = index.blocks.last().map_or(0, |block| block.place.end - 1);
        index.damage.push(format!("unreadable after message {row}: {cause}"));
    } else if is_cut_short(&database, path).unwrap_or(true) {
        index.damage.push("cut short".into());
    }
    let mut journal = path.as_os_str().to_owned();
    journal.push("-wal");
    if std::fs::metadata(journal).is_ok_and(|journal| journal.len() > 0) {
        let advice = "merge them with `sqlite3 FILE 'pragma wal_checkpoint'`";
        index.damage.push(format!("its newest messages are in the -wal file; {advice}"));
    }
    Ok(index)
}

pub(crate) fn load(
    path: &Path,
    block: &Block,
    channels: &[i64],
    contents: &mut Contents,
) -> io::Result<()> {
    contents.bytes.clear();
    contents.entries.clear();
    read_rows(path, block, channels, contents).map_err(|cause| {
        let (first, last) = (block.place.start, block.place.end - 1);
        io::Error::other(format!("some of messages {first} to {last} are lost: {cause}"))
    })
}

/// `immutable` keeps SQLite from making lock and journal files beside the bag.
fn open(path: &Path) -> rusqlite::Result<Connection> {
    let mut uri = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        // Writing to a String cannot fail.
        let _ = write!(uri, "%{byte:02x}");
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let database = Connection::open_with_flags(uri + "?immutable=1", flags)?;
    // Without this, SQLite refuses the whole of a file that is shorter than its header says.
    database.pragma_update(None, "writable_schema", true)?;
    Ok(database)
}

fn is_cut_short(database: &Connection, path: &Path) -> io::Result<bool> {
    let mut header = [0; 32];
    let mut file = std::fs::File::open(path)?;
    io::Read::read_exact(&mut file, &mut header)?;
    let [.., a, b, c, d] = header;
    let page_size = database.pragma_query_value(None, "page_size", |row| row.get::<_, u32>(0));
    let size = u64::from(u32::from_be_bytes([a, b, c, d]))
        * u64::from(page_size.map_err(io::Error::other)?);
    Ok(file.metadata()?.len() < size)
}

fn read_channels(database: &Connection, index: &mut Index) -> rusqlite::Result<()> {
    let mut query = database.prepare("SELECT id, name, type, serialization_format FROM topics")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let channel = Channel { name: row.get(1)?, type_name: row.get(2)?, encoding: row.get(3)? };
        index.channels.insert(row.get(0)?, channel);
    }
    Ok(())
}

fn read_blocks(database: &Connection, index: &mut Index) -> rusqlite::Result<()> {
    // `length` of a blob reads only the row's header.
    let mut query = database
        .prepare("SELECT rowid, topic_id, timestamp, length(data) FROM messages ORDER BY rowid")?;
    let mut rows = query.query([])?;
    let mut next = None;
    while let Some(row) = rows.next()? {
        let (id, size) = (u64::from(row.get::<_, u32>(0)?), row.get::<_, u32>(3)?.into());
        match bounded(size) {
            Ok(_) => {
                let place = next.unwrap_or(id)..id + 1;
                index.add_loose(place, row.get(1)?, Stamp(row.get(2)?), size);
                next = Some(id + 1);
            }
            Err(cause) => {
                index.damage.push(format!("message {id} is left out: {cause}"));
                next = None;
            }
        }
    }
    Ok(())
}

fn read_rows(
    path: &Path,
    block: &Block,
    channels: &[i64],
    contents: &mut Contents,
) -> rusqlite::Result<()> {
    let wanted = block.counts.iter().filter(|(channel, _)| channels.contains(channel));
    let count: u64 = wanted.map(|(_, count)| count).sum();
    let channels: Vec<_> = channels.iter().map(i64::to_string).collect();
    let database = open(path)?;
    let mut query = database.prepare(&format!(
        "SELECT topic_id, timestamp, data FROM messages \
         WHERE rowid >= {} AND rowid < {} AND +topic_id IN ({}) ORDER BY rowid",
        block.place.start,
        block.place.end,
        channels.join(",")
    ))?;
    let mut rows = query.query([])?;
    // Asking for one row more would read on into the lost part of a file that is cut short.
    for _ in 0..count {
        let Some(row) = rows.next()? else { break };
        let start = contents.bytes.len();
        contents.bytes.extend_from_slice(row.get_ref(2)?.as_bytes()?);
        let bytes = start..contents.bytes.len();
        contents.entries.push(Entry { channel: row.get(0)?, time: Stamp(row.get(1)?), bytes });
    }
    Ok(())
}
