//! The core on simulated time, with one monitor and the envelope reporting to it.

use std::fmt;

use safety_base::{Check, Core, Level, Mono, Now, Outbox, Rejected, Stamp, Twist};
use safety_decision::modes::Limits;
use safety_decision::{Decision, EstopSettings, Input, LinkSettings, Output};
use safety_decision::{OverrideSettings, Settings};
use safety_e2e::{HEADER, Link, Sender};
use safety_wire::{Admission, Bool, Command, Message, Mode, Report, SuiteState};

pub const MONITOR: usize = 0;
pub const ENVELOPE: usize = 1;
pub const NANOSECOND: f64 = 1e-9;
/// Long enough for `resume_after` and the ramp.
pub const RESUME: f64 = 0.6;
/// And for `latch_after`.
pub const LATCH: f64 = 1.6;
pub const START: Now = Now { mono: Mono(9_000_000_000), ros: Stamp(1_700_000_000_000_000_000) };

pub fn settings() -> Settings {
    let link = |node, id| LinkSettings { node, link: Link::profile7(id) };
    Settings {
        limits: Limits {
            resume_after: 0.5,
            latch_after: 1.5,
            settle: 0.4,
            ramp: 100.0,
            slow_speed: 0.5,
            override_speed: 0.25,
            auto_reset: false,
        },
        hold: 0.1,
        radius: 0.5,
        links: vec![link("monitor", 1), link("envelope", 2)],
        reactions: Vec::new(),
        estop: EstopSettings { topic: "/estop".into(), timeout: None },
        rescue: OverrideSettings::default(),
        output_frame: None,
        output_topic: "/cmd_vel".into(),
        config: "robot: {}".into(),
    }
}

pub fn forward(speed: f64) -> Twist {
    Twist::new(speed, 0.0, 0.0)
}

/// What the core has asked of its driver.
#[derive(Default)]
pub struct Asked {
    now: Mono,
    pub published: Vec<(Mono, Output, Vec<u8>)>,
    pub logged: Vec<(Level, String)>,
    pub stored: Vec<Option<String>>,
}

impl Outbox<Output> for Asked {
    fn publish(&mut self, output: Output, bytes: &[u8]) {
        self.published.push((self.now, output, bytes.to_vec()));
    }

    fn log(&mut self, level: Level, text: fmt::Arguments<'_>) {
        self.logged.push((level, text.to_string()));
    }

    fn store_latch(&mut self, cause: Option<&str>) {
        self.stored.push(cause.map(Into::into));
    }
}

/// The far end of a link.
pub struct Node {
    pub sender: Sender,
    pub report: Report,
    pub alive: bool,
}

impl Node {
    pub fn seal(&mut self, sent: Mono) -> Vec<u8> {
        self.report.sent = sent;
        self.report.seal(&mut Vec::new(), HEADER, |data| self.sender.protect(data)).to_vec()
    }
}

pub struct Rig {
    pub core: Decision,
    pub now: Now,
    pub nodes: Vec<Node>,
    /// Messages that arrive at every step.
    pub repeated: Vec<(Input, Vec<u8>)>,
    pub asked: Asked,
}

impl Rig {
    /// Before its first tick. All is well, and the envelope admits 1 m/s of a possible 2.
    pub fn start(settings: Settings, latch: Option<&str>, now: Now) -> Self {
        let node = |link: &LinkSettings| Node {
            sender: Sender::new(link.link, 0),
            report: Report::default(),
            alive: true,
        };
        let nodes = settings.links.iter().map(node).collect();
        let core = Decision::new(settings, latch, now);
        let mut rig = Self { core, now, nodes, repeated: Vec::new(), asked: Asked::default() };
        *rig.admission() =
            Admission { command: forward(1.0), speed_limit: 2.0, ..Admission::default() };
        rig.gate(Level::Ok);
        rig
    }

    pub fn new(settings: Settings) -> Self {
        Self::start(settings, None, START)
    }

    /// At full speed, with the command just sent and nothing on record before that.
    pub fn driving(settings: Settings) -> Self {
        let mut rig = Self::new(settings);
        rig.run(RESUME);
        rig.wait(0.02);
        rig.asked = Asked::default();
        assert_eq!(rig.step(0.0), forward(1.0));
        rig
    }

    pub fn admission(&mut self) -> &mut Admission {
        &mut self.nodes[ENVELOPE].report.admission
    }

    /// Sets the envelope's verdict on the free distance.
    pub fn gate(&mut self, level: Level) {
        let checks = &mut self.nodes[ENVELOPE].report.checks;
        checks.clear();
        checks.push("command", "valid", Level::Ok, 0.0, 0.0);
        let free = if level == Level::Ok { 5.0 } else { 0.1 };
        checks.push("front", Admission::CHECK, level, free, 0.2);
    }

    /// Sets the monitor's verdicts, each on a `source.check`. A source `picture` never latches.
    pub fn verdicts(&mut self, verdicts: &[(&str, Level)]) {
        let checks = &mut self.nodes[MONITOR].report.checks;
        checks.clear();
        for &(name, level) in verdicts {
            let (source, name) = name.split_once('.').unwrap();
            checks.push(source, name, level, 1.0, 0.0).latches = source != "picture";
        }
    }

    /// Lets time pass without a call.
    pub fn wait(&mut self, seconds: f64) {
        self.now = Now { mono: self.now.mono + seconds, ros: self.now.ros + seconds };
    }

    pub fn deliver(&mut self, input: Input, bytes: &[u8]) -> Result<(), Rejected> {
        self.core.handle_message(input, bytes, self.now, &mut self.asked)
    }

    pub fn press(&mut self, pressed: bool) {
        self.deliver(Input::Estop, &Bool(pressed).to_bytes()).unwrap();
    }

    /// Waits, delivers all that is sent, and ticks. Returns the command in force.
    pub fn step(&mut self, seconds: f64) -> Twist {
        self.wait(seconds);
        for index in 0..self.nodes.len() {
            if self.nodes[index].alive {
                let bytes = self.nodes[index].seal(self.now.mono);
                self.deliver(Input::Link(index), &bytes).unwrap();
            }
        }
        for (input, bytes) in self.repeated.clone() {
            self.deliver(input, &bytes).unwrap();
        }
        self.asked.now = self.now.mono;
        self.core.handle_tick(self.now, &mut self.asked);
        assert!(self.core.deadline() > self.now.mono);
        let bytes = self.last(Output::Command);
        Command::decode(bytes, bytes.len() > 52).unwrap().twist
    }

    /// Steps every 10 ms.
    pub fn run(&mut self, seconds: f64) -> Twist {
        (0..(seconds * 100.0).round() as u32).map(|_| self.step(0.01)).reduce(|_, b| b).unwrap()
    }

    pub fn reset(&mut self) -> Result<String, String> {
        self.core.handle_reset(self.now, &mut self.asked)
    }

    pub fn last(&self, wanted: Output) -> &[u8] {
        &self.asked.published.iter().rfind(|(_, output, _)| *output == wanted).unwrap().2
    }

    /// Seconds from `since` to each message on record.
    pub fn times(&self, wanted: Output, since: Mono) -> Vec<f64> {
        let published = self.asked.published.iter().filter(|(_, output, _)| *output == wanted);
        published.map(|&(time, ..)| time - since).collect()
    }

    pub fn state(&self) -> SuiteState {
        SuiteState::decode(self.last(Output::State)).unwrap()
    }

    /// A `source.check` in the last state.
    pub fn check(&self, name: &str) -> Option<Check> {
        let named = |check: &&Check| name.split_once('.') == Some((&check.source, &check.name));
        self.state().checks.iter().find(named).cloned()
    }

    #[track_caller]
    pub fn assert_cause(&self, mode: Mode, name: &str, words: &str) {
        let state = self.state();
        assert_eq!((state.mode, &*format!("{}.{}", state.source, state.check)), (mode, name));
        assert!(state.cause.contains(words), "{}", state.cause);
    }
}
