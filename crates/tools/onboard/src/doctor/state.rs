//! What the running suite says of itself, where no other finding has explained it.

use safety_base::{Check, Level};
use safety_suite::STATE_TOPIC;
use safety_wire::{Message, Mode, SuiteState};

use super::Visit;

pub(super) fn examine(visit: &mut Visit) {
    let survey = visit.survey;
    let newest = survey.topic(STATE_TOPIC).messages.last();
    let Some(Ok(state)) = newest.map(|heard| SuiteState::decode(&heard.bytes)) else {
        let cause = format!("nothing comes on {}", survey.resolve(STATE_TOPIC));
        let remedy = "run `ros2 launch safety bringup config:=FILE`; if it runs, see its log";
        return visit.fault("decision", cause, remedy);
    };
    // A command's mismatch shows in the state under the output too.
    let is_explained = |visit: &Visit, source: &str| {
        let mut faults = visit.findings.iter().filter(|finding| finding.fault);
        faults.any(|f| f.subject == source || f.subject == "clock" || source == "output")
    };
    for check in state.sources().filter(|check| check.level != Level::Ok) {
        if is_explained(visit, &check.source) || check.name == "settled" {
            continue;
        }
        let remedy = remedy(visit, check);
        if state.mode.is_stopped() && check.level > Level::Warn {
            visit.fault(&check.source, check, remedy);
        } else {
            visit.note(&check.source, check, remedy);
        }
    }
    if state.mode == Mode::Latched {
        let service = survey.resolve("safety/reset");
        let remedy = format!("once it is safe, `ros2 service call {service} std_srvs/srv/Trigger`");
        visit.fault("latch", format_args!("the suite is latched: {}", state.cause), remedy);
    }
    if survey.shadow {
        let cause = "the suite is in shadow mode: it sends no command and protects nothing";
        visit.note("output", cause, "launch without shadow:=true when you trust its verdicts");
    }
}

fn remedy(visit: &Visit, Check { source, name, .. }: &Check) -> String {
    let is_lidar = visit.config.lidars.contains_key(source);
    match &**name {
        "link" => format!("see the log of the node {source}; after an edit, launch all anew"),
        "pressed" => "release the emergency stop".into(),
        "envelope" => "clear the path or back away; if a lidar sees the robot itself, add that \
            part to `robot.masks`; if it sees the ground, check its mount and `robot.ground`"
            .into(),
        "returns" if is_lidar => {
            format!("uncover it; in an open field, set `lidars.{source}.empty_scan: ok`")
        }
        "blind" if is_lidar => format!(
            "clean it; if its driver sends 0 or NaN for no return, set \
             `lidars.{source}.zero_means: clear`"
        ),
        _ if visit.config.cameras.contains_key(source) => {
            "look at the camera's picture; `safety images` shows each rule's value".into()
        }
        _ => format!("the manual's table of checks says when `{name}` fails"),
    }
}
