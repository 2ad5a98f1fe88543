//! Whether frames keep a file's rate, and verdicts its deadline. The times are given from outside.

use safety_base::{Level, Stamp};

use crate::evaluator::{Outcome, UNCHECKED};

/// The rate is measured over this many intervals, so that jitter and one lost frame do not show.
const WINDOW: usize = 20;
/// The shares of the rate below which it warns, and is bad.
const LEAST: [f64; 2] = [0.9, 0.5];
/// One late verdict is a busy computer's. This many in a row are a fault.
const LATE_IN_A_ROW: u32 = 3;

#[derive(Debug, Default)]
pub struct Pace {
    /// The newest first.
    stamps: [Option<Stamp>; WINDOW + 1],
    late: u32,
}

impl Pace {
    /// In Hz.
    pub fn arrived(&mut self, stamp: Stamp, period: f64) -> Outcome {
        if self.stamps[0].is_some_and(|last| stamp <= last) {
            self.stamps = Default::default();
        }
        self.stamps.rotate_right(1);
        self.stamps[0] = Some(stamp);
        let oldest = self.stamps.iter().flatten().enumerate().skip(1).last();
        let Some((intervals, &oldest)) = oldest else { return UNCHECKED };
        let rate = intervals as f64 / (stamp - oldest);
        let [warns, is_bad] = LEAST.map(|least| rate * period < least);
        (Level::Warn.when(warns).max(Level::Bad.when(is_bad)), rate, 1.0 / period)
    }

    /// In milliseconds.
    pub fn took(&mut self, seconds: f64, deadline: f64) -> Outcome {
        self.late = if seconds > deadline { self.late.saturating_add(1) } else { 0 };
        let level =
            if self.late >= LATE_IN_A_ROW { Level::Bad } else { Level::Warn.when(self.late > 0) };
        (level, seconds * 1e3, deadline * 1e3)
    }
}
