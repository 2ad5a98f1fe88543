//! Verdicts: one generic record for every check, so that a new check changes no message type.

use std::fmt::{self, Display, Write};
use std::ops::Deref;

use serde::Serialize;

use crate::Mono;

/// How a check came out, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Within its limit.
    #[default]
    Ok,
    /// Degraded.
    Warn,
    /// There is no evidence yet, which permits no more than bad evidence does.
    Unchecked,
    /// Past its limit.
    Bad,
}

impl Level {
    /// Every level, in order.
    pub const ALL: [Self; 4] = [Self::Ok, Self::Warn, Self::Unchecked, Self::Bad];

    /// The name that users see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Warn => "warn",
            Self::Unchecked => "unchecked",
            Self::Bad => "bad",
        }
    }

    /// This level if `failed`, and otherwise `Ok`.
    pub fn when(self, failed: bool) -> Self {
        if failed { self } else { Self::Ok }
    }
}

/// One check's result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Check {
    /// What was checked: a sensor's name in the configuration, or a part of the suite.
    pub source: String,
    /// Which check.
    pub name: String,
    /// Which part of the source, such as a stereo camera's eye; usually empty.
    pub part: String,
    /// The result.
    pub level: Level,
    /// What was measured.
    pub value: f64,
    /// What it is compared with.
    pub limit: f64,
    /// Whether it latches the stop if it stays bad.
    pub latches: bool,
    /// What is wrong, in words; empty when all is well.
    pub detail: String,
}

impl Check {
    /// Overwrites this record, keeping its buffers.
    pub fn set(&mut self, source: &str, name: &str, level: Level, value: f64, limit: f64) {
        source.clone_into(&mut self.source);
        name.clone_into(&mut self.name);
        self.part.clear();
        self.detail.clear();
        (self.level, self.value, self.limit, self.latches) = (level, value, limit, true);
    }

    /// Becomes a copy of `from`, keeping its buffers.
    pub fn copy_from(&mut self, from: &Self) {
        self.set(&from.source, &from.name, from.level, from.value, from.limit);
        self.of_part(&from.part).latches = from.latches;
        self.detail.push_str(&from.detail);
    }

    /// Names the part of the source.
    pub fn of_part(&mut self, part: &str) -> &mut Self {
        part.clone_into(&mut self.part);
        self
    }

    /// Lets it stay bad for any time without latching.
    pub fn never_latching(&mut self) -> &mut Self {
        self.latches = false;
        self
    }

    /// Adds to the explanation, unless the check passed.
    pub fn because(&mut self, detail: impl Display) -> &mut Self {
        if self.level != Level::Ok {
            // Writing to a String cannot fail.
            let _ = write!(self.detail, "{detail}");
        }
        self
    }

    /// Whether both are results of the same check.
    pub fn same_check(&self, other: &Self) -> bool {
        self.name == other.name && self.source == other.source && self.part == other.part
    }
}

impl Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.source, self.name)?;
        if !self.part.is_empty() {
            write!(f, " ({})", self.part)?;
        }
        if !self.detail.is_empty() {
            write!(f, ": {}", self.detail)?;
        }
        write!(f, " [value {:.3}, limit {:.3}]", self.value, self.limit)
    }
}

/// A list of results that is refilled for every report without allocating.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    slots: Vec<Check>,
    used: usize,
}

impl Checks {
    /// Empties the list.
    pub fn clear(&mut self) {
        self.used = 0;
    }

    /// Appends a result.
    pub fn push(
        &mut self,
        source: &str,
        name: &str,
        level: Level,
        value: f64,
        limit: f64,
    ) -> &mut Check {
        if self.used == self.slots.len() {
            self.slots.push(Check::default());
        }
        let check = &mut self.slots[self.used];
        self.used += 1;
        check.set(source, name, level, value, limit);
        check
    }

    /// Appends a copy.
    pub fn push_copy(&mut self, from: &Check) {
        self.push("", "", from.level, from.value, from.limit).copy_from(from);
    }

    /// Appends the check that a topic with no stamps keeps arriving, and says whether it does.
    pub fn push_silence(
        &mut self,
        source: &str,
        topic: &str,
        heard: Option<Mono>,
        started: Mono,
        now: Mono,
        timeout: f64,
    ) -> bool {
        let silence = now - heard.unwrap_or(started);
        let level =
            if silence > timeout { Level::Bad } else { Level::Unchecked.when(heard.is_none()) };
        self.push(source, "timeout", level, silence, timeout)
            .because(format_args!("no message on {topic}"));
        level == Level::Ok
    }

    /// Appends a check for a peer whose type or QoS keeps it from using `topic`. It is for
    /// topics that may be silent, where no timeout would show the mistake.
    pub fn push_compatibility(
        &mut self,
        source: &str,
        topic: &str,
        incompatible: Option<&str>,
        level: Level,
    ) {
        let failed = incompatible.is_some();
        self.push(source, "compatible", level.when(failed), u8::from(failed).into(), 0.0)
            .because(format_args!("{topic} is incompatible: {}", incompatible.unwrap_or_default()));
    }
}

impl Deref for Checks {
    type Target = [Check];
    fn deref(&self) -> &[Check] {
        &self.slots[..self.used]
    }
}
