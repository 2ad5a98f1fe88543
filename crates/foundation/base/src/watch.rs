//! Freshness of one topic: stamps, rate, silence and rejected messages.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fmt::{self, Display};

use serde::Deserialize;

use crate::{Checks, Header, Level, Mono, Now, Peers, Rejected, Stamp};

/// Synchronised clocks differ by less than this, in seconds. A stamp further ahead is wrong.
const FUTURE_TOLERANCE: f64 = 0.1;
/// One or two rejected messages are like lost ones. This many in a row are a fault.
const REJECTED_IN_A_ROW: u32 = 3;
/// The rate is measured over this many messages, so that a few lost ones do not show.
const RATE_WINDOW: usize = 20;
/// The share of the configured rate below which a source warns.
const LEAST_RATE: f64 = 0.5;
/// Several sensors may share a topic, each with its own frame and stamps.
const MOST_FRAMES: usize = 32;

/// Which time a source's messages are taken to be from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stamps {
    /// The header's stamp, plus the configured offset.
    #[default]
    Header,
    /// The moment of arrival, plus the configured offset.
    Arrival,
}

/// What is expected of one topic.
#[derive(Clone, Debug, PartialEq)]
pub struct Feed {
    /// The source's name in the configuration.
    pub source: String,
    /// The topic.
    pub topic: String,
    /// Messages a second.
    pub rate: f64,
    /// The longest silence, and the oldest message on arrival, in seconds.
    pub timeout: f64,
    /// Where a message's time comes from.
    pub stamps: Stamps,
    /// Seconds added to that time.
    pub stamp_offset: f64,
}

/// Watches one topic.
#[derive(Debug)]
pub struct Watch {
    feed: Feed,
    started: Mono,
    arrivals: VecDeque<Mono>,
    /// The newest stamp in each frame that the topic has carried lately.
    stamps: VecDeque<(String, Stamp)>,
    /// The last message's stamp, if it was too old or too new.
    untimely: Cell<Option<Stamp>>,
    rejected: u64,
    rejected_in_a_row: u32,
    reason: String,
    peers: Option<Peers>,
}

impl Watch {
    /// The names of the checks that `report` gives.
    pub const CHECKS: [&str; 3] = ["valid", "timeout", "rate"];

    /// A topic on which nothing has arrived yet.
    pub fn new(feed: Feed, started: Mono) -> Self {
        Self {
            feed,
            started,
            arrivals: VecDeque::with_capacity(RATE_WINDOW + 1),
            stamps: VecDeque::new(),
            untimely: Cell::new(None),
            rejected: 0,
            rejected_in_a_row: 0,
            reason: String::new(),
            peers: None,
        }
    }

    /// What is expected.
    pub fn feed(&self) -> &Feed {
        &self.feed
    }

    /// When a message with this stamp was measured, on the monotonic clock and never after `now`.
    pub fn date(&self, Header { stamp, frame }: Header<'_>, now: Now) -> Result<Mono, Rejected> {
        let by_header = self.feed.stamps == Stamps::Header;
        let age = if by_header { now.ros - stamp } else { 0.0 } - self.feed.stamp_offset;
        let last = self.stamps.iter().find(|(name, _)| name == frame).map(|&(_, last)| last);
        let timely = (-FUTURE_TOLERANCE..=self.feed.timeout).contains(&age);
        let stuck = last == Some(stamp) || (!timely && self.untimely.get() == Some(stamp));
        self.untimely.set((!timely).then_some(stamp));
        if by_header && stuck {
            return Err(Rejected::new("its stamp is stuck: the sensor's clock does not advance"));
        }
        if !timely {
            return Err(mistimed(age, stamp, now.ros));
        }
        // An overtaken message is no new evidence. After a silence any fresh stamp is,
        // since the clock may have stepped back.
        let behind = last.is_some_and(|last| stamp < last);
        if by_header && behind && !self.is_silent(now.mono) {
            return Err(Rejected::new("its stamp is earlier than the one before"));
        }
        Ok(now.mono - age.max(0.0))
    }

    /// Records what became of a message: its header if it was used, or why it was not.
    pub fn record(
        &mut self,
        outcome: Result<Header<'_>, Rejected>,
        now: Mono,
    ) -> Result<(), Rejected> {
        let Header { stamp, frame } = outcome.inspect_err(|rejected| {
            self.rejected += 1;
            self.rejected_in_a_row = self.rejected_in_a_row.saturating_add(1);
            self.reason.clone_from(&rejected.0);
        })?;
        if self.is_silent(now) {
            self.arrivals.clear();
            self.stamps.clear();
        } else if self.arrivals.len() > RATE_WINDOW {
            self.arrivals.pop_front();
        }
        self.arrivals.push_back(now);
        self.rejected_in_a_row = 0;
        match self.stamps.iter_mut().find(|(name, _)| name == frame) {
            Some((_, last)) => *last = stamp,
            None => {
                self.stamps.truncate(MOST_FRAMES - 1);
                self.stamps.push_front((frame.into(), stamp));
            }
        }
        Ok(())
    }

    /// Checks and records the stamp of a message that could be read.
    pub fn accept(&mut self, read: Result<Header<'_>, Rejected>, now: Now) -> Result<(), Rejected> {
        let outcome = read.and_then(|header| self.date(header, now).map(|_| header));
        self.record(outcome, now.mono)
    }

    /// Notes who publishes the topic, to explain a silence.
    pub fn set_peers(&mut self, peers: &Peers) {
        self.peers = Some(peers.clone());
    }

    /// Seconds since the last usable message, or since the start.
    pub fn silence(&self, now: Mono) -> f64 {
        now - *self.arrivals.back().unwrap_or(&self.started)
    }

    /// Whether any usable message has arrived.
    pub fn has_heard(&self) -> bool {
        !self.arrivals.is_empty()
    }

    /// Whether there is no usable message within the timeout.
    pub fn is_silent(&self, now: Mono) -> bool {
        !self.has_heard() || self.silence(now) > self.feed.timeout
    }

    /// Why nothing usable arrives, as far as is known.
    pub fn explanation(&self) -> impl Display {
        Explanation(self)
    }

    /// Appends the checks named in `CHECKS`.
    pub fn report(&self, part: &str, now: Mono, checks: &mut Checks) {
        let Feed { source, topic, rate, timeout, .. } = &self.feed;
        let [valid, timed_out, slow] = Self::CHECKS;
        let silent = self.is_silent(now);

        let in_a_row = self.rejected_in_a_row;
        let level = Level::Bad.when(in_a_row >= REJECTED_IN_A_ROW || (silent && in_a_row > 0));
        checks
            .push(source, valid, level, in_a_row.into(), REJECTED_IN_A_ROW.into())
            .of_part(part)
            .because(self.explanation());

        let silence = self.silence(now);
        let level = if silence > *timeout { Level::Bad } else { Level::Unchecked.when(silent) };
        checks
            .push(source, timed_out, level, silence, *timeout)
            .of_part(part)
            .because(self.explanation());

        let measured = match (self.arrivals.front(), self.arrivals.back()) {
            (Some(&first), Some(&last)) if last > first => {
                (self.arrivals.len() - 1) as f64 / (last - first)
            }
            _ => 0.0,
        };
        let least = rate * LEAST_RATE;
        let level = Level::Warn.when(self.arrivals.len() > RATE_WINDOW / 2 && measured < least);
        checks
            .push(source, slow, level, measured, least)
            .of_part(part)
            .because(format_args!("{topic} arrives at {measured:.1} Hz, not {rate} Hz"));
    }
}

/// Says which clock is wrong, where the two are not even of the same kind.
fn mistimed(age: f64, stamp: Stamp, now: Stamp) -> Rejected {
    let seconds = stamp - Stamp(0);
    Rejected(match (stamp.is_date(), now.is_date()) {
        (false, true) => format!(
            "its stamp is {seconds:.3} s, and the suite is on the system clock: for a simulator \
             set use_sim_time, and for a sensor that counts from power-on `stamps: arrival`"
        ),
        (true, false) => format!(
            "its stamp is a date, and the suite's clock reads {:.3} s: turn use_sim_time off, or \
             on in the sensor's driver too",
            now - Stamp(0)
        ),
        _ if age < 0.0 => format!("its stamp is {:.3} s in the future", -age),
        _ => format!("its stamp is {age:.3} s old"),
    })
}

struct Explanation<'a>(&'a Watch);

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Watch { feed: Feed { topic, .. }, rejected, reason, peers, .. } = self.0;
        match peers {
            _ if self.0.rejected_in_a_row > 0 => {
                write!(f, "a message on {topic} was rejected ({rejected} so far): {reason}")
            }
            Some(Peers { incompatible: Some(why), .. }) => {
                write!(f, "{topic} is incompatible: {why}")
            }
            Some(Peers { publishers, .. }) if publishers.is_empty() => {
                write!(f, "{topic} has no publisher")
            }
            _ => write!(f, "no message on {topic}"),
        }
    }
}
