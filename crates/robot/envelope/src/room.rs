//! How far the footprint can travel over a fan of paths: to an obstacle, and to unknown space.

use std::f64::consts::SQRT_2;

use glam::DVec2;

use crate::geometry::fan::Fan;
use crate::geometry::path::{Obstacle, Path, Sides};
use crate::geometry::polygon::Polygon;
use crate::scene::{Obstacles, Scene};
use crate::unknown::{Knowledge, Unknown};

/// How much nearer than it already is a thing inside the side margin may come, in metres.
const CREEP: f64 = 0.005;
/// Points that follow each other in a sweep lie close together, so a path skips this many at once.
const RUN: usize = 32;

/// What ends the free travel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    Horizon,
    Obstacle(Obstacle),
    Rim(Obstacle),
    Unknown(DVec2),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub travel: f64,
    pub cause: Cause,
    /// On which of the fan's paths.
    pub path: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    /// What the robot must stop before.
    pub hard: Limit,
    /// What it may go on into at a crawl, and that crawl.
    pub soft: Limit,
    pub crawl: f64,
}

/// Buffers for measuring.
#[derive(Debug, Default)]
pub(crate) struct Surveyor {
    pub fan: Fan,
    pub obstacles: Obstacles,
    /// Points inside the side margin, each with the way to the outline.
    beside: Vec<(DVec2, DVec2)>,
    /// Around each run of points.
    boxes: Vec<[DVec2; 2]>,
}

impl Cause {
    pub fn place(self) -> Option<DVec2> {
        match self {
            Self::Horizon => None,
            Self::Obstacle(Obstacle { at, .. })
            | Self::Rim(Obstacle { at, .. })
            | Self::Unknown(at) => Some(at),
        }
    }
}

impl Surveyor {
    /// The room over the fan for a command of this speed, as far as `horizon`.
    pub fn measure(&mut self, scene: &Scene<'_>, speed: f64, horizon: f64) -> Room {
        let settings = scene.settings;
        let (outline, side) = (&settings.footprint.outline, settings.side() + self.fan.stray);
        // A slow path keeps the whole margin, and slows nothing that approaches.
        let approaching = settings.law.obstacle_speed > 0.0;
        let keep = if approaching { horizon } else { settings.law.keep() };
        // What has been out of view for long may have come from anywhere along the path.
        let far = if approaching && !scene.memory.points.is_empty() {
            settings.horizon()
        } else {
            horizon
        };
        scene.gather(self.fan.bounds(&settings.footprint, side, far), &mut self.obstacles);
        self.find_beside(outline, side);

        let open = Limit { travel: horizon, cause: Cause::Horizon, path: 0 };
        let mut boxes = std::mem::take(&mut self.boxes);
        let mut nearest = |mut limit: Limit,
                           outline,
                           side,
                           points: &[Obstacle],
                           cause: fn(Obstacle) -> Cause| {
            boxes.clear();
            boxes.extend(points.chunks(RUN).map(|run| enclose(run, side)));
            for (index, path) in self.fan.paths.iter().enumerate().filter(|_| !points.is_empty()) {
                let may_meet = path.may_meet(outline);
                let runs = points.chunks(RUN).zip(&boxes).filter(|(_, around)| may_meet(**around));
                let first = self.fan.first_touch(
                    &Path { range_error: settings.law.range_error, ..*path },
                    outline,
                    self.sides(path, side),
                    runs.flat_map(|(run, _)| run),
                    keep,
                    limit.travel,
                );
                if let Some((point, travel)) = first {
                    limit = Limit { travel, cause: cause(point), path: index };
                }
            }
            limit
        };
        let rim = nearest(open, outline, side, &self.obstacles.rims, Cause::Rim);
        let mut obstacle = nearest(rim, outline, side, &self.obstacles.solid, Cause::Obstacle);
        if let Some(core) = &settings.core {
            obstacle = nearest(obstacle, core, 0.0, &self.obstacles.leaves, Cause::Obstacle);
        }
        self.boxes = boxes;

        let mut unknown = Unknown { travel: horizon, place: None, speed };
        if speed > settings.blind_speed {
            // The walk ends short of an obstacle, whose shadow is unknown too.
            let shadow = if obstacle.cause == Cause::Horizon { 0.0 } else { settings.object_width };
            let mut knowledge = Knowledge::new(scene);
            for (arc, from) in self.fan.distinct_arcs(settings.object_width / SQRT_2) {
                knowledge.walk(arc, speed, [from, obstacle.travel - shadow], &mut unknown);
            }
        }
        let cause = unknown.place.map_or(Cause::Horizon, Cause::Unknown);
        let soft = Limit { travel: unknown.travel, cause, path: 0 };
        if settings.contact_speed > 0.0 && matches!(obstacle.cause, Cause::Obstacle(_)) {
            let soft = if soft.travel < obstacle.travel { soft } else { obstacle };
            return Room { hard: rim, soft, crawl: unknown.speed.min(settings.contact_speed) };
        }
        Room { hard: obstacle, soft, crawl: unknown.speed }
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

    fn find_beside(&mut self, outline: &Polygon, side: f64) {
        let points = self.obstacles.solid.iter().chain(&self.obstacles.rims).map(|point| point.at);
        let near = points.filter(|&point| outline.box_distance_squared(point) < side * side);
        let ways = near.map(|point| (point, outline.nearest(point) - point));
        self.beside.clear();
        self.beside.extend(ways.filter(|(_, inwards)| inwards.length() < side));
    }
}

/// The centre and half the size of a box around some points, with `side` to spare.
fn enclose(points: &[Obstacle], side: f64) -> [DVec2; 2] {
    let places = points.iter().map(|point| point.at);
    let low = places.clone().fold(DVec2::INFINITY, DVec2::min);
    let high = places.fold(DVec2::NEG_INFINITY, DVec2::max);
    [low.midpoint(high), (high - low) / 2.0 + side]
}
