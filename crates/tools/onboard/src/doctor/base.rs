//! Holds the configured facts against the parameters of ros2_control's base controllers.

use std::collections::BTreeMap;

use super::Visit;

/// `diff_drive_controller`'s name for it, and the steering and mecanum controllers'.
const TIMEOUTS: [&str; 2] = ["cmd_vel_timeout", "reference_timeout"];
/// No base waits a minute, so such a timeout is `tricycle_controller`'s, in milliseconds.
const MILLISECONDS_FROM: f64 = 60.0;

/// Whether a survey needs a base's parameter of this name.
pub fn is_base_parameter(name: &str) -> bool {
    TIMEOUTS.contains(&name)
        || name == "open_loop"
        || ["linear.x.", "angular.z."].iter().any(|axis| name.starts_with(axis))
}

pub(super) fn examine(visit: &mut Visit) {
    for (node, parameters) in &visit.survey.parameters {
        timeout(visit, node, parameters);
        braking(visit, node, parameters);
        if parameters.get("open_loop") == Some(&1.0) {
            let cause =
                format!("{node} has open_loop on, so its odometry only repeats the command");
            visit.fault("base", cause, "turn open_loop off, or take the odometry from elsewhere");
        }
    }
    let is_known =
        |parameters: &BTreeMap<_, _>| TIMEOUTS.iter().any(|t| parameters.contains_key(*t));
    if !visit.survey.parameters.is_empty() && !visit.survey.parameters.values().any(is_known) {
        let remedy = "test that the base stops within `robot.command_timeout` when commands end";
        visit.note("base", "it has no timeout parameter that is known here", remedy);
    }
}

fn timeout(visit: &mut Visit, node: &str, parameters: &BTreeMap<String, f64>) {
    let Some((name, &value)) = TIMEOUTS.iter().find_map(|t| parameters.get_key_value(*t)) else {
        return;
    };
    let seconds = if value >= MILLISECONDS_FROM { value / 1e3 } else { value };
    let configured = visit.config.robot.command_timeout;
    if seconds <= 0.0 {
        let cause = format!("{node} has {name} 0, which turns its timeout off");
        visit.fault("base", cause, format_args!("set {name} to {configured} s"));
    } else if seconds > configured {
        let cause =
            format!("{node} has {name} {seconds} s, and the suite counts on {configured} s");
        let remedy = format!("lower it, or set `robot.command_timeout: {seconds}`");
        visit.fault("base", cause, remedy);
    }
}

fn braking(visit: &mut Visit, node: &str, parameters: &BTreeMap<String, f64>) {
    let robot = &visit.config.robot;
    let mut is_limited = false;
    for (axis, arm) in [("linear.x", 1.0), ("angular.z", visit.config.radius())] {
        let Some((name, limit)) = deceleration(parameters, axis) else { continue };
        is_limited = true;
        if limit * arm < robot.braking {
            let (least, needed) = (limit * arm, robot.braking / arm);
            let cause = format!(
                "{node} brakes at no more than {least:.2} m/s^2 by its {name}, and the suite \
                 counts on {}",
                robot.braking
            );
            let remedy = format!("allow it {needed:.2}, or set `robot.braking` below {least:.2}");
            visit.fault("base", cause, remedy);
        }
    }
    if is_limited && robot.holds_curvature {
        let cause = format!("{node} limits driving and turning apart, so braking changes its arc");
        visit.fault("base", cause, "set `robot.holds_curvature: false`");
    }
}

/// The lesser of an axis's limits on braking, forward and in reverse, with its parameter's name.
fn deceleration(parameters: &BTreeMap<String, f64>, axis: &str) -> Option<(String, f64)> {
    let get = |key: &str| {
        let name = format!("{axis}.{key}");
        let value = *parameters.get(&name).filter(|value| !value.is_nan())?;
        Some((name, value.abs()))
    };
    // Humble has only the older keys, and this flag is off there by default.
    let is_off = get("has_acceleration_limits").is_some_and(|(_, on)| on == 0.0);
    let usual = get("max_acceleration").filter(|_| !is_off)?;
    let first = |keys: &[&str]| keys.iter().find_map(|key| get(key)).unwrap_or(usual.clone());
    let forward = first(&["max_deceleration", "max_acceleration_reverse", "min_acceleration"]);
    let reverse = first(&["max_deceleration_reverse"]);
    Some(if reverse.1 < forward.1 { reverse } else { forward })
}
