//! What both ends of a link must agree on, and which choices go together.

use core::fmt;
use core::str::FromStr;

use crate::Profile;

/// Tells one link's messages from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataId {
    /// 32 bits in profiles 4, 7, 8 and 44, and otherwise 16.
    Number(u32),
    /// In profiles 2 and 22, a byte for each value of the counter.
    List([u8; 16]),
}

/// Which part of the data ID goes into the CRC of profiles 1 and 11.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IdMode {
    /// Both bytes.
    #[default]
    Both,
    /// The low byte under an even counter, and the high byte under an odd one. Profile 1 only.
    Alt,
    /// The low byte; the high one is ignored. Profile 1 only.
    Low,
    /// The low byte of a 12-bit ID, whose other four bits are sent.
    Nibble,
}

/// A link's settings, not yet checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The profile.
    pub profile: Profile,
    /// The data ID.
    pub data_id: DataId,
    /// Only profiles 1 and 11 have a choice.
    pub id_mode: IdMode,
    /// Where in a message the header starts, in bytes.
    pub offset: usize,
    /// In profiles 1 and 11, the counter's first bit in the message, if it is not just after the
    /// CRC. Bit 0 starts the low nibble of byte 0.
    pub counter_bit: Option<usize>,
    /// Likewise for the nibble of the data ID, which usually follows the counter.
    pub nibble_bit: Option<usize>,
    /// The least and the most bytes in a message, if they are narrower than the profile's.
    pub lengths: Option<(usize, usize)>,
}

/// Why settings make no link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalid {
    /// No profile has that number.
    Profile,
    /// The profile takes a list where a number was given, or the reverse.
    IdKind,
    /// The data ID is above this value.
    IdRange(u32),
    /// There is no such ID mode, or not in this profile.
    IdMode,
    /// The header cannot lie there.
    Offset,
    /// The counter or the ID's nibble cannot lie there.
    Nibbles,
    /// No message of those lengths holds the header and suits the profile.
    Lengths,
}

impl Layout {
    /// The header first, and messages of any length that the profile allows.
    pub const fn new(profile: Profile, data_id: DataId) -> Self {
        let id_mode = IdMode::Both;
        let (counter_bit, nibble_bit, lengths) = (None, None, None);
        Self { profile, data_id, id_mode, offset: 0, counter_bit, nibble_bit, lengths }
    }

    pub(crate) fn check_id(&self) -> Result<(), Invalid> {
        use Profile::*;
        let largest = match (self.profile, self.id_mode) {
            (P1 | P11, IdMode::Nibble) => 0xFFF,
            (P1, _) | (P5 | P6 | P11, IdMode::Both) => 0xFFFF,
            (_, IdMode::Both) => u32::MAX,
            _ => return Err(Invalid::IdMode),
        };
        match (self.data_id, self.profile.has_id_list()) {
            (DataId::Number(id), false) if id > largest => Err(Invalid::IdRange(largest)),
            (DataId::Number(_), false) | (DataId::List(_), true) => Ok(()),
            _ => Err(Invalid::IdKind),
        }
    }

    /// The first bits of the counter's nibble and of the ID's, and the bytes up to the header's end.
    pub(crate) fn places(&self) -> Result<(usize, Option<usize>, usize), Invalid> {
        let Self { profile, offset, .. } = *self;
        let bit = |after| offset.saturating_mul(8).saturating_add(after);
        if offset >= profile.longest() || (profile == Profile::P2 && offset > 0) {
            return Err(Invalid::Offset);
        }
        if !matches!(profile, Profile::P1 | Profile::P11) {
            let moved = self.counter_bit.or(self.nibble_bit).is_some();
            let end = offset.saturating_add(profile.header());
            return if moved { Err(Invalid::Nibbles) } else { Ok((bit(8), None, end)) };
        }
        let counter = self.counter_bit.unwrap_or(bit(8));
        let nibble = (self.id_mode == IdMode::Nibble).then(|| self.nibble_bit.unwrap_or(bit(12)));
        let is_free = |bit: usize| bit.is_multiple_of(4) && bit / 8 != offset;
        let nibble_fits = |nibble| is_free(nibble) && nibble != counter;
        if !is_free(counter) || !nibble.map_or(self.nibble_bit.is_none(), nibble_fits) {
            return Err(Invalid::Nibbles);
        }
        Ok((counter, nibble, offset.max(counter.max(nibble.unwrap_or(0)) / 8) + 1))
    }
}

impl FromStr for IdMode {
    type Err = Invalid;
    fn from_str(text: &str) -> Result<Self, Invalid> {
        [("both", Self::Both), ("alt", Self::Alt), ("low", Self::Low), ("nibble", Self::Nibble)]
            .into_iter()
            .find_map(|(name, mode)| text.eq_ignore_ascii_case(name).then_some(mode))
            .ok_or(Invalid::IdMode)
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Profile => "the profiles are 1, 2, 4, 5, 6, 7, 8, 11, 22 and 44",
            Self::IdKind => "profiles 2 and 22 take a list of 16 data IDs, and the others one",
            Self::IdRange(most) => return write!(f, "the data ID can be at most {most:#x} here"),
            Self::IdMode => {
                "the ID modes are both, alt, low and nibble in profile 1, and both and nibble in \
                 profile 11; the other profiles have none"
            }
            Self::Offset => {
                "the header must lie within the profile's longest message, and first in profile 2"
            }
            Self::Nibbles => {
                "only profiles 1 and 11 can move the counter and, in nibble mode, the ID: each to \
                 a multiple of 4 bits of its own, outside the CRC"
            }
            Self::Lengths => "no message of that length holds the header and suits the profile",
        })
    }
}

impl core::error::Error for Invalid {}
