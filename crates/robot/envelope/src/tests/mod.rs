//! The robot and the helpers that all of the crate's tests share. The tests are quick enough to
//! run for each mutant, except those named `at_length`, which `scripts/mutants` leaves out.

mod forecast;
mod gate;
mod history;
mod laps;
pub mod messages;
mod node;
mod pilot;
mod readers;
mod room;
mod rows;
mod senses;
mod settings;
mod unknown;
mod world;
mod zones;

use fastrand::Rng;
use glam::{DAffine3, DVec2, DVec3};
use safety_base::{Feed, Mono, Stamps, Twist};
use safety_wire::LidarKind;

use crate::gate::Law;
use crate::*;

/// 0.8 m by 0.6 m, so its corners are 0.5 m from its origin.
pub const BODY: [[f64; 2]; 4] = [[0.4, 0.3], [-0.4, 0.3], [-0.4, -0.3], [0.4, -0.3]];

pub fn settings() -> Settings {
    let feed = |source: &str, rate| Feed {
        source: source.into(),
        topic: format!("/{source}"),
        rate,
        timeout: 0.35,
        stamps: Stamps::Header,
        stamp_offset: 0.0,
    };
    Settings {
        profile: String::new(),
        law: Law {
            braking: 2.0,
            obstacle_speed: 0.0,
            margin: 0.2,
            range_error: 0.03,
            speed_error: 0.02,
            delay: 0.22,
            timeout: 0.5,
        },
        frame: "base".into(),
        footprint: Footprint::new(Polygon::new(&BODY).unwrap()),
        core: None,
        footprint_topic: None,
        masks: Vec::new(),
        height: 1.0,
        ground: 0.0,
        ground_tolerance: 0.1,
        terrain: TerrainSettings {
            max_grade: 0.2,
            vegetation_height: 0.0,
            leaves: 0.0,
            confirm_scans: 3,
        },
        steering: Steering::Differential,
        max_speed: 2.0,
        max_turn_rate: 1.5,
        holds_curvature: true,
        side_margin: 0.05,
        object_width: 0.07,
        object_height: 0.4,
        blind_speed: 0.3,
        contact_speed: 0.0,
        memory: 20.0,
        zones: Vec::new(),
        command: CommandSettings { topic: "/cmd".into(), stamped: false, timeout: 0.5 },
        odometry: feed("odom", 20.0),
        odometry_error: 0.05,
        lidars: vec![LidarSettings {
            feed: feed("front", 10.0),
            kind: LidarKind::Scan,
            mount: Some(DAffine3::from_translation(DVec3::Z * 0.3)),
            zero_is_clear: false,
            trusted_range: f64::INFINITY,
            empty_is_ok: true,
            field_of_view: None,
            resolution: None,
        }],
        link: safety_e2e::Link::profile7(0),
    }
}

pub fn rectangle([x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> Polygon {
    Polygon::new(&[[x0, y0], [x1, y0], [x1, y1], [x0, y1]]).unwrap()
}

/// A zone that one return stops any command in.
pub fn zone(shape: Polygon) -> Zone {
    Zone {
        name: "zone".into(),
        index: 0,
        shape,
        ratio: 0.0,
        max_speed: f64::INFINITY,
        max_turn_rate: f64::INFINITY,
        min_points: 1,
        lidars: vec![true],
        when: When { speed: -9.0..=9.0, turn: -9.0..=9.0, direction: None },
        hold: 0.0,
    }
}

pub fn at(seconds: f64) -> Mono {
    Mono::from_seconds(seconds)
}

pub fn ahead(speed: f64) -> Twist {
    Twist::new(speed, 0.0, 0.0)
}

/// A number between `-most` and `most`.
pub fn between(random: &mut Rng, most: f64) -> f64 {
    most * (2.0 * random.f64() - 1.0)
}

/// What can be compared component by component.
pub trait Numbers: std::fmt::Debug {
    fn numbers(&self) -> DVec3;
}

macro_rules! numbers {
    ($($type:ty: $value:ident => $numbers:expr;)*) => {$(
        impl Numbers for $type {
            fn numbers(&self) -> DVec3 {
                let $value = *self;
                $numbers
            }
        }
    )*};
}

numbers! {
    f64: value => DVec3::splat(value);
    f32: value => DVec3::splat(value.into());
    [f64; 2]: pair => DVec2::from(pair).extend(0.0);
    DVec2: place => place.extend(0.0);
    glam::Vec2: place => place.as_dvec2().extend(0.0);
    Twist: twist => DVec3::new(twist.x, twist.y, twist.turn);
}

#[track_caller]
pub fn within(found: impl Numbers, expected: impl Numbers, error: f64) {
    assert!(found.numbers().abs_diff_eq(expected.numbers(), error), "{found:?}, not {expected:?}");
}

#[track_caller]
pub fn near(found: impl Numbers, expected: impl Numbers) {
    within(found, expected, 1e-5);
}
