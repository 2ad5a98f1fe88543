//! Finds the types, fields and timeouts of the topics that formulas and programs name.

use std::collections::BTreeMap;
use std::mem::take;

use safety_monitors::specs::{Binding, Origin};
use safety_wire::{Field, Layout, known_definition, short_type_name};

use super::Plan;
use crate::config::{self, Files, Problems, Signal, Target, is_topic_name};
use crate::{Config, Delivery, Input, Output, Start, absolute, wire};

/// Seconds. `decision` publishes on its topics at least five times as often.
const OWN_TIMEOUT: f64 = 0.5;
const OWN_TOPICS: [&str; 2] = [crate::STATE_TOPIC, "safety/stop"];

/// Collects one node's topics after another's.
pub(super) struct Binder<'a> {
    config: &'a Config,
    files: &'a Files,
    pub problems: &'a mut Problems,
    /// The type of each topic so far, by its absolute name.
    types: BTreeMap<String, &'static str>,
    /// Those that the suite's own nodes publish.
    own: Vec<String>,
    bindings: Vec<Binding>,
    inputs: Vec<Input>,
    pub outputs: Vec<Output>,
}

impl<'a> Binder<'a> {
    pub fn new(config: &'a Config, files: &'a Files, problems: &'a mut Problems) -> Self {
        let (mut types, mut own) = (BTreeMap::new(), Vec::new());
        for node in wire(config, &Start::default()) {
            types.extend(node.inputs.iter().map(|it| (absolute(&it.topic), it.type_name)));
            types.extend(node.outputs.iter().map(|it| (absolute(&it.topic), it.type_name)));
            own.extend(node.outputs.iter().map(|it| absolute(&it.topic)));
        }
        let (bindings, inputs, outputs) = Default::default();
        Self { config, files, problems, types, own, bindings, inputs, outputs }
    }

    /// The node with these tasks and all that was bound since the last one.
    pub fn finish<T>(&mut self, tasks: Vec<T>) -> Option<Plan<T>> {
        let (inputs, outputs) = (take(&mut self.inputs), take(&mut self.outputs));
        let plan = Plan { tasks, bindings: take(&mut self.bindings), inputs, outputs };
        (!plan.tasks.is_empty()).then_some(plan)
    }

    /// Binds the signal at `key`, and gives its place among the node's. `origin` replaces its field.
    pub fn read(
        &mut self,
        key: &str,
        name: &str,
        signal: &Signal,
        origin: Option<Origin>,
    ) -> Option<usize> {
        let Signal { topic, field, .. } = signal;
        let (type_name, layout) = self.layout(key, topic, signal.type_name)?;
        let origin = origin.or_else(|| {
            self.problems.ok(&format!("{key}.field"), Field::new(&layout, field)).map(Origin::Field)
        })?;
        let (usual_timeout, usual_rest) = self.habits(&absolute(topic));
        let missing = "missing: give the seconds for which a value holds, or .inf";
        let timeout_key = format!("{key}.timeout");
        let timeout =
            self.problems.ok(&timeout_key, signal.timeout.or(usual_timeout).ok_or(missing))?;
        let mut within = |name, value, least| {
            self.problems.within(&format!("{key}.{name}"), value, least..=f64::INFINITY);
        };
        within("timeout", Some(timeout), 0.01);
        within("when_silent", signal.when_silent, f64::NEG_INFINITY);
        within("tolerance", signal.tolerance, 0.0);

        let known = self.inputs.iter().position(|input| input.topic == *topic);
        self.inputs.extend(known.is_none().then(|| Input::new(topic, type_name, Delivery::Newest)));
        let input = known.unwrap_or(self.inputs.len() - 1);
        if timeout.is_infinite() {
            self.inputs[input].delivery = Delivery::Retained;
        }
        let (name, topic, when_silent) =
            (name.into(), topic.clone(), signal.when_silent.or(usual_rest));
        self.bindings.push(Binding { name, topic, input, origin, timeout, when_silent });
        Some(self.bindings.len() - 1)
    }

    /// The type, layout and field of the target at `key`.
    pub fn write(&mut self, key: &str, target: &Target) -> Option<(Output, Layout, Field)> {
        if self.own.contains(&absolute(&target.topic)) {
            let why = "only the suite writes to this topic; to drive, write to `command.input`";
            self.problems.add(&format!("{key}.topic"), why);
            return None;
        }
        let (type_name, layout) = self.layout(key, &target.topic, target.type_name)?;
        let field = Field::new(&layout, &target.field)
            .and_then(|field| field.write(&mut layout.blank(), 0.0).map(|()| field));
        let field = self.problems.ok(&format!("{key}.field"), field)?;
        Some((Output::new(&target.topic, type_name, 1), layout, field))
    }

    /// The timeout of a topic that the configuration has elsewhere, and its value when silent.
    fn habits(&self, topic: &str) -> (Option<f64>, Option<f64>) {
        let command = &self.config.command;
        let is = |other: &str| absolute(other) == topic;
        if is(&command.input.topic) {
            (Some(command.input.timeout), Some(0.0))
        } else if is(&command.output.topic) {
            // In shadow and in a replay, it comes from a node that is silent at rest.
            (Some(self.config.robot.command_timeout.max(0.01)), Some(0.0))
        } else if OWN_TOPICS.into_iter().any(is) {
            (Some(OWN_TIMEOUT), None)
        } else {
            (self.config.feeds().find(|feed| is(&feed.topic)).map(|feed| feed.timeout), None)
        }
    }

    fn layout(
        &mut self,
        key: &str,
        topic: &str,
        given: Option<&'static str>,
    ) -> Option<(&'static str, Layout)> {
        if !is_topic_name(topic) {
            self.problems
                .add(&format!("{key}.topic"), format_args!("{topic:?} is not a ROS topic name"));
            return None;
        }
        let key = format!("{key}.type");
        let type_name = match (given, self.types.get(&absolute(topic)).copied()) {
            (Some(given), Some(known)) if given != known => {
                Err(format!("elsewhere in the file, {topic} is {known}"))
            }
            (given, known) => {
                given.or(known).ok_or("missing: give one such as std_msgs/msg/Float64".into())
            }
        };
        let type_name = self.problems.ok(&key, type_name)?;
        self.types.insert(absolute(topic), type_name);
        let layout = Layout::resolve(type_name, |name| self.definition(name)).map_err(|why| {
            format!("{why}; source its package, or put its `.msg` text under `messages`")
        });
        Some((type_name, self.problems.ok(&key, layout)?))
    }

    /// From the configuration, or else built in, or else from the installed package.
    fn definition(&self, name: &str) -> Option<String> {
        let given = self.config.messages.iter().find(|(it, _)| short_type_name(it) == name);
        given.map(|(_, text)| text.clone()).or_else(|| known_definition(name)).or_else(|| {
            let (package, kind) = name.split_once('/').filter(|_| is_topic_name(name))?;
            let file = format!("share/{package}/msg/{kind}.msg");
            let installed = || {
                let prefixes = std::env::var_os("AMENT_PREFIX_PATH")?;
                std::env::split_paths(&prefixes).find_map(|it| config::read(&it.join(&file)).ok())
            };
            self.files.read_or(&file, || installed().ok_or(())).ok()
        })
    }
}
