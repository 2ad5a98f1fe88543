//! The frames that a CAN bridge publishes.

use std::ops::Range;

use safety_base::Stamp;

use crate::{Header, Malformed, Message, Reader};

/// Picks one message's data frames from all of a bus's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CanAddress {
    /// The identifier.
    pub id: u32,
    /// Whether it has 29 bits and not 11.
    pub extended: bool,
    /// Whether the topic's type is `FD_FRAME` and not `FRAME`.
    pub fd: bool,
}

impl CanAddress {
    /// The type of classic frames.
    pub const FRAME: &str = "can_msgs/msg/Frame";
    /// The type of CAN FD frames.
    pub const FD_FRAME: &str = "ros2_socketcan_msgs/msg/FdFrame";

    /// The most bytes of data in a frame.
    pub fn capacity(self) -> usize {
        if self.fd { 64 } else { 8 }
    }

    /// A frame's stamp, and where in the message its data is. `None` for a frame with another
    /// identifier, a remote request or an error frame.
    pub fn find(self, bytes: &[u8]) -> Result<Option<(Stamp, Range<usize>)>, Malformed> {
        let mut reader = Reader::new(bytes)?;
        let (stamp, id) = (Header::read(&mut reader)?.stamp, reader.u32()?);
        let remote = !self.fd && reader.bool()?;
        let (extended, error, length) = (reader.bool()?, reader.bool()?, usize::from(reader.u8()?));
        if (id, extended) != (self.id, self.extended) || remote || error {
            return Ok(None);
        }
        let room = if self.fd { reader.u32()? as usize } else { self.capacity() };
        if length > room.min(reader.remaining()) {
            return Err(Malformed::new(format_args!("it cannot hold its {length} bytes of data")));
        }
        let start = bytes.len() - reader.remaining();
        Ok(Some((stamp, start..start + length)))
    }
}
