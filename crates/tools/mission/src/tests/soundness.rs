//! Enclosures against single starts.

use fastrand::Rng;

use super::{answer, example};
use crate::enclosure::Enclosure;
use crate::number::Number;

/// A value made by the operations that a seed picks.
fn formula<T: Number>(seed: u64, start: [T; 2]) -> T {
    let (mut rng, mut values) = (Rng::with_seed(seed), start.to_vec());
    values.push((rng.f64() * 4.0 - 2.0).into());
    for _ in 0..6 {
        let (a, b) = (values[values.len() - rng.usize(1..3)], values[rng.usize(..values.len())]);
        let all =
            [a + b, a - b, a * b, a / b, a.max(b), a.min(b), a.sin(), a.cos(), a.cdf(), a.pdf()];
        values.push(all.get(rng.usize(..=all.len())).copied().unwrap_or(a.deviation()));
    }
    values[values.len() - 1]
}

#[test]
fn an_enclosure_holds_the_value_at_every_start() {
    let (mut rng, mut tight) = (Rng::with_seed(1), 0);
    for seed in 0..20_000 {
        let (low, size) = ([(); 2].map(|()| rng.f64() * 6.0 - 3.0), 10f64.powf(-3.0 * rng.f64()));
        let axes = [0, 1].map(|axis| Enclosure::axis(axis, low[axis], low[axis] + size));
        let [least, most] = formula(seed, axes).range();
        tight += usize::from(most - least < 10.0 * size);
        for _ in 0..8 {
            let start = low.map(|low| low + size * (rng.f64() * 2.0 - 0.5).clamp(0.0, 1.0));
            let value = formula(seed, start);
            assert!(
                !value.is_finite() || (least..=most).contains(&value),
                "{seed}: {least} {value} {most}"
            );
        }
    }
    assert!(tight > 15_000, "{tight}");
}

#[test]
fn no_start_goes_beyond_what_the_search_proves() {
    let region = "region (5250, 4750) to (5750, 5250)";
    let mut rng = Rng::with_seed(2);
    for within in [125, 140, 148, 200, 260] {
        let text = example("waypoint").replace("within 170", &format!("within {within}"));
        let found = answer(&text, 0);
        let [earliest, latest] = [found.earliest, found.latest].map(Option::unwrap);
        assert!(earliest.is_decided() && latest.is_decided(), "{found}");
        let rank = |step: Option<usize>| step.unwrap_or(usize::MAX);
        let first = |[x, y]: [f64; 2]| {
            let text = text.replace(region, "").replace("(5500, 5000)", &format!("({x}, {y})"));
            answer(&text, 0).first_step
        };
        assert_eq!([earliest.witness, latest.witness].map(first), [earliest.step, latest.step]);
        for _ in 0..100 {
            let step = rank(first([5250.0, 4750.0].map(|low| low + 500.0 * rng.f64())));
            assert!((rank(earliest.bound)..=rank(latest.bound)).contains(&step), "{found}");
        }
    }
}

#[test]
fn a_small_trap_inside_the_region_is_found() {
    let text = "step 1 start (0, 0) region (-1, -1) to (1, 1) goal (5, 0) within 1 deadline 3
        probability 0.9 mission At<start>; Gtr<|start - (0.37, -0.61)|, 0.001>; Delay<1>; At<goal>";
    let found = answer(text, 0);
    assert_eq!((found.first_step, found.some_start, found.all_starts), (Some(1), Some(1), None));
    let [x, y] = found.latest.unwrap().witness;
    assert!((x - 0.37).hypot(y + 0.61) <= 0.001, "{found}");
}
