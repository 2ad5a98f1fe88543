//! Writes and verifies one message's header.

use crate::profile::{ABSENT, Field};
use crate::{DataId, Fault, IdMode, Invalid, Layout, Profile};

/// Settings that go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    profile: Profile,
    data_id: DataId,
    id_mode: IdMode,
    offset: usize,
    counter_bit: usize,
    nibble_bit: Option<usize>,
    shortest: usize,
    longest: usize,
}

/// The sending end, which counts its messages.
#[derive(Clone, Debug)]
pub struct Sender {
    link: Link,
    counter: u32,
}

/// Calls a method with the link's profile as a constant. Inlined, that gives each profile its own
/// code with fixed fields, which saves a quarter of the time for a CAN frame.
macro_rules! with_profile {
    ($link:ident.$method:ident $arguments:tt) => {
        with_profile!($link.$method $arguments: P1 P2 P4 P5 P6 P7 P8 P11 P22 P44)
    };
    ($link:ident.$method:ident $arguments:tt: $($profile:ident)*) => {
        match $link.profile {
            $(Profile::$profile => Link { profile: Profile::$profile, ..*$link }.$method $arguments,)*
        }
    };
}

impl Link {
    /// Checks the settings.
    pub fn new(layout: Layout) -> Result<Self, Invalid> {
        let Layout { profile, data_id, id_mode, offset, .. } = layout;
        layout.check_id()?;
        let (counter_bit, nibble_bit, end) = layout.places()?;
        if end > profile.longest() {
            return Err(Invalid::Offset);
        }
        let (shortest, longest) = layout.lengths.unwrap_or((end, profile.longest()));
        if ![end, shortest, longest, profile.longest()].is_sorted() {
            return Err(Invalid::Lengths);
        }
        Ok(Self { profile, data_id, id_mode, offset, counter_bit, nibble_bit, shortest, longest })
    }

    /// Profile 7 with its header first, which suits any ID and any message.
    pub fn profile7(data_id: u32) -> Self {
        Self::new(Layout::new(Profile::P7, DataId::Number(data_id))).expect("any ID suits it")
    }

    /// Its profile.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// The bytes in its shortest message.
    pub fn shortest(&self) -> usize {
        self.shortest
    }

    /// Fills in the message's header, or leaves the message as it is.
    pub fn protect(&self, message: &mut [u8], counter: u32) -> Result<(), Fault> {
        with_profile!(self.write(message, counter))
    }

    /// The counter of a message that is intact and this link's.
    pub fn verify(&self, message: &[u8]) -> Result<u32, Fault> {
        with_profile!(self.read(message))
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn write(&self, message: &mut [u8], counter: u32) -> Result<(), Fault> {
        let (shape, length) = (self.profile.shape(), self.length(message)?);
        if counter > self.profile.last_counter() {
            return Err(Fault::Counter);
        }
        if shape.counter == ABSENT {
            put_nibble(message, self.counter_bit, counter);
        }
        if let Some(bit) = self.nibble_bit {
            put_nibble(message, bit, self.id(counter) >> 8);
        }
        let header = &mut message[self.offset..];
        put(header, shape.length, length);
        put(header, shape.counter, counter.into());
        put(header, shape.data_id, self.id(counter).into());
        let crc = self.crc(message, counter);
        put(&mut message[self.offset..], (shape.crc_at, shape.checksum.size()), crc);
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn read(&self, message: &[u8]) -> Result<u32, Fault> {
        let (shape, length) = (self.profile.shape(), self.length(message)?);
        let header = &message[self.offset..];
        let counter = match shape.counter {
            ABSENT => nibble(message, self.counter_bit),
            field => get(header, field) as u32,
        };
        let id = self.id(counter);
        if counter > self.profile.last_counter() {
            Err(Fault::Counter)
        } else if shape.length != ABSENT && get(header, shape.length) != length {
            Err(Fault::Length)
        } else if get(header, (shape.crc_at, shape.checksum.size())) != self.crc(message, counter) {
            Err(if shape.data_id == ABSENT { Fault::CorruptOrForeign } else { Fault::Corrupt })
        } else if (shape.data_id != ABSENT && get(header, shape.data_id) != id.into())
            || self.nibble_bit.is_some_and(|bit| nibble(message, bit) != id >> 8)
        {
            Err(Fault::DataId)
        } else {
            Ok(counter)
        }
    }

    fn length(&self, message: &[u8]) -> Result<u64, Fault> {
        match message.len() {
            length if length < self.shortest => Err(Fault::TooShort(self.shortest)),
            length if length > self.longest => Err(Fault::TooLong(self.longest)),
            length => Ok(length as u64),
        }
    }

    fn id(&self, counter: u32) -> u32 {
        match self.data_id {
            DataId::Number(id) => id,
            DataId::List(ids) => ids[counter as usize % ids.len()].into(),
        }
    }

    /// Over all but its own field, and over the part of the data ID that is not sent.
    #[cfg_attr(feature = "fast", inline(always))]
    fn crc(&self, message: &[u8], counter: u32) -> u64 {
        let shape = self.profile.shape();
        let (checksum, at) = (shape.checksum, self.offset + shape.crc_at);
        let (before, after) = (&message[..at], &message[at + checksum.size()..]);
        let [low, high, ..] = self.id(counter).to_le_bytes();
        match self.profile {
            Profile::P1 | Profile::P11 => {
                let id: &[u8] = match self.id_mode {
                    IdMode::Both => &[low, high],
                    IdMode::Alt if counter % 2 == 1 => &[high],
                    IdMode::Alt | IdMode::Low => &[low],
                    IdMode::Nibble => &[low, 0],
                };
                checksum.of([id, before, after])
            }
            Profile::P2 | Profile::P22 => checksum.of([before, after, &[low]]),
            // The one field that is little-endian.
            Profile::P5 => (checksum.of([before, after, &[low, high]]) as u16).swap_bytes().into(),
            Profile::P6 => checksum.of([before, after, &[high, low]]),
            _ => checksum.of([before, after, &[]]),
        }
    }
}

impl Sender {
    /// A sender whose first message has this counter, such as [`Profile::first_counter`].
    pub fn new(link: Link, counter: u32) -> Self {
        Self { link, counter }
    }

    /// Its link.
    pub fn link(&self) -> &Link {
        &self.link
    }

    /// Fills in the message's header. One that does not suit the link is left as it is.
    pub fn protect(&mut self, message: &mut [u8]) -> Result<(), Fault> {
        self.link.protect(message, self.counter)?;
        let wraps = self.counter == self.link.profile.last_counter();
        self.counter = if wraps { 0 } else { self.counter + 1 };
        Ok(())
    }
}

fn get(header: &[u8], (at, size): Field) -> u64 {
    header[at..at + size].iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn put(header: &mut [u8], (at, size): Field, number: u64) {
    header[at..at + size].copy_from_slice(&number.to_be_bytes()[8 - size..]);
}

fn nibble(message: &[u8], bit: usize) -> u32 {
    u32::from(message[bit / 8] >> (bit % 8) & 0xF)
}

fn put_nibble(message: &mut [u8], bit: usize, number: u32) {
    let (byte, shift) = (&mut message[bit / 8], bit % 8);
    *byte = *byte & !(0xF << shift) | (number as u8) << shift;
}
