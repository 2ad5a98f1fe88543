//! The core: keeps the evidence fresh, has each command judged, and reports the admission.

use glam::DVec2;
use safety_base::{Core, Feed, Level, Mono, Now, Outbox, Peers, Rejected, Twist, Watch};
use safety_e2e::{HEADER, Sender};
use safety_wire::{Admission, Message, Odometry, Report, TransformTree};

use crate::ADMISSION_PERIOD;
use crate::command::Request;
use crate::gate::Inputs;
use crate::history::History;
use crate::lidar::Lidar;
use crate::markers::Drawing;
use crate::pilot::{Pilot, Verdict};
use crate::settings::Settings;

/// Seconds that the envelope waits beyond a source's timeout, so that the source's monitor names
/// the fault first. The law counts the data's age all the while.
const GRACE: f64 = 0.15;
/// Seconds between pictures.
const MARKER_PERIOD: f64 = 0.1;
/// The name of the check that a source gives the envelope what it needs.
const USABLE: &str = "usable";

/// What `envelope` listens to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The planner's command.
    Command,
    /// The odometry.
    Odometry,
    /// A lidar, by its place in the settings.
    Lidar(usize),
    /// `/tf`.
    Transforms,
    /// `/tf_static`.
    StaticTransforms,
}

/// What `envelope` publishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The admission, for `decision`.
    Report,
    /// The picture.
    Markers,
}

/// The `envelope` node's logic.
#[derive(Debug)]
pub struct Envelope {
    settings: Settings,
    /// Commands admitted before this process started may act until then.
    settled: Mono,
    request: Request,
    odometry: Watch,
    lidars: Vec<Lidar>,
    transforms: TransformTree,
    history: History,
    pilot: Pilot,
    report: Report,
    sender: Sender,
    drawing: Drawing,
    drawing_due: Mono,
    deadline: Mono,
    buffer: Vec<u8>,
}

impl Envelope {
    /// The node at start.
    pub fn new(settings: Settings, now: Now) -> Self {
        let watch = |feed: &Feed| Watch::new(feed.clone(), now.mono);
        Self {
            settled: now.mono + (settings.law.delay + settings.law.timeout),
            request: Request::default(),
            odometry: watch(&settings.odometry),
            lidars: settings.lidars.iter().map(|lidar| Lidar::new(watch(&lidar.feed))).collect(),
            transforms: TransformTree::default(),
            history: History::default(),
            pilot: Pilot::default(),
            report: Report::default(),
            sender: Sender::new(settings.link, 0),
            drawing: Drawing::default(),
            drawing_due: now.mono,
            deadline: now.mono,
            buffer: Vec::new(),
            settings,
        }
    }

    fn receive_odometry(&mut self, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        let outcome = Odometry::decode(bytes).map_err(Rejected::from).and_then(|odometry| {
            let at = self.odometry.date(odometry.header.stamp, now)?;
            self.history.add_reading(&self.settings, odometry.twist, at);
            Ok(odometry.header.stamp)
        });
        self.odometry.record(outcome, now.mono)
    }

    /// Reports on each source. Returns the gate's timing if the evidence permits motion.
    fn evidence(&mut self, now: Mono) -> Option<Inputs> {
        let checks = &mut self.report.checks;
        let mut usable = |watch: &Watch, measured: Option<Mono>| {
            // Data may be as old as the timeout on arrival, and then the next may take as long.
            let Feed { source, timeout, .. } = watch.feed();
            let (silence, limit) = (watch.silence(now), timeout + GRACE);
            let current =
                measured.filter(|&at| silence <= limit && now - at <= limit + 2.0 * timeout);
            let missing =
                if silence > limit || measured.is_some() { Level::Bad } else { Level::Unchecked };
            let check =
                checks.push(source, USABLE, missing.when(current.is_none()), silence, limit);
            match watch.is_silent(now) {
                true => check.because(watch.explanation()),
                false => check.because("its sweeps hold no return"),
            };
            current
        };
        let mut oldest = Some(now);
        for lidar in &self.lidars {
            oldest = oldest.min(usable(&lidar.watch, lidar.measured));
        }
        let newest_reading =
            usable(&self.odometry, self.history.measured.map(|(_, newest)| newest));

        let braking = self.settings.law.braking;
        let since = oldest.min(newest_reading);
        self.history.fold(since.unwrap_or(now), braking);
        let (since, scanned, (first_reading, _)) = (since?, oldest?, self.history.measured?);
        let wait = (self.settled - since).max(first_reading - scanned);
        checks
            .push("envelope", "settled", Level::Warn.when(wait > 0.0), wait.max(0.0), 0.0)
            .because("commands from before this start may still be acting");
        (wait <= 0.0).then(|| Inputs {
            age: now - scanned,
            usual_age: self.lidars.iter().map(|lidar| lidar.usual_age).fold(0.0, f64::max),
            bound: self.history.bound(scanned, braking),
            ..Inputs::default()
        })
    }

    /// Fills in the admission and its check. Returns the point that limits it.
    fn admit(&mut self, asked: Twist, timing: Inputs) -> Option<DVec2> {
        let settings = &self.settings;
        let command = settings.clamp(asked);
        let views = self.lidars.iter().map(|lidar| &lidar.view);
        let Verdict { share, limit, by_unknown, needed, evades } =
            self.pilot.judge(settings, views, &self.history, command, timing);
        let (admitted, limited) = (command * share, share < 1.0);
        let speed_limit =
            if limited { admitted.pace(settings.footprint.radius) } else { settings.max_speed };
        self.report.admission = Admission { command: admitted, speed_limit, evades };

        let checks = &mut self.report.checks;
        let excess =
            (asked.speed() / settings.max_speed).max(asked.turn.abs() / settings.max_turn_rate);
        let level = if share == 0.0 {
            Level::Bad
        } else {
            Level::Warn.when(limited || excess > 1.0 + 1e-6)
        };
        if !limited && level != Level::Ok {
            checks
                .push(Request::SOURCE, Admission::CHECK, level, excess, 1.0)
                .because("the command is above max_speed or max_turn_rate");
            return None;
        }
        let lidar = self.lidars.get(limit.view);
        let source = lidar.map_or("envelope", |lidar| &lidar.watch.feed().source);
        let check =
            checks.push(source, Admission::CHECK, level, limit.travel, needed).never_latching();
        let what = if by_unknown { "unknown space" } else { "obstacle" };
        match limit.point {
            Some(DVec2 { x, y }) => check.because(format_args!("{what} at ({x:.2}, {y:.2}) m")),
            None => check.because("too fast to stop within the space that is watched"),
        };
        if !by_unknown && limit.travel < 0.01 && lidar.is_some_and(|lidar| lidar.view.inside > 0) {
            check.because(
                "; if the returns inside the footprint are the robot's own, add robot.masks",
            );
        }
        limit.point.filter(|_| limited)
    }
}

impl Core for Envelope {
    type Input = Input;
    type Output = Output;

    fn handle_message(
        &mut self,
        input: Input,
        bytes: &[u8],
        now: Now,
        _out: &mut dyn Outbox<Output>,
    ) -> Result<(), Rejected> {
        let settings = &self.settings;
        match input {
            Input::Command => {
                self.deadline = now.mono;
                self.request.receive(settings, bytes, now)
            }
            Input::Lidar(index) => {
                self.deadline = now.mono;
                self.lidars[index].receive(
                    settings,
                    &settings.lidars[index],
                    &self.transforms,
                    bytes,
                    now,
                )
            }
            Input::Odometry => self.receive_odometry(bytes, now),
            Input::Transforms | Input::StaticTransforms => {
                Ok(self.transforms.insert(bytes, input == Input::StaticTransforms, now.mono)?)
            }
        }
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<Output>) {
        let now = now.mono;
        self.deadline = now + ADMISSION_PERIOD;
        self.report.sent = now;
        self.report.checks.clear();
        self.report.admission = Admission::default();
        let asked = self.request.report(&self.settings.command, now, &mut self.report.checks);
        let timing = self.evidence(now);
        let mut limit = None;
        match timing {
            Some(timing) if asked != Twist::ZERO => limit = self.admit(asked, timing),
            Some(_) => {
                self.pilot.rest();
                self.report.admission.speed_limit = self.settings.max_speed;
            }
            None => self.pilot.rest(),
        }
        let (settings, command) = (&self.settings, self.report.admission.command);
        self.history.add_command(settings, command, now);
        let protect = |data: &mut [u8]| self.sender.protect(data);
        out.publish(Output::Report, self.report.seal(&mut self.buffer, HEADER, protect));

        if now >= self.drawing_due {
            self.drawing_due = now + MARKER_PERIOD;
            let speed = settings.footprint.speed(command);
            let stop = timing.filter(|_| speed > 0.0).map_or(
                Twist::ZERO,
                |Inputs { bound, age, .. }| {
                    command * (settings.law.travel(speed, bound, age) / speed)
                },
            );
            out.publish(
                Output::Markers,
                self.drawing.draw(settings, stop, limit, &mut self.buffer),
            );
        }
    }

    fn deadline(&self) -> Mono {
        self.deadline
    }

    fn handle_peers(&mut self, input: Input, peers: &Peers) {
        match input {
            Input::Command => self.request.set_peers(peers),
            Input::Odometry => self.odometry.set_peers(peers),
            Input::Lidar(index) => self.lidars[index].watch.set_peers(peers),
            Input::Transforms | Input::StaticTransforms => {}
        }
    }
}
