//! Reads a bag's commands, speeds and distances ahead, on the recorder's clock.

use glam::Vec3;
use safety_bag::Bag;
use safety_base::Stamp;
use safety_suite::absolute;
use safety_wire::{Columns, Command, LidarKind, Message, Odometry};

use super::lag::range_ahead;
use super::series::Point;
use crate::infer::cast::Lidar;
use crate::infer::survey::{Kind, Stream};
use crate::infer::timing::Clock;

/// Times are seconds from the bag's first message.
pub(super) struct Traces {
    pub commands: Vec<Point>,
    pub speeds: Vec<Point>,
    /// For each lidar.
    pub ranges: Vec<Vec<Point>>,
    pub damage: Vec<String>,
}

impl Traces {
    pub fn read(bag: &Bag, command: &Stream, odometry: &Stream, lidars: &[Lidar]) -> Self {
        let streams = [command, odometry].into_iter().chain(lidars.iter().map(|l| l.stream));
        let streams: Vec<_> = streams.map(|s| (s, s.timing.clock() == Clock::Shared)).collect();
        let part = |name: &str| streams.iter().position(|(s, _)| s.name == absolute(name));
        let parts: Vec<_> = bag.topics().iter().map(|topic| part(&topic.name)).collect();
        let (origin, _) = bag.span().unwrap_or_default();
        let mut traces = vec![Vec::new(); streams.len()];
        let (mut beams, mut columns) = (Vec::new(), Columns::default());
        let mut messages = bag.messages(|topic| parts[topic].is_some());
        while let Some(message) = messages.next_message() {
            let Some(part) = parts[message.topic] else { continue };
            let (stream, has_our_clock) = streams[part];
            let date = |stamp: Stamp| if has_our_clock { stamp } else { message.time } - origin;
            let mut sweep = |kind: LidarKind| {
                let mount = lidars[part - 2].mount.unwrap_or_default();
                let ahead = mount.matrix3.row(0).as_vec3().normalize_or(Vec3::X);
                let sweep = kind.decode(message.bytes, &mut beams).ok()?;
                let (after, range) = range_ahead(&sweep, ahead, &mut columns)?;
                Some((date(sweep.header().stamp) + if has_our_clock { after } else { 0.0 }, range))
            };
            traces[part].extend(match stream.kind {
                // The base acts on a command when it comes, whatever its stamp.
                Kind::Command { stamped } => (Command::decode(message.bytes, stamped).ok())
                    .map(|command| (message.time - origin, command.twist.speed())),
                Kind::Odometry => (Odometry::decode(message.bytes).ok())
                    .map(|odometry| (date(odometry.header.stamp), odometry.twist.speed())),
                Kind::Scan => sweep(LidarKind::Scan),
                Kind::Cloud => sweep(LidarKind::Cloud),
                Kind::Livox => sweep(LidarKind::Livox),
                Kind::Range => sweep(LidarKind::Range),
                _ => None,
            });
        }
        let mut traces = traces.into_iter().map(|mut trace: Vec<Point>| {
            trace.retain(|point| point.0.is_finite());
            trace.sort_by(|a, b| a.0.total_cmp(&b.0));
            trace
        });
        Self {
            commands: traces.next().unwrap_or_default(),
            speeds: traces.next().unwrap_or_default(),
            ranges: traces.collect(),
            damage: messages.damage().to_vec(),
        }
    }
}
