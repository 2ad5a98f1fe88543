//! The parking valet: a kinematic car that tracks a timed path across a garage.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};
use std::sync::LazyLock;

use glam::DVec2;

use super::{Action, Input, Inputs, Observation, Plant, System};
use crate::mpc;

pub(super) static APV: System = System {
    name: "apv",
    title: "parking",
    classical: "nonlinear MPC",
    duration: DURATION,
    period: PERIOD,
    actions: 2,
    inputs: &[
        Input { name: "pos_x", limits: -6.0..=14.0, varies: false },
        Input { name: "pos_y", limits: 2.0..=22.0, varies: false },
    ],
    signals: &[
        ("error_1", "m"),
        ("error_2", "rad"),
        ("behind", "m"),
        ("v", "m/s"),
        ("steering", "rad"),
        ("x", "m"),
        ("y", "m"),
    ],
    safe: "abs(error_1) <= 1",
    errors: &["error_1", "error_2"],
    steady: ("abs(error_1) <= 0.5", 10.0),
    live: Some("abs(v) >= 0.1"),
    start,
    scenario: include_str!("../../../../../config/lab/apv.yaml"),
    weights: include_str!("../../weights/apv.json"),
};

const DURATION: f64 = 12.0;
const PERIOD: f64 = 0.1;
const WHEELBASE: f64 = 2.8;
const TOP_SPEED: f64 = 6.0;
const LOCK: f64 = FRAC_PI_4;
/// The reference slows to this speed in its last second.
const CRAWL: f64 = 0.5;
const HORIZON: usize = 10;
const MOVES: [usize; 4] = [0, 1, 3, 6];

/// The middle of the rear axle.
#[derive(Clone, Copy)]
struct Pose {
    at: DVec2,
    heading: f64,
}

/// The reference at the start of each period, and the action that keeps to it.
static REFERENCE: LazyLock<Vec<(Pose, Action)>> = LazyLock::new(|| {
    // Lengths and turns, from (4, 12) facing east by (4, 34) to (36, 45), both facing north.
    let (corner, swerve) = (4.0 * FRAC_PI_2, 2.0 * f64::atan(4.0 / 18.0));
    let bend = 9.0 / swerve.sin() * swerve;
    let legs = [
        (corner, FRAC_PI_2),
        (bend, swerve),
        (bend, -swerve),
        (corner, -FRAC_PI_2),
        (24.0, 0.0),
        (corner, FRAC_PI_2),
        (3.0, 0.0),
    ];
    let length: f64 = legs.iter().map(|leg| leg.0).sum();
    let cruise = (length - CRAWL / 2.0) / (DURATION - 0.5);
    let travel = |step: usize| {
        let time = step as f64 * PERIOD;
        let slowing = (time - DURATION + 1.0).clamp(0.0, 1.0);
        let lost = slowing * slowing / 2.0 + (time - DURATION).max(0.0);
        cruise * time - (cruise - CRAWL) * lost
    };
    let pose = |mut left: f64| {
        let mut pose = Pose { at: DVec2::new(4.0, 12.0), heading: 0.0 };
        for (length, turn) in legs {
            let part = left.min(length);
            (pose, left) = (pose.along(part, turn * part / length), left - part);
        }
        pose.along(left, 0.0)
    };
    let entry = |step| {
        let (here, next) = (travel(step), travel(step + 1));
        let curvature = (pose(next).heading - pose(here).heading) / (next - here);
        (pose(here), [(next - here) / PERIOD / TOP_SPEED, (WHEELBASE * curvature).atan() / LOCK])
    };
    (0..=APV.steps() + HORIZON).map(entry).collect()
});

impl Pose {
    fn along(self, length: f64, turn: f64) -> Self {
        let chord = if turn == 0.0 { length } else { length * (turn / 2.0).sin() / (turn / 2.0) };
        let at = self.at + chord * DVec2::from_angle(self.heading + turn / 2.0);
        Self { at, heading: self.heading + turn }
    }

    fn after(self, [speed, steering]: Action) -> Self {
        let length = TOP_SPEED * speed * PERIOD;
        self.along(length, length * (LOCK * steering).tan() / WHEELBASE)
    }

    /// How far it is left of the reference at a step, turned from it and behind it.
    fn errors(self, step: usize) -> [f64; 3] {
        let Self { at, heading } = REFERENCE[step].0;
        let offset = DVec2::from_angle(-heading).rotate(self.at - at);
        [offset.y, (self.heading - heading + PI).rem_euclid(TAU) - PI, -offset.x]
    }
}

struct Parking {
    pose: Pose,
    step: usize,
    /// Speed and steering for each move.
    plan: [f64; 8],
}

fn start(inputs: &Inputs) -> Box<dyn Plant> {
    let at = DVec2::new(inputs["pos_x"].at(0.0), inputs["pos_y"].at(0.0));
    let plan = std::array::from_fn(|index| REFERENCE[0].1[index % 2]);
    Box::new(Parking { pose: Pose { at, heading: 0.0 }, step: 0, plan })
}

impl Plant for Parking {
    fn control(&mut self, _: f64) -> Action {
        let Self { pose, step: now, .. } = *self;
        mpc::improve(&mut self.plan, |plan| {
            let (mut pose, mut errors) = (pose, Vec::new());
            for step in 0..HORIZON {
                let action = plan.as_chunks().0[mpc::move_at(&MOVES, step)];
                pose = pose.after(action);
                let ([left, turned, behind], usual) =
                    (pose.errors(now + step + 1), REFERENCE[now + step].1);
                let effort = [0, 1].map(|index| 0.5 * (action[index] - usual[index]));
                errors.extend([2.0 * left, turned, behind, effort[0], effort[1]]);
            }
            errors
        });
        [self.plan[0], self.plan[1]]
    }

    fn observe(&self, _: f64) -> Observation {
        let ([left, turned, behind], [speed, steering]) =
            (self.pose.errors(self.step), REFERENCE[self.step].1);
        let near = |error: f64| error.clamp(-2.0, 2.0);
        [near(left), 2.0 * turned, near(behind), speed, steering, REFERENCE[self.step + 2].1[1]]
    }

    fn advance(&mut self, _: f64, action: Action) {
        self.pose = self.pose.after(action);
        self.step += 1;
    }

    fn cost(&self, [_, steering]: Action) -> f64 {
        let [left, turned, behind] = self.pose.errors(self.step).map(f64::abs);
        2.0 * left + turned + behind + 0.3 * (steering - REFERENCE[self.step - 1].1[1]).powi(2)
    }

    fn signals(&self, _: f64, [speed, steering]: Action) -> Vec<f64> {
        let ([left, turned, behind], at) = (self.pose.errors(self.step), self.pose.at);
        vec![left, turned, behind, TOP_SPEED * speed, LOCK * steering, at.x, at.y]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_ends_in_the_bay_and_the_car_can_drive_it() {
        let end = REFERENCE[120].0;
        assert!(end.at.distance(DVec2::new(36.0, 45.0)) + (end.heading - FRAC_PI_2).abs() < 1e-9);
        assert!(REFERENCE.iter().any(|(pose, _)| pose.at.distance(DVec2::new(4.0, 34.0)) < 0.3));
        for pair in REFERENCE.windows(2) {
            let (pose, action) = pair[0];
            assert!(action.iter().all(|value| value.abs() < 1.0));
            assert!(pose.after(action).at.distance(pair[1].0.at) < 0.02);
        }
    }
}
