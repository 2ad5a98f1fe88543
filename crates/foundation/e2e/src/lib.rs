//! End-to-end protection: a header that lets a receiver detect corrupted, repeated, lost, reordered
//! and masquerading messages, whatever carried them. It is compatible with public implementations
//! of AUTOSAR's E2E profiles 1, 2, 4, 5, 6, 7, 8, 11, 22 and 44; no conformance is claimed.
//!
//! ```
//! use safety_e2e::{DataId, Layout, Link, Profile, Receiver, Sender, Status};
//!
//! let link = Link::new(Layout::new(Profile::P5, DataId::Number(0x1234)))?;
//! let mut message = [0; 8]; // The first three bytes are left for the header.
//! Sender::new(link, 0).protect(&mut message)?;
//! assert_eq!(message[..3], [0x1c, 0xca, 0]);
//!
//! let mut receiver = Receiver::new(link, 2);
//! assert_eq!(receiver.check(Some(&message)), Status::Ok);
//! assert_eq!(receiver.check(Some(&message)), Status::Repeated);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! Without the feature `fast` it needs neither `std` nor an allocator. It knows no clock, and no
//! profile carries a time, so silence and delay are for its user to watch.

#![no_std]

mod checksum;
mod layout;
mod link;
mod machine;
mod profile;
mod receiver;
mod status;

pub use crate::layout::{DataId, IdMode, Invalid, Layout};
pub use crate::link::{Link, Sender};
pub use crate::machine::{Bounds, Machine, State, Thresholds, Verdict};
pub use crate::profile::Profile;
pub use crate::receiver::{Receiver, Resync};
pub use crate::status::{Fault, Status};

/// The length in bytes of the longest header, which is profile 7's.
pub const HEADER: usize = Profile::P7.header();
