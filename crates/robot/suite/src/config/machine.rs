//! The sections on the robot's computer. They change no verdict.

use std::path::PathBuf;

use serde::Deserialize;

use super::problems::Problems;
use super::schema::{Sections, blank_is_default};

/// What is recorded, and where.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct BlackBox {
    /// When it records.
    pub record: Record,
    /// By default, beside the latch file.
    pub folder: Option<PathBuf>,
    /// The most megabytes that its recordings take.
    pub quota_mb: f64,
    /// The most megabytes of messages that it holds in memory.
    pub memory_mb: f64,
    /// Seconds kept before a stop.
    pub before: f64,
    /// And after its start.
    pub after: f64,
}

impl Default for BlackBox {
    fn default() -> Self {
        Self {
            record: Record::Stops,
            folder: None,
            quota_mb: 2000.0,
            memory_mb: 500.0,
            before: 15.0,
            after: 5.0,
        }
    }
}

/// When the black box records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    /// Around each stop.
    Stops,
    /// Always.
    All,
    /// Never.
    Off,
}

/// How the nodes that can stop the robot are scheduled.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Realtime {
    /// The `SCHED_RR` priority of `decision`, with the others below it; 0 for none. Without it,
    /// `decision` alone takes one, where that is permitted.
    pub priority: Option<u8>,
    /// The cores that they run on; all if empty.
    #[serde(deserialize_with = "blank_is_default")]
    pub cpus: Vec<u16>,
    /// Whether their memory is never paged out.
    pub lock_memory: bool,
}

pub(super) fn validate(Sections { black_box, realtime, .. }: &Sections, problems: &mut Problems) {
    problems.within("black_box.quota_mb", Some(black_box.quota_mb), 1.0..=1e8);
    problems.within("black_box.memory_mb", Some(black_box.memory_mb), 1.0..=1e6);
    problems.within("black_box.before", Some(black_box.before), 0.0..=3600.0);
    problems.within("black_box.after", Some(black_box.after), 0.0..=3600.0);
    // The other nodes take the two priorities below it, and 99 belongs to the kernel.
    let priority = realtime.priority.filter(|&priority| priority != 0);
    problems.within("realtime.priority", priority.map(f64::from), 3.0..=98.0);
    let highest = realtime.cpus.iter().max().copied();
    problems.within("realtime.cpus", highest.map(f64::from), 0.0..=1023.0);
}
