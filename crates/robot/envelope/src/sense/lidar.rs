//! One lidar's topic: its messages, dated and placed, and its last few sweeps.

use fearless_simd::{Level, dispatch};
use glam::{Affine3A, DAffine2, DVec2, Vec2};
use safety_base::{Header, Mono, Now, Rejected, Watch};
use safety_wire::TransformTree;

use super::cloud::CloudReader;
use super::confirm::kind;
use super::keyframes::Keyframes;
use super::memory::Memory;
use super::returns::Kind;
use super::scan::ScanReader;
use super::sweep::{Context, Sweep};
use super::track::Track;
use crate::settings::{LidarSettings, Settings};

/// The most sensors that may share one topic.
const MOST_EYES: usize = 16;

#[derive(Debug)]
pub(crate) struct Lidar {
    pub watch: Watch,
    /// One for each frame that the topic carries.
    pub eyes: Vec<Eye>,
    /// Where a sweep is built, so that a useless one leaves those before it in place.
    spare: Sweep,
    ranges: Vec<f32>,
    scans: ScanReader,
    clouds: CloudReader,
}

/// One sensor on a topic.
#[derive(Debug, Default)]
pub(crate) struct Eye {
    frame: String,
    /// The newest first.
    pub sweeps: Vec<Sweep>,
    pub keyframes: Keyframes,
    /// When the newest arrived, and the usual time from one to the next.
    arrived: Mono,
    period: f64,
}

/// All else that the envelope knows.
pub(crate) struct Surroundings<'a> {
    pub transforms: &'a TransformTree,
    pub track: &'a Track,
    pub memory: &'a mut Memory,
}

impl Lidar {
    pub fn new(watch: Watch) -> Self {
        let (eyes, spare, ranges, scans, clouds) = Default::default();
        Self { watch, eyes, spare, ranges, scans, clouds }
    }

    /// When the oldest beam among the eyes' newest sweeps was measured.
    pub fn measured(&self) -> Option<Mono> {
        self.eyes.iter().map(|eye| eye.sweeps[0].measured).min()
    }

    /// The time by which confirming a lone return may delay it, and the age that the oldest beam
    /// will have when the next sweep is due.
    pub fn delays(&self, settings: &Settings) -> (f64, f64) {
        let period = self.eyes.iter().map(|eye| eye.period).fold(0.0, f64::max);
        let ages = self.eyes.iter().map(|eye| eye.arrived - eye.sweeps[0].measured + eye.period);
        (settings.terrain.confirming(period), ages.fold(0.0, f64::max))
    }

    /// `index` is this lidar's place in the settings.
    pub fn receive(
        &mut self,
        settings: &Settings,
        index: usize,
        around: Surroundings<'_>,
        bytes: &[u8],
        now: Now,
    ) -> Result<(), Rejected> {
        let lidar = &settings.lidars[index];
        let mut ranges = std::mem::take(&mut self.ranges);
        let outcome =
            lidar.kind.decode(bytes, &mut ranges).map_err(Rejected::from).and_then(|message| {
                let header = message.header();
                let mut mount = self.mount(settings, lidar, around.transforms, header, now.mono)?;
                mount.translation.z -= settings.ground as f32;
                let (track, dated) = (around.track, self.watch.date(header, now)?);
                let context = Context { settings, lidar, track, mount, dated, arrived: now.mono };
                let (sweep, scans, clouds) = (&mut self.spare, &mut self.scans, &mut self.clouds);
                let returns = dispatch!(Level::new(), _ => {
                    let returns = match &message {
                        safety_wire::Sweep::Scan(scan) => scans.read(&context, scan, sweep),
                        safety_wire::Sweep::Cloud(cloud) => clouds.read(&context, cloud, sweep),
                    };
                    sweep.returns.index(sweep.view.pose, sweep.view.layout.origin);
                    returns
                });
                // A covered scanner reports a clear road, and the lidar monitor names that. Here the
                // older sweep stays, and its age costs speed.
                if returns > 0 || lidar.empty_is_ok {
                    self.adopt(settings, index, header.frame, around.memory, now.mono);
                }
                Ok(header)
            });
        let outcome = self.watch.record(outcome, now.mono);
        self.ranges = ranges;
        outcome
    }

    fn mount(
        &self,
        settings: &Settings,
        lidar: &LidarSettings,
        transforms: &TransformTree,
        Header { frame, .. }: Header<'_>,
        now: Mono,
    ) -> Result<Affine3A, Rejected> {
        let robot = &settings.frame;
        let others = self.eyes.iter().filter(|eye| eye.frame != frame && !eye.is_gone(lidar, now));
        let most = if lidar.mount.is_some() { 1 } else { MOST_EYES };
        if others.count() >= most {
            return Err(Rejected(format!(
                "its frame {frame:?} is one too many: a topic may carry {MOST_EYES}, or one with `mount`"
            )));
        }
        let mount = lidar.mount.or_else(|| transforms.lookup(robot, frame, now));
        mount.map(|mount| mount.as_affine3a()).ok_or_else(|| {
            Rejected(format!(
                "no transform from {frame:?} to {robot:?}; publish one or set `mount`"
            ))
        })
    }

    /// Makes the spare sweep its frame's newest.
    fn adopt(
        &mut self,
        settings: &Settings,
        index: usize,
        frame: &str,
        memory: &mut Memory,
        now: Mono,
    ) {
        let lidar = &settings.lidars[index];
        // What an eye that has fallen silent saw is remembered, and what it cleared is unknown.
        for gone in self.eyes.extract_if(.., |eye| eye.frame != frame && eye.is_gone(lidar, now)) {
            memory.take(settings, &gone.sweeps, index);
        }
        let known = self.eyes.iter().position(|eye| eye.frame == frame).unwrap_or_else(|| {
            self.eyes.push(Eye { frame: frame.into(), ..Eye::default() });
            self.eyes.len() - 1
        });
        let period = self.eyes.len() as f64 / lidar.feed.rate;
        let (eye, sweep) = (&mut self.eyes[known], &mut self.spare);
        (eye.arrived, eye.period) = (now, period);

        if settings.terrain.leaves > 0.0 {
            sweep.returns.note_levels();
        }
        sweep.round = eye.sweeps.first().map_or(0, |last| last.round.wrapping_add(1));
        memory.update(settings, sweep, &eye.sweeps, index);
        eye.keyframes.offer(settings, sweep);
        eye.sweeps.insert(0, std::mem::take(sweep));
        if eye.sweeps.len() > settings.terrain.confirm_scans {
            *sweep = eye.sweeps.pop().unwrap_or_default();
        }
    }
}

impl Eye {
    /// Visits each obstacle of the newest sweep that lies between two corners: its place and its
    /// kind. `to_robot` leads from the robot's frame at the sweep to that of the corners.
    #[inline]
    pub fn for_each_obstacle(
        &self,
        settings: &Settings,
        to_robot: DAffine2,
        [low, high]: [DVec2; 2],
        mut visit: impl FnMut(DVec2, Kind),
    ) {
        let (returns, quickly) = (&self.sweeps[0].returns, to_robot.as_affine2());
        let [low, high] = [low.as_vec2(), high.as_vec2()];
        let blocks =
            returns.xs.chunks(32).zip(returns.ys.chunks(32)).zip(returns.owners.chunks(32));
        for ((xs, ys), owners) in blocks {
            let within = |(&x, &y): (&f32, &f32)| {
                let at =
                    quickly.matrix2.x_axis * x + quickly.matrix2.y_axis * y + quickly.translation;
                (at.x >= low.x) & (at.x <= high.x) & (at.y >= low.y) & (at.y <= high.y)
            };
            // Most blocks have none, and a test without branches vectorises.
            if xs.iter().zip(ys).fold(false, |any, point| any | within(point)) {
                for ((&x, &y), &owner) in
                    xs.iter().zip(ys).zip(owners).filter(|&(point, _)| within(point))
                {
                    let kind = kind(settings, &self.sweeps, &returns.spots[owner as usize]);
                    if kind != Kind::Lone {
                        visit(to_robot.transform_point2(Vec2::new(x, y).as_dvec2()), kind);
                    }
                }
            }
        }
    }

    fn is_gone(&self, lidar: &LidarSettings, now: Mono) -> bool {
        now - self.arrived > lidar.feed.timeout.max(2.5 * self.period)
    }
}
