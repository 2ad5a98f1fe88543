//! How far the body can go along an arc before it enters space that is not known to be clear.

use std::f64::consts::{SQRT_2, TAU};

use glam::{DAffine2, DVec2};
use safety_base::Twist;

use crate::geometry::footprint::velocity;
use crate::geometry::path::advance;
use crate::scene::Scene;
use crate::sense::view::{Lookout, View};

/// Steps along the arc that are first tried as one block.
const BLOCK: u32 = 8;
/// A shorter row, in metres, has too few places to be worth trying as one.
const LONG_ROW: f64 = 0.2;
/// More than a view's arithmetic moves a place, in metres.
const ROUNDING: f32 = 1e-4;
/// Views that are set up for asking. Any more are a waste.
const MOST_RECENT: usize = 24;
const MOST_OLDER: usize = 256;

/// Unknown space that the body would enter faster than `blind_speed`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unknown {
    /// The travel to it, and where it is.
    pub travel: f64,
    pub place: Option<DVec2>,
    /// The speed at which the body would enter none so fast.
    pub speed: f64,
}

/// Answers whether a place in the robot's frame is known to be clear.
pub(crate) struct Knowledge<'a> {
    scene: &'a Scene<'a>,
    recent: [Option<Lookout<'a>>; MOST_RECENT],
    /// The older view that answered last, and is the likeliest to answer next, and its place among them.
    likely: Option<(usize, Witness<'a>)>,
}

/// An older view, set up for asking.
#[derive(Clone, Copy)]
struct Witness<'a> {
    /// From the robot's frame now to its frame then, in which the view is asked.
    to_then: DAffine2,
    own: Lookout<'a>,
}

impl<'a> Witness<'a> {
    fn new(scene: &Scene<'_>, view: &'a View) -> Self {
        Self { to_then: view.pose.inverse() * scene.pose, own: view.lookout(view.pose) }
    }

    fn remembers(&self, scene: &Scene<'_>, place: DVec2) -> bool {
        let (outline, half) =
            (&scene.settings.footprint.outline, scene.settings.object_width / 2.0);
        let then = self.to_then.transform_point2(place);
        let stood_there = || {
            outline.box_distance_squared(then) < half * half
                && (outline.contains(then) || outline.nearest(then).distance(then) < half)
                && then.distance(place) > half
        };
        (self.own.is_clear(then) && self.has_left_behind(place)) || stood_there()
    }

    /// A place that the same rays would reach from here has been hidden or lost, and not left
    /// behind, so something may have come to it.
    fn has_left_behind(&self, place: DVec2) -> bool {
        !self.own.is_clear(place)
    }
}

impl<'a> Knowledge<'a> {
    pub fn new(scene: &'a Scene<'a>) -> Self {
        let mut views = scene.recent();
        Self { scene, recent: std::array::from_fn(|_| views.next()), likely: None }
    }

    fn recent(&self) -> impl Iterator<Item = &Lookout<'a>> {
        self.recent.iter().map_while(Option::as_ref)
    }

    /// A quick test of the places between two ends. It passes only those that are clear.
    pub fn row(&self, [a, b]: [DVec2; 2]) -> impl Fn(DVec2) -> bool + use<'a> {
        let is_long = a.distance(b) > LONG_ROW;
        let shows = |view: &Lookout<'_>, a, b| is_long && view.is_all_clear([a, b, a, b], ROUNDING);
        let seen = self.recent().take(1).any(|view| shows(view, a, b));
        let witness = self.likely.filter(|(_, Witness { to_then, own })| {
            !seen && shows(own, to_then.transform_point2(a), to_then.transform_point2(b))
        });
        move |place| seen || witness.is_some_and(|(_, witness)| witness.has_left_behind(place))
    }

    pub fn is_clear(&mut self, place: DVec2) -> bool {
        let scene = self.scene;
        let seen = |view: &Lookout<'_>| view.is_clear(place);
        if self.recent().take(1).any(seen)
            || self.likely.as_ref().is_some_and(|(_, view)| view.remembers(scene, place))
            || self.recent().skip(1).any(seen)
            || scene.settings.footprint.outline.contains(place)
        {
            return true;
        }
        let views = || scene.older().take(MOST_OLDER).enumerate();
        let from = self.likely.map_or(0, |(index, _)| index.saturating_sub(1));
        let mut witnesses = views()
            .skip(from)
            .chain(views().take(from))
            .map(|(index, view)| (index, Witness::new(scene, view)));
        let found = witnesses.find(|(_, view)| view.remembers(scene, place));
        self.likely = found.or(self.likely);
        found.is_some()
    }

    /// Walks the leading edges along an arc of unit speed, on a grid that no object fits between,
    /// from `from` until `end`. `speed` is the command's.
    pub fn walk(&mut self, twist: Twist, speed: f64, [from, end]: [f64; 2], unknown: &mut Unknown) {
        let settings = self.scene.settings;
        let (edges, blind) = (settings.footprint.outline.edges(), settings.blind_speed);
        let spacing = settings.object_width / SQRT_2;
        let steps = (end.min(TAU / twist.turn.abs()) / spacing).ceil().max(0.0) as u32;
        let (step, block) =
            (advance(twist * spacing), advance(twist * (spacing * f64::from(BLOCK - 1))));
        let bulge = (twist.turn.abs() * (spacing * f64::from(BLOCK)).powi(2) / 8.0) as f32;
        let advance_of = |point, outward: DVec2| velocity(twist, point).dot(outward);
        let ends = edges
            .iter()
            .flat_map(|edge| [0.0, edge.length].map(|at| advance_of(edge.at(at), edge.outward())));
        let fastest = ends.fold(1e-9, f64::max);

        let mut start = step;
        for first in (0..steps).step_by(BLOCK as usize) {
            let last = start * block;
            for edge in edges.iter().filter(|_| spacing * f64::from(first + BLOCK) > from) {
                // A flank may swing into unknown space slowly while the robot as a whole is fast.
                let allowed =
                    |point| blind / (advance_of(point, edge.outward()) / fastest).max(0.0);
                let matters = |point, travel: f64, unknown: &Unknown| {
                    let allowed = if advance_of(point, edge.outward()) > 1e-9 {
                        allowed(point)
                    } else {
                        f64::MAX
                    };
                    allowed < speed - 1e-9 && (allowed < unknown.speed || travel < unknown.travel)
                };
                let (a, b, travel) = (edge.start, edge.at(edge.length), spacing * f64::from(first));
                let corners = || {
                    [(start, a), (start, b), (last, a), (last, b)]
                        .map(|(pose, point)| pose.transform_point2(point))
                };
                if !(matters(a, travel, unknown) || matters(b, travel, unknown))
                    || self.recent().any(|view| view.is_all_clear(corners(), bulge))
                {
                    continue;
                }
                let (parts, mut pose): (_, DAffine2) = ((edge.length / spacing).ceil(), start);
                for travel in
                    (first..steps.min(first + BLOCK)).map(|step| spacing * f64::from(step))
                {
                    let is_plainly_clear = self.row([a, b].map(|end| pose.transform_point2(end)));
                    for point in (0..=parts as u32)
                        .map(|part| edge.at(edge.length * f64::from(part) / parts))
                    {
                        let place = pose.transform_point2(point);
                        if !is_plainly_clear(place)
                            && matters(point, travel, unknown)
                            && !self.is_clear(place)
                        {
                            unknown.speed = unknown.speed.min(allowed(point));
                            if travel < unknown.travel {
                                (unknown.travel, unknown.place) = (travel, Some(place));
                            }
                        }
                    }
                    pose *= step;
                }
            }
            start = last * step;
        }
    }
}
