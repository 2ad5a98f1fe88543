//! End-to-end protection: a header that lets a receiver detect corrupted, repeated, lost, reordered
//! and masquerading messages, whatever carried them. The layout is compatible with public
//! implementations of AUTOSAR's E2E profile 7. This crate knows no clock, so silence and delay are
//! for its user to watch.

#![no_std]

use core::fmt;
use core::ops::Range;

use crc::{CRC_64_XZ, Crc, Table};

/// The header's length in bytes.
pub const HEADER: usize = 20;

const CRC: Range<usize> = 0..8;
const LENGTH: Range<usize> = 8..12;
const COUNTER: Range<usize> = 12..16;
const DATA_ID: Range<usize> = 16..20;

static CRC64: Crc<u64, Table<16>> = Crc::<u64, Table<16>>::new(&CRC_64_XZ);

/// What both ends of a link agree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// Tells this link's messages from all others.
    pub data_id: u32,
    /// Where in a message the header starts, in bytes.
    pub offset: usize,
}

/// The sending end.
#[derive(Clone, Debug)]
pub struct Sender {
    link: Link,
    counter: u32,
}

/// The receiving end.
#[derive(Clone, Debug)]
pub struct Receiver {
    link: Link,
    max_delta: u32,
    counter: u32,
}

/// Why a message must not be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It cannot hold the header, or its length is not the one in the header.
    Length,
    /// Its CRC is wrong.
    Corrupt,
    /// It is intact, but from another link.
    DataId,
    /// Its counter is that of the message before.
    Repeated,
    /// Its counter is too far from that of the message before.
    WrongSequence,
}

impl Sender {
    /// A sender whose first message has this counter; a new link starts at 0.
    pub fn new(link: Link, counter: u32) -> Self {
        Self { link, counter }
    }

    /// Fills in the message's header. One too short or too long for it is left as it is, and no
    /// receiver accepts it.
    pub fn protect(&mut self, message: &mut [u8]) {
        let Ok(length) = self.link.length(message) else { return };
        let header = &mut message[self.link.offset..];
        header[LENGTH].copy_from_slice(&length.to_be_bytes());
        header[COUNTER].copy_from_slice(&self.counter.to_be_bytes());
        header[DATA_ID].copy_from_slice(&self.link.data_id.to_be_bytes());
        let crc = self.link.crc(message);
        message[self.link.offset..][CRC].copy_from_slice(&crc);
        self.counter = self.counter.wrapping_add(1);
    }
}

impl Receiver {
    /// A receiver that lets the counter advance by at most `max_delta` a message.
    pub fn new(link: Link, max_delta: u32) -> Self {
        Self { link, max_delta, counter: u32::MAX }
    }

    /// Checks a message, and says how many were lost before it. After `WrongSequence` the count
    /// goes on from that message, so a receiver that joins late loses one.
    pub fn check(&mut self, message: &[u8]) -> Result<u32, Fault> {
        let length = self.link.length(message)?;
        let header = &message[self.link.offset..];
        let field = |at: Range<usize>| header[at].iter().fold(0, |n, &b| n << 8 | u32::from(b));
        if field(LENGTH) != length {
            return Err(Fault::Length);
        }
        if header[CRC] != self.link.crc(message) {
            return Err(Fault::Corrupt);
        }
        if field(DATA_ID) != self.link.data_id {
            return Err(Fault::DataId);
        }
        let delta = field(COUNTER).wrapping_sub(self.counter);
        self.counter = field(COUNTER);
        match delta {
            0 => Err(Fault::Repeated),
            _ if delta > self.max_delta => Err(Fault::WrongSequence),
            _ => Ok(delta - 1),
        }
    }
}

impl Link {
    fn length(&self, message: &[u8]) -> Result<u32, Fault> {
        let fits = message.len() >= self.offset.saturating_add(HEADER);
        u32::try_from(message.len()).ok().filter(|_| fits).ok_or(Fault::Length)
    }

    fn crc(&self, message: &[u8]) -> [u8; 8] {
        let mut digest = CRC64.digest();
        digest.update(&message[..self.offset]);
        digest.update(&message[self.offset + CRC.end..]);
        digest.finalize().to_be_bytes()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Length => "its length is wrong",
            Self::Corrupt => "its CRC is wrong",
            Self::DataId => "its data ID is wrong",
            Self::Repeated => "its counter is repeated",
            Self::WrongSequence => "its counter is out of sequence",
        })
    }
}

impl core::error::Error for Fault {}
