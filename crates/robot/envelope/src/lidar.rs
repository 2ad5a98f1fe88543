//! Turns one lidar's messages into its newest view.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, DVec2, Mat2, Vec2, Vec3, Vec3Swizzles};
use safety_base::{Mono, Now, Rejected, Stamp, Watch};
use safety_wire::{Beam, Cloud, Header, Message, Scan, TransformTree};

use crate::settings::{LidarSettings, Settings};
use crate::view::{Layout, View};

/// The most directions into which a cloud's rays are sorted.
const MOST_BINS: f32 = 16_384.0;

#[derive(Debug)]
pub(crate) struct Lidar {
    pub watch: Watch,
    pub view: View,
    /// When the view's oldest beam was measured.
    pub measured: Option<Mono>,
    /// How old that beam will be when the next sweep is due.
    pub usual_age: f64,
    /// Each beam's direction, and the first angle and step that they are for.
    directions: (Vec<Vec2>, [f32; 2]),
    /// Where a sweep is built, so that a useless one leaves the view before it in place.
    spare: View,
}

/// Sorts rays and returns by their height above the ground.
struct Sorter<'a> {
    settings: &'a Settings,
    view: &'a mut View,
    origin: Vec3,
    /// A return is an obstacle above `floor` and up to `top`.
    floor: f32,
    top: f32,
    /// A ray would hit any object above `floor` and up to this.
    object: f32,
    reach: f32,
}

impl Lidar {
    pub fn new(watch: Watch) -> Self {
        Self {
            watch,
            view: View::default(),
            measured: None,
            usual_age: 0.0,
            directions: Default::default(),
            spare: View::default(),
        }
    }

    pub fn receive(
        &mut self,
        settings: &Settings,
        lidar: &LidarSettings,
        transforms: &TransformTree,
        bytes: &[u8],
        now: Now,
    ) -> Result<(), Rejected> {
        let outcome = self.take(settings, lidar, transforms, bytes, now);
        self.watch.record(outcome, now.mono)
    }

    fn take(
        &mut self,
        settings: &Settings,
        lidar: &LidarSettings,
        transforms: &TransformTree,
        bytes: &[u8],
        now: Now,
    ) -> Result<Stamp, Rejected> {
        let period = lidar.feed.rate.recip();
        let place = |header: Header<'_>| {
            let (robot, frame) = (&settings.frame, header.frame);
            let mount = lidar.mount.or_else(|| transforms.lookup(robot, frame, now.mono));
            let mount = mount.ok_or_else(|| {
                Rejected(format!(
                    "no transform from {frame:?} to {robot:?}; publish one or set `mount`"
                ))
            })?;
            Ok::<_, Rejected>((self.watch.date(header.stamp, now)?, mount.as_affine3a()))
        };
        let (stamp, dated, sweep, returns) = if lidar.is_cloud {
            let cloud = Cloud::decode(bytes)?;
            let (dated, mount) = place(cloud.header)?;
            (cloud.header.stamp, dated, period, self.sort_cloud(settings, &cloud, mount))
        } else {
            let scan = Scan::decode(bytes)?;
            let (dated, mount) = place(scan.header)?;
            let sweep = scan.sweep_time().min(2.0 * period);
            (scan.header.stamp, dated, sweep, self.sort_scan(settings, lidar, &scan, mount))
        };
        // A covered scanner reports a clear road, and the lidar monitor names that. Here the older
        // view stays, and its age costs speed.
        if returns > 0 || lidar.empty_is_ok {
            // Some drivers stamp the end of a sweep, but none can send it before it is over.
            let measured = dated.min(now.mono - sweep);
            std::mem::swap(&mut self.view, &mut self.spare);
            (self.measured, self.usual_age) = (Some(measured), now.mono - measured + period);
        }
        Ok(stamp)
    }

    /// Returns how many beams hit something.
    fn sort_scan(
        &mut self,
        settings: &Settings,
        lidar: &LidarSettings,
        scan: &Scan<'_>,
        mount: Affine3A,
    ) -> usize {
        let (first, step, count) = (scan.angle_min, scan.angle_increment, scan.beams().len());
        let (directions, angles) = &mut self.directions;
        if (directions.len(), *angles) != (count, [first, step]) {
            directions.clear();
            directions.extend((0..count).map(|beam| Vec2::from_angle(first + step * beam as f32)));
            *angles = [first, step];
        }
        let (x_axis, y_axis) = (Vec3::from(mount.matrix3.x_axis), Vec3::from(mount.matrix3.y_axis));
        let to_sensor = Mat2::from_cols(x_axis.xy(), y_axis.xy()).inverse();
        let layout = Layout { to_sensor, first, step, count, ..Layout::default() };
        let mut sorter = Sorter::new(settings, &mut self.spare, mount, layout);
        // A scanner this low cannot tell the ground from an obstacle.
        if sorter.origin.z <= 2.0 * sorter.floor {
            sorter.floor = f32::NEG_INFINITY;
        }
        // Nor can one above the body tell an overhang from a post.
        sorter.top = sorter.top.max(sorter.origin.z + settings.ground_tolerance as f32);

        let trusted = (lidar.trusted_range as f32).min(scan.range_max).min(2.0 * sorter.reach);
        let mut returns = 0;
        for (ray, (beam, direction)) in scan.beams().zip(directions.iter()).enumerate() {
            let direction = x_axis * direction.x + y_axis * direction.y;
            match beam {
                Beam::Return(range) => {
                    returns += 1;
                    sorter.clear(ray, direction * range);
                    sorter.hit(direction * range);
                }
                Beam::TooNear => {
                    returns += 1;
                    sorter.too_near(direction, scan.range_min);
                }
                Beam::NoReturn => sorter.clear(ray, direction * trusted),
                Beam::Invalid if lidar.zero_is_clear => sorter.clear(ray, direction * trusted),
                Beam::Invalid => {}
            }
        }
        returns
    }

    /// Returns how many points are returns.
    fn sort_cloud(&mut self, settings: &Settings, cloud: &Cloud<'_>, mount: Affine3A) -> usize {
        // At the edge of the view, a bin is a quarter as wide as the thinnest object.
        let bins =
            (TAU * 4.0 * (settings.reach() / settings.object_width) as f32).min(MOST_BINS).ceil();
        let step = TAU / bins;
        let layout = Layout {
            first: step / 2.0 - PI,
            step,
            count: bins as usize,
            binned: true,
            ..Layout::default()
        };
        let mut sorter = Sorter::new(settings, &mut self.spare, mount, layout);
        // A low sensor's level returns are never the ground. One at ground level is only a frame.
        if sorter.origin.z > 0.02 {
            sorter.floor = sorter.floor.min(sorter.origin.z / 2.0);
        }
        let mut returns = 0;
        cloud.for_each_return(|point| {
            let offset = mount.transform_vector3(point);
            returns += 1;
            sorter.clear(sorter.view.ray_towards(offset.xy()), offset);
            sorter.hit(offset);
        });
        returns
    }
}

impl<'a> Sorter<'a> {
    fn new(settings: &'a Settings, view: &'a mut View, mount: Affine3A, layout: Layout) -> Self {
        let origin = Vec3::from(mount.translation) - Vec3::Z * settings.ground as f32;
        let reach = settings.reach() as f32;
        view.reset(Layout {
            origin: origin.xy(),
            reach: reach + origin.xy().length(),
            width: settings.object_width as f32,
            ..layout
        });
        Self {
            settings,
            view,
            origin,
            floor: settings.ground_tolerance as f32,
            top: (settings.height - settings.ground) as f32,
            object: settings.object_height as f32,
            reach,
        }
    }

    /// Notes the part of an unobstructed ray that runs at the height of an object.
    #[inline]
    fn clear(&mut self, ray: usize, offset: Vec3) {
        // A level ray gives infinities here, which select all of it or none.
        let per_height = (offset.z + f32::MIN_POSITIVE).recip();
        let at_floor = (self.floor - self.origin.z) * per_height;
        let at_object = (self.object + 1e-4 - self.origin.z) * per_height;
        let (from, to) = (at_floor.min(at_object).max(0.0), at_floor.max(at_object).min(1.0));
        let length = offset.xy().length();
        self.view.clear(ray, from * length, to * length);
    }

    /// Notes a return, if the body could touch it.
    #[inline]
    fn hit(&mut self, offset: Vec3) {
        let point = self.origin + offset;
        let in_band = point.z > self.floor && point.z <= self.top;
        if in_band && point.xy().length_squared() <= self.reach * self.reach {
            self.place(point.xy().as_dvec2(), offset.xy().as_dvec2());
        }
    }

    /// The thing is anywhere up to `range_min`, so it is taken to be as near as it can be.
    fn too_near(&mut self, direction: Vec3, range_min: f32) {
        let (origin, direction) = (self.origin.xy().as_dvec2(), direction.xy().as_dvec2());
        if !self.is_masked(origin + direction * f64::from(range_min)) {
            self.add(origin + direction * 1e-3, direction);
        }
    }

    fn place(&mut self, point: DVec2, direction: DVec2) {
        if !self.is_masked(point) {
            self.add(point, direction);
        }
    }

    fn is_masked(&self, point: DVec2) -> bool {
        self.settings.masks.iter().any(|mask| mask.contains(point))
    }

    /// A footprint is often padded, so a return inside it may be someone who stands close. It counts
    /// as touching the outline where its beam leaves, and the robot can still move away.
    fn add(&mut self, point: DVec2, direction: DVec2) {
        let outline = &self.settings.footprint.outline;
        let inside = outline.contains(point);
        self.view.inside += usize::from(inside);
        self.view.obstacles.push(if inside { outline.exit(point, direction) } else { point });
    }
}
