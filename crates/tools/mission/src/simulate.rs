//! Drives a route in the simulator, through the suite's own cores. It uses no flow function and none
//! of the prediction's pauses or clearances: whether the suite slows or stops is up to the suite.

use std::path::Path;

use fastrand::Rng;
use glam::{DAffine2, DVec2};
use safety_base::Twist;
use safety_sim::{Sample, Scenario, Steering, run_steered};
use safety_syntax::Diagnostic;

use crate::field::Leg;
use crate::limits::Limits;
use crate::mission::Mission;
use crate::monte_carlo::{Trial, normal};
use crate::route::{ALIGNED, CRAWL, FIX_MEMORY, Route, look_ahead, time_constants};

/// Trees stand far beside the route, this many metres apart, since an empty scan is a fault.
const TREE_SPACING: f64 = 5.0;
const TREE_RADIUS: f64 = 0.5;
const MOST_TREES: usize = 5000;

pub struct Simulation<'a> {
    mission: &'a Mission,
    route: &'a Route,
    limits: Limits,
    scenario: Scenario,
    /// From the simulator's frame, in which the robot starts at the origin and faces along x.
    to_field: DAffine2,
}

/// What the planner is doing on its leg.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Turning,
    Driving,
    Stopping,
}

impl<'a> Simulation<'a> {
    /// `None` for a mission that has no waypoints or no configuration.
    pub fn of(mission: &'a Mission) -> Result<Option<Self>, Diagnostic> {
        let (Some(route), Some(config)) = (&mission.route, &mission.config) else {
            return Ok(None);
        };
        let refuse =
            |cause: &str| Diagnostic::new(mission.span, format!("cannot simulate it: {cause}"));
        let (limits, first) = (Limits::of(config).map_err(refuse)?, route.stages[0].leg);
        let to_field = DAffine2::from_angle_translation(first.way().to_angle(), first.from);
        let legs: Vec<Leg> = route.stages.iter().map(|stage| stage.leg).collect();
        let trees = trees(&legs, limits.influence() + TREE_RADIUS).map(|at| (at, TREE_RADIUS));
        let posts = mission.field.obstacles.iter().map(|it| (it.centre, it.radius)).chain(trees);
        let posts = posts.map(|(centre, radius)| {
            let at = to_field.inverse().transform_point2(centre);
            format!("{{post: {{at: [{:.3}, {:.3}], radius: {radius}}}, height: 3}}", at.x, at.y)
        });
        let text = format!(
            "duration: {}\nbase: {{speed_error: 0}}\ndriver: [{{}}]\nworld: [{}]",
            mission.steps as f64 * mission.step + 0.1,
            posts.collect::<Vec<_>>().join(",\n  ")
        );
        let scenario = Scenario::parse(&text, Path::new("its scenario"), Some(config.clone()));
        let scenario = scenario.map_err(|error| refuse(&error.to_string()))?;
        Ok(Some(Self { mission, route, limits, scenario, to_field }))
    }

    /// A run succeeds from when it rests in the goal, if it touched nothing and kept to the corridor.
    pub fn drive(&self, rng: &mut Rng) -> Trial {
        let (mut scenario, field) = (self.scenario.clone(), &self.mission.field);
        scenario.story.seed = rng.u64(..);
        let draw = |rng: &mut Rng| DVec2::new(normal(rng), normal(rng));
        let mut error = draw(rng) * self.route.fix.unwrap_or(0.0);
        let (mut path, mut before) = (Vec::new(), (0.0, DVec2::from(self.mission.start)));
        let (mut progress, mut arrival) = ((0, Phase::Driving), None);
        let outcome = run_steered(&scenario, |sample: &Sample, facing| {
            let moved_to = self.to_field.transform_point2(sample.position.into());
            let facing = self.to_field.transform_vector2(facing.into());
            let slip = facing.rotate(draw(rng) * DVec2::from(self.route.slip));
            let slip = slip * moved_to.distance(before.1).sqrt();
            let kept = (-(sample.time - before.0) / FIX_MEMORY).exp();
            error = match self.route.fix {
                Some(fix) => error * kept + draw(rng) * fix * (1.0 - kept * kept).sqrt(),
                None => error - slip,
            };
            before = (sample.time, moved_to + slip);
            path.push(before.1);
            let Some(twist) = self.plan(&mut progress, before.1 + error, facing, sample.speed)
            else {
                arrival = Some(sample.time).filter(|_| field.is_goal(before.1));
                return Steering::End;
            };
            Steering::Command {
                twist,
                slip: self.to_field.inverse().transform_vector2(slip).into(),
            }
        });
        let is_unharmed =
            outcome.truth.contact_s.is_none() && path.iter().all(|&at| field.is_in_corridor(at));
        let has_arrived =
            |step| arrival.is_some_and(|time| time <= step as f64 * self.mission.step);
        let successes = (0..=self.mission.steps).map(|step| is_unharmed && has_arrived(step));
        Trial { path, successes: successes.collect() }
    }

    /// The command for a robot that believes it is at a position; `None` once the route is done.
    fn plan(
        &self,
        (index, phase): &mut (usize, Phase),
        position: DVec2,
        facing: DVec2,
        speed: f64,
    ) -> Option<Twist> {
        if *phase == Phase::Stopping && speed == 0.0 {
            (*index, *phase) = (*index + 1, Phase::Turning);
        }
        let (leg, top) = (self.route.stages.get(*index)?.leg, self.route.speed);
        let [closing, aligning] = time_constants(&self.limits, self.route.stages[*index].speed);
        let (way, offset) = (leg.way(), leg.to - position);
        if *phase == Phase::Turning && facing.angle_to(way).abs() <= ALIGNED {
            *phase = Phase::Driving;
        }
        if *phase == Phase::Driving && offset.dot(way) <= CRAWL * self.limits.lag {
            *phase = Phase::Stopping;
        }
        let aim = way * look_ahead(top) + way.perp() * way.perp_dot(offset);
        let turn = |towards: DVec2| facing.angle_to(towards) / aligning;
        Some(match phase {
            Phase::Turning => Twist::new(0.0, 0.0, turn(way)),
            Phase::Driving => {
                Twist::new(top.min(offset.dot(way) / closing + CRAWL), 0.0, turn(aim))
            }
            Phase::Stopping => Twist::ZERO,
        })
    }
}

fn trees(legs: &[Leg], aside: f64) -> impl Iterator<Item = DVec2> {
    let length: f64 = legs.iter().map(|leg| leg.from.distance(leg.to)).sum();
    let spacing = TREE_SPACING.max(length * 2.0 / MOST_TREES as f64);
    let beside = legs.iter().flat_map(move |leg| {
        let count = (leg.from.distance(leg.to) / spacing).ceil() as usize;
        let along = (0..=count).map(move |at| leg.from.lerp(leg.to, at as f64 / count as f64));
        along.flat_map(move |at| [aside, -aside].map(|side| at + leg.way().perp() * side))
    });
    beside.filter(move |&tree| legs.iter().all(|leg| leg.distance(tree) > aside - 1e-6))
}
