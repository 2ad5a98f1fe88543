//! Judges one command against the views: geometry in, the gate's verdict out.

use glam::DVec2;
use safety_base::Twist;

use crate::fan::Braking;
use crate::gate::{self, Inputs, Outputs, State};
use crate::history::History;
use crate::path::Path;
use crate::room::{Limit, Surveyor};
use crate::settings::Settings;
use crate::view::View;

/// How often the search for a speed halves its range, where the paths depend on the speed.
const HALVINGS: u32 = 4;

/// The gate's verdict on a command.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Verdict {
    /// The share of the command that passes.
    pub share: f64,
    /// What limits it, or the horizon.
    pub limit: Limit,
    pub by_unknown: bool,
    /// The free distance at which all of it would pass.
    pub needed: f64,
    /// Whether its path misses the points behind the last stop.
    pub evades: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Pilot {
    surveyor: Surveyor,
    gate: State,
    /// The command when the gate last started afresh, at unit speed.
    way: Twist,
    /// The points that were in the way when nothing last passed.
    blockers: Vec<DVec2>,
}

/// The gate's step at one speed.
struct Trial {
    state: State,
    outputs: Outputs,
    limit: Limit,
    path: Path,
}

impl Pilot {
    /// Notes that there is no command.
    pub fn rest(&mut self) {
        self.way = Twist::ZERO;
    }

    /// Judges a command that is not zero. Of `timing`, the ages and the bound are used.
    pub fn judge<'a>(
        &mut self,
        settings: &Settings,
        views: impl Iterator<Item = &'a View> + Clone,
        history: &History,
        command: Twist,
        timing: Inputs,
    ) -> Verdict {
        /// Two commands are along different ways if their difference has this share of their speed.
        const NEW_WAY: f64 = 0.5;
        let (footprint, law) = (&settings.footprint, &settings.law);
        let request = footprint.speed(command);
        let way = command * request.recip();
        let new_way = footprint.speed(way + self.way * -1.0) > NEW_WAY;
        self.way = if new_way { way } else { self.way };

        let (surveyor, before) = (&mut self.surveyor, self.gate);
        let mut try_speed = |request: f64| {
            let inputs = Inputs { request, new_way, ..timing };
            // A millimetre more, so that rounding does not limit a command on an open road.
            let horizon = (law.needs(&inputs) + 1e-3).min(settings.horizon());
            let speed = timing.bound.max(request + law.speed_error);
            let braking = Braking { speed, time: speed / law.braking };
            let braking = (!settings.holds_curvature).then_some(braking);
            surveyor.fan.build(footprint, way * request, history.twists(), horizon, braking);
            let room = surveyor.measure(settings, views.clone(), request, horizon);
            let (free, seen, blind) = (room.obstacle.travel, room.unknown.travel, room.blind);
            let (state, outputs) = gate::step(law, before, &Inputs { free, seen, blind, ..inputs });
            let limit = if outputs.by_unknown { room.unknown } else { room.obstacle };
            Trial { state, outputs, limit, path: surveyor.fan.paths[limit.path] }
        };
        let mut best = try_speed(request);
        // A slower robot turns less while it brakes, so it may fit where this one did not.
        let mut failed = request;
        for _ in
            0..if best.outputs.speed < request && best.path.grows_with_speed { HALVINGS } else { 0 }
        {
            let middle = (best.outputs.speed + failed) / 2.0;
            let trial = try_speed(middle);
            failed = if trial.outputs.speed < middle { middle } else { failed };
            if trial.outputs.speed > best.outputs.speed {
                best = Trial {
                    limit: if trial.limit.point.is_some() { trial.limit } else { best.limit },
                    ..trial
                };
            }
        }
        self.gate = best.state;

        let Trial { outputs, limit, path, .. } = best;
        let needed = law.needs(&Inputs { request, ..timing });
        if outputs.speed == 0.0 {
            self.remember(settings, views, &path, needed, limit.point);
        }
        let evades = self.evades(settings, &Path::arc(way));
        Verdict {
            share: outputs.speed / request,
            limit,
            by_unknown: outputs.by_unknown,
            needed,
            evades,
        }
    }

    fn remember<'a>(
        &mut self,
        settings: &Settings,
        views: impl Iterator<Item = &'a View>,
        path: &Path,
        within: f64,
        nearest: Option<DVec2>,
    ) {
        let sides = self.surveyor.sides(path, settings.side());
        self.blockers.clear();
        self.blockers.extend(nearest);
        for view in views {
            path.sweep(&settings.footprint.outline, sides, &view.obstacles, within, |point, _| {
                self.blockers.push(point);
                within
            });
        }
    }

    fn evades(&self, settings: &Settings, path: &Path) -> bool {
        let (outline, sides) =
            (&settings.footprint.outline, self.surveyor.sides(path, settings.side()));
        let mut evades = true;
        path.sweep(outline, sides, &self.blockers, settings.horizon(), |_, _| {
            evades = false;
            0.0
        });
        evades
    }
}
