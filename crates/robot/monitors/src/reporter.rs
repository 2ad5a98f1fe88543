//! Sends a node's verdicts to `decision`: on a timer, and at once when one changes.

use safety_base::{Checks, Level, Mono};
use safety_e2e::{HEADER, Link, Sender};
use safety_wire::Report;

use crate::REPORT_PERIOD;

#[derive(Debug)]
pub(crate) struct Reporter {
    report: Report,
    reported: Vec<Level>,
    sender: Sender,
    report_due: Mono,
    pub deadline: Mono,
    buffer: Vec<u8>,
}

impl Reporter {
    pub fn new(link: Link, now: Mono) -> Self {
        Self {
            report: Report::default(),
            reported: Vec::new(),
            sender: Sender::new(link, 0),
            report_due: now,
            deadline: now,
            buffer: Vec::new(),
        }
    }

    /// Has `judge` append the checks, and returns the message if one is to be sent.
    pub fn tick(&mut self, now: Mono, judge: impl FnOnce(&mut Checks)) -> Option<&[u8]> {
        let report = &mut self.report;
        report.checks.clear();
        judge(&mut report.checks);
        let levels = report.checks.iter().map(|check| check.level);
        let sends = now >= self.report_due || levels.clone().ne(self.reported.iter().copied());
        if sends {
            self.reported.clear();
            self.reported.extend(levels);
            (report.sent, self.report_due) = (now, now + REPORT_PERIOD);
        }
        self.deadline = self.report_due;
        sends.then(|| report.seal(&mut self.buffer, HEADER, |data| self.sender.protect(data)))
    }
}
