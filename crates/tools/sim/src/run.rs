//! The closed loop. The simulator feeds the runner just as a bag does, so a recording of a run
//! replays to the same verdicts.

use safety_base::{Core, Now, Outbox, Stamp};
use safety_suite::{NODES, Published, Runner, Start, Summary, Timeline, absolute, wire};
use safety_wire::{Message, Mode, Transforms};

use crate::scenario::{FaultKind, Moment, Story};
use crate::simulator::Simulator;
use crate::{Scenario, Truth};

/// Every run starts at the first second of 2026, since some tools take a stamp of zero as unset.
const START: Stamp = Stamp(1_767_225_600_000_000_000);
/// Seconds between samples.
const SAMPLE_PERIOD: f64 = 0.1;

/// What a run came to.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// What the suite did.
    pub summary: Summary,
    /// What the robot did.
    pub truth: Truth,
    /// The run, ten times a second.
    pub samples: Vec<Sample>,
}

/// One moment of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Seconds from the start.
    pub time: f64,
    /// The suite's mode.
    pub mode: Mode,
    /// The speed that the driver asks of the frame's origin.
    pub asked: f64,
    /// Its true speed.
    pub speed: f64,
    /// Its true position.
    pub position: [f64; 2],
}

/// A message of the simulator or of the suite.
#[derive(Clone, Copy, Debug)]
pub struct Traffic<'a> {
    /// The message.
    pub message: Published<'a>,
    /// Whether a node of the suite rejected it.
    pub rejected: bool,
}

/// Runs a scenario to its end, and shows every message to `observe`.
pub fn run(scenario: &Scenario, mut observe: impl FnMut(Traffic<'_>)) -> Outcome {
    let (story, now) = (&scenario.story, Now::at(START));
    let mut simulator = Simulator::new(scenario, now.mono);
    let mut runner = Runner::new(wire(&scenario.config, &Start { now, ..Start::default() }), START);
    let mut timeline = Timeline::new(START);
    let command_topic = absolute(&simulator.input.topic);
    let topics: Vec<_> = simulator.outputs.iter().map(|output| absolute(&output.topic)).collect();
    let types: Vec<_> = simulator.outputs.iter().map(|output| output.type_name).collect();

    let mounts = simulator.mounts(now);
    Feeder {
        runner: &mut runner,
        topics: &["/tf_static".into()],
        types: &[Transforms::TYPE],
        observe: &mut observe,
    }
    .publish(0, &mounts);

    let (end, mut samples, mut before) = (START + story.duration, Vec::new(), None);
    loop {
        let sample_due = START + samples.len() as f64 * SAMPLE_PERIOD;
        let now = Now::at(Stamp(simulator.deadline().0).min(sample_due).min(end));
        runner.advance(now.ros, |message| {
            timeline.observe(message);
            let rejected = message.topic == command_topic
                && (simulator.handle_message(
                    (),
                    message.bytes,
                    Now::at(message.time),
                    &mut Vec::new(),
                ))
                .is_err();
            observe(Traffic { message, rejected });
        });
        let moment = story.moment(now.ros - START);
        disturb(story, before.replace(moment), moment, &mut runner);
        let mut feeder =
            Feeder { runner: &mut runner, topics: &topics, types: &types, observe: &mut observe };
        simulator.handle_tick(now, &mut feeder);
        if now.ros == sample_due {
            samples.push(Sample {
                time: now.ros - START,
                mode: timeline.state().mode,
                asked: story.command(moment).speed(),
                speed: simulator.base.twist(0.0).speed(),
                position: simulator.base.place.position.into(),
            });
        }
        if now.ros == end {
            return Outcome {
                summary: timeline.summary(end),
                truth: simulator.oracle.truth,
                samples,
            };
        }
    }
}

/// Applies the faults that act on the suite itself, between two moments.
fn disturb(story: &Story, before: Option<Moment>, now: Moment, runner: &mut Runner) {
    for node in NODES {
        let suffers = |kind| story.suffers(node, kind, now);
        runner.freeze(node, suffers(FaultKind::Dead) || suffers(FaultKind::Frozen));
    }
    let done = before.filter(|before| before.round == now.round).map_or(-1.0, |before| before.time);
    let is_due = |from| done < from && from <= now.time;
    if story.faults.iter().any(|fault| fault.kind == FaultKind::Reset && is_due(fault.from)) {
        // A refusal shows as a latch that goes on.
        let _ = runner.reset();
    }
}

/// Hands the simulator's messages to the suite.
struct Feeder<'a, F> {
    runner: &'a mut Runner,
    topics: &'a [String],
    types: &'a [&'static str],
    observe: &'a mut F,
}

impl<F: FnMut(Traffic<'_>)> Outbox<usize> for Feeder<'_, F> {
    fn publish(&mut self, output: usize, bytes: &[u8]) {
        let (topic, type_name) = (&self.topics[output], self.types[output]);
        let rejected = self.runner.deliver(topic, bytes).is_err();
        let message = Published { time: self.runner.time(), topic, type_name, bytes };
        (self.observe)(Traffic { message, rejected });
    }
}
