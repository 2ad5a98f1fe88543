//! The receiving end of a topic: integrity, age, order, and the state of the link.

use safety_base::{Checks, Level, Mono, Now, Peers, Rejected, Stamp};
use safety_e2e::{Bounds, Link, Machine, Receiver, State, Status, Thresholds, Verdict};

use super::carrier::{Carrier, Opened};

/// Synchronised clocks differ by less than this, in seconds.
const FUTURE_TOLERANCE: f64 = 0.1;

/// What is expected of a protected topic.
#[derive(Clone, Debug, PartialEq)]
pub struct InletSettings {
    /// The name that its checks are reported under.
    pub source: String,
    /// The topic.
    pub topic: String,
    /// What its messages are protected with.
    pub link: Link,
    /// What carries them.
    pub carrier: Carrier,
    /// How far the counter may advance from one message to the next.
    pub max_delta: u32,
    /// How many messages the link is judged by.
    pub window: u8,
    /// What those must hold.
    pub bounds: Bounds,
    /// The oldest message on arrival, in seconds. Infinite for a sender on another clock.
    pub max_age: f64,
    /// Seconds after which a link that has passed nothing on is no longer valid.
    pub timeout: f64,
    /// Whether that is a fault.
    pub periodic: bool,
}

/// Passes on a message only if it is intact, fresh and in sequence, and its link is valid.
#[derive(Debug)]
pub struct Inlet {
    settings: InletSettings,
    receiver: Receiver,
    machine: Machine,
    started: Mono,
    /// When anything last arrived.
    heard: Mono,
    /// When the last good message arrived, and its sender's time.
    newest: Option<(Mono, Stamp)>,
    /// When one was last passed on.
    passed: Option<Mono>,
    rejected_in_a_row: u32,
    reason: String,
    incompatible: Option<String>,
}

impl Inlet {
    /// The names of its checks.
    pub const CHECKS: [&str; 2] = ["integrity", "timeout"];

    /// Before its first message.
    pub fn new(settings: InletSettings, started: Mono) -> Self {
        Self {
            receiver: Receiver::new(settings.link, settings.max_delta),
            machine: Machine::new(Thresholds::uniform(settings.window, settings.bounds)),
            started,
            heard: started,
            newest: None,
            passed: None,
            rejected_in_a_row: 0,
            reason: String::new(),
            incompatible: None,
            settings,
        }
    }

    /// What its messages are protected with.
    pub fn link(&self) -> &Link {
        &self.settings.link
    }

    /// The message to pass on. There is none for some other link's frame, and for a good message
    /// on a link that is not valid.
    pub fn receive<'a>(&mut self, bytes: &'a [u8], now: Now) -> Result<Option<&'a [u8]>, Rejected> {
        let opened = self.settings.carrier.open(&self.settings.link, bytes);
        let Some(opened) = opened.transpose() else { return Ok(None) };
        if self.is_silent(now.mono) {
            self.rejected_in_a_row = 0;
            for _ in 0..self.settings.window {
                self.machine.step(Verdict::NoNewData);
            }
        }
        self.heard = now.mono;

        let opened = opened.map_err(|rejected| (Verdict::Error, rejected));
        match opened.and_then(|opened| self.judge(opened, now)) {
            Ok(Opened { sent, payload, .. }) => {
                self.rejected_in_a_row = 0;
                let is_valid = self.machine.step(Verdict::Ok) == State::Valid;
                self.newest = sent.map(|sent| (now.mono, sent));
                self.passed = if is_valid { Some(now.mono) } else { self.passed };
                Ok(is_valid.then_some(payload))
            }
            Err((verdict, rejected)) => {
                self.machine.step(verdict);
                self.rejected_in_a_row = self.rejected_in_a_row.saturating_add(1);
                self.reason.clone_from(&rejected.0);
                Err(rejected)
            }
        }
    }

    fn judge<'a>(&mut self, it: Opened<'a>, now: Now) -> Result<Opened<'a>, (Verdict, Rejected)> {
        let verified = self.settings.link.verify(it.covered);
        // The time comes first, so that the counter never follows a replayed run.
        if let (Ok(_), Some(sent)) = (verified, it.sent) {
            self.date(sent, now).map_err(|rejected| (Verdict::Error, rejected))?;
        }
        let status = self.receiver.follow(Some(verified));
        let verdict = match status {
            // Joining late is no fault. The machine neither counts nor passes the first message.
            _ if verified.is_ok() && self.machine.state() == State::NoData => Verdict::Ok,
            // Otherwise two senders could share a valid link.
            Status::WrongSequence => Verdict::Error,
            _ => status.verdict(false),
        };
        if verdict == Verdict::Ok { Ok(it) } else { Err((verdict, Rejected::new(status))) }
    }

    fn date(&self, sent: Stamp, now: Now) -> Result<(), Rejected> {
        let (age, max_age) = (now.ros - sent, self.settings.max_age);
        if age > max_age {
            return Err(Rejected(format!("it is {age:.3} s old")));
        }
        if age < -FUTURE_TOLERANCE && max_age.is_finite() {
            return Err(Rejected(format!("it is dated {:.3} s in the future", -age)));
        }
        // After a timeout any fresh time will do, since the clock may have stepped back.
        match self.newest {
            Some((at, newest)) if sent < newest && now.mono - at <= self.settings.timeout => {
                Err(Rejected::new("it is older than the one before"))
            }
            _ => Ok(()),
        }
    }

    fn is_silent(&self, now: Mono) -> bool {
        now - self.heard > self.settings.timeout
    }

    /// Notes who publishes the topic, to explain a silence.
    pub fn set_peers(&mut self, peers: &Peers) {
        self.incompatible.clone_from(&peers.incompatible);
    }

    /// Appends `integrity`, and for a periodic topic `timeout`.
    pub fn report(&self, now: Mono, checks: &mut Checks) {
        let InletSettings { source, topic, bounds, timeout, periodic, .. } = &self.settings;
        let is_fresh = self.passed.is_some_and(|at| now - at <= *timeout);
        let is_valid = self.machine.state() == State::Valid && is_fresh;
        // The machine counts no repetition, and no error before the first intact message.
        let faults = match u32::from(self.machine.errors()) {
            _ if self.is_silent(now) => 0,
            errors if is_valid => errors,
            errors => errors.max(self.rejected_in_a_row),
        };
        let level = Level::Bad.when(faults > bounds.max_errors.into());
        checks
            .push(source, Self::CHECKS[0], level, faults.into(), bounds.max_errors.into())
            .because(format_args!("messages on {topic} are rejected; the last: {}", self.reason));
        if !periodic {
            return;
        }
        let silence = now - self.passed.unwrap_or(self.started);
        let level = match self.passed {
            _ if silence > *timeout => Level::Bad,
            passed => Level::Unchecked.when(passed.is_none()),
        };
        let check = checks.push(source, Self::CHECKS[1], level, silence, *timeout);
        check.because(format_args!("no valid message on {topic}"));
        if let Some(why) = &self.incompatible {
            check.because(format_args!(", which is incompatible: {why}"));
        } else if self.rejected_in_a_row > 0 {
            check.because(format_args!("; the last was rejected: {}", self.reason));
        }
    }
}
