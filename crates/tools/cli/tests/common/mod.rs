//! Runs the `safety` command for the tests.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The top of the repository.
pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");

/// Runs it in `folder`, and checks its exit status.
#[track_caller]
pub fn safety(folder: impl AsRef<Path>, args: &[&str], status: i32) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_safety"));
    let output = command.current_dir(folder).args(args).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{args:?}: {output:?}");
    output
}

/// Likewise with `--json`.
#[track_caller]
pub fn json(folder: impl AsRef<Path>, args: &[&str], status: i32) -> serde_json::Value {
    serde_json::from_slice(&safety(folder, &[args, &["--json"]].concat(), status).stdout).unwrap()
}

/// The folder of recordings beside the repository, which are not ours to ship.
pub fn shared() -> Option<PathBuf> {
    let shared = Path::new(ROOT).join("../shared");
    if !shared.join("data").is_dir() {
        println!("skipped: ../shared is absent");
        return None;
    }
    Some(shared)
}
