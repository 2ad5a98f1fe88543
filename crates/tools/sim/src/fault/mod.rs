//! Faults, for scenarios and for bags: what can go wrong, and what it does to a sensor's messages.

mod picture;
mod spec;
mod sweep;
mod tamper;

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use safety_suite::config::{LidarKind, suggest};
use safety_suite::{Config, absolute};
use serde::Deserialize;

pub use self::picture::Format;
pub use self::spec::{Injection, seconds};
pub use self::tamper::Tamperer;
use crate::scenario::{ODOMETRY, never};

/// Something that goes wrong for a while.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    /// A sensor's name, `odometry`, `command`, `estop`, `base`, or one of the suite's nodes.
    pub source: String,
    /// What happens to it.
    pub kind: FaultKind,
    /// When it starts.
    pub from: f64,
    /// When it ends.
    #[serde(default = "never")]
    pub until: f64,
    /// How bad it is, in the unit that its kind has.
    pub amount: Option<f64>,
    /// The direction of a sector or an obstacle in the robot's frame; ahead by default.
    pub bearing: Option<f64>,
    /// The forward speed that a push gives.
    pub speed: Option<f64>,
}

/// What happens to a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum FaultKind {
    /// It sends nothing.
    Dead,
    /// Its messages come late, under their true stamps.
    Delayed,
    /// A sensor repeats its last data under fresh stamps. A node does not run.
    Frozen,
    /// Some of its messages' bytes are random.
    Corrupt,
    /// A camera is out of focus.
    Blurred,
    /// A camera's gain is wrong.
    Misexposed,
    /// A camera shows a dim blur, and a lidar has no return.
    Covered,
    /// A camera shows only glare, and a lidar's every beam fails.
    Blind,
    /// A lidar's beams fail in one sector.
    BlindSector,
    /// A lidar sees a post that keeps its place beside the robot.
    Obstacle,
    /// The odometry's pose is displaced.
    Jump,
    /// The emergency stop is held down.
    Pressed,
    /// Someone asks once for the latch to be reset.
    Reset,
    /// The base is set rolling.
    Pushed,
}

/// Each kind, in its order, with its name as a deed and as a state. Either names it.
const NAMES: [(FaultKind, &str, &str); 14] = [
    (FaultKind::Dead, "drop", "dead"),
    (FaultKind::Delayed, "delay", "delayed"),
    (FaultKind::Frozen, "freeze", "frozen"),
    (FaultKind::Corrupt, "corrupt", "corrupt"),
    (FaultKind::Blurred, "blur", "blurred"),
    (FaultKind::Misexposed, "exposure", "misexposed"),
    (FaultKind::Covered, "cover", "covered"),
    (FaultKind::Blind, "blind", "blind"),
    (FaultKind::BlindSector, "blind-sector", "part-blind"),
    (FaultKind::Obstacle, "obstacle", "obstructed"),
    (FaultKind::Jump, "odometry-jump", "displaced"),
    (FaultKind::Pressed, "press", "pressed"),
    (FaultKind::Reset, "reset", "reset"),
    (FaultKind::Pushed, "push", "pushed"),
];

impl FaultKind {
    /// Such as `drop`.
    pub fn deed(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// Such as `dead`.
    pub fn state(self) -> &'static str {
        NAMES[self as usize].2
    }

    /// The range of its amount, if it has one.
    fn amounts(self) -> Option<RangeInclusive<f64>> {
        match self {
            // Delayed messages wait in memory.
            Self::Delayed => Some(0.0..=5.0),
            Self::Corrupt => Some(0.0..=1.0),
            Self::Blurred => Some(0.5..=200.0),
            Self::Misexposed => Some(0.0..=255.0),
            Self::BlindSector => Some(0.0..=TAU + 0.01),
            Self::Obstacle => Some(0.0..=100.0),
            Self::Jump => Some(-1e6..=1e6),
            _ => None,
        }
    }
}

impl TryFrom<String> for FaultKind {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let name = text.to_lowercase().replace(['_', ' '], "-");
        let found = NAMES.iter().find(|(_, deed, state)| [deed, state].contains(&&&*name));
        let known = NAMES.iter().flat_map(|&(_, deed, state)| [deed, state]);
        found
            .map(|&(kind, ..)| kind)
            .ok_or_else(|| format!("unknown fault; {}", suggest(&name, known)))
    }
}

impl Fault {
    /// Whether it lasts at a time.
    pub fn is_on(&self, time: f64) -> bool {
        (self.from..self.until).contains(&time)
    }

    /// The key whose value does not suit its kind, and why.
    pub(crate) fn misfit(&self) -> Option<(&'static str, String)> {
        let name = self.kind.deed();
        let is_aimed = matches!(self.kind, FaultKind::BlindSector | FaultKind::Obstacle);
        match (self.amount, self.kind.amounts(), self.bearing) {
            (Some(_), None, _) => Some(("amount", format!("{name} takes none"))),
            (Some(amount), Some(range), _) if !range.contains(&amount) => {
                let (least, most) = range.into_inner();
                Some(("amount", format!("{amount} is not between {least} and {most:.1}")))
            }
            (.., Some(_)) if !is_aimed => Some(("bearing", format!("{name} takes none"))),
            (.., Some(bearing)) if !(-TAU..=TAU).contains(&bearing) => {
                Some(("bearing", format!("{bearing} is no direction in radians")))
            }
            _ => None,
        }
    }
}

/// One topic of a configured sensor.
#[derive(Clone, Debug)]
pub struct Channel {
    /// The sensor's name.
    pub source: String,
    /// The absolute topic.
    pub topic: String,
    /// What sends it.
    pub device: Device,
}

/// A kind of sensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// It measures distances.
    Lidar(LidarKind),
    /// One eye.
    Camera(Format),
    /// It measures the robot's motion.
    Odometry,
}

impl Channel {
    /// Those of all sensors.
    pub fn all(config: &Config) -> Vec<Self> {
        let channel = |source: &str, topic: &String, device| Self {
            source: source.into(),
            topic: absolute(topic),
            device,
        };
        let lidars = config.lidars.iter();
        let lidars = lidars.map(|(name, it)| channel(name, &it.topic, Device::Lidar(it.kind)));
        let eyes = config.cameras.iter().flat_map(|(name, camera)| {
            let topics = [&camera.left].into_iter().chain(&camera.right);
            topics.map(move |topic| channel(name, topic, Device::Camera(Format::of(camera))))
        });
        let odometry =
            config.odometry.iter().map(|it| channel(ODOMETRY, &it.topic, Device::Odometry));
        lidars.chain(eyes).chain(odometry).collect()
    }
}

impl Device {
    /// What can be done to its messages.
    pub fn faults(self) -> &'static [FaultKind] {
        use FaultKind::*;
        match self {
            Self::Lidar(_) => {
                &[Dead, Delayed, Frozen, Corrupt, Covered, Blind, BlindSector, Obstacle]
            }
            Self::Camera(_) => {
                &[Dead, Delayed, Frozen, Corrupt, Covered, Blind, Blurred, Misexposed]
            }
            Self::Odometry => &[Dead, Delayed, Frozen, Corrupt, Jump],
        }
    }
}
