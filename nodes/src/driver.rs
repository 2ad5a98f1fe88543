//! The loop that runs a core: wait, deliver all that has arrived, tick if it is due.

use std::time::Duration;

use anyhow::Result;
use safety_base::{Core, Mono};
use safety_suite::Node;
use tokio_util::sync::CancellationToken;

use crate::clocks::Clocks;
use crate::inbox::{DEPTH, Inbox};
use crate::outbox::Publishers;
use crate::peers::Reports;
use crate::services::Resets;
use crate::watchdog::Watchdog;

/// Only a message can end r2r's wait, so signals and requests are noticed within this many seconds.
const LONGEST_WAIT: f64 = 0.05;
/// Seconds. Large messages can arrive as fast as they are copied.
const LONGEST_COLLECTION: f64 = 0.03;
/// Seconds between two logged rejections on one input.
const REJECTION_LOG_PERIOD: f64 = 5.0;
/// Time for the last messages to leave before their publishers do.
const LINGER: Duration = Duration::from_millis(150);

pub struct Driver {
    ros: r2r::Node,
    core: Box<dyn Core<Input = usize, Output = usize>>,
    clocks: Clocks,
    inboxes: Vec<Inbox>,
    /// For each input, when a rejection may next be logged.
    quiet_until: Vec<Mono>,
    publishers: Publishers,
    reports: Reports,
    resets: Resets,
    watchdog: Watchdog,
}

impl Driver {
    pub fn new(
        mut ros: r2r::Node,
        node: Node,
        clocks: Clocks,
        publishers: Publishers,
        reports: Reports,
        resets: Resets,
        watchdog: Watchdog,
    ) -> Result<Self> {
        let inboxes = node.inputs.into_iter().map(|input| Inbox::new(&mut ros, input));
        let inboxes = inboxes.collect::<Result<Vec<_>>>()?;
        let quiet_until = vec![Mono::default(); inboxes.len()];
        Ok(Self {
            ros,
            core: node.core,
            clocks,
            inboxes,
            quiet_until,
            publishers,
            reports,
            resets,
            watchdog,
        })
    }

    /// Runs until `stop` or an error. Either way the core has the last word.
    pub fn run(mut self, stop: &CancellationToken) -> Result<()> {
        let mut outcome = Ok(());
        while outcome.is_ok() && !stop.is_cancelled() {
            // A report after the signal would make a node that is ending seem alive for longer.
            outcome =
                self.wait().and_then(|()| if stop.is_cancelled() { Ok(()) } else { self.turn() });
        }
        self.core.handle_shutdown(self.clocks.now()?, &mut self.publishers);
        self.publishers.finish();
        std::thread::sleep(LINGER);
        outcome
    }

    fn turn(&mut self) -> Result<()> {
        self.collect()?;
        self.deliver()?;
        self.report_peers()?;
        // After the messages, so that a waiting emergency stop refuses the reset.
        if let Ok(reply) = self.resets.try_recv() {
            let answer = self.core.handle_reset(self.clocks.now()?, &mut self.publishers);
            // Nobody waits for it if the service has ended.
            drop(reply.send(answer));
        }
        let now = self.clocks.now()?;
        if now.mono >= self.core.deadline() {
            self.core.handle_tick(now, &mut self.publishers);
        }
        if self.core.is_healthy(now.mono) {
            self.watchdog.feed();
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        let left = self.core.deadline() - self.clocks.now()?.mono;
        let left = Duration::from_secs_f64(left.clamp(0.0, LONGEST_WAIT));
        if self.inboxes.iter().any(Inbox::is_subscribed) {
            self.ros.spin_once(left);
        } else {
            // rcl refuses to wait for nothing.
            std::thread::sleep(left);
        }
        Ok(())
    }

    fn collect(&mut self) -> Result<()> {
        let until = self.clocks.now()?.mono + LONGEST_COLLECTION;
        for spins in 0.. {
            let now = self.clocks.now()?.mono;
            let any = self.inboxes.iter_mut().fold(false, |any, inbox| inbox.collect(now) | any);
            // No backlog is deeper than this, and a flood must not keep the core from its turn.
            if !any || spins == DEPTH || now > until {
                break;
            }
            self.ros.spin_once(Duration::ZERO);
        }
        Ok(())
    }

    fn deliver(&mut self) -> Result<()> {
        for (input, inbox) in self.inboxes.iter_mut().enumerate() {
            while let Some(bytes) = inbox.pop() {
                let now = self.clocks.now()?;
                let outcome = self.core.handle_message(input, &bytes, now, &mut self.publishers);
                if let Err(rejected) = outcome
                    && now.mono >= self.quiet_until[input]
                {
                    tracing::warn!("rejected a message on {}: {rejected}", inbox.topic());
                    self.quiet_until[input] = now.mono + REJECTION_LOG_PERIOD;
                }
            }
        }
        Ok(())
    }

    fn report_peers(&mut self) -> Result<()> {
        // The watcher ends with the process; until then its last report stands.
        if !self.reports.has_changed().unwrap_or(false) {
            return Ok(());
        }
        let reports = self.reports.borrow_and_update().clone();
        for (input, (inbox, report)) in self.inboxes.iter_mut().zip(reports).enumerate() {
            inbox.set_all_reliable(&mut self.ros, report.all_reliable)?;
            self.core.handle_peers(input, &report.peers);
        }
        Ok(())
    }
}
