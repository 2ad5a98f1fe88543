//! What a configuration means in seconds and metres, for `safety check`.

use safety_base::{Checks, Feed, Level, Twist};
use safety_decision::{LINK_TIMEOUT, OUTPUT_PERIOD};
use safety_envelope::{ADMISSION_PERIOD, Forecast, GRACE};
use safety_monitors::REPORT_PERIOD;
use serde::Serialize;

use crate::Config;
use crate::config::{LidarKind, Role, default_timeout};

/// A configuration's consequences.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figures {
    /// How soon each failure is answered, less those that the reactions do not make a stop.
    pub reactions: Vec<Reaction>,
    /// The age that a scan is taken to have in the figures below, in seconds.
    pub scan_age_s: f64,
    /// At a few speeds up to `max_speed`.
    pub stopping: Vec<Stopping>,
    /// What passes from a cold start on open, level ground. A lidar without `field_of_view` or
    /// `resolution` is taken to see all round and finely, and one without `mount`, or a cloud, to
    /// look along the ground.
    pub cold_start: Speeds,
    /// What passes where no lidar sees.
    pub blind: Speeds,
    /// What each lidar must resolve at `max_speed`.
    pub sight: Vec<Sight>,
}

/// How soon one failure is answered.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reaction {
    /// The failure, in words.
    pub event: String,
    /// The most seconds until a zero is sent. Braking starts `actuation_delay` later.
    pub zero_after_s: f64,
}

/// Distances at one speed, in metres ahead of the footprint.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stopping {
    /// In m/s.
    pub speed: f64,
    /// The most travel from a scan until rest, even if the suite dies.
    pub stopping_distance: f64,
    /// An obstacle nearer than this limits the speed.
    pub slowing_distance: f64,
}

/// The most that passes of each pure motion.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Speeds {
    /// In m/s.
    pub forward: f64,
    /// In m/s.
    pub reverse: f64,
    /// On the spot, in rad/s.
    pub turning: f64,
}

/// What one lidar must resolve.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sight {
    /// Its name.
    pub lidar: String,
    /// From it to the far end of the stopping zone, in metres.
    pub distance: f64,
    /// The widest angle between beams at which `min_object` is hit there, in radians.
    pub needed_resolution: f64,
    /// The thinnest object that is surely hit there, if its `resolution` is given.
    pub thinnest_object: Option<f64>,
}

impl Figures {
    /// `None` for a partial configuration that has no envelope.
    pub fn of(config: &Config) -> Option<Self> {
        let settings = config.envelope_settings()?;
        let (forecast, robot) = (Forecast::new(settings), &config.robot);
        let speeds = |passes: &dyn Fn(Twist) -> Twist| Speeds {
            forward: passes(Twist::new(robot.max_speed, 0.0, 0.0)).speed(),
            reverse: passes(Twist::new(-robot.max_speed, 0.0, 0.0)).speed(),
            turning: passes(Twist::new(0.0, 0.0, robot.max_turn_rate)).turn,
        };
        let stopping = [0.25, 0.5, 0.75, 1.0].map(|share| {
            let speed = share * robot.max_speed;
            let stopping_distance = forecast.stopping_distance(speed);
            Stopping {
                speed,
                stopping_distance,
                slowing_distance: forecast.slowing_distance(speed),
            }
        });
        let front = robot.footprint.iter().map(|[x, _]| *x).fold(f64::MIN, f64::max);
        // A ranger hears whatever is in its cone.
        let beamed = config.lidars.iter().filter(|(_, lidar)| lidar.kind != LidarKind::Range);
        let sight = beamed.map(|(name, lidar)| {
            let behind = front - lidar.mount.map_or(0.0, |mount| mount.xyz[0]);
            let distance = forecast.slowing_distance(robot.max_speed) + behind.max(0.0);
            Sight {
                lidar: name.clone(),
                distance,
                needed_resolution: config.envelope.min_object.width / distance,
                thinnest_object: lidar.resolution.map(|angle| angle * distance),
            }
        });
        Some(Self {
            reactions: reactions(config),
            scan_age_s: forecast.scan_age(),
            stopping: stopping.into(),
            cold_start: speeds(&|command| forecast.passes(command)),
            blind: speeds(&|command| forecast.passes_blind(command)),
            sight: sight.collect(),
        })
    }
}

fn reactions(config: &Config) -> Vec<Reaction> {
    let silent = |source: &str, topic: &str, timeout: f64| {
        // Whatever the reactions say, the envelope admits nothing without its own sensors.
        let is_needed = source == "odometry" || config.lidars.contains_key(source);
        let by_envelope = is_needed.then_some(GRACE + ADMISSION_PERIOD);
        let after = silence_stops(config, source).then_some(REPORT_PERIOD).or(by_envelope)?;
        Some((format!("{source} falls silent on {topic}"), timeout + after))
    };
    let sensor = |Feed { source, topic, timeout, .. }| silent(&source, &topic, timeout);
    let mut events: Vec<_> = config.feeds().filter_map(sensor).collect();
    let checked = config.ends().filter(|end| end.role == Role::Check);
    events.extend(checked.filter_map(|end| silent(end.name, end.topic, end.timeout(config))));
    events.extend(
        config
            .estop
            .rate
            .map(|rate| ("the emergency stop falls silent".into(), default_timeout(rate))),
    );
    events.extend(
        [
            ("the emergency stop is pressed", 0.0),
            ("the command falls silent", config.command.input.timeout + ADMISSION_PERIOD),
            ("a monitor dies or freezes", LINK_TIMEOUT),
            ("envelope dies or freezes", config.decision.hold),
            ("decision dies or freezes, and the base times out", config.robot.command_timeout),
        ]
        .map(|(event, seconds)| (event.into(), seconds)),
    );
    let reaction = |(event, seconds): (String, f64)| Reaction {
        event,
        zero_after_s: crate::round(seconds + OUTPUT_PERIOD),
    };
    events.into_iter().map(reaction).collect()
}

/// Whether the reactions make a stop of this source's silence alone, under every profile.
fn silence_stops(config: &Config, source: &str) -> bool {
    let mut checks = Checks::default();
    for (of, name) in config.check_names().iter().filter_map(|name| name.split_once('.')) {
        checks.push(of, name, Level::Bad.when((of, name) == (source, "timeout")), 0.0, 0.0);
    }
    config.reactions.iter().all(|reactions| {
        let mut checks = checks.clone();
        reactions.combine(&mut checks);
        checks.iter().any(|check| reactions.to(check) >= safety_decision::Reaction::Stop)
    })
}
