//! The latest value of each number that formulas and programs read, and whether it is fresh.

use std::fmt::{self, Display};

use safety_base::{Level, Mono, Peers, Rejected};
use safety_wire::{Field, Message, Mode, SuiteState};

/// Where a signal comes from.
#[derive(Clone, Debug)]
pub struct Binding {
    /// Its name in a formula or program.
    pub name: String,
    /// Its topic.
    pub topic: String,
    /// The number of the node's input on that topic.
    pub input: usize,
    /// Which part of a message it is.
    pub origin: Origin,
    /// Seconds for which a value holds.
    pub timeout: f64,
    /// Its value after that. Without one, silence is a fault.
    pub when_silent: Option<f64>,
}

/// A part of a message. All but the first are of the suite's own state.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A field.
    Field(Field),
    /// 1 in this mode, and otherwise 0.
    Mode(Mode),
    /// The value of the check with this source and name; of its worst part, if it has several.
    Check(String, String),
}

/// The signals of one node.
#[derive(Debug)]
pub struct Signals {
    all: Vec<Signal>,
    started: Mono,
}

#[derive(Debug)]
struct Signal {
    binding: Binding,
    /// The last good value, and when it came.
    last: Option<(f64, Mono)>,
    /// Why the latest message gave none.
    wrong: Option<Rejected>,
    incompatible: Option<String>,
}

impl Signals {
    pub(super) fn new(bindings: Vec<Binding>, started: Mono) -> Self {
        let signal = |binding| Signal { binding, last: None, wrong: None, incompatible: None };
        Self { all: bindings.into_iter().map(signal).collect(), started }
    }

    pub(super) fn receive(
        &mut self,
        input: usize,
        bytes: &[u8],
        now: Mono,
    ) -> Result<(), Rejected> {
        let (mut state, mut outcome) = (None, Ok(()));
        for signal in self.all.iter_mut().filter(|signal| signal.binding.input == input) {
            let value = match &signal.binding.origin {
                Origin::Field(field) => field.read(bytes),
                origin => match state.get_or_insert_with(|| SuiteState::decode(bytes)) {
                    Ok(state) => match origin.within(state) {
                        Some(value) => Ok(value),
                        // A check has no value until its node has reported it.
                        None => continue,
                    },
                    Err(why) => Err(why.clone()),
                },
            };
            signal.wrong = match value {
                Ok(value) if value.is_nan() => Some(Rejected::new("it is not a number")),
                Ok(value) => {
                    signal.last = Some((value, now));
                    None
                }
                Err(why) => {
                    outcome = Err(why.into());
                    outcome.clone().err()
                }
            };
        }
        outcome
    }

    pub(super) fn set_peers(&mut self, input: usize, peers: &Peers) {
        for signal in self.all.iter_mut().filter(|signal| signal.binding.input == input) {
            signal.incompatible.clone_from(&peers.incompatible);
        }
    }

    /// Fills `values` with the latest of the `wanted` signals, however old, if each has had one.
    pub(super) fn sample(&self, wanted: &[usize], now: Mono, values: &mut Vec<f64>) -> bool {
        values.clear();
        values.extend(wanted.iter().map_while(|&index| {
            let Signal { binding, last, .. } = &self.all[index];
            let fresh = last.filter(|&(_, when)| now - when <= binding.timeout);
            fresh.map(|(value, _)| value).or(binding.when_silent).or(last.map(|(value, _)| value))
        }));
        values.len() == wanted.len()
    }

    /// The worst reason not to trust one of the `wanted` signals.
    pub(super) fn trouble(&self, wanted: &[usize], now: Mono) -> Option<(Level, impl Display)> {
        let levels = wanted.iter().map(|&index| {
            let signal @ Signal { binding, last, wrong, incompatible } = &self.all[index];
            let silence = now - last.map_or(self.started, |(_, when)| when);
            let level = match binding.when_silent {
                _ if wrong.is_some() => Level::Bad,
                // No timeout would show the mistake.
                Some(_) => Level::Bad.when(incompatible.is_some() && last.is_none()),
                None if silence > binding.timeout => Level::Bad,
                None => Level::Unchecked.when(last.is_none()),
            };
            (level, signal)
        });
        levels.filter(|&(level, _)| level != Level::Ok).max_by_key(|&(level, _)| level)
    }
}

impl Origin {
    fn within(&self, state: &SuiteState) -> Option<f64> {
        match self {
            Self::Field(_) => None,
            Self::Mode(mode) => Some(f64::from(state.mode == *mode)),
            Self::Check(source, name) => {
                let parts =
                    state.checks.iter().filter(|it| it.source == *source && it.name == *name);
                parts.max_by_key(|check| check.level).map(|check| check.value)
            }
        }
    }
}

impl Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Binding { name, topic, .. } = &self.binding;
        match (&self.wrong, &self.incompatible) {
            (Some(why), _) => write!(f, "`{name}` on {topic} cannot be used: {why}"),
            (None, Some(why)) => write!(f, "no `{name}` on {topic}, which is incompatible: {why}"),
            (None, None) => write!(f, "no `{name}` on {topic}"),
        }
    }
}
