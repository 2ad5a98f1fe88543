//! The list of what is wrong with a bag.

use std::fmt::Display;
use std::path::Path;

/// A ruined file has a fault in every chunk, and nobody reads more than this many.
const MOST_NOTES: usize = 20;

/// Each fault once, in the order of finding.
#[derive(Clone, Debug, Default)]
pub(crate) struct Damage(pub Vec<String>);

impl Damage {
    /// Names the file alone, so that results do not depend on where the bag is kept.
    pub fn note(&mut self, path: &Path, cause: impl Display) {
        let note = match self.0.len() {
            ..MOST_NOTES => format!("{}: {cause}", path.file_name().unwrap_or_default().display()),
            _ => "and more".into(),
        };
        if !self.0.contains(&note) {
            self.0.push(note);
        }
    }
}
