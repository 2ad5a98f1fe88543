//! The nodes that run the user's own logic on a timer: formulas, and stream programs.

mod formulas;
mod signals;
mod streams;

use safety_base::{Checks, Core, Level, Mono, Now, Outbox, Peers, Rejected};
use safety_e2e::Link;

pub use self::formulas::Spec;
pub use self::signals::{Binding, Origin, Signals};
pub use self::streams::{Outlet, Stream};
use crate::reporter::Reporter;

/// A failure at one sample is reported for this many seconds, so that no reader can miss it.
const SHOWN_FOR: f64 = 0.5;
/// After a pause, the steps of at most this many seconds are made up.
const CATCH_UP: f64 = 1.0;

/// Logic that takes a step at a fixed rate, on the latest value of each of its signals.
pub trait Task {
    /// Seconds between its steps.
    fn period(&self) -> f64;

    /// Takes one step.
    fn step(&mut self, signals: &Signals, now: Now, out: &mut dyn Outbox<Sent>);

    /// Appends all of its checks.
    fn report(&self, signals: &Signals, now: Mono, checks: &mut Checks);
}

/// One of the node's publishers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sent {
    /// Its verdicts.
    Report,
    /// The topic of the [`Outlet`] with this number.
    Message(usize),
}

/// A node that runs tasks. Its inputs are the numbers in its signals' bindings.
#[derive(Debug)]
pub struct Sampler<T> {
    signals: Signals,
    /// Each with the time of its next step.
    tasks: Vec<(T, Mono)>,
    reporter: Reporter,
}

impl<T> Sampler<T> {
    /// The node at start.
    pub fn new(bindings: Vec<Binding>, tasks: Vec<T>, link: Link, now: Mono) -> Self {
        let tasks = tasks.into_iter().map(|task| (task, now)).collect();
        Self { signals: Signals::new(bindings, now), tasks, reporter: Reporter::new(link, now) }
    }
}

impl<T: Task> Core for Sampler<T> {
    type Input = usize;
    type Output = Sent;

    fn handle_message(
        &mut self,
        input: usize,
        bytes: &[u8],
        now: Now,
        _out: &mut dyn Outbox<Sent>,
    ) -> Result<(), Rejected> {
        self.signals.receive(input, bytes, now.mono)
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<Sent>) {
        for (task, due) in &mut self.tasks {
            *due = (*due).max(now.mono - CATCH_UP);
            while *due <= now.mono {
                task.step(&self.signals, now, out);
                *due = *due + task.period();
            }
        }
        let report = self.reporter.tick(now.mono, |checks| {
            self.tasks.iter().for_each(|(task, _)| task.report(&self.signals, now.mono, checks));
        });
        if let Some(report) = report {
            out.publish(Sent::Report, report);
        }
    }

    fn deadline(&self) -> Mono {
        self.tasks.iter().map(|&(_, due)| due).fold(self.reporter.deadline, Mono::min)
    }

    fn handle_peers(&mut self, input: usize, peers: &Peers) {
        self.signals.set_peers(input, peers);
    }
}

/// The last failure of one check, and a number that goes with it.
#[derive(Clone, Copy, Debug, Default)]
struct Failure(Option<(Mono, f64)>);

impl Failure {
    fn note(&mut self, now: Mono, number: f64) {
        self.0 = Some((now, number));
    }

    fn recent(self, now: Mono) -> Option<f64> {
        self.0.filter(|&(when, _)| now - when <= SHOWN_FOR).map(|(_, number)| number)
    }

    fn level(self, now: Mono) -> Level {
        Level::Bad.when(self.recent(now).is_some())
    }
}
