//! Bags that are written here, by our writer and by the storage libraries, and then read back.

use std::fs;
use std::path::{Path, PathBuf};

use mcap::records::MessageHeader;
use mcap::{Compression, WriteOptions};
use safety_bag::{Bag, BagWriter, LARGEST_BLOCK};
use safety_base::Stamp;
use tempfile::tempdir;

const TYPE: &str = "std_msgs/msg/String";
const TOPICS: [&str; 2] = ["/a", "/b"];

/// A topic's index, a log time and the bytes.
type Row = (usize, i64, Vec<u8>);

/// Messages whose times are a little out of order, as a recorder's are.
fn rows(count: i64, size: usize) -> Vec<Row> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut row = |n| {
        let bytes = [0, 1, 0, 0].into_iter().chain((4..size).map(|_| random.u8(..4))).collect();
        (random.usize(..2), n * 10 + random.i64(0..50), bytes)
    };
    (0..count).map(&mut row).collect()
}

fn sorted(rows: &[Row]) -> Vec<Row> {
    let mut rows = rows.to_vec();
    rows.sort_by_key(|row| row.1);
    rows
}

fn write_mcap(path: &Path, options: WriteOptions, rows: &[Row]) {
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

fn chunked(compression: Option<Compression>) -> WriteOptions {
    WriteOptions::new().compression(compression).compression_threads(0).chunk_size(Some(2000))
}

fn write_sqlite(path: &Path, rows: &[Row]) {
    let database = rusqlite::Connection::open(path).unwrap();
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
fn every_form(folder: &Path, rows: &[Row]) -> Vec<PathBuf> {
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
    paths
}

fn read(bag: &Bag) -> (Vec<Row>, Vec<String>) {
    let (mut messages, mut rows) = (bag.messages(|_| true), Vec::new());
    while let Some(message) = messages.next_message() {
        rows.push((message.topic, message.time.0, message.bytes.to_vec()));
    }
    (rows, messages.damage().to_vec())
}

fn open_and_read(path: &Path) -> (Vec<Row>, Vec<String>) {
    read(&Bag::open(path).unwrap())
}

fn cut(path: &Path, share: f64) {
    let bytes = fs::read(path).unwrap();
    fs::write(path, &bytes[..(bytes.len() as f64 * share) as usize]).unwrap();
}

#[test]
fn every_form_gives_the_same_messages_in_time_order_and_nothing_is_written() {
    let (folder, rows) = (tempdir().unwrap(), rows(3000, 600));
    let paths = every_form(folder.path(), &rows);
    let expected = sorted(&rows);
    for path in &paths {
        let bag = Bag::open(path).unwrap();
        assert!(read(&bag) == (expected.clone(), vec![]), "{path:?}");
        assert_eq!(bag.span(), Some((Stamp(expected[0].1), Stamp(expected[2999].1))));
        for (index, topic) in bag.topics().iter().enumerate() {
            let count = rows.iter().filter(|row| row.0 == index).count() as u64;
            assert_eq!((&*topic.name, &*topic.type_name), (TOPICS[index], TYPE));
            assert_eq!(topic.messages, count, "{path:?}");
        }
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), paths.len());
}

#[test]
fn only_wanted_topics_are_read() {
    let (folder, rows) = (tempdir().unwrap(), rows(200, 50));
    for path in every_form(folder.path(), &rows) {
        let bag = Bag::open(&path).unwrap();
        let (mut messages, mut count) = (bag.messages(|topic| topic == 1), 0);
        while let Some(message) = messages.next_message() {
            assert_eq!(message.topic, 1);
            count += 1;
        }
        assert_eq!(count, rows.iter().filter(|row| row.0 == 1).count());
    }
}

#[test]
fn a_file_that_is_cut_short_gives_its_intact_part() {
    let (folder, rows) = (tempdir().unwrap(), rows(400, 300));
    for path in every_form(folder.path(), &rows) {
        cut(&path, 0.5);
        let bag = Bag::open(&path).unwrap();
        let (read, damage) = read(&bag);
        assert!(read.len() > 150 && read == sorted(&rows[..read.len()]), "{path:?} {}", read.len());
        assert_eq!(bag.topics().iter().map(|t| t.messages).sum::<u64>(), read.len() as u64);
        assert_eq!(damage.len(), 1, "{path:?}");
    }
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
fn splits_without_metadata_are_read_in_numeric_order() {
    let folder = tempdir().unwrap();
    // With equal times, only the order of the files decides.
    let rows: Vec<Row> = rows(120, 300).into_iter().map(|row| (row.0, 7, row.2)).collect();
    let split = |number| folder.path().join(format!("run_{number}.mcap"));
    for (number, part) in rows.chunks(10).enumerate() {
        write_mcap(&split(number), chunked(None), part);
    }
    assert!(open_and_read(folder.path()) == (rows.clone(), vec![]));

    fs::remove_file(split(3)).unwrap();
    fs::write(split(11), "").unwrap();
    let (read, damage) = open_and_read(folder.path());
    assert!(read == [&rows[..30], &rows[40..110]].concat());
    assert_eq!(damage, ["run_2.mcap: the next file is missing", "run_11.mcap: the file is empty"]);
}

#[test]
fn blocks_that_all_overlap_are_still_merged_in_order() {
    let folder = tempdir().unwrap();
    // Each chunk starts with a time of zero, and together they exceed what is held in memory.
    let pair = |n: i64| [(0, 0, vec![n as u8]), (1, n + 1, vec![n as u8; 8 << 20])];
    let rows: Vec<Row> = (0..12).flat_map(pair).collect();
    let path = folder.path().join("a.mcap");
    write_mcap(&path, chunked(Some(Compression::Lz4)), &rows);
    assert!(open_and_read(&path) == (sorted(&rows), vec![]));
}

#[test]
fn messages_that_were_compressed_one_by_one_are_unpacked_within_a_limit() {
    let (folder, mut rows) = (tempdir().unwrap(), rows(20, 100));
    let pack = |row: &Row| (row.0, row.1, zstd::encode_all(&*row.2, 1).unwrap());
    let mut packed: Vec<Row> = rows.iter().map(pack).collect();
    let megabyte = zstd::encode_all(&*vec![0; 1 << 20], 1).unwrap();
    let too_large = (0, 1000, megabyte.repeat((LARGEST_BLOCK >> 20) + 1));
    packed.push(too_large.clone());
    rows.push(too_large);
    write_sqlite(&folder.path().join("a_0.db3"), &packed);
    assert!(open_and_read(folder.path()).0 == sorted(&rows));
}

#[test]
fn what_cannot_be_read_is_named_with_a_remedy() {
    let folder = tempdir().unwrap();
    let error = |path: &Path| Bag::open(path).unwrap_err().to_string();
    assert!(error(folder.path()).contains("no .mcap or .db3 file"));
    assert!(error(&folder.path().join("absent")).contains("absent: No such file"));
    for (name, bytes, expected) in [
        ("a.bag", b"#ROSBAG V2.0\n".to_vec(), "rosbags-convert"),
        ("b.db3.zstd", zstd::encode_all(&b"x"[..], 1).unwrap(), "zstd -d"),
        ("c.mcap", b"hello".to_vec(), "neither MCAP nor sqlite3"),
        ("d.db3", b"SQLite format 3\0 and no more".to_vec(), "not a readable ROS 2 bag"),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        assert!(error(&path).contains(name) && error(&path).contains(expected), "{}", error(&path));
    }
    assert!(error(folder.path()).contains("not parts of one recording"));
}

#[test]
fn random_damage_never_panics() {
    let (folder, mut random) = (tempdir().unwrap(), fastrand::Rng::with_seed(2));
    let mut noticed = 0;
    for path in every_form(folder.path(), &rows(40, 100)) {
        let whole = fs::read(&path).unwrap();
        for _ in 0..300 {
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
fn our_own_bags_read_back_and_are_the_same_every_time() {
    let rows = rows(2000, 1000);
    let written = [tempdir().unwrap(), tempdir().unwrap()].map(|parent| {
        let folder = parent.path().join("run: 1");
        let mut writer = BagWriter::create(&folder).unwrap();
        let ids = TOPICS.map(|name| writer.add_topic(name, TYPE, false).unwrap());
        writer.add_topic("/state", "safety_msgs/msg/SuiteState", true).unwrap();
        assert!(writer.add_topic("/x", "other/msg/Type", false).is_err());
        assert!(writer.write(ids[0], Stamp(-1), &[]).is_err());
        for (topic, time, bytes) in &rows {
            writer.write(ids[*topic], Stamp(*time), bytes).unwrap();
        }
        writer.finish().unwrap();

        let bag = Bag::open(&folder.join("metadata.yaml")).unwrap();
        assert!(read(&bag) == (sorted(&rows), vec![]));
        assert_eq!((&*bag.topics()[2].name, bag.topics()[2].messages), ("/state", 0));
        ["metadata.yaml", "run: 1_0.mcap"].map(|name| fs::read(folder.join(name)).unwrap())
    });
    assert!(written[0] == written[1]);
}

#[test]
fn bags_from_every_rosbag2_release_have_their_known_counts() {
    let bags = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data/bags");
    if !bags.exists() {
        return eprintln!("skipped: there is no {}", bags.display());
    }
    for (name, count) in [
        ("odom-mcap", 598),
        ("rosbag2-format/compressed/message_compression", 1127),
        ("rosbag2-format/empty", 0),
        ("rosbag2-format/old-0fcb2e4", 7),
        ("rosbag2-format/old-e02bc77", 7),
        ("rosbag2-format/py/mcap/talker", 20),
        ("rosbag2-format/py/mcap/wbag", 6074),
        ("rosbag2-format/py/sqlite3/wbag", 6074),
        ("rosbag2-format/seek/mcap/test_bag_for_seek", 5),
        ("rosbag2-format/tests/mcap/cdr_test", 7),
        ("rosbag2-format/tests/sqlite3/bag_with_topics_and_service_events", 10),
    ] {
        let (rows, damage) = open_and_read(&bags.join(name));
        assert_eq!((rows.len(), damage), (count, vec![]), "{name}");
        assert!(rows.is_sorted_by_key(|row| row.1) && rows.iter().all(|row| row.2[0] == 0));
    }
    let mut files = 0;
    for entry in fs::read_dir(bags.join("mcap-conformance")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|end| end == "mcap") {
            let (rows, damage) = open_and_read(&path);
            assert_eq!((rows.len(), damage), (10, vec![]), "{path:?}");
            files += 1;
        }
    }
    assert!(files > 0);
}
