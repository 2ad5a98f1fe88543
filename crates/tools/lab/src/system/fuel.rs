//! Air-fuel control: a mean-value engine whose fuel partly wets the wall, and whose mixture is
//! measured late, in the exhaust. Flows are in g/s and pressures in bar.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use super::{Action, Input, Inputs, Observation, Plant, Steps, System};

pub(super) static AFC: System = System {
    name: "afc",
    title: "air-fuel control",
    classical: "PI with feed-forward",
    duration: DURATION,
    period: PERIOD,
    actions: 1,
    inputs: &[
        Input { name: "pedal", limits: 5.0..=90.0, varies: true },
        Input { name: "engine_speed", limits: 700.0..=1300.0, varies: true },
    ],
    signals: &[("mu", ""), ("af", ""), ("fuel", "g/s"), ("pedal", "°"), ("engine_speed", "rpm")],
    safe: "mu <= 0.2",
    errors: &["mu"],
    steady: ("mu <= 0.1", 20.0),
    live: None,
    start,
    scenario: include_str!("../../../../../config/lab/afc.yaml"),
    weights: include_str!("../../weights/afc.json"),
};

const DURATION: f64 = 30.0;
const PERIOD: f64 = 0.01;
const REFERENCE: f64 = 14.7;
/// The rise in pressure for each gram in the manifold.
const FILLING: f64 = 0.41328;
const FIRST_PRESSURE: f64 = 0.982;
/// The time constant of the throttle, and of the oxygen sensor.
const LAG: f64 = 0.1;
/// The share of the fuel that wets the wall, and the time constant with which it leaves.
const WETTING: (f64, f64) = (0.25, 0.3);
/// Periods from the cylinder to the sensor.
const DELAY: usize = 30;
/// The fuel at an action of 0, and what an action of 1 adds.
const FUEL: (f64, f64) = (0.42, 0.25);
const GAINS: (f64, f64) = (0.04, 0.14);

struct Engine {
    pedal: Steps,
    rpm: Steps,
    throttle: f64,
    pressure: f64,
    film: f64,
    ratio: f64,
    exhaust: VecDeque<f64>,
    /// The sensor's reading less the reference.
    error: f64,
    /// What the controllers work out from the sensors: the error's integral, the pressure from the
    /// flow past the throttle, and that pressure's flow, smoothed.
    integral: f64,
    estimate: f64,
    recent_air: f64,
}

fn start(inputs: &Inputs) -> Box<dyn Plant> {
    let (pedal, rpm) = (inputs["pedal"].clone(), inputs["engine_speed"].clone());
    let air = pumped(FIRST_PRESSURE, rpm.at(0.0));
    Box::new(Engine {
        throttle: pedal.at(0.0),
        pedal,
        rpm,
        pressure: FIRST_PRESSURE,
        film: WETTING.0 * WETTING.1 * air / REFERENCE,
        ratio: REFERENCE,
        exhaust: vec![REFERENCE; DELAY].into(),
        error: 0.0,
        integral: 0.0,
        estimate: FIRST_PRESSURE,
        recent_air: air,
    })
}

/// The flow into the cylinders.
fn pumped(pressure: f64, rpm: f64) -> f64 {
    let speed = rpm * (TAU / 60.0);
    -0.366 + pressure * speed * (0.08979 - 0.0337 * pressure + 0.0001 * speed)
}

/// The pressure a period later, and the flow past the throttle. An open throttle settles the pressure
/// in far less than a period, so the step is implicit in that flow: a quadratic equation.
fn filled(pressure: f64, throttle: f64, outflow: f64) -> (f64, f64) {
    let opening = 2.821 + throttle * (-0.05231 + throttle * (0.10299 - 0.00063 * throttle));
    let drained = pressure - PERIOD * FILLING * outflow;
    let gain = (2.0 * PERIOD * FILLING * opening).powi(2);
    let root = (gain * (gain + 4.0 * drained * (1.0 - drained))).sqrt();
    let next = (2.0 * drained + gain + root) / (2.0 + 2.0 * gain);
    (next, (next - drained) / (PERIOD * FILLING))
}

fn fuel(action: Action) -> f64 {
    FUEL.0 + FUEL.1 * action[0]
}

impl Engine {
    fn estimated_air(&self, time: f64) -> f64 {
        pumped(self.estimate, self.rpm.at(time / DURATION))
    }

    fn mu(&self) -> f64 {
        (self.ratio - REFERENCE).abs() / REFERENCE
    }
}

impl Plant for Engine {
    fn control(&mut self, time: f64) -> Action {
        let trim = 1.0 + GAINS.0 * self.error + GAINS.1 * self.integral;
        let fuel = trim * self.estimated_air(time) / REFERENCE;
        [((fuel - FUEL.0) / FUEL.1).clamp(-1.0, 1.0), 0.0]
    }

    fn observe(&self, time: f64) -> Observation {
        let (air, rpm) = (self.estimated_air(time), self.rpm.at(time / DURATION));
        let (error, integral) = (self.error / 4.0, (self.integral / 4.0).clamp(-1.0, 1.0));
        let (rise, throttle) = ((air - self.recent_air) / 2.0, self.throttle / 100.0);
        [(air - 6.2) / 2.0, rise, error, integral, (rpm - 1000.0) / 500.0, throttle]
    }

    fn advance(&mut self, time: f64, action: Action) {
        let (rpm, fuel) = (self.rpm.at(time / DURATION), fuel(action));
        let (air, estimated) = (pumped(self.pressure, rpm), pumped(self.estimate, rpm));
        let (pressure, inflow) = filled(self.pressure, self.throttle, air);
        self.pressure = pressure;
        self.throttle += PERIOD / LAG * (self.pedal.at(time / DURATION) - self.throttle);

        let (wetting, drying) = (WETTING.0 * fuel, self.film / WETTING.1);
        self.film += PERIOD * (wetting - drying);
        self.ratio = air / (fuel - wetting + drying);
        self.exhaust.push_back(self.ratio);
        let arriving = self.exhaust.pop_front().unwrap_or(REFERENCE);
        self.error += PERIOD / LAG * (arriving - REFERENCE - self.error);

        self.integral += PERIOD * self.error;
        self.estimate += PERIOD * FILLING * (inflow - estimated);
        self.recent_air += PERIOD / 0.25 * (estimated - self.recent_air);
    }

    fn cost(&self, _: Action) -> f64 {
        self.mu()
    }

    fn signals(&self, time: f64, action: Action) -> Vec<f64> {
        let [pedal, rpm] = [&self.pedal, &self.rpm].map(|input| input.at(time / DURATION));
        vec![self.mu(), self.ratio, fuel(action), pedal, rpm]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pressure_settles_where_the_throttle_passes_what_the_cylinders_take() {
        for (throttle, opening) in [(10.0, 11.9669), (60.0, 234.3664)] {
            let next = |pressure, _| filled(pressure, throttle, pumped(pressure, 1000.0)).0;
            let pressure = (0..500).fold(FIRST_PRESSURE, next);
            let inflow = opening * 2.0 * (pressure - pressure * pressure).sqrt();
            assert!((inflow - pumped(pressure, 1000.0)).abs() < 1e-6, "{throttle}");
        }
    }
}
