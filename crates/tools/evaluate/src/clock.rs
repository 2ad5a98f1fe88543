//! A recorded `/clock`, where the sensors ran on it and the recorder did not.

use safety_bag::Bag;
use safety_base::Stamp;
use safety_suite::absolute;
use safety_wire::{Cloud, CompressedImage, Header, Image, Message, Odometry, Range, Reader, Scan};

const SENSORS: [&str; 7] = [
    Odometry::TYPE,
    Scan::TYPE,
    Cloud::TYPE,
    Cloud::LIVOX,
    Range::TYPE,
    Image::TYPE,
    CompressedImage::TYPE,
];
/// Log times within this many seconds of `/clock` are on it already.
const SAME: f64 = 1.0;

/// Simulated time, as a node with `use_sim_time` had it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub topic: usize,
    /// The newest reading, or the first until that comes.
    pub now: Stamp,
}

impl Clock {
    /// The first sensor message after the first reading shows which time the sensors ran on.
    pub fn of(bag: &Bag) -> Option<Self> {
        let topic = bag.topics().iter().position(|topic| {
            let is_clock = topic.type_name == "rosgraph_msgs/msg/Clock";
            is_clock && topic.messages > 0 && absolute(&topic.name) == "/clock"
        })?;
        let is_sensor = |index: usize| SENSORS.contains(&&*bag.topics()[index].type_name);
        let mut messages = bag.messages(|index| index == topic || is_sensor(index));
        let (mut first, mut newest) = (None, None);
        while let Some(message) = messages.next_message() {
            if message.topic == topic {
                newest = reading(message.bytes).or(newest);
                first = first.or(newest);
            } else if let (Some(time), Ok(header)) = (newest, Header::decode(message.bytes)) {
                let follows = (header.stamp - time).abs() < (header.stamp - message.time).abs();
                let differs = (message.time - time).abs() > SAME;
                return first.filter(|_| follows && differs).map(|now| Self { topic, now });
            }
        }
        None
    }

    /// Takes a message on its topic. A node would not hear one that cannot be read.
    pub fn set(&mut self, bytes: &[u8]) {
        self.now = reading(bytes).unwrap_or(self.now);
    }
}

fn reading(bytes: &[u8]) -> Option<Stamp> {
    let mut reader = Reader::new(bytes).ok()?;
    let (seconds, nanos) = (reader.i32().ok()?, reader.u32().ok()?);
    Some(Stamp(i64::from(nanos)) + f64::from(seconds))
}
