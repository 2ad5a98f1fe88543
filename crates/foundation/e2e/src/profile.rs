//! What each profile's header holds, and where.

use core::fmt;

use crate::Invalid;
use crate::checksum::Checksum;

/// A header's layout and its CRC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// CRC-8 and a 4-bit counter, for classic CAN.
    P1 = 1,
    /// Like 1, with another CRC-8 and a data ID for each count.
    P2 = 2,
    /// CRC-32, length, a 16-bit counter and the data ID.
    P4 = 4,
    /// CRC-16 and an 8-bit counter.
    P5 = 5,
    /// CRC-16, length and an 8-bit counter.
    P6 = 6,
    /// CRC-64, length, a 32-bit counter and the data ID, for messages of any size.
    P7 = 7,
    /// Like 7, with a CRC-32.
    P8 = 8,
    /// Profile 1's header, with the later profiles' receiver.
    P11 = 11,
    /// Profile 2's header at any offset, with the later profiles' receiver.
    P22 = 22,
    /// Profile 4's header, for longer messages.
    P44 = 44,
}

/// A big-endian number's place in the header and its size, in bytes. Size 0 is not sent.
pub(crate) type Field = (usize, usize);
pub(crate) const ABSENT: Field = (0, 0);

pub(crate) struct Shape {
    pub checksum: Checksum,
    pub crc_at: usize,
    pub length: Field,
    /// Absent where the counter is a nibble.
    pub counter: Field,
    pub data_id: Field,
}

impl Profile {
    /// Every profile.
    pub const ALL: [Self; 10] = {
        use Profile::*;
        [P1, P2, P4, P5, P6, P7, P8, P11, P22, P44]
    };

    /// The header's length in bytes.
    pub const fn header(self) -> usize {
        match self {
            Self::P1 | Self::P2 | Self::P11 | Self::P22 => 2,
            Self::P5 => 3,
            Self::P6 => 5,
            Self::P4 | Self::P44 => 12,
            Self::P8 => 16,
            Self::P7 => 20,
        }
    }

    /// The longest message in bytes, with its header.
    pub const fn longest(self) -> usize {
        match self {
            Self::P1 | Self::P11 => 32,
            Self::P2 => 256,
            Self::P4 | Self::P5 | Self::P6 => 4096,
            Self::P44 => 65_535,
            Self::P7 | Self::P8 | Self::P22 => u32::MAX as usize,
        }
    }

    /// The counter of a new link's first message.
    pub const fn first_counter(self) -> u32 {
        self.has_id_list() as u32
    }

    /// The counter after which it starts again at 0.
    pub const fn last_counter(self) -> u32 {
        match self {
            Self::P1 | Self::P11 => 14,
            Self::P2 | Self::P22 => 15,
            Self::P5 | Self::P6 => 255,
            Self::P4 | Self::P44 => 65_535,
            Self::P7 | Self::P8 => u32::MAX,
        }
    }

    /// Whether its data ID is a list.
    pub const fn has_id_list(self) -> bool {
        matches!(self, Self::P2 | Self::P22)
    }

    /// How many messages after `from` the counter `to` comes.
    pub(crate) const fn delta(self, from: u32, to: u32) -> u32 {
        if to >= from { to - from } else { self.last_counter() - from + to + 1 }
    }

    pub(crate) const fn shape(self) -> Shape {
        let (checksum, crc_at, length, counter, data_id) = match self {
            Self::P1 | Self::P11 => (Checksum::J1850, 0, ABSENT, ABSENT, ABSENT),
            Self::P2 | Self::P22 => (Checksum::H2f, 0, ABSENT, ABSENT, ABSENT),
            Self::P4 | Self::P44 => (Checksum::P4, 8, (0, 2), (2, 2), (4, 4)),
            Self::P5 => (Checksum::Ccitt, 0, ABSENT, (2, 1), ABSENT),
            Self::P6 => (Checksum::Ccitt, 0, (2, 2), (4, 1), ABSENT),
            Self::P7 => (Checksum::Xz, 0, (8, 4), (12, 4), (16, 4)),
            Self::P8 => (Checksum::P4, 0, (4, 4), (8, 4), (12, 4)),
        };
        Shape { checksum, crc_at, length, counter, data_id }
    }
}

impl TryFrom<u32> for Profile {
    type Error = Invalid;
    fn try_from(number: u32) -> Result<Self, Invalid> {
        Self::ALL.into_iter().find(|&profile| profile as u32 == number).ok_or(Invalid::Profile)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "profile {}", *self as u32)
    }
}
