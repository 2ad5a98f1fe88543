//! Finds a bag's files. `metadata.yaml` helps, but a recorder that is killed writes none.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::OpenError;
use crate::block::Channel;
use crate::damage::Damage;

pub(crate) const METADATA: &str = "metadata.yaml";
/// Thousands of topics and splits take a few megabytes.
const LARGEST_METADATA: u64 = 16 << 20;
const EXTENSIONS: [&str; 3] = ["mcap", "db3", "bag"];
/// What follows the extension of a compressed file, and of one that ROS 1 did not close.
const SUFFIXES: [&str; 3] = ["zstd", "zst", "active"];
/// The forms of the time in the name of each split: ROS 1's, and rosbag2's since Lyrical.
const ROS1_DATE: &str = "0000-00-00-00-00-00";
const ROS2_DATE: &str = "_0000_00_00-00_00_00";

#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// In the order of recording.
    pub files: Vec<PathBuf>,
    /// The topics in `metadata.yaml`. An MCAP file may leave out those that had no message.
    pub channels: Vec<Channel>,
    pub damage: Damage,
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

/// Every bag in a folder and below it, by name. Any other path is itself, and so is a folder
/// without bags, so that opening it says what is wrong.
pub fn find(path: &Path) -> Vec<PathBuf> {
    let (mut bags, mut folders, mut seen) = (Vec::new(), vec![path.to_owned()], BTreeSet::new());
    while let Some(folder) = folders.pop() {
        // Links may lead in a circle.
        if !folder.canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        let entries = visible(&folder).unwrap_or_default();
        let files = storage_files(&entries);
        let is_split = files.len() > 1 && split_of(&files[0]).1 == Some(0) && are_splits(&files);
        if is_split || !information(&folder).relative_file_paths.is_empty() {
            bags.push(folder);
        } else {
            bags.extend(files);
        }
        folders.extend(entries.into_iter().filter(|entry| entry.is_dir()));
    }
    bags.sort();
    match &bags[..] {
        [] => vec![path.into()],
        [only] if only.parent() == Some(path) && only.is_file() => vec![path.into()],
        _ => bags,
    }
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
    let mut files = storage_files(&visible(folder).map_err(|e| OpenError::new(folder, e))?);
    if files.is_empty() {
        let cause = "it holds no .mcap, .db3 or .bag file";
        return Err(OpenError::new(folder, cause));
    }
    let information = information(folder);
    // Early versions put the folder's name before each file's.
    let names = information.relative_file_paths.iter().filter_map(|path| path.file_name());
    let listed: BTreeSet<_> = names.map(|name| plain(&folder.join(name))).collect();
    let found: BTreeSet<_> = files.iter().map(|file| plain(file)).collect();
    let mut damage = Damage::default();
    // When none of the names is found, the files were renamed.
    if !listed.is_disjoint(&found) {
        files.retain(|file| listed.contains(&plain(file)));
        let cause = format!("{METADATA} lists it, but it is missing");
        listed.difference(&found).for_each(|path| damage.note(path, &cause));
    } else if files.len() < listed.len() {
        let cause = format!("it lists {} files, and there are {}", listed.len(), files.len());
        damage.note(Path::new(METADATA), cause);
    } else if listed.is_empty() {
        if !are_splits(&files) {
            let cause = "its files are not parts of one recording; name one of them";
            return Err(OpenError::new(folder, cause));
        }
        let number = |file| split_of(file).1.unwrap_or(0);
        let gaps = files.windows(2).filter(|two| number(&two[1]) - number(&two[0]) > 1);
        gaps.for_each(|two| damage.note(&two[0], "the next file is missing"));
    }
    let channels = information.topics_with_message_count.into_iter().map(|t| t.topic_metadata);
    Ok(Listing { files, channels: channels.collect(), damage })
}

/// macOS leaves a hidden `._NAME` beside each file that it copies to a stick.
fn visible(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.flatten();
    let entries = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    Ok(entries.map(|entry| entry.path()).collect())
}

/// In the order of recording. A file that has been unpacked stands for the compressed one.
fn storage_files(entries: &[PathBuf]) -> Vec<PathBuf> {
    let is_storage = |path: &&PathBuf| {
        let plain = plain(path);
        has_extension(&plain, &EXTENSIONS) && path.is_file() && (plain == **path || !plain.exists())
    };
    let mut files: Vec<_> = entries.iter().filter(is_storage).cloned().collect();
    files.sort_by_cached_key(|path| (split_of(path), path.clone()));
    files
}

/// Whether these sorted files have one name, and each its own number.
fn are_splits(files: &[PathBuf]) -> bool {
    files.windows(2).all(|two| {
        let ((name, number), (next_name, next)) = (split_of(&two[0]), split_of(&two[1]));
        name == next_name && number < next
    })
}

/// The files say all that is needed, so an unreadable `metadata.yaml` is like a missing one.
fn information(folder: &Path) -> Information {
    let path = Some(folder.join(METADATA)).filter(|path| path.is_file());
    let file = path.and_then(|path| File::open(path).ok());
    let text = file.and_then(|file| io::read_to_string(file.take(LARGEST_METADATA)).ok());
    let metadata = text.and_then(|text| serde_saphyr::from_str::<Metadata>(&text).ok());
    metadata.map(|metadata| metadata.rosbag2_bagfile_information).unwrap_or_default()
}

fn has_extension(path: &Path, among: &[&str]) -> bool {
    path.extension().is_some_and(|end| among.iter().any(|known| end.eq_ignore_ascii_case(known)))
}

/// The path without its suffix.
fn plain(path: &Path) -> PathBuf {
    if has_extension(path, &SUFFIXES) { path.with_extension("") } else { path.into() }
}

/// The recording's name and the file's number in it: `run_10.mcap` and `10_run_DATE.mcap` are `run`
/// and 10.
fn split_of(path: &Path) -> (String, Option<u64>) {
    let path = plain(path);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let parts = match without_date(&stem, ROS2_DATE) {
        Some(rest) => rest.split_once('_').map(|(number, name)| (name, number)),
        None => stem.rsplit_once('_'),
    };
    let numbered = parts.and_then(|(name, number)| Some((name, number.parse().ok()?)));
    let Some((name, number)) = numbered else { return (stem.into(), None) };
    (without_date(name, ROS1_DATE).unwrap_or(name).into(), Some(number))
}

fn without_date<'a>(name: &'a str, date: &str) -> Option<&'a str> {
    let form: String = name.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    Some(&name[..form.strip_suffix(date)?.len()])
}
