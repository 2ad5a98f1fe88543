//! The world's things from one place, for the rays of lidars and cameras alike. They are sorted by
//! bearing, so a ray tries only the few that lie its way.

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::solid::{Solid, Stuff};
use crate::world::World;

const SECTORS: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Scene {
    solids: Vec<Solid>,
    /// In each, the least distance and the index of each solid, the nearest first.
    sectors: Vec<Vec<(f64, usize)>>,
}

/// Sectors go round a square and not a circle, which needs no arc tangent.
#[inline]
fn sector(way: DVec2) -> usize {
    let quarter = way.y / (way.x.abs() + way.y.abs() + f64::MIN_POSITIVE);
    let quarters = if way.x >= 0.0 { 1.0 + quarter } else { 3.0 - quarter };
    (quarters * (SECTORS / 4) as f64) as usize % SECTORS
}

/// How far a beam gets into something that stops it after `mean` metres on average.
#[inline]
pub(crate) fn free_path(rng: &mut Rng, mean: f64) -> f64 {
    -mean * f64::from((1.0 - rng.f32()).ln())
}

impl Scene {
    /// Prepares for rays that start within `blur` of `eye`, in the last `lasts` seconds.
    pub fn look(&mut self, world: &World, eye: DVec2, range: f64, blur: f64, lasts: f64) {
        self.solids.clear();
        world.near(eye, range + blur, |solid| self.solids.push(solid));
        let radius = |solid: &Solid| solid.radius() + blur + solid.velocity.length() * lasts + 1e-9;
        let nearest = |solid: &Solid| solid.centre.distance(eye) - radius(solid);
        self.solids.sort_by(|a, b| nearest(a).total_cmp(&nearest(b)));
        self.sectors.resize_with(SECTORS, Vec::new);
        self.sectors.iter_mut().for_each(Vec::clear);
        for (index, solid) in self.solids.iter().enumerate() {
            let offset = solid.centre - eye;
            let sine = radius(solid) / offset.length();
            let (first, count) = if sine < 1.0 {
                let cosine = (1.0 - sine * sine).sqrt();
                let [first, last] =
                    [-sine, sine].map(|sine| sector(DVec2::new(cosine, sine).rotate(offset)));
                (first, (last + SECTORS - first) % SECTORS + 1)
            } else {
                (0, SECTORS)
            };
            let entry = (nearest(solid), index);
            (first..first + count).for_each(|sector| self.sectors[sector % SECTORS].push(entry));
        }
    }

    /// The first thing that a ray met `ago` seconds ago, and how far away, if less than `within`.
    #[inline]
    pub fn cast(
        &self,
        [origin, direction]: [DVec3; 2],
        ago: f64,
        mut within: f64,
        rng: &mut Rng,
    ) -> Option<(f64, &Solid)> {
        if self.solids.is_empty() {
            return None;
        }
        let mut first = None;
        for &(nearest, index) in &self.sectors[sector(direction.xy())] {
            if nearest >= within {
                break;
            }
            let solid = &self.solids[index];
            let origin = origin + (solid.velocity * ago).extend(0.0);
            let Some((mut enter, leave)) = solid.pierce(origin, direction) else { continue };
            if let Stuff::Dust { depth } = solid.stuff {
                enter += free_path(rng, depth);
            }
            if enter <= leave && enter < within {
                (first, within) = (Some((enter, solid)), enter);
            }
        }
        first
    }
}
