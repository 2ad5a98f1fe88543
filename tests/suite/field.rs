//! A ray-cast field for the rig: ground that varies along x, and boxes on it.

use std::cell::Cell;
use std::rc::Rc;

use safety_base::{Header, Stamp, Twist};
use safety_wire::{Cloud, Message, Odometry, Pose};

use crate::rig::{Rig, header};

pub type Point = [f32; 3];
/// A box, by its least and its greatest corner.
pub type Block = [Point; 2];

pub fn block(x: f32, y: f32, width: f32, [bottom, top]: [f32; 2]) -> Block {
    [[x, y - width / 2.0, bottom], [x + width, y + width / 2.0, top]]
}

/// How far along a ray it enters a box, in lengths of `direction`.
pub fn hit([low, high]: &Block, origin: Point, direction: Point) -> Option<f32> {
    let (mut enter, mut leave) = (0f32, f32::MAX);
    for axis in 0..3 {
        let [a, b] = [low, high].map(|side| (side[axis] - origin[axis]) / direction[axis]);
        (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
    }
    (enter < leave).then_some(enter)
}

#[derive(Clone)]
pub struct Field {
    /// The ground's corners as (x, z), in order of x.
    pub ground: Vec<[f32; 2]>,
    pub blocks: Vec<Block>,
    /// The lidar's height, and its lowest ring's angle below the horizon in degrees.
    pub height: f32,
    pub lowest: f32,
}

impl Field {
    pub fn level(height: f32) -> Self {
        Self { ground: vec![[-99.0, 0.0], [99.0, 0.0]], blocks: Vec::new(), height, lowest: 35.0 }
    }

    /// The forward 100 degrees of a 40-ring lidar at this x, with 1 cm of noise.
    pub fn sweep(&self, x: f32, random: &mut fastrand::Rng) -> Vec<Point> {
        let origin = [x, 0.0, self.height];
        let mut points = Vec::new();
        for column in -200..=200 {
            let (y, x) = (column as f32 / 4.0).to_radians().sin_cos();
            let ahead = |block: &&Block| {
                hit(
                    &[[block[0][0], block[0][1], -9.0], [block[1][0], block[1][1], 9.0]],
                    origin,
                    [x, y, 0.0],
                )
                .is_some()
            };
            let blocks: Vec<&Block> = self.blocks.iter().filter(ahead).collect();
            for ring in 0..40 {
                let slope =
                    (ring as f32 / 39.0 * (self.lowest + 10.0) - self.lowest).to_radians().tan();
                let direction = [x, y, slope];
                let ground = self.ground.windows(2).filter_map(|pair| {
                    let ([x0, z0], [x1, z1]) = (pair[0], pair[1]);
                    let along = ((x0 - origin[0]) * (z1 - z0) - (z0 - origin[2]) * (x1 - x0))
                        / (x * (z1 - z0) - slope * (x1 - x0));
                    let (at_x, at_z) = (origin[0] + along * x, origin[2] + along * slope);
                    let between =
                        |at: f32, a: f32, b: f32| (a.min(b) - 1e-4..=a.max(b) + 1e-4).contains(&at);
                    (along > 0.0 && between(at_x, x0, x1) && between(at_z, z0, z1)).then_some(along)
                });
                let things = blocks.iter().filter_map(|block| hit(block, origin, direction));
                let range = ground
                    .chain(things)
                    .reduce(f32::min)
                    .map(|range| range + 0.02 * (random.f32() - 0.5));
                points.extend(range.map(|range| direction.map(|part| part * range)));
            }
        }
        points
    }

    /// The edits that give the example robot this lidar.
    pub fn lidar(&self) -> [(&'static str, String); 2] {
        [("type: scan", "type: cloud".into()), ("0.0, 0.3]", format!("0.0, {}]", self.height))]
    }
}

/// A robot that goes along x exactly as it is told.
#[derive(Clone, Default)]
pub struct Cart(Rc<Cell<[f64; 2]>>);

impl Cart {
    pub fn on(rig: &mut Rig) -> Self {
        let cart = Self::default();
        let moving = cart.clone();
        rig.feed("/odom", 0.05, move |stamp| {
            let [x, speed] = moving.0.get();
            Some(odometry_at(stamp, [x, 0.0, 0.0], Twist::new(speed, 0.0, 0.0)))
        });
        cart
    }

    pub fn x(&self) -> f32 {
        self.0.get()[0] as f32
    }

    /// Sends the field's clouds from wherever the cart is.
    pub fn look(&self, rig: &mut Rig, field: Field) {
        let (cart, mut random) = (self.clone(), fastrand::Rng::with_seed(11));
        rig.feed("/scan", 0.1, move |stamp| {
            // Times say that the sweep is instant.
            let points = field.sweep(cart.x(), &mut random).into_iter().enumerate();
            let points: Vec<_> =
                points.map(|(index, [x, y, z])| [x, y, z, index as f32 * -1e-9]).collect();
            Some(Cloud::timed(header(stamp), &points).to_bytes())
        });
    }

    /// Lets time pass, and returns the speed at the end.
    pub fn drive(&self, rig: &mut Rig, seconds: f64) -> f64 {
        for _ in 0..(seconds * 100.0).round() as u32 {
            let ([x, before], speed) = (self.0.get(), rig.run(0.01).x);
            self.0.set([x + before * 0.01, speed]);
        }
        self.0.get()[1]
    }
}

/// Odometry of a robot at this x, y and heading.
pub fn odometry_at(stamp: Stamp, [x, y, heading]: [f64; 3], twist: Twist) -> Vec<u8> {
    let pose = Pose::from_xyz_rpy([x, y, 0.0], [0.0, 0.0, heading]);
    Odometry { header: Header { stamp, frame: "odom" }, child_frame: "base_link", pose, twist }
        .to_bytes()
}

/// The example robot in a field, under a forward command.
pub fn enter(field: Field, more: &str, speed: f64) -> (Rig, Cart) {
    let edits = field.lidar();
    let mut rig = Rig::new(crate::rig::config(
        &edits.each_ref().map(|(from, to)| (*from, to.as_str())),
        more,
    ));
    let cart = Cart::on(&mut rig);
    cart.look(&mut rig, field);
    rig.command(speed, 0.0);
    (rig, cart)
}
