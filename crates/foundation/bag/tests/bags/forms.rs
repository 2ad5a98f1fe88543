//! Whole bags, in every storage.

use std::fs;

use mcap::Compression;
use safety_bag::{Bag, BagWriter};
use safety_base::Stamp;
use safety_wire::{Cloud, Header, Message, Range};
use tempfile::tempdir;

use crate::files::*;

#[test]
fn every_form_gives_the_same_messages_in_time_order_and_nothing_is_written() {
    let (folder, rows) = (tempdir().unwrap(), rows(3000, 600));
    let paths = every_form(folder.path(), &rows);
    let (expected, before) = (sorted(&rows), contents(folder.path()));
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
    assert!(contents(folder.path()) == before);
}

#[test]
fn only_wanted_topics_are_read() {
    let (folder, rows) = (tempdir().unwrap(), rows(200, 50));
    for path in every_form(folder.path(), &rows) {
        let bag = Bag::open(&path).unwrap();
        let (mut messages, mut count) = (bag.messages(|topic| topic == 1), 0);
        assert_eq!(messages.progress(), 0.0);
        while let Some(message) = messages.next_message() {
            assert_eq!(message.topic, 1);
            count += 1;
        }
        assert_eq!(messages.progress(), 1.0);
        assert_eq!(count, rows.iter().filter(|row| row.0 == 1).count());
    }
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
fn a_hundred_blocks_whose_messages_take_turns_are_not_read_again_for_each() {
    let folder = tempdir().unwrap();
    let row = |n: i64| (0, n % 500 * 100 + n / 500, n.to_be_bytes().repeat(256));
    let rows: Vec<Row> = (0..50_000).map(row).collect();
    let path = folder.path().join("a.mcap");
    write_mcap(&path, chunked(Some(Compression::Zstd)).chunk_size(Some(1 << 20)), &rows);
    assert!(open_and_read(&path) == (sorted(&rows), vec![]));
}

#[test]
fn our_own_bags_read_back_and_are_the_same_every_time() {
    let rows = rows(2000, 1000);
    let written = [tempdir().unwrap(), tempdir().unwrap()].map(|parent| {
        let folder = parent.path().join("run: 1");
        let mut writer = BagWriter::create(&folder).unwrap();
        let ids = TOPICS.map(|name| writer.add_topic(name, TYPE, false).unwrap());
        writer.add_topic("/state", "safety_msgs/msg/SuiteState", true).unwrap();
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
fn a_range_from_humble_is_written_as_its_schema_says() {
    let (header, field_of_view) = (Header::default(), 0.5);
    let jazzy = Range { header, field_of_view, min_range: 0.1, max_range: 4.0, range: 1.0 };
    let (folder, jazzy) = (tempdir().unwrap(), jazzy.to_bytes());
    let mut writer = BagWriter::create(folder.path().join("run").as_path()).unwrap();
    let topic = writer.add_topic("/sonar", Range::TYPE, false).unwrap();
    for bytes in [&jazzy[..jazzy.len() - 4], &jazzy] {
        writer.write(topic, Stamp(1), bytes).unwrap();
    }
    writer.finish().unwrap();
    assert_eq!(open_and_read(&folder.path().join("run")).0, vec![(0, 1, jazzy); 2]);
}

#[test]
fn older_packages_of_the_same_message_get_todays_name() {
    for (recorded, name) in [
        ("livox_interfaces/msg/CustomMsg", Cloud::LIVOX),
        ("livox_ros_driver/msg/CustomMsg", Cloud::LIVOX),
        ("tf/msg/tfMessage", "tf2_msgs/msg/TFMessage"),
        ("std_msgs/String", TYPE),
        ("std_srvs/srv/Trigger_Event", "std_srvs/srv/Trigger_Event"),
    ] {
        let folder = tempdir().unwrap();
        let mut writer = BagWriter::create(folder.path().join("run").as_path()).unwrap();
        writer.add_topic("/a", recorded, false).and_then(|_| writer.finish()).unwrap();
        assert_eq!(Bag::open(&folder.path().join("run")).unwrap().topics()[0].type_name, name);
    }
}

#[test]
fn zstd_by_file_by_message_and_by_chunk_give_the_same_and_leave_the_folder_alone() {
    let rows = rows(600, 100);
    let pack = |row: &Row| (row.0, row.1, zstd::encode_all(&*row.2, 1).unwrap());
    for mode in ["file", "message", "chunk"] {
        let folder = tempdir().unwrap();
        // More splits than are kept open at once.
        for (number, part) in rows.chunks(100).enumerate() {
            let path = folder.path().join(format!("run_{number}.db3"));
            match mode {
                "chunk" => {
                    write_mcap(&path.with_extension("mcap"), chunked(Some(Compression::Zstd)), part)
                }
                "message" => write_sqlite(&path, &part.iter().map(pack).collect::<Vec<_>>()),
                _ => {
                    write_sqlite(&path, part);
                    compress(&path);
                    fs::remove_file(path).unwrap();
                }
            }
        }
        // A folder's time changes with any file that is made in it, even for a moment.
        let state = || (contents(folder.path()), folder.path().metadata().unwrap().modified().ok());
        let before = state();
        assert!(open_and_read(folder.path()) == (sorted(&rows), vec![]), "{mode}");
        assert!(state() == before, "{mode}");
    }
}

#[test]
fn a_bag_can_be_read_from_several_threads() {
    let (folder, rows) = (tempdir().unwrap(), rows(300, 100));
    for path in every_form(folder.path(), &rows) {
        let bag = Bag::open(&path).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| assert!(read(&bag).0 == sorted(&rows)));
            }
        });
    }
}
