//! Follows the modes, the speeds and every check through a run.

use std::collections::BTreeMap;

use safety_base::{Check, Level, Stamp, Twist};
use safety_suite::{Config, Published, Stop, Timeline, absolute, round};
use safety_wire::{Command, Message, Mode, Odometry, StopKind, SuiteState};
use serde::Serialize;

use super::scene::{Scene, Stage};
use super::series::Series;
use super::tables::{Cell, Table};

/// The columns of the timeline's table.
pub(super) const COLUMNS: &[&str] =
    &["time_s", "mode", "commanded", "allowed", "measured", "source", "check"];
/// The modes in the order in which one hides another in a bin.
const MODES: [Mode; 7] =
    [Mode::Idle, Mode::Run, Mode::Slow, Mode::Override, Mode::Starting, Mode::Stop, Mode::Latched];
/// An hour of speeds keeps every state.
const SPEED_BINS: usize = 40_000;
const CHECK_BINS: usize = 2048;
/// Several times what a robot with a dozen sensors has. A check's part can come from a message.
const MOST_CHECKS: usize = 600;
/// Seconds for which a measured speed, or a check's level, is taken to hold.
const HOLD: f64 = 1.0;

pub(super) struct Trace {
    rows: Table,
    traced: Traced,
    stage: Stage,
    motion: Motion,
    /// Where each check is among `traced`'s, and where those of the last state were.
    places: BTreeMap<[String; 3], usize>,
    order: Vec<usize>,
    /// The newest state's time.
    time: Stamp,
}

/// All that the page draws.
#[derive(Serialize)]
pub(super) struct Traced {
    /// Seconds into the run at which each series starts.
    start: Option<f64>,
    modes: [&'static str; 7],
    mode: Series,
    /// Commanded, allowed and measured.
    speeds: [Series; 3],
    pub checks: Vec<History>,
    /// By the stop's place among all.
    scenes: BTreeMap<usize, Scene>,
}

/// One check through a run.
#[derive(Serialize)]
pub(super) struct History {
    pub source: String,
    pub check: String,
    pub part: String,
    pub value: Series,
    pub limit: Series,
    /// Its place in `Level::ALL`.
    level: Series,
    /// The seconds at each level.
    pub seconds: [f64; 4],
    #[serde(skip)]
    last: (f64, Level),
}

/// The newest command and odometry.
#[derive(Default)]
struct Motion {
    /// The command's topic, whether it is stamped, and its timeout.
    input: (String, bool, f64),
    odometry: String,
    radius: f64,
    commanded: Option<(Stamp, Twist)>,
    measured: Option<(Stamp, Twist)>,
}

impl Trace {
    pub fn new(rows: Table) -> Self {
        let traced = Traced {
            start: None,
            modes: MODES.map(Mode::name),
            mode: Series::new(SPEED_BINS),
            speeds: [SPEED_BINS; 3].map(Series::new),
            checks: Vec::new(),
            scenes: BTreeMap::new(),
        };
        let (stage, motion, places, order, time) = Default::default();
        Self { rows, traced, stage, motion, places, order, time }
    }

    pub fn configure(&mut self, config: &Config) {
        let input = &config.command.input;
        let corners = config.robot.footprint.iter();
        self.motion = Motion {
            input: (absolute(&input.topic), input.stamped, input.timeout),
            odometry: config.odometry.as_ref().map_or(String::new(), |it| absolute(&it.topic)),
            radius: corners.map(|[x, y]| x.hypot(*y)).fold(0.0, f64::max),
            ..Motion::default()
        };
        self.stage.configure(config);
    }

    pub fn observe(&mut self, message: Published<'_>, timeline: &Timeline) {
        let (Published { time, topic, type_name, bytes }, motion) = (message, &mut self.motion);
        if type_name == SuiteState::TYPE {
            self.time = time;
            timeline.counted(time).inspect(|&seconds| self.add(seconds, timeline));
        } else if topic == motion.input.0 {
            motion.commanded =
                Command::decode(bytes, motion.input.1).ok().map(|it| (time, it.twist));
        } else if topic == motion.odometry {
            motion.measured = Odometry::decode(bytes).ok().map(|it| (time, it.twist));
        } else {
            self.stage.observe(message);
        }
    }

    pub fn finish(mut self, stops: &[Stop]) -> Result<Traced, String> {
        if let Some(index) = stops.len().checked_sub(1) {
            let end = stops[index].end_s;
            self.traced.scenes.entry(index).or_insert_with(|| self.stage.capture(self.time, end));
        }
        for history in &mut self.traced.checks {
            history.seconds = history.seconds.map(round);
        }
        self.rows.finish().map(|()| self.traced)
    }

    fn add(&mut self, seconds: f64, timeline: &Timeline) {
        let (state, Motion { commanded, measured, radius, input, .. }) =
            (timeline.state(), &self.motion);
        let age = |time: Stamp| self.time - time;
        let command =
            commanded.map(|(time, it)| if age(time) <= input.2 { it } else { Twist::ZERO });
        let measured = measured.filter(|&(time, _)| age(time) <= HOLD).map(|(_, twist)| twist);
        let [commanded, measured] = [command, measured].map(|it| it.map(|it| it.pace(*radius)));
        let speeds = [commanded, commanded.map(|speed| speed.min(state.speed_limit)), measured];
        let speeds = speeds.map(|speed| speed.map_or(f64::NAN, round));

        let [commanded, allowed, measured] = speeds.map(Cell::from);
        let (mode, source, check) = (state.mode.name().into(), &*state.source, &*state.check);
        self.rows.add([
            seconds.into(),
            mode,
            commanded,
            allowed,
            measured,
            source.into(),
            check.into(),
        ]);
        let time = seconds - *self.traced.start.get_or_insert(seconds);
        let rank = MODES.iter().position(|&mode| mode == state.mode).unwrap_or_default();
        self.traced.mode.add(time, rank as f64);
        self.traced.speeds.iter_mut().zip(speeds).for_each(|(series, it)| series.add(time, it));
        self.order.resize(state.checks.len(), 0);
        for (index, check) in state.checks.iter().enumerate() {
            if let Some(history) = self.history(index, check) {
                history.add(time, check);
            }
        }

        self.stage.note(self.time, state, command.unwrap_or_default(), speeds);
        let stops = timeline.stops();
        // Nothing has arrived when a start begins, so it is shown as it ends.
        let shown = stops.len().saturating_sub(usize::from(state.kind == Some(StopKind::Startup)));
        for index in self.traced.scenes.len()..shown {
            self.traced.scenes.insert(index, self.stage.capture(self.time, seconds));
        }
    }

    /// The history of a state's check. Mostly it is where it was in the last state.
    fn history(&mut self, index: usize, check: &Check) -> Option<&mut History> {
        let (checks, names) = (&mut self.traced.checks, [&check.source, &check.name, &check.part]);
        if checks.get(self.order[index]).is_none_or(|it| [&it.source, &it.check, &it.part] != names)
        {
            let key = names.map(String::clone);
            if !self.places.contains_key(&key) && checks.len() < MOST_CHECKS {
                self.places.insert(key.clone(), checks.len());
                checks.push(History::new(key.clone()));
            }
            self.order[index] = *self.places.get(&key)?;
        }
        checks.get_mut(self.order[index])
    }
}

impl History {
    fn new([source, check, part]: [String; 3]) -> Self {
        let [value, limit, level] = [CHECK_BINS; 3].map(Series::new);
        let (seconds, last) = ([0.0; 4], (f64::NEG_INFINITY, Level::Ok));
        Self { source, check, part, value, limit, level, seconds, last }
    }

    fn add(&mut self, time: f64, check: &Check) {
        let (then, level) = std::mem::replace(&mut self.last, (time, check.level));
        if (0.0..=HOLD).contains(&(time - then)) {
            self.seconds[level as usize] += time - then;
        }
        self.value.add(time, check.value);
        self.limit.add(time, check.limit);
        self.level.add(time, (check.level as u8).into());
    }
}
