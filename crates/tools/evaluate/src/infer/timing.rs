//! A topic's rate, and whether its stamps are on the recorder's clock.
//!
//! Only what holds for most of a recording is taken as usual, so that a dropout or a delay is left
//! for the replay to find.

use safety_base::Stamp;

/// Stamps further ahead of their arrival than this, in seconds, are from another clock.
const MOST_AHEAD: f64 = 0.05;
/// And so are stamps further behind than this, beyond one period for the measurement itself.
const MOST_BEHIND: f64 = 0.25;
/// A sensor may really be this many seconds late.
const LONGEST_LATENCY: f64 = 2.0;
/// The middle half of the ages on a steady clock lies within this many seconds, beyond one period.
const MOST_SPREAD: f64 = 0.1;
/// A larger share of stamps that do not advance is a coarse clock or none.
const MOST_REPEATED: f64 = 0.1;
/// A stamp that falls back by more than this many seconds, to within as many of the first, starts a
/// new lap of a bag that was played in a loop, or of a simulation that was reset.
const LAP: f64 = 1.0;

/// A fair sample of any number of values, in bounded memory.
#[derive(Clone, Debug)]
pub(super) struct Sample {
    values: Vec<f64>,
    seen: usize,
    random: fastrand::Rng,
}

impl Default for Sample {
    fn default() -> Self {
        Self { values: Vec::new(), seen: 0, random: fastrand::Rng::with_seed(0) }
    }
}

impl Sample {
    const SIZE: usize = 10_000;

    pub fn push(&mut self, value: f64) {
        self.seen += 1;
        if self.values.len() < Self::SIZE {
            self.values.push(value);
        } else if let Some(slot) = self.values.get_mut(self.random.usize(..self.seen)) {
            *slot = value;
        }
    }

    /// The value that this share of the sample does not exceed, or 0 if it is empty.
    pub fn quantile(&self, share: f64) -> f64 {
        let mut values = self.values.clone();
        let Some(last) = values.len().checked_sub(1) else { return 0.0 };
        *values.select_nth_unstable_by((last as f64 * share).round() as usize, f64::total_cmp).1
    }
}

/// How a topic's stamps are to be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Clock {
    /// As they are.
    Shared,
    /// With this many seconds added.
    Offset(f64),
    /// Not at all.
    Unusable,
}

/// When a topic's messages came.
#[derive(Debug, Default)]
pub(super) struct Timing {
    pub count: u64,
    /// The newest message's log time and stamp.
    newest: Option<(Stamp, Stamp)>,
    gaps: Sample,
    ages: Sample,
    repeated: u64,
    first_stamp: Option<Stamp>,
    has_laps: bool,
}

impl Timing {
    /// `now` is the ROS time at which the message was logged.
    pub fn add(&mut self, logged: Stamp, now: Stamp, stamp: Stamp) {
        let first = *self.first_stamp.get_or_insert(stamp);
        if let Some((last_logged, last_stamp)) = self.newest.replace((logged, stamp)) {
            self.gaps.push(logged - last_logged);
            self.repeated += u64::from(stamp <= last_stamp);
            self.has_laps |= last_stamp - stamp > LAP && (stamp - first).abs() < LAP;
        }
        self.ages.push(now - stamp);
        self.count += 1;
    }

    /// Seconds from the newest message's arrival to `now`, or 0 before the first.
    pub fn since_newest(&self, now: Stamp) -> f64 {
        self.newest.map_or(0.0, |(logged, _)| now - logged)
    }

    /// A silence of more seconds than this is not how the topic usually behaves.
    pub fn outage(&self) -> f64 {
        2.0 * self.gaps.quantile(0.95)
    }

    /// Messages a second, outages apart. A mean, since messages may come in bursts.
    pub fn rate(&self) -> Option<f64> {
        let outage = self.outage();
        let usual = self.gaps.values.iter().filter(|&&gap| gap <= outage);
        Some(usual.clone().count() as f64 / usual.sum::<f64>()).filter(|rate| rate.is_finite())
    }

    /// Seconds from stamp to arrival that this share of the messages does not exceed.
    pub fn age(&self, share: f64) -> f64 {
        self.ages.quantile(share)
    }

    /// The age that nearly all messages keep within, if it could be the sensor's latency. No recording
    /// tells that from a clock which is a little behind.
    pub fn latency(&self) -> Option<f64> {
        let (least, most) = (self.age(0.01), self.age(0.99));
        (self.advances() && least >= -MOST_AHEAD && most <= LONGEST_LATENCY).then_some(most)
    }

    fn advances(&self) -> bool {
        !self.has_laps && self.repeated as f64 <= MOST_REPEATED * self.count as f64
    }

    pub fn clock(&self) -> Clock {
        let period = self.rate().map_or(0.0, f64::recip);
        let [least, low, high] = [0.01, 0.25, 0.75].map(|share| self.ages.quantile(share));
        if !self.advances() {
            Clock::Unusable
        } else if (-MOST_AHEAD..=MOST_BEHIND + period).contains(&low) {
            Clock::Shared
        } else if high - least > MOST_SPREAD + period {
            Clock::Unusable
        } else {
            // The quickest messages are taken to have had no delay.
            Clock::Offset(least)
        }
    }
}
