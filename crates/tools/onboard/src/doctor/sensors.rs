//! Each sensor's topic, type, rate, stamps and frame.

use safety_base::{Feed, Header, Mono, Stamp, Watch};
use safety_suite::config::{Lidar, LidarKind};
use safety_wire::{Cloud, Message, Pose, Sweep, TransformTree};

use super::{Heard, Topic, Visit};

/// A rate under this share of the configured one is wrong.
const LEAST_RATE: f64 = 0.75;
/// Best-effort messages above this many bytes come in fragments, and are lost with any one.
const BULKY: usize = 64 * 1024;
const LOSSY: &str = "publish it reliably, or make room for it: copy \
    share/safety/config/10-safety.conf to /etc/sysctl.d, and run `sudo sysctl --system`";
/// The cotangent of half a very wide depth camera's diagonal view.
const CONE: f32 = 0.45;

pub(super) fn examine(visit: &mut Visit) {
    let (config, survey) = (visit.config, visit.survey);
    let mut heard = survey.topics.values().flat_map(|topic| &topic.messages);
    let no_clock = survey.use_sim_time && heard.all(|message| message.at.ros == Stamp(0));
    if no_clock {
        let remedy = "start the simulator or `ros2 bag play --clock`; on a real robot, launch \
            without use_sim_time:=true";
        visit.fault("clock", "use_sim_time is on, and nothing comes on /clock", remedy);
    }
    for feed in config.feeds() {
        if !is_heard(visit, &feed) {
            continue;
        }
        let messages = &survey.topic(&feed.topic).messages;
        rate(visit, &feed);
        if !no_clock {
            stamps(visit, &feed, messages);
        }
        if let (Some(lidar), Some(last)) = (config.lidars.get(&feed.source), messages.last()) {
            placement(visit, &feed.source, lidar, last);
        }
    }
}

/// The section of the configuration that holds a source.
fn section(visit: &Visit, source: &str) -> String {
    match source {
        _ if visit.config.lidars.contains_key(source) => format!("lidars.{source}"),
        _ if visit.config.cameras.contains_key(source) => format!("cameras.{source}"),
        _ => source.into(),
    }
}

/// Whether messages arrive; if not, it says why.
fn is_heard(visit: &mut Visit, Feed { source, topic: name, .. }: &Feed) -> bool {
    let (survey, types, section) = (visit.survey, visit.types(name), section(visit, source));
    let (topic, full) = (survey.topic(name), survey.resolve(name));
    let has_type = |topic: &Topic| topic.publishers.iter().any(|p| types.contains(&&*p.type_name));
    let ours = types.first().copied().unwrap_or_default();
    let other = survey.nearest(name, has_type);
    let other = other.map(|other| format!("give {other} as the topic in `{section}`"));
    match topic.publishers.first() {
        _ if !topic.messages.is_empty() => return true,
        None => {
            let remedy =
                other.map_or(format!("no topic has the type {ours}"), |o| format!("or {o}"));
            let remedy = format!("start its driver, with this ROS_DOMAIN_ID; {remedy}");
            visit.fault(source, format_args!("{full} has no publisher"), remedy);
        }
        Some(publisher) if !has_type(topic) => {
            let (node, theirs) = (&publisher.node, &publisher.type_name);
            let kind = [
                (LidarKind::Scan, "scan"),
                (LidarKind::Cloud, "cloud"),
                (LidarKind::Livox, "livox"),
                (LidarKind::Range, "range"),
            ];
            let kind = kind.iter().find(|(kind, _)| kind.type_name() == theirs);
            let kind = kind.filter(|_| visit.config.lidars.contains_key(source));
            let remedy = kind.map(|(_, kind)| format!("set `{section}.type: {kind}`")).or(other);
            visit.fault(
                source,
                format_args!("{node} publishes {full} as {theirs}, and the suite expects {ours}"),
                remedy.unwrap_or(format!("have the driver publish {ours}")),
            );
        }
        Some(publisher) => {
            let (node, seconds) = (&publisher.node, survey.seconds);
            let remedy =
                "see the driver's log: the sensor may be unplugged, or its node not active";
            let may_be_lost =
                !publisher.reliable && (ours.contains("Image") || ours == Cloud::TYPE);
            visit.fault(
                source,
                format_args!("{node} offers {full}, and nothing came in {seconds:.0} s"),
                if may_be_lost {
                    format!("{remedy}; if it does send, {LOSSY}")
                } else {
                    remedy.into()
                },
            );
        }
    }
    false
}

fn rate(visit: &mut Visit, Feed { source, topic: name, rate, .. }: &Feed) {
    let (topic, full) = (visit.survey.topic(name), visit.survey.resolve(name));
    let [first, .., last] = &topic.messages[..] else { return };
    let measured = (topic.messages.len() - 1) as f64 / (last.at.mono - first.at.mono);
    if measured >= LEAST_RATE * rate {
        return;
    }
    let cause = format!("{full} arrives at {measured:.1} Hz, and the configuration says {rate} Hz");
    if last.bytes.len() > BULKY && topic.publishers.iter().any(|publisher| !publisher.reliable) {
        let size = last.bytes.len() as f64 / 1e6;
        let cause = format!("{cause}; best-effort messages of {size:.1} MB are easily lost");
        visit.fault(source, cause, LOSSY);
    } else {
        let key = format!("{}.rate: {measured:.1}", section(visit, source));
        visit.fault(source, cause, format_args!("speed its driver up, or set `{key}`"));
    }
}

/// Dates the messages as the suite does.
fn stamps(visit: &mut Visit, feed: &Feed, messages: &[Heard]) {
    let mut watch = Watch::new(feed.clone(), Mono(0));
    let mut rejected = Vec::new();
    for Heard { at, bytes } in messages {
        let Ok(header) = Header::decode(bytes) else { continue };
        rejected.extend(watch.accept(Ok(header), *at).err().map(|why| (why, header.stamp, at.ros)));
    }
    let [(_, first, _), .., (why, stamp, now)] = &rejected[..] else { return };
    if 2 * rejected.len() < messages.len() {
        return;
    }
    let section = section(visit, &feed.source);
    let is_lidar = visit.config.lidars.contains_key(&feed.source);
    let latency = if is_lidar { ", with minus its latency as `stamp_offset`" } else { "" };
    let arrival = format!("`{section}.stamps: arrival`{latency}");
    // An offset would take a real delay out of the braking law.
    let if_late = match now > stamp {
        true => format!("if its data really is that old, raise `{section}.timeout`; otherwise "),
        false => String::new(),
    };
    let simulated = !visit.survey.topic("/clock").publishers.is_empty();
    let remedy = match (stamp.is_date(), now.is_date()) {
        _ if stamp == first => format!("mend its driver, or set {arrival}"),
        (false, true) if simulated => "/clock is published: launch with use_sim_time:=true".into(),
        (false, true) => format!("set {arrival}"),
        (true, false) => "give its driver and the suite the same use_sim_time".into(),
        _ => format!(
            "{if_late}synchronise its clock with this computer's; or set \
             `{section}.stamp_offset: {:.1}`; or, if that drifts, {arrival}",
            *now - *stamp
        ),
    };
    let (full, why) = (visit.survey.resolve(&feed.topic), why.0.split(": for a").next());
    let cause = format!("messages on {full} are rejected: {}", why.unwrap_or_default());
    visit.fault(&feed.source, cause, remedy);
}

/// The lidar's transform, and whether its points lie the way that says.
fn placement(visit: &mut Visit, source: &str, lidar: &Lidar, last: &Heard) {
    let mut ranges = Vec::new();
    let sweep = match lidar.kind.decode(&last.bytes, &mut ranges) {
        Ok(sweep) => sweep,
        Err(why) => {
            let cause = format!("a message on {} cannot be read: {why}", lidar.topic);
            return visit.fault(source, cause, "mend its driver");
        }
    };
    let mut tree = TransformTree::default();
    for (topic, is_static) in [("/tf_static", true), ("/tf", false)] {
        for Heard { at, bytes } in &visit.survey.topic(topic).messages {
            // What is left out shows as a missing transform.
            let _ = tree.insert(bytes, is_static, at.mono);
        }
    }
    let (frame, robot) = (sweep.header().frame, visit.config.frame());
    let given = lidar.mount.map(|mount| Pose::from_xyz_rpy(mount.xyz, mount.rpy).affine());
    let Some(mount) = given.or_else(|| tree.lookup(&robot, frame, last.at.mono)) else {
        let cause = format!("no transform joins its frame {frame:?} to {robot:?}");
        let remedy = format!(
            "start robot_state_publisher, check `robot.frame`, or give `lidars.{source}.mount`"
        );
        return visit.fault(source, cause, remedy);
    };
    if matches!(sweep, Sweep::Cloud(cloud) if looks_along_z(&cloud)) && mount.matrix3.z_axis.z > 0.7
    {
        let cause = format!(
            "its points have a camera's axes, with z forward, and the frame {frame:?} has z up, \
             so the path ahead is unknown"
        );
        let remedy = format!(
            "have its driver name the optical frame, or give `lidars.{source}.mount` with \
             `rpy: [-1.5708, 0, -1.5708]` for a level camera"
        );
        visit.fault(source, cause, remedy);
    }
}

/// Whether nearly all returns lie in a cone about the z axis, as a depth camera's do.
fn looks_along_z(cloud: &Cloud) -> bool {
    let (mut inside, mut all) = (0, 0);
    cloud.for_each_return(|point| {
        inside += usize::from(point.z > CONE * point.truncate().length());
        all += 1;
    });
    all > 0 && inside * 20 >= all * 19
}
