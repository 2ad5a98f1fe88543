//! Drafts a configuration from the parameters of Nav2's collision monitor. docs/nav2.md has the map.

mod parameters;
mod polygons;

use std::collections::BTreeSet;
use std::path::Path;

use safety_suite::ConfigError;
use safety_suite::config::{Problems, is_reserved};

use self::parameters::{Node, Reader};
use self::polygons::{Keys, Shape};
use super::draft::{Draft, quoted};
use super::{Purpose, robot, sensors};
use crate::topics::last_part;

/// Why a parameter has no counterpart, by the last part of its name.
const NOT_CARRIED: [(&[&str], &str); 8] = [
    (&["source_timeout"], "a sensor's timeout follows from its rate"),
    (&["min_height", "max_height"], "robot.height and the terrain decide what is an obstacle"),
    (&["time_before_collision", "simulation_time_step"], "the envelope uses robot.braking"),
    (&["footprint_topic"], "set robot.footprint_topic if the robot changes its shape"),
    (&["min_range", "exclusion_zones"], "put the robot's own parts in robot.masks"),
    (&["visualize", "polygon_pub_topic", "state_topic"], "see safety/markers and safety/state"),
    (&["stop_pub_timeout"], "zeros are sent for as long as a stop lasts"),
    (&["use_sim_time"], "it is an argument of the launch file"),
];

struct Converter<'a> {
    reader: Reader<'a>,
    /// The outline, and where it is from.
    footprint: Option<(Shape, String)>,
    zones: Vec<(String, Keys)>,
    names: BTreeSet<String>,
    assumptions: Vec<String>,
    left_out: Vec<String>,
}

/// A source that becomes a lidar.
struct Source {
    theirs: String,
    ours: String,
    topic: String,
    kind: &'static str,
}

/// A configuration for the robot of a Nav2 parameter file, with the facts that it lacks left blank.
/// `path` names the file in errors.
pub fn from_nav2(text: &str, path: &Path) -> Result<Draft, ConfigError> {
    let mut problems = Problems::new(text, path)?;
    let nodes = parameters::nodes(&problems.deserialize(text)?, &mut problems);
    let mut monitors: Vec<_> = nodes.iter().filter(|node| is_monitor(node)).collect();
    monitors.sort_by_key(|node| !node.name.contains("collision_monitor"));
    let Some((&monitor, others)) = monitors.split_first() else {
        problems.add("collision_monitor", "missing: no node has a list of `observation_sources`");
        return Err(problems.into_error());
    };
    let (footprint, zones, names, assumptions) = Default::default();
    let other =
        |node: &&Node| format!("the node {}: only {} is converted", node.name, monitor.name);
    let left_out = others.iter().filter(|node| !node.name.ends_with('*')).map(other).collect();
    let reader = Reader { node: monitor.clone(), problems: &mut problems };
    let draft = Converter { reader, footprint, zones, names, assumptions, left_out }.draft(&nodes);
    if problems.is_empty() { Ok(draft) } else { Err(problems.into_error()) }
}

/// A costmap's layers have `observation_sources` too, but below their own names.
fn is_monitor(node: &Node) -> bool {
    node.has("observation_sources") && !node.name.contains("costmap")
}

impl Converter<'_> {
    fn draft(mut self, nodes: &[Node]) -> Draft {
        let frame = self.reader.text("base_frame_id").unwrap_or("base_footprint".into());
        let commands = self.commands();
        let names = self.reader.names("observation_sources").unwrap_or_default();
        let sources: Vec<_> = names.iter().filter_map(|name| self.source(name)).collect();
        for name in self.reader.names("polygons").unwrap_or_default() {
            self.polygon(&name, &sources);
        }
        // A polygon or a source that is in use has had its type read.
        let unlisted = self.reader.node.unread().filter_map(|name| name.strip_suffix(".type"));
        for name in unlisted.map(String::from).collect::<Vec<_>>() {
            self.leave_out(&name, "it is in neither `polygons` nor `observation_sources`");
        }
        for name in self.reader.node.unread() {
            let known = NOT_CARRIED
                .iter()
                .find(|(keys, _)| keys.iter().any(|key| name.rsplit('.').next() == Some(key)));
            self.left_out.push(format!("{name}: {}", known.map_or("it has no use here", |k| k.1)));
        }
        let odometry = self.read_neighbours(nodes, &frame);

        let left_out = self.left_out.iter().map(|why| format!("not carried over: {why}"));
        let mut draft = Draft::new(Purpose::Robot, "Nav2's parameters", left_out.collect());
        draft.has_sensors = !sources.is_empty();
        self.assumptions.into_iter().for_each(|text| draft.assume(text));
        draft.section(0, "robot");
        draft.set("frame", quoted(&frame));
        for (key, what) in robot::FACTS {
            match &self.footprint {
                Some((shape, origin)) if key == "footprint" => {
                    draft.assume(format!("the outline is that of {origin}"));
                    let (key, value) = shape.key(key);
                    draft.set(key, value);
                }
                _ => draft.blank(key, what),
            }
        }
        draft.section(0, "command");
        commands.into_iter().for_each(|(key, value)| draft.set(key, value));
        draft.section(0, "odometry");
        match odometry {
            Some(topic) => draft.set("topic", quoted(&topic)),
            None => draft.blank("topic", "a continuous nav_msgs/Odometry"),
        }
        draft.blank("rate", sensors::RATE);
        sensors::odometry_error(&mut draft);
        draft.section(0, "lidars");
        for Source { ours, topic, kind, .. } in sources {
            draft.section(1, &quoted(&ours));
            draft.set("topic", quoted(&topic));
            draft.set("type", kind);
            draft.blank("rate", sensors::RATE);
            sensors::range_error(&mut draft);
        }
        draft.section(0, "zones");
        for (name, keys) in self.zones {
            draft.section(1, &quoted(&name));
            keys.into_iter().for_each(|(key, value)| draft.set(key, value));
        }
        draft
    }

    fn commands(&mut self) -> Keys {
        let stamped = self.reader.flag("enable_stamped_cmd_vel").unwrap_or_else(|| {
            let note = "commands are Twist, as up to Jazzy; from Kilted on, set `stamped: true`";
            self.assumptions.push(note.into());
            false
        });
        if !self.reader.node.has("cmd_vel_in_topic") {
            self.assumptions.push("the input is Jazzy's default; Humble's is cmd_vel_raw".into());
        }
        let ends = [
            ("input", "cmd_vel_in_topic", "cmd_vel_smoothed"),
            ("output", "cmd_vel_out_topic", "cmd_vel"),
        ];
        let end = |(key, name, default): (&'static str, &str, &str)| {
            let topic = quoted(&self.reader.text(name).unwrap_or(default.into()));
            (key, format!("{{topic: {topic}, stamped: {stamped}}}"))
        };
        ends.map(end).into()
    }

    fn source(&mut self, name: &str) -> Option<Source> {
        let key = |key: &str| format!("{name}.{key}");
        let kind = match self.reader.text(&key("type")).as_deref() {
            None | Some("scan") => Ok("scan"),
            Some("pointcloud") => Ok("cloud"),
            Some("range") => Ok("range"),
            Some("polygon" | "costmap") => Err("only scans, clouds and ranges are read"),
            Some(_) => {
                self.reader.fail(&key("type"), "give scan, pointcloud, range, polygon or costmap");
                return None;
            }
        };
        let enabled = self.reader.flag(&key("enabled")).unwrap_or(true);
        let kind = if enabled { kind } else { Err("it is disabled") };
        let kind = kind.map_err(|why| self.leave_out(name, why)).ok()?;
        let topic = self.reader.text(&key("topic")).unwrap_or("scan".into());
        Some(Source { theirs: name.into(), ours: self.name(name), topic, kind })
    }

    /// Takes the outline from a costmap if there is none yet, and returns the odometry's topic.
    fn read_neighbours(&mut self, nodes: &[Node], frame: &str) -> Option<String> {
        let name = std::mem::take(&mut self.reader.node.name);
        let namespace = name.strip_suffix(last_part(&name)).unwrap_or_default();
        if !namespace.is_empty() && !namespace.contains('*') {
            let namespace = namespace.trim_end_matches('/');
            self.assumptions
                .push(format!("relative topics need namespace:=/{namespace} at launch"));
        }
        let near = |node: &&Node| node.name.starts_with(namespace) || node.name.starts_with('*');
        let named = |name| nodes.iter().filter(near).find(|node| last_part(&node.name) == name);
        let reader = &mut self.reader;
        for node in ["local_costmap", "global_costmap"].into_iter().filter_map(named) {
            reader.node = node.clone();
            let shape = reader.corners("footprint").map(Shape::Corners);
            let shape = shape.or_else(|| reader.number("robot_radius").map(Shape::Radius));
            let mut origin = last_part(&node.name).to_owned();
            if let Some(other) = reader.text("robot_base_frame").filter(|other| other != frame) {
                origin += &format!(", whose frame {other} must be straight above or below {frame}");
            }
            self.footprint = self.footprint.take().or(shape.map(|shape| (shape, origin)));
        }
        let users = ["controller_server", "velocity_smoother", "bt_navigator"];
        users.into_iter().filter_map(named).find_map(|node| {
            reader.node = node.clone();
            reader.text("odom_topic")
        })
    }

    /// The nearest name that a configuration accepts and that is not taken.
    fn name(&mut self, theirs: &str) -> String {
        let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
        let mut name: String = theirs.chars().map(plain).collect();
        while name.is_empty() || is_reserved(&name) || !self.names.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    fn leave_out(&mut self, name: &str, why: &str) {
        self.reader.node.skip(name);
        self.left_out.push(format!("{name}: {why}"));
    }
}
