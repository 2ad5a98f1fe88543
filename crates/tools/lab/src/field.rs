//! The field robot's scenarios, as signals and a formula.

use std::collections::BTreeMap;

use safety_sim::scenario::Expect;
use safety_sim::{Outcome, Sample, Scenario};
use safety_wire::Mode;

use crate::{Error, Signals, Verdict};

const SIGNALS: [(&str, &str); 10] = [
    ("speed", "m/s"),
    ("asked", "m/s"),
    ("x", "m"),
    ("y", "m"),
    ("stopped", ""),
    ("slowed", ""),
    ("least_gap", "m"),
    ("path_gap", "m"),
    ("side_gap", "m"),
    ("contact_speed", "m/s"),
];

/// A formula's verdict on a run of the field robot.
pub fn judge_field(spec: &str, outcome: &Outcome) -> Result<Verdict, Error> {
    let mut signals = Signals::new(&SIGNALS);
    for (index, sample) in outcome.samples.iter().enumerate() {
        let &Sample { mode, asked, speed, position: [x, y], truth, .. } = sample;
        // A run may end between two samples.
        let truth = if index + 1 == outcome.samples.len() { outcome.truth } else { truth };
        let [least, path, side] = [truth.least_gap_m, truth.path_gap_m, truth.side_gap_m]
            .map(|gap| gap.unwrap_or(f64::INFINITY));
        let stopped = matches!(mode, Mode::Starting | Mode::Stop | Mode::Latched).into();
        let (slowed, contact) = ((mode == Mode::Slow).into(), truth.contact_speed.unwrap_or(0.0));
        signals.push(&[speed, asked, x, y, stopped, slowed, least, path, side, contact]);
    }
    signals.judge(spec)
}

/// A scenario's `spec`, or else what it expects of contact and of the least gaps.
pub(crate) fn spec(scenario: &Scenario) -> String {
    let Expect { contact_speed, least_gap, path_gap, side_gap, .. } = scenario.story.expect;
    let contact = match contact_speed {
        Some(bounds) => format!("(contact_speed <= {})", bounds.max.min(1e3)),
        None => "(least_gap > 0)".into(),
    };
    let gaps = [("least_gap", least_gap), ("path_gap", path_gap), ("side_gap", side_gap)];
    let gaps = gaps.into_iter().filter_map(|(name, bounds)| {
        Some(format!(" and ({name} >= {})", Some(bounds?.min).filter(|&min| min > 0.0)?))
    });
    let expected = format!("always({contact}{})", gaps.collect::<String>());
    scenario.story.spec.clone().unwrap_or(expected)
}

/// What is searched if the scenario names nothing: the planner is the input that the suite does not
/// trust, so each speed that it is given may be any that the robot has, in the same direction.
pub(crate) fn ranges(scenario: &Scenario) -> BTreeMap<String, [f64; 2]> {
    let (robot, mut ranges) = (&scenario.config.robot, BTreeMap::new());
    for (index, order) in scenario.story.driver.iter().enumerate() {
        for (name, value, most) in [
            ("forward", order.forward, robot.max_speed),
            ("left", order.left, robot.max_speed),
            ("turn", order.turn, robot.max_turn_rate),
        ] {
            if value != 0.0 {
                let range = if value > 0.0 { [0.0, most] } else { [-most, 0.0] };
                ranges.insert(format!("driver[{index}].{name}"), range);
            }
        }
    }
    ranges
}
