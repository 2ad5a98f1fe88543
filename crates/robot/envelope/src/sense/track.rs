//! Where the robot has been, by integrating its measured twist. Unlike an odometry's own pose, that
//! never jumps.

use std::collections::VecDeque;

use glam::{DAffine2, DVec2};
use safety_base::{Mono, Twist};

use crate::geometry::path::advance;

/// The newest twist is taken to go on for at most this many seconds.
const LONGEST_GUESS: f64 = 1.0;

#[derive(Debug, Default)]
pub(crate) struct Track {
    samples: VecDeque<Sample>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Sample {
    time: Mono,
    position: DVec2,
    heading: f64,
    /// The fastest point's travel so far.
    travel: f64,
    /// The motion from here on, and the fastest point's speed in it.
    twist: Twist,
    speed: f64,
}

impl Track {
    /// Takes a reading. `speed` is that of the fastest point. `lasted` is the time since the last
    /// reading by their stamps, if known: a simulated robot moves in simulated time.
    pub fn add(&mut self, time: Mono, twist: Twist, speed: f64, lasted: Option<f64>) {
        let mut sample = Sample { time, twist, speed, ..Sample::default() };
        if let Some(last) = self.samples.back_mut() {
            let span = time - last.time;
            let half = lasted.filter(|_| span > 1e-3).map_or(0.5, |lasted| lasted / span / 2.0);
            (last.twist, last.speed) = ((last.twist + twist) * half, (last.speed + speed) * half);
            sample = Sample { twist, speed, ..last.at(time.max(last.time)) };
        }
        self.samples.push_back(sample);
    }

    /// Drops what no time from `time` on needs.
    pub fn forget(&mut self, time: Mono) {
        while self.samples.get(1).is_some_and(|next| next.time <= time) {
            self.samples.pop_front();
        }
    }

    /// From the robot's frame at that time to the track's.
    pub fn pose(&self, time: Mono) -> DAffine2 {
        let sample = self.at(time);
        DAffine2::from_angle_translation(sample.heading, sample.position)
    }

    /// How far the fastest point has gone by that time.
    pub fn travel(&self, time: Mono) -> f64 {
        self.at(time).travel
    }

    pub fn twist(&self, time: Mono) -> Twist {
        self.at(time).twist
    }

    fn at(&self, time: Mono) -> Sample {
        let before = self.samples.partition_point(|sample| sample.time <= time).saturating_sub(1);
        self.samples.get(before).map_or_else(Sample::default, |sample| sample.at(time))
    }
}

impl Sample {
    fn at(&self, time: Mono) -> Self {
        let span = (time - self.time).clamp(-LONGEST_GUESS, LONGEST_GUESS);
        let moved = DVec2::from_angle(self.heading).rotate(advance(self.twist * span).translation);
        Self {
            time,
            position: self.position + moved,
            heading: self.heading + self.twist.turn * span,
            travel: self.travel + self.speed * span,
            ..*self
        }
    }
}
