//! Writes the same messages in each storage, and reads them back.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use mcap::records::MessageHeader;
use mcap::{Compression, WriteOptions};
use safety_bag::Bag;
use safety_wire::{Message, Text};

use crate::ros1;

pub const TYPE: &str = "std_msgs/msg/String";
pub const TOPICS: [&str; 2] = ["/a", "/b"];

/// A topic's index, a log time and the bytes.
pub type Row = (usize, i64, Vec<u8>);

/// Messages whose times are a little out of order, as a recorder's are.
pub fn rows(count: i64, size: usize) -> Vec<Row> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut row = |n| {
        let text: String = (9..size).map(|_| random.char('a'..='d')).collect();
        let bytes = Text(&text).to_bytes();
        (random.usize(..2), n * 10 + random.i64(0..50), bytes)
    };
    (0..count).map(&mut row).collect()
}

pub fn sorted(rows: &[Row]) -> Vec<Row> {
    let mut rows = rows.to_vec();
    rows.sort_by_key(|row| row.1);
    rows
}

pub fn write_mcap(path: &Path, options: WriteOptions, rows: &[Row]) {
    let mut writer = options.create(fs::File::create(path).unwrap()).unwrap();
    let schema = writer.add_schema(TYPE, "ros2msg", b"string data").unwrap();
    let ids = TOPICS.map(|name| writer.add_channel(schema, name, "cdr", &[].into()).unwrap());
    for (topic, time, bytes) in rows {
        let (channel_id, log_time) = (ids[*topic], *time as u64);
        let header = MessageHeader { channel_id, sequence: 0, log_time, publish_time: 0 };
        writer.write_to_known_channel(&header, bytes).unwrap();
    }
    writer.finish().unwrap();
}

pub fn chunked(compression: Option<Compression>) -> WriteOptions {
    WriteOptions::new().compression(compression).compression_threads(0).chunk_size(Some(2000))
}

pub fn write_sqlite(path: &Path, rows: &[Row]) {
    fill_sqlite(&rusqlite::Connection::open(path).unwrap(), rows);
}

pub fn fill_sqlite(database: &rusqlite::Connection, rows: &[Row]) {
    let tables = format!(
        "PRAGMA journal_mode = WAL; BEGIN;
         CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type, serialization_format);
         CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data);
         INSERT INTO topics VALUES (0, '/a', '{TYPE}', 'cdr'), (1, '/b', '{TYPE}', 'cdr');"
    );
    database.execute_batch(&tables).unwrap();
    for (topic, time, bytes) in rows {
        let insert = "INSERT INTO messages VALUES (NULL, ?, ?, ?)";
        database.execute(insert, (*topic as i64, time, bytes)).unwrap();
    }
    database.execute_batch("COMMIT").unwrap();
}

/// The same rows in every form that a single file can take.
pub fn every_form(folder: &Path, rows: &[Row]) -> Vec<PathBuf> {
    let forms = [
        ("plain", chunked(None)),
        ("zstd", chunked(Some(Compression::Zstd))),
        ("lz4", chunked(Some(Compression::Lz4))),
        ("no summary", chunked(None).emit_summary_records(false)),
        ("no indexes", chunked(None).emit_message_indexes(false)),
        ("no schemas at the end", chunked(None).repeat_schemas(false)),
        ("no chunks", chunked(None).use_chunks(false)),
    ];
    let mut paths = vec![folder.join("50% ?#.db3")];
    write_sqlite(&paths[0], rows);
    for (name, options) in forms {
        paths.push(folder.join(name).with_extension("mcap"));
        write_mcap(paths.last().unwrap(), options, rows);
    }
    for plain in paths.clone().iter().take(2) {
        paths.push(compress(plain));
    }
    for compression in ["none", "lz4", "bz2"] {
        paths.push(folder.join(compression).with_extension("bag"));
        fs::write(paths.last().unwrap(), ros1::file(compression, rows, true)).unwrap();
    }
    paths
}

/// Writes a compressed copy, as rosbag2 does with each file. Its blocks are small, so that these
/// small files have several.
pub fn compress(plain: &Path) -> PathBuf {
    let path = PathBuf::from(format!("{}.zstd", plain.display()));
    let mut encoder = zstd::Encoder::new(fs::File::create(&path).unwrap(), 1).unwrap();
    encoder.window_log(13).unwrap();
    encoder.write_all(&fs::read(plain).unwrap()).unwrap();
    encoder.finish().unwrap();
    path
}

pub fn read(bag: &Bag) -> (Vec<Row>, Vec<String>) {
    let (mut messages, mut rows) = (bag.messages(|_| true), Vec::new());
    while let Some(message) = messages.next_message() {
        rows.push((message.topic, message.time.0, message.bytes.to_vec()));
    }
    (rows, messages.damage().to_vec())
}

pub fn open_and_read(path: &Path) -> (Vec<Row>, Vec<String>) {
    read(&Bag::open(path).unwrap())
}

pub fn cut(path: &Path, share: f64) {
    let bytes = fs::read(path).unwrap();
    fs::write(path, &bytes[..(bytes.len() as f64 * share) as usize]).unwrap();
}

/// The name and the bytes of each file.
pub fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

pub fn error(path: &Path) -> String {
    Bag::open(path).unwrap_err().to_string()
}
