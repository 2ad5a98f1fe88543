//! What the suite's nodes tell `decision`, and the `safety_msgs/Protected` that carries it.

use safety_base::{Check, Checks, Level, Mono, Twist};

use crate::{Malformed, Message, Reader, Writer};

/// Bytes that begin with an E2E header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Protected<'a>(pub &'a [u8]);

impl<'a> Message<'a> for Protected<'a> {
    const TYPE: &'static str = "safety_msgs/msg/Protected";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        reader.sequence(1).map(Self)
    }

    fn write(&self, writer: &mut Writer<'_>) {
        writer.bytes(self.0);
    }
}

impl Protected<'_> {
    /// Replaces the buffer's contents with all that comes before `length` bytes of data, and says
    /// how long that is.
    pub fn begin(buffer: &mut Vec<u8>, length: usize) -> usize {
        Writer::new(buffer).count(length);
        buffer.len()
    }
}

/// One node's verdicts at one time.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// When they held. For an admission, this is when its life began.
    pub sent: Mono,
    /// What the envelope admits; from the other nodes, nothing.
    pub admission: Admission,
    /// Every check, healthy or not.
    pub checks: Checks,
}

/// A command that the envelope lets through.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Admission {
    /// The command, scaled down as far as needed.
    pub command: Twist,
    /// The most that is allowed along its arc, in m/s.
    pub speed_limit: f64,
    /// Whether its path misses the points behind the last obstacle stop.
    pub evades: bool,
    /// The profile in force, counted from 1; 0 for none.
    pub profile: u32,
}

impl Admission {
    /// The name of the envelope's check on free distance: `warn` when it limits the command, and
    /// `bad` when it allows nothing.
    pub const CHECK: &str = "envelope";
}

impl Report {
    /// Replaces the buffer's contents with a whole `Protected` message. Its data is `header` zero
    /// bytes and then the report, and `protect` is given that data to fill the header in. If that
    /// fails, no receiver accepts the report, so the node counts as dead.
    pub fn seal<'b, E>(
        &self,
        buffer: &'b mut Vec<u8>,
        header: usize,
        protect: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> &'b [u8] {
        let start = Protected::begin(buffer, 0);
        buffer.resize(start + header, 0);
        let mut writer = Writer::append(buffer);
        let Admission { command, speed_limit, evades, profile } = self.admission;
        writer
            .i64(self.sent.0)
            .f64s(&[command.x, command.y, command.turn, speed_limit])
            .bool(evades)
            .u32(profile);
        write_checks(&self.checks, &mut writer);
        let length = ((buffer.len() - start) as u32).to_le_bytes();
        buffer[start - length.len()..start].copy_from_slice(&length);
        let _ = protect(&mut buffer[start..]);
        buffer
    }

    /// Reads the data after the E2E header, keeping this report's buffers.
    pub fn read(&mut self, bytes: &[u8]) -> Result<(), Malformed> {
        let mut reader = Reader::new(bytes)?;
        self.sent = Mono(reader.i64()?);
        let [x, y, turn, speed_limit] = reader.f64s()?;
        let command = Twist::new(x, y, turn);
        if !command.is_finite() {
            return Err(Malformed::new("the admitted command is not finite"));
        }
        self.admission =
            Admission { command, speed_limit, evades: reader.bool()?, profile: reader.u32()? };
        read_checks(&mut reader, &mut self.checks)
    }
}

/// Writes a `safety_msgs/Check[]`.
pub(crate) fn write_checks(checks: &[Check], writer: &mut Writer<'_>) {
    writer.count(checks.len());
    for check in checks {
        writer.str(&check.source).str(&check.name).str(&check.part).str(check.level.name());
        writer.f64(check.value).f64(check.limit).bool(check.latches).str(&check.detail);
    }
}

pub(crate) fn read_checks(reader: &mut Reader<'_>, checks: &mut Checks) -> Result<(), Malformed> {
    checks.clear();
    for _ in 0..reader.u32()? {
        let (source, name, part) = (reader.str()?, reader.str()?, reader.str()?);
        let level = named(&Level::ALL, Level::name, reader.str()?)?;
        let check = checks.push(source, name, level, reader.f64()?, reader.f64()?).of_part(part);
        check.latches = reader.bool()?;
        check.detail.push_str(reader.str()?);
    }
    Ok(())
}

pub(crate) fn named<T: Copy>(
    all: &[T],
    name: fn(T) -> &'static str,
    text: &str,
) -> Result<T, Malformed> {
    let found = all.iter().copied().find(|&item| name(item) == text);
    found.ok_or_else(|| Malformed::new(format_args!("unknown name {text:?}")))
}
