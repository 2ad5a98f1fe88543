//! Reads ROS 2 and ROS 1 bags, and writes ROS 2 bags. Messages are CDR bytes with a topic and a log
//! time: this crate does not know what they mean.
//!
//! Opening a bag lists its *blocks*, runs of about a megabyte of messages, whatever the storage.
//! Reading merges the blocks by time, so it needs no index, no summary and little memory.

mod bag;
mod block;
mod damage;
mod folder;
mod mcap_file;
mod merge;
mod records;
mod ros1_file;
mod source;
mod sqlite_file;
mod unpack;
mod writer;

pub use crate::bag::{Bag, OpenError, Topic};
pub use crate::block::LARGEST_BLOCK;
pub use crate::folder::find;
pub use crate::merge::{Messages, Recorded};
pub use crate::writer::{BagWriter, TopicId, WriteError};
