//! A robot's senses, shown whatever a test needs.

use std::f32::consts::{PI, TAU};

use safety_wire::{Cloud, Message};

use super::messages::{header, now, odometry, scan};
use super::*;
use crate::scene::Scene;
use crate::senses::Senses;

pub struct World {
    pub settings: Settings,
    pub senses: Senses,
    pub seconds: f64,
}

impl World {
    /// With a scanner, and a second lidar for `show` that sees each point at once.
    pub fn new(change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = settings();
        (settings.terrain.confirm_scans, settings.terrain.max_grade) = (1, 0.0);
        let mut top = LidarSettings { kind: LidarKind::Cloud, ..settings.lidars[0].clone() };
        top.feed.source = "top".into();
        settings.lidars.push(top);
        change(&mut settings);
        settings.set_footprint(settings.footprint.outline.clone());
        Self { senses: Senses::new(&settings, at(0.0)), settings, seconds: 10.0 }
    }

    /// A tenth of a second later, the second lidar sees just these places, from where it is mounted.
    pub fn show(&mut self, places: &[[f64; 2]]) -> &mut Self {
        self.seconds += 0.1;
        let points: Vec<_> = places.iter().map(|&[x, y]| [x as f32, y as f32, 0.0]).collect();
        let bytes = Cloud::new(header("top", self.seconds), &points).to_bytes();
        self.senses.receive_sweep(&self.settings, 1, &bytes, now(self.seconds + 0.1)).unwrap();
        self
    }

    /// A tenth of a second later, the scanner hits nothing, and is blind in some directions.
    pub fn look(&mut self, is_blind: impl Fn(f32) -> bool) -> &mut Self {
        self.seconds += 0.1;
        let range =
            |beam| if is_blind(beam as f32 / 720.0 * TAU - PI) { 0.0 } else { f32::INFINITY };
        let bytes =
            scan(header("front", self.seconds), &Vec::from_iter((0..720).map(range))).to_bytes();
        self.senses.receive_sweep(&self.settings, 0, &bytes, now(self.seconds)).unwrap();
        self
    }

    /// The odometry reads this now.
    pub fn drive(&mut self, twist: Twist) -> &mut Self {
        let bytes = odometry(self.seconds, 0.0, twist);
        self.senses.receive_odometry(&self.settings, &bytes, now(self.seconds)).unwrap();
        self
    }

    pub fn scene(&self) -> Scene<'_> {
        self.senses.scene(&self.settings, at(self.seconds))
    }
}
