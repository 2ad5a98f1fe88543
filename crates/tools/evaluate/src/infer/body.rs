//! Finds the robot's own parts in a lidar's view: near returns that stay put while it drives.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

/// The side of the cubes that returns are counted in, in metres.
pub(super) const CELL: f64 = 0.05;
/// How far from the sensor a part can be. A wall that is being followed is usually further.
const REACH: f32 = 0.5;
/// How many sweeps it takes to tell, and how many are plenty.
const FEWEST_SWEEPS: u32 = 10;
const MOST_SWEEPS: u32 = 200;
/// Metres that the robot must have driven between two sweeps that count.
const STRIDE: f64 = 0.1;

#[derive(Debug, Default)]
pub(super) struct Body {
    /// For each cube, how many sweeps had a return in it, and the last of them.
    cells: BTreeMap<[i32; 3], (u32, u32)>,
    sweeps: u32,
    sampled_at: f64,
}

impl Body {
    /// Whether to count a sweep that was taken after this many metres. If so, `add` its returns.
    pub fn start_sweep(&mut self, driven: f64) -> bool {
        let counts = self.sweeps < MOST_SWEEPS && driven - self.sampled_at >= STRIDE;
        if counts {
            (self.sweeps, self.sampled_at) = (self.sweeps + 1, driven);
        }
        counts
    }

    pub fn add(&mut self, point: Vec3) {
        if point.length_squared() <= REACH * REACH {
            let cell = (point.as_dvec3() / CELL).round().to_array().map(|steps| steps as i32);
            let (count, last) = self.cells.entry(cell).or_default();
            *count += u32::from(std::mem::replace(last, self.sweeps) != self.sweeps);
        }
    }

    /// The centres, in the sensor's frame, of the cubes that held a return in most sweeps. Half
    /// would miss a part whose returns fall to either side of a cube's face.
    pub fn parts(&self) -> impl Iterator<Item = DVec3> {
        let stays = |count: u32| self.sweeps >= FEWEST_SWEEPS && 5 * count > 2 * self.sweeps;
        let cells = self.cells.iter().filter(move |(_, (count, _))| stays(*count));
        cells.map(|(cell, _)| DVec3::from(cell.map(f64::from)) * CELL)
    }
}
