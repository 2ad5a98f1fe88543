//! Finds the robot's own parts in a lidar's view: near returns that stay put while it drives.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, DVec3, Vec3};

/// Returns are counted at the points of a lattice with this spacing, in metres.
const CELL: f64 = 0.05;
/// How far from the sensor a part can be. A wall that is being followed is usually further.
const REACH: f32 = 0.5;
/// How many sweeps it takes to tell, and how many are plenty.
const FEWEST_SWEEPS: u32 = 10;
const MOST_SWEEPS: u32 = 200;
/// Metres that the robot must have driven between two sweeps that count.
const STRIDE: f64 = 0.1;

#[derive(Debug, Default)]
pub(super) struct Body {
    /// For each lattice point, how many sweeps had a return next to it, and the last of them.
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

    /// A return counts at all eight points around it, so that noise does not split a part's count.
    pub fn add(&mut self, point: Vec3) {
        if point.length_squared() <= REACH * REACH {
            let [x, y, z] = (point.as_dvec3() / CELL).floor().to_array().map(|steps| steps as i32);
            for corner in 0..8 {
                let cell = [x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2)];
                let (count, last) = self.cells.entry(cell).or_default();
                *count += u32::from(std::mem::replace(last, self.sweeps) != self.sweeps);
            }
        }
    }

    /// The lattice points, in the sensor's frame, with a return next to them in nearly all sweeps.
    pub fn parts(&self) -> impl Iterator<Item = DVec3> {
        let stays = |count: u32| self.sweeps >= FEWEST_SWEEPS && 10 * count >= 9 * self.sweeps;
        let cells = self.cells.iter().filter(move |(_, (count, _))| stays(*count));
        cells.map(|(cell, _)| DVec3::from(cell.map(f64::from)) * CELL)
    }
}

/// Few rectangles, each its least and its greatest corner, that cover the parts from above. One
/// around them all would also cover the way ahead in a narrow corridor.
pub(super) fn cover(parts: impl Iterator<Item = DVec3>) -> Vec<[DVec2; 2]> {
    let step = |value: f64| (value / CELL).round() as i32;
    let cells: BTreeSet<_> = parts.map(|part| (step(part.y), step(part.x))).collect();
    let cells: Vec<_> = cells.into_iter().collect();
    let corner = |(y, x): (i32, i32)| DVec2::new(x.into(), y.into()) * CELL;
    let runs = cells.chunk_by(|a, b| a.0 == b.0 && a.1.abs_diff(b.1) == 1);
    runs.map(|run| [corner(run[0]) - CELL, corner(run[run.len() - 1]) + CELL]).collect()
}
