//! Follows a link's counter.

use crate::{Fault, Link, Profile, Status};

/// The receiving end.
#[derive(Clone, Debug)]
pub struct Receiver {
    link: Link,
    max_delta: u32,
    counter: u32,
    /// Only in profiles 1 and 2.
    early: Option<Early>,
}

/// How the receivers of profiles 1 and 2 take up a link again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resync {
    /// `MaxNoNewOrRepeatedData`: after more calls than this without a new counter, it syncs.
    pub max_stalls: u32,
    /// `SyncCounterInit`: how many further messages are then `Sync`. With 0, a counter that is out
    /// of sequence is not followed.
    pub messages: u32,
}

#[derive(Clone, Debug)]
struct Early {
    resync: Resync,
    has_heard: bool,
    allowed: u32,
    stalls: u32,
    syncing: u32,
}

impl Receiver {
    /// A receiver that lets the counter advance by at most `max_delta` a message. After
    /// `WrongSequence` it counts on from that message, so one that joins late loses one.
    ///
    /// In profiles 1 and 2, each call without an accepted message allows one more, and
    /// `max_delta` is `MaxDeltaCounterInit` + 1.
    pub fn new(link: Link, max_delta: u32) -> Self {
        Self::with_resync(link, max_delta, Resync { max_stalls: u32::MAX, messages: 1 })
    }

    /// The same with the further settings of profiles 1 and 2, which the others ignore.
    pub fn with_resync(link: Link, max_delta: u32, resync: Resync) -> Self {
        let profile = link.profile();
        let early = Early { resync, has_heard: false, allowed: 0, stalls: 0, syncing: 0 };
        Self {
            link,
            max_delta,
            counter: profile.first_counter().checked_sub(1).unwrap_or(profile.last_counter()),
            early: matches!(profile, Profile::P1 | Profile::P2).then_some(early),
        }
    }

    /// Checks a message, or with `None` notes that a period passed without one.
    pub fn check(&mut self, message: Option<&[u8]>) -> Status {
        self.follow(message.map(|message| self.link.verify(message)))
    }

    /// The same, given what [`Link::verify`] said, so that a caller can judge an intact message's
    /// age before the counter follows it.
    pub fn follow(&mut self, verified: Option<Result<u32, Fault>>) -> Status {
        let profile = self.link.profile();
        if let Some(early) = &mut self.early {
            early.count_call(verified.is_none(), profile.last_counter());
        }
        let counter = match verified {
            None => return Status::NoNewData,
            Some(Err(fault)) => return Status::Error(fault),
            Some(Ok(counter)) => counter,
        };
        let delta = profile.delta(self.counter, counter);
        let (status, adopts) = match &mut self.early {
            Some(early) => early.judge(delta, self.max_delta, profile.last_counter()),
            None => (by_delta(delta, self.max_delta), true),
        };
        if adopts {
            self.counter = counter;
        }
        status
    }
}

fn by_delta(delta: u32, allowed: u32) -> Status {
    match delta {
        0 => Status::Repeated,
        _ if delta > allowed => Status::WrongSequence,
        1 => Status::Ok,
        _ => Status::OkSomeLost(delta - 1),
    }
}

impl Early {
    fn count_call(&mut self, stalled: bool, top: u32) {
        self.allowed = self.allowed.saturating_add(1).min(top);
        self.stalls = (self.stalls + u32::from(stalled)).min(top);
    }

    /// An intact message's status, and whether its counter is the one to count on from.
    fn judge(&mut self, delta: u32, max_delta: u32, top: u32) -> (Status, bool) {
        let status = match by_delta(delta, self.allowed) {
            _ if !self.has_heard => Status::Initial,
            Status::Repeated => {
                self.stalls = (self.stalls + 1).min(top);
                return (Status::Repeated, false);
            }
            Status::WrongSequence => {
                self.syncing = self.resync.messages;
                Status::WrongSequence
            }
            _ if self.stalls > self.resync.max_stalls => {
                self.syncing = self.resync.messages;
                Status::Sync
            }
            _ if self.syncing > 0 => {
                self.syncing -= 1;
                Status::Sync
            }
            in_sequence => in_sequence,
        };
        if core::mem::replace(&mut self.has_heard, true) {
            self.stalls = 0;
        }
        let adopts = status != Status::WrongSequence || self.syncing > 0;
        if adopts {
            self.allowed = max_delta.saturating_sub(1);
        }
        (status, adopts)
    }
}
