//! How far the footprint can travel over a fan of paths: to an obstacle, and to unknown space.

use std::f64::consts::{SQRT_2, TAU};

use glam::DVec2;

use crate::fan::Fan;
use crate::footprint::{Polygon, velocity};
use crate::path::{Path, Sides, advance};
use crate::settings::Settings;
use crate::view::View;

/// How much nearer than it already is a thing inside the side margin may come, in metres.
const CREEP: f64 = 0.005;

/// The end of the free travel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    /// The travel, or the horizon if nothing is in the way.
    pub travel: f64,
    /// What is in the way.
    pub point: Option<DVec2>,
    /// On which of the fan's paths.
    pub path: usize,
    /// In which view.
    pub view: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pub obstacle: Limit,
    /// Unknown space that the body would enter faster than `blind_speed`.
    pub unknown: Limit,
    /// The speed at which it would enter none so fast.
    pub blind: f64,
}

/// Buffers for measuring.
#[derive(Debug, Default)]
pub(crate) struct Surveyor {
    pub fan: Fan,
    /// Points inside the side margin, each with the way to the outline.
    beside: Vec<(DVec2, DVec2)>,
    /// Points of the outline that lead, each with its share of the fastest advance.
    leading: Vec<(DVec2, f64)>,
}

impl Surveyor {
    /// The room over the fan for a command of this speed, as far as `horizon`.
    pub fn measure<'a>(
        &mut self,
        settings: &Settings,
        views: impl Iterator<Item = &'a View> + Clone,
        speed: f64,
        horizon: f64,
    ) -> Room {
        let outline = &settings.footprint.outline;
        // A slow path keeps the whole margin, and slows nothing that approaches.
        let keep = if settings.law.obstacle_speed > 0.0 { horizon } else { settings.law.keep() };
        let side = settings.side() + self.fan.stray;
        self.find_beside(outline, side, views.clone());
        let open = Limit { travel: horizon, point: None, path: 0, view: 0 };
        let mut room = Room { obstacle: open, unknown: open, blind: speed };
        for (index, path) in self.fan.paths.iter().enumerate() {
            let sides = self.sides(path, side);
            for (view, seen) in views.clone().enumerate() {
                let within = room.obstacle.travel;
                let first =
                    self.fan.first_touch(path, outline, sides, &seen.obstacles, keep, within);
                if let Some((point, travel)) = first {
                    room.obstacle = Limit { travel, point: Some(point), path: index, view };
                }
            }
        }
        if speed > settings.blind_speed {
            for index in 0..self.fan.arcs {
                self.find_unknown(settings, views.clone(), index, speed, &mut room);
            }
        }
        room
    }

    /// The side margin, less on a side where something is already inside it. So the robot can leave
    /// along a wall that it was put beside, and comes no nearer.
    pub fn sides(&self, path: &Path, side: f64) -> Sides {
        let mut sides = [side; 2];
        for &(point, inwards) in &self.beside {
            let across = path.across(point).dot(inwards);
            if across.abs() * SQRT_2 >= inwards.length() {
                let side = &mut sides[usize::from(across < 0.0)];
                *side = side.min((inwards.length() - CREEP).max(0.0));
            }
        }
        Sides(sides)
    }

    fn find_beside<'a>(
        &mut self,
        outline: &Polygon,
        side: f64,
        views: impl Iterator<Item = &'a View>,
    ) {
        let points = views.flat_map(|view| &view.obstacles);
        let near = points.filter(|&&point| outline.box_distance_squared(point) < side * side);
        let ways = near.map(|&point| (point, outline.nearest(point) - point));
        self.beside.clear();
        self.beside.extend(ways.filter(|(_, inwards)| inwards.length() < side));
    }

    /// Walks the leading edges along one arc, on a grid that no object fits between.
    fn find_unknown<'a>(
        &mut self,
        settings: &Settings,
        views: impl Iterator<Item = &'a View> + Clone,
        path: usize,
        speed: f64,
        room: &mut Room,
    ) {
        let (outline, twist) = (&settings.footprint.outline, self.fan.paths[path].twist);
        let spacing = settings.object_width / SQRT_2;
        self.leading.clear();
        for edge in outline.edges() {
            let parts = (edge.length / spacing).ceil();
            let points =
                (0..=parts as u32).map(|part| edge.at(edge.length * f64::from(part) / parts));
            self.leading
                .extend(points.map(|point| (point, velocity(twist, point).dot(edge.outward()))));
        }
        let fastest = self.leading.iter().map(|&(_, advance)| advance).fold(1e-9, f64::max);
        self.leading.retain_mut(|(_, share)| {
            *share /= fastest;
            *share * speed > settings.blind_speed + 1e-9
        });

        let step = advance(twist * spacing);
        let end = room.obstacle.travel.min(TAU / twist.turn.abs());
        let (mut pose, mut travel) = (step, 0.0);
        // The last step is short of an obstacle, whose shadow is unknown too, or passes the horizon.
        let last = if room.obstacle.point.is_some() { end - spacing } else { end };
        while travel < last && (travel < room.unknown.travel || room.blind > settings.blind_speed) {
            for &(point, share) in &self.leading {
                let place = pose.transform_point2(point);
                if !views.clone().any(|view| view.is_clear(place)) && !outline.contains(place) {
                    room.blind = room.blind.min(settings.blind_speed / share);
                    if travel < room.unknown.travel {
                        room.unknown = Limit { travel, point: Some(place), path, view: 0 };
                    }
                }
            }
            (pose, travel) = (pose * step, travel + spacing);
        }
    }
}
