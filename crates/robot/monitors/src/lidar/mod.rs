//! Whether each lidar arrives, on time and well formed, and whether it sees what is there.

mod blockage;
mod census;
mod collapse;
mod eye;
mod frozen;
mod motion;
mod mount;
mod rays;
mod tilt;

use glam::DAffine3;
use safety_base::{Checks, Feed, Level, Mono, Now, Rejected, Watch};
use safety_wire::{LidarKind, Reading, TransformTree};

use self::eye::{Context, Eye, Finding};
use self::motion::Motion;
use crate::{Robot, Sensor};

/// The most sensors on one topic that are judged.
const MOST_EYES: usize = 16;

/// How to read one lidar.
#[derive(Clone, Debug)]
pub struct LidarSettings {
    /// Its topic and timing.
    pub feed: Feed,
    /// Its message type.
    pub kind: LidarKind,
    /// From its frame to the robot's; without one, the transform topics give it.
    pub mount: Option<DAffine3>,
    /// Whether a value outside its range means that nothing is there.
    pub zero_is_clear: bool,
    /// Whether a sweep with few returns or none is believed.
    pub empty_is_ok: bool,
}

/// Every lidar's checks. Its topics are the lidars', `/tf_static`, the odometry and `/tf`, of which
/// the last one or two may be missing.
#[derive(Debug)]
pub struct Lidars {
    lidars: Vec<Lidar>,
    robot: Robot,
    transforms: TransformTree,
    motion: Motion,
    ranges: Vec<f32>,
}

#[derive(Debug)]
struct Lidar {
    settings: LidarSettings,
    watch: Watch,
    /// One for each frame that the topic carries.
    eyes: Vec<Eye>,
}

impl Lidars {
    /// The names of each one's checks, besides those of its watch.
    pub const CHECKS: [&str; 6] = ["blind", "returns", "collapse", "blocked", "frozen", "mount"];

    /// Before their first messages.
    pub fn new(lidars: Vec<LidarSettings>, robot: Robot, now: Mono) -> Self {
        let lidar = |settings: LidarSettings| Lidar {
            watch: Watch::new(settings.feed.clone(), now),
            settings,
            eyes: Vec::new(),
        };
        let (transforms, motion, ranges) = Default::default();
        Self { lidars: lidars.into_iter().map(lidar).collect(), robot, transforms, motion, ranges }
    }

    fn receive_sweep(&mut self, index: usize, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        let Lidar { settings, watch, eyes } = &mut self.lidars[index];
        let sweep = settings.kind.decode(bytes, &mut self.ranges).map_err(Rejected::from);
        watch.accept(sweep.clone().map(|sweep| sweep.header()), now)?;
        let (sweep, now) = (sweep?, now.mono);
        let frame = sweep.header().frame;
        let patience = settings.feed.timeout * eyes.len() as f64;
        eyes.retain(|eye| eye.frame == frame || now - eye.heard <= patience);
        if eyes.len() < MOST_EYES && eyes.iter().all(|eye| eye.frame != frame) {
            eyes.push(Eye::new(frame, now));
        }
        if let Some(eye) = eyes.iter_mut().find(|eye| eye.frame == frame) {
            let transform = self.transforms.lookup(&self.robot.frame, frame, now);
            let (robot, motion) = (&self.robot, &self.motion);
            eye.add(&Context { robot, settings, motion, transform, now }, &sweep);
        }
        Ok(())
    }
}

impl Sensor for Lidars {
    fn receive(&mut self, topic: usize, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        match topic.checked_sub(self.lidars.len()) {
            None => self.receive_sweep(topic, bytes, now)?,
            Some(1) => {
                let reading = Reading::decode(bytes, &self.robot.frame, &self.transforms, now.mono);
                self.motion.add(&self.robot, reading?.twist, now.mono);
            }
            Some(shared) => self.transforms.insert(bytes, shared == 0, now.mono)?,
        }
        Ok(())
    }

    fn watch(&mut self, topic: usize) -> Option<&mut Watch> {
        self.lidars.get_mut(topic).map(|lidar| &mut lidar.watch)
    }

    fn report(&self, now: Mono, checks: &mut Checks) {
        for lidar in &self.lidars {
            lidar.watch.report("", now, checks);
            for (index, name) in Self::CHECKS.into_iter().enumerate() {
                lidar.report(index, name, checks);
            }
        }
    }
}

impl Lidar {
    /// Appends one check, for the frame that does worst in it.
    fn report(&self, index: usize, name: &str, checks: &mut Checks) {
        let Feed { source, topic, .. } = &self.settings.feed;
        let level = |eye: &&Eye| eye.findings[index].level;
        let Some(worst) = self.eyes.iter().max_by_key(level) else {
            checks.push(source, name, Level::Unchecked, 0.0, 0.0).because(self.watch.explanation());
            return;
        };
        let Finding { level: mut reported, value, limit, cause } = worst.findings[index];
        // The envelope takes no free space from a sensor that sees nothing, so the others may go on.
        if cause.is_blindness() && self.eyes.iter().any(|eye| level(&eye) == Level::Ok) {
            reported = reported.min(Level::Warn);
        }
        let check = checks.push(source, name, reported, value, limit);
        if self.eyes.len() > 1 && reported != Level::Ok {
            check.of_part(&worst.frame);
        }
        cause.explain(source, topic, check);
    }
}
