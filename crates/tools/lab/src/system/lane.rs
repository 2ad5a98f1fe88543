//! Lane keeping: a linear bicycle model, steered through a double lane change.

use super::{Action, Input, Inputs, Observation, Plant, System};
use crate::mpc;

pub(super) static LKA: System = System {
    name: "lka",
    title: "lane keeping",
    classical: "MPC",
    duration: 15.0,
    period: PERIOD,
    actions: 1,
    inputs: &[
        Input { name: "speed", limits: 3.0..=50.0, varies: false },
        Input { name: "error_1", limits: -5.0..=5.0, varies: false },
        Input { name: "error_2", limits: -0.5..=0.5, varies: false },
    ],
    signals: &[
        ("error_1", "m"),
        ("error_2", "rad"),
        ("steering", "rad"),
        ("curvature", "1/m"),
        ("v", "m/s"),
    ],
    safe: "abs(error_1) <= 0.85",
    errors: &["error_1", "error_2"],
    steady: ("abs(error_1) <= 0.5", 10.0),
    live: Some("abs(v) >= 1"),
    start,
    scenario: include_str!("../../../../../config/lab/lka.yaml"),
    weights: include_str!("../../weights/lka.json"),
};

const PERIOD: f64 = 0.1;
const MASS: f64 = 1575.0;
const INERTIA: f64 = 2875.0;
/// From the centre of mass to the front and the rear axle.
const AXLES: [f64; 2] = [1.2, 1.6];
/// The cornering stiffness of one front and one rear tyre.
const TYRES: [f64; 2] = [19_000.0, 33_000.0];
const LOCK: f64 = 0.5;
const SUBSTEPS: u32 = 5;
const HORIZON: usize = 10;
const MOVES: [usize; 5] = [0, 1, 2, 4, 7];

/// Sideways speed, yaw rate, distance from the lane's centre and angle to it.
type State = [f64; 4];

struct Lane {
    speed: f64,
    state: State,
    /// The last action.
    steering: f64,
    /// And how far it was from the one before.
    jerk: f64,
    plan: [f64; 5],
}

fn start(inputs: &Inputs) -> Box<dyn Plant> {
    let [speed, offset, angle] = ["speed", "error_1", "error_2"].map(|name| inputs[name].at(0.0));
    let state = [0.0, 0.0, offset, angle];
    Box::new(Lane { speed, state, steering: 0.0, jerk: 0.0, plan: [0.0; 5] })
}

/// The curvature of the road, this far along it.
fn curvature(x: f64) -> f64 {
    let (mut slope, mut bend) = (0.0, 0.0);
    for (shift, length, from) in [(4.05, 50.0, 27.19), (-5.7, 43.9, 56.46)] {
        let rate = 2.4 / length;
        let tanh = f64::tanh(rate * (x - from) - 1.2);
        let rise = shift * rate * (1.0 - tanh * tanh);
        (slope, bend) = (slope + rise, bend - 2.0 * rate * tanh * rise);
    }
    bend / (1.0 + slope * slope).powf(1.5)
}

/// The state one period later, by the midpoint rule.
fn after(mut state: State, speed: f64, steering: f64, curvature: f64) -> State {
    let rates = |[slide, yaw, _, angle]: State| {
        let front = 2.0 * TYRES[0] * (steering - (slide + AXLES[0] * yaw) / speed);
        let rear = -2.0 * TYRES[1] * (slide - AXLES[1] * yaw) / speed;
        let turning = (front * AXLES[0] - rear * AXLES[1]) / INERTIA;
        [
            (front + rear) / MASS - speed * yaw,
            turning,
            slide + speed * angle,
            yaw - speed * curvature,
        ]
    };
    let moved = |from: State, rates: State, span: f64| -> State {
        std::array::from_fn(|index| from[index] + span * rates[index])
    };
    let span = PERIOD / f64::from(SUBSTEPS);
    for _ in 0..SUBSTEPS {
        state = moved(state, rates(moved(state, rates(state), span / 2.0)), span);
    }
    state
}

impl Lane {
    /// The curvature in the middle of the period that starts at `time`.
    fn bend(&self, time: f64) -> f64 {
        curvature(self.speed * (time + PERIOD / 2.0))
    }
}

impl Plant for Lane {
    fn control(&mut self, time: f64) -> Action {
        let road: [f64; HORIZON] = std::array::from_fn(|at| self.bend(time + at as f64 * PERIOD));
        let Self { speed, state, steering, .. } = *self;
        mpc::improve(&mut self.plan, |plan| {
            let (mut state, mut before, mut errors) = (state, steering, Vec::new());
            for (step, &bend) in road.iter().enumerate() {
                let action = plan[mpc::move_at(&MOVES, step)];
                state = after(state, speed, LOCK * action, bend);
                errors.extend([state[2], state[3], 0.5 * (action - before)]);
                before = action;
            }
            errors
        });
        [self.plan[0], 0.0]
    }

    fn observe(&self, time: f64) -> Observation {
        let [slide, yaw, offset, angle] = self.state;
        let (drift, bend) = (slide + self.speed * angle, self.bend(time));
        [
            offset,
            3.0 * angle,
            drift / 3.0,
            yaw - self.speed * bend,
            20.0 * bend,
            self.steering / 2.0,
        ]
    }

    fn advance(&mut self, time: f64, [action, _]: Action) {
        self.state = after(self.state, self.speed, LOCK * action, self.bend(time));
        (self.jerk, self.steering) = (action - self.steering, action);
    }

    fn cost(&self, _: Action) -> f64 {
        self.state[2].abs() + self.state[3].abs() + 0.5 * self.jerk * self.jerk
    }

    fn signals(&self, time: f64, action: Action) -> Vec<f64> {
        let [_, _, offset, angle] = self.state;
        vec![offset, angle, LOCK * action[0], curvature(self.speed * time), self.speed]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_held_wheel_gives_the_yaw_rate_of_an_understeering_car() {
        let state = (0..100).fold([0.0; 4], |state, _| super::after(state, 15.0, 0.05, 0.0));
        let understeer = 1575.0 / 2.8 * (1.6 / 38_000.0 - 1.2 / 66_000.0);
        assert!((state[1] - 0.05 * 15.0 / (2.8 + understeer * 225.0)).abs() < 1e-9);
    }
}
