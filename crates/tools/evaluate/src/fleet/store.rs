//! A fleet's results on disk, so that a run can resume and separate runs can be merged.
//!
//! Each bag has a folder for its report. A file in it, written last, holds a fingerprint of all that
//! the result depends on. The list of bags is written first, so one that nobody finished is missed.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::report::{RESULT, cannot_write, save_json};
use crate::{BagOutcome, Outcome, Replay};

const LIST: &str = "fleet.json";
const DONE: &str = "fingerprint.json";

/// One bag of a run.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    bag: String,
    /// From the run's folder.
    pub folder: PathBuf,
    fingerprint: u64,
}

/// Writes the list of a run's bags. All of its shards write the same.
pub(super) fn begin(run: &Path, replay: &Replay, bags: &[PathBuf]) -> Result<Vec<Entry>, String> {
    // The options hold the compiled rule files too.
    let common = hash((format!("{replay:?}"), env::current_exe().and_then(fs::read).ok()));
    let entry = |path: &PathBuf| {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        // A recorded configuration's rule files lie beside the bag's own.
        let is_folder = real.is_dir();
        let folder = if is_folder { Some(&*real) } else { real.parent() };
        let inside = folder.and_then(|it| fs::read_dir(it).ok()).into_iter().flatten().flatten();
        let is_rules = |file: &PathBuf| file.extension().is_some_and(|end| end == "visal");
        let inside = inside.map(|entry| entry.path()).filter(|file| is_folder || is_rules(file));
        let files: BTreeSet<_> = (inside.chain([path.clone()]))
            .filter_map(|file| Some((file.metadata().ok().filter(fs::Metadata::is_file)?, file)))
            .map(|(facts, file)| (file, facts.len(), facts.modified().ok()))
            .collect();
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        let name = name.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
        Entry {
            bag: path.display().to_string(),
            folder: format!("bags/{}-{:012x}", String::from_iter(name), hash(&real) >> 16).into(),
            fingerprint: hash((common, path, files)),
        }
    };
    let entries: Vec<_> = bags.iter().map(entry).collect();
    fs::create_dir_all(run).map_err(|cause| cannot_write(run, cause))?;
    save_json(&run.join(LIST), &entries).map(|()| entries)
}

/// Makes a folder that is about to get a single bag's report no longer pass for an older result.
pub(crate) fn forget(folder: &Path) {
    // Mostly they are not there.
    let _ = [LIST, DONE].map(|name| fs::remove_file(folder.join(name)));
}

impl Entry {
    /// Its result, if that is whole and up to date.
    pub fn result(&self, run: &Path) -> Option<BagOutcome> {
        let folder = run.join(&self.folder);
        read::<u64>(&folder.join(DONE)).ok().filter(|&done| done == self.fingerprint)?;
        read(&folder.join(RESULT)).ok()
    }

    pub fn finish(&self, run: &Path) -> Result<(), String> {
        save_json(&run.join(&self.folder).join(DONE), &self.fingerprint)
    }
}

/// The results that runs have left in these folders, each with the folder of its report. The same
/// result counts once.
pub fn merge(runs: &[PathBuf]) -> Result<(Vec<BagOutcome>, Vec<PathBuf>), String> {
    let mut results = Vec::new();
    for run in runs {
        if !run.join(LIST).exists() {
            let result = read(&run.join(RESULT)).map_err(|cause| {
                format!("{cause}; give folders that `safety replay -o` has written")
            });
            results.push((result?, run.clone()));
            continue;
        }
        for entry in read::<Vec<Entry>>(&run.join(LIST))? {
            let result = entry.result(run).unwrap_or_else(|| BagOutcome {
                bag: entry.bag,
                outcome: Outcome::failed("its replay has not finished; run it again to resume"),
            });
            results.push((result, run.join(entry.folder)));
        }
    }
    let mut seen = BTreeSet::new();
    results.retain(|(result, _)| seen.insert(hash(format!("{result:?}"))));
    Ok(results.into_iter().unzip())
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T, String> {
    let value = fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    value.map_err(|cause| format!("{}: {cause}", path.display()))
}

/// The same in every process of one build.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
