//! Measures braking, actuation delay and sensor latency from bags of test stops.

mod lag;
mod series;
mod stop;
mod text;
mod traces;

use safety_bag::Bag;
use safety_suite::absolute;
use serde::Serialize;

use self::stop::{Measured, RUN_UP, Trigger};
use self::traces::Traces;
use super::cast::Cast;
use super::survey::{Kind, Stream, Survey};
use super::timing::Clock;
use crate::TopicCount;

/// The share of a sensor's messages that arrive within its latency.
const NEARLY_ALL: f64 = 0.99;
/// Fewer stops than this do not show how they differ.
const ENOUGH: usize = 3;

/// Topics to take in place of those that the bag suggests.
#[derive(Clone, Debug, Default)]
pub struct BrakingTopics {
    /// The commands to the base.
    pub command: Option<String>,
    /// The odometry.
    pub odometry: Option<String>,
}

/// What the bags so far show. These fields are the JSON document of `safety calibrate braking`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Braking {
    /// The least deceleration of any stop.
    pub braking: Option<f64>,
    /// The longest delay after a command of zero.
    pub actuation_delay: Option<f64>,
    /// The longest delay after the end of the commands.
    pub command_timeout: Option<f64>,
    /// Each sensor of each bag.
    pub sensors: Vec<Latency>,
    /// Each stop in order.
    pub stops: Vec<TestStop>,
    /// What the bags lack, and what the figures rest on.
    pub warnings: Vec<String>,
}

/// How old one sensor's data is when it arrives, in seconds.
#[derive(Clone, Debug, Serialize)]
pub struct Latency {
    /// The bag's name.
    pub bag: String,
    /// The sensor's topic.
    pub topic: String,
    /// For nearly all messages, if the bag can tell.
    pub latency_s: Option<f64>,
    /// Whether its stamps are on the recorder's clock.
    pub stamped: bool,
    /// The part of the latency that its stamps do not show, if a stop before a surface tells.
    pub hidden_s: Option<f64>,
}

/// A moment at which a moving robot was told to stop.
#[derive(Clone, Debug, Serialize)]
pub struct TestStop {
    /// The bag's name.
    pub bag: String,
    /// From the bag's first message.
    pub start_s: f64,
    /// What stopped it.
    pub trigger: Trigger,
    /// Its figures.
    #[serde(flatten)]
    pub measured: Option<Measured>,
    /// Or why it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<&'static str>,
}

impl Braking {
    /// Adds a bag's stops and sensors. It fails if the bag lacks a topic that was asked for.
    pub fn add(&mut self, name: &str, bag: &Bag, topics: &BrakingTopics) -> Result<(), String> {
        let mut counts: Vec<_> = bag.topics().iter().map(TopicCount::from).collect();
        let survey = Survey::of(bag, None, &mut counts, &|_| {});
        let cast = Cast::of(&survey, &mut Vec::new());
        let find = |asked: &Option<String>, what: &str, fits: fn(Kind) -> bool| {
            let Some(topic) = asked.as_deref().map(absolute) else { return Ok(None) };
            let found = survey.streams.iter().find(|s| s.name == topic && fits(s.kind));
            found.map(Some).ok_or(format!("{name}: there is no {what} on {topic}"))
        };
        let command = find(&topics.command, "Twist", |kind| matches!(kind, Kind::Command { .. }))?;
        let odometry = find(&topics.odometry, "Odometry", |kind| kind == Kind::Odometry)?;
        let (command, odometry) = (command.or(cast.output), odometry.or(cast.odometry));

        let mut lags = vec![None; cast.lidars.len()];
        match (command, odometry) {
            (Some(command), Some(odometry)) => {
                let traces = Traces::read(bag, command, odometry, &cast.lidars);
                self.warnings.extend(traces.damage.iter().map(|what| format!("{name}: {what}")));
                self.add_stops(name, &traces, &mut lags);
            }
            (None, _) => self.warn(name, "it has no commands to the base; see --command"),
            (_, None) => self.warn(name, "it has no steady odometry"),
        }
        let is_stamped = |stream: &Stream| stream.timing.clock() == Clock::Shared;
        if odometry.is_some_and(|odometry| !is_stamped(odometry)) {
            self.warn(name, "the odometry is dated by arrival, so its latency counts as a delay");
        }
        let lidars = cast.lidars.iter().map(|lidar| lidar.stream).zip(lags);
        let eyes = cast.cameras.iter().flat_map(|&(left, right)| [Some(left), right]).flatten();
        let others = odometry.into_iter().chain(eyes).map(|stream| (stream, None));
        for (stream, lag) in lidars.chain(others) {
            let shown = is_stamped(stream).then(|| stream.timing.age(NEARLY_ALL).max(0.0));
            let hidden_s = lag.map(|lag: f64| up(lag, 1e2));
            self.sensors.push(Latency {
                bag: name.into(),
                topic: stream.name.clone(),
                latency_s: shown.map(|age| up(age + hidden_s.unwrap_or(0.0), 1e3)).or(hidden_s),
                stamped: shown.is_some(),
                hidden_s,
            });
        }
        Ok(())
    }

    /// Works out the figures that cover every stop.
    pub fn finish(mut self) -> Self {
        let measured = || self.stops.iter().filter_map(|s| Some((s.trigger, s.measured?)));
        let delay = |trigger| {
            let delays = measured().filter(|stop| stop.0 == trigger).map(|stop| stop.1.delay_s);
            delays.reduce(f64::max).map(|delay| up(delay, 1e2))
        };
        let least = measured().map(|stop| stop.1.braking).reduce(f64::min);
        self.braking = least.map(|braking| -up(-braking, 1e2));
        (self.actuation_delay, self.command_timeout) =
            (delay(Trigger::Zero), delay(Trigger::Silence));
        if (1..ENOUGH).contains(&measured().count()) {
            self.warnings.push(format!("under {ENOUGH} stops do not show how stops differ"));
        }
        self
    }

    /// Whether both the braking and the actuation delay are known.
    pub fn is_decided(&self) -> bool {
        self.braking.is_some() && self.actuation_delay.is_some()
    }

    /// Leaves in `lags` the greatest of each lidar, or 0 where the stops cannot tell it from none.
    fn add_stops(&mut self, name: &str, traces: &Traces, lags: &mut [Option<f64>]) {
        let Traces { commands, speeds, ranges, .. } = traces;
        let (count, mut echoes) = (self.stops.len(), true);
        for trial in stop::trials(commands) {
            let Some(outcome) = trial.measure(speeds) else { continue };
            let run_up = series::between(speeds, trial.start - RUN_UP / 2.0, trial.start);
            let is_command = |speed| trial.asked.is_none_or(|asked| f64::abs(speed - asked) < 1e-6);
            echoes &= run_up.iter().all(|reading| is_command(reading.1));
            if let Ok(Measured { duration_s, .. }) = outcome {
                let times = [trial.start, trial.start + duration_s, trial.end];
                for (greatest, ranges) in lags.iter_mut().zip(ranges) {
                    let Some([least, most]) = lag::lag(ranges, speeds, times) else { continue };
                    let lag = if least > 0.0 { most } else { 0.0 };
                    *greatest = Some(greatest.unwrap_or(0.0).max(lag));
                }
            }
            let (bag, start_s, trigger) = (name.into(), trial.start, trial.trigger);
            let (measured, left_out) = (outcome.ok(), outcome.err());
            self.stops.push(TestStop { bag, start_s, trigger, measured, left_out });
        }
        let stops = &self.stops[count..];
        if stops.is_empty() {
            self.warn(name, "the robot is never told to stop while it drives at 0.1 m/s or more");
        } else if stops.iter().any(|stop| stop.measured.is_some())
            && lags.iter().all(Option::is_none)
        {
            let doubt = match echoes {
                true => "the odometry equals the commands exactly, so it may be made from them",
                false => "the odometry does not show a skid",
            };
            self.warn(name, &format!("{doubt}; stop before a wall that a lidar sees to check it"));
        }
    }

    fn warn(&mut self, bag: &str, text: &str) {
        self.warnings.push(format!("{bag}: {text}"));
    }
}

/// Rounds up to one part in `parts`, past what is only the error of floating point.
fn up(value: f64, parts: f64) -> f64 {
    (value * parts - 1e-3).ceil() / parts + 0.0
}
