//! Where a story's things are at each moment. The world's frame is the robot's at the start.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use fastrand::Rng;
use glam::DVec2;

use crate::base::Place;
use crate::ground::Ground;
use crate::scenario::{Grass, Leaves, Moment, Rain, Row, Story, Thing};
use crate::solid::{Shape, Solid, Stuff};

/// A leaf's width, and the height that it spans.
const LEAF: [f64; 2] = [0.04, 0.04];
/// The side of the squares by which things that stay in one place are found, in metres.
const SQUARE: f64 = 8.0;

#[derive(Debug)]
pub(crate) struct World {
    pub ground: Ground,
    pub grass: Option<Grass>,
    pub rain: Option<Rain>,
    things: Vec<(Thing, Anchor)>,
    /// The small things that stay in one place, by their square, and all the others.
    planted: BTreeMap<[i64; 2], Vec<usize>>,
    loose: Vec<usize>,
    seed: u64,
    time: f64,
}

/// What has become of a thing in one round of the story.
#[derive(Clone, Copy, Debug, Default)]
struct Anchor {
    round: Option<u64>,
    /// The frame that it is given in.
    frame: Place,
    /// When it came too near to the robot to walk on.
    halted: Option<f64>,
}

impl World {
    pub fn new(story: &Story) -> Self {
        let (mut planted, mut loose) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (index, thing) in story.world.iter().enumerate() {
            match planted_at(thing) {
                Some(at) => planted.entry(square(at)).or_default().push(index),
                None => loose.push(index),
            }
        }
        Self {
            planted,
            loose,
            ground: Ground::new(&story.ground, story.seed),
            grass: story.grass,
            rain: story.rain,
            things: story.world.iter().map(|thing| (thing.clone(), Anchor::default())).collect(),
            seed: story.seed,
            time: 0.0,
        }
    }

    /// Moves on to a moment at which the robot is at `robot`, with this outline in the world.
    pub fn advance(&mut self, to: Moment, robot: Place, outline: &[DVec2]) {
        self.time = to.time;
        for &index in &self.loose {
            let (thing, anchor) = &mut self.things[index];
            if to.time >= thing.from && anchor.round != Some(to.round) {
                let frame = if thing.relative { robot } else { Place::default() };
                *anchor = Anchor { round: Some(to.round), frame, halted: None };
            }
            if let (Some(least), None) = (thing.halts_at, anchor.halted) {
                let mut near = false;
                let range = outline.iter().map(|corner| corner.distance(robot.position));
                let range = range.fold(0.0, f64::max) + least;
                self.parts(index, robot.position, range, &mut |solid| {
                    near |= solid.gap(outline) <= least;
                });
                self.things[index].1.halted = near.then_some(to.time);
            }
        }
    }

    /// Visits every solid that comes within `range` of a point, and perhaps a few more.
    pub fn near(&self, point: DVec2, range: f64, mut visit: impl FnMut(Solid)) {
        let [low, high] = [-1.0, 1.0].map(|way| square(point + way * (range + SQUARE)));
        let strip = self.planted.range(low..).take_while(|([x, _], _)| *x <= high[0]);
        let around = strip.filter(|([_, y], _)| (low[1]..=high[1]).contains(y));
        for &index in around.flat_map(|(_, things)| things).chain(&self.loose) {
            self.parts(index, point, range, &mut visit);
        }
    }

    fn parts(&self, index: usize, point: DVec2, range: f64, visit: &mut impl FnMut(Solid)) {
        let (thing, Anchor { frame, halted, .. }) = &self.things[index];
        if !(thing.from..thing.until).contains(&self.time) {
            return;
        }
        let (mut moved, mut velocity) = (DVec2::ZERO, DVec2::ZERO);
        for motion in &thing.moves {
            let until = motion.until.min(halted.unwrap_or(f64::INFINITY));
            let span = self.time.min(until) - motion.from.max(thing.from);
            moved += DVec2::from(motion.velocity) * span.max(0.0);
            if span > 0.0 && self.time < until {
                velocity += frame.facing.rotate(motion.velocity.into());
            }
        }
        let mut put = |mut solid: Solid| {
            solid.centre = frame.apply(solid.centre + moved);
            if solid.centre.distance_squared(point) <= (range + solid.radius()).powi(2) {
                if let Shape::Square { axis, .. } = &mut solid.shape {
                    *axis = frame.facing.rotate(*axis);
                }
                visit(Solid { floor: self.ground.height(solid.centre), velocity, ..solid });
            }
        };
        let stuff = thing.dust.map_or(Stuff::Hard, |depth| Stuff::Dust { depth });
        let whole = |solid| Solid { span: [thing.underside, thing.height], stuff, ..solid };
        if let Some(post) = thing.post {
            put(whole(Solid::new(post.at.into(), Shape::Round { radius: post.radius })));
        }
        if let Some(block) = thing.block {
            let (axis, half) = (DVec2::from_angle(block.yaw), DVec2::from(block.size) / 2.0);
            put(whole(Solid::new(block.at.into(), Shape::Square { axis, half })));
        }
        if let Some(wall) = thing.wall {
            put(whole(Solid::between(wall.start.into(), wall.end.into(), 0.0)));
        }
        let Some(Row { start, step, count, radius, leaves }) = thing.row else { return };
        let (start, step) = (DVec2::from(start), DVec2::from(step));
        let abreast = (point - frame.apply(start + moved)).dot(frame.facing.rotate(step))
            / step.length_squared();
        let end = count.map_or(f64::INFINITY, f64::from);
        let spread = (range + radius + leaves.map_or(0.0, |leaves| leaves.reach)) / step.length();
        for plant in (abreast - spread) as u64..(abreast + spread + 1.0).min(end) as u64 {
            let stem = start + step * plant as f64;
            put(whole(Solid::new(stem, Shape::Round { radius })));
            let Some(Leaves { count, reach }) = leaves else { continue };
            let mut rng = Rng::with_seed(self.seed ^ (index as u64) << 48 ^ plant << 16);
            for _ in 0..count {
                let tip = DVec2::from_angle(rng.f64() * TAU) * reach * (0.6 + 0.4 * rng.f64());
                let top = thing.height * (0.2 + 0.8 * rng.f64());
                let blade = Solid::between(stem, stem + tip, LEAF[0]);
                put(Solid { span: [top - LEAF[1], top], stuff: Stuff::Leaf, ..blade });
            }
        }
    }
}

/// The centre of a post or a box that never moves, and reaches less than a square from there.
fn planted_at(thing: &Thing) -> Option<DVec2> {
    let post = thing.post.map(|post| (post.at, post.radius));
    let block = thing.block.map(|block| (block.at, DVec2::from(block.size).length() / 2.0));
    let (at, radius) = post.or(block)?;
    (radius < SQUARE && thing.moves.is_empty() && !thing.relative).then(|| at.into())
}

fn square(place: DVec2) -> [i64; 2] {
    (place / SQUARE).floor().to_array().map(|index| index as i64)
}
