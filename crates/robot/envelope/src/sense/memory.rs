//! What has dropped out of view: obstacles, and space that was seen clear.

use std::collections::VecDeque;

use glam::DVec2;
use safety_base::Mono;

use super::lidar::Sweep;
use super::returns::{Kind, Return, cell};
use super::view::View;
use crate::settings::Settings;

/// The most views kept for one sensor.
const MOST_KEYFRAMES: usize = 64;
/// A view is kept when the robot has moved this far since the last one, in metres.
const KEYFRAME_TRAVEL: f64 = 0.15;
/// Beyond this many remembered points, the oldest that never stopped the robot go.
const MOST_POINTS: usize = 50_000;
/// What is remembered within this distance of a point that stops the robot is kept, in metres.
const HOLD_RADIUS: f64 = 1.0;
/// A point that the robot has come this much nearer to starts its life again, in metres.
const APPROACH: f64 = 0.05;

/// Obstacles whose place no sweep has shown clear since.
#[derive(Debug, Default)]
pub(crate) struct Memory {
    pub points: Vec<Remembered>,
    /// The last point that stopped the robot.
    held: Option<DVec2>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Remembered {
    pub point: Return,
    /// Which lidar saw it, and when.
    pub lidar: usize,
    pub seen: Mono,
    /// The nearest that the robot has been to it, and since when. It is kept for good from `None`.
    nearest: f64,
    since: Option<Mono>,
}

impl Memory {
    /// Takes a new sweep, and the one that it replaces.
    pub(super) fn update(
        &mut self,
        settings: &Settings,
        new: &Sweep,
        old: Option<&Sweep>,
        lidar: usize,
    ) {
        let (from_track, lookout) = (new.view.pose.inverse(), new.view.lookout(new.view.pose));
        // At the edge of a blind ring a ray grazes an object's top, so the ray must reach well down.
        let before = if new.view.steepest.is_empty() { 0.0 } else { 2.0 * new.view.layout.width };
        let lost = |&Return { at, height, kind, .. }: &Return| {
            let seen_again = new
                .returns
                .in_cell(cell(at))
                .any(|index| new.returns.all[index].kind != Kind::Lone);
            let place = from_track.transform_point2(at);
            // No ray returns from above a crest, so there only the ground itself shows a place clear.
            !seen_again
                && (kind == Kind::Rim || !lookout.is_bare(place))
                && !(lookout.is_clear_along(place, before, 0.0)
                    && lookout.lowest(place) <= height + 0.01)
        };
        let (robot, reach) = (new.view.pose.translation, settings.reach() + 1.0);
        let mut surplus = self.points.len().saturating_sub(MOST_POINTS);
        self.points.retain_mut(|Remembered { point, nearest, since, .. }| {
            let distance = point.at.distance(robot);
            if since.is_some() && distance < *nearest - APPROACH {
                (*nearest, *since) = (distance, Some(new.time));
            }
            let expired =
                since.is_some_and(|since| new.time - since > settings.memory || surplus > 0);
            surplus -= usize::from(expired && surplus > 0);
            // The robot has driven over what is well inside its footprint.
            let outline = &settings.footprint.outline;
            let place = from_track.transform_point2(point.at);
            let under = outline.contains(place)
                && outline.nearest(place).distance(place) > settings.terrain.leaves + 0.1;
            !expired && !under && distance <= reach && lost(point)
        });
        if let Some(old) = old {
            self.take_if(old, lidar, lost);
        }
    }

    /// Remembers all of a sweep that nothing replaces.
    pub(super) fn take(&mut self, sweep: &Sweep, lidar: usize) {
        self.take_if(sweep, lidar, |_| true);
    }

    /// Keeps what is at this point, or is there when it drops out of view, until it is seen clear.
    pub fn hold(&mut self, at: DVec2) {
        self.held = Some(at);
        for remembered in
            self.points.iter_mut().filter(|near| near.point.at.distance(at) <= HOLD_RADIUS)
        {
            remembered.since = None;
        }
    }

    /// Notes that the robot is free to move, so that what it sees from now on has not stopped it.
    pub fn release(&mut self) {
        self.held = None;
    }

    /// Each cell is remembered by its point nearest to the sensor.
    fn take_if(&mut self, sweep: &Sweep, lidar: usize, lost: impl Fn(&Return) -> bool) {
        let (returns, origin, seen) = (&sweep.returns, sweep.origin(), sweep.time);
        for index in 0..returns.all.len() {
            let Some(cell) = returns.leads(index).filter(|_| lost(&returns.all[index])) else {
                continue;
            };
            let obstacles = returns
                .in_cell(cell)
                .map(|index| returns.all[index])
                .filter(|point| point.kind != Kind::Lone);
            let nearer = |a: &Return, b: &Return| {
                a.at.distance_squared(origin).total_cmp(&b.at.distance_squared(origin))
            };
            if let Some(point) = obstacles.min_by(nearer) {
                let held = self.held.is_some_and(|at| at.distance(point.at) <= HOLD_RADIUS);
                let nearest = point.at.distance(sweep.view.pose.translation);
                self.points.push(Remembered {
                    point,
                    lidar,
                    seen,
                    nearest,
                    since: (!held).then_some(seen),
                });
            }
        }
    }
}

/// One sensor's views from along the way, the newest first.
#[derive(Debug, Default)]
pub(crate) struct Keyframes {
    views: VecDeque<(Mono, View)>,
}

impl Keyframes {
    pub(super) fn offer(&mut self, settings: &Settings, sweep: &Sweep) {
        let radius = settings.footprint.radius;
        let near = |(_, view): &(Mono, View)| {
            let step = view.pose.inverse() * sweep.view.pose;
            step.translation.length() + radius * step.matrix2.x_axis.distance(DVec2::X)
                < KEYFRAME_TRAVEL
        };
        // The newest is kept up to date until the robot is far enough from the one before it.
        let reused = if self.views.get(1).is_some_and(near) && self.views.front().is_some_and(near)
        {
            self.views.pop_front()
        } else if self.views.len() == MOST_KEYFRAMES {
            self.views.pop_back()
        } else {
            None
        };
        let mut view = reused.unwrap_or_default().1;
        view.copy_from(&sweep.view);
        self.views.push_front((sweep.time, view));
    }

    /// Those from `time` on.
    pub fn since(&self, time: Mono) -> impl Iterator<Item = &View> {
        self.views.iter().take_while(move |(seen, _)| *seen >= time).map(|(_, view)| view)
    }
}
