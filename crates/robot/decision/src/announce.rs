//! The state, the heartbeat, diagnostics and the log. All of it goes out after the command.

use safety_base::{Level, Mono, Outbox};
use safety_wire::{Bool, Diagnostics, Message, Mode, SuiteState, Text};

use crate::Output;

/// Seconds between states and heartbeats when nothing changes.
const STATE_PERIOD: f64 = 0.1;
/// And between diagnostics, as REP 107 suggests.
const DIAGNOSTICS_PERIOD: f64 = 1.0;
/// The configuration is repeated, so that a recording that starts late or is split holds it.
const CONFIG_PERIOD: f64 = 60.0;

#[derive(Debug)]
pub(crate) struct Announcer {
    config: String,
    said: Option<(Mode, String, String)>,
    state_due: Mono,
    diagnostics_due: Mono,
    config_due: Mono,
    buffer: Vec<u8>,
    text: String,
}

impl Announcer {
    pub fn new(config: String, now: Mono) -> Self {
        Self {
            config,
            said: None,
            state_due: now,
            diagnostics_due: now,
            config_due: now,
            buffer: Vec::new(),
            text: String::new(),
        }
    }

    pub fn announce(&mut self, state: &SuiteState, now: Mono, out: &mut dyn Outbox<Output>) {
        let same = |(mode, source, check): &(Mode, String, String)| {
            *mode == state.mode && *source == state.source && *check == state.check
        };
        let changed = !self.said.as_ref().is_some_and(same);
        let due = |at: &mut Mono, period: f64, forced: bool| {
            let is_due = forced || now >= *at;
            *at = if is_due { now + period } else { *at };
            is_due
        };
        if due(&mut self.state_due, STATE_PERIOD, changed) {
            out.publish(Output::Stop, Bool(state.mode.is_stopped()).encode(&mut self.buffer));
            out.publish(Output::State, state.encode(&mut self.buffer));
        }
        if due(&mut self.diagnostics_due, DIAGNOSTICS_PERIOD, changed) {
            let bytes = Diagnostics(state).encode(&mut self.buffer, &mut self.text);
            out.publish(Output::Diagnostics, bytes);
        }
        if due(&mut self.config_due, CONFIG_PERIOD, false) {
            out.publish(Output::Config, Text(&self.config).encode(&mut self.buffer));
        }
        if changed {
            let (mode, source, check) = self.said.get_or_insert_default();
            *mode = state.mode;
            source.clone_from(&state.source);
            check.clone_from(&state.check);
            let level = match state.mode {
                Mode::Latched => Level::Bad,
                Mode::Stop | Mode::Override => Level::Warn,
                _ => Level::Ok,
            };
            let colon = if state.cause.is_empty() { "" } else { ": " };
            out.log(level, format_args!("{}{colon}{}", state.mode.name(), state.cause));
        }
    }
}
