//! One fuzzer for every target. `$FUZZ_TARGET` chooses one, and without it they are listed. Its
//! seeds, which are made here or are the repository's own files, go to `$FUZZ_CORPUS`.
#![no_main]

mod bags;
mod messages;
mod pictures;
mod texts;
mod traffic;

// The writers of the bag tests make the seeds.
#[allow(dead_code)]
#[path = "../../crates/foundation/bag/tests/bags/files.rs"]
mod files;
#[allow(unused_imports)]
#[path = "../../crates/foundation/bag/tests/bags/ros1.rs"]
mod ros1;

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, process};

/// A name, what is done with an input, and the inputs to start from.
type Target = (&'static str, fn(&[u8]), fn() -> Vec<Vec<u8>>);

const TARGETS: [Target; 18] = [
    ("bag", bags::read, bags::seeds),
    ("metadata", bags::read_metadata, bags::metadata_seeds),
    ("ros1", messages::rewrite, messages::ros1_seeds),
    ("messages", messages::decode, messages::seeds),
    ("suite", traffic::deliver, traffic::seeds),
    ("replay", traffic::replay, traffic::seeds),
    ("e2e", traffic::protect, traffic::e2e_seeds),
    ("pictures", pictures::judge, pictures::seeds),
    ("picture_files", pictures::decode, pictures::file_seeds),
    ("config", texts::config, texts::config_seeds),
    ("nav2", texts::nav2, texts::nav2_seeds),
    ("scenario", texts::scenario, texts::scenario_seeds),
    ("labels", texts::labels, texts::labels_seeds),
    ("options", texts::options, texts::options_seeds),
    ("rules", texts::rules, texts::rules_seeds),
    ("stream", texts::stream, texts::stream_seeds),
    ("stl", texts::stl, texts::stl_seeds),
    ("mission", texts::mission, texts::mission_seeds),
];

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    let Ok(name) = env::var("FUZZ_TARGET") else {
        TARGETS.iter().for_each(|target| println!("{}", target.0));
        process::exit(0);
    };
    TARGETS.into_iter().find(|target| target.0 == name).expect("there is no such target")
});

fn sow() {
    let (_, _, seeds) = *CHOSEN;
    let Some(corpus) = env::var_os("FUZZ_CORPUS") else { return };
    for (number, seed) in seeds().iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |input: &[u8]| CHOSEN.1(input));
