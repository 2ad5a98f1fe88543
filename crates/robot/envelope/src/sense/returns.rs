//! One sweep's returns that the body could touch, gathered into spots on a grid that is fixed to
//! the ground. Most work is done once a spot, and only for the spots that matter.

use std::cell::{Cell, OnceCell};

use glam::{DAffine2, Vec2};

/// A spot's side, in metres.
pub(super) const SPOT: f32 = 0.05;
/// Stands for the height of a hole's rim.
pub(super) const RIM: f32 = f32::MIN;
/// Heights are compared in steps of this many metres.
pub(super) const LEVEL: f32 = 0.02;
const NONE: u32 = u32::MAX;

/// What a spot's returns are taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Nothing tells them from rain or dust.
    Lone,
    /// An obstacle.
    Solid,
    /// An obstacle that may brush the robot's sides.
    Leaf,
    /// The rim of a ditch or a drop.
    Rim,
}

/// A place on the grid: 16 bits for each axis, so that it repeats only after 3 km.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Key(u32);

#[derive(Clone, Debug)]
pub(super) struct Spot {
    pub key: Key,
    /// The spot before it in the same slot.
    before: u32,
    pub count: u32,
    /// Its return that is nearest to the sensor, and that one's squared distance.
    pub nearest: u32,
    range: f32,
    /// The heights of its lowest and its highest return.
    pub low: f32,
    pub high: f32,
    /// A bit for each `LEVEL` of z that has a return, going round. Only `note_levels` fills it in.
    pub levels: u64,
    /// Whether the same spot was an obstacle before.
    pub familiar: bool,
    /// What it is, once that has been asked.
    pub kind: Cell<Option<Kind>>,
}

/// Places are in the robot's frame at the time of the sweep, and heights above the ground.
#[derive(Debug, Default)]
pub(super) struct Returns {
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub heights: Vec<f32>,
    /// Heights above the plane that the robot stands on.
    pub zs: Vec<f32>,
    /// Each return's spot.
    pub owners: Vec<u32>,
    pub spots: Vec<Spot>,
    /// Whether it rains, once that has been asked.
    pub rain: OnceCell<bool>,
    /// The last spot in each of 256 x 256 slots.
    slots: Vec<u32>,
    grid: Grid,
}

/// From places to keys.
#[derive(Clone, Copy, Debug, Default)]
struct Grid {
    turn: Vec2,
    /// The robot's place on the grid, as a whole and a fraction less a half.
    whole: [u32; 2],
    fraction: Vec2,
}

impl Grid {
    #[inline(always)]
    fn key(&self, place: Vec2) -> Key {
        /// Adding this leaves the nearest whole number in a float's lowest bits, negative or not.
        const ROUND: f32 = (3 << 22) as f32;
        let at = self.turn.rotate(place) + self.fraction;
        let axis = |at: f32, whole: u32| (at + ROUND).to_bits().wrapping_add(whole) & 0xFFFF;
        Key(axis(at.x, self.whole[0]) | axis(at.y, self.whole[1]) << 16)
    }
}

impl Key {
    #[inline]
    fn slot(self) -> usize {
        (self.0 & 0xFF | self.0 >> 8 & 0xFF00) as usize
    }

    /// A number that differs between neighbours.
    pub fn spread(self) -> usize {
        self.0.wrapping_add(self.0 >> 16) as usize
    }

    fn moved(self, x: i32, y: i32) -> Self {
        Self(self.0.wrapping_add_signed(x) & 0xFFFF | self.0.wrapping_add_signed(y << 16) & !0xFFFF)
    }
}

impl Returns {
    pub fn clear(&mut self) {
        self.rain.take();
        self.slots.resize(1 << 16, NONE);
        for spot in self.spots.drain(..) {
            self.slots[spot.key.slot()] = NONE;
        }
        for column in [&mut self.xs, &mut self.ys, &mut self.heights, &mut self.zs] {
            column.clear();
        }
    }

    pub fn push(&mut self, place: Vec2, height: f32, z: f32) {
        self.zs.push(z);
        self.xs.push(place.x);
        self.ys.push(place.y);
        self.heights.push(height);
    }

    /// Gathers the returns into spots. `pose` is the robot's on the track, and `origin` the sensor's place.
    #[inline(always)]
    pub fn index(&mut self, pose: DAffine2, origin: Vec2) {
        let at = pose.translation / f64::from(SPOT);
        let grid = Grid {
            turn: pose.matrix2.x_axis.as_vec2() / SPOT,
            whole: at.floor().to_array().map(|whole| whole as i64 as u32),
            fraction: (at - at.floor()).as_vec2() - 0.5,
        };
        let Self { xs, ys, heights, owners, spots, slots, .. } = self;
        owners.resize(xs.len(), 0);
        for (owner, (&x, &y)) in owners.iter_mut().zip(xs.iter().zip(ys.iter())) {
            *owner = grid.key(Vec2::new(x, y)).0;
        }
        for (index, (owner, (&x, (&y, &height)))) in
            (0..).zip(owners.iter_mut().zip(xs.iter().zip(ys.iter().zip(heights.iter()))))
        {
            let (key, range) = (Key(*owner), origin.distance_squared(Vec2::new(x, y)));
            let slot = &mut slots[key.slot()];
            *owner = find(spots, *slot, key);
            if let Some(spot) = spots.get_mut(*owner as usize) {
                spot.count += 1;
                spot.nearest =
                    std::hint::select_unpredictable(range < spot.range, index, spot.nearest);
                spot.range = if range < spot.range { range } else { spot.range };
                spot.low = if height < spot.low { height } else { spot.low };
                spot.high = if height > spot.high { height } else { spot.high };
            } else {
                *owner = spots.len() as u32;
                let before = std::mem::replace(slot, *owner);
                let (low, high, kind) = (height, height, Cell::new(None));
                spots.push(Spot {
                    key,
                    before,
                    count: 1,
                    nearest: index,
                    range,
                    low,
                    high,
                    levels: 0,
                    familiar: false,
                    kind,
                });
            }
        }
        self.grid = grid;
    }

    pub fn note_levels(&mut self) {
        for (&owner, &z) in self.owners.iter().zip(&self.zs) {
            self.spots[owner as usize].levels |=
                1u64.rotate_left((z / LEVEL).floor() as i32 as u32);
        }
    }

    #[inline]
    pub fn place(&self, index: u32) -> Vec2 {
        Vec2::new(self.xs[index as usize], self.ys[index as usize])
    }

    /// Notes that there was an obstacle at this key, and says whether there is a return there now.
    #[inline]
    pub fn recognise(&mut self, key: Key) -> bool {
        let index = find(&self.spots, self.slots[key.slot()], key);
        self.spots.get_mut(index as usize).map(|spot| spot.familiar = true).is_some()
    }

    #[inline]
    pub fn has(&self, key: Key) -> bool {
        find(&self.spots, self.slots[key.slot()], key) != NONE
    }

    /// The spots that may hold a return within `radius` of a place.
    pub fn around(&self, place: Vec2, radius: f32) -> impl Iterator<Item = &Spot> {
        let (centre, span) = (self.grid.key(place), (radius / SPOT).ceil() as i32);
        // One range compiles to a tighter loop than two nested ones.
        let side = 2 * span + 1;
        let keys = (0..side * side).map(move |at| centre.moved(at % side - span, at / side - span));
        keys.filter_map(|key| {
            self.spots.get(find(&self.spots, self.slots[key.slot()], key) as usize)
        })
    }
}

#[inline(always)]
fn find(spots: &[Spot], mut index: u32, key: Key) -> u32 {
    while let Some(spot) = spots.get(index as usize).filter(|spot| spot.key != key) {
        index = spot.before;
    }
    index
}
