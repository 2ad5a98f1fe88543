//! One sweep's returns that the body could touch, and a grid to find their neighbours in.

use glam::DVec2;

/// The grid's cell, in metres.
pub(super) const CELL: f64 = 0.05;
/// The grid repeats after this many cells.
const SIDE: usize = 256;
const NONE: u32 = u32::MAX;

/// What a return is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// So far nothing tells it from rain or dust.
    Lone,
    /// An obstacle.
    Solid,
    /// An obstacle that may brush the robot's sides.
    Leaf,
    /// The rim of a ditch or a drop.
    Rim,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Return {
    pub at: DVec2,
    /// Above the ground.
    pub height: f32,
    /// In a cloud, centimetres above the plane that the robot stands on.
    pub level: i16,
    pub kind: Kind,
}

#[derive(Debug, Default)]
pub(super) struct Returns {
    pub all: Vec<Return>,
    /// Each slot's last return, and for each return its cell and the one before it in its slot.
    heads: Vec<u32>,
    links: Vec<([i32; 2], u32)>,
}

#[inline]
pub(super) fn cell(place: DVec2) -> [i32; 2] {
    // Far from the origin of any track, so that a cast rounds down.
    const SHIFT: f64 = (1 << 30) as f64;
    (place * CELL.recip() + SHIFT).to_array().map(|index| index as i32)
}

#[inline]
fn slot([x, y]: [i32; 2]) -> usize {
    x as usize % SIDE + y as usize % SIDE * SIDE
}

impl Returns {
    pub fn clear(&mut self) {
        self.heads.resize(SIDE * SIDE, NONE);
        for &(cell, _) in &self.links {
            self.heads[slot(cell)] = NONE;
        }
        self.links.clear();
        self.all.clear();
    }

    #[inline]
    pub fn push(&mut self, point: Return) {
        let cell = cell(point.at);
        let before = std::mem::replace(&mut self.heads[slot(cell)], self.all.len() as u32);
        self.links.push((cell, before));
        self.all.push(point);
    }

    /// The indices of the returns in one cell.
    #[inline]
    pub fn in_cell(&self, cell: [i32; 2]) -> impl Iterator<Item = usize> + Clone {
        let some = |index: u32| (index != NONE).then_some(index as usize);
        let head = self.heads.get(slot(cell)).copied().and_then(some);
        std::iter::successors(head, move |&index| some(self.links[index].1))
            .filter(move |&index| self.links[index].0 == cell)
    }

    /// The return's cell, if it is the one that stands for that cell.
    #[inline]
    pub fn leads(&self, index: usize) -> Option<[i32; 2]> {
        let cell = self.links[index].0;
        (self.in_cell(cell).next() == Some(index)).then_some(cell)
    }

    /// Gives each return in a cell the kind that `judge` says.
    #[inline]
    pub fn reclassify(&mut self, cell: [i32; 2], judge: impl Fn(&Self, &Return) -> Kind) {
        let mut index = self.heads[slot(cell)] as usize;
        while let Some(&(own, before)) = self.links.get(index) {
            if own == cell {
                self.all[index].kind = judge(self, &self.all[index]);
            }
            index = before as usize;
        }
    }

    /// Whether at least `count` returns within `radius` of a place are `wanted`.
    pub fn has_near(
        &self,
        place: DVec2,
        radius: f64,
        mut count: usize,
        wanted: impl Fn(&Return) -> bool,
    ) -> bool {
        let ([left, bottom], [right, top]) = (cell(place - radius), cell(place + radius));
        for y in bottom..=top {
            for x in left..=right {
                for point in self.in_cell([x, y]).map(|index| &self.all[index]) {
                    count -= usize::from(
                        point.at.distance_squared(place) <= radius * radius && wanted(point),
                    );
                    if count == 0 {
                        return true;
                    }
                }
            }
        }
        false
    }
}
