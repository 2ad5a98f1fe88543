//! Adaptive cruise control: hold the set speed, but keep a safe distance behind another car.

use super::{Action, Input, Inputs, Observation, Plant, Steps, System};
use crate::mpc;

pub(super) static ACC: System = System {
    name: "acc",
    title: "adaptive cruise control",
    classical: "MPC",
    duration: DURATION,
    period: PERIOD,
    actions: 1,
    inputs: &[
        Input { name: "distance", limits: 0.0..=1000.0, varies: false },
        Input { name: "ego_speed", limits: 0.0..=70.0, varies: false },
        Input { name: "lead_speed", limits: 0.0..=70.0, varies: false },
        Input { name: "lead_acceleration", limits: -10.0..=10.0, varies: true },
    ],
    signals: &[
        ("margin", "m"),
        ("d_rel", "m"),
        ("d_safe", "m"),
        ("v_ego", "m/s"),
        ("v_lead", "m/s"),
        ("overspeed", "m/s"),
        ("command", "m/s²"),
    ],
    safe: "d_rel >= d_safe",
    errors: &["overspeed"],
    steady: ("d_rel >= d_safe + 0.2", 40.0),
    live: Some("v_ego >= 1"),
    start,
    scenario: include_str!("../../../../../config/lab/acc.yaml"),
    weights: include_str!("../../weights/acc.json"),
};

const DURATION: f64 = 50.0;
const PERIOD: f64 = 0.1;
const SET_SPEED: f64 = 30.0;
/// The time constant from a command to the acceleration.
const LAG: f64 = 0.5;
/// What both controllers add to the safe distance, since they do not know what the lead will do.
const RESERVE: f64 = 1.0;
const HORIZON: usize = 50;
const MOVES: [usize; 4] = [0, 4, 12, 28];

#[derive(Clone, Copy)]
struct Car {
    position: f64,
    speed: f64,
    acceleration: f64,
}

struct Cruise {
    ego: Car,
    lead: Car,
    lead_command: Steps,
    plan: [f64; 4],
}

fn start(inputs: &Inputs) -> Box<dyn Plant> {
    let car =
        |position, speed: &str| Car { position, speed: inputs[speed].at(0.0), acceleration: 0.0 };
    Box::new(Cruise {
        ego: car(0.0, "ego_speed"),
        lead: car(inputs["distance"].at(0.0), "lead_speed"),
        lead_command: inputs["lead_acceleration"].clone(),
        plan: [0.0; 4],
    })
}

impl Car {
    /// The exact answer to a command that is held for one period.
    fn follow(&mut self, command: f64) {
        let (excess, gone) = (self.acceleration - command, 1.0 - (-PERIOD / LAG).exp());
        self.position +=
            (self.speed + command * PERIOD / 2.0) * PERIOD + excess * LAG * (PERIOD - LAG * gone);
        self.speed += command * PERIOD + excess * LAG * gone;
        self.acceleration -= excess * gone;
    }

    /// Likewise, but brakes do not reverse a car.
    fn drive(&mut self, command: f64) {
        let before = self.position;
        self.follow(command);
        if self.speed < 0.0 {
            *self = Self { position: self.position.max(before), speed: 0.0, acceleration: 0.0 };
        }
    }

    fn safe_distance(&self) -> f64 {
        10.0 + 1.4 * self.speed
    }

    fn spare(&self, lead: f64) -> f64 {
        lead - self.position - self.safe_distance() - RESERVE
    }
}

fn acceleration(action: f64) -> f64 {
    2.5 * action - 0.5
}

impl Plant for Cruise {
    fn control(&mut self, _: f64) -> Action {
        let Self { ego, lead, .. } = *self;
        mpc::improve(&mut self.plan, |plan| {
            let (mut ego, mut errors) = (ego, Vec::with_capacity(3 * HORIZON));
            for step in 0..HORIZON {
                let command = acceleration(plan[mpc::move_at(&MOVES, step)]);
                ego.follow(command);
                let spare = ego.spare(lead.position + lead.speed * PERIOD * (step + 1) as f64);
                // Far below the set speed, a larger error must not buy distance.
                let slow =
                    (ego.speed - SET_SPEED) / (1.0 + (SET_SPEED - lead.speed).max(0.0) / 3.0);
                errors.extend([slow, 4.0 * spare.min(0.0), command]);
            }
            errors
        });
        [self.plan[0], 0.0]
    }

    fn observe(&self, _: f64) -> Observation {
        let Self { ego, lead, .. } = self;
        let (spare, closing) = (ego.spare(lead.position), ego.speed - lead.speed);
        let slow = SET_SPEED - ego.speed;
        [
            (spare / 10.0).min(3.0),
            (closing / 5.0).max(-1.0),
            slow / 10.0,
            slow.min(spare / 2.0 - closing).clamp(-4.0, 4.0) / 2.0,
            ego.acceleration / 3.0,
            spare.clamp(-2.0, 2.0) / 2.0,
        ]
    }

    fn advance(&mut self, time: f64, action: Action) {
        self.ego.drive(acceleration(action[0]));
        self.lead.drive(self.lead_command.at(time / DURATION));
    }

    fn cost(&self, action: Action) -> f64 {
        let (over, spare) = (self.ego.speed - SET_SPEED, self.ego.spare(self.lead.position));
        let effort = acceleration(action[0]).powi(2);
        5.0 * over.max(0.0)
            + (-over).min(spare / 4.0).max(0.0)
            + 5.0 * (-spare).max(0.0)
            + effort / 4.0
    }

    fn signals(&self, _: f64, action: Action) -> Vec<f64> {
        let Self { ego, lead, .. } = self;
        let (distance, over) = (lead.position - ego.position, (ego.speed - SET_SPEED).max(0.0));
        let (safe, command) = (ego.safe_distance(), acceleration(action[0]));
        vec![distance - safe, distance, safe, ego.speed, lead.speed, over, command]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_car_follows_the_step_response_of_its_transfer_function() {
        let mut car = Car { position: 0.0, speed: 0.0, acceleration: 0.0 };
        (0..20).for_each(|_| car.drive(1.0));
        // 1 / (s³ (0.5 s + 1)) is t²/2 - t/2 + (1 - exp(-2t))/4.
        assert!((car.position - (1.0 + (1.0 - (-4f64).exp()) / 4.0)).abs() < 1e-12);
    }
}
