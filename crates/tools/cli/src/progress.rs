//! A progress bar on stderr, if that is a terminal.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The steps of one bag.
const STEPS: u64 = 10_000;

/// It leaves the screen when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    steps: Vec<AtomicU64>,
    finished: AtomicU64,
}

impl Progress {
    pub fn new(bags: usize) -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {wide_bar} {percent:>3}% {msg}{eta} left")
                .expect("the template is valid");
        let bar = ProgressBar::new(STEPS * bags as u64).with_style(style);
        if !bar.is_hidden() {
            // It keeps turning while a bag is opened and surveyed.
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        let steps = (0..bags).map(|_| AtomicU64::new(0)).collect();
        Self { bar: bar.with_finish(ProgressFinish::AndClear), steps, finished: AtomicU64::new(0) }
    }

    /// Takes the share of one bag that is done.
    pub fn set(&self, bag: usize, share: f64) {
        let now = (share.min(1.0) * STEPS as f64) as u64;
        let gain = now.saturating_sub(self.steps[bag].fetch_max(now, Ordering::Relaxed));
        self.bar.inc(gain);
        if gain > 0 && now == STEPS && self.steps.len() > 1 {
            let finished = self.finished.fetch_add(1, Ordering::Relaxed) + 1;
            self.bar.set_message(format!("{finished} of {} bags, ", self.steps.len()));
        }
    }
}
