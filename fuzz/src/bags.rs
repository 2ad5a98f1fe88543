//! Bag files of every storage, and their metadata.

use std::fs;

use safety_bag::Bag;
use tempfile::tempdir;

use crate::files::{self, chunked, rows};

/// A bag that calls itself whole must give as many messages as it lists.
pub fn read(input: &[u8]) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("a.mcap"), input).unwrap();
    let Ok(bag) = Bag::open(folder.path()) else { return };
    let (mut messages, mut counts) = (bag.messages(|_| true), vec![0; bag.topics().len()]);
    while let Some(message) = messages.next_message() {
        counts[message.topic] += 1;
    }
    let listed = bag.topics().iter().map(|topic| topic.messages);
    assert!(listed.eq(counts) || !messages.damage().is_empty());
}

pub fn seeds() -> Vec<Vec<u8>> {
    let (folder, rows) = (tempdir().unwrap(), rows(10, 20));
    files::every_form(folder.path(), &rows);
    // A checksum would hide the changes inside a chunk.
    let unchecked = chunked(None).calculate_chunk_crcs(false);
    files::write_mcap(&folder.path().join("unchecked"), unchecked, &rows);
    let mut seeds: Vec<_> = files::contents(folder.path()).into_values().collect();
    seeds.push(crate::ros1::file("none", &rows, false));
    seeds
}

pub fn read_metadata(input: &[u8]) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("metadata.yaml"), input).unwrap();
    let file = crate::ros1::file("none", &rows(1, 20), true);
    fs::write(folder.path().join("lane-bag_0.mcap"), file).unwrap();
    let bag = Bag::open(folder.path()).expect("no metadata makes the files unreadable");
    assert!(bag.span().is_some());
}

pub fn metadata_seeds() -> Vec<Vec<u8>> {
    vec![include_bytes!("../../bags/lane-bag/metadata.yaml").into()]
}
