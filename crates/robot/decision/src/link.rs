//! One protected link from another node: integrity, order, age and silence.

use safety_base::{Checks, Level, Mono, Rejected};
use safety_e2e::{Fault, HEADER, Receiver, Status};
use safety_wire::{Message, Protected, Report};

use crate::LINK_TIMEOUT;

/// Each report stands alone, so lost ones cost only time, and the timeout watches that.
const MAX_DELTA: u32 = 16;

/// Which node is at the other end.
#[derive(Clone, Copy, Debug)]
pub struct LinkSettings {
    /// Its name.
    pub node: &'static str,
    /// What its messages are protected with.
    pub link: safety_e2e::Link,
}

#[derive(Debug)]
pub(crate) struct Link {
    node: &'static str,
    receiver: Receiver,
    started: Mono,
    report: Option<Report>,
    spare: Report,
    rejection: Option<Rejected>,
}

impl Link {
    pub fn new(settings: LinkSettings, started: Mono) -> Self {
        Self {
            node: settings.node,
            receiver: Receiver::new(settings.link, MAX_DELTA),
            started,
            report: None,
            spare: Report::default(),
            rejection: None,
        }
    }

    pub fn receive(&mut self, bytes: &[u8], now: Mono) -> Result<(), Rejected> {
        let outcome = self.accept(bytes, now);
        self.rejection = outcome.clone().err();
        outcome
    }

    fn accept(&mut self, bytes: &[u8], now: Mono) -> Result<(), Rejected> {
        let Protected(data) = Protected::decode(bytes)?;
        match self.receiver.check(Some(data)) {
            Status::Ok | Status::OkSomeLost(_) => {}
            Status::Error(fault @ Fault::DataId) => {
                let why = format!("{fault}, as from a node with another configuration");
                return Err(Rejected(why));
            }
            status => return Err(Rejected::new(status)),
        }
        self.spare.read(&data[HEADER..])?;
        let sent = self.spare.sent;
        if sent > now || now - sent > LINK_TIMEOUT {
            return Err(Rejected(format!("it was sent {:.3} s ago", now - sent)));
        }
        // The counter follows a replayed run after its first message; the time does not.
        if self.report.as_ref().is_some_and(|report| sent < report.sent) {
            return Err(Rejected::new("it is older than the one before"));
        }
        std::mem::swap(self.report.get_or_insert_default(), &mut self.spare);
        Ok(())
    }

    /// The newest report, unless the node has fallen silent.
    pub fn fresh(&self, now: Mono) -> Option<&Report> {
        self.report.as_ref().filter(|report| now - report.sent <= LINK_TIMEOUT)
    }

    /// The first moment at which the newest report is no longer fresh.
    pub fn lapses(&self, now: Mono) -> Option<Mono> {
        self.fresh(now).map(|report| report.sent + (LINK_TIMEOUT + 1e-9))
    }

    /// Appends the link's own check.
    pub fn report(&self, now: Mono, checks: &mut Checks) {
        let age = now - self.report.as_ref().map_or(self.started, |report| report.sent);
        let level = match self.report {
            None => Level::Unchecked,
            Some(_) => Level::Bad.when(self.fresh(now).is_none()),
        };
        let check = checks.push(self.node, "link", level, age, LINK_TIMEOUT);
        check.because(format_args!("no report from the node {}", self.node));
        if let Some(rejection) = &self.rejection {
            check.because(format_args!("; the last was rejected: {rejection}"));
        }
    }
}
