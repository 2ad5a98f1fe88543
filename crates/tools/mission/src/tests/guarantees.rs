//! The predictions, against the paper, closed forms and Monte Carlo runs.

use std::f64::consts::PI;

use fastrand::Rng;

use super::{answer, example};
use crate::Verdict;
use crate::field::Field;
use crate::number::Number;

/// The paper's Table 1, as its solver gave it.
const TABLE: [[f64; 2]; 9] = [
    [5500.00, 5000.00],
    [5676.91, 5001.33],
    [5832.96, 5002.25],
    [5970.61, 5002.82],
    [6092.01, 5003.08],
    [6199.10, 5003.06],
    [6293.56, 5002.79],
    [6376.87, 5002.28],
    [6450.36, 5001.45],
];

#[test]
fn the_papers_mission_gives_its_table_and_its_first_steps() {
    let found = answer(&example("waypoint"), 0);
    for (moment, [x, y]) in found.steps.iter().zip(TABLE) {
        assert!((moment.mean[0] - x).hypot(moment.mean[1] - y) < 0.1, "{moment:?}");
    }
    let [xx, _, yy] = found.steps[8].covariance;
    assert!((xx - 7402.84).abs() < 1.0 && (yy - 565.82).abs() < 0.1, "{xx} {yy}");
    assert_eq!([found.first_step, found.some_start, found.all_starts], [8, 6, 9].map(Some));
    assert_eq!(found.verdict, Verdict::Holds);
}

#[test]
fn a_deadline_that_one_start_misses_is_refuted_by_that_start() {
    let text = example("waypoint").replace("deadline 10", "deadline 8");
    let found = answer(&text, 0);
    assert_eq!(
        (found.verdict, found.first_step, found.all_starts),
        (Verdict::Refuted, Some(8), None)
    );
    let [x, y] = found.latest.unwrap().witness;
    assert_eq!(answer(&text.replace("(5500, 5000)", &format!("({x}, {y})")), 0).first_step, None);
}

#[test]
fn dead_reckoning_on_a_slant_has_its_closed_form() {
    // All the error is along the leg, which leaves the goal's square through its nearer side.
    for (x, y) in [(6.0, 6.0), (1.0, 10.0), (-10.0, 1.0), (3.0, -7.0)] {
        let text = format!(
            "waypoints (0, 0), ({x}, {y}) speed 1 slip (0.1, 0) within 0.28 deadline 14 probability 0.5"
        );
        let length = f64::hypot(x, y);
        let score = 0.28 * length / f64::abs(x).max(f64::abs(y)) / (0.1 * length.sqrt());
        let last = *answer(&text, 0).steps.last().unwrap();
        assert!((last.probability - (2.0 * score.cdf() - 1.0)).abs() < 1e-4, "{x} {last:?}");
    }
}

#[test]
fn a_tilted_gaussian_is_in_the_goal_as_often_as_fine_slices_say() {
    let (mut rng, field) = (Rng::with_seed(4), Field { within: 1.0, ..Field::default() });
    for _ in 0..300 {
        let [sx, sy] = [(); 2].map(|()| 10f64.powf(1.5 * rng.f64() - 1.2));
        let (mean, slant) = ([(); 2].map(|()| 2.0 * rng.f64() - 1.0), rng.f64() * PI);
        let (lean, scatter) = (sy * slant.cos(), sy * slant.sin());
        let [low, high] = [-1.0, 1.0].map(|side| ((side - mean[0]) / sx).clamp(-7.0, 7.0));
        let width = (high - low) / 20_000.0;
        let slice = |at: i32| {
            let z = low + width * (f64::from(at) + 0.5);
            let [a, b] = [-1.0, 1.0].map(|side| ((side - mean[1] - lean * z) / scatter).cdf());
            width * z.pdf() * (b - a)
        };
        let excess = field.goal_probability(mean, [sx * sx, sx * lean, sy * sy])
            - (0..20_000).map(slice).sum::<f64>();
        assert!((-2e-3..5e-4).contains(&excess), "{excess} {mean:?} {sx} {sy} {slant}");
    }
}

#[test]
fn sampling_the_processes_bears_out_the_filter() {
    let alone = |name| example(name).replace("config \"differential.yaml\"", "");
    let cases = [
        (example("waypoint"), true),
        (alone("rows"), true),
        (alone("orchard"), true),
        (alone("delivery") + "speed 1", false),
        (example("gate"), false),
    ];
    for (text, is_exact) in cases {
        let found = answer(&text, 2000);
        assert_eq!(found.samples == 0, is_exact, "{text}");
        let check = found.monte_carlo.as_ref().unwrap();
        assert!(!check.simulated && found.first_step.is_some(), "{found}");
        for (step, moment) in found.steps.iter().enumerate() {
            let [low, high] = check.interval(step);
            let allowed = low - 0.08..=high;
            assert!(allowed.contains(&moment.probability), "{step} {moment:?} {allowed:?} {text}");
        }
    }
}

#[test]
fn what_linearising_loses_is_not_promised() {
    // At the mean, z * z has no slope, so the filter alone is certain. In truth it is P(|z| <= 1).
    let truth = 2.0 * 1f64.cdf() - 1.0;
    let square = |required: f64, more: &str| {
        let text = format!(
            "step 1 start (0, 0) goal (0, 0) within 1 deadline 1 probability {required} {more}
            mission Ran<normal(0, 1)><z>; At<start + (z * z, 0)>"
        );
        answer(&text, 0)
    };
    let verdicts = [0.6, truth, 0.9].map(|required| square(required, "").verdict);
    assert_eq!(verdicts, [Verdict::Holds, Verdict::Undecided, Verdict::Refuted]);
    assert!((truth - 0.03..truth).contains(&square(0.6, "").steps[0].probability));
    // From the middle it is 0.54, but from x = 0.9 only a quarter.
    let found = square(0.5, "region (0, 0) to (0.9, 0)");
    assert_eq!((found.verdict, found.all_starts), (Verdict::Undecided, None), "{found}");
}

#[test]
fn the_suite_lets_the_simulated_robot_do_as_well_as_predicted() {
    for name in ["rows", "orchard", "delivery"] {
        let found = answer(&example(name), 6);
        let (check, step) = (found.monte_carlo.as_ref().unwrap(), found.deciding_step());
        assert!(check.simulated && found.verdict == Verdict::Holds, "{name}: {found}");
        assert!(check.successes[step] >= 5 && check.successes[step / 2] == 0, "{name}: {found}");
    }
}

#[test]
fn an_obstacle_on_the_route_stops_both_the_prediction_and_the_simulated_robot() {
    let route = "config \"differential.yaml\" waypoints (0, 0), (4, 0) slip (0.01, 0.01)
        within 0.3 deadline 14 probability 0.9";
    for (obstacle, successes) in [("(2, 2)", 2), ("(2, 0.3)", 0)] {
        let found = answer(&format!("{route} obstacle {obstacle} radius 0.1"), 2);
        assert_eq!(found.first_step.is_some(), successes > 0, "{found}");
        assert_eq!(found.monte_carlo.unwrap().successes.last(), Some(&successes));
    }
}

#[test]
fn a_round_trip_succeeds_only_at_its_end() {
    let text =
        "waypoints (0, 0), (5, 0), (0, 0) speed 1 slip (0, 0) within 1 deadline 20 probability 0.9";
    let found = answer(text, 0);
    assert!((10.0..11.0).contains(&found.steps[found.first_step.unwrap()].time_s), "{found}");
}

#[test]
fn a_step_that_jumps_an_obstacle_still_meets_it() {
    let text = "waypoints (0, 0), (10, 0) speed 2 step 1 slip (0.01, 0.01) within 1 deadline 20
        probability 0.9 obstacle (5, 0) radius 0.2";
    let found = answer(text, 20);
    assert_eq!(found.verdict, Verdict::Refuted);
    assert_eq!(found.monte_carlo.unwrap().successes.last(), Some(&0));
}
