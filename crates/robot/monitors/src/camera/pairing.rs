//! Pairs two eyes' pictures by their stamps, whichever arrives first.

use std::collections::VecDeque;

use safety_base::{Checks, Feed, Level, Mono, Stamp, Stamps};
use safety_vision::Gray;

/// How many pictures one eye may be ahead of the other.
const AHEAD: usize = 4;
/// The share of a frame by which the stamps of a pair may differ. It is over a half, so that eyes
/// that run freely always pair, and their skew is what is reported.
const NEAR: f64 = 0.6;

#[derive(Debug)]
pub(super) struct Pairing {
    /// Each eye's pictures that have no partner yet, the oldest first.
    waiting: [VecDeque<(Stamp, Gray)>; 2],
    spare: Vec<Gray>,
    /// Each eye's last stamp, and the seconds to it from the one before.
    last: [(Option<Stamp>, f64); 2],
    period: f64,
    heard: [Mono; 2],
    paired: Mono,
    /// Of the last pairs. One alone may be a driver's jitter.
    skews: [f64; 3],
}

impl Pairing {
    pub const CHECKS: [&str; 2] = ["paired", "skew"];

    pub fn new(rate: f64, now: Mono) -> Self {
        let period = 1.0 / rate;
        Self {
            waiting: [(); 2].map(|()| VecDeque::with_capacity(AHEAD)),
            spare: Vec::with_capacity(2 * AHEAD),
            last: [(None, period); 2],
            period,
            heard: [now; 2],
            paired: now,
            skews: [0.0; 3],
        }
    }

    /// Gives the other eye's picture for this one, or else keeps a copy of this one.
    pub fn offer(&mut self, eye: usize, stamp: Stamp, picture: &Gray, now: Mono) -> Option<&Gray> {
        // A camera may run faster than it is configured to.
        let interval = self.last[eye].0.map(|last| stamp - last).filter(|&interval| interval > 0.0);
        (self.last[eye], self.heard[eye]) = ((Some(stamp), interval.unwrap_or(self.period)), now);
        let frame = self.period.min(self.last[0].1.max(self.last[1].1));

        let skews = self.waiting[1 - eye].iter().map(|&(other, _)| (stamp - other).abs());
        let nearest = skews.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, skew)) = nearest.filter(|&(_, skew)| skew < NEAR * frame) else {
            let own = &mut self.waiting[eye];
            let oldest = if own.len() == AHEAD { own.pop_front() } else { None };
            let mut copy =
                oldest.map(|(_, copy)| copy).or_else(|| self.spare.pop()).unwrap_or_default();
            copy.set_luma(picture.picture());
            own.push_back((stamp, copy));
            return None;
        };
        (self.paired, self.skews) = (now, [skew, self.skews[0], self.skews[1]]);
        self.spare.extend(self.waiting[eye].drain(..).map(|(_, copy)| copy));
        self.spare.extend(self.waiting[1 - eye].drain(..=index).map(|(_, copy)| copy));
        self.spare.last()
    }

    pub fn report(
        &self,
        Feed { source, timeout, stamps, .. }: &Feed,
        max_skew: f64,
        checks: &mut Checks,
    ) {
        let [paired, skewed] = Self::CHECKS;
        // A silent eye is its own watch's to report.
        let apart = (self.heard[0].min(self.heard[1]) - self.paired).max(0.0);
        checks
            .push(source, paired, Level::Bad.when(apart > *timeout), apart, *timeout)
            .because("the two eyes' stamps do not match");
        // Times of arrival say nothing of the exposures.
        let skew = self.skews.into_iter().fold(f64::INFINITY, f64::min);
        let level = Level::Warn.when(skew > max_skew && *stamps == Stamps::Header);
        checks
            .push(source, skewed, level, skew, max_skew)
            .because("the two eyes are not exposed together");
    }
}
