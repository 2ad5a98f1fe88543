//! Nanoseconds per sample, one sample a call, for our robustness and verdicts and for sentil's
//! robustness. The two robustness monitors must agree before they are timed.

#![allow(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

use std::hint::black_box;
use std::time::Instant;

use safety_stl::{Formula, Monitor, Watch};
use sentil::StreamMonitor;

const SAMPLES: usize = 200_000;
const TURNS: usize = 9;

fn main() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut noise = || 0.1 * ((0..12).map(|_| rng.f64()).sum::<f64>() - 6.0);
    let wave = |index: usize| (std::f64::consts::TAU * index as f64 / 1700.0).sin();
    let signal: Vec<f64> = (0..SAMPLES).map(|index| 1.0 + 0.9 * wave(index) + noise()).collect();
    println!("| Formula | Window | `sentil` | Robustness | Speed | Early verdict |");
    for name in ["S1", "S3", "S4", "until"] {
        for window in [50, 500, 5000] {
            let inner = window * 4 / 5;
            let text = match name {
                "S1" => format!("always[0,{window}](x >= 0)"),
                "S3" => format!("eventually[0,{window}](always[0,{inner}](x >= 0.2))"),
                "S4" => {
                    format!("always[0,{window}]((x < 0.2) implies (eventually[0,10](x >= 0.2)))")
                }
                _ => format!("(x >= 0) until[0,{window}] (x >= 1.9)"),
            };
            let [theirs, ours, verdict] = compare(&text, &signal);
            let speed = theirs / ours;
            println!(
                "| {name} | {window} | {theirs:.1} | {ours:.1} | {speed:.1}x | {verdict:.0} |"
            );
        }
    }
}

fn compare(text: &str, signal: &[f64]) -> [f64; 3] {
    let formula = Formula::parse(text).unwrap();
    let theirs = || {
        let mut monitor = StreamMonitor::new(text).unwrap();
        move |index: usize, x: f64| monitor.update_packed(index as f64, &[x]).unwrap().value()
    };
    let ours = || {
        let mut monitor = Monitor::new(&formula, 1.0).unwrap();
        move |_, x: f64| monitor.step(&[x]).unwrap()
    };
    let verdicts = || {
        let mut watch = Watch::new(&formula, 1.0).unwrap();
        move |_, x: f64| watch.step(&[x]).unwrap()
    };
    let (mut a, mut b) = (theirs(), ours());
    for (index, &x) in signal.iter().enumerate() {
        if let (expected, Some(found)) = (a(index, x), b(index, x)) {
            assert_eq!(found, expected, "{text} at {index}");
        }
    }
    let turns: Vec<_> = (0..TURNS)
        .map(|_| [time(signal, theirs()), time(signal, ours()), time(signal, verdicts())])
        .collect();
    [0, 1, 2].map(|side| {
        let mut times: Vec<_> = turns.iter().map(|turn| turn[side]).collect();
        times.sort_by(f64::total_cmp);
        times[TURNS / 2]
    })
}

fn time<T>(signal: &[f64], mut step: impl FnMut(usize, f64) -> T) -> f64 {
    let start = Instant::now();
    for (index, &x) in signal.iter().enumerate() {
        black_box(step(index, black_box(x)));
    }
    start.elapsed().as_secs_f64() * 1e9 / signal.len() as f64
}
