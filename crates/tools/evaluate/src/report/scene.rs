//! What the suite saw at a stop: the cameras' frames, and the ground from above.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::{DVec2, DVec3, Vec3};
use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use safety_base::{Level, Stamp, Twist};
use safety_sim::fault::{Channel, Device};
use safety_suite::config::LidarKind;
use safety_suite::{Config, Published, round};
use safety_vision::{Gray, Shrinker};
use safety_wire::{Admission, Beam, Markers, SuiteState, Sweep};
use serde::Serialize;

use super::series::short;
use crate::mounts::Mounts;

/// The bytes of all frames and returns in one page. Later stops are drawn without them.
const BUDGET: usize = 24 << 20;
const FRAME_SIZE: usize = 320;
const FRAME_QUALITY: u8 = 65;
/// The view is divided into this many cells from its centre to its edge, with one return in each.
const CELLS: f64 = 100.0;
const MOST_RETURNS: usize = 2500;
/// Returns lower than this many metres are drawn as ground.
const LOW: f64 = 0.15;
/// Seconds for which the last stopping distance still says something.
const RECENT: f64 = 0.5;

/// The newest message of each sensor.
#[derive(Default)]
pub(super) struct Stage {
    sensors: Vec<(Channel, Option<Stamp>, Vec<u8>)>,
    mounts: Mounts,
    footprint: Vec<[f64; 2]>,
    /// The heights between which a return can touch the robot.
    body: [f64; 2],
    markers: Vec<u8>,
    zone: Option<(Stamp, Zone)>,
    speeds: [f64; 3],
    failing: Vec<String>,
    spent: usize,
}

#[derive(Serialize)]
pub(super) struct Scene {
    time: f64,
    /// Commanded, allowed and measured.
    speeds: [f64; 3],
    /// The checks that are not ok.
    failing: Vec<String>,
    footprint: Vec<[f64; 2]>,
    /// The envelope's own drawings, by name.
    drawings: BTreeMap<String, Vec<[f64; 2]>>,
    zone: Option<Zone>,
    /// Metres from the robot to the edge of the view.
    reach: f64,
    /// The x and y of each in centimetres: those at the body's height, and the others.
    returns: [Vec<i16>; 2],
    frames: Vec<Frame>,
    /// Whether frames and returns were left out for want of room.
    bare: bool,
}

/// The ground that a command needs.
#[derive(Clone, Copy, Serialize)]
struct Zone {
    command: [f64; 3],
    /// The travel of the footprint's fastest point.
    metres: f64,
}

#[derive(Serialize)]
struct Frame {
    topic: String,
    age: Option<f64>,
    /// In Base64, unless none has come or it cannot be read.
    jpeg: Option<String>,
}

impl Stage {
    pub fn configure(&mut self, config: &Config) {
        let (robot, channels) = (&config.robot, Channel::all(config).into_iter());
        *self = Self {
            sensors: channels.map(|channel| (channel, None, Vec::new())).collect(),
            mounts: Mounts::new(config),
            footprint: robot.footprint.clone(),
            body: [robot.ground + LOW, robot.height],
            spent: self.spent,
            ..Self::default()
        };
    }

    pub fn observe(&mut self, Published { time, topic, type_name, bytes }: Published<'_>) {
        self.mounts.observe(topic, bytes, time);
        if type_name == Markers::TYPE {
            bytes.clone_into(&mut self.markers);
        } else if let Some((_, at, kept)) = self.sensors.iter_mut().find(|it| it.0.topic == topic) {
            *at = Some(time);
            bytes.clone_into(kept);
        }
    }

    pub fn note(&mut self, time: Stamp, state: &SuiteState, command: Twist, speeds: [f64; 3]) {
        // A zone's check of this name counts returns; a lidar's limit is the distance needed.
        let is_lidar = |source: &str| self.sensors.iter().any(|it| it.0.source == source);
        let mut checks = state.checks.iter();
        if let Some(gate) = checks.find(|it| it.name == Admission::CHECK && is_lidar(&it.source)) {
            let command = [command.x, command.y, command.turn].map(short);
            self.zone = Some((time, Zone { command, metres: short(gate.limit) }));
        }
        self.speeds = speeds;
        self.failing.clear();
        let failing =
            state.checks.iter().filter(|it| state.kind.is_some() && it.level != Level::Ok);
        self.failing.extend(failing.map(|check| format!("{}: {check}", check.level.name())));
    }

    /// The scene now, which is `seconds` into the run.
    pub fn capture(&mut self, now: Stamp, seconds: f64) -> Scene {
        let drawings = Markers::drawings(&self.markers).unwrap_or_default().into_iter();
        let drawings =
            drawings.filter(|(name, _)| *name != "stopping_zone").map(|(name, points)| {
                (name.to_owned(), points.iter().map(|point| point.to_array().map(round)).collect())
            });
        let drawings: BTreeMap<String, Vec<_>> = drawings.collect();
        let zone = self.zone.filter(|&(time, _)| now - time <= RECENT).map(|(_, zone)| zone);
        let farthest =
            |points: &[[f64; 2]]| points.iter().map(|[x, y]| x.hypot(*y)).fold(0.0, f64::max);
        let way = farthest(&self.footprint) + zone.map_or(0.0, |zone| zone.metres);
        let reach = drawings.values().map(|points| farthest(points)).fold(way, f64::max);
        let mut scene = Scene {
            time: seconds,
            speeds: self.speeds,
            failing: self.failing.clone(),
            footprint: self.footprint.clone(),
            drawings,
            zone,
            reach: round((1.25 * reach).clamp(1.0, 300.0)),
            returns: Default::default(),
            frames: Vec::new(),
            bare: self.spent > BUDGET,
        };
        if !scene.bare {
            scene.returns = self.returns(scene.reach);
            for (Channel { topic, device, .. }, time, bytes) in &self.sensors {
                let Device::Camera(format) = device else { continue };
                let jpeg = format.luma(bytes).and_then(|(_, gray)| thumbnail(&gray));
                let age = time.map(|time| round(now - time));
                scene.frames.push(Frame { topic: topic.clone(), age, jpeg });
            }
            let frames = scene.frames.iter().filter_map(|frame| frame.jpeg.as_ref());
            self.spent += frames.map(String::len).sum::<usize>();
            self.spent +=
                scene.returns.iter().map(|numbers| "-100,".len() * numbers.len()).sum::<usize>();
        }
        scene
    }

    fn returns(&self, reach: f64) -> [Vec<i16>; 2] {
        let mut cells = [BTreeSet::new(), BTreeSet::new()];
        for (Channel { source, device, .. }, time, bytes) in &self.sensors {
            let (Device::Lidar(kind), Some(time)) = (device, time) else { continue };
            let Some(mount) = self.mounts.of(source, bytes, *time) else { continue };
            each_return(*kind, bytes, |point| {
                let DVec3 { x, y, z } = mount.transform_point3(point.into());
                let is_aside = kind.is_cloud() && !(self.body[0]..self.body[1]).contains(&z);
                if x.abs().max(y.abs()) < reach {
                    let cell = (DVec2::new(x, y) * CELLS / reach).round();
                    cells[usize::from(is_aside)].insert([cell.x as i16, cell.y as i16]);
                }
            });
        }
        cells.map(|cells| {
            let kept = cells.iter().step_by(cells.len().div_ceil(MOST_RETURNS).max(1)).flatten();
            kept.map(|&cell| (f64::from(cell) * reach / CELLS * 100.0).round() as i16).collect()
        })
    }
}

fn each_return(kind: LidarKind, bytes: &[u8], mut visit: impl FnMut(Vec3)) {
    match kind.decode(bytes, &mut Vec::new()) {
        Ok(Sweep::Cloud(cloud)) => cloud.for_each_return(visit),
        Ok(Sweep::Scan(scan)) => {
            for (index, beam) in scan.beams().enumerate() {
                let Beam::Return(range) = beam else { continue };
                let (sin, cos) = (scan.angle_min + scan.angle_increment * index as f32).sin_cos();
                visit(Vec3::new(cos, sin, 0.0) * range);
            }
        }
        Err(_) => {}
    }
}

/// A small JPEG of what the rules see, in Base64.
fn thumbnail(gray: &Gray) -> Option<String> {
    let mut small = Gray::default();
    Shrinker::default().shrink(gray, FRAME_SIZE, &mut small);
    let ((width, height), mut jpeg) = (small.size(), Vec::new());
    JpegEncoder::new_with_quality(&mut jpeg, FRAME_QUALITY)
        .encode(small.pixels(), width as u32, height as u32, ExtendedColorType::L8)
        .ok()?;
    Some(BASE64_STANDARD.encode(jpeg))
}
