//! Sizes past the limits, and small files that unpack to huge ones.

use std::fs;

use safety_bag::LARGEST_BLOCK;
use tempfile::tempdir;

use crate::files::*;
use crate::ros1;

/// So many megabytes of zeros, in frames of one.
fn zeros(megabytes: usize) -> Vec<u8> {
    zstd::encode_all(&*vec![0; 1 << 20], 1).unwrap().repeat(megabytes)
}

#[test]
fn a_message_that_unpacks_past_the_limit_is_lost_alone() {
    let (folder, mut rows) = (tempdir().unwrap(), rows(20, 100));
    rows.push((0, 100, zeros((LARGEST_BLOCK >> 20) + 1)));
    write_sqlite(&folder.path().join("a_0.db3"), &rows);
    let (read, damage) = open_and_read(folder.path());
    rows[20].2.clear();
    assert!(read == sorted(&rows));
    assert_eq!(damage, ["a_0.db3: a message is lost: it unpacks to over 268435456 bytes"]);
}

#[test]
fn many_such_messages_are_not_all_unpacked() {
    let folder = tempdir().unwrap();
    let bomb = zeros(300);
    let rows: Vec<Row> = (0..200).map(|time| (0, time, bomb.clone())).collect();
    write_sqlite(&folder.path().join("a_0.db3"), &rows);
    let (read, damage) = open_and_read(folder.path());
    assert!(read.iter().all(|row| row.2.is_empty()));
    assert!(damage[1].ends_with("1024 MiB and 10000 times the packed size"), "{damage:?}");
}

#[test]
fn a_file_that_would_fill_the_disk_is_refused() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.mcap.zstd");
    fs::write(&path, zeros(100_000)).unwrap();
    assert!(error(&path).ends_with("the limit is 256 MiB and 1000 times the packed size"));
}

#[test]
fn chunks_are_held_to_the_sizes_that_they_state() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.bag");
    let packed = ros1::pack("bz2", &vec![0; 1 << 20]);
    let write = |size, count| {
        let chunks = ros1::chunk("bz2", size, &packed).repeat(count);
        fs::write(&path, [ros1::start(0, true), chunks].concat()).unwrap();
    };
    write(1000, 1);
    assert!(open_and_read(&path).1[0].ends_with("it unpacks to over 1000 bytes"));
    write(LARGEST_BLOCK + 1, 1);
    assert!(open_and_read(&path).1[0].ends_with("and the limit is 268435456"));
    write(LARGEST_BLOCK, 1000);
    assert!(error(&path).ends_with("1024 MiB and 10000 times the packed size"));
}

#[test]
fn a_view_without_end_is_not_run() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.db3");
    write_sqlite(&path, &[]);
    let view = "DROP TABLE messages; CREATE VIEW messages AS WITH RECURSIVE n(rowid) AS
                (SELECT 1 UNION ALL SELECT rowid + 1 FROM n)
                SELECT rowid, 0 AS topic_id, 0 AS timestamp, x'00' AS data FROM n";
    rusqlite::Connection::open(&path).unwrap().execute_batch(view).unwrap();
    let (read, damage) = open_and_read(&path);
    assert!(read.is_empty() && damage[0].contains("unreadable"), "{damage:?}");
}
