//! Writes the command's own files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;

pub fn create_folder(path: &Path) -> anyhow::Result<()> {
    named(path, fs::create_dir_all(path))
}

pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    named(path, fs::write(path, text))
}

/// For a file that a user may go on to edit, and which is therefore never replaced.
pub fn write_new(path: &Path, text: &str) -> anyhow::Result<()> {
    named(path, File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())))
}

fn named(path: &Path, result: io::Result<()>) -> anyhow::Result<()> {
    result.with_context(|| format!("cannot write {}", path.display()))
}
