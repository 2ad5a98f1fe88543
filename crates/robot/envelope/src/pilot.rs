//! Judges one command in a scene: geometry in, the gate's verdict out.

use safety_base::Twist;

use crate::gate::{self, Inputs, Outputs, State};
use crate::geometry::fan::Braking;
use crate::geometry::path::{Obstacle, Path};
use crate::room::{Cause, Limit, Surveyor};
use crate::scene::Scene;

/// How often the search for a speed halves its range, where the paths depend on the speed.
const HALVINGS: u32 = 4;
/// Two commands are along different ways if their difference has this share of their speed.
const NEW_WAY: f64 = 0.5;

/// What the law needs besides the geometry.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timing {
    /// The gate's ages and its bound.
    pub gate: Inputs,
    /// The travel from the oldest beam to the scene's instant. The law counts from that beam.
    pub travelled: f64,
}

/// The gate's verdict on a command.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Verdict {
    /// The share of the command that passes.
    pub share: f64,
    /// What limits it, or the horizon.
    pub limit: Limit,
    /// The free distance at which all of it would pass.
    pub needed: f64,
    /// Whether its path misses the points behind the last stop.
    pub evades: bool,
    /// Whether any return was inside the footprint.
    pub inside: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Pilot {
    surveyor: Surveyor,
    gate: State,
    /// The command when the gate last started afresh, at unit speed.
    way: Twist,
    /// The points that were in the way when nothing last passed.
    blockers: Vec<Obstacle>,
}

/// The gate's step at one speed.
struct Trial {
    state: State,
    outputs: Outputs,
    limit: Limit,
    path: Path,
}

impl Pilot {
    /// Lets the next command start afresh.
    pub fn rest(&mut self) {
        self.way = Twist::ZERO;
    }

    /// Judges a command that is not zero, for a robot that may also be on the `others`.
    pub fn judge(
        &mut self,
        scene: &Scene<'_>,
        command: Twist,
        others: impl Iterator<Item = Twist> + Clone,
        Timing { gate: timing, travelled }: Timing,
    ) -> Verdict {
        let settings = scene.settings;
        let (footprint, law) = (&settings.footprint, &settings.law);
        let request = footprint.speed(command);
        let way = command * request.recip();
        let new_way = footprint.speed(way - self.way) > NEW_WAY;
        self.way = if new_way { way } else { self.way };

        let (surveyor, before) = (&mut self.surveyor, self.gate);
        let mut try_speed = |request: f64| {
            let inputs = Inputs { request, new_way, ..timing };
            // A millimetre more, so that rounding does not limit a command on an open road.
            let horizon = (law.needs(&inputs) + 1e-3 - travelled).clamp(1e-3, settings.horizon());
            let speed = timing.bound.max(request + law.speed_error);
            let braking = Braking { speed, time: speed / law.braking };
            let others = others.clone().chain(settings.at_full_lock(way * request));
            let braking = (!settings.holds_curvature).then_some(braking);
            surveyor.fan.build(footprint, way * request, others, horizon, braking);
            let room = surveyor.measure(scene, request, horizon);
            let (free, seen) = (travelled + room.hard.travel, travelled + room.soft.travel);
            let (state, outputs) =
                gate::step(law, before, &Inputs { free, seen, blind: room.crawl, ..inputs });
            let limit = if outputs.by_seen { room.soft } else { room.hard };
            Trial { state, outputs, limit, path: surveyor.fan.paths[limit.path] }
        };
        let mut best = try_speed(request);
        // A slower robot turns less while it brakes, so it may fit where this one did not.
        if best.outputs.speed < request && best.path.grows_with_speed {
            let mut failed = request;
            for _ in 0..HALVINGS {
                let middle = best.outputs.speed.midpoint(failed);
                let trial = try_speed(middle);
                failed = if trial.outputs.speed < middle { middle } else { failed };
                if trial.outputs.speed > best.outputs.speed {
                    let limit =
                        if trial.limit.cause == Cause::Horizon { best.limit } else { trial.limit };
                    best = Trial { limit, ..trial };
                }
            }
        }
        self.gate = best.state;

        let Trial { outputs, limit, path, .. } = best;
        let needed = law.needs(&Inputs { request, ..timing }) - travelled;
        let (outline, surveyor) = (&footprint.outline, &self.surveyor);
        let sides = |path: &Path| surveyor.sides(path, settings.side());
        if outputs.speed == 0.0 {
            self.blockers.clear();
            self.blockers
                .extend(limit.cause.place().map(|at| Obstacle { at, ..Obstacle::default() }));
            path.sweep(
                outline,
                sides(&path),
                surveyor.obstacles.solid.iter(),
                needed,
                |point, _| {
                    self.blockers.push(point);
                    needed
                },
            );
        }
        let (path, mut evades) = (Path::arc(way), true);
        path.sweep(outline, sides(&path), self.blockers.iter(), settings.horizon(), |_, _| {
            evades = false;
            0.0
        });
        Verdict {
            share: outputs.speed / request,
            limit,
            needed,
            evades,
            inside: surveyor.obstacles.inside,
        }
    }
}
