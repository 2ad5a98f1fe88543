//! One eye of a pinhole camera. Every pixel is a ray into the world, so two eyes have true parallax.

use fastrand::Rng;
use glam::{DMat3, DQuat, DVec3, Vec3Swizzles};
use safety_base::Stamp;
use safety_suite::config::Robot;
use safety_wire::{Header, Pose};

use super::{Optics, Sensor, Surroundings, noise, pose};
use crate::fault::Format;
use crate::scenario;

const SIZE: [u32; 2] = [128, 96];
const FIELD_OF_VIEW: f64 = 1.4;
const RANGE: f64 = 20.0;
/// From the left eye to the right.
const BASELINE: f64 = 0.12;
/// In grey levels.
const NOISE: f64 = 2.0;
/// The finest texture has cells of between half this many pixels and this many.
const FINEST: f64 = 4.0;

/// Where a ray ends.
#[derive(Clone, Copy, Debug)]
struct Hit {
    distance: f64,
    /// The point, in a frame that moves with the surface, so that a texture stays on it.
    spot: DVec3,
    /// On the ground, the sine of the angle at which the ray meets it.
    grazing: Option<f64>,
}

pub(crate) struct Eye {
    optics: Optics,
    format: Format,
    /// In its own frame.
    directions: Vec<DVec3>,
    size: [u32; 2],
    /// In pixels.
    focal_length: f64,
    noise: f64,
    pixels: Vec<u8>,
}

impl Eye {
    pub fn new(
        frame: String,
        is_right: bool,
        format: Format,
        real: &scenario::Sensor,
        robot: &Robot,
    ) -> Self {
        let size = [real.columns.unwrap_or(SIZE[0]), real.rows.unwrap_or(SIZE[1])];
        let [width, height] = size.map(f64::from);
        let focal_length = width / 2.0 / (real.field_of_view.unwrap_or(FIELD_OF_VIEW) / 2.0).tan();
        let direction = |pixel: u32| {
            let (column, row) =
                (f64::from(pixel % size[0]) + 0.5, f64::from(pixel / size[0]) + 0.5);
            DVec3::new(column - width / 2.0, row - height / 2.0, focal_length).normalize()
        };
        let directions: Vec<DVec3> = (0..size[0] * size[1]).map(direction).collect();

        // An optical frame has x to the right, y down and z forward.
        let mut pose = pose(real.mount, robot, 0.8 * (robot.height - robot.ground));
        pose.orientation *= DQuat::from_mat3(&DMat3::from_cols(-DVec3::Y, -DVec3::Z, DVec3::X));
        if is_right {
            pose.position += pose.orientation * DVec3::X * BASELINE;
        }
        Self {
            optics: Optics { frame, pose, range: real.range.unwrap_or(RANGE) },
            format,
            directions,
            size,
            focal_length,
            noise: real.noise.unwrap_or(NOISE),
            pixels: Vec::new(),
        }
    }
}

impl Sensor for Eye {
    fn measure(&mut self, around: Surroundings<'_>, rng: &mut Rng) {
        let (Surroundings { trail, world, scene, .. }, range) = (around, self.optics.range);
        let pose = trail.now() * self.optics.pose.affine();
        let origin = pose.translation;
        scene.look(world, origin.xy(), range, 0.0, 0.0);
        let cast = |direction: DVec3, rng: &mut Rng| {
            let ground = world.ground.hit(origin, direction, 0.0, range);
            let thing = scene.cast([origin, direction], 0.0, ground, rng);
            let (distance, centre) =
                thing.map(|(distance, solid)| (distance, solid.centre)).unzip();
            let distance = distance.unwrap_or(ground);
            (distance <= range).then(|| Hit {
                distance,
                spot: origin + direction * distance - centre.unwrap_or_default().extend(0.0),
                grazing: centre.is_none().then_some(direction.z.abs().max(1e-3)),
            })
        };
        self.pixels.clear();
        for (row, rays) in self.directions.chunks(self.size[0] as usize).enumerate() {
            let down = row as f64 / f64::from(self.size[1]);
            let sky = 215.0 - 50.0 * down;
            self.pixels.extend(rays.iter().map(|ray| {
                let hit = cast(pose.matrix3 * *ray, rng);
                let grey = hit.map_or(sky, |hit| shade(hit, self.focal_length));
                (grey + noise(rng, self.noise) + 0.5) as u8
            }));
        }
    }

    fn encode(&self, stamp: Stamp, buffer: &mut Vec<u8>) {
        let header = Header { stamp, frame: &self.optics.frame };
        *buffer = self.format.message(header, self.size, &self.pixels);
    }

    fn frame(&self) -> Option<(&str, Pose)> {
        Some((&self.optics.frame, self.optics.pose))
    }
}

/// A surface's grey level. Soil and plants have detail at every scale, so the texture has cells of
/// every power of two of metres, of which a picture shows three that the lens resolves.
#[inline]
fn shade(hit: Hit, focal_length: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    // A pixel covers a long strip of ground, in which smaller cells would alias into noise.
    let pixel = hit.distance.max(0.01) / (focal_length * hit.grazing.unwrap_or(1.0));
    let finest = f64::from_bits((pixel * FINEST).to_bits() & EXPONENT);
    // Off the cells' borders, where rounding would make the ground and round-numbered faces flicker.
    let cells = (hit.spot + 1000.0037) / finest;
    let texture: f64 = [1.0, 0.5, 0.25].into_iter().map(|scale| cell_tone(cells * scale)).sum();
    (if hit.grazing.is_some() { 130.0 } else { 90.0 }) + 48.0 * texture
}

/// A value between -0.5 and 0.5 that depends only on the unit cell that a point is in.
#[inline]
fn cell_tone(point: DVec3) -> f64 {
    let mix = |seed: u64, axis: f64| seed.rotate_left(21) ^ axis as i64 as u64;
    Rng::with_seed(point.to_array().into_iter().fold(0, mix)).f64() - 0.5
}
