//! Connected components: SIMD finds each row's runs, and a union-find joins those that touch.

use fearless_simd::{dispatch, prelude::*, u8x64};

use crate::Gray;

/// Which pixels belong to components. Both comparisons are strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threshold {
    /// Those darker than this tone.
    Below(u8),
    /// Those brighter than this tone.
    Above(u8),
}

/// What an image's 8-connected components amount to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Blobs {
    /// How many there are.
    pub count: u32,
    /// The pixels in the largest.
    pub largest: u32,
}

/// Finds connected components, keeping its buffers between images.
#[derive(Debug, Default)]
pub struct Components {
    /// Which pixels pass the threshold.
    bits: Vec<u64>,
    /// The columns where the current row's runs start and end, alternately.
    edges: Vec<u32>,
    above: Vec<Run>,
    current: Vec<Run>,
    forest: Forest,
}

#[derive(Clone, Copy, Debug)]
struct Run {
    start: u32,
    end: u32,
    label: u32,
}

impl Components {
    /// The components of the pixels that pass `threshold`.
    pub fn measure(&mut self, image: &Gray, threshold: Threshold) -> Blobs {
        let (width, height) = image.size();
        // Room for the worst image of this size, so that no later one allocates.
        empty_with_room(&mut self.edges, width + 1);
        empty_with_room(&mut self.above, width.div_ceil(2));
        empty_with_room(&mut self.current, width.div_ceil(2));
        empty_with_room(&mut self.forest.nodes, width.div_ceil(2) * height.div_ceil(2));
        self.forest.blobs = Blobs::default();
        // Inverting both sides turns "above" into "below".
        let (flip, limit) = match threshold {
            Threshold::Below(tone) => (0, tone),
            Threshold::Above(tone) => (u8::MAX, !tone),
        };
        dispatch!(crate::level(), simd => self.scan(simd, image, flip, limit));
        self.forest.blobs
    }

    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, image: &Gray, flip: u8, limit: u8) {
        // One bit for each pixel, with no regard to rows, keeps this loop free of branches.
        let (blocks, rest) = image.pixels().as_chunks();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        self.bits.resize(blocks.len() + 1, 0);
        for (bits, block) in self.bits.iter_mut().zip(blocks) {
            *bits = passing(simd, block, flip, limit);
        }
        self.bits[blocks.len()] = passing(simd, &last, flip, limit);

        let (width, height) = image.size();
        for y in 0..height {
            self.find_edges(y * width, (y + 1) * width);
            self.link_row();
        }
    }

    /// For the row that has the bits from `start` to before `end`.
    #[inline(always)]
    fn find_edges(&mut self, start: usize, end: usize) {
        self.edges.clear();
        // Most rows of a healthy picture have no such pixel.
        if self.bits[start / 64..=end / 64].iter().fold(0, |any, bits| any | bits) == 0 {
            return;
        }
        let (mut wanted, mut carry) = (u64::MAX << (start % 64), 0);
        // Going one bit past the row closes its last run.
        for (word, bits) in (start / 64..).zip(&self.bits[start / 64..=end / 64]) {
            if word == end / 64 {
                wanted &= (1 << (end % 64)) - 1;
            }
            let inside = bits & wanted;
            let mut changes = inside ^ (inside << 1 | carry);
            (wanted, carry) = (u64::MAX, inside >> 63);
            while changes != 0 {
                self.edges.push((word * 64 + changes.trailing_zeros() as usize - start) as u32);
                changes &= changes - 1;
            }
        }
    }

    fn link_row(&mut self) {
        self.current.clear();
        let mut above = &self.above[..];
        for &[start, end] in self.edges.as_chunks().0 {
            // Ends are exclusive, so equal columns are diagonal neighbours.
            while above.first().is_some_and(|run| run.end < start) {
                above = &above[1..];
            }
            let mut touching = above.iter().take_while(|run| run.start <= end);
            let label = match touching.next() {
                Some(first) => self.forest.root(first.label),
                None => self.forest.plant(),
            };
            let label = touching.fold(label, |label, run| self.forest.join(label, run.label));
            self.forest.grow(label, end - start);
            self.current.push(Run { start, end, label });
        }
        std::mem::swap(&mut self.above, &mut self.current);
    }
}

#[inline(always)]
fn passing<S: Simd>(simd: S, pixels: &[u8; 64], flip: u8, limit: u8) -> u64 {
    (u8x64::from_slice(simd, pixels) ^ flip).simd_lt(limit).to_bitmask()
}

fn empty_with_room<T>(buffer: &mut Vec<T>, room: usize) {
    buffer.clear();
    buffer.reserve(room);
}

#[derive(Debug, Default)]
struct Forest {
    nodes: Vec<Node>,
    blobs: Blobs,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: u32,
    area: u32,
}

impl Forest {
    fn plant(&mut self) -> u32 {
        let label = self.nodes.len() as u32;
        self.nodes.push(Node { parent: label, area: 0 });
        self.blobs.count += 1;
        label
    }

    fn root(&mut self, mut label: u32) -> u32 {
        loop {
            let parent = self.nodes[label as usize].parent;
            if parent == label {
                return label;
            }
            let grandparent = self.nodes[parent as usize].parent;
            self.nodes[label as usize].parent = grandparent;
            label = grandparent;
        }
    }

    /// Returns the root of the union.
    fn join(&mut self, root: u32, label: u32) -> u32 {
        let other = self.root(label);
        if other == root {
            return root;
        }
        let (older, newer) = (root.min(other), root.max(other));
        self.nodes[newer as usize].parent = older;
        self.grow(older, self.nodes[newer as usize].area);
        self.blobs.count -= 1;
        older
    }

    fn grow(&mut self, root: u32, pixels: u32) {
        let area = &mut self.nodes[root as usize].area;
        *area += pixels;
        self.blobs.largest = self.blobs.largest.max(*area);
    }
}
