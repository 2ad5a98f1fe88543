//! Times each query of the paper's mission, from its text to the answer.

use std::path::Path;
use std::time::Instant;

use safety_mission::{Given, Mission};

const TEXT: &str = include_str!("../../../../config/examples/waypoint.mission");
const ROUNDS: usize = 101;
const LIMIT_MS: f64 = 10.0;

#[expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
fn time(query: &str, text: &str, wanted: usize, ask: impl Fn(&Mission) -> Option<usize>) {
    let round = |_| {
        let start = Instant::now();
        let mission = Mission::parse(text, Path::new("waypoint.mission"), Given::default());
        assert_eq!(ask(&mission.unwrap()), Some(wanted));
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..ROUNDS).map(round).collect();
    times.sort_by(f64::total_cmp);
    let median = times[ROUNDS / 2];
    println!("{query:36} step {wanted:2}  {median:6.2} ms");
    assert!(median < LIMIT_MS);
}

fn main() {
    let first = |it: &Mission| it.predict().unwrap().iter().position(|at| at.probability >= 0.8);
    let some = |it: &Mission| it.earliest().unwrap().filter(|it| it.is_decided())?.step;
    let all = |it: &Mission| it.latest().unwrap().filter(|it| it.is_decided())?.step;
    time("the fixed start", TEXT, 8, first);
    time("some start", TEXT, 6, some);
    time("some start, in steps half as long", &TEXT.replace("\nstep 1", "\nstep 0.5"), 12, some);
    time("all starts", TEXT, 9, all);
}
