//! A scenario for a benchmark system. docs/lab.md describes the file.

use std::collections::BTreeMap;

use safety_suite::config::{Problems, blank_is_default, suggest};
use serde::{Deserialize, Serialize};

use crate::system::Inputs;
use crate::{Error, Metrics, Network, Signals, Source, System, Verdict, signals};

/// The controllers that every system comes with.
pub(crate) const CONTROLLERS: [&str; 2] = ["classical", "learned"];

/// A system, a controller and inputs that have been checked.
#[derive(Clone, Debug)]
pub struct Experiment {
    /// The system.
    pub system: &'static System,
    /// `classical`, `learned` or a network's file.
    pub controller: String,
    /// What must hold.
    pub spec: String,
    pub(crate) network: Option<Network>,
    pub(crate) inputs: Inputs,
    pub(crate) search: BTreeMap<String, [f64; 2]>,
}

/// What an experiment came to.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Run {
    /// The verdict on its `spec`.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// S1 to S5.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// What happened.
    #[serde(skip)]
    pub signals: Signals,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    system: String,
    controller: Option<String>,
    inputs: Inputs,
    spec: Option<String>,
    #[serde(default, deserialize_with = "blank_is_default")]
    search: BTreeMap<String, [f64; 2]>,
}

impl Experiment {
    /// Checks a scenario, and reads the network that it names.
    pub fn new(source: &Source) -> Result<Self, Error> {
        let mut problems = Problems::new(&source.text, &source.path)?;
        let File { system, controller, inputs, spec, search } =
            problems.deserialize(&source.text)?;
        let Some(system) = problems.ok("system", System::named(&system)) else {
            return Err(problems.into_error().into());
        };
        check_inputs(system, &inputs, &mut problems);

        let controller = controller.unwrap_or(CONTROLLERS[0].into());
        let network = match controller.to_lowercase().as_str() {
            "classical" => None,
            "learned" => Some(system.network()),
            _ => Some(Network::load(&source.beside(&controller), system).map_err(|cause| {
                Error(format!("give classical, learned or a network's file; {cause}"))
            })),
        };
        let network = network.and_then(|network| problems.ok("controller", network));

        let spec = spec.unwrap_or("S1".into());
        let named =
            system.formulas().into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&spec));
        let spec = named.map_or(spec, |(_, formula)| formula);
        problems.ok("spec", signals::parse(&spec, system.signals.iter().map(|signal| signal.0)));
        match problems.is_empty() {
            true => Ok(Self { system, controller, spec, network, inputs, search }),
            false => Err(problems.into_error().into()),
        }
    }

    /// Simulates and judges it.
    pub fn run(&self) -> Result<Run, Error> {
        let signals = self.system.run(&self.inputs, self.network.as_ref());
        let (verdict, metrics) = (signals.judge(&self.spec)?, self.system.metrics(&signals)?);
        Ok(Run { verdict, metrics, signals })
    }
}

fn check_inputs(system: &System, inputs: &Inputs, problems: &mut Problems) {
    let known = || system.inputs.iter().map(|input| input.name);
    for name in inputs.keys().filter(|name| known().all(|known| known != *name)) {
        problems.add(&format!("inputs.{name}"), format!("unknown key; {}", suggest(name, known())));
    }
    for input in system.inputs {
        let key = format!("inputs.{}", input.name);
        match inputs.get(input.name).map_or(&[][..], |steps| steps.values()) {
            [] => problems.add(&key, "missing"),
            [_, _, ..] if !input.varies => problems.add(&key, "give one number"),
            values => {
                let outside = values.iter().find(|value| !input.limits.contains(value));
                let (least, most) = (input.limits.start(), input.limits.end());
                if let Some(value) = outside {
                    problems.add(&key, format!("{value} is not between {least} and {most}"));
                }
            }
        }
    }
}
