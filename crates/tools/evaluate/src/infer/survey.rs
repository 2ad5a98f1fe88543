//! One pass over a bag that gathers, for each topic that the suite could use, what it is like.

use glam::{Vec2, Vec3};
use safety_bag::{Bag, Recorded, Topic};
use safety_base::{Rejected, Stamp, Twist};
use safety_suite::absolute;
use safety_wire::{
    Beam, Cloud, Command, CompressedImage, Header, Image, Message, Odometry, Range, Scan,
    Transforms,
};

use super::body::Body;
use super::cameras::Pictures;
use super::timing::{Sample, Timing};
use crate::TopicCount;
use crate::clock::Clock;
use crate::frames::Frames;
use crate::topics::is_static_transforms;

/// A scene is near when this share of the beams ends within this share of the scanner's range.
const NEAR_BEAMS: f32 = 0.02;
const NEAR_RANGE: f32 = 0.7;

/// What a topic carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Scan,
    Cloud,
    Livox,
    Range,
    Image,
    /// An `Image` of distances.
    Depth,
    Odometry,
    Command {
        stamped: bool,
    },
    Transforms,
}

/// The types that can play a part.
pub(super) const KINDS: &[(&str, Kind)] = &[
    (Scan::TYPE, Kind::Scan),
    (Cloud::TYPE, Kind::Cloud),
    (Cloud::LIVOX, Kind::Livox),
    (Range::TYPE, Kind::Range),
    (Image::TYPE, Kind::Image),
    (CompressedImage::TYPE, Kind::Image),
    (Odometry::TYPE, Kind::Odometry),
    (Command::type_name(false), Kind::Command { stamped: false }),
    (Command::type_name(true), Kind::Command { stamped: true }),
    (Transforms::TYPE, Kind::Transforms),
];

/// What a bag holds.
#[derive(Debug)]
pub(super) struct Survey {
    pub streams: Vec<Stream>,
    pub frames: Frames,
}

/// What one topic is like. Only the fields of its kind are filled.
#[derive(Debug)]
pub(super) struct Stream {
    pub name: String,
    pub kind: Kind,
    /// Of the messages that could be read.
    pub timing: Timing,
    /// Why the first of the others could not.
    pub unreadable: Option<String>,
    pub frame: String,
    /// Whether the header's frame differs between messages.
    pub changes_frame: bool,
    pub child_frame: String,
    pub beams: Beams,
    pub body: Body,
    pub speeds: Speeds,
    pub pictures: Pictures,
}

/// What a scanner's beams said, over all sweeps.
#[derive(Debug, Default)]
pub(super) struct Beams {
    pub all: u64,
    pub invalid: u64,
    pub infinite: u64,
    pub empty_sweeps: u64,
    /// Whether a sweep with no return ever came next to one of a near scene. That is what a cover
    /// does; in an open field, things leave the view a few beams at a time or far away.
    pub empties_at_once: bool,
    /// Whether the newest sweep had no return, and whether it was of a near scene.
    newest: (bool, bool),
    pub field_of_view: f64,
    pub resolution: f64,
}

#[derive(Debug, Default)]
pub(super) struct Speeds {
    pub linear: Sample,
    pub sideways: Sample,
    pub turning: Sample,
    /// Metres driven so far.
    driven: f64,
}

impl Survey {
    /// Counts in `counts` the messages that cannot be read. Stamps are held against `clock`, or
    /// else against the log times.
    pub fn of(
        bag: &Bag,
        mut clock: Option<Clock>,
        counts: &mut [TopicCount],
        progress: &dyn Fn(f64),
    ) -> Self {
        let mut streams: Vec<_> = bag.topics().iter().map(Stream::new).collect();
        let mut frames = Frames::default();
        let mut messages = bag
            .messages(|topic| streams[topic].is_some() || clock.is_some_and(|c| c.topic == topic));
        let mut driven: f64 = 0.0;
        while let Some(message) = messages.next_message() {
            let Some(stream) = &mut streams[message.topic] else {
                clock.iter_mut().for_each(|clock| clock.set(message.bytes));
                continue;
            };
            let now = clock.map_or(message.time, |clock| clock.now);
            if stream.kind == Kind::Transforms {
                frames.add(message.bytes, is_static_transforms(&stream.name));
            } else if let Err(reason) = stream.add(message, now, driven) {
                stream.unreadable.get_or_insert_with(|| reason.to_string());
                counts[message.topic].reject(reason);
            }
            driven = driven.max(stream.speeds.driven);
            progress(messages.progress());
        }
        Self { streams: streams.into_iter().flatten().collect(), frames }
    }
}

impl Stream {
    fn new(topic: &Topic) -> Option<Self> {
        let (_, kind) = KINDS.iter().copied().find(|(name, _)| *name == topic.type_name)?;
        (topic.messages > 0).then(|| Self {
            name: absolute(&topic.name),
            kind,
            timing: Timing::default(),
            unreadable: None,
            frame: String::new(),
            changes_frame: false,
            child_frame: String::new(),
            beams: Beams::default(),
            body: Body::default(),
            speeds: Speeds::default(),
            pictures: Pictures::new(topic.type_name == CompressedImage::TYPE),
        })
    }

    fn add(
        &mut self,
        Recorded { time, bytes, .. }: Recorded,
        now: Stamp,
        driven: f64,
    ) -> Result<(), Rejected> {
        let header = match self.kind {
            Kind::Scan => self.add_scan(&Scan::decode(bytes)?, driven),
            Kind::Range => {
                let range = Range::decode(bytes)?;
                // An echo has no bearing, so it cannot show where a part of the robot is.
                self.add_scan(&range.to_scan(&mut Vec::new()), 0.0);
                range.header
            }
            Kind::Cloud | Kind::Livox => {
                let decode =
                    if self.kind == Kind::Livox { Cloud::from_livox } else { Cloud::decode };
                let cloud = decode(bytes)?;
                if self.body.start_sweep(driven) {
                    cloud.for_each_return(|point| self.body.add(point));
                }
                cloud.header
            }
            Kind::Image => {
                let Some(header) = self.pictures.add(bytes)? else {
                    self.kind = Kind::Depth;
                    return Ok(());
                };
                header
            }
            Kind::Odometry => {
                let Odometry { header, child_frame, twist, .. } = Odometry::decode(bytes)?;
                child_frame.clone_into(&mut self.child_frame);
                self.speeds.add(twist);
                // A reading says little about the time beyond the next second.
                self.speeds.driven += twist.speed() * self.timing.since_newest(time).min(1.0);
                header
            }
            Kind::Command { stamped } => {
                let Command { header, twist } = Command::decode(bytes, stamped)?;
                self.speeds.add(twist);
                header.unwrap_or_default()
            }
            Kind::Transforms | Kind::Depth => return Ok(()),
        };
        if self.timing.count == 0 {
            header.frame.clone_into(&mut self.frame);
        }
        self.changes_frame |= self.frame != header.frame;
        self.timing.add(time, now, header.stamp);
        Ok(())
    }

    fn add_scan<'m>(&mut self, scan: &Scan<'m>, driven: f64) -> Header<'m> {
        let (beams, sampled) = (&mut self.beams, self.body.start_sweep(driven));
        let (mut returns, mut near) = (0, 0);
        for (index, beam) in scan.beams().enumerate() {
            beams.all += 1;
            beams.invalid += u64::from(beam == Beam::Invalid);
            beams.infinite += u64::from(beam == Beam::NoReturn);
            let range = match beam {
                Beam::Return(range) => range,
                Beam::TooNear => scan.range_min,
                Beam::NoReturn | Beam::Invalid => continue,
            };
            returns += 1;
            near += usize::from(range < NEAR_RANGE * scan.range_max);
            if sampled {
                let angle = scan.angle_min + scan.angle_increment * index as f32;
                self.body.add(Vec3::from((Vec2::from_angle(angle) * range, 0.0)));
            }
        }
        let (empty, scene) = (returns == 0, near as f32 > NEAR_BEAMS * scan.beams().len() as f32);
        let (was_empty, was_scene) = std::mem::replace(&mut beams.newest, (empty, scene));
        beams.empties_at_once |= (empty && was_scene) || (was_empty && scene);
        beams.empty_sweeps += u64::from(empty);
        if scan.beams().len() > 1 {
            beams.resolution = scan.angle_increment.abs().into();
            beams.field_of_view = beams.resolution * (scan.beams().len() - 1) as f64;
        }
        scan.header
    }
}

impl Speeds {
    fn add(&mut self, twist: Twist) {
        self.linear.push(twist.speed());
        self.sideways.push(twist.y.abs());
        self.turning.push(twist.turn.abs());
    }
}
