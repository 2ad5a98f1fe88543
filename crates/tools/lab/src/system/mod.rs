//! The four systems: what each is judged by, and the closed loop that they share.

mod cruise;
mod fuel;
mod inputs;
mod lane;
mod parking;

use std::path::Path;

pub(crate) use self::inputs::{Input, Inputs, Steps};
use crate::network::act;
use crate::signals::{SAMPLE_PERIOD, Signals};
use crate::{Error, Network, Source, Space};

/// All systems.
pub static SYSTEMS: [&System; 4] = [&cruise::ACC, &lane::LKA, &parking::APV, &fuel::AFC];

pub(crate) const OBSERVED: usize = 6;
/// What a network is shown, scaled to about 1.
pub(crate) type Observation = [f64; OBSERVED];
/// Each actuator's command, from -1 at one limit to 1 at the other.
pub(crate) type Action = [f64; 2];

/// A plant, its controllers and its requirements.
#[derive(Debug)]
pub struct System {
    /// What a scenario calls it.
    pub name: &'static str,
    /// What people call it.
    pub title: &'static str,
    /// The kind of its classical controller.
    pub classical: &'static str,
    pub(crate) duration: f64,
    /// Seconds between a controller's commands.
    pub(crate) period: f64,
    pub(crate) actions: usize,
    pub(crate) inputs: &'static [Input],
    /// Each name, with its unit.
    pub(crate) signals: &'static [(&'static str, &'static str)],
    /// S1's condition.
    pub(crate) safe: &'static str,
    /// The signals that S2 wants to be zero.
    pub(crate) errors: &'static [&'static str],
    /// The condition of S3 and S4, and the seconds for which S3 wants it.
    pub(crate) steady: (&'static str, f64),
    /// S5's condition.
    pub(crate) live: Option<&'static str>,
    pub(crate) start: fn(&Inputs) -> Box<dyn Plant>,
    /// The nominal inputs and their ranges.
    pub(crate) scenario: &'static str,
    pub(crate) weights: &'static str,
}

/// A system in motion.
pub(crate) trait Plant {
    /// The classical controller's command.
    fn control(&mut self, time: f64) -> Action;
    fn observe(&self, time: f64) -> Observation;
    /// Moves on by one period.
    fn advance(&mut self, time: f64, action: Action);
    /// What training makes least, for the period that has just passed.
    fn cost(&self, action: Action) -> f64;
    /// The values of `System::signals`.
    fn signals(&self, time: f64, action: Action) -> Vec<f64>;
}

impl System {
    /// The system of a name, in any letter case.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let found = SYSTEMS.into_iter().find(|system| system.name.eq_ignore_ascii_case(name));
        let names = SYSTEMS.map(|system| system.name).join(", ");
        found.ok_or_else(|| Error(format!("the systems are {names}")))
    }

    /// The network that comes with it.
    pub fn network(&self) -> Result<Network, Error> {
        Network::parse(self.weights, self)
    }

    pub(crate) fn space(&self) -> Result<Space, Error> {
        Space::new(Source::new(self.scenario.into(), Path::new(self.name))?, &[])
    }

    pub(crate) fn steps(&self) -> usize {
        (self.duration / self.period).round() as usize
    }

    /// One run, with the classical controller unless a network is given.
    pub(crate) fn run(&self, inputs: &Inputs, network: Option<&Network>) -> Signals {
        let (mut plant, mut signals) = ((self.start)(inputs), Signals::new(self.signals));
        let stride = (SAMPLE_PERIOD / self.period).round() as usize;
        for step in 0..=self.steps() {
            let time = step as f64 * self.period;
            let action = match network {
                Some(network) => act(&network.weights, plant.observe(time)),
                None => plant.control(time),
            };
            if step % stride == 0 {
                signals.push(&plant.signals(time, action));
            }
            plant.advance(time, action);
        }
        signals
    }
}
