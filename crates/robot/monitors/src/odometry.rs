//! Whether the odometry arrives, on time and finite.

use safety_base::{Checks, Feed, Mono, Now, Rejected, Watch};
use safety_wire::Message;

use crate::Sensor;

/// The odometry's checks.
#[derive(Debug)]
pub struct Odometry {
    watch: Watch,
}

impl Odometry {
    /// Before its first message.
    pub fn new(feed: Feed, now: Mono) -> Self {
        Self { watch: Watch::new(feed, now) }
    }
}

impl Sensor for Odometry {
    fn receive(&mut self, _topic: usize, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        let header = safety_wire::Odometry::decode(bytes).map(|odometry| odometry.header);
        self.watch.accept(header.map_err(Rejected::from), now)
    }

    fn watch(&mut self, _topic: usize) -> &mut Watch {
        &mut self.watch
    }

    fn report(&self, now: Mono, checks: &mut Checks) {
        self.watch.report("", now, checks);
    }
}
