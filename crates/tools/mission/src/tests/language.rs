//! What the operators mean, and what is refused.

use fastrand::Rng;

use super::{answer, example, parse, try_answer};

const HEAD: &str = "step 1 start (0, 0) goal (9, 0) within 1 deadline 4 probability 0.5\n";

#[test]
fn the_operators_compose_as_in_the_paper() {
    let cases = [
        ("Delay<1>; At<(1, 0)>; Delay<2>; At<(2, 0)>", [0, 1, 1, 2, 2]),
        ("Delay<1>; Abort; At<(1, 0)>", [0; 5]),
        ("(Delay<1> | Delay<3>); At<(1, 0)>", [0, 0, 0, 1, 1]),
        ("(Delay<1> # Delay<3>); At<(1, 0)>", [0, 1, 1, 1, 1]),
        ("(Delay<1>; Abort # Delay<3>); At<(1, 0)>", [0; 5]),
        ("(Abort | Stop); At<(1, 0)>", [1; 5]),
        ("(Abort | Abort); At<(1, 0)>", [0; 5]),
        ("Delay<2>; Out<c, 7> | In<c><x>; At<(x, 0)>; In<c><x>; At<(1, 0)>", [0, 0, 7, 7, 7]),
        ("Out<c, 7>; At<(1, 0)> | Delay<3>; In<c><x>", [0, 0, 0, 1, 1]),
        ("P<0>\nP<n> = At<(n, 0)>; Gtr<3, n>; Delay<1>; P<n + 1>", [0, 1, 2, 3, 3]),
    ];
    for (process, expected) in cases {
        let found = answer(&format!("{HEAD}mission {process}"), 0);
        let places: Vec<_> = found.steps.iter().map(|moment| moment.mean[0]).collect();
        assert_eq!(places, expected.map(f64::from), "{process}");
    }
}

#[test]
fn a_test_on_a_random_value_splits_the_mixture() {
    let text = "mission Ran<normal(0, 4)><z>; (Gtr<z, 2>; At<goal> | Lte<z, 2>; At<start>)";
    assert!((answer(&format!("{HEAD}{text}"), 0).steps[0].probability - 0.158655).abs() < 1e-6);
}

#[test]
fn a_mistake_or_a_mission_without_end_gets_its_place() {
    let doubling: String = (0..40).map(|n| format!("let a{} = a{n} + a{n} ", n + 1)).collect();
    let cases = [
        ("mission At<start> | P\nP = P", "3:5", "no time passing"),
        (
            "mission P<1>\nP<n> = At<start>; Gtr<n + start.x, 0>; P<n + 1>",
            "3:19",
            "no time passing",
        ),
        ("mission P\nP = At<start>; Delay<1>; P; Stop", "3:26", "the last thing"),
        ("mission P\nP = At<start>; Delay<1>; (P | P)", "3:", "no time passing"),
        ("mission At<start>; Delay<1e9>", "2:9", "can wait in more than"),
        ("mission At<start>; Delay<1.5>", "2:20", "whole number"),
        ("mission At<start>; In<speed><u>", "2:20", "no `Out`"),
        ("mission At<strat>", "2:12", "`start`"),
        ("mission at<start>", "2:9", "`At`"),
        ("mission At<start + 1>", "2:12", "a pair and a number"),
        ("mission At<start / start.x>", "2:12", "divides by zero"),
        ("mission At<normal(start, -1)>", "2:12", "negative"),
        ("mission At<a>\nlet a = a", "3:9", "defined by itself"),
        (&format!("mission At<a40>\nlet a0 = start {doubling}"), "3:", "too large"),
        (&format!("mission At<{}", "(".repeat(5000)), "2:", "nested"),
        ("mission Stop", "2:9", "where the robot is"),
        ("mission At<start>\n# the gate is shut", "3:", "`//`"),
        ("mission At<start>\nstep 2", "3:1", "exists already"),
        ("waypoints (1, 1)\nspeed 1,5", "3:1", "write it as"),
        ("waypoints (1, 1)\nspeed 1m", "3:7", "found `1m`"),
        ("waypoints (1, 1)\nspeed 1", "2:1", "slip (ALONG, ACROSS)"),
        ("waypoints (1, 1)\nconfig \"none.yaml\"", "3:8", "none.yaml"),
        ("waypoints (1, 1), (2, 0) slip (0, 0) config \"ackermann.yaml\"", "2:1", "on the spot"),
        ("mission At<start> config \"differential.yaml\"", "2:9", "no effect"),
        ("mission At<start>\nfix 0.1", "3:1", "no effect"),
    ];
    for (text, place, words) in cases {
        let error = try_answer(&format!("{HEAD}{text}"), 0).expect_err(text);
        assert!(error.contains(&format!("a.mission:{place}")) && error.contains(words), "{error}");
    }
}

#[test]
fn a_route_reads_the_same_however_it_is_typed() {
    let clean = "waypoints (0, 0), (3, 0.5)\nspeed 1\nslip (0.1, 0.1)\nwithin 1\ndeadline 9\nprobability 0.5";
    let typed = "// Row 1\r\nWaypoints:\r\n\t(0,0)\r\n\t(3, .5)\r\n\r\nSPEED 1.0\r\nSlip (1e-1, 0.1)\r\n\
        within = 1 deadline 9 probability 0.5 // the end";
    assert_eq!(answer(typed, 0), answer(clean, 0));
}

#[test]
fn damaged_missions_are_answered_or_refused() {
    let (mut rng, mut answered) = (Rng::with_seed(3), 0);
    let texts = ["waypoint", "gate"].map(|name| example(name).replace("region", "// "));
    for round in 0..600 {
        let mut words: Vec<&str> =
            texts[round % 2].split_inclusive([' ', '<', '(', '\n']).collect();
        let [a, b] = [(); 2].map(|()| rng.usize(..words.len()));
        words[a] = if rng.bool() { words[b] } else { "" };
        let found = parse(&words.concat()).and_then(|mut mission| {
            mission.samples = 3;
            mission.answer(1, 1).map_err(|error| error.to_string())
        });
        match found {
            Ok(found) => {
                assert!(found.steps.iter().all(|it| (0.0..=1.0).contains(&it.probability)));
                answered += 1;
            }
            Err(error) => assert!(error.contains("a.mission:"), "{error}"),
        }
    }
    assert!((50..550).contains(&answered), "{answered}");
}
