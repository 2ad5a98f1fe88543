//! What a receiver says of one message.

use core::fmt;

use crate::Verdict;

/// Why a message is not intact, or not this link's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It has fewer bytes than this.
    TooShort(usize),
    /// It has more bytes than this.
    TooLong(usize),
    /// Its counter is beyond the profile's last.
    Counter,
    /// Its length is not the one in its header.
    Length,
    /// Its CRC is wrong.
    Corrupt,
    /// Its CRC is wrong, in a profile where another data ID looks the same.
    CorruptOrForeign,
    /// It is intact, but from another link.
    DataId,
}

/// The outcome of one call of a receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The next message.
    Ok,
    /// A later one, after this many were lost.
    OkSomeLost(u32),
    /// Nothing arrived.
    NoNewData,
    /// It is not intact.
    Error(Fault),
    /// Its counter is that of the message before.
    Repeated,
    /// Its counter is too far from that of the message before.
    WrongSequence,
    /// In profiles 1 and 2, the first intact message.
    Initial,
    /// In profiles 1 and 2, a message in sequence while the link proves itself again.
    Sync,
}

impl Status {
    /// Whether it is `Ok` or `OkSomeLost`.
    pub fn is_ok(self) -> bool {
        matches!(self, Self::Ok | Self::OkSomeLost(_))
    }

    /// What the state machine is given. From AUTOSAR's release 4.2 on, `Sync` counts as OK and
    /// `Initial` does not; `before_4_2` swaps them.
    pub fn verdict(self, before_4_2: bool) -> Verdict {
        match self {
            Self::Ok | Self::OkSomeLost(_) => Verdict::Ok,
            Self::Sync if !before_4_2 => Verdict::Ok,
            Self::Initial if before_4_2 => Verdict::Ok,
            Self::Error(_) => Verdict::Error,
            Self::NoNewData => Verdict::NoNewData,
            Self::Repeated | Self::WrongSequence | Self::Sync | Self::Initial => Verdict::Neither,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooShort(least) => return write!(f, "it is shorter than {least} bytes"),
            Self::TooLong(most) => return write!(f, "it is longer than {most} bytes"),
            Self::Counter => "its counter is beyond the profile's last",
            Self::Length => "its length is not the one in its header",
            Self::Corrupt => "its CRC is wrong",
            Self::CorruptOrForeign => "its CRC is wrong, or it has another data ID",
            Self::DataId => "its data ID is wrong",
        })
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ok => "it is the next one",
            Self::OkSomeLost(lost) => return write!(f, "{lost} were lost before it"),
            Self::NoNewData => "nothing arrived",
            Self::Error(fault) => return fault.fmt(f),
            Self::Repeated => "its counter is repeated",
            Self::WrongSequence => "its counter is out of sequence",
            Self::Initial => "it is the first, so its counter proves nothing",
            Self::Sync => "the counter is being followed again",
        })
    }
}

impl core::error::Error for Fault {}
