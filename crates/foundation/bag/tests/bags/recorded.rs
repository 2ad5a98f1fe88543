//! Public recordings, against an independent reader.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use safety_bag::{Bag, find};

use crate::files::*;

/// `rosbags` refuses this one. Its counts are those of its `metadata.yaml`.
const REFUSED: &str = "rosbag2-format/tests/mcap/bag_with_topics_and_service_events";

fn shared() -> Option<PathBuf> {
    let bags = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data/bags");
    if !bags.exists() {
        eprintln!("skipped: there is no {}", bags.display());
    }
    bags.canonicalize().ok()
}

/// For each topic with messages: its name, their number, and the sum of their times and checksums.
fn digest(path: &Path) -> Vec<String> {
    let bag = Bag::open(path).unwrap();
    let (rows, damage) = read(&bag);
    assert!(damage.is_empty() && rows.is_sorted_by_key(|row| row.1), "{path:?} {damage:?}");
    let mut sums = BTreeMap::<usize, (u64, u32)>::new();
    for (topic, time, bytes) in rows {
        let (count, sum) = sums.entry(topic).or_default();
        *count += 1;
        *sum = sum.wrapping_add(time as u32).wrapping_add(crc32fast::hash(&bytes));
    }
    let line = |(topic, (count, sum)): (usize, _)| {
        assert_eq!(bag.topics()[topic].messages, count);
        format!("{}\t{count}\t{sum:08x}", bag.topics()[topic].name)
    };
    sums.into_iter().map(line).collect()
}

#[test]
fn every_recording_has_the_counts_times_and_bytes_that_rosbags_reads() {
    let Some(shared) = shared() else { return };
    let mut lines = Vec::new();
    for path in find(&shared) {
        let name = path.strip_prefix(&shared).unwrap().to_str().unwrap();
        let topics = digest(&path);
        let counts: Vec<_> = topics.iter().filter_map(|line| line.split('\t').nth(1)).collect();
        match name {
            REFUSED => assert_eq!(counts, ["4", "4", "1", "1"]),
            _ if name.starts_with("mcap-conformance") => assert_eq!(counts, ["10"]),
            _ => lines.extend(topics.iter().map(|topic| format!("{name}\t{topic}"))),
        }
    }
    // The folder may have gained bags since.
    for line in include_str!("recorded.tsv").lines().skip(1) {
        assert!(lines.iter().any(|ours| ours == line), "{line} is not among {lines:#?}");
    }
}

#[test]
fn the_archived_recording_does_too() {
    let Some(shared) = shared() else { return };
    let archive = fs::read_dir(shared.join("pointcloud-mcap-sim")).unwrap().next().unwrap();
    let (archive, folder) = (archive.unwrap().path(), tempfile::tempdir().unwrap());
    assert!(error(&archive).contains("unpack it first"));
    let mut tar = Command::new("tar");
    assert!(tar.arg("-xf").arg(archive).current_dir(&folder).status().unwrap().success());
    assert_eq!(digest(&find(folder.path())[0]), ["/point_cloud\t263\t4303773e"]);
}
