//! The nodes, topics, types and QoS of a configuration. The ROS shell and the runner both execute
//! this list, so a replay shows what the robot would have done.

use safety_base::{Core, Feed, Now};
use safety_decision::{self as decision, Decision};
use safety_envelope::{self as envelope, Envelope};
use safety_monitors::{self as monitors, Monitor, Port, Sensor};
use safety_wire::{
    Bool, Command, Diagnostics, Header, Joy, LidarKind, Markers, Message, Odometry, Outline,
    Protected, SuiteState, Text, Transforms,
};

use crate::{Config, e2e};

/// The nodes' names.
pub const NODES: [&str; 9] = [
    "camera_monitor",
    "lidar_monitor",
    "odometry_monitor",
    "envelope",
    "decision",
    "spec_monitor",
    "stream_node",
    "e2e_protect",
    "e2e_checker",
];
/// Where `decision` publishes its state.
pub const STATE_TOPIC: &str = "safety/state";
/// Where it publishes the configuration's text, so that a recording holds it.
pub const CONFIG_TOPIC: &str = "safety/config";
/// Where a profile is asked for by name.
pub const PROFILE_TOPIC: &str = "safety/profile";
/// Where `decision` tells `envelope` that it has granted a reset.
pub const RESET_TOPIC: &str = "safety/link/reset";

/// How the suite is started.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// When.
    pub now: Now,
    /// The stored latch, if there is one.
    pub latch: Option<String>,
    /// Whether to leave the output to another node.
    pub shadow: bool,
    /// Whether a latch ends with its cause.
    pub auto_reset: bool,
}

/// One process's logic and topics. A relative name resolves in the suite's namespace.
pub struct Node {
    /// Its name.
    pub name: &'static str,
    /// Its subscriptions, in the order of the core's inputs.
    pub inputs: Vec<Input>,
    /// Its publishers, in the order of the core's outputs.
    pub outputs: Vec<Output>,
    /// The name of its `std_srvs/Trigger` for a reset.
    pub reset_service: Option<String>,
    /// Its logic.
    pub core: Box<dyn Core<Input = usize, Output = usize>>,
}

/// A subscription, to reliable and best-effort publishers alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// The topic.
    pub topic: String,
    /// The message type.
    pub type_name: &'static str,
    /// Which messages the core is given.
    pub delivery: Delivery,
}

/// Which of a topic's messages a core is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// Of a backlog, only the newest.
    Newest,
    /// Of a backlog, only the newest in each header frame.
    NewestOfEachFrame,
    /// Every message, in order.
    All,
    /// Every message, and what transient-local publishers sent before the start.
    Retained,
    /// None; it only learns who else is on the topic.
    PeersOnly,
}

/// A reliable publisher that keeps its last messages, so a slow subscriber never holds it up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The topic.
    pub topic: String,
    /// The message type.
    pub type_name: &'static str,
    /// How many it keeps.
    pub depth: usize,
    /// Whether a subscriber that joins later gets them.
    pub retained: bool,
}

impl Delivery {
    /// Whether a message makes an older one that still waits pointless.
    pub fn replaces(self, new: &[u8], old: &[u8]) -> bool {
        let frame = |bytes| Header::decode(bytes).map(|header| header.frame);
        self == Self::Newest || (self == Self::NewestOfEachFrame && frame(new) == frame(old))
    }
}

impl Input {
    /// A subscription.
    pub fn new(topic: &str, type_name: &'static str, delivery: Delivery) -> Self {
        Self { topic: topic.into(), type_name, delivery }
    }
}

impl Output {
    /// A publisher that keeps `depth` messages for its present subscribers.
    pub fn new(topic: &str, type_name: &'static str, depth: usize) -> Self {
        Self { topic: topic.into(), type_name, depth, retained: false }
    }
}

/// The suite's nodes, in the order of `NODES`.
pub fn wire(config: &Config, start: &Start) -> Vec<Node> {
    let [camera_node, lidar_node, odometry_node, envelope_node, decision_node, ..] = NODES;
    let [.., spec_node, stream_node, protect_node, checker_node] = NODES;
    let now = start.now;
    let odometry = config.odometry_feed().map(|feed| {
        let output = &config.command.output;
        let commands = Input::new(&output.topic, Command::type_name(output.stamped), Delivery::All);
        let inputs = vec![static_transforms(), commands, odometry_input(&feed)];
        (monitors::Odometry::new(feed, config.monitored_robot(), now.mono), inputs)
    });
    let mut nodes = vec![
        monitor(config, camera_node, crate::cameras::sensors(config, now), now),
        monitor(config, lidar_node, lidars(config, now).into_iter(), now),
        monitor(config, odometry_node, odometry.into_iter(), now),
    ];
    nodes.extend(
        config.envelope_settings().map(|settings| gate(config, envelope_node, settings, now)),
    );
    let logic = crate::specs::nodes(config, [spec_node, stream_node], start);
    let checker = e2e::checker(config, checker_node, now);
    let reporting = [&checker].into_iter().filter(|node| !node.inputs.is_empty());
    let senders: Vec<_> = reporting.chain(&logic).chain(&nodes).map(|node| node.name).collect();
    nodes.push(decide(config, decision_node, &senders, start));
    nodes.extend(logic);
    nodes.extend([e2e::protector(config, protect_node, now), checker]);
    nodes.into_iter().map(|node| e2e::protect(config, node, now)).collect()
}

/// All lidars as one sensor, since they share the transforms and the odometry.
fn lidars(config: &Config, now: Now) -> Option<(monitors::Lidars, Vec<Input>)> {
    let lidars: Vec<_> = config.lidars.iter().map(|(name, lidar)| lidar.monitored(name)).collect();
    let mut inputs: Vec<_> =
        lidars.iter().map(|lidar| sweeps(config, &lidar.feed, lidar.kind)).collect();
    inputs.push(static_transforms());
    if let Some(feed) = config.odometry_feed() {
        inputs.push(odometry_input(&feed));
        if lidars.iter().any(|lidar| lidar.mount.is_none()) {
            inputs.push(Input::new("/tf", Transforms::TYPE, Delivery::All));
        }
    }
    (!lidars.is_empty())
        .then(|| (monitors::Lidars::new(lidars, config.monitored_robot(), now.mono), inputs))
}

fn static_transforms() -> Input {
    Input::new("/tf_static", Transforms::TYPE, Delivery::Retained)
}

fn newest(feed: &Feed, type_name: &'static str) -> Input {
    Input::new(&feed.topic, type_name, Delivery::Newest)
}

/// Without a `mount`, a lidar's topic may carry several sensors, and none may crowd out another.
fn sweeps(config: &Config, feed: &Feed, kind: LidarKind) -> Input {
    let mounted = config.lidars[&feed.source].mount.is_some();
    let delivery = if mounted { Delivery::Newest } else { Delivery::NewestOfEachFrame };
    Input::new(&feed.topic, kind.type_name(), delivery)
}

fn odometry_input(feed: &Feed) -> Input {
    newest(feed, Odometry::TYPE)
}

fn link_topic(node: &str) -> String {
    format!("safety/link/{node}")
}

pub(crate) fn link_output(node: &str) -> Output {
    Output::new(&link_topic(node), Protected::TYPE, 4)
}

fn monitor<S: Sensor + 'static>(
    config: &Config,
    name: &'static str,
    sensors: impl Iterator<Item = (S, Vec<Input>)>,
    now: Now,
) -> Node {
    let (sensors, topics): (Vec<S>, Vec<Vec<Input>>) = sensors.unzip();
    let inputs = topics.into_iter().enumerate().flat_map(|(sensor, inputs)| {
        inputs.into_iter().enumerate().map(move |(topic, input)| (Port { sensor, topic }, input))
    });
    let core = Monitor::new(sensors, config.link(name), now.mono);
    Node::new(name, core, inputs.collect(), vec![((), link_output(name))])
}

fn gate(config: &Config, name: &'static str, settings: envelope::Settings, now: Now) -> Node {
    use envelope::{Input as In, Output as Out};
    let command = &settings.command;
    let mut inputs = vec![
        (
            In::Command,
            Input::new(&command.topic, Command::type_name(command.stamped), Delivery::Newest),
        ),
        (In::Odometry, odometry_input(&settings.odometry)),
    ];
    inputs.push((In::Profile, Input::new(PROFILE_TOPIC, Text::TYPE, Delivery::Newest)));
    inputs.push((In::Reset, Input::new(RESET_TOPIC, Bool::TYPE, Delivery::All)));
    inputs.push((In::StaticTransforms, static_transforms()));
    let outline = settings.footprint_topic.as_ref();
    if settings.lidars.iter().any(|lidar| lidar.mount.is_none())
        || outline.is_some_and(|given| given.stamped)
    {
        inputs.push((In::Transforms, Input::new("/tf", Transforms::TYPE, Delivery::All)));
    }
    if let Some(given) = outline {
        inputs.push((
            In::Footprint,
            Input::new(&given.topic, Outline::type_name(given.stamped), Delivery::Retained),
        ));
    }
    for (index, lidar) in settings.lidars.iter().enumerate() {
        inputs.push((In::Lidar(index), sweeps(config, &lidar.feed, lidar.kind)));
    }
    let outputs = vec![
        (Out::Report, link_output(name)),
        (Out::Markers, Output::new("safety/markers", Markers::TYPE, 1)),
    ];
    let profiles =
        config.profiles.iter().filter_map(|(name, profile)| config.profile_settings(name, profile));
    Node::new(name, Envelope::new(settings, profiles.collect(), now), inputs, outputs)
}

fn decide(config: &Config, name: &'static str, senders: &[&'static str], start: &Start) -> Node {
    use decision::{Input as In, Output as Out};
    let settings = config.decision_settings(senders, start.auto_reset);
    let link = |(index, node): (usize, &&str)| {
        (In::Link(index), Input::new(&link_topic(node), Protected::TYPE, Delivery::All))
    };
    let mut inputs: Vec<_> = senders.iter().enumerate().map(link).collect();
    inputs.push((In::Estop, Input::new(&settings.estop.topic, Bool::TYPE, Delivery::Retained)));
    if let Some(rescue) = &config.rescue {
        let type_name = Command::type_name(settings.rescue.stamped);
        inputs.push((In::Rescue, Input::new(&rescue.topic, type_name, Delivery::Newest)));
        let type_name = if rescue.button.is_some() { Joy::TYPE } else { Bool::TYPE };
        inputs.push((In::Enable, Input::new(&rescue.enable, type_name, Delivery::Newest)));
    }
    let retained = |topic, type_name| Output { retained: true, ..Output::new(topic, type_name, 1) };
    let mut outputs = vec![
        (Out::Stop, Output::new("safety/stop", Bool::TYPE, 10)),
        (Out::State, Output::new(STATE_TOPIC, SuiteState::TYPE, 10)),
        (Out::Diagnostics, Output::new("/diagnostics", Diagnostics::TYPE, 10)),
        (Out::Reset, Output::new(RESET_TOPIC, Bool::TYPE, 1)),
        (Out::Config, retained(CONFIG_TOPIC, Text::TYPE)),
    ];
    if !start.shadow {
        let output = &config.command.output;
        let type_name = Command::type_name(output.stamped);
        inputs.push((In::Output, Input::new(&output.topic, type_name, Delivery::PeersOnly)));
        outputs.push((Out::Command, Output::new(&output.topic, type_name, 1)));
    }
    let core = Decision::new(settings, start.latch.as_deref(), start.now);
    Node { reset_service: Some("safety/reset".into()), ..Node::new(name, core, inputs, outputs) }
}
