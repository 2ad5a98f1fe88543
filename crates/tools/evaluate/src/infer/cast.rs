//! Decides which of a bag's topics plays which part.

use std::cmp::Reverse;

use glam::DAffine3;
use safety_suite::config::is_topic_name;

use super::survey::{Kind, Stream, Survey};
use crate::frames::Frames;
use crate::topics::last_part;

/// A topic that comes more rarely or more often than this, a second, is no sensor's.
const RATES: std::ops::RangeInclusive<f64> = 0.5..=10_000.0;
/// The most topics of lidars, and of cameras, to choose from. Two rings of rangers fit.
const MOST_TOPICS: usize = 64;
/// The frames of REP 105 and of simulators that do not move with the robot.
const WORLD_FRAMES: [&str; 5] = ["odom", "map", "earth", "world", "utm"];

/// The topics that were chosen.
#[derive(Debug)]
pub(super) struct Cast<'a> {
    pub frame: &'a str,
    pub odometry: Option<&'a Stream>,
    pub lidars: Vec<Lidar<'a>>,
    /// Each camera's left or only eye, and its right.
    pub cameras: Vec<(&'a Stream, Option<&'a Stream>)>,
    /// The command into a suite that was running, and the command to the base.
    pub input: Option<&'a Stream>,
    pub output: Option<&'a Stream>,
}

#[derive(Debug)]
pub(super) struct Lidar<'a> {
    pub stream: &'a Stream,
    /// Its pose, if it is rigidly joined to the robot.
    pub mount: Option<DAffine3>,
    /// Whether transforms join it to the robot at all.
    pub is_placed: bool,
}

impl<'a> Cast<'a> {
    /// Adds to `left_out` why each sensor's topic that has no part has none.
    pub fn of(survey: &'a Survey, left_out: &mut Vec<String>) -> Self {
        let mut leave = |stream: &Stream, why: &str| {
            left_out.push(format!("{} is not evaluated: {why}", stream.name));
        };
        let mut streams: Vec<&Stream> = survey.streams.iter().collect();
        streams.retain(|stream| unfit(stream).inspect(|why| leave(stream, why)).is_none());
        let of = |kinds: &[Kind]| -> Vec<&'a Stream> {
            streams.iter().copied().filter(|stream| kinds.contains(&stream.kind)).collect()
        };

        let mut odometries = of(&[Kind::Odometry]);
        odometries.sort_by_key(|stream| odometry_rank(stream));
        let odometry = odometries.first().copied();
        odometries.iter().skip(1).for_each(|other| leave(other, "one odometry is enough"));

        let mut few = |mut streams: Vec<&'a Stream>| {
            let why = format!("only the first {MOST_TOPICS} topics of its kind are looked at");
            streams.iter().skip(MOST_TOPICS).for_each(|stream| leave(stream, &why));
            streams.truncate(MOST_TOPICS);
            streams
        };
        let images = few(of(&[Kind::Image]));
        let lidars = few(of(&[Kind::Scan, Kind::Cloud, Kind::Livox, Kind::Range]));
        let frame = robot_frame(odometry, &lidars, &survey.frames);
        let mut commands = of(&[false, true].map(|stamped| Kind::Command { stamped }));
        // Twists also carry measured velocities.
        commands.retain(|stream| ["cmd", "command"].iter().any(|word| stream.name.contains(word)));
        let input = commands.iter().copied().find(|stream| stream.name.ends_with("cmd_vel_in"));
        commands.retain(|stream| input.is_none_or(|input| input.name != stream.name));
        Self {
            frame,
            odometry,
            lidars: choose_lidars(lidars, frame, &survey.frames, &mut leave),
            cameras: super::cameras::choose(images, &mut leave),
            input,
            output: commands.into_iter().min_by_key(|stream| {
                let timing = &stream.timing;
                (last_part(&stream.name) != "cmd_vel", Reverse(timing.count), stream.name.len())
            }),
        }
    }
}

/// Why a topic can play no part at all.
fn unfit(stream: &Stream) -> Option<String> {
    let steady = stream.timing.rate().is_some_and(|rate| RATES.contains(&rate));
    Some(match (stream.kind, &stream.unreadable) {
        (Kind::Transforms, _) => return None,
        (Kind::Depth, _) => "it holds depth images; record them as PointCloud2".into(),
        _ if !is_topic_name(&stream.name) => "that is no ROS topic name".into(),
        (Kind::Command { .. }, _) => return None,
        (_, Some(why)) if stream.timing.count == 0 => format!("no message can be read: {why}"),
        _ if stream.timing.count == 1 => "it has only one message".into(),
        _ if !steady => format!(
            "its {} messages do not come at {} to {} Hz",
            stream.timing.count,
            RATES.start(),
            RATES.end()
        ),
        _ => return None,
    })
}

/// Least for a continuous source: wheels or a local filter, and not a position that can jump.
fn odometry_rank(stream: &Stream) -> impl Ord + use<> {
    let name = stream.name.to_lowercase();
    let global = ["gps", "gnss", "global", "map", "truth"].iter().any(|word| name.contains(word));
    // Some sources give only a pose.
    let has_speed = stream.speeds.linear.quantile(1.0) > 0.0;
    let local = last_part(&stream.frame) == "odom";
    (!has_speed, global, !local, last_part(&name) != "odom", Reverse(stream.timing.count))
}

/// The first of the likely frames that a lidar is joined to.
fn robot_frame<'a>(odometry: Option<&'a Stream>, lidars: &[&Stream], frames: &Frames) -> &'a str {
    let child = odometry.map(|stream| stream.child_frame.as_str()).filter(|name| !name.is_empty());
    // A visual odometry's child frame is a camera's.
    let likely = [child.filter(|name| name.contains("base")), Some("base_link")];
    let mut likely = likely.into_iter().chain([Some("base_footprint"), child]).flatten();
    let first = likely.clone().find(|name| Some(*name) == child || frames.has(name));
    let joined = |name: &&str| lidars.iter().any(|l| frames.joined(name, &l.frame).is_some());
    likely.find(joined).or(first).unwrap_or("base_link")
}

fn choose_lidars<'a>(
    mut streams: Vec<&'a Stream>,
    robot: &str,
    frames: &Frames,
    leave: &mut impl FnMut(&Stream, &str),
) -> Vec<Lidar<'a>> {
    let in_world = |stream: &Stream| WORLD_FRAMES.contains(&last_part(&stream.frame));
    let is_placed = |stream: &Stream| frames.joined(robot, &stream.frame).is_some();
    let looks_level = |stream: &Stream| {
        frames.joined(robot, &stream.frame).is_none_or(|mount| mount.matrix3.x_axis.z.abs() < 0.5)
    };
    // A driver's own topic comes sooner after its stamp than what is made from it. Differences of
    // under 10 ms are the recorder's.
    let age = |stream: &Stream| (stream.timing.age(0.5) * 100.0).round() as i64;
    streams.sort_by_cached_key(|s| {
        (in_world(s), !is_placed(s), s.kind == Kind::Range, age(s), s.name.len())
    });
    let mut lidars: Vec<Lidar> = Vec::new();
    for stream in streams {
        let Stream { frame, changes_frame, .. } = stream;
        let same = lidars.iter().find(|lidar| lidar.stream.frame == *frame);
        let is_placed = is_placed(stream);
        if let Some(same) = same {
            leave(stream, &format!("it is taken to be the same lidar as {}", same.stream.name));
        } else if in_world(stream) && !lidars.is_empty() {
            leave(stream, &format!("it is in the frame {frame:?}, so it is made from another"));
        } else if stream.kind == Kind::Range && !looks_level(stream) {
            leave(stream, "it points up or down, as an altimeter or a cliff sensor does");
        } else if !is_placed && lidars.iter().any(|lidar| lidar.is_placed) {
            leave(stream, &format!("no transform joins its frame {frame:?} to {robot:?}"));
        } else {
            let mount = frames.fixed(robot, frame).filter(|_| !changes_frame);
            lidars.push(Lidar { stream, mount, is_placed });
        }
    }
    lidars
}
