//! One sweep as it is kept, and what the readers of scans and clouds share to make one.

use glam::{Affine2, Affine3A, Vec2, Vec3, Vec3Swizzles};
use safety_base::{Mono, Twist};

use super::returns::Returns;
use super::track::Track;
use super::view::{Layout, View};
use crate::settings::{LidarSettings, Settings};

#[derive(Debug, Default)]
pub(crate) struct Sweep {
    pub view: View,
    pub(super) returns: Returns,
    /// The time of the view's pose.
    pub time: Mono,
    /// When its oldest beam was measured.
    pub measured: Mono,
    /// How many its sensor had before it.
    pub round: usize,
}

/// What is known of a message before it is read.
pub(super) struct Context<'a> {
    pub settings: &'a Settings,
    pub lidar: &'a LidarSettings,
    pub track: &'a Track,
    /// From the sensor's frame to the robot's, lowered to the ground.
    pub mount: Affine3A,
    /// Its stamp and its arrival on the monotonic clock.
    pub dated: Mono,
    pub arrived: Mono,
}

impl Sweep {
    /// From the robot's frame at this sweep to its frame at another.
    pub(super) fn frame_to(&self, other: &Self) -> Affine2 {
        (other.view.pose.inverse() * self.view.pose).as_affine2()
    }
}

impl Context<'_> {
    pub fn origin(&self) -> Vec3 {
        self.mount.translation.into()
    }

    /// Starts a sweep whose beams were measured from `measured` on, as seen from the robot at
    /// `time`. Returns the robot's motion then.
    pub fn start(
        &self,
        sweep: &mut Sweep,
        measured: Mono,
        time: Mono,
        layout: impl FnOnce(Twist) -> Layout,
    ) -> Twist {
        let (origin, twist) = (self.origin(), self.track.twist(time));
        (sweep.measured, sweep.time, sweep.view.pose) = (measured, time, self.track.pose(time));
        sweep.returns.clear();
        sweep.view.reset(Layout {
            origin: origin.xy(),
            height: origin.z,
            reach: self.reach(),
            width: self.settings.object_width as f32,
            ..layout(twist)
        });
        twist
    }

    /// The distance from the sensor beyond which nothing matters.
    pub fn reach(&self) -> f32 {
        self.settings.reach() as f32 + self.origin().xy().length()
    }

    /// Whether a place in the robot's frame is one of its own parts.
    #[inline]
    pub fn is_masked(&self, place: Vec2) -> bool {
        self.settings.masks.iter().any(|mask| mask.contains(place.as_dvec2()))
    }
}

/// For a robot that moves with `twist`: from its frame `seconds` later to its present one, to the
/// second order in the angle.
#[inline(always)]
pub(super) fn deskew(twist: [f32; 3], seconds: f32, place: Vec2) -> Vec2 {
    let [x, y, angle] = twist.map(|speed| speed * seconds);
    let moved = Vec2::new(x, y);
    place * (1.0 - angle * angle / 2.0) + moved + (place + moved / 2.0).perp() * angle
}

pub(super) fn components(twist: Twist) -> [f32; 3] {
    [twist.x, twist.y, twist.turn].map(|speed| speed as f32)
}
