//! Compiles the `specs` section.

use std::collections::BTreeMap;

use safety_monitors::specs::{Origin, Spec};
use safety_stl::Formula;
use safety_wire::Mode;

use super::binder::Binder;
use crate::config::{Signal, plain_name, suggest};
use crate::{Config, STATE_TOPIC};

/// Samples a second: that of the output.
const USUAL_RATE: f64 = 50.0;

pub(super) fn compile(config: &Config, binder: &mut Binder) -> Vec<Spec> {
    let rate = config.specs.rate.unwrap_or(USUAL_RATE);
    binder.problems.within("specs.rate", Some(rate), 1.0..=1000.0);
    let mut known = own_signals(config);
    for (name, signal) in &config.specs.signals {
        if signal.tolerance.is_some() {
            binder
                .problems
                .add(&format!("specs.signals.{name}.tolerance"), "only a stream has one");
        }
        known.insert(name.clone(), (signal.clone(), None));
    }
    let mut bound = BTreeMap::new();
    let compile = |(name, text): (&String, &String)| {
        let key = format!("specs.formulas.{name}");
        plain_name(&key, name, binder.problems);
        let formula = binder.problems.ok(&key, Formula::parse(text))?;
        let bind = |name: &str| {
            let Some((name, (signal, origin))) = known.get_key_value(name) else {
                let nearest = suggest(name, known.keys().map(String::as_str));
                binder
                    .problems
                    .add(&key, format_args!("{name:?} is not in `specs.signals`; {nearest}"));
                return None;
            };
            let read =
                || binder.read(&format!("specs.signals.{name}"), name, signal, origin.clone());
            *bound.entry(name).or_insert_with(read)
        };
        let signals = formula.signals().map(bind).collect::<Option<_>>()?;
        binder.problems.ok(&key, Spec::new(name, &formula, signals, rate.recip()))
    };
    config.specs.formulas.iter().filter_map(compile).collect()
}

/// The signals that need no entry.
fn own_signals(config: &Config) -> BTreeMap<String, (Signal, Option<Origin>)> {
    let on = |topic: &str, field: &str| Signal {
        topic: topic.into(),
        field: field.into(),
        ..Signal::default()
    };
    let mut known =
        BTreeMap::from([("speed_limit".into(), (on(STATE_TOPIC, "speed_limit"), None))]);
    if let Some(odometry) = &config.odometry {
        for (name, field) in
            [("speed", "twist.twist.linear.x"), ("turn_rate", "twist.twist.angular.z")]
        {
            known.insert(name.into(), (on(&odometry.topic, field), None));
        }
    }
    let modes = Mode::ALL.map(|mode| (format!("mode.{}", mode.name()), Origin::Mode(mode)));
    let checks = config.check_names().into_iter().filter_map(|name| {
        let (source, check) = name.split_once('.').filter(|(it, _)| *it != Spec::SOURCE)?;
        Some((name.clone(), Origin::Check(source.into(), check.into())))
    });
    known.extend(
        modes.into_iter().chain(checks).map(|(name, it)| (name, (on(STATE_TOPIC, ""), Some(it)))),
    );
    known
}
