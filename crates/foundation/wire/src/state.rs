//! What `decision` tells the world: `safety_msgs/SuiteState`, and the same as diagnostics.

use std::fmt::Write;

use safety_base::{Check, Checks, Level, Stamp};

use crate::report::{named, read_checks, write_checks};
use crate::{Header, Malformed, Message, Reader, Writer};

/// What the suite is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Waiting for good evidence from every source.
    #[default]
    Starting,
    /// All is well and there is no command.
    Idle,
    /// The command passes.
    Run,
    /// A check warns, or the envelope limits the command.
    Slow,
    /// The envelope allows nothing, or a check is bad.
    Stop,
    /// Stopped until a reset.
    Latched,
    /// A person drives at a crawl.
    Override,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 7] = [
        Self::Starting,
        Self::Idle,
        Self::Run,
        Self::Slow,
        Self::Stop,
        Self::Latched,
        Self::Override,
    ];

    /// The name that users see.
    pub fn name(self) -> &'static str {
        ["starting", "idle", "run", "slow", "stop", "latched", "override"][self as usize]
    }

    /// Whether the suite holds the robot still.
    pub fn is_stopped(self) -> bool {
        matches!(self, Self::Starting | Self::Stop | Self::Latched)
    }
}

/// What a stop is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    /// The suite has not yet had good evidence.
    Startup,
    /// The envelope allows nothing.
    Obstacle,
    /// A check is bad.
    Fault,
}

impl StopKind {
    const ALL: [Self; 3] = [Self::Startup, Self::Obstacle, Self::Fault];

    /// The name that users see.
    pub fn name(self) -> &'static str {
        ["startup", "obstacle", "fault"][self as usize]
    }
}

/// The mode, its cause and every check.
#[derive(Clone, Debug, Default)]
pub struct SuiteState {
    /// When it held.
    pub stamp: Stamp,
    /// The mode.
    pub mode: Mode,
    /// Why the suite slows or stops, in words; empty when all is well.
    pub cause: String,
    /// What a stop is for.
    pub kind: Option<StopKind>,
    /// The source of the check behind the cause.
    pub source: String,
    /// That check's name.
    pub check: String,
    /// The most that is allowed along the commanded arc, in m/s.
    pub speed_limit: f64,
    /// Every check, healthy or not.
    pub checks: Checks,
}

impl SuiteState {
    /// Each source's worst check, in the order of the sources' first checks.
    pub fn sources(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().enumerate().filter_map(|(index, first)| {
            let seen = self.checks[..index].iter().rev().any(|check| check.source == first.source);
            let worse = |a: &'_ Check, b: &'_ Check| b.level > a.level;
            (!seen)
                .then(|| self.of(&first.source).fold(first, |a, b| if worse(a, b) { b } else { a }))
        })
    }

    fn of<'a>(&'a self, source: &'a str) -> impl Iterator<Item = &'a Check> {
        self.checks.iter().filter(move |check| check.source == source)
    }
}

impl Message<'_> for SuiteState {
    const TYPE: &'static str = "safety_msgs/msg/SuiteState";

    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        let mut state = Self {
            stamp: Header::read(reader)?.stamp,
            mode: named(&Mode::ALL, Mode::name, reader.str()?)?,
            cause: reader.str()?.into(),
            kind: match reader.str()? {
                "" => None,
                kind => Some(named(&StopKind::ALL, StopKind::name, kind)?),
            },
            source: reader.str()?.into(),
            check: reader.str()?.into(),
            speed_limit: reader.f64()?,
            checks: Checks::default(),
        };
        for _ in 0..reader.u32()? {
            let (_source, _level) = (reader.str()?, reader.str()?);
        }
        read_checks(reader, &mut state.checks)?;
        Ok(state)
    }

    fn write(&self, writer: &mut Writer<'_>) {
        Header { stamp: self.stamp, frame: "" }.write(writer);
        writer.str(self.mode.name()).str(&self.cause).str(self.kind.map_or("", StopKind::name));
        writer
            .str(&self.source)
            .str(&self.check)
            .f64(self.speed_limit)
            .count(self.sources().count());
        for worst in self.sources() {
            writer.str(&worst.source).str(worst.level.name());
        }
        write_checks(&self.checks, writer);
    }
}

/// A state as REP 107 diagnostics: a status for the mode, and one for each source.
#[derive(Clone, Copy, Debug)]
pub struct Diagnostics<'a>(pub &'a SuiteState);

impl Diagnostics<'_> {
    /// Its ROS name.
    pub const TYPE: &'static str = "diagnostic_msgs/msg/DiagnosticArray";

    /// Replaces the buffer's contents with the whole message. `text` is scratch space.
    pub fn encode<'b>(&self, buffer: &'b mut Vec<u8>, text: &mut String) -> &'b [u8] {
        const HARDWARE: &str = "safety";
        let code = |level| match level {
            Level::Ok => 0,
            Level::Warn => 1,
            Level::Bad => 2,
            Level::Unchecked => 3,
        };
        let mut print = |writer: &mut Writer<'_>, words: std::fmt::Arguments<'_>| {
            text.clear();
            // Writing to a String cannot fail.
            let _ = text.write_fmt(words);
            writer.str(text);
        };
        let state = self.0;
        let writer = &mut Writer::new(buffer);
        Header { stamp: state.stamp, frame: "" }.write(writer);
        let level = match state.mode {
            Mode::Idle | Mode::Run => Level::Ok,
            _ if state.kind == Some(StopKind::Fault) => Level::Bad,
            _ => Level::Warn,
        };
        writer.count(1 + state.sources().count()).u8(code(level)).str("safety: mode");
        writer.str(state.mode.name()).str(HARDWARE).count(1).str("cause").str(&state.cause);
        for worst in state.sources() {
            print(writer.u8(code(worst.level)), format_args!("safety: {}", worst.source));
            match worst.level {
                Level::Ok => print(writer, format_args!("ok")),
                _ => print(writer, format_args!("{worst}")),
            }
            writer.str(HARDWARE).count(state.of(&worst.source).count());
            for Check { name, part, level, value, limit, .. } in state.of(&worst.source) {
                let space = if part.is_empty() { "" } else { " " };
                print(writer, format_args!("{part}{space}{name}"));
                print(writer, format_args!("{}: {value:.3} (limit {limit:.3})", level.name()));
            }
        }
        buffer
    }
}
