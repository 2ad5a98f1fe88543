//! The command's way in and out, and the emergency stop.

use safety_wire::Command;

use super::{Endpoint, Topic, Visit};

pub(super) fn examine(visit: &mut Visit) {
    input(visit);
    output(visit);
    emergency_stop(visit);
}

/// Whether a command type is the stamped one, if it is one at all.
fn stamped(endpoint: &Endpoint) -> Option<bool> {
    [false, true].into_iter().find(|&stamped| Command::type_name(stamped) == endpoint.type_name)
}

fn mismatch(visit: &mut Visit, side: &str, topic: &str, other: &Endpoint, verb: &str) {
    let types = visit.types(topic);
    let Some(ours) = types.first().filter(|_| !types.contains(&&*other.type_name)) else { return };
    let (Endpoint { node, type_name, .. }, full) = (other, visit.survey.resolve(topic));
    let remedy = match stamped(other) {
        _ if !ours.starts_with("geometry_msgs/") => {
            "the `e2e` section protects it: that end must too".into()
        }
        Some(stamped) => format!("set `command.{side}.stamped: {stamped}`"),
        None => format!("give another `command.{side}.topic`"),
    };
    let cause = format!("{node} {verb} {full} as {type_name}, and the suite is set for {ours}");
    visit.fault("command", cause, remedy);
}

fn input(visit: &mut Visit) {
    let (name, survey) = (&visit.config.command.input.topic, visit.survey);
    let (topic, full) = (survey.topic(name), survey.resolve(name));
    if topic.publishers.is_empty() {
        let is_commanded = |topic: &Topic| {
            topic.publishers.iter().any(|p| stamped(p).is_some() && !survey.is_ours(p))
        };
        let remedy = match survey.nearest(name, is_commanded) {
            Some(other) => format!("commands are published on {other}: remap that to {full}"),
            None => format!("start the planner or twist_mux, with its output remapped to {full}"),
        };
        return visit.fault("command", format_args!("{full} has no publisher"), remedy);
    }
    for publisher in &topic.publishers {
        mismatch(visit, "input", name, publisher, "publishes");
        let node = &publisher.node;
        if node.contains("mux") && survey.listeners("safety/stop").any(|s| s.node == *node) {
            let cause = format!(
                "{node} feeds the suite and is locked by safety/stop, so the command to back away \
                 from an obstacle can never arrive"
            );
            visit.fault("command", cause, "take safety/stop out of its locks");
        }
    }
    if topic.messages.is_empty() {
        let cause = format!("no command came on {full}");
        visit.note("command", cause, "send a goal, or move the joystick");
    }
}

fn output(visit: &mut Visit) {
    let (command, survey) = (&visit.config.command, visit.survey);
    let (name, input) = (&command.output.topic, survey.resolve(&command.input.topic));
    let full = survey.resolve(name);
    let others = survey.topic(name).publishers.iter().filter(|p| !survey.is_ours(p));
    for Endpoint { node, .. } in others.filter(|_| !survey.shadow) {
        let remedy = format!("remap that node's {full} to {input}, or to an input of twist_mux");
        visit.fault("output", format_args!("{node} also publishes {full}, past the suite"), remedy);
    }
    if survey.listeners(name).next().is_none() {
        let is_base = |topic: &Topic| {
            topic.publishers.is_empty()
                && topic.subscribers.iter().any(|s| stamped(s).is_some() && !survey.is_ours(s))
        };
        let remedy = match survey.nearest(name, is_base) {
            Some(other) => format!("{other} waits for commands: set `command.output.topic` to it"),
            None => "start the base's driver, or activate its controller".into(),
        };
        visit.fault("output", format_args!("no base subscribes to {full}"), remedy);
    }
    for subscriber in survey.listeners(name) {
        mismatch(visit, "output", name, subscriber, "takes");
        if subscriber.retained {
            let cause = format!("{} asks for the QoS transient local on {full}", subscriber.node);
            visit.fault("output", cause, "make it volatile: an old command must never act");
        }
    }
}

fn emergency_stop(visit: &mut Visit) {
    let name = visit.config.estop_topic();
    let (topic, full) = (visit.survey.topic(name), visit.survey.resolve(name));
    let types = visit.types(name);
    let other = topic.publishers.iter().find(|p| !types.contains(&&*p.type_name));
    if let Some(Endpoint { node, type_name, .. }) = other {
        let cause = format!("{node} publishes {full} as {type_name}, which the suite cannot hear");
        visit.fault("estop", cause, format_args!("publish {}", types.join(" or ")));
    } else if visit.config.estop.rate.is_some() && topic.messages.is_empty() {
        let cause = format!("`estop.rate` is set, and nothing comes on {full}");
        visit.fault("estop", cause, "start its sender; if it sends only changes, take the key out");
    } else if visit.config.estop.rate.is_none()
        && let Some(Endpoint { node, .. }) = topic.publishers.iter().find(|p| !p.retained)
    {
        let cause =
            format!("a press that {node} sends on {full} while `decision` restarts is lost");
        let remedy = "publish it reliably and transient local, or repeat it and set `estop.rate`";
        visit.fault("estop", cause, remedy);
    }
}
