//! Which files make up a bag, and which bags a folder holds.

use std::fs;
use std::path::Path;

use safety_bag::{Bag, find};
use tempfile::tempdir;

use crate::files::*;
use crate::ros1;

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
fn ros_1_splits_have_their_own_dates_and_the_last_may_be_open() {
    let (folder, rows) = (tempdir().unwrap(), rows(90, 100));
    let names = ["10-00-00_0.bag", "10-01-00_1.bag", "10-02-00_2.bag.active"];
    for (name, part) in names.into_iter().zip(rows.chunks(30)) {
        let bytes = ros1::file("none", part, name.ends_with("bag"));
        fs::write(folder.path().join(format!("row_2024-05-06-{name}")), bytes).unwrap();
    }
    assert_eq!(find(folder.path()), [folder.path()]);
    let (read, damage) = open_and_read(folder.path());
    assert!(read == sorted(&rows));
    assert!(matches!(&damage[..], [one] if one.contains("2.bag.active: cut short")), "{damage:?}");
}

#[test]
fn lyricals_splits_have_their_number_first_and_their_own_dates() {
    let folder = tempdir().unwrap();
    let rows: Vec<Row> = rows(110, 100).into_iter().map(|row| (row.0, 7, row.2)).collect();
    for (number, part) in rows.chunks(10).enumerate() {
        let name = format!("{number}_row_4_2026_05_06-10_{number:02}_30.mcap");
        write_mcap(&folder.path().join(name), chunked(None), part);
    }
    assert_eq!(find(folder.path()), [folder.path()]);
    assert!(open_and_read(folder.path()) == (rows, vec![]));
}

#[test]
fn every_version_of_the_metadata_names_the_files() {
    let rows = rows(20, 100);
    for version in 1..=9 {
        let folder = tempdir().unwrap();
        write_sqlite(&folder.path().join("run_0.db3"), &rows);
        write_sqlite(&folder.path().join("stray.db3"), &rows);
        let prefix = if version < 4 { "run/" } else { "" };
        let qos = match version {
            ..4 => "",
            4..9 => r#", offered_qos_profiles: "- history: 3\n  depth: 0""#,
            _ => ", offered_qos_profiles: [{history: unknown, depth: 0}]",
        };
        let added = [
            (3, "compression_format: ''\n  compression_mode: ''"),
            (5, "files: [{path: run_0.db3, message_count: 20}]"),
            (6, "custom_data: ~"),
            (8, "ros_distro: jazzy"),
        ];
        let added = added.iter().filter(|(since, _)| version >= *since);
        let text = format!(
            "rosbag2_bagfile_information:
  version: {version}
  storage_identifier: sqlite3
  relative_file_paths: [{prefix}run_0.db3, {prefix}run_1.db3]
  topics_with_message_count:
    - topic_metadata: {{name: /quiet, type: a/msg/B, serialization_format: cdr{qos}}}
      message_count: 0
{}",
            added.map(|(_, lines)| format!("  {lines}\n")).collect::<String>()
        );
        fs::write(folder.path().join("metadata.yaml"), text).unwrap();
        let bag = Bag::open(folder.path()).unwrap();
        let missing = "run_1.db3: metadata.yaml lists it, but it is missing".into();
        assert!(read(&bag) == (sorted(&rows), vec![missing]), "{version}");
        assert_eq!(bag.topics()[2].name, "/quiet");
    }
}

#[test]
fn a_folder_of_bags_is_searched() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    assert_eq!(find(root), [root]);
    let files = "a.bag try_1.bag try_2.bag notes.txt .hidden/b.mcap may/run/run_0.mcap \
                 may/run/run_1.mcap may/run/._run_0.mcap may/lone.DB3.zst";
    for path in files.split(' ').map(|name| root.join(name)) {
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "")).unwrap();
    }
    std::os::unix::fs::symlink(root, root.join("may/back")).unwrap();
    let bags = ["a.bag", "may/lone.DB3.zst", "may/run", "try_1.bag", "try_2.bag"];
    assert_eq!(find(root), bags.map(|name| root.join(name)));
    assert_eq!(find(Path::new("absent")), [Path::new("absent")]);
}

#[test]
fn what_cannot_be_read_is_named_with_a_remedy() {
    let folder = tempdir().unwrap();
    assert!(error(folder.path()).contains("no .mcap, .db3 or .bag file"));
    assert!(error(&folder.path().join("absent")).contains("absent: No such file"));
    let header = ros1::record(&[("op", &[3]), ("encryptor", b"rosbag/AesCbcEncryptor")], &[]);
    for (name, bytes, expected) in [
        ("a.bag", b"#ROSRECORD V1.2\n".to_vec(), "rosbag fix"),
        ("b.bag", [b"#ROSBAG V2.0\n", &*header].concat(), "rosbag decrypt"),
        ("c.mcap", b"hello".to_vec(), "not MCAP, sqlite3 or ROS 1"),
        ("d.db3", b"SQLite format 3\0 and no more".to_vec(), "not a readable ROS 2 bag"),
        ("e.mcap", b"version https://git-lfs".to_vec(), "git lfs pull"),
        ("f.tar.xz", b"\xfd7zXZ\0".to_vec(), "unpack it first"),
        ("g.db3.zstd", zstd::encode_all(&b"x"[..], 1).unwrap(), "not a bag"),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        assert!(error(&path).contains(name) && error(&path).contains(expected), "{}", error(&path));
    }
    assert!(error(folder.path()).contains("not parts of one recording"));
}
