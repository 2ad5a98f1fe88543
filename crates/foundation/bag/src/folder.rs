//! Finds a bag's files. `metadata.yaml` helps, but a recorder that is killed writes none.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::OpenError;
use crate::block::Channel;

pub(crate) const METADATA: &str = "metadata.yaml";
const EXTENSIONS: [&str; 4] = ["mcap", "db3", "zstd", "bag"];

#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// In the order of recording.
    pub files: Vec<PathBuf>,
    /// The topics in `metadata.yaml`. An MCAP file may leave out those that had no message.
    pub channels: Vec<Channel>,
    pub damage: Vec<String>,
}

#[derive(Deserialize)]
struct Metadata {
    rosbag2_bagfile_information: Information,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Information {
    relative_file_paths: Vec<PathBuf>,
    topics_with_message_count: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    topic_metadata: Channel,
}

pub(crate) fn list(path: &Path) -> Result<Listing, OpenError> {
    let kind = fs::metadata(path).map_err(|error| OpenError::new(path, error))?;
    if kind.is_dir() {
        list_folder(path)
    } else if !kind.is_file() {
        Err(OpenError::new(path, "a bag is a file or a folder"))
    } else if path.ends_with(METADATA) {
        list_folder(&path.with_file_name("."))
    } else {
        Ok(Listing { files: vec![path.into()], ..Listing::default() })
    }
}

fn list_folder(folder: &Path) -> Result<Listing, OpenError> {
    let is_storage = |path: &PathBuf| {
        let known = path.extension().is_some_and(|end| EXTENSIONS.iter().any(|e| end == *e));
        let unpacked = path.extension().is_some_and(|end| end == "zstd") && unpacked(path).exists();
        // macOS leaves a hidden `._NAME` beside each file that it copies to a stick.
        known && !unpacked && path.is_file() && !split_of(path).0.starts_with('.')
    };
    let entries = fs::read_dir(folder).map_err(|error| OpenError::new(folder, error))?;
    let mut files: Vec<_> = entries.flatten().map(|e| e.path()).filter(is_storage).collect();
    files.sort_by_cached_key(|path| (split_of(path), path.clone()));

    let information = information(folder).unwrap_or_default();
    // Early versions put the folder's name before each file's.
    let names = information.relative_file_paths.iter().filter_map(|path| path.file_name());
    let listed: Vec<_> = names.map(|name| unpacked(&folder.join(name))).collect();
    let mut damage = Vec::new();
    // When none of the names is found, the files were renamed.
    if files.iter().any(|file| listed.contains(&unpacked(file))) {
        files.retain(|file| listed.contains(&unpacked(file)));
        let missing = listed.iter().filter(|&path| files.iter().all(|f| unpacked(f) != *path));
        let cause = format!("{METADATA} lists it, but it is missing");
        damage.extend(missing.map(|path| crate::bag::damage(path, &cause)));
    }

    let (Some(first), Some(last)) = (files.first(), files.last()) else {
        let cause = "it holds no .mcap or .db3 file; for a folder of bags, name each: FOLDER/*";
        return Err(OpenError::new(folder, cause));
    };
    if listed.is_empty() {
        if split_of(first).0 != split_of(last).0 {
            let cause = "its files are not parts of one recording; name each: FOLDER/*";
            return Err(OpenError::new(folder, cause));
        }
        let gaps = files.windows(2).filter(|two| split_of(&two[1]).1 - split_of(&two[0]).1 > 1);
        damage.extend(gaps.map(|two| crate::bag::damage(&two[0], "the next file is missing")));
    }
    let channels = information.topics_with_message_count.into_iter().map(|t| t.topic_metadata);
    Ok(Listing { files, channels: channels.collect(), damage })
}

/// The files say all that is needed, so an unreadable `metadata.yaml` is like a missing one.
fn information(folder: &Path) -> Option<Information> {
    let text = fs::read_to_string(folder.join(METADATA)).ok()?;
    Some(serde_saphyr::from_str::<Metadata>(&text).ok()?.rosbag2_bagfile_information)
}

fn unpacked(path: &Path) -> PathBuf {
    if path.extension().is_some_and(|end| end == "zstd") {
        path.with_extension("")
    } else {
        path.into()
    }
}

/// The recording's name and the file's number in it: `run_10.mcap` is `("run", 10)`.
fn split_of(path: &Path) -> (String, u64) {
    let path = unpacked(path);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let numbered = stem.rsplit_once('_').and_then(|(name, n)| Some((name, n.parse().ok()?)));
    let (name, number) = numbered.unwrap_or((&stem, 0));
    (name.into(), number)
}
