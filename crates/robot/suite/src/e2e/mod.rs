//! Wires the `e2e` section: its two nodes, and the protection of the suite's own topics.

mod guard;

use safety_base::{Now, Twist};
use safety_monitors::e2e::{Checked, Checker, Inlet, Outlet, Protector};
use safety_wire::{Bool, Command, Message};

use self::guard::{Admit, guard};
use crate::config::{End, Role};
use crate::wiring::link_output;
use crate::{Config, Delivery, Input, Node, Output};

/// Each message counts, so a publisher keeps enough for a subscriber's short pause.
const DEPTH: usize = 20;

/// `e2e_protect`. With nothing to protect it has no topics and never runs.
pub(crate) fn protector(config: &Config, name: &'static str, now: Now) -> Node {
    let (mut inputs, mut outputs, mut outlets) = (Vec::new(), Vec::new(), Vec::new());
    let ends = config.ends().filter(|end| end.role == Role::Protect);
    for end in ends {
        let Some((from, type_name)) = end.plain() else { continue };
        outputs.push((outlets.len(), Output::new(end.topic, end.carrier().type_name(), DEPTH)));
        outlets.push((subscribe(&mut inputs, from, type_name), outlet(&end)));
    }
    Node::new(name, Protector::new(outlets, now), inputs, outputs)
}

/// `e2e_checker`, likewise. It also reports on the command and the emergency stop, which the nodes
/// that read them check for themselves.
pub(crate) fn checker(config: &Config, name: &'static str, now: Now) -> Node {
    let (mut inputs, mut outputs, mut inlets) = (Vec::new(), Vec::new(), Vec::new());
    for end in config.ends().filter(|end| !matches!(end.role, Role::Protect | Role::Output)) {
        let port = Checked::Message(inlets.len());
        outputs
            .extend(end.plain().map(|(to, type_name)| (port, Output::new(to, type_name, DEPTH))));
        let input = subscribe(&mut inputs, end.topic, end.carrier().type_name());
        inlets.push((input, Inlet::new(end.inlet(config), now.mono)));
    }
    outputs.extend((!inlets.is_empty()).then(|| (Checked::Report, link_output(name))));
    Node::new(name, Checker::new(inlets, config.link(name), now.mono), inputs, outputs)
}

/// The same node, reading and writing the protected forms of the suite's own topics.
pub(crate) fn protect(config: &Config, node: Node, now: Now) -> Node {
    let end = |role| config.ends().find(|end| end.role == role);
    let valid = |role, stops| {
        let inlet = |end: End| Box::new(Inlet::new(end.inlet(config), now.mono));
        end(role).map(|end| (end.topic, Admit::Valid(inlet(end), stops)))
    };
    let output = end(Role::Output);
    match node.name {
        "envelope" => {
            let stamped = config.command.input.stamped;
            let stops = if stamped { is_zero::<true> } else { is_zero::<false> };
            guard(node, valid(Role::Command, stops), None)
        }
        "decision" => {
            guard(node, valid(Role::Estop, is_press), output.map(|end| (end.topic, outlet(&end))))
        }
        // The base may have obeyed any intact command.
        "odometry_monitor" => {
            guard(node, output.map(|end| (end.topic, Admit::Intact(end.link()))), None)
        }
        _ => node,
    }
}

fn is_zero<const STAMPED: bool>(bytes: &[u8]) -> bool {
    Command::decode(bytes, STAMPED).is_ok_and(|command| command.twist == Twist::ZERO)
}

fn is_press(bytes: &[u8]) -> bool {
    Bool::decode(bytes) != Ok(Bool(false))
}

fn outlet(end: &End) -> Outlet {
    Outlet::new(end.link(), end.carrier())
}

/// The number of the input on a topic, which is added unless it is there.
fn subscribe(inputs: &mut Vec<(usize, Input)>, topic: &str, type_name: &'static str) -> usize {
    inputs.iter().position(|(_, input)| input.topic == topic).unwrap_or_else(|| {
        inputs.push((inputs.len(), Input::new(topic, type_name, Delivery::All)));
        inputs.len() - 1
    })
}
