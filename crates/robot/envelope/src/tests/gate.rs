//! The braking gate, through its step.

use num_rational::BigRational;

use super::near;
use crate::gate::{Inputs, Law, Outputs, State, step};

const LAW: Law = Law {
    braking: 1.0,
    obstacle_speed: 0.0,
    margin: 0.1,
    range_error: 0.03,
    speed_error: 0.02,
    delay: 0.1,
    timeout: 0.5,
};

fn towards(free: f64, bound: f64, request: f64) -> Inputs {
    Inputs {
        request,
        new_way: true,
        free,
        seen: free,
        blind: 0.0,
        age: 0.15,
        confirming: 0.0,
        usual_age: 0.15,
        bound,
    }
}

fn once(law: &Law, inputs: Inputs) -> Outputs {
    step(law, State::default(), &inputs).1
}

// Verifies: R1
#[test]
fn gives_the_laws_reference_values() {
    for (braking, timeout, obstacle_speed, bound, free, largest) in [
        (1.0, 0.5, 0.0, 0.0, 0.5, 0.371271),
        (1.0, 0.5, 0.0, 0.0, 1.0, 0.747399),
        (1.0, 0.5, 0.0, 1.0, 1.0, 0.657200),
        (1.0, 0.5, 0.0, 1.2, 1.0, 0.0),
        (3.0, 0.5, 0.0, 0.0, 0.25, 0.134683),
        (3.0, 0.5, 0.0, 0.0, 1.0, 0.936634),
        (3.0, 0.25, 0.0, 2.0, 1.5, 1.605312),
        (0.5, 0.25, 0.0, 1.0, 2.0, 1.120144),
        (1.0, 0.5, 1.6, 1.0, 5.0, 1.216433),
    ] {
        let outputs =
            once(&Law { braking, timeout, obstacle_speed, ..LAW }, towards(free, bound, 5.0));
        assert!((outputs.lawful - largest).abs() < 1e-6, "{outputs:?} is not {largest}");
        assert!(outputs.speed <= outputs.lawful);
    }
}

// Verifies: R1
#[test]
fn at_length_what_passes_in_floating_point_passes_in_the_rationals() {
    let exact = |value: f64| BigRational::from_float(value).unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..400 {
        let [b, v, m, e_d, e_v, ta, tau, u, w, a] = [(); 10].map(|()| 0.01 + 2.0 * random.f64());
        let law = Law {
            braking: b,
            obstacle_speed: v,
            margin: m,
            range_error: e_d,
            speed_error: e_v,
            delay: ta,
            timeout: tau,
        };
        let passes = |free| once(&law, Inputs { age: a, ..towards(free, w, u) }).lawful == u;
        // The least distance that passes, to the last bit.
        let (mut short, mut enough) = (0.0f64, 1e4f64);
        while short.next_up() < enough {
            let middle = (short + enough) / 2.0;
            *if passes(middle) { &mut enough } else { &mut short } = middle;
        }
        let [b, v, m, e_d, e_v, ta, tau, u, w, a, d] =
            [b, v, m, e_d, e_v, ta, tau, u, w, a, enough].map(exact);
        let c = u + e_v;
        let p = w.max(c.clone());
        let cruise = (tau - (&p - &c) / &b).max(exact(0.0));
        let travel = (&p + &v) * (a + ta) + &p * (&p + &v + &v) / (&b + &b) + (c + v) * cruise;
        let spare = d - e_d - m - travel;
        assert!(spare >= exact(0.0) && spare < exact(1e-9));
    }
}

#[test]
fn a_number_that_is_negative_or_not_finite_admits_nothing() {
    let open = towards(100.0, 0.0, 1.0);
    assert_eq!(once(&LAW, open).speed, 1.0);
    for wrong in [f64::NAN, f64::INFINITY, -1.0] {
        for inputs in [
            Inputs { request: wrong, ..open },
            Inputs { free: wrong, ..open },
            Inputs { seen: wrong, ..open },
            Inputs { blind: wrong, ..open },
            Inputs { age: wrong, ..open },
            Inputs { bound: wrong, ..open },
        ] {
            assert_eq!(once(&LAW, inputs).speed, 0.0, "{inputs:?}");
        }
    }
}

#[test]
fn unknown_space_allows_the_blind_speed_but_no_more_than_an_obstacle_does() {
    let blind = Inputs { seen: 0.0, blind: 0.3, ..towards(100.0, 0.0, 1.0) };
    let outputs = once(&LAW, blind);
    assert_eq!((outputs.speed, outputs.by_seen), (0.3, true));
    assert_eq!(once(&LAW, Inputs { request: 0.1, ..blind }).speed, 0.1);
    assert_eq!(once(&LAW, Inputs { free: 0.1, ..blind }).speed, 0.0);
}

#[test]
fn range_noise_on_the_way_to_a_wall_never_raises_the_speed() {
    let mut random = fastrand::Rng::with_seed(4);
    let (mut state, mut gap, mut speed) = (State::default(), 2.5, 2.0);
    for _ in 0..500 {
        let free = gap + 0.06 * (random.f64() - 0.5);
        let outputs;
        (state, outputs) = step(&LAW, state, &Inputs { new_way: false, ..towards(free, 0.0, 2.0) });
        assert!(outputs.speed <= speed);
        speed = outputs.speed;
        gap -= speed * 0.02;
    }
    assert!(speed == 0.0 && (0.1..0.25).contains(&gap), "{gap}");
}

#[test]
fn the_travel_and_the_distance_needed_follow_the_law() {
    let now = Inputs { confirming: 0.1, ..towards(0.0, 1.2, 0.98) };
    // 1.2 m/s for 0.35 s, a stop from there, and 1 m/s for the 0.3 s that are left of the timeout.
    near(LAW.travel(0.98, &now), 0.42 + 0.72 + 0.3);
    near(LAW.keep(), 0.13);
    let needed = LAW.needs(&now);
    assert_eq!(once(&LAW, Inputs { free: needed + 1e-6, seen: 9.0, ..now }).speed, 0.98);
    let short = once(&LAW, Inputs { free: needed - 1e-6, seen: 9.0, ..now });
    assert!(short.speed < 0.98 && !short.by_seen);
}
