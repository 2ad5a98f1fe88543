//! Reads and writes ROS 2 bags. Messages are bytes with a topic and a log time: this crate does not
//! know what they mean.
//!
//! Opening a bag lists its *blocks*, runs of about a megabyte of messages, whatever the storage.
//! Reading merges the blocks by time, so it needs no index, no summary and little memory.

mod bag;
mod block;
mod definitions;
mod folder;
mod mcap_file;
mod merge;
mod sqlite_file;
mod writer;

pub use crate::bag::{Bag, OpenError, Topic};
pub use crate::block::LARGEST_BLOCK;
pub use crate::merge::{Messages, Recorded};
pub use crate::writer::{BagWriter, TopicId, WriteError};
