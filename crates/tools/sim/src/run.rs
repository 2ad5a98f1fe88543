//! The closed loop. The simulator feeds the runner just as a bag does, so a recording of a run
//! replays to the same verdicts.

use fastrand::Rng;
use glam::DVec2;
use safety_base::{Core, Now, Outbox, Rejected, Stamp, Twist};
use safety_suite::{NODES, Published, Runner, Start, Summary, Timeline, absolute, wire};
use safety_wire::{Message, Mode, Transforms};

use crate::base::Base;
use crate::fault::FaultKind;
use crate::scenario::{Moment, Story};
use crate::simulator::Simulator;
use crate::{Scenario, Truth, network};

/// Every run starts at the first second of 2026, since some tools take a stamp of zero as unset.
pub const START: Stamp = Stamp(1_767_225_600_000_000_000);
pub(crate) const STATIC_TRANSFORMS: &str = "/tf_static";
/// Seconds between samples.
const SAMPLE_PERIOD: f64 = 0.1;

/// What a run came to.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// What the suite did.
    pub summary: Summary,
    /// What the robot did.
    pub truth: Truth,
    /// Any contact, and each expectation that was not met.
    pub failures: Vec<String>,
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
    /// The facts of the run so far.
    pub truth: Truth,
}

/// A message of the simulator or of the suite.
#[derive(Clone, Debug)]
pub struct Traffic<'a> {
    /// The message.
    pub message: Published<'a>,
    /// What the suite made of it, if it is one of the suite's inputs.
    pub delivery: Option<Result<(), Rejected>>,
}

/// What a planner from outside the scenario decides at a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Steering {
    /// The run goes on.
    Command {
        /// What the driver repeats from now on, in place of its orders.
        twist: Twist,
        /// How far the robot slides over the ground now.
        slip: [f64; 2],
    },
    /// The run is over.
    End,
}

/// Runs a scenario to its end, and shows every message to `observe`.
pub fn run(scenario: &Scenario, observe: impl FnMut(Traffic<'_>)) -> Outcome {
    close_loop(scenario, observe, |_, _| None)
}

/// Runs it under a planner, which is shown each sample and the direction that the robot faces.
pub fn run_steered(
    scenario: &Scenario,
    mut planner: impl FnMut(&Sample, [f64; 2]) -> Steering,
) -> Outcome {
    close_loop(scenario, |_| {}, |sample, facing| Some(planner(sample, facing)))
}

fn close_loop(
    scenario: &Scenario,
    observe: impl FnMut(Traffic<'_>),
    mut planner: impl FnMut(&Sample, [f64; 2]) -> Option<Steering>,
) -> Outcome {
    let (story, now) = (&scenario.story, Now::at(START));
    let mut simulator = Simulator::new(scenario, now.mono);
    let mut seeds = Rng::with_seed(story.seed.rotate_left(32));
    let nodes = wire(&scenario.config, &Start { now, ..Start::default() }).into_iter();
    let nodes = nodes.map(|node| network::connect(node, story.network, seeds.fork()));
    let runner = Runner::new(nodes.collect(), START);
    let route = |topic: &str, type_name| {
        let topic = absolute(topic);
        Route { is_input: runner.expects(&topic).is_some(), topic, type_name }
    };
    let outputs = simulator.outputs.iter().map(|output| route(&output.topic, output.type_name));
    let routes = outputs.chain([route(STATIC_TRANSFORMS, Transforms::TYPE)]).collect();
    let mut suite = Suite { runner, routes, observe };
    suite.publish(simulator.outputs.len(), &simulator.mounts(now));

    let command_topic = absolute(&simulator.input.topic);
    let (mut timeline, mut samples, mut before) = (Timeline::new(START), Vec::new(), None);
    let mut end = START + story.duration;
    while suite.runner.time() < end {
        let sample_due = START + samples.len() as f64 * SAMPLE_PERIOD;
        let now = Now::at(Stamp(simulator.deadline().0).min(sample_due).min(end));
        suite.runner.advance(now.ros, |message| {
            timeline.observe(message);
            if message.topic == command_topic {
                // A base drops a command that it cannot read.
                let sent = Now::at(message.time);
                let _ = simulator.handle_message((), message.bytes, sent, &mut Vec::new());
            }
            (suite.observe)(Traffic { message, delivery: None });
        });
        let moment = story.moment(now.ros - START);
        simulator.advance(now.mono);
        disturb(story, before.replace(moment), moment, &mut suite.runner, &mut simulator.base);
        simulator.handle_tick(now, &mut suite);
        if now.ros == sample_due {
            samples.push(Sample {
                time: now.ros - START,
                mode: timeline.state().mode,
                asked: simulator.driver.asked.speed(),
                speed: simulator.base.twist(0.0).speed(),
                position: simulator.base.place.position.into(),
                truth: simulator.oracle.truth,
            });
            match samples.last().and_then(|last| planner(last, simulator.base.place.facing.into()))
            {
                Some(Steering::Command { twist, slip }) => {
                    simulator.driver.steered = Some(twist);
                    simulator.base.place.position += DVec2::from(slip);
                }
                Some(Steering::End) => end = now.ros,
                None => {}
            }
        }
    }
    let (summary, truth) = (timeline.summary(end), simulator.oracle.truth);
    let mut outcome = Outcome { failures: Vec::new(), summary, truth, samples };
    outcome.failures = story.expect.failures(&outcome);
    outcome
}

impl Outcome {
    /// The distance driven as a share of the distance asked for, once the suite has started.
    pub fn speed_share(&self) -> f64 {
        let started = || self.samples.iter().skip_while(|sample| sample.mode == Mode::Starting);
        let asked: f64 = started().map(|sample| sample.asked).sum();
        if asked > 0.0 { started().map(|sample| sample.speed).sum::<f64>() / asked } else { 0.0 }
    }
}

/// Applies the faults that act on the suite itself and on the base, between two moments.
fn disturb(
    story: &Story,
    before: Option<Moment>,
    now: Moment,
    runner: &mut Runner,
    base: &mut Base,
) {
    for node in NODES {
        let suffers = |kind| story.suffers(node, kind, now);
        runner.freeze(node, suffers(FaultKind::Dead) || suffers(FaultKind::Frozen));
    }
    let done = before.filter(|before| before.round == now.round).map_or(-1.0, |before| before.time);
    for fault in story.faults.iter().filter(|fault| done < fault.from && fault.from <= now.time) {
        match fault.kind {
            // A refusal shows as a latch that goes on.
            FaultKind::Reset => _ = runner.reset(),
            FaultKind::Pushed => base.push(fault.speed.unwrap_or(0.0)),
            _ => {}
        }
    }
}

/// The suite, as the simulator's outbox.
struct Suite<F> {
    runner: Runner,
    routes: Vec<Route>,
    observe: F,
}

struct Route {
    topic: String,
    type_name: &'static str,
    is_input: bool,
}

impl<F: FnMut(Traffic<'_>)> Outbox<usize> for Suite<F> {
    fn publish(&mut self, output: usize, bytes: &[u8]) {
        let Route { topic, type_name, is_input } = &self.routes[output];
        let delivery = is_input.then(|| self.runner.deliver(topic, bytes));
        let message = Published { time: self.runner.time(), topic, type_name, bytes };
        (self.observe)(Traffic { message, delivery });
    }
}
