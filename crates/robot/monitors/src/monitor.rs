//! What all monitors share: they serve every sensor of one kind, and report on a timer and at once
//! when a verdict changes.

use safety_base::{Checks, Core, Mono, Now, Outbox, Peers, Rejected, Watch};
use safety_e2e::Link;

use crate::reporter::Reporter;

/// The checks on one sensor, or on several that share inputs.
pub trait Sensor {
    /// Takes a message from one of its topics.
    fn receive(&mut self, topic: usize, bytes: &[u8], now: Now) -> Result<(), Rejected>;

    /// Learns the time before each message and each report, and so when its last work was done.
    fn finish(&mut self, _now: Mono) {}

    /// The watch on one of its topics, if that topic is its to judge.
    fn watch(&mut self, topic: usize) -> Option<&mut Watch>;

    /// Appends all of its checks.
    fn report(&self, now: Mono, checks: &mut Checks);
}

/// One of a monitor's topics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    /// The sensor's place among the monitor's.
    pub sensor: usize,
    /// The topic's place among the sensor's.
    pub topic: usize,
}

/// A monitor node's logic. Its one output is the report.
#[derive(Debug)]
pub struct Monitor<S> {
    sensors: Vec<S>,
    reporter: Reporter,
}

impl<S> Monitor<S> {
    /// The node at start.
    pub fn new(sensors: Vec<S>, link: Link, now: Mono) -> Self {
        Self { sensors, reporter: Reporter::new(link, now) }
    }
}

impl<S: Sensor> Core for Monitor<S> {
    type Input = Port;
    type Output = ();

    fn handle_message(
        &mut self,
        port: Port,
        bytes: &[u8],
        now: Now,
        _out: &mut dyn Outbox<()>,
    ) -> Result<(), Rejected> {
        self.reporter.deadline = now.mono;
        self.sensors.iter_mut().for_each(|sensor| sensor.finish(now.mono));
        self.sensors[port.sensor].receive(port.topic, bytes, now)
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<()>) {
        self.sensors.iter_mut().for_each(|sensor| sensor.finish(now.mono));
        let report = self.reporter.tick(now.mono, |checks| {
            self.sensors.iter().for_each(|sensor| sensor.report(now.mono, checks));
        });
        if let Some(report) = report {
            out.publish((), report);
        }
    }

    fn deadline(&self) -> Mono {
        self.reporter.deadline
    }

    fn handle_peers(&mut self, port: Port, peers: &Peers) {
        if let Some(watch) = self.sensors[port.sensor].watch(port.topic) {
            watch.set_peers(peers);
        }
    }
}
