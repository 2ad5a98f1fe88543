//! What the robot was measured to do and was let do lately: the law's bound W, and the arcs that
//! it may still be on.

use std::collections::VecDeque;

use safety_base::{Mono, Twist};

use crate::settings::Settings;

/// The robot may move with this twist, at up to this speed, until this time.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    twist: Twist,
    speed: f64,
    until: Mono,
}

#[derive(Debug, Default)]
pub(crate) struct History {
    readings: VecDeque<Record>,
    commands: VecDeque<Record>,
    /// Stands for every record that has been dropped.
    folded: Option<Record>,
    /// The times of the first and the newest reading.
    pub measured: Option<(Mono, Mono)>,
}

impl History {
    pub fn add_reading(&mut self, settings: &Settings, twist: Twist, at: Mono) {
        let (footprint, error) = (&settings.footprint, settings.odometry_error);
        let speed = footprint.speed(twist).min(settings.wildest_speed()) + error;
        // Motion within the odometry's error has no direction.
        let twist = if twist.speed() <= error { Twist::new(0.0, 0.0, twist.turn) } else { twist };
        let twist = if footprint.speed(twist) <= error { Twist::ZERO } else { twist };
        self.readings.push_back(Record { twist, speed, until: at });
        self.measured = Some(self.measured.map_or((at, at), |(first, last)| (first, last.max(at))));
    }

    /// An admitted command expires by itself, so it acts for at most Ta whatever follows it.
    pub fn add_command(&mut self, settings: &Settings, twist: Twist, now: Mono) {
        let until = now + settings.law.delay;
        match self.commands.back_mut() {
            _ if twist == Twist::ZERO => {}
            Some(last) if last.twist == twist => last.until = until,
            _ => {
                let speed = settings.footprint.speed(twist) + settings.law.speed_error;
                self.commands.push_back(Record { twist, speed, until });
            }
        }
    }

    /// Folds the records that ended before `time` into the one that bounds them all.
    pub fn fold(&mut self, time: Mono, braking: f64) {
        for records in [&mut self.readings, &mut self.commands] {
            while let Some(&record) = records.front().filter(|record| record.until < time) {
                records.pop_front();
                if self.folded.is_none_or(|old| old.at(record.until, braking) < record.speed) {
                    self.folded = Some(record);
                }
            }
        }
    }

    /// W: a bound on the speed at any time since `time`.
    pub fn bound(&self, time: Mono, braking: f64) -> f64 {
        let recent = self.records().map(|record| record.at(time.max(record.until), braking));
        recent.chain(self.folded.map(|old| old.at(time, braking))).fold(0.0, f64::max)
    }

    /// The twists that may hold at `time` or later.
    pub fn twists(&self, time: Mono) -> impl Iterator<Item = Twist> + Clone {
        let current = self.records().filter(move |record| record.until >= time);
        current.map(|record| record.twist).filter(|&twist| twist != Twist::ZERO)
    }

    fn records(&self) -> impl Iterator<Item = &Record> + Clone {
        self.readings.iter().chain(&self.commands)
    }
}

impl Record {
    /// The speed on the line of least braking through this record.
    fn at(&self, time: Mono, braking: f64) -> f64 {
        self.speed - braking * (time - self.until)
    }
}
