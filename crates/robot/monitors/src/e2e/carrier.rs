//! Where in a ROS message the protected bytes lie, and the end that writes them.

use safety_base::{Rejected, Stamp};
use safety_e2e::{Link, Sender};
use safety_wire::{CanAddress, Message, Protected};

const STAMP: usize = size_of::<i64>();

/// What carries a link's messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    /// A `safety_msgs/Protected`, whose data is the header, the sender's ROS time in nanoseconds as
    /// a little-endian `int64`, and a whole serialised message, byte for byte.
    Wrapped,
    /// The data of a CAN bridge's frames, which have room for the header and for no time.
    Can(CanAddress),
}

/// A message's parts.
pub(super) struct Opened<'a> {
    /// What the header covers.
    pub covered: &'a [u8],
    /// When it was sent; for a CAN frame, when the bridge got it, if the bridge says.
    pub sent: Option<Stamp>,
    /// What is passed on.
    pub payload: &'a [u8],
}

impl Carrier {
    /// The type of the protected messages.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Wrapped => Protected::TYPE,
            Self::Can(CanAddress { fd: false, .. }) => CanAddress::FRAME,
            Self::Can(CanAddress { fd: true, .. }) => CanAddress::FD_FRAME,
        }
    }

    /// `None` for a frame that is some other link's.
    pub(super) fn open<'a>(
        self,
        link: &Link,
        bytes: &'a [u8],
    ) -> Result<Option<Opened<'a>>, Rejected> {
        Ok(match self {
            Self::Wrapped => Some(unwrap(link, bytes)?),
            Self::Can(address) => address.find(bytes)?.map(|(stamp, data)| Opened {
                covered: &bytes[data],
                sent: Some(stamp).filter(|stamp| stamp.0 != 0),
                payload: bytes,
            }),
        })
    }
}

fn unwrap<'a>(link: &Link, bytes: &'a [u8]) -> Result<Opened<'a>, Rejected> {
    let Protected(covered) = Protected::decode(bytes)?;
    let body = covered.get(link.shortest()..).and_then(<[u8]>::split_first_chunk);
    // The middleware is given this unread, so it must at least hold CDR's own four bytes.
    let body = body.filter(|(_, payload)| payload.len() >= 4);
    let (&stamp, payload) =
        body.ok_or_else(|| Rejected::new("it is too short to hold a message"))?;
    Ok(Opened { covered, sent: Some(Stamp(i64::from_le_bytes(stamp))), payload })
}

/// The message in an intact `safety_msgs/Protected`, whatever its counter and its age.
pub fn intact_message<'a>(link: &Link, bytes: &'a [u8]) -> Result<&'a [u8], Rejected> {
    let Opened { covered, payload, .. } = unwrap(link, bytes)?;
    link.verify(covered).map_err(Rejected::new)?;
    Ok(payload)
}

/// The sending end of a topic.
#[derive(Debug)]
pub struct Outlet {
    sender: Sender,
    carrier: Carrier,
    buffer: Vec<u8>,
}

impl Outlet {
    /// Before its first message.
    pub fn new(link: Link, carrier: Carrier) -> Self {
        let sender = Sender::new(link, link.profile().first_counter());
        Self { sender, carrier, buffer: Vec::new() }
    }

    /// The protected form of a serialised message, or `None` for some other link's frame.
    pub fn protect(&mut self, bytes: &[u8], now: Stamp) -> Result<Option<&[u8]>, Rejected> {
        let covered = match self.carrier {
            Carrier::Wrapped => {
                let header = self.sender.link().shortest();
                let start = Protected::begin(&mut self.buffer, header + STAMP + bytes.len());
                self.buffer.resize(start + header, 0);
                self.buffer.extend(now.0.to_le_bytes());
                self.buffer.extend(bytes);
                start..self.buffer.len()
            }
            Carrier::Can(address) => {
                let Some((_, data)) = address.find(bytes)? else { return Ok(None) };
                self.buffer.clear();
                self.buffer.extend(bytes);
                data
            }
        };
        self.sender.protect(&mut self.buffer[covered]).map_err(Rejected::new)?;
        Ok(Some(&self.buffer))
    }
}
