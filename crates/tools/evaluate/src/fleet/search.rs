//! Finds the bags in folders.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::report::RECORDING;

/// The bags at and below the paths, in order and each once, without those of earlier reports. A path
/// that has none is kept, so that opening it says what is wrong.
pub fn find_bags(paths: &[PathBuf]) -> Vec<PathBuf> {
    let within = |path: &PathBuf| {
        let mut found = safety_bag::find(path);
        found.retain(|bag| !bag.ends_with(RECORDING));
        if found.is_empty() { vec![path.clone()] } else { found }
    };
    let mut seen = BTreeSet::new();
    let is_new = |bag: &PathBuf| seen.insert(bag.canonicalize().unwrap_or_else(|_| bag.clone()));
    paths.iter().flat_map(within).filter(is_new).collect()
}
