//! One quick pass over a sweep, which counts what its beams say in each sector.

use std::f32::consts::{PI, TAU};

use glam::{Mat3A, Vec3, Vec3Swizzles};
use safety_wire::{Beam, Cloud, LidarKind, Scan, Sweep};

use super::LidarSettings;
use super::rays::{GROUND, Rays, sector};

pub(super) const SECTORS: usize = 36;
/// A return nearer than this, in metres, is from something on the window.
const ON_THE_WINDOW: f32 = 0.05;
/// A scanner that measures from this many metres has no room for a person in its blind range.
const CLOSE_FOCUS: f32 = 0.15;
/// Returns from this many metres up to this share of the range do not leave the view in an instant.
const SETTLED: (f32, f32) = (1.0, 0.8);
/// How many of a cloud's points are looked at.
const SAMPLES: usize = 1024;
/// Steps by this share of a cloud fall in with no pattern of rings or columns.
const GOLDEN: u32 = 0x9E37_79B9;

#[derive(Debug, Default)]
pub(super) struct Census {
    /// How many beams the sweep has, and how many have a return; for a large cloud, an estimate.
    pub beams: f64,
    pub returns: f64,
    /// The returns that no ordinary change of scene takes away: a cloud's of the ground, and a
    /// scan's that are neither close nor near the end of its range.
    pub lasting: f64,
    /// The share of the beams that say something.
    pub seeing: f64,
    /// Equal for equal sweeps.
    pub fingerprint: u64,
    pub sectors: Vec<Sector>,
    /// The angle at which the first sector starts, and each one's width.
    pub angles: (f32, f32),
    /// A cloud's sampled returns as rays in the robot's axes; none for a scan.
    pub sample: Vec<Vec3>,
    pub is_cloud: bool,
    /// Whether all that a scanner calls too near is on its window, and not a person beside it.
    pub close_focus: bool,
}

/// How many of a sector's beams say each thing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sector {
    /// A return from beyond the window, and those of them that are `lasting`.
    pub far: u32,
    pub lasting: u32,
    pub on_window: u32,
    pub no_return: u32,
    pub invalid: u32,
}

impl Census {
    pub fn take(&mut self, settings: &LidarSettings, sweep: &Sweep<'_>, rays: Option<&Rays<'_>>) {
        self.sectors.clear();
        self.sample.clear();
        self.is_cloud = matches!(sweep, Sweep::Cloud(_));
        let (beams, counted) = match sweep {
            Sweep::Scan(scan) => (scan.beams().len(), self.count_beams(scan)),
            Sweep::Cloud(cloud) => (cloud.size(), self.count_points(cloud, rays)),
        };
        let total = |of: fn(&Sector) -> u32| f64::from(self.sectors.iter().map(of).sum::<u32>());
        let (far, on_window) = (total(|s| s.far), total(|s| s.on_window));
        let mut seeing = far + total(|s| s.no_return);
        if settings.zero_is_clear {
            seeing += total(|s| s.invalid);
        }
        // A ranger that is touched sees an obstacle; a scanner is covered.
        if settings.kind == LidarKind::Range {
            seeing += on_window;
        }
        let scale = beams as f64 / counted.max(1) as f64;
        self.lasting = total(|s| s.lasting) * scale;
        (self.beams, self.returns) = (beams as f64, (far + on_window) * scale);
        // A sweep without beams is for the check on returns to judge.
        self.seeing = if beams == 0 { 1.0 } else { seeing / counted as f64 };
        if let (Sweep::Cloud(cloud), 0.0) = (sweep, self.returns) {
            cloud.for_each_return(|_| self.returns += 1.0);
        }
    }

    fn count_beams(&mut self, scan: &Scan<'_>) -> usize {
        let (mut beams, count) = (scan.beams(), scan.beams().len());
        let width = count.div_ceil(SECTORS);
        let settled = SETTLED.0..SETTLED.1 * scan.range_max;
        self.angles = (scan.angle_min, scan.angle_increment * width as f32);
        let mut fingerprint = 0;
        while beams.len() > 0 {
            let mut sector = Sector::default();
            for beam in beams.by_ref().take(width) {
                let mut bits = 0;
                match beam {
                    Beam::Return(range) => {
                        bits = range.to_bits();
                        sector.far += u32::from(range >= ON_THE_WINDOW);
                        sector.on_window += u32::from(range < ON_THE_WINDOW);
                        sector.lasting += u32::from(settled.contains(&range));
                    }
                    Beam::TooNear => sector.on_window += 1,
                    Beam::NoReturn => sector.no_return += 1,
                    Beam::Invalid => sector.invalid += 1,
                }
                fingerprint = mix(fingerprint, bits);
            }
            self.sectors.push(sector);
        }
        (self.fingerprint, self.close_focus) = (fingerprint, scan.range_min <= CLOSE_FOCUS);
        count
    }

    fn count_points(&mut self, cloud: &Cloud<'_>, rays: Option<&Rays<'_>>) -> usize {
        let size = cloud.size();
        let index = |step: usize| match size > SAMPLES {
            true => ((u64::from(GOLDEN.wrapping_mul(step as u32)) * size as u64) >> 32) as usize,
            false => step,
        };
        self.sample.extend((0..size.min(SAMPLES)).filter_map(|step| cloud.get(index(step))));
        let (rotation, height) =
            rays.map_or((Mat3A::IDENTITY, f32::INFINITY), |rays| (rays.rotation, rays.origin.z));
        self.sectors.resize(SECTORS, Sector::default());
        (self.angles, self.fingerprint) = ((-PI, TAU / SECTORS as f32), size as u64);
        for ray in &mut self.sample {
            self.fingerprint = mix(self.fingerprint, ray.element_sum().to_bits());
            *ray = rotation * *ray;
            let counts = &mut self.sectors[sector(ray.xy(), SECTORS)];
            let far = ray.length_squared() >= ON_THE_WINDOW * ON_THE_WINDOW;
            counts.far += u32::from(far);
            counts.on_window += u32::from(!far);
            // A low scanner's plane, sent as a cloud, holds no ground.
            let is_ground = (ray.z + height).abs() < GROUND.min(height / 2.0);
            counts.lasting += u32::from(far & is_ground);
        }
        size.min(SAMPLES)
    }
}

#[inline]
fn mix(fingerprint: u64, bits: u32) -> u64 {
    fingerprint.rotate_left(5).wrapping_add(bits.into())
}
