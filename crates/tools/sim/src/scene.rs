//! The world from one point, for the rays of lidars and cameras alike. Solids are sorted by bearing,
//! so a ray tries only the few that lie its way.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::base::Place;
use crate::solid::Solid;
use crate::world::World;

const SECTORS: usize = 256;

/// A direction in the robot's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    direction: DVec3,
    /// In sectors.
    bearing: f64,
}

/// Where a ray ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub distance: f64,
    /// The point, in a frame that moves with the surface, so that a texture stays on it.
    pub spot: DVec3,
    /// On the ground, the sine of the angle at which the ray meets it.
    pub grazing: Option<f64>,
}

#[derive(Debug, Default)]
pub(crate) struct Scene {
    origin: DVec3,
    facing: DVec2,
    /// In sectors, and so large that adding a ray's bearing never gives less than zero.
    heading: f64,
    range: f64,
    sectors: Vec<Vec<Solid>>,
}

fn in_sectors(angle: f64) -> f64 {
    angle * (SECTORS as f64 / TAU)
}

impl Ray {
    /// `direction` has unit length.
    pub fn new(direction: DVec3) -> Self {
        Self { direction, bearing: in_sectors(direction.xy().to_angle()) }
    }
}

impl Scene {
    /// Looks out from `eye`, whose x and y are in the robot's frame and z is above the ground.
    pub fn look(&mut self, world: &World, robot: Place, eye: DVec3, range: f64) {
        let origin = robot.apply(eye.xy());
        (self.origin, self.facing, self.range) = (origin.extend(eye.z), robot.facing, range);
        self.heading = in_sectors(robot.facing.to_angle() + 2.0 * TAU);
        self.sectors.resize_with(SECTORS, Vec::new);
        self.sectors.iter_mut().for_each(Vec::clear);
        world.near(origin, range, |solid| {
            let offset = solid.centre - origin;
            let sine = solid.radius() / offset.length();
            let spread = if sine < 1.0 { sine.asin() + 1e-9 } else { PI };
            let [first, last] = [-spread, spread]
                .map(|side| in_sectors(offset.to_angle() + side + 2.0 * TAU) as usize);
            for sector in (first..=last).take(SECTORS) {
                self.sectors[sector % SECTORS].push(solid);
            }
        });
    }

    /// The first surface within range.
    #[inline]
    pub fn cast(&self, ray: &Ray) -> Option<Hit> {
        let direction = self.facing.rotate(ray.direction.xy()).extend(ray.direction.z);
        let mut distance = self.ground(direction);
        let mut centre = None;
        for solid in &self.sectors[(self.heading + ray.bearing) as usize % SECTORS] {
            if let Some(nearer) = solid.hit(self.origin, direction).filter(|&d| d < distance) {
                (distance, centre) = (nearer, Some(solid.centre));
            }
        }
        (distance <= self.range).then(|| Hit {
            distance,
            spot: self.origin + direction * distance - centre.unwrap_or_default().extend(0.0),
            grazing: centre.is_none().then_some(-direction.z),
        })
    }

    /// How far a ray goes before it meets the ground, which is level.
    #[inline]
    fn ground(&self, direction: DVec3) -> f64 {
        if direction.z < -1e-9 { self.origin.z.max(0.0) / -direction.z } else { f64::INFINITY }
    }
}
