//! The programs that make up the proof of the suite, with one configuration's numbers.

use safety_decision::{LINK_TIMEOUT, OUTPUT_PERIOD, modes};
use safety_envelope::gate;

use crate::Config;

/// A program of the suite's, and the values that a configuration gives its parameters.
#[derive(Clone, Debug)]
pub struct Proof {
    /// Its file's name.
    pub file: &'static str,
    /// Its text.
    pub text: &'static str,
    /// Each parameter's name and value. With profiles, a name has a value for each.
    pub values: Vec<(&'static str, f64)>,
}

impl Config {
    /// The braking gate, the mode logic, and the chain from them to the wheels.
    pub fn proofs(&self) -> [Proof; 3] {
        let (law, limits) = (self.law(), self.decision_settings(&[], false).limits);
        let mut gate: Vec<_> = gate::PARAMETERS.into_iter().zip(law.values()).collect();
        gate.extend(self.profiles.values().filter_map(|profile| Some(("margin", profile.margin?))));
        let chain = vec![
            ("hold", self.decision.hold),
            ("output_period", OUTPUT_PERIOD),
            ("link_timeout", LINK_TIMEOUT),
            ("actuation_delay", self.robot.actuation_delay),
            ("timeout", law.timeout),
            ("delay", law.delay),
        ];
        // `latch_after` may be infinite, and no timer reaches the largest number either.
        let limits = limits.values().map(|limit| limit.min(f64::MAX));
        let modes = modes::PARAMETERS.into_iter().zip(limits).collect();
        [
            Proof { file: "gate.zls", text: gate::PROGRAM, values: gate },
            Proof { file: "modes.zls", text: modes::PROGRAM, values: modes },
            Proof { file: "chain.zls", text: include_str!("chain.zls"), values: chain },
        ]
    }
}
