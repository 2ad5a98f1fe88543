//! Times a step of the gate on random laws and scenes: `cargo bench -p safety-envelope`.

use std::hint::black_box;
use std::time::Instant;

use safety_envelope::gate::{Inputs, Law, State, step};

const CASES: u32 = 4096;

#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut upto = |most: f64| most * random.f64();
    let case = |_| {
        let law = Law {
            braking: 0.1 + upto(3.0),
            obstacle_speed: upto(1.6),
            margin: upto(0.3),
            range_error: upto(0.05),
            speed_error: upto(0.05),
            delay: upto(0.4),
            timeout: upto(1.0),
        };
        let inputs = Inputs {
            request: upto(3.0),
            new_way: upto(1.0) < 0.5,
            free: upto(8.0),
            seen: upto(8.0),
            blind: 0.3,
            age: upto(0.3),
            confirming: upto(0.1),
            usual_age: 0.15,
            bound: upto(2.0),
        };
        (law, inputs)
    };
    let cases: Vec<_> = (0..CASES).map(case).collect();
    let round = |_| {
        let start = Instant::now();
        for (law, inputs) in &cases {
            black_box(step(law, State::default(), inputs));
        }
        start.elapsed() / CASES
    };
    let mut rounds: Vec<_> = (0..101).map(round).collect();
    rounds.sort();
    println!("a step of the gate: median {:?}, slowest round {:?}", rounds[50], rounds[100]);
}
