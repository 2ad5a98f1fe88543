//! The files that a configuration names. Its text carries a copy of each, as a second YAML document,
//! so that a recording of that text replays on any computer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{ConfigError, Problems, read};

/// Starts the second document.
const MARK: &str =
    "\n--- # Copies of the files that are named above. These count, and not those on the disk.";

type Texts = BTreeMap<String, String>;

pub(crate) struct Files {
    folder: PathBuf,
    /// The copies that came with the text.
    given: Texts,
    used: RefCell<Texts>,
}

/// A configuration's text as its sections, and the copies after them if there are any.
pub fn split(text: &str) -> (&str, &str) {
    text.split_at(text.find(MARK).unwrap_or(text.len()))
}

impl Files {
    /// For the configuration at `path`, whose text is in these two parts.
    pub fn new((sections, copies): (&str, &str), path: &Path) -> Result<Self, ConfigError> {
        // The empty lines keep an error's line number true.
        let copies = "\n".repeat(sections.matches('\n').count()) + copies;
        let given: Option<Texts> = Problems::new("", path)?.deserialize(&copies)?;
        let folder = path.parent().unwrap_or(Path::new("")).into();
        Ok(Self { folder, given: given.unwrap_or_default(), used: RefCell::default() })
    }

    /// Where a file is on the disk, and what errors call it.
    pub fn path(&self, file: &Path) -> PathBuf {
        self.folder.join(file)
    }

    pub fn is_copied(&self, file: &Path) -> bool {
        self.given.contains_key(&*file.to_string_lossy())
    }

    pub fn read(&self, file: &Path) -> Result<String, ConfigError> {
        self.read_or(&file.to_string_lossy(), || read(&self.path(file)))
    }

    /// The copy under this name, or else what `find` gives.
    pub fn read_or<E>(
        &self,
        name: &str,
        find: impl FnOnce() -> Result<String, E>,
    ) -> Result<String, E> {
        let text = self.given.get(name).cloned().map_or_else(find, Ok)?;
        self.used.borrow_mut().insert(name.into(), text.clone());
        Ok(text)
    }

    /// The second document, with every file that was read; empty if none was.
    pub fn copies(self) -> Result<String, ConfigError> {
        let used = self.used.into_inner();
        if used.is_empty() {
            return Ok(String::new());
        }
        let yaml = serde_saphyr::to_string(&used).map_err(|why| ConfigError(why.to_string()))?;
        Ok(format!("{MARK}\n{yaml}"))
    }
}
