//! The signs that a bag or a simulation has started over.

use glam::DVec3;
use safety_base::{Mono, Stamp};

use crate::laps::Laps;

/// Whether a lap begins if the odometry's stamp goes back and its pose moves, a quarter of a
/// second after the last reading at up to 2 m/s, and a lidar's stamp goes back some time later.
fn begins(back: f64, moved: f64, lidar_back: f64, later: f64) -> bool {
    let (mut laps, stamp, now) = (Laps::default(), Stamp(0) + 100.0, Mono(0) + 50.0);
    assert!(!laps.reading(stamp, DVec3::ZERO, 2.0, now - 0.25) && !laps.sweep(stamp, now));
    let reading = |laps: &mut Laps| laps.reading(stamp - back, DVec3::X * moved, 2.0, now);
    let sweep = |laps: &mut Laps| laps.sweep(stamp - lidar_back, now + later);
    match later < 0.0 {
        true => !sweep(&mut laps) && reading(&mut laps),
        false => !reading(&mut laps) && sweep(&mut laps),
    }
}

#[test]
fn a_lap_takes_all_three_signs_at_once() {
    assert!([-1.0, 0.0, 1.0].into_iter().all(|later| begins(1.01, 1.01, 1.01, later)));
    assert!(!begins(1.0, 9.0, 9.0, 0.0));
    assert!(!begins(9.0, 1.0, 9.0, 0.0));
    assert!(!begins(9.0, 9.0, 1.0, 0.0));
    assert!(!begins(9.0, 9.0, 9.0, 1.01) && !begins(9.0, 9.0, 9.0, -1.01));
}
