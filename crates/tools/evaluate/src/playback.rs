//! Runs the suite over a bag, on the bag's log times.

use safety_bag::Bag;
use safety_base::{Now, Rejected, Stamp};
use safety_suite::{Config, Published, Runner, Start, Timeline, absolute, round, wire};
use safety_wire::{Bool, Message, Mode, Odometry};

use crate::Outcome;
use crate::clock::Clock;
use crate::detect::{Evidence, Failures};
use crate::frames::Frames;
use crate::inject::{Injected, Injector};
use crate::plan::Plan;
use crate::report::Report;
use crate::routes::{AT_REST, Routes};
use crate::topics::is_static_transforms;

/// The suite runs through this many seconds of total silence, the longest timeout that a sensor can
/// have. The rest of a longer gap is skipped, and the suite starts afresh.
const LONGEST_SILENCE: f64 = 61.0;
/// Once silences of over `SHORT_SILENCE` add up to this many seconds and that much for each message,
/// all are cut to that, so that the work stays in proportion to the number of messages.
const SILENCE_BUDGET: f64 = 3600.0;
const SHORT_SILENCE: f64 = 1.0;
/// A few messages that lie this many seconds before or after all the others have wrong log times.
const WILD: f64 = 86_400.0;
/// "A few" is one in this many.
const FEW: u64 = 100;
/// A recorder may log a reset before the message that ended the latch's cause, so one that is
/// refused is asked for again for this many seconds.
const RESET_PATIENCE: f64 = 0.5;
/// Progress is told after this many messages.
const STRIDE: u64 = 64;

/// One run of the suite over a bag.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub bag: &'a Bag,
    pub plans: &'a [Plan],
    /// The seconds that count. The suite runs from the bag's start all the same.
    pub from: f64,
    pub to: f64,
    /// The checks are watched while these last.
    pub faults: &'a [Injected],
    pub injects: bool,
    /// Whether a latch waits for the next recorded reset, if the bag has any.
    pub follows_resets: bool,
    /// The ROS time, where it is not the log time.
    pub clock: Option<Clock>,
}

/// The running suite and its clock.
struct Playback<'a> {
    pass: Pass<'a>,
    config: &'a Config,
    static_transforms: Vec<u8>,
    runner: Runner,
    injector: Injector,
    audience: Audience<'a>,
    origin: Stamp,
    holds_latches: bool,
    /// Until when a reset is asked for.
    reset: Option<Stamp>,
    trip: Trip,
    delivered: u64,
    total: u64,
    /// Seconds of long silences that were run through, and how many were cut short.
    silence: f64,
    gaps: u64,
}

/// All that follows what the suite publishes.
struct Audience<'a> {
    timeline: Timeline,
    failures: Failures,
    report: Option<&'a mut Report>,
}

/// How far the recorded robot drove.
#[derive(Default)]
struct Trip {
    topic: String,
    last: Option<f64>,
    metres: Option<f64>,
}

impl<'a> Pass<'a> {
    /// Fills in `outcome`, and returns what was seen of the faults.
    pub fn play(
        self,
        report: Option<&'a mut Report>,
        progress: &dyn Fn(f64),
        outcome: &mut Outcome,
    ) -> Result<Evidence, String> {
        let (bag, (first, last)) = (self.bag, self.bag.span().unwrap_or_default());
        let mut playback = Playback::new(self, first, report);
        outcome.topics.iter_mut().for_each(|count| count.used = false);
        'plans: for (index, plan) in self.plans.iter().enumerate() {
            if index > 0 && !playback.reach(plan.since, &mut outcome.warnings) {
                break;
            }
            let suite = start(&plan.config, first, None, false);
            let mut routes = Routes::new(bag, plan, &suite, outcome)
                .map_err(|why| format!("nothing to evaluate: {why}"))?;
            let counts = outcome.topics.iter_mut().enumerate();
            for (_, count) in counts.filter(|(i, count)| routes.uses(*i) && !count.used) {
                (count.used, count.rejected, count.first_rejection) = (true, 0, None);
                playback.total += count.messages;
            }
            playback.holds_latches = self.follows_resets && routes.reset.is_some();
            outcome.recorded_resets |= playback.holds_latches;
            playback.configure(&plan.config, static_transforms(bag, &routes));

            let next = self.plans.get(index + 1).map(|next| next.since);
            let clock = self.clock.map(|clock| clock.topic);
            clock.iter().for_each(|&topic| outcome.topics[topic].used = true);
            let mut messages = bag.messages(|topic| routes.uses(topic) || Some(topic) == clock);
            while let Some(message) = messages.next_message() {
                let (topic, time) = (message.topic, message.time);
                if next.is_some_and(|next| time >= next) {
                    break;
                } else if time < plan.since {
                    continue;
                } else if !playback.reach(time, &mut outcome.warnings) {
                    outcome.damage = messages.damage().to_vec();
                    break 'plans;
                } else if let Some(clock) = playback.pass.clock.as_mut()
                    && clock.topic == topic
                {
                    clock.set(message.bytes);
                    playback.runner.set_clock(clock.now);
                    continue;
                }
                playback.delivered += 1;
                let send = &mut |topic: &str, bytes: &[u8]| playback.send(topic, bytes);
                if let Err(reason) = routes.deliver(topic, message.bytes, send) {
                    outcome.topics[topic].reject(reason);
                }
                playback.ask_for_reset((routes.reset == Some(topic)).then_some(message.bytes));
                if playback.delivered.is_multiple_of(STRIDE) {
                    let counted = playback.delivered as f64 / playback.total as f64;
                    progress(counted.max((time - playback.origin) / self.to));
                }
            }
            outcome.damage = messages.damage().to_vec();
        }
        if playback.delivered == 0 {
            return Err("nothing to evaluate: none of its sensors' messages can be read".into());
        }
        Ok(playback.finish(last, outcome))
    }
}

fn start(config: &Config, time: Stamp, clock: Option<Clock>, holds_latches: bool) -> Runner {
    let now = Now { ros: clock.map_or(time, |clock| clock.now), ..Now::at(time) };
    // As in shadow mode, the base obeyed another's commands and never these.
    let start = Start { now, shadow: true, auto_reset: !holds_latches, ..Start::default() };
    let mut runner = Runner::new(wire(config, &start), time);
    clock.iter().for_each(|clock| runner.set_clock(clock.now));
    runner
}

/// A live suite is sent all static transforms at its start, whenever the recorder got them.
fn static_transforms(bag: &Bag, routes: &Routes) -> Vec<u8> {
    let mut frames = Frames::default();
    let mut messages = bag.messages(|topic| routes.direct(topic).is_some_and(is_static_transforms));
    while let Some(message) = messages.next_message() {
        frames.add(message.bytes, true);
    }
    frames.message(false)
}

impl<'a> Playback<'a> {
    fn new(pass: Pass<'a>, first: Stamp, report: Option<&'a mut Report>) -> Self {
        let config = &pass.plans[0].config;
        let timeline = Timeline::new(first).skipping(pass.from);
        Self {
            pass,
            config,
            static_transforms: Vec::new(),
            runner: Runner::new(Vec::new(), first),
            injector: Injector::new(if pass.injects { pass.faults } else { &[] }, config),
            audience: Audience { timeline, failures: Failures::new(pass.faults), report },
            origin: first,
            holds_latches: false,
            reset: None,
            trip: Trip::default(),
            delivered: 0,
            total: 0,
            silence: 0.0,
            gaps: 0,
        }
    }

    fn configure(&mut self, config: &'a Config, static_transforms: Vec<u8>) {
        (self.config, self.static_transforms) = (config, static_transforms);
        self.trip.topic = config.odometry.as_ref().map_or(String::new(), |it| absolute(&it.topic));
        self.audience.report.iter_mut().for_each(|report| report.configure(config));
        self.restart(self.runner.time());
    }

    fn restart(&mut self, time: Stamp) {
        self.runner = start(self.config, time, self.pass.clock, self.holds_latches);
        // A bad transform is counted when its own message comes.
        let _ = self.send("/tf_static", &self.static_transforms.clone());
    }

    /// Gives the suite a recorded message, as the faults leave it.
    fn send(&mut self, topic: &str, bytes: &[u8]) -> Result<(), Rejected> {
        let time = self.runner.time();
        if topic == self.trip.topic {
            self.trip.add(self.audience.timeline.counted(time), bytes);
        }
        match self.injector.apply(topic, bytes, time, time - self.origin) {
            Some(bytes) => self.audience.deliver(&mut self.runner, topic, bytes),
            None => Ok(()),
        }
    }

    fn ask_for_reset(&mut self, recorded: Option<&[u8]>) {
        // A reset that only cleared a latch would drop obstacles here, if the latch has ended.
        let is_latched = self.audience.timeline.state().mode == Mode::Latched;
        let is_due = recorded.is_some_and(|it| is_latched || Bool::decode(it) == Ok(Bool(true)));
        let now = self.runner.time();
        let until = if is_due { Some(now + RESET_PATIENCE) } else { self.reset };
        self.reset = until.filter(|&until| now <= until && self.runner.reset().is_err());
    }

    /// Moves on to a message's time, unless it and all after it are to be left out.
    fn reach(&mut self, time: Stamp, warnings: &mut Vec<String>) -> bool {
        let is_wild = time - self.runner.time() > WILD;
        if is_wild && self.delivered <= self.total / FEW {
            let note = "some log times are days before all the others; times count from the rest";
            warnings.extend(warnings.iter().all(|other| other != note).then(|| note.into()));
            self.origin = time;
            self.audience.timeline = Timeline::new(time).skipping(self.pass.from);
            self.restart(time);
        } else if time - self.origin > self.pass.to
            || (is_wild && self.total.saturating_sub(self.delivered) <= self.total / FEW)
        {
            return false;
        } else if !self.advance(time) {
            self.gaps += 1;
            self.restart(time);
        }
        true
    }

    /// Runs the suite towards `time`, and says whether it got there.
    fn advance(&mut self, time: Stamp) -> bool {
        let now = self.runner.time();
        let budget = SILENCE_BUDGET + SHORT_SILENCE * self.delivered as f64;
        let longest = if self.silence < budget { LONGEST_SILENCE } else { SHORT_SILENCE };
        let until = time.min(now + longest);
        if until - now > SHORT_SILENCE {
            self.silence += until - now;
        }
        while let Some((due, topic, bytes)) = self.injector.release(until) {
            self.runner.advance(due, |message| self.audience.hear(message));
            // The suite's own checks report a rejected message.
            let _ = self.audience.deliver(&mut self.runner, &topic, &bytes);
        }
        self.runner.advance(until, |message| self.audience.hear(message));
        until == time
    }

    fn finish(mut self, last: Stamp, outcome: &mut Outcome) -> Evidence {
        let mut end = last.min(self.origin + self.pass.to).max(self.runner.time());
        if end - self.runner.time() > WILD {
            let note = "some log times are days after all the others, and are left out";
            outcome.warnings.push(note.into());
            end = self.runner.time();
        }
        self.advance(end);
        outcome.summary = self.audience.timeline.summary(end);
        outcome.driven_m = self.trip.metres.map(round);
        if self.gaps > 0 {
            outcome.warnings.push(format!(
                "the suite was started afresh after each long gap in the log times ({})",
                self.gaps
            ));
        }
        Evidence { failures: self.audience.failures, affected: self.injector.affected() }
    }
}

impl Audience<'_> {
    fn deliver(&mut self, runner: &mut Runner, topic: &str, bytes: &[u8]) -> Result<(), Rejected> {
        if let Some((report, type_name)) = self.report.as_mut().zip(runner.expects(topic)) {
            let message = Published { time: runner.time(), topic, type_name, bytes };
            report.observe(message, &self.timeline);
        }
        runner.deliver(topic, bytes)
    }

    fn hear(&mut self, message: Published<'_>) {
        if self.timeline.observe(message)
            && let Some(seconds) = self.timeline.counted(message.time)
        {
            self.failures.observe(seconds, self.timeline.state());
        }
        if let Some(report) = &mut self.report {
            report.observe(message, &self.timeline);
            report.record(message, &self.timeline);
        }
    }
}

impl Trip {
    fn add(&mut self, seconds: Option<f64>, bytes: &[u8]) {
        let (Some(seconds), Ok(odometry)) = (seconds, Odometry::decode(bytes)) else { return };
        let span = seconds - self.last.replace(seconds).unwrap_or(seconds);
        let speed = Some(odometry.twist.speed()).filter(|&speed| speed >= AT_REST).unwrap_or(0.0);
        *self.metres.get_or_insert(0.0) += speed * span.clamp(0.0, SHORT_SILENCE);
    }
}
