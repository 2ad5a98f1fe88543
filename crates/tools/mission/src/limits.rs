//! What a suite's configuration costs a mission in speed, room and time. Each figure errs to the
//! slow or the wide side.

use glam::DVec2;
use safety_suite::config::{Drive, ZoneAction};
use safety_suite::{Config, Figures, Stopping};

use crate::field::{Leg, Obstacle};

/// An obstacle this much farther away, in metres, may yet matter to a robot that is off its line.
const STRAY: f64 = 1.0;
/// Kept from an obstacle besides the margins, in metres, since a step may miss the nearest point.
const SPARE: f64 = 0.05;
/// Seconds that a planner and the suite add to the base's own delay.
const PLANNING: f64 = 0.2;
/// Seconds until every sensor has first been heard.
const FIRST_REPORTS: f64 = 0.5;

#[derive(Debug)]
pub struct Limits {
    pub speed: f64,
    /// On the spot; 0 if it cannot.
    pub turning: f64,
    pub braking: f64,
    /// From a planner's decision until the base acts.
    pub lag: f64,
    /// Until it leaves `starting`, and how fast the limit then rises.
    pub starting: f64,
    pub ramp: f64,
    /// What must stay clear to the side, and all round for a turn.
    beside: f64,
    around: f64,
    stopping: Vec<Stopping>,
    zones: Vec<Zone>,
}

/// A zone that slows, as the circle around it.
#[derive(Debug)]
struct Zone {
    radius: f64,
    ratio: f64,
    speed: f64,
    turning: f64,
}

/// The speeds on one leg, and in the turn before it.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub speed: f64,
    pub turning: f64,
}

impl Limits {
    pub fn of(config: &Config) -> Result<Self, &'static str> {
        let figures = Figures::of(config).filter(|figures| figures.cold_start.forward > 0.0);
        let figures =
            figures.ok_or("this configuration lets the robot go nowhere; see `safety check`")?;
        let (robot, envelope) = (&config.robot, &config.envelope);
        let range_error = config.lidars.values().map(|lidar| lidar.range_error).fold(0.0, f64::max);
        let [side, radius] = extent(&robot.footprint);
        let mut beside = side + envelope.side_margin;
        let mut around = radius + envelope.side_margin.max(envelope.margin);
        let mut zones = Vec::new();
        for zone in config.zones.values().filter(|zone| zone.enabled != Some(false)) {
            let [side, radius] =
                zone.polygon.as_deref().map_or([zone.radius.unwrap_or(0.0); 2], extent);
            if zone.action == ZoneAction::Stop {
                (beside, around) = (beside.max(side), around.max(radius));
                continue;
            }
            let [speed, turning] =
                [zone.max_speed, zone.max_turn_rate].map(|it| it.unwrap_or(f64::MAX));
            zones.push(Zone { radius, ratio: zone.ratio.unwrap_or(1.0), speed, turning });
        }
        let lag = robot.actuation_delay + PLANNING;
        let settling = lag + config.decision.hold + robot.command_timeout;
        Ok(Self {
            speed: figures.cold_start.forward,
            turning: if robot.drive == Drive::Ackermann { 0.0 } else { figures.cold_start.turning },
            braking: robot.braking,
            lag,
            starting: FIRST_REPORTS + settling + config.decision.resume_after,
            ramp: config.decision.ramp,
            beside: beside + range_error + SPARE,
            around: around + range_error + SPARE,
            stopping: figures.stopping,
            zones,
        })
    }

    /// How near the robot may come to the centre of an obstacle before the suite may stop it.
    pub fn reach(&self, radius: f64, may_turn: bool) -> f64 {
        radius + if may_turn { self.around } else { self.beside }
    }

    /// Nothing farther than this from the route affects the robot.
    pub fn influence(&self) -> f64 {
        let slowing = self.stopping.iter().map(|row| row.slowing_distance + self.around);
        slowing.chain(self.zones.iter().map(|zone| zone.radius)).fold(0.0, f64::max) + STRAY
    }

    /// The pace that passes on all of a leg. It widens the obstacles that lie about its ends.
    pub fn pace(&self, leg: &Leg, asked: f64, obstacles: &mut [Obstacle]) -> Pace {
        let mut pace = Pace { speed: asked, turning: self.turning };
        for zone in &self.zones {
            if obstacles.iter().any(|it| leg.distance(it.centre) < it.radius + zone.radius + STRAY)
            {
                pace.speed = (pace.speed * zone.ratio).min(zone.speed);
                pace.turning = (pace.turning * zone.ratio).min(zone.turning);
            }
        }
        for obstacle in obstacles {
            let [behind, beyond] = [leg.from, leg.to].map(|end| obstacle.centre - end);
            let wide = self.reach(obstacle.radius, true);
            let may_turn = behind.length().min(beyond.length()) < wide + STRAY;
            obstacle.reach = obstacle.reach.max(self.reach(obstacle.radius, may_turn));
            // The suite does not know that the leg ends, and slows for what lies beyond it.
            let aside = leg.way().perp_dot(beyond).abs();
            if beyond.dot(leg.way()) > 0.0 && aside < self.reach(obstacle.radius, false) + STRAY {
                let room = beyond.length() - wide;
                let row = self.stopping.iter().rfind(|row| row.slowing_distance <= room);
                let slowest = &self.stopping[0];
                pace.speed = pace.speed.min(row.unwrap_or(slowest).speed);
                if row.is_none() {
                    obstacle.reach = obstacle.reach.max(wide + slowest.slowing_distance);
                }
            }
        }
        pace
    }
}

/// How far a shape reaches to either side, and in any direction.
fn extent(corners: &[[f64; 2]]) -> [f64; 2] {
    let reaches = corners.iter().map(|&[x, y]| DVec2::new(y.abs(), x.hypot(y)));
    reaches.fold(DVec2::ZERO, DVec2::max).into()
}
