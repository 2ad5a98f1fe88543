//! The processes that a list of waypoints stands for: drive each leg, stop, and turn on the spot.

use glam::DVec2;

use crate::field::{Field, Leg};
use crate::limits::{Limits, Pace};

/// The seconds over which the error of a position fix changes.
pub const FIX_MEMORY: f64 = 10.0;
/// A planner's speed at the very end of a leg, in m/s.
pub const CRAWL: f64 = 0.1;
/// It drives off once its heading is this near to the leg's, in radians.
pub const ALIGNED: f64 = 0.03;
/// It aims to regain its line this many seconds ahead, and no nearer than this many metres.
const LOOK_AHEAD: f64 = 2.0;

#[derive(Clone, Debug)]
pub struct Route {
    pub stages: Vec<Stage>,
    /// What the planner asks for.
    pub speed: f64,
    pub slip: [f64; 2],
    pub fix: Option<f64>,
    /// Seconds from the end of the last leg until rest.
    last_pause: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub leg: Leg,
    /// What the suite is sure to pass of that.
    pub speed: f64,
    /// Seconds lost before it, against a robot that changes its velocity at once.
    pause: f64,
}

/// The seconds in which a planner closes a distance at the end of a leg, and an angle.
pub fn time_constants(limits: &Limits, speed: f64) -> [f64; 2] {
    let turning = 2.0 * limits.lag;
    [turning.max(speed / limits.braking), turning]
}

pub fn look_ahead(speed: f64) -> f64 {
    LOOK_AHEAD * speed.max(1.0)
}

impl Route {
    /// It widens the field's obstacles by the room that the suite keeps.
    pub fn new(
        points: &[DVec2],
        speed: f64,
        slip: [f64; 2],
        fix: Option<f64>,
        limits: Option<&Limits>,
        field: &mut Field,
    ) -> Result<Self, &'static str> {
        let (mut stages, mut pause) = (Vec::<Stage>::new(), 0.0);
        for leg in Leg::through(points) {
            let Some(limits) = limits else {
                stages.push(Stage { leg, speed, pause });
                continue;
            };
            let Pace { speed, turning } = limits.pace(&leg, speed, &mut field.obstacles);
            let [closing, aligning] = time_constants(limits, speed);
            match stages.last().map(|before| before.leg.way().angle_to(leg.way()).abs()) {
                None => pause += limits.starting + speed / limits.ramp / 2.0,
                Some(angle) if angle <= ALIGNED => {}
                Some(_) if turning == 0.0 => {
                    return Err("this robot cannot turn on the spot at a waypoint");
                }
                Some(angle) => {
                    let easing = (angle.min(turning * aligning) / ALIGNED).ln().max(0.0);
                    pause += angle / turning + aligning * easing + limits.lag;
                }
            }
            stages.push(Stage { leg, speed, pause: pause + limits.lag });
            pause = closing * (speed / CRAWL).ln_1p() + limits.lag;
        }
        if stages.is_empty() {
            return Err("the waypoints lead nowhere from the start");
        }
        Ok(Self { stages, speed, slip, fix, last_pause: pause })
    }

    pub fn processes(&self) -> String {
        let robot = match self.fix {
            None => "Robot<r, o> = Sense<r, o>; In<v><u>;\n    \
                Robot<r + u * step + slipped(u * step), o + u * step>\n\
                mission Robot<start, start>"
                .into(),
            Some(fix) => format!(
                "// The fix is off by e, which changes over some {FIX_MEMORY} s.\n\
                let kept = {FIX_MEMORY} / ({FIX_MEMORY} + step)\n\
                Robot<r, e> = Sense<r, r + e>; In<v><u>;\n    \
                Robot<r + u * step + slipped(u * step), normal(kept * e, {0} * (1 - kept * kept))>\n\
                mission Robot<start, normal((0, 0), {0})>",
                fix * fix
            ),
        };
        // Each wait is at least a step, so that no step passes through many legs.
        let wait = |seconds: f64| format!("Wait<{:.2}>", seconds + 0.01);
        let stage = |&Stage { leg, speed, pause }: &Stage| {
            let ([x, y], [east, north]) = (leg.to.to_array(), leg.way().to_array());
            let ahead = format!("max({}, {speed} * step)", look_ahead(speed));
            format!("{}; Leg<({x}, {y}), ({east}, {north}), {speed}, {ahead}>;\n    ", wait(pause))
        };
        let stages: String = self.stages.iter().map(stage).collect();
        let last = wait(self.last_pause);
        format!("{}\n{robot} |\n    {stages}{last}; Arrive\n", include_str!("route.mission"))
    }
}
