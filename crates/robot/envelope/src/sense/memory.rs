//! Obstacles that have dropped out of view.

use std::cell::Cell;

use fearless_simd::{Level, dispatch};
use glam::{DVec2, Vec2};
use safety_base::Mono;

use super::confirm::kind;
use super::returns::{Key, Kind, RIM, Spot};
use super::sweep::Sweep;
use crate::settings::Settings;

/// Beyond this many remembered points, some that never stopped the robot go.
const MOST_POINTS: usize = 50_000;
/// What is remembered within this distance of a point that stops the robot is kept, in metres.
const HOLD_RADIUS: f64 = 1.0;
/// A point that the robot has come this much nearer to starts its life again, in metres.
const APPROACH: f64 = 0.05;

/// A point that is in no path's way is looked for only in every so many sweeps.
const ROUNDS: usize = 8;

/// Obstacles whose place no sweep has shown clear since.
#[derive(Debug, Default)]
pub(crate) struct Memory {
    pub points: Vec<Remembered>,
    /// The last point that stopped the robot.
    held: Option<DVec2>,
    /// Places to ask a view about: as offsets from its sensor, and as it locates them.
    offsets: Vec<Vec2>,
    located: Vec<[f32; 2]>,
    /// The points, and then the old sweep's spots, that they are for.
    due: Vec<u32>,
    unmatched: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Remembered {
    /// Whether it has been near a path since it was last looked for.
    pub matters: Cell<bool>,
    pub at: DVec2,
    pub kind: Kind,
    key: Key,
    height: f32,
    /// Which lidar saw it, and when.
    pub lidar: usize,
    pub seen: Mono,
    /// The nearest that the robot has been to it, and since when. It is kept for good from `None`.
    nearest: f64,
    since: Option<Mono>,
}

impl Memory {
    /// Takes a new sweep, and the same sensor's earlier ones, of which it replaces the first.
    pub(super) fn update(
        &mut self,
        settings: &Settings,
        new: &mut Sweep,
        earlier: &[Sweep],
        lidar: usize,
    ) {
        let Sweep { view, returns, time, round, .. } = new;
        let from_track = view.pose.inverse();
        let round = *round % ROUNDS;
        let is_due = |old: &Remembered| old.matters.take() | (old.key.spread() % ROUNDS == round);
        self.due.clear();
        self.due
            .extend((0..).zip(&self.points).filter(|(_, old)| is_due(old)).map(|(index, _)| index));
        let offset = |&index: &u32| {
            from_track.transform_point2(self.points[index as usize].at).as_vec2()
                - view.layout.origin
        };
        self.offsets.clear();
        self.offsets.extend(self.due.iter().map(offset));
        self.unmatched.clear();
        // The first sweeps have too few before them to tell rain from things, so they leave no memory.
        if let Some(old) =
            earlier.first().filter(|_| earlier.len() >= settings.terrain.confirm_scans)
        {
            let to_new = (from_track * old.view.pose).as_affine2();
            for (index, spot) in (0..).zip(&old.returns.spots) {
                let real = spot.familiar || spot.kind.get().is_some_and(|kind| kind != Kind::Lone);
                if !if real { returns.recognise(spot.key) } else { returns.has(spot.key) } {
                    self.unmatched.push(index);
                    self.offsets.push(
                        to_new.transform_point2(old.returns.place(spot.nearest))
                            - view.layout.origin,
                    );
                }
            }
        }
        self.located.resize(self.offsets.len(), [0.0; 2]);
        dispatch!(Level::new(), _ => {
            for (located, &offset) in self.located.iter_mut().zip(&self.offsets) {
                *located = view.locate(offset);
            }
        });

        let places = self.offsets.iter().copied().zip(self.located.iter().copied());
        // The rim of a hole is bare ground itself.
        let is_gone = |offset, located, height, is_rim: bool| {
            (!is_rim && view.is_bare(located)) || view.shows_gone(offset, located, height)
        };
        let (outline, reach) = (&settings.footprint.outline, view.layout.reach + 1.0);
        let (oldest, mut surplus) =
            (*time - settings.memory, self.points.len().saturating_sub(MOST_POINTS));
        for (&index, (offset, located)) in
            self.due.iter().rev().zip(places.clone().take(self.due.len()).rev())
        {
            let Remembered { key, kind, height, nearest, since, .. } =
                &mut self.points[index as usize];
            let place = (offset + view.layout.origin).as_dvec2();
            let distance = outline.box_distance_squared(place).sqrt();
            if since.is_some() && distance < *nearest - APPROACH {
                (*nearest, *since) = (distance, Some(*time));
            }
            let expired = since.is_some_and(|since| since < oldest || surplus > 0);
            surplus -= usize::from(expired && surplus > 0);
            // The robot has driven over what is well inside its footprint.
            let under = || {
                distance == 0.0 && outline.way_out(place).length() > settings.terrain.leaves + 0.1
            };
            if expired
                || located[1] > reach
                || returns.recognise(*key)
                || under()
                || is_gone(offset, located, *height, *kind == Kind::Rim)
            {
                self.points.swap_remove(index as usize);
            }
        }
        for (&index, (offset, located)) in self.unmatched.iter().zip(places.skip(self.due.len())) {
            let spot = &earlier[0].returns.spots[index as usize];
            if !is_gone(offset, located, spot.high.max(0.0), spot.low == RIM) {
                self.points.extend(remember(settings, earlier, spot, lidar, self.held));
            }
        }
    }

    /// Remembers all of a sensor's newest sweep, which nothing replaces.
    pub(super) fn take(&mut self, settings: &Settings, sweeps: &[Sweep], lidar: usize) {
        let spots = sweeps[0].returns.spots.iter();
        self.points
            .extend(spots.filter_map(|spot| remember(settings, sweeps, spot, lidar, self.held)));
    }

    /// Keeps what is at this point, or is there when it drops out of view, until it is seen clear.
    pub fn hold(&mut self, at: DVec2) {
        self.held = Some(at);
        for remembered in self.points.iter_mut().filter(|near| near.at.distance(at) <= HOLD_RADIUS)
        {
            remembered.since = None;
        }
    }

    /// Notes that the robot is free to move, so that what it sees from now on has not stopped it.
    pub fn release(&mut self) {
        self.held = None;
    }
}

/// A spot of the first of these sweeps, by its return nearest to the sensor, unless it is rain.
fn remember(
    settings: &Settings,
    sweeps: &[Sweep],
    spot: &Spot,
    lidar: usize,
    held: Option<DVec2>,
) -> Option<Remembered> {
    let kind = Some(kind(settings, sweeps, spot)).filter(|&kind| kind != Kind::Lone)?;
    let Sweep { view, returns, time: seen, .. } = &sweeps[0];
    let at = view.pose.transform_point2(returns.place(spot.nearest).as_dvec2());
    let since = held.is_none_or(|held| held.distance(at) > HOLD_RADIUS).then_some(*seen);
    Some(Remembered {
        matters: Cell::new(false),
        at,
        kind,
        key: spot.key,
        height: spot.high.max(0.0),
        lidar,
        seen: *seen,
        nearest: f64::MAX,
        since,
    })
}
