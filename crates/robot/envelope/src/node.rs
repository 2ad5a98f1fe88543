//! The core: hands each message to its reader, has the command judged, and reports the admission.

use glam::DVec2;
use safety_base::{Core, Mono, Now, Outbox, Peers, Rejected, Twist};
use safety_e2e::{HEADER, Sender};
use safety_wire::{Admission, Bool, Message, Report};

use crate::body::Body;
use crate::command::Request;
use crate::markers::Drawing;
use crate::pilot::Pilot;
use crate::profile::Selection;
use crate::senses::{Evidence, Senses};
use crate::settings::Settings;
use crate::zones::Zones;
use crate::{ADMISSION_PERIOD, verdict};

/// Seconds between pictures.
const MARKER_PERIOD: f64 = 0.1;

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
    /// The name of a profile.
    Profile,
    /// A changed outline.
    Footprint,
    /// Word from `decision` that a reset was granted, and whether remembered obstacles go.
    Reset,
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
    /// The settings with no profile, and then with each.
    profiles: Vec<Settings>,
    selection: Selection,
    body: Option<Body>,
    request: Request,
    senses: Senses,
    zones: Zones,
    pilot: Pilot,
    report: Report,
    sender: Sender,
    drawing: Drawing,
    drawing_due: Mono,
    /// Whether the last picture showed a point that allows no motion.
    drew_block: bool,
    deadline: Mono,
    buffer: Vec<u8>,
}

impl Envelope {
    /// The node at start. `profiles` differ from `plain` only in their limits and zones.
    pub fn new(plain: Settings, profiles: Vec<Settings>, now: Now) -> Self {
        crate::gate::prepare();
        Self {
            selection: Selection::default(),
            body: plain.footprint_topic.clone().map(|topic| Body::new(topic, now.mono)),
            request: Request::default(),
            senses: Senses::new(&plain, now.mono),
            zones: Zones::default(),
            pilot: Pilot::default(),
            report: Report::default(),
            sender: Sender::new(plain.link, 0),
            drawing: Drawing::default(),
            drawing_due: now.mono,
            drew_block: false,
            deadline: now.mono,
            buffer: Vec::new(),
            profiles: [plain].into_iter().chain(profiles).collect(),
        }
    }

    /// Fills in the admission and its check. Returns the point that limits it.
    fn admit(&mut self, asked: Twist, evidence: Evidence, now: Mono) -> Option<DVec2> {
        let (admission, checks) = (&mut self.report.admission, &mut self.report.checks);
        let settings = &self.profiles[admission.profile as usize];
        let scene = self.senses.scene(settings, evidence.time);
        let zone = self.zones.judge(&scene, settings.clamp(asked), now);
        let command = settings.clamp(asked) * zone.map_or(1.0, |zone| zone.share);
        if let Some(zone) = zone.filter(|zone| zone.share == 0.0) {
            self.pilot.rest();
            admission.speed_limit = 0.0;
            verdict::of_zone(&zone, checks);
            return Some(zone.place);
        }

        let others = self.senses.history.twists(evidence.reading);
        let judged = self.pilot.judge(&scene, command, others, evidence.timing);
        (admission.command, admission.evades) = (command * judged.share, judged.evades);
        let place = match zone {
            Some(zone) if judged.share == 1.0 => {
                verdict::of_zone(&zone, checks);
                Some(zone.place)
            }
            _ => {
                verdict::of_gate(settings, asked, &judged, checks);
                judged.limit.cause.place().filter(|_| judged.share < 1.0)
            }
        };
        if zone.is_some() || judged.share < 1.0 {
            admission.speed_limit = admission.command.pace(settings.footprint.radius);
        }
        match place.filter(|_| judged.share == 0.0).map(|place| scene.pose.transform_point2(place))
        {
            Some(at) => self.senses.memory.hold(at),
            None => self.senses.memory.release(),
        }
        place
    }

    fn reshape(&mut self, bytes: &[u8], now: Mono) -> Result<(), Rejected> {
        let Some(body) = &mut self.body else { return Ok(()) };
        let outline = body.receive(&self.profiles[0].frame, &self.senses.transforms, bytes, now)?;
        if outline != self.profiles[0].footprint.outline {
            self.profiles.iter_mut().for_each(|settings| settings.set_footprint(outline.clone()));
        }
        Ok(())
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
        if matches!(input, Input::Command | Input::Lidar(_) | Input::Footprint) {
            self.deadline = now.mono;
        }
        let settings = &self.profiles[self.selection.current(now.mono)];
        match input {
            Input::Command => self.request.receive(settings, bytes, now),
            Input::Lidar(index) => self.senses.receive_sweep(settings, index, bytes, now),
            // A profile's lower top speed says nothing of how fast the robot is.
            Input::Odometry => self.senses.receive_odometry(&self.profiles[0], bytes, now),
            Input::Transforms | Input::StaticTransforms => Ok(self.senses.transforms.insert(
                bytes,
                input == Input::StaticTransforms,
                now.mono,
            )?),
            Input::Profile => self.selection.receive(&self.profiles, bytes, now.mono),
            Input::Footprint => self.reshape(bytes, now.mono),
            Input::Reset => {
                match Bool::decode(bytes)? {
                    Bool(true) => self.senses.forget(now.mono),
                    Bool(false) => self.senses.doubt(now.mono),
                }
                Ok(())
            }
        }
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<Output>) {
        let (now, profile) = (now.mono, self.selection.current(now.mono));
        let (settings, checks) = (&self.profiles[profile], &mut self.report.checks);
        self.deadline = now + ADMISSION_PERIOD;
        if profile != self.report.admission.profile as usize {
            self.pilot.rest();
        }
        checks.clear();
        self.selection.report(&self.profiles, now, checks);
        let asked = self.request.report(&settings.command, now, checks);
        let shaped = self.body.as_ref().is_none_or(|body| body.report(now, checks));
        let evidence = self.senses.report(settings, now, checks).filter(|_| shaped);
        let speed_limit = evidence.map_or(0.0, |_| settings.max_speed);
        self.report.sent = now;
        self.report.admission =
            Admission { speed_limit, profile: profile as u32, ..Admission::default() };
        let limit = match evidence {
            Some(evidence) if asked != Twist::ZERO => self.admit(asked, evidence, now),
            _ => {
                self.pilot.rest();
                None
            }
        };
        let (settings, command) = (&self.profiles[profile], self.report.admission.command);
        self.senses.history.add_command(settings, command, now);
        let protect = |data: &mut [u8]| self.sender.protect(data);
        out.publish(Output::Report, self.report.seal(&mut self.buffer, HEADER, protect));

        let blocked = limit.is_some() && command == Twist::ZERO;
        if now >= self.drawing_due || (blocked && !self.drew_block) {
            (self.drawing_due, self.drew_block) = (now + MARKER_PERIOD, blocked);
            let speed = settings.footprint.speed(command);
            let stop = evidence.filter(|_| speed > 0.0).map_or(
                Twist::ZERO,
                |Evidence { timing, .. }| {
                    let travel = settings.law.travel(speed, &timing.gate);
                    command * ((travel - timing.travelled) / speed)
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
            Input::Odometry => self.senses.odometry.set_peers(peers),
            Input::Lidar(index) => self.senses.lidars[index].watch.set_peers(peers),
            _ => {}
        }
    }
}
