//! Writes a run's messages as a bag.

use std::collections::BTreeMap;
use std::path::Path;

use safety_bag::{BagWriter, TopicId, WriteError};
use safety_suite::{CONFIG_TOPIC, Published};
use safety_wire::{Diagnostics, Message, Protected};

use crate::run::STATIC_TRANSFORMS;

/// A bag that a run is being written to.
pub struct Recorder {
    bag: BagWriter,
    topics: BTreeMap<String, TopicId>,
    /// The first error, after which nothing more is written.
    status: Result<(), WriteError>,
}

impl Recorder {
    /// Starts a bag in `folder`, in place of one that it wrote there before.
    pub fn create(folder: &Path) -> Result<Self, WriteError> {
        Ok(Self { bag: BagWriter::create(folder)?, topics: BTreeMap::new(), status: Ok(()) })
    }

    /// Whether a message belongs in a bag. The suite's inner links and its diagnostics say nothing
    /// that its state does not.
    pub fn keeps(message: Published<'_>) -> bool {
        ![Protected::TYPE, Diagnostics::TYPE].contains(&message.type_name)
    }

    /// Adds a message. An error is kept for [`Self::finish`].
    pub fn record(&mut self, message: Published<'_>) {
        if self.status.is_ok() {
            self.status = self.write(message);
        }
    }

    /// Completes the bag.
    pub fn finish(self) -> Result<(), WriteError> {
        self.status?;
        self.bag.finish()
    }

    fn write(&mut self, message: Published<'_>) -> Result<(), WriteError> {
        let Published { time, topic, type_name, bytes } = message;
        if !self.topics.contains_key(topic) {
            let latched = topic == STATIC_TRANSFORMS || topic.ends_with(CONFIG_TOPIC);
            self.topics.insert(topic.into(), self.bag.add_topic(topic, type_name, latched)?);
        }
        self.bag.write(self.topics[topic], time, bytes)
    }
}
