//! What the scenario did and how the suite answered, in order of time.

use safety_wire::Mode;

use crate::fault::{Fault, FaultKind};
use crate::{Outcome, Sample, Scenario};

/// One line of a run's story.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Seconds from the start.
    pub time: f64,
    /// The mode that the suite entered, or `None` for something that the scenario did.
    pub mode: Option<Mode>,
    /// In words.
    pub text: String,
}

/// Each change of mode, and the faults and named things of the story's first round.
pub fn events(scenario: &Scenario, outcome: &Outcome) -> Vec<Event> {
    let mut events = Vec::new();
    let mut add = |time, text| events.push(Event { time, mode: None, text });
    for thing in &scenario.story.world {
        let Some(name) = &thing.name else { continue };
        for motion in &thing.moves {
            add(motion.from.max(thing.from), format!("{name} starts to move"));
            add(motion.until, format!("{name} stands still"));
        }
        if thing.moves.is_empty() {
            add(thing.from, format!("{name} appears"));
            add(thing.until, format!("{name} is gone"));
        }
    }
    for Fault { source, kind, from, until, .. } in &scenario.story.faults {
        let name = describe(scenario, source);
        add(*from, format!("{name} is {}", kind.state()));
        if !matches!(kind, FaultKind::Reset | FaultKind::Pushed) {
            add(*until, format!("{name} is back to normal"));
        }
    }
    events.retain(|event| event.time <= outcome.summary.duration_s);

    let mut before = Mode::Starting;
    for span in outcome.samples.chunk_by(|a, b| a.mode == b.mode) {
        let Sample { time, mode, .. } = span[0];
        let last = span[span.len() - 1];
        let stop = outcome.summary.stops.iter().rfind(|stop| stop.start_s <= time);
        let text = match (mode, stop) {
            (Mode::Starting, _) => "waits until every sensor has proved healthy".into(),
            (Mode::Idle, _) => "has no command".into(),
            (Mode::Run, _) if before == Mode::Starting => "drives off".into(),
            (Mode::Run, _) if before.is_stopped() => "resumes by itself".into(),
            (Mode::Run, _) => "drives as commanded".into(),
            (Mode::Slow, _) if last.speed < span[0].speed => {
                format!("brakes from {:.2} to {:.2} m/s", span[0].speed, last.speed)
            }
            (Mode::Slow, _) if before.is_stopped() => "resumes by itself, slowly".into(),
            (Mode::Slow, _) => "drives slower than commanded".into(),
            (Mode::Override, _) => "is driven by a person".into(),
            (Mode::Latched, _) => "stays stopped until a reset".into(),
            (Mode::Stop, Some(stop)) if stop.kind == "obstacle" => "stops for the obstacle".into(),
            (Mode::Stop, Some(stop)) => {
                format!("stops for {}: {}", describe(scenario, &stop.source), stop.check)
            }
            (Mode::Stop, None) => "stops".into(),
        };
        events.push(Event { time, mode: Some(mode), text: format!("the robot {text}") });
        before = mode;
    }
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    events
}

fn describe(Scenario { config, .. }: &Scenario, source: &str) -> String {
    match (config.cameras.contains_key(source), config.lidars.contains_key(source)) {
        (true, _) => format!("the {source} camera"),
        (_, true) => format!("the {source} lidar"),
        _ => format!("the {source}"),
    }
}
