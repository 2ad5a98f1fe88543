//! The core: gathers the evidence, steps the modes, and sends the command.

use safety_base::{Check, Core, Level, Mono, Now, Outbox, Peers, Rejected, Twist};
use safety_wire::{Admission, Bool, Command, Header, Message, Mode, SuiteState};

use crate::announce::Announcer;
use crate::cause::Causes;
use crate::clock::Clock;
use crate::link::{Link, LinkSettings};
use crate::modes::{self, Inputs, Limits, State};
use crate::operator::{Estop, EstopSettings, Override, OverrideSettings};
use crate::reactions::{Reaction, Reactions};
use crate::{LINK_TIMEOUT, OUTPUT_PERIOD};

/// What `decision` is told at start.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The constants of the mode logic.
    pub limits: Limits,
    /// Seconds for which an admitted command lives.
    pub hold: f64,
    /// The distance from the frame's origin to the farthest point of the footprint.
    pub radius: f64,
    /// The links from the monitors, and last the envelope's.
    pub links: Vec<LinkSettings>,
    /// The configured reactions: with no profile, and then with each.
    pub reactions: Vec<Reactions>,
    /// The emergency stop.
    pub estop: EstopSettings,
    /// The override.
    pub rescue: OverrideSettings,
    /// The frame of the output, if it is a `TwistStamped`.
    pub output_frame: Option<String>,
    /// The output's topic.
    pub output_topic: String,
    /// The configuration's text, to publish for recordings.
    pub config: String,
}

/// What `decision` listens to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A link, by its place in the settings.
    Link(usize),
    /// The emergency stop.
    Estop,
    /// The override's enable signal.
    Enable,
    /// The override's command.
    Rescue,
    /// The output's topic, for its other publishers.
    Output,
}

/// What `decision` publishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The command to the base.
    Command,
    /// The heartbeat.
    Stop,
    /// The mode, its cause and every check.
    State,
    /// The same as diagnostics.
    Diagnostics,
    /// The configuration's text.
    Config,
    /// Word that a reset was granted, and whether remembered obstacles go.
    Reset,
}

/// The `decision` node's logic.
#[derive(Debug)]
pub struct Decision {
    settings: Settings,
    links: Vec<Link>,
    estop: Estop,
    rescue: Override,
    output_peers: Peers,
    clock: Clock,
    modes: State,
    stepped: Mono,
    /// The command last sent, and when the admission behind it expires.
    sent: (Twist, Mono),
    output_due: Mono,
    deadline: Mono,
    /// The reaction to each of `state`'s checks.
    reactions: Vec<Reaction>,
    causes: Causes,
    state: SuiteState,
    announcer: Announcer,
    buffer: Vec<u8>,
}

impl Decision {
    /// The node at start. `latch` is what it last asked to be stored.
    pub fn new(mut settings: Settings, latch: Option<&str>, now: Now) -> Self {
        let (causes, emergency_latch, fault_latch) = Causes::start(latch);
        Self {
            links: settings.links.iter().map(|&link| Link::new(link, now.mono)).collect(),
            estop: Estop::new(settings.estop.clone(), now.mono),
            rescue: Override::new(settings.rescue),
            output_peers: Peers::default(),
            clock: Clock::new(now),
            modes: State::start(&settings.limits, emergency_latch, fault_latch),
            stepped: now.mono,
            sent: (Twist::ZERO, now.mono),
            output_due: now.mono,
            deadline: now.mono,
            reactions: Vec::new(),
            causes,
            state: SuiteState::default(),
            announcer: Announcer::new(std::mem::take(&mut settings.config), now.mono),
            buffer: Vec::new(),
            settings,
        }
    }

    fn decide(&mut self, now: Now, reset: bool, out: &mut dyn Outbox<Output>) {
        let mut inputs = Inputs { elapsed: now.mono - self.stepped, reset, ..Inputs::default() };
        self.stepped = now.mono;
        self.state.checks.clear();
        (inputs.estop, inputs.estop_silent) = self.estop.report(now.mono, &mut self.state.checks);
        self.check_own(now, &mut inputs, out);
        let (admission, expires, gate) = self.check_links(now.mono);
        let slowing = self.react(admission.profile, gate, &mut inputs);

        let radius = self.settings.radius;
        let rescue = self.rescue.command(now.mono);
        let admitted = if now.mono < expires { admission.command } else { Twist::ZERO };
        inputs.admitted = admitted.pace(radius);
        inputs.evades = admission.evades;
        inputs.enabled = rescue.is_some();
        inputs.rescue = rescue.unwrap_or_default().pace(radius);
        let before = self.modes;
        let decided;
        (self.modes, decided) = modes::step(&self.settings.limits, before, &inputs);

        let overridden = decided.mode == Mode::Override;
        let (wanted, expires) = match rescue {
            Some(rescue) if overridden => (rescue, now.mono + self.settings.hold),
            _ => (admitted, expires),
        };
        let moves = decided.speed > 0.0;
        let command =
            if moves { wanted * (decided.speed / wanted.pace(radius)) } else { Twist::ZERO };
        if command != self.sent.0 || now.mono >= self.output_due {
            self.send(command, now, out);
        }
        self.sent = (command, expires);
        let lapses =
            self.links.iter().filter_map(|link| link.lapses(now.mono)).fold(expires, Mono::min);
        self.deadline = if moves { self.output_due.min(lapses) } else { self.output_due };

        let checks = &self.state.checks;
        self.causes.note(checks, &self.reactions, gate.map(|index| &checks[index]));
        if let Some(text) = self.causes.latch_change(&before, &self.modes, checks, &self.reactions)
        {
            out.store_latch(text);
        }
        self.causes.explain(&decided, slowing, &mut self.state);
        self.state.stamp = now.ros;
        self.state.speed_limit =
            if overridden { decided.limit } else { decided.limit.min(admission.speed_limit) };
        self.announcer.announce(&self.state, now.mono, out);
    }

    /// Checks this process, its clock and its output.
    fn check_own(&mut self, now: Now, inputs: &mut Inputs, out: &mut dyn Outbox<Output>) {
        let checks = &mut self.state.checks;
        // The law gives a command until one output period after its expiry to be replaced.
        let late = if self.sent.0 == Twist::ZERO { 0.0 } else { now.mono - self.sent.1 };
        inputs.stalled = late > OUTPUT_PERIOD || inputs.elapsed > LINK_TIMEOUT;
        let (level, limit) = (Level::Bad.when(inputs.stalled), self.settings.hold + OUTPUT_PERIOD);
        checks
            .push("decision", "stalled", level, inputs.elapsed, limit)
            .because("this process did not run in time");
        if inputs.stalled {
            self.rescue.forget();
        }

        if let Some(step) = self.clock.report(now, checks) {
            out.log(Level::Warn, format_args!("the ROS clock stepped by {step:+.1} s"));
        }

        let (Peers { publishers, incompatible }, topic) =
            (&self.output_peers, &self.settings.output_topic);
        let level = Level::Bad.when(!publishers.is_empty());
        let check = checks.push("output", "publishers", level, publishers.len() as f64, 0.0);
        check.because(format_args!("{topic} is also published by"));
        for publisher in publishers {
            check.because(format_args!(" {publisher}"));
        }
        checks.push_compatibility("output", topic, incompatible.as_deref(), Level::Warn);
    }

    /// Gathers the fresh reports. Returns the admission, its expiry, and where its check is.
    fn check_links(&mut self, now: Mono) -> (Admission, Mono, Option<usize>) {
        let checks = &mut self.state.checks;
        let mut first = 0;
        for link in &self.links {
            link.report(now, checks);
            first = checks.len();
            for check in link.fresh(now).iter().flat_map(|report| report.checks.iter()) {
                checks.push_copy(check);
            }
        }
        let Some(report) = self.links.last().and_then(|envelope| envelope.fresh(now)) else {
            return (Admission::default(), now, None);
        };
        let expires = report.sent + self.settings.hold;
        let gate = (first..checks.len()).find(|&index| checks[index].name == Admission::CHECK);
        if now >= expires && report.admission.command != Twist::ZERO {
            checks
                .push("envelope", "expired", Level::Warn, now - report.sent, self.settings.hold)
                .because("the admitted command has run out, and no newer one has come");
        }
        (report.admission, expires, gate)
    }

    /// Turns the checks into the step's inputs. Returns where the check is that slows the robot.
    fn react(&mut self, profile: u32, gate: Option<usize>, inputs: &mut Inputs) -> Option<usize> {
        let defaults = Reactions::default();
        let reactions = self.settings.reactions.get(profile as usize).unwrap_or(&defaults);
        reactions.combine(&mut self.state.checks);
        let checks = &self.state.checks;
        // The gate's verdict is already in the admitted command, so it takes no reaction.
        let to = |(index, check): (usize, &Check)| {
            if Some(index) == gate { Reaction::Ignore } else { reactions.to(check) }
        };
        self.reactions.clear();
        self.reactions.extend(checks.iter().enumerate().map(to));
        for (check, &reaction) in checks.iter().zip(&self.reactions) {
            inputs.warn |= reaction == Reaction::Slow;
            inputs.halt |= reaction == Reaction::Stop;
            inputs.lasting |= reaction.latches_in_time(check);
            inputs.latch |= reaction == Reaction::Latch;
        }
        let level = gate.map(|index| checks[index].level);
        (inputs.limited, inputs.blocked) = (level == Some(Level::Warn), level == Some(Level::Bad));
        self.reactions.iter().position(|&reaction| reaction == Reaction::Slow).or(gate)
    }

    fn send(&mut self, twist: Twist, now: Now, out: &mut dyn Outbox<Output>) {
        let header =
            self.settings.output_frame.as_ref().map(|frame| Header { stamp: now.ros, frame });
        out.publish(Output::Command, Command { header, twist }.encode(&mut self.buffer));
        self.output_due = now.mono + OUTPUT_PERIOD;
    }
}

impl Core for Decision {
    type Input = Input;
    type Output = Output;

    fn handle_message(
        &mut self,
        input: Input,
        bytes: &[u8],
        now: Now,
        _out: &mut dyn Outbox<Output>,
    ) -> Result<(), Rejected> {
        self.deadline = now.mono;
        match input {
            Input::Link(index) => self.links[index].receive(bytes, now.mono),
            Input::Estop => self.estop.receive(bytes, now.mono),
            Input::Enable => self.rescue.receive_enable(bytes, now.mono),
            Input::Rescue => self.rescue.receive_command(bytes, now.mono),
            Input::Output => Ok(()),
        }
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<Output>) {
        self.decide(now, false, out);
    }

    fn deadline(&self) -> Mono {
        self.deadline
    }

    fn is_healthy(&self, now: Mono) -> bool {
        self.links.iter().all(|link| link.fresh(now).is_some())
    }

    fn handle_peers(&mut self, input: Input, peers: &Peers) {
        match input {
            Input::Output => self.output_peers.clone_from(peers),
            Input::Estop => self.estop.set_peers(peers),
            _ => {}
        }
    }

    fn handle_reset(&mut self, now: Now, out: &mut dyn Outbox<Output>) -> Result<String, String> {
        let was_latched = self.modes.is_latched();
        self.estop.reset();
        self.decide(now, true, out);
        if self.modes.is_latched() {
            Err(format!("refused while the cause lasts: {}", self.causes.fault()))
        } else {
            // Whoever clears a latch has not been told of an obstacle that is out of view.
            out.publish(Output::Reset, Bool(!was_latched).encode(&mut self.buffer));
            let forgot = "there was no latch; remembered obstacles are dropped";
            Ok(if was_latched { "the latch is cleared" } else { forgot }.into())
        }
    }

    fn handle_shutdown(&mut self, now: Now, out: &mut dyn Outbox<Output>) {
        self.send(Twist::ZERO, now, out);
        self.state.stamp = now.ros;
        Causes::explain_shutdown(&mut self.state);
        self.announcer.announce(&self.state, now.mono, out);
    }
}
