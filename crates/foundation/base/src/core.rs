//! The boundary between a node's logic and whatever drives it: ROS, a bag or the simulator.

use std::fmt::{self, Display};

use crate::{Level, Mono, Now};

/// A node's logic. It does no I/O and reads no clock.
pub trait Core {
    /// Names one of its subscriptions.
    type Input: Copy;
    /// Names one of its publishers.
    type Output: Copy;

    /// Takes one CDR-encoded message.
    fn handle_message(
        &mut self,
        input: Self::Input,
        bytes: &[u8],
        now: Now,
        out: &mut dyn Outbox<Self::Output>,
    ) -> Result<(), Rejected>;

    /// Runs what is due. Afterwards the deadline is later than `now`.
    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<Self::Output>);

    /// When `handle_tick` is next due. Any other call may bring it forward, even to the present: a
    /// driver delivers all waiting messages and then ticks, so that a backlog is judged once.
    fn deadline(&self) -> Mono;

    /// Whether the nodes that it listens to are alive, for a supervisor's watchdog.
    fn is_healthy(&self, _now: Mono) -> bool {
        true
    }

    /// Learns who else is on an input's topic. Only a live driver knows.
    fn handle_peers(&mut self, _input: Self::Input, _peers: &Peers) {}

    /// Answers a reset request with what was done, or why it is refused.
    fn handle_reset(
        &mut self,
        _now: Now,
        _out: &mut dyn Outbox<Self::Output>,
    ) -> Result<String, String> {
        Err("this node holds no latch".into())
    }

    /// Sends what must go out before the process ends.
    fn handle_shutdown(&mut self, _now: Now, _out: &mut dyn Outbox<Self::Output>) {}
}

/// What a core asks of its driver. None of these may block.
pub trait Outbox<Output> {
    /// Sends one CDR-encoded message.
    fn publish(&mut self, output: Output, bytes: &[u8]);

    /// Records a change that a person should hear of.
    fn log(&mut self, _level: Level, _text: fmt::Arguments<'_>) {}

    /// Keeps the latch's cause for the next start, or with `None` forgets it.
    fn store_latch(&mut self, _cause: Option<&str>) {}
}

/// Collects what is published.
impl<Output> Outbox<Output> for Vec<(Output, Vec<u8>)> {
    fn publish(&mut self, output: Output, bytes: &[u8]) {
        self.push((output, bytes.to_vec()));
    }
}

/// Why a message was not used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Rejected(pub String);

impl Rejected {
    /// A rejection for this reason.
    pub fn new(reason: impl Display) -> Self {
        Self(reason.to_string())
    }
}

/// The other nodes on a topic, as the ROS graph shows them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Peers {
    /// Full names of the other nodes that publish it, whatever their type and QoS.
    pub publishers: Vec<String>,
    /// Why some peer cannot exchange messages with us, naming its type or QoS and ours.
    pub incompatible: Option<String>,
}
