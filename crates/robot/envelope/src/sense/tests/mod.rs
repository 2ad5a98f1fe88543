//! Tests of each step from a message to obstacles and clear space.

mod cloud;
mod confirm;
mod labelled;
mod lidar;
mod memory;
mod rays;
mod returns;
mod scan;
mod terrain;
mod track;
mod view;

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, DAffine2, Vec2, Vec3, Vec3Swizzles, vec2};
use safety_base::Twist;

use super::sweep::{Context, Sweep};
use super::track::Track;
use super::view::{Layout, View};
use crate::Settings;
use crate::tests::{at, rectangle, settings, within, zone};

/// Every reader's reach, which makes the terrain's rings 0.2 m wide.
const REACH: f32 = 12.6;
/// The sensor of a `seen` sweep, in the middle of a spot.
const SENSOR: Vec2 = vec2(0.525, 0.225);

/// A sensor on a robot that keeps one twist. Its message is stamped at 10 s and arrives 0.15 s later.
struct Bench {
    settings: Settings,
    track: Track,
    mount: Affine3A,
}

impl Bench {
    fn new(mount: Affine3A, twist: Twist) -> Self {
        let (mut settings, mut track) = (settings(), Track::default());
        let far = f64::from(REACH - mount.translation.xy().length()) - settings.object_width;
        settings.zones.push(zone(rectangle([0.0; 2], [0.6 * far, 0.8 * far])));
        track.add(at(9.9), twist, 0.0, None);
        Self { settings, track, mount }
    }

    fn still(height: f32) -> Self {
        Self::new(Affine3A::from_translation(Vec3::Z * height), Twist::ZERO)
    }

    fn context(&self) -> Context<'_> {
        let Self { settings, track, mount } = self;
        let (dated, arrived) = (at(10.0), at(10.15));
        Context { settings, lidar: &settings.lidars[0], track, mount: *mount, dated, arrived }
    }

    /// Where a place in the robot's frame at some time is in its frame at the time of a sweep.
    fn carry(&self, place: Vec2, seconds: f64, sweep: &Sweep) -> Vec2 {
        let moved = self.track.pose(sweep.time).inverse() * self.track.pose(at(seconds));
        moved.as_affine2().transform_point2(place)
    }
}

fn polar(angle: f32, distance: f32) -> Vec2 {
    Vec2::from_angle(angle) * distance
}

/// Asserts from where to where the space in one direction is clear, to within the cells.
#[track_caller]
fn assert_clear(view: &View, bearing: f32, expected: Option<[f64; 2]>) {
    let middles = (0..128).map(|cell| (cell as f32 + 0.5) * view.cell());
    let mut clear = middles.filter(|&far| view.is_clear_along(polar(bearing, far), 0.0, 0.0));
    let found =
        clear.next().map(|first| [first, clear.next_back().unwrap_or(first)].map(f64::from));
    within(found.unwrap_or([-1.0; 2]), expected.unwrap_or([-1.0; 2]), 0.07);
}

/// A scan that clears nothing, with returns at these offsets from `SENSOR` and these heights.
fn seen(seconds: f64, pose: DAffine2, returns: &[[f32; 3]]) -> Sweep {
    let mut sweep = Sweep { time: at(seconds), ..Sweep::default() };
    sweep.view.pose = pose;
    sweep.view.reset(Layout {
        origin: SENSOR,
        height: 0.3,
        first: -PI,
        step: TAU / 2048.0,
        count: 2048,
        reach: 12.8,
        width: 0.07,
        ..Layout::default()
    });
    sweep.returns.clear();
    for &[x, y, height] in returns {
        // The ground is 0.7 m above the plane that the robot stands on.
        sweep.returns.push(SENSOR + vec2(x, y), height, height.max(0.0) + 0.705);
    }
    sweep.returns.index(pose, SENSOR);
    sweep.returns.note_levels();
    sweep
}

/// Clears some cells of 0.1 m in the rays straight ahead of a `seen` sweep.
fn clear_ahead(sweep: &mut Sweep, [from, to]: [u16; 2]) {
    sweep.view.clear((1020..1029).map(|ray| (ray, from | to << 8)));
}
