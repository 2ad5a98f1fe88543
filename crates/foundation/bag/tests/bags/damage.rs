//! Files that are cut short or corrupt.

use std::fs;
use std::io::Write;

use mcap::Compression;
use safety_bag::Bag;
use tempfile::tempdir;

use crate::files::*;

#[test]
fn a_file_that_is_cut_short_gives_its_intact_part() {
    let (folder, rows) = (tempdir().unwrap(), rows(400, 300));
    for path in every_form(folder.path(), &rows) {
        cut(&path, 0.5);
        let bag = Bag::open(&path).unwrap();
        let (read, damage) = read(&bag);
        assert!(read.len() > 120 && read == sorted(&rows[..read.len()]), "{path:?} {}", read.len());
        assert_eq!(bag.topics().iter().map(|t| t.messages).sum::<u64>(), read.len() as u64);
        assert!(damage[0].contains("cut short"), "{damage:?}");
    }
}

#[test]
fn a_whole_file_in_a_frame_that_rosbag2_did_not_end_is_no_damage() {
    let (folder, rows) = (tempdir().unwrap(), rows(400, 300));
    let path = folder.path().join("a.db3");
    write_sqlite(&path, &rows);
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.write_all(&fs::read(&path).unwrap()).and_then(|()| encoder.flush()).unwrap();
    fs::write(&path, encoder.get_ref()).unwrap();
    assert!(open_and_read(&path) == (sorted(&rows), vec![]));
}

#[test]
fn the_start_of_an_only_chunk_survives_a_cut() {
    let (folder, rows) = (tempdir().unwrap(), rows(1000, 1000));
    for compression in [None, Some(Compression::Zstd), Some(Compression::Lz4)] {
        let path = folder.path().join("a.mcap");
        write_mcap(&path, chunked(compression).chunk_size(None), &rows);
        cut(&path, 0.5);
        let (read, damage) = open_and_read(&path);
        assert!(read.len() > 300 && read == sorted(&rows[..read.len()]), "{compression:?}");
        assert!(damage[0].starts_with("a.mcap: cut short"), "{damage:?}");
    }
}

#[test]
fn a_corrupt_chunk_loses_only_its_own_messages() {
    let (folder, rows) = (tempdir().unwrap(), rows(100, 300));
    let path = folder.path().join("a.mcap");
    write_mcap(&path, chunked(None), &rows);
    let mut bytes = fs::read(&path).unwrap();
    let at = bytes.windows(300).position(|window| window == rows[50].2).unwrap();
    bytes[at] ^= 1;
    fs::write(&path, bytes).unwrap();
    let (read, damage) = open_and_read(&path);
    assert!((90..100).contains(&read.len()) && read.iter().all(|row| rows.contains(row)));
    assert!(damage[0].ends_with("the chunk's checksum is wrong"), "{damage:?}");
}

#[test]
fn random_damage_never_panics() {
    let (folder, mut random) = (tempdir().unwrap(), fastrand::Rng::with_seed(2));
    let mut noticed = 0;
    for path in every_form(folder.path(), &rows(40, 100)) {
        let whole = fs::read(&path).unwrap();
        for _ in 0..150 {
            let mut bytes = whole.clone();
            for _ in 0..random.usize(1..6) {
                let at = random.usize(..bytes.len() - 4);
                bytes[at..at + random.usize(1..5)].fill(random.choice([0, 1, 0x7f, 0xff]).unwrap());
            }
            fs::write(&path, bytes).unwrap();
            noticed += usize::from(!Bag::open(&path).is_ok_and(|bag| read(&bag).1.is_empty()));
        }
    }
    assert!(noticed > 1000, "{noticed}");
}

#[test]
fn a_cut_at_any_byte_is_noticed_and_invents_nothing() {
    let (folder, rows) = (tempdir().unwrap(), rows(30, 100));
    for path in every_form(folder.path(), &rows) {
        let whole = fs::read(&path).unwrap();
        // The last bytes of an MCAP file only repeat its first.
        for size in (0..whole.len() - 8).step_by(13) {
            fs::write(&path, &whole[..size]).unwrap();
            let Ok(bag) = Bag::open(&path) else { continue };
            let (read, damage) = read(&bag);
            assert!(read.iter().all(|row| rows.contains(row)), "{path:?} at {size}");
            assert!(!damage.is_empty(), "{path:?} at {size}");
        }
    }
}

#[test]
fn a_long_message_whose_end_is_cut_off_is_neither_counted_nor_read() {
    let (folder, rows) = (tempdir().unwrap(), rows(40, 10_000));
    let path = folder.path().join("a.db3");
    write_sqlite(&path, &rows);
    for _ in 0..50 {
        cut(&path, 0.99);
        let bag = Bag::open(&path).unwrap();
        let count = bag.topics().iter().map(|topic| topic.messages as usize).sum();
        assert!(count >= 10 && read(&bag).0 == sorted(&rows[..count]), "{count}");
    }
}

#[test]
fn messages_that_a_killed_recorder_left_in_sqlite_s_log_are_read() {
    let (live, left, rows) = (tempdir().unwrap(), tempdir().unwrap(), rows(200, 100));
    let database = rusqlite::Connection::open(live.path().join("run_0.db3")).unwrap();
    fill_sqlite(&database, &rows);
    for name in ["run_0.db3", "run_0.db3-wal"] {
        fs::copy(live.path().join(name), left.path().join(name)).unwrap();
    }
    let before = contents(left.path());
    let (read, damage) = open_and_read(left.path());
    assert!(read == sorted(&rows));
    assert_eq!(damage, ["run_0.db3: the recorder never closed it"]);
    assert!(contents(left.path()) == before);
}

#[test]
fn a_file_that_is_damaged_all_over_gives_a_short_list() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.mcap");
    write_mcap(&path, chunked(None), &rows(1000, 300));
    let mut bytes = fs::read(&path).unwrap();
    let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"abcd")).collect();
    places.into_iter().for_each(|at| bytes[at] = b'z');
    fs::write(&path, bytes).unwrap();
    let (_, damage) = open_and_read(&path);
    assert_eq!((damage.len(), &*damage[20]), (21, "and more"));
}
