//! Puts faults into recorded messages on their way to the suite.

use std::collections::{BTreeMap, VecDeque};

use safety_base::Stamp;
use safety_sim::fault::{Channel, Fault, Tamperer};
use safety_suite::Config;

use crate::mounts::Mounts;

/// One sensor's fault, and the topics that it falls on.
pub(crate) type Injected = (Fault, Vec<Channel>);

pub(crate) struct Injector {
    lanes: BTreeMap<String, Lane>,
    faults: usize,
    mounts: Mounts,
    /// Delayed messages with their topics, in the order of arrival.
    waiting: VecDeque<(Stamp, String, Vec<u8>)>,
    buffer: Vec<u8>,
}

/// One topic that has faults.
struct Lane {
    source: String,
    tamperer: Tamperer,
    /// Where its faults are among all.
    places: Vec<usize>,
}

impl Injector {
    pub fn new(faults: &[Injected], config: &Config) -> Self {
        let lane = |(seed, Channel { source, topic, device }): (u64, Channel)| {
            let suffers = |&place: &usize| faults[place].1.iter().any(|it| it.topic == topic);
            let places: Vec<usize> = (0..faults.len()).filter(suffers).collect();
            let own = places.iter().map(|&place| faults[place].0.clone());
            let tamperer = Tamperer::new(own, device, config, seed);
            (!places.is_empty()).then_some((topic, Lane { source, tamperer, places }))
        };
        Self {
            lanes: (0..).zip(Channel::all(config)).filter_map(lane).collect(),
            faults: faults.len(),
            mounts: Mounts::new(config),
            waiting: VecDeque::new(),
            buffer: Vec::new(),
        }
    }

    /// What arrives now of a message that was logged at `time`, `seconds` into the bag.
    pub fn apply<'a>(
        &'a mut self,
        topic: &str,
        bytes: &'a [u8],
        time: Stamp,
        seconds: f64,
    ) -> Option<&'a [u8]> {
        if self.faults > 0 {
            self.mounts.observe(topic, bytes, time);
        }
        let Some(lane) = self.lanes.get_mut(topic) else { return Some(bytes) };
        bytes.clone_into(&mut self.buffer);
        let mount = self.mounts.of(&lane.source, bytes, time);
        let due = time + lane.tamperer.apply(seconds, &mut self.buffer, mount)?;
        if due == time {
            return Some(&self.buffer);
        }
        let place = self.waiting.partition_point(|&(other, ..)| other <= due);
        self.waiting.insert(place, (due, topic.into(), std::mem::take(&mut self.buffer)));
        None
    }

    /// The next delayed message that arrives by `time`.
    pub fn release(&mut self, time: Stamp) -> Option<(Stamp, String, Vec<u8>)> {
        self.waiting.front().filter(|&&(due, ..)| due <= time)?;
        self.waiting.pop_front()
    }

    /// How many messages each fault has affected.
    pub fn affected(&self) -> Vec<u64> {
        let mut counts = vec![0; self.faults];
        for Lane { tamperer, places, .. } in self.lanes.values() {
            places
                .iter()
                .zip(tamperer.affected())
                .for_each(|(&place, count)| counts[place] += count);
        }
        counts
    }
}
