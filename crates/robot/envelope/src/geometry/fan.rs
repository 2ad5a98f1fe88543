//! The paths that the robot may take before it rests: the commanded arc, the measured and recently
//! admitted ones, those between, a late switch from one to another, and what braking may add.

use std::cell::Cell;
use std::f64::consts::PI;

use glam::{DVec2, DVec3};
use safety_base::Twist;

use super::footprint::Footprint;
use super::path::{Obstacle, Path, Sides, advance};
use super::polygon::Polygon;

/// Neighbouring arcs end at most this far apart, in metres, unless that takes too many.
const SPACING: f64 = 0.1;
/// The way between two arcs is halved at most this often.
const MOST_HALVINGS: u32 = 5;
/// An arc that ends within this distance of the fan is part of it.
const SAME: f64 = 0.004;
/// Arcs that the fan is widened for. What the others stray by is added to the side margin.
const MOST_WIDENINGS: usize = 6;
/// The angle between the sampled turns on the spot at the end of braking, and their most.
const SPIN_STEP: f64 = 0.1;
const MOST_SPINS: f64 = 12.0;
/// The share of the travel that steering can save, for each radian that the fan opens by over the
/// robot's radius. It is found by tests against brute force, not derived.
const SHORTCUT: f64 = 0.4;

/// What limits a base that brakes its linear and angular speed separately.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Braking {
    /// A bound on the fastest point's speed.
    pub speed: f64,
    /// The time in which it stops from there.
    pub time: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Fan {
    /// The commanded arc comes first, and then the other constant arcs.
    pub paths: Vec<Path>,
    /// How many of the paths are constant arcs that the robot can take at full speed.
    arcs: usize,
    /// How far the robot may stray from all paths.
    pub stray: f64,
    /// The least share of the travel along one of the paths in which steering reaches the same point.
    shortcut: f64,
    /// Metres at the horizon for each unit of a twist's components.
    weights: DVec3,
    /// The arcs to cover.
    seeds: Vec<Twist>,
    /// Pairs of neighbouring arcs, weighted.
    chords: Vec<(DVec3, DVec3)>,
    /// The arcs at the fan's ends.
    ends: Vec<Twist>,
}

impl Fan {
    /// Covers `command`, which is not zero, and `others` for `horizon` metres of travel.
    pub fn build(
        &mut self,
        footprint: &Footprint,
        command: Twist,
        others: impl Iterator<Item = Twist>,
        horizon: f64,
        braking: Option<Braking>,
    ) {
        let unit = |twist: Twist| twist * footprint.speed(twist).recip();
        self.weights = DVec3::new(1.0, 1.0, footprint.radius + horizon / 2.0) * horizon;
        self.paths.clear();
        self.chords.clear();
        self.ends.clear();
        self.seeds.clear();
        let mut turns = [command.turn.min(0.0), command.turn.max(0.0)];
        for other in others {
            turns = [turns[0].min(other.turn), turns[1].max(other.turn)];
            self.seeds.push(unit(other));
        }

        // Sliding and then turning goes further to one side than any arc between the two.
        self.seeds.push(unit(command));
        let (slides, turning) = (extremes(&self.seeds, |t| t.y), extremes(&self.seeds, |t| t.turn));
        if (slides[1].y - slides[0].y) * horizon > SAME {
            for (slide, Twist { turn, .. }) in
                slides.into_iter().flat_map(|s| turning.map(|t| (s, t)))
            {
                self.seeds
                    .extend(Some(unit(Twist { turn, ..slide })).filter(|seed| seed.is_finite()));
            }
        }

        self.add_end(unit(command));
        for widening in 0..=MOST_WIDENINGS {
            let distances = self.seeds.iter().map(|&seed| (self.distance(seed), seed));
            let (distance, seed) = distances.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            self.stray = distance;
            if distance <= SAME || widening == MOST_WIDENINGS {
                break;
            }
            for end in 0..self.ends.len() {
                if !self.is_covered(unit(self.ends[end] + seed)) {
                    self.fill(footprint, self.ends[end], seed, MOST_HALVINGS);
                }
            }
            self.add_end(seed);
        }
        self.arcs = self.paths.len();

        let [right, left] = extremes(&self.ends, |twist| twist.turn);
        self.add_switches(footprint);
        let mut opening = left.turn - right.turn;
        if let Some(braking) = braking {
            for end in 0..self.ends.len() {
                self.add_straightening(footprint, self.ends[end]);
            }
            self.add_tightening(footprint, right, turns[0], braking);
            self.add_tightening(footprint, left, turns[1], braking);
            opening = 2.0 * (left.turn.max(0.0) - right.turn.min(0.0));
        }
        // A robot that only turns on the spot has no other way to go.
        let driving = self.ends.iter().map(|end| 2.0 * end.speed()).fold(0.0, f64::max).min(1.0);
        let sliding = slides[1].y - slides[0].y;
        self.shortcut =
            (1.0 - SHORTCUT * (opening * footprint.radius * driving + sliding)).max(0.5);
    }

    /// The point that is touched first on one of the paths, if it is in less than `within` of
    /// travel, and that travel. On a path that is taken at a share of the speed bound, the travel
    /// beyond `keep` counts for that much more.
    pub fn first_touch<'a>(
        &self,
        path: &Path,
        outline: &Polygon,
        sides: Sides,
        points: impl IntoIterator<Item = &'a Obstacle, IntoIter: Clone>,
        keep: f64,
        within: f64,
    ) -> Option<(Obstacle, f64)> {
        let scale = |travel: f64, by: f64| travel.min(keep) + (travel - keep).max(0.0) * by;
        let along = |counted: f64| scale(counted, path.share) / self.shortcut;
        let (mut first, least) = (None, Cell::new(within));
        // No steering beats the straight line.
        let near = points
            .into_iter()
            .filter(|point| f64::from(point.direct - point.approach) < least.get());
        if near.clone().next().is_some() {
            path.sweep(outline, sides, near, along(within), |point, travel| {
                let direct = outline.nearest(point.at).distance(point.at);
                let counted = scale((travel * self.shortcut).max(direct), path.share.recip());
                let counted = (counted - f64::from(point.approach)).max(0.0);
                if counted < least.get() {
                    // The rounding of `direct` must not bring the same point back on every path.
                    least.set(counted.min(f64::from(counted as f32)));
                    first = Some((point, least.get()));
                }
                along(least.get())
            });
        }
        first
    }

    /// Two corners of a box that holds the footprint, widened by `side`, on all paths.
    pub fn bounds(&self, footprint: &Footprint, side: f64, horizon: f64) -> [DVec2; 2] {
        let (reach, travel) = (footprint.radius + side, horizon / self.shortcut);
        let (mut low, mut high) = (DVec2::ZERO, DVec2::ZERO);
        for path in &self.paths {
            let twist = path.twist * travel.min(path.length);
            let (start, turn) = (path.to_body.inverse(), twist.turn.abs());
            let end = start.transform_point2(advance(twist).translation);
            // How far the arc strays from its chord, or from its start once it turns back.
            let bulge = twist.speed() * if turn < PI { turn / 8.0 } else { 2.0 / turn };
            low = low.min(start.translation.min(end) - bulge);
            high = high.max(start.translation.max(end) + bulge);
        }
        // No steering beats the straight line.
        [low.max(DVec2::splat(-horizon)) - reach, high.min(DVec2::splat(horizon)) + reach]
    }

    /// The constant arcs, less those that end within `apart` of the commanded one. Each comes with
    /// the travel for which it is surely no farther from that one.
    pub fn distinct_arcs(&self, apart: f64) -> impl Iterator<Item = (Twist, f64)> {
        let command = self.paths[0].twist;
        let others = self.paths[1..self.arcs].iter().filter_map(move |path| {
            // Arcs part ever faster, so at any share of the horizon by less than that share.
            let share = apart / self.weighted(path.twist - command).length();
            (share < 1.0).then_some((path.twist, share * self.weights.x))
        });
        [(command, 0.0)].into_iter().chain(others)
    }

    fn weighted(&self, twist: Twist) -> DVec3 {
        DVec3::new(twist.x, twist.y, twist.turn) * self.weights
    }

    /// How far from the fan an arc ends.
    fn distance(&self, twist: Twist) -> f64 {
        let point = self.weighted(twist);
        let to_chord = |&(from, to): &(DVec3, DVec3)| {
            let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-18);
            point.distance_squared(from.lerp(to, along.clamp(0.0, 1.0)))
        };
        self.chords.iter().map(to_chord).fold(f64::INFINITY, f64::min).sqrt()
    }

    fn is_covered(&self, twist: Twist) -> bool {
        self.distance(twist) <= SAME / 4.0
    }

    fn add_end(&mut self, twist: Twist) {
        self.ends.push(twist);
        self.paths.push(Path::arc(twist));
        self.chords.push((self.weighted(twist), self.weighted(twist)));
    }

    /// Adds the arcs between two others.
    fn fill(&mut self, footprint: &Footprint, from: Twist, to: Twist, halvings: u32) {
        // To go the opposite way the robot passes through rest, not through other arcs.
        const OPPOSITE: f64 = 0.4;
        let chord = (self.weighted(from), self.weighted(to));
        let speed = footprint.speed(from + to);
        if speed < OPPOSITE {
            return;
        }
        if halvings == 0 || chord.0.distance(chord.1) <= SPACING {
            return self.chords.push(chord);
        }
        let middle = (from + to) * speed.recip();
        if !self.is_covered(middle) {
            self.paths.push(Path::arc(middle));
        }
        self.fill(footprint, from, middle, halvings - 1);
        self.fill(footprint, middle, to, halvings - 1);
    }

    /// Steering late swings the tail out where no constant arc does. The swing is greatest within
    /// the robot's own length after the switch.
    fn add_switches(&mut self, footprint: &Footprint) {
        for &first in &self.ends {
            for &then in &self.ends {
                let swing = (first.turn - then.turn).abs() * footprint.radius.powi(2) / 2.0;
                let steps = if swing > SAME { (swing / SAME).sqrt().ceil().min(6.0) } else { 0.0 };
                let after = |step| then * (footprint.radius * f64::from(step) / steps);
                let switch = |step| Path::ending_with(first, after(step), footprint);
                self.paths.extend((1..=steps as u32).map(switch));
            }
        }
    }

    /// The turning may end first. The origin's speed, a share r of the bound, does not rise, so it
    /// covers at most 2r − r² of the bound's stopping distance.
    fn add_straightening(&mut self, footprint: &Footprint, arc: Twist) {
        let straight = Twist { turn: 0.0, ..arc } * (2.0 - arc.speed().min(1.0));
        let distance = self.weighted(arc).distance(self.weighted(straight));
        if arc.speed() == 0.0 || distance <= SAME {
            return;
        }
        let steps = (distance / SPACING).ceil().min(f64::from(1 << MOST_HALVINGS));
        for step in 0..steps as u32 {
            let bent = f64::from(step) / steps;
            let twist = arc * bent + straight * (1.0 - bent);
            let speed = footprint.speed(twist);
            if !self.is_covered(twist * speed.recip()) {
                self.paths.push(Path { share: speed.min(1.0), ..Path::arc(twist * speed.recip()) });
            }
        }
    }

    /// Or the driving may end first. The rate of turn does not rise, so the robot turns by at most
    /// that rate times the stopping time, and drifts inwards of its arc by a twelfth of that angle
    /// times its stopping distance.
    fn add_tightening(&mut self, footprint: &Footprint, arc: Twist, turn: f64, braking: Braking) {
        let angle = (turn * braking.time).clamp(-PI, PI);
        let inwards = angle * (braking.speed * braking.time / 2.0) / 12.0;
        let spin = Twist::new(0.0, 0.0, angle);
        if arc.speed() == 0.0 || footprint.speed(spin) <= SAME {
            return;
        }
        let drift = Twist::new(-arc.y * inwards, arc.x * inwards, angle);
        let steps = (angle.abs() / SPIN_STEP).ceil().clamp(1.0, MOST_SPINS);
        for last in [spin, drift].into_iter().take(if drift.speed() > SAME { 2 } else { 1 }) {
            let length = footprint.speed(last);
            let at_once = Path { length, ..Path::arc(last * length.recip()) };
            let later = |step| Path::ending_with(arc, last * (f64::from(step) / steps), footprint);
            let paths = (1..=steps as u32).map(later).chain([at_once]);
            self.paths.extend(paths.map(|path| Path { grows_with_speed: true, ..path }));
        }
    }
}

/// The twists with the least and the most of something.
fn extremes(twists: &[Twist], of: fn(&Twist) -> f64) -> [Twist; 2] {
    let order = |a: &&Twist, b: &&Twist| of(a).total_cmp(&of(b));
    [twists.iter().min_by(order), twists.iter().max_by(order)]
        .map(|t| t.copied().unwrap_or_default())
}
