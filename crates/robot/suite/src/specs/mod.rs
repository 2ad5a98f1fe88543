//! Compiles and wires the `specs` and `streams` sections.

mod binder;
mod formulas;
mod streams;

use safety_base::Now;
use safety_monitors::specs::{Binding, Sampler, Sent, Spec, Stream, Task};

use self::binder::Binder;
use crate::config::{Files, Problems};
use crate::wiring::link_output;
use crate::{Config, Input, Node, Output, Start};

/// The user's formulas and programs, ready to start.
#[derive(Clone, Debug, Default)]
pub(crate) struct Logic {
    formulas: Option<Plan<Spec>>,
    streams: Option<Plan<Stream>>,
}

/// One node's tasks and topics.
#[derive(Clone, Debug)]
struct Plan<T> {
    tasks: Vec<T>,
    bindings: Vec<Binding>,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
}

impl Logic {
    /// The rest of `config` has passed its checks.
    pub fn compile(config: &Config, files: &Files, problems: &mut Problems) -> Self {
        if config.specs.formulas.is_empty() && config.streams.is_empty() {
            return Self::default();
        }
        let mut binder = Binder::new(config, files, problems);
        let tasks = streams::compile(config, files, &mut binder);
        let streams = binder.finish(tasks);
        let tasks = formulas::compile(config, &mut binder);
        Self { formulas: binder.finish(tasks), streams }
    }
}

impl Config {
    /// The topics and types that formulas and programs read.
    pub fn signal_topics(&self) -> impl Iterator<Item = &Input> {
        let Logic { formulas, streams } = &self.logic;
        formulas.iter().flat_map(|it| &it.inputs).chain(streams.iter().flat_map(|it| &it.inputs))
    }
}

/// `spec_monitor` and `stream_node`, each if it has work.
pub(crate) fn nodes(config: &Config, names: [&'static str; 2], start: &Start) -> Vec<Node> {
    let mut logic = config.logic.clone();
    // In shadow, nothing may change how the robot drives.
    logic.streams.iter_mut().filter(|_| start.shadow).for_each(|plan| plan.outputs.clear());
    let formulas = logic.formulas.map(|plan| plan.node(config, names[0], start.now));
    let streams = logic.streams.map(|plan| plan.node(config, names[1], start.now));
    formulas.into_iter().chain(streams).collect()
}

impl<T: Task + 'static> Plan<T> {
    fn node(self, config: &Config, name: &'static str, now: Now) -> Node {
        let core = Sampler::new(self.bindings, self.tasks, config.link(name), now.mono);
        let messages = (0..).map(Sent::Message).zip(self.outputs);
        let outputs = [(Sent::Report, link_output(name))].into_iter().chain(messages);
        Node::new(name, core, self.inputs.into_iter().enumerate().collect(), outputs.collect())
    }
}
