//! What a person sends: the emergency stop, and the override.

use safety_base::{Checks, Level, Mono, Peers, Rejected, Twist};
use safety_wire::{Bool, Command, Joy, Message};

/// Seconds after which the enable signal, or the person's command, has lapsed.
const OVERRIDE_TIMEOUT: f64 = 0.3;

/// What is expected of the emergency stop.
#[derive(Clone, Debug)]
pub struct EstopSettings {
    /// Its topic.
    pub topic: String,
    /// The longest silence, if it must keep arriving.
    pub timeout: Option<f64>,
}

/// How a person may drive.
#[derive(Clone, Copy, Debug, Default)]
pub struct OverrideSettings {
    /// Whether the commands are `TwistStamped`.
    pub stamped: bool,
    /// Whether the robot can move sideways.
    pub sideways: bool,
    /// The button, if the enable signal is a `Joy`.
    pub button: Option<u8>,
}

#[derive(Debug)]
pub(crate) struct Estop {
    settings: EstopSettings,
    started: Mono,
    heard: Option<Mono>,
    held: bool,
    /// A press that no step has seen yet, so that a quick release does not hide it.
    unseen_press: bool,
    incompatible: Option<String>,
}

impl Estop {
    pub const SOURCE: &str = "estop";

    pub fn new(settings: EstopSettings, started: Mono) -> Self {
        Self {
            settings,
            started,
            heard: None,
            held: false,
            unseen_press: false,
            incompatible: None,
        }
    }

    /// A message that cannot be read counts as a press.
    pub fn receive(&mut self, bytes: &[u8], now: Mono) -> Result<(), Rejected> {
        let message = Bool::decode(bytes);
        self.held = message != Ok(Bool(false));
        self.unseen_press |= self.held;
        self.heard = message.map(|_| Some(now))?;
        Ok(())
    }

    pub fn set_peers(&mut self, peers: &Peers) {
        self.incompatible.clone_from(&peers.incompatible);
    }

    /// A sender without a rate may never say `false`, so a reset says it instead.
    pub fn reset(&mut self) {
        self.held &= self.settings.timeout.is_some();
    }

    /// Appends its checks, `pressed` first, and says whether it is pressed and whether it is silent.
    pub fn report(&mut self, now: Mono, checks: &mut Checks) -> (bool, bool) {
        let topic = &self.settings.topic;
        let pressed = std::mem::take(&mut self.unseen_press) || self.held;
        checks
            .push(Self::SOURCE, "pressed", Level::Bad.when(pressed), u8::from(pressed).into(), 0.0)
            .because(format_args!("emergency stop on {topic}"))
            .never_latching();
        // An emergency stop that cannot be heard is worse than the usual mismatch.
        checks.push_compatibility(Self::SOURCE, topic, self.incompatible.as_deref(), Level::Bad);
        let heard = |timeout| {
            checks.push_silence(Self::SOURCE, topic, self.heard, self.started, now, timeout)
        };
        (pressed, !self.settings.timeout.is_none_or(heard))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Override {
    settings: OverrideSettings,
    enabled: Option<Mono>,
    command: Option<(Twist, Mono)>,
}

impl Override {
    pub fn new(settings: OverrideSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    pub fn receive_enable(&mut self, bytes: &[u8], now: Mono) -> Result<(), Rejected> {
        self.enabled = None;
        let held = match self.settings.button {
            Some(button) => Joy::is_pressed(bytes, button.into())?,
            None => Bool::decode(bytes)?.0,
        };
        self.enabled = held.then_some(now);
        Ok(())
    }

    pub fn receive_command(&mut self, bytes: &[u8], now: Mono) -> Result<(), Rejected> {
        self.command = None;
        let twist = Command::decode(bytes, self.settings.stamped)?.twist;
        let y = if self.settings.sideways { twist.y } else { 0.0 };
        self.command = Some((Twist { y, ..twist }, now));
        Ok(())
    }

    /// Drops what has arrived, whose age is unknown after this process has stood still.
    pub fn forget(&mut self) {
        *self = Self::new(self.settings);
    }

    /// The person's command, while the enable signal is held.
    pub fn command(&self, now: Mono) -> Option<Twist> {
        let current = |at: Mono| now - at <= OVERRIDE_TIMEOUT;
        self.enabled.filter(|&at| current(at))?;
        Some(self.command.filter(|&(_, at)| current(at)).map_or(Twist::ZERO, |(twist, _)| twist))
    }
}
