//! Finds the ground under a cloud, on a polar grid around the sensor.
//!
//! The ground is no higher than any return, and rises no faster than the grade. That gives the
//! highest that it can be in each cell, so what is well above that is surely not the ground. It
//! also falls no faster than the grade, so a return too far below the ground before it is in a hole.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec4};

pub(super) const SECTORS: usize = 128;
/// The last ring stands for everything beyond the reach.
pub(super) const RINGS: usize = 64;
/// Returns in a cell for it to be a surface and not a raindrop.
const FIRM: f32 = 2.0;
/// Ground at or above the sensor's own height must run on from ground this near, in metres.
/// Otherwise a wall in a cloud that has a single level ring would be a hill.
const SUPPORT: f32 = 1.5;
/// The ground is compared across this many sectors to each side.
const ACROSS: usize = 3;

/// In metres.
pub(super) struct Limits {
    /// Rise over run.
    pub grade: f32,
    /// How far above or below the ground a return may be and still be the ground.
    pub step: f32,
    /// The sensor's height.
    pub sensor: f32,
    /// How far above that the rays start.
    pub lift: f32,
    pub reach: f32,
    /// Whether there are leaves, which can make a stair that the ground then seems to drop from.
    pub leafy: bool,
}

#[derive(Debug, Default)]
pub(super) struct Terrain {
    /// The least height in each, and the negated greatest and count, so that one minimum updates it.
    cells: Vec<Vec4>,
    ground: Vec<[f32; RINGS]>,
    spare: Vec<[f32; RINGS]>,
    sectors: Vec<Sector>,
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    low: f32,
    high: f32,
    count: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Sector {
    /// How steeply its lowest ray falls.
    steepest: f32,
    /// The distance to the last ground before its first hole.
    rim: Option<f32>,
}

/// Ground that has been seen.
#[derive(Clone, Copy, Debug, Default)]
struct Footing {
    distance: f32,
    height: f32,
    /// The height that was climbed to in small steps. Holes count from it, since one return after a
    /// gap may be a leaf.
    proven: f32,
}

impl Limits {
    fn ring(&self) -> f32 {
        self.reach / (RINGS - 1) as f32
    }

    /// How much more than `step` a slope may add within one cell at this distance.
    #[inline]
    pub fn slack(&self, distance: f32) -> f32 {
        self.grade * (distance * (TAU / SECTORS as f32) + self.ring()) / 2.0
    }
}

impl Terrain {
    /// Takes each point's cell in the lower half of `places`, its height above the robot's ground and
    /// its distance.
    #[inline(always)]
    pub fn survey(&mut self, limits: &Limits, places: &[u32], heights: &[f32], distances: &[f32]) {
        self.cells.clear();
        self.cells.resize(SECTORS * RINGS, Vec4::new(f32::MAX, f32::MAX, 0.0, 0.0));
        let cells = &mut self.cells[..SECTORS * RINGS];
        let (heights, distances) = (&heights[..places.len()], &distances[..places.len()]);
        let mut add = |index: usize| {
            let beyond = distances[index] - limits.reach;
            let height = heights[index] + limits.grade * if beyond > 0.0 { beyond } else { 0.0 };
            let cell = &mut cells[places[index] as usize % (SECTORS * RINGS)];
            *cell = cell.min(Vec4::new(height, -height, 0.0, 0.0)) - Vec4::Z;
        };
        // Neighbours share a cell and would wait for each other, so four parts advance together.
        let quarter = places.len() / 4;
        for index in 0..quarter {
            for part in 0..4 {
                add(index + part * quarter);
            }
        }
        for index in 4 * quarter..places.len() {
            add(index);
        }
        self.ground.resize(SECTORS, [0.0; RINGS]);
        self.sectors.clear();
        let rows = self.cells.chunks(RINGS).zip(&mut self.ground);
        self.sectors.extend(rows.map(|(cells, ground)| walk(limits, cells, ground)));

        // A thing may hide all the ground in its own sector, but not in the next ones.
        let sideways: [f32; RINGS] = std::array::from_fn(|ring| {
            limits.grade * (ring as f32 + 0.5) * limits.ring() * TAU / SECTORS as f32
        });
        self.spare.resize(SECTORS, [0.0; RINGS]);
        for _ in 0..ACROSS {
            for (sector, new) in self.spare.iter_mut().enumerate() {
                let [left, own, right] =
                    [SECTORS - 1, 0, 1].map(|by| &self.ground[(sector + by) % SECTORS]);
                let lower = |a: f32, b: f32| if a < b { a } else { b };
                *new = std::array::from_fn(|ring| {
                    lower(own[ring], lower(left[ring], right[ring]) + sideways[ring])
                });
            }
            std::mem::swap(&mut self.ground, &mut self.spare);
        }
    }

    /// The highest that the ground can be in a cell.
    #[inline]
    pub fn ground(&self, cell: u16) -> f32 {
        self.ground.as_flattened().get(usize::from(cell)).copied().unwrap_or(0.0)
    }

    /// For each sector, a bit for each ring in which the ground was seen and nothing on it.
    #[inline(always)]
    pub fn bare(&self, step: f32, bare: &mut Vec<u64>) {
        for (cells, ground) in self.cells.chunks(RINGS).zip(&self.ground) {
            let rings = cells.iter().zip(ground).take(RINGS - 1).enumerate();
            bare.push(rings.fold(0, |bits, (ring, (cell, ground))| {
                bits | u64::from((-cell.z >= FIRM) & (-cell.y <= ground + step)) << ring
            }));
        }
    }

    pub fn steepest(&self) -> impl Iterator<Item = f32> {
        self.sectors.iter().map(|sector| sector.steepest)
    }

    /// The rims of holes, as offsets from the sensor. A hole in one sector alone is a reflection.
    pub fn rims(&self) -> impl Iterator<Item = Vec2> {
        (0..SECTORS).flat_map(|sector| {
            let rim = |by: usize| self.sectors[(sector + by) % SECTORS].rim;
            let joins = |own: f32, by| {
                rim(by).is_some_and(|other: f32| (own - other).abs() < 0.3 + own / 4.0)
            };
            let rim = rim(0).filter(|&own| joins(own, 1) || joins(own, SECTORS - 1));
            let towards = move |side: f32| {
                Vec2::from_angle((sector as f32 + side) * TAU / SECTORS as f32 - PI)
            };
            rim.into_iter()
                .flat_map(move |distance| [0.0, 1.0].map(|side| towards(side) * distance))
        })
    }
}

/// Follows the ground outwards through one sector.
fn walk(limits: &Limits, cells: &[Vec4], ground: &mut [f32; RINGS]) -> Sector {
    let &Limits { grade, step, sensor, lift, .. } = limits;
    let (width, rise) = (limits.ring(), grade * limits.ring());
    let mut sector = Sector { steepest: f32::MIN, rim: None };
    // The robot stands on the first footing.
    let (mut before, mut last) = (Footing::default(), Footing::default());
    // The highest that the ground can be here, and the first ring after the last footing.
    let (mut highest, mut after) = (0.0, 0);
    let is_high = |low: f32| low >= (sensor - 0.02).max(limits.step);
    // What lower rays get past is a raindrop or a branch, and says nothing of the ground.
    let open = cells.iter().rposition(|cell| !is_high(cell.x)).unwrap_or(0);
    for (ring, cell) in cells.iter().enumerate() {
        highest += rise;
        if cell.z < 0.0 {
            let cell = Cell { low: cell.x, high: -cell.y, count: -cell.z };
            let distance = (ring as f32 + 0.5) * width;
            let (gap, step) = (distance - last.distance, step + limits.slack(distance));
            let start = sensor + lift;
            let fall = (start - cell.low) / distance;
            if cell.low < last.proven - grade * gap - step {
                // With no ground seen yet, the rim is at most where the ray passed ground level.
                sector.rim.get_or_insert(if after > 0 { last.distance } else { start / fall });
            } else if is_high(cell.low) && (after == 0 || gap > SUPPORT) {
                highest = if ring < open { highest } else { highest.min(last.height) };
            } else {
                highest = highest.min(cell.low);
                if cell.count >= FIRM && cell.low <= highest + step {
                    let proven = highest.min(last.proven + 1.5 * rise);
                    let proven = if limits.leafy { proven.min(0.0) } else { proven };
                    (before, last) = (last, Footing { distance, height: highest, proven });
                    // Between two rings, and under the blind one, the ground is taken to run straight.
                    let slope = (last.height - before.height) / gap;
                    for (back, ground) in ground[after..ring].iter_mut().rev().enumerate() {
                        *ground = ground.min(highest - slope * (back + 1) as f32 * width);
                    }
                    after = ring + 1;
                }
                // A wall that rises from a dip to the level before it is a ditch's far side.
                let dipped = before.distance > 0.0 && before.proven - last.height > step;
                if dipped && cell.high > highest + step && cell.high <= before.proven + step {
                    sector.rim.get_or_insert(before.distance);
                }
            }
            sector.steepest = sector.steepest.max(if cell.count >= FIRM { fall } else { f32::MIN });
        }
        ground[ring] = highest;
    }
    for ring in (0..RINGS - 1).rev() {
        let behind = ground[ring + 1] + rise;
        ground[ring] = if behind < ground[ring] { behind } else { ground[ring] };
    }
    // The last ring's returns were raised by the grade, which bounds the ground but does not find it.
    let Footing { distance, height, .. } = if after == RINGS { before } else { last };
    ground[RINGS - 1] = if distance > 0.0 { height * limits.reach / distance } else { 0.0 };
    Sector { steepest: sector.steepest.max(0.0), ..sector }
}
