//! Everything that is known of the space around the robot, in its frame at one instant.

use glam::{DAffine2, DVec2};
use safety_base::Mono;

use crate::geometry::path::Obstacle;
use crate::geometry::polygon::Polygon;
use crate::sense::Kind;
use crate::sense::lidar::{Eye, Lidar};
use crate::sense::memory::Memory;
use crate::sense::track::Track;
use crate::sense::view::{Lookout, View};
use crate::settings::Settings;

/// Obstacles by what may be done about them.
#[derive(Debug, Default)]
pub(crate) struct Obstacles {
    /// Kept outside the margins, unless a profile allows contact.
    pub solid: Vec<Obstacle>,
    /// Kept outside the footprint's core.
    pub leaves: Vec<Obstacle>,
    /// Always kept outside the margins.
    pub rims: Vec<Obstacle>,
    /// Whether any return was inside the footprint.
    pub inside: bool,
}

/// The robot's senses at one instant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scene<'a> {
    pub settings: &'a Settings,
    pub lidars: &'a [Lidar],
    pub memory: &'a Memory,
    pub track: &'a Track,
    pub time: Mono,
    /// From the robot's frame to the track's.
    pub pose: DAffine2,
    /// What was seen clear before this time is forgotten.
    pub since: Mono,
}

impl<'a> Scene<'a> {
    /// Visits each obstacle between two corners that a lidar now sees: its lidar, its place, its kind
    /// and the sensor's place.
    #[inline]
    pub fn for_each_seen(
        &self,
        bounds: [DVec2; 2],
        mut visit: impl FnMut(usize, DVec2, Kind, DVec2),
    ) {
        for (index, lidar) in self.lidars.iter().enumerate() {
            for eye in &lidar.eyes {
                // The track may have been corrected since the sweep was placed on it.
                let to_robot = self.pose.inverse() * self.track.pose(eye.sweeps[0].time);
                let origin = to_robot.transform_point2(eye.sweeps[0].view.layout.origin.as_dvec2());
                eye.for_each_obstacle(self.settings, to_robot, bounds, |place, kind| {
                    visit(index, place, kind, origin)
                });
            }
        }
    }

    /// Replaces `found` with the seen and remembered obstacles between two corners.
    pub fn gather(&self, [low, high]: [DVec2; 2], found: &mut Obstacles) {
        let settings = self.settings;
        let Obstacles { solid, leaves, rims, inside } = found;
        *inside = false;
        for list in [&mut *solid, leaves, rims] {
            list.clear();
        }
        let mut add = |lidar: usize, place: DVec2, kind, origin: DVec2, unseen_for: Option<f64>| {
            let (list, outline): (_, &Polygon) = match (kind, &settings.core) {
                (Kind::Leaf, Some(core)) => (&mut *leaves, core),
                (Kind::Rim, _) => (&mut *rims, &settings.footprint.outline),
                _ => (&mut *solid, &settings.footprint.outline),
            };
            // A footprint is often padded, so a return inside it may be someone who stands close. It
            // counts as touching the outline where its beam leaves, and the robot can still move away.
            let way = if unseen_for.is_some() { outline.way_out(place) } else { place - origin };
            let at = outline.push_out(place, way);
            *inside |= at != place && unseen_for.is_none();
            let may_move = if kind == Kind::Rim { 0.0 } else { settings.law.obstacle_speed };
            let approach = (may_move * unseen_for.unwrap_or(0.0)) as f32;
            let direct = outline.box_distance_squared(at).sqrt() as f32;
            list.push(Obstacle {
                at,
                direct,
                approach,
                lidar: lidar as u16,
                remembered: unseen_for.is_some(),
            });
        };
        self.for_each_seen([low, high], |lidar, place, kind, origin| {
            add(lidar, place, kind, origin, None)
        });
        let to_robot = self.pose.inverse();
        for old in &self.memory.points {
            let place = to_robot.transform_point2(old.at);
            if (place.cmpge(low) & place.cmple(high)).all() {
                old.matters.set(true);
                add(old.lidar, place, old.kind, DVec2::ZERO, Some((self.time - old.seen).max(0.0)));
            }
        }
    }

    /// The views from the last few sweeps, whose age the law counts.
    pub fn recent(&self) -> impl Iterator<Item = Lookout<'a>> {
        let (pose, count) = (self.pose, self.settings.terrain.confirm_scans);
        // Each eye's newest comes first, since it nearly always decides.
        let of_age = move |age| self.eyes().filter_map(move |eye| eye.sweeps.get(age));
        (0..count).flat_map(of_age).map(move |sweep| sweep.view.lookout(pose))
    }

    /// The views from along the way.
    pub fn older(&self) -> impl Iterator<Item = &'a View> {
        self.eyes().flat_map(|eye| eye.keyframes.since(self.since))
    }

    fn eyes(&self) -> impl Iterator<Item = &'a Eye> + use<'a> {
        self.lidars.iter().flat_map(|lidar| &lidar.eyes)
    }
}
