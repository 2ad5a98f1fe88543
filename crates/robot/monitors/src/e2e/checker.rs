//! The `e2e_checker` node's logic.

use safety_base::{Core, Mono, Now, Outbox, Peers, Rejected};
use safety_e2e::Link;

use super::Inlet;
use crate::reporter::Reporter;

/// Passes on what is valid as it arrives, and reports on every link on a timer.
#[derive(Debug)]
pub struct Checker {
    inlets: Vec<(usize, Inlet)>,
    reporter: Reporter,
}

/// What the checker publishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checked {
    /// Its verdicts.
    Report,
    /// A valid message, by its inlet's place.
    Message(usize),
}

impl Checker {
    /// Each inlet comes with the number of its input, which the links on one CAN bus share. `link`
    /// protects the reports.
    pub fn new(inlets: Vec<(usize, Inlet)>, link: Link, now: Mono) -> Self {
        Self { inlets, reporter: Reporter::new(link, now) }
    }

    fn on(&mut self, input: usize) -> impl Iterator<Item = (usize, &mut Inlet)> {
        let numbered = self.inlets.iter_mut().enumerate();
        numbered.filter_map(move |(index, (its, inlet))| (*its == input).then_some((index, inlet)))
    }
}

impl Core for Checker {
    type Input = usize;
    type Output = Checked;

    fn handle_message(
        &mut self,
        input: usize,
        bytes: &[u8],
        now: Now,
        out: &mut dyn Outbox<Checked>,
    ) -> Result<(), Rejected> {
        self.reporter.deadline = now.mono;
        let mut outcome = Ok(());
        for (index, inlet) in self.on(input) {
            match inlet.receive(bytes, now) {
                Ok(Some(valid)) => out.publish(Checked::Message(index), valid),
                Ok(None) => {}
                Err(rejected) => outcome = Err(rejected),
            }
        }
        outcome
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<Checked>) {
        let report = self.reporter.tick(now.mono, |checks| {
            self.inlets.iter().for_each(|(_, inlet)| inlet.report(now.mono, checks));
        });
        if let Some(report) = report {
            out.publish(Checked::Report, report);
        }
    }

    fn deadline(&self) -> Mono {
        if self.inlets.is_empty() { Mono(i64::MAX) } else { self.reporter.deadline }
    }

    fn handle_peers(&mut self, input: usize, peers: &Peers) {
        self.on(input).for_each(|(_, inlet)| inlet.set_peers(peers));
    }
}
