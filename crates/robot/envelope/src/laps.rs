//! Tells when a bag or a simulation starts over, so that nothing from before is remembered.
//!
//! A real robot must keep its obstacles through a step of its clock and through a restart of its
//! odometry. So a lap takes three signs at once: the odometry's stamp goes back, its pose jumps, and
//! a lidar's stamp goes back too.

use glam::DVec3;
use safety_base::{Mono, Stamp};

/// A stamp that is this many seconds before the last one has gone back, and was not just overtaken.
const BACK: f64 = 1.0;
/// A pose jumps if it moves by this many metres more than the top speed explains.
const JUMP: f64 = 0.5;
/// The signs must come within this many seconds.
const TOGETHER: f64 = 1.0;

#[derive(Debug, Default)]
pub(crate) struct Laps {
    /// The newest odometry: its stamp, its position and its arrival.
    reading: Option<(Stamp, DVec3, Mono)>,
    /// The newest stamp of the first lidar.
    sweep: Option<Stamp>,
    /// When the odometry and that lidar last gave their signs.
    signs: [Option<Mono>; 2],
}

impl Laps {
    /// Takes odometry, fresh or not, and says whether a lap begins.
    pub fn reading(&mut self, stamp: Stamp, position: DVec3, top_speed: f64, now: Mono) -> bool {
        let last = self.reading.replace((stamp, position, now));
        last.is_some_and(|(before, from, then)| {
            before - stamp > BACK && from.distance(position) > JUMP + top_speed * (now - then)
        }) && self.sign(0, now)
    }

    /// Likewise for a sweep of the first lidar.
    pub fn sweep(&mut self, stamp: Stamp, now: Mono) -> bool {
        self.sweep.replace(stamp).is_some_and(|before| before - stamp > BACK) && self.sign(1, now)
    }

    fn sign(&mut self, which: usize, now: Mono) -> bool {
        self.signs[which] = Some(now);
        self.signs.iter().all(|sign| sign.is_some_and(|at| now - at <= TOGETHER))
    }
}
