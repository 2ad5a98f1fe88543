//! Tells Nav2's controller of a limit, so that it plans at the speed that the robot will have.
//!
//! To Nav2 a limit of zero means none, and one above its own top speed raises that. So a limit is
//! sent only while it cuts the command, and is always below a speed that was asked for.

use safety_base::{Core, Header, Mono, Now, Outbox, Rejected, Twist};
use safety_suite::{Config, Delivery, Input, Node, Output, STATE_TOPIC, config::ZoneAction};
use safety_wire::{Command, Message, Mode, SuiteState, Writer};

/// The node's name.
pub const NAME: &str = "speed_limit";
/// Where it publishes.
pub const TOPIC: &str = "safety/speed_limit";
/// What it publishes.
pub const TYPE: &str = "nav2_msgs/msg/SpeedLimit";
const NO_LIMIT: f64 = 0.0;
/// In m/s. Slower than this, Nav2's controllers make no progress.
const LEAST: f64 = 0.1;
/// A planner that obeys is no longer cut, so a limit outlasts its cause by this many seconds.
const HOLD: f64 = 1.0;

#[derive(Clone, Copy)]
enum In {
    State,
    Command,
}

struct SpeedLimit {
    stamped: bool,
    radius: f64,
    /// These zones pass a share of any command, so a planner that obeyed would slow to nothing.
    scaling_zones: Vec<String>,
    command: Twist,
    /// When the limit that was sent ends.
    lapses: Option<Mono>,
    deadline: Mono,
    buffer: Vec<u8>,
}

/// The node for a configuration.
pub fn node(config: &Config, now: Now) -> Node {
    let input = &config.command.input;
    let scaling = config.zones.iter().filter(|(_, zone)| zone.action == ZoneAction::Slow);
    let core = SpeedLimit {
        stamped: input.stamped,
        radius: config.radius(),
        scaling_zones: scaling.map(|(name, _)| name.clone()).collect(),
        command: Twist::ZERO,
        // An earlier run may have ended with a limit in force.
        lapses: Some(now.mono + 2.0 * HOLD),
        deadline: now.mono + HOLD,
        buffer: Vec::new(),
    };
    let command = Input::new(&input.topic, Command::type_name(input.stamped), Delivery::Newest);
    let state = Input::new(STATE_TOPIC, SuiteState::TYPE, Delivery::Newest);
    let inputs = vec![(In::Command, command), (In::State, state)];
    Node::new(NAME, core, inputs, vec![((), Output::new(TOPIC, TYPE, 1))])
}

impl SpeedLimit {
    /// The speed that passes of the command, if that is less than it asks.
    fn cut(&self, state: &SuiteState) -> Option<f64> {
        let asked = self.command.speed();
        let passes = (asked * state.speed_limit / self.command.pace(self.radius)).max(LEAST);
        let moves = matches!(state.mode, Mode::Run | Mode::Slow);
        (moves && passes < asked && !self.scaling_zones.contains(&state.source)).then_some(passes)
    }

    fn send(&mut self, limit: f64, now: Now, out: &mut dyn Outbox<()>) {
        let mut writer = Writer::new(&mut self.buffer);
        Header { stamp: now.ros, frame: "" }.write(&mut writer);
        let percentage = false;
        writer.bool(percentage).f64(limit);
        out.publish((), &self.buffer);
        self.lapses = (limit != NO_LIMIT).then(|| now.mono + HOLD);
        self.deadline = now.mono + HOLD;
    }
}

impl Core for SpeedLimit {
    type Input = In;
    type Output = ();

    fn handle_message(
        &mut self,
        input: In,
        bytes: &[u8],
        now: Now,
        out: &mut dyn Outbox<()>,
    ) -> Result<(), Rejected> {
        match input {
            In::Command => self.command = Command::decode(bytes, self.stamped)?.twist,
            In::State => {
                if let Some(limit) = self.cut(&SuiteState::decode(bytes)?) {
                    self.send(limit, now, out);
                }
            }
        }
        Ok(())
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<()>) {
        if self.lapses.is_some_and(|lapses| now.mono >= lapses) {
            self.send(NO_LIMIT, now, out);
        }
        self.deadline = self.lapses.unwrap_or(now.mono + HOLD);
    }

    fn deadline(&self) -> Mono {
        self.deadline
    }

    fn handle_shutdown(&mut self, now: Now, out: &mut dyn Outbox<()>) {
        self.send(NO_LIMIT, now, out);
    }
}
