//! Compiles the `streams` section.

use std::collections::BTreeMap;

use safety_monitors::specs::{Outlet, Stream};
use safety_stream::{Module, Port, Program};

use super::binder::Binder;
use crate::Config;
use crate::config::{self, Files, Problems, source_name};

pub(super) fn compile(config: &Config, files: &Files, binder: &mut Binder) -> Vec<Stream> {
    let compile = |(name, keys): (&String, &config::Stream)| {
        let key = format!("streams.{name}");
        source_name(&key, name, binder.problems);
        if config.feeds().any(|feed| feed.source == *name) || config.e2e.check.contains_key(name) {
            binder
                .problems
                .add(&key, "a sensor or a protected topic has this name; choose another");
        }
        binder.problems.within(&format!("{key}.rate"), Some(keys.rate), 0.1..=1000.0);
        let program = load(&key, keys, files, binder.problems)?;
        let read = [program.inputs(), program.sensors()].concat();
        let got = matched(&format!("{key}.get"), &read, &keys.get, binder.problems);
        let set = matched(&format!("{key}.set"), &program.stores(), &keys.set, binder.problems);
        let signals = got?.into_iter().map(|(key, name, it)| binder.read(&key, name, it, None));
        let signals = signals.collect::<Option<_>>()?;
        let switch = match &keys.switch {
            Some(signal) => Some(binder.read(&format!("{key}.while"), "while", signal, None)?),
            None => None,
        };
        let outlets = outlets(set?, binder)?;
        let tolerances = tolerances(&key, keys, &program, binder.problems)?;
        let stream =
            Stream::new(name, &program, keys.rate.recip(), (signals, switch), &tolerances, outlets);
        binder.problems.ok(&format!("{key}.parameters"), stream)
    };
    config.streams.iter().filter_map(compile).collect()
}

fn load(
    key: &str,
    keys: &config::Stream,
    files: &Files,
    problems: &mut Problems,
) -> Option<Program> {
    let (path, at) = (files.path(&keys.program), format!("{key}.program"));
    let text = problems.ok(&at, files.read(&keys.program))?;
    let mut module = problems.ok(&at, Module::compile(&path.display().to_string(), &text))?;
    for (name, value) in &keys.parameters {
        problems.ok(&format!("{key}.parameters.{name}"), module.set(name, value));
    }
    problems.ok(&format!("{key}.node"), module.node(keys.node.as_deref()))
}

/// Each port's key, name and entry. The ports and the entries must have the same names.
fn matched<'a, T>(
    section: &str,
    ports: &[Port],
    entries: &'a BTreeMap<String, T>,
    problems: &mut Problems,
) -> Option<Vec<(String, &'a String, &'a T)>> {
    for name in entries.keys().filter(|name| ports.iter().all(|port| port.name != *name)) {
        problems.add(&format!("{section}.{name}"), "the program has nothing of this name");
    }
    let find = |port: &Port| {
        let key = format!("{section}.{}", port.name);
        let missing = "missing: give the topic and field, since the program has this name";
        let (name, entry) = problems.ok(&key, entries.get_key_value(port.name).ok_or(missing))?;
        Some((key, name, entry))
    };
    // Every missing one is reported before the first ends the list.
    ports.iter().map(find).collect::<Vec<_>>().into_iter().collect()
}

/// One for each topic, with all the fields that are written there.
fn outlets(
    stores: Vec<(String, &String, &config::Target)>,
    binder: &mut Binder,
) -> Option<Vec<Outlet>> {
    let (mut outlets, first) = (Vec::new(), binder.outputs.len());
    for (store, (key, _, target)) in stores.into_iter().enumerate() {
        let (output, layout, field) = binder.write(&key, target)?;
        let place =
            binder.outputs[first..].iter().position(|it| *it == output).unwrap_or_else(|| {
                outlets.push(Outlet::new(binder.outputs.len(), &layout));
                binder.outputs.push(output);
                outlets.len() - 1
            });
        outlets[place].fields.push((field, store));
    }
    Some(outlets)
}

/// For each `models` clause, the least tolerance of the sensors in it.
fn tolerances(
    key: &str,
    keys: &config::Stream,
    program: &Program,
    problems: &mut Problems,
) -> Option<Vec<f64>> {
    let mut of_sensor = |name: &String| {
        let missing = "missing: give how far the sensor may be from the program's model of it";
        problems.ok(
            &format!("{key}.get.{name}.tolerance"),
            keys.get.get(name)?.tolerance.ok_or(missing),
        )
    };
    let of_clause = |sensors: &Vec<String>| {
        let all: Vec<_> = sensors.iter().map(&mut of_sensor).collect::<Option<_>>()?;
        Some(all.into_iter().reduce(f64::min).unwrap_or(0.0))
    };
    program.models().iter().map(|clause| &clause.sensors).map(of_clause).collect()
}
