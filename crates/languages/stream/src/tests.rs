use crate::{Machine, Program, World};

fn run(text: &str, steps: usize) -> Vec<f64> {
    let mut machine =
        Machine::new(&Program::compile("a.zls", text).unwrap(), World::Model).unwrap();
    let step = |_| {
        machine.step(&[], &[]);
        machine.outputs().collect::<Vec<_>>()
    };
    (0..steps).flat_map(step).collect()
}

#[test]
fn programs_give_their_streams() {
    for (text, expected) in [
        ("let node f () = let rec x = 0 fby x + 1 in x", [0, 1, 2, 3]),
        ("let node f () = 1 fby 2 fby 3", [1, 2, 3, 3]),
        ("let node f () = let rec (a, b) = (1, 1) fby (b, a + b) in a", [1, 1, 2, 3]),
        ("let node f () = let rec a = b * 2 and b = 1 fby a in a", [2, 4, 8, 16]),
        ("let node late x = 0. fby x let node f () = let rec x = late x + 2 in x", [2, 4, 6, 8]),
        (
            "let node f () = let x = 1 in let x = x + 1 in (x, -7 / 2, -7 mod 2, abs (-3))",
            [2, -4, 1, 3],
        ),
        ("\u{feff}let g a b = a - b;;\r\n(* a (* b *) é *) let node f () = g 5 1", [4; 4]),
        ("let node f () = let rec b = true fby not b in if b then 1e1 else -1", [10, -1, 10, -1]),
    ] {
        assert_eq!(run(text, 4)[..4], expected.map(f64::from), "{text}");
    }
}

#[test]
fn mistakes_are_named_and_located() {
    let deep = format!("let node f () = {}1", "(".repeat(9999));
    let doubling = (0..40).map(|n| format!("let g{} x = g{n} (g{n} x)\n", n + 1));
    let huge = format!("let g0 x = x + 1.\n{}let node f x = g40 x", String::from_iter(doubling));
    for (text, message, place) in [
        ("let node f () = let rec x = x + 1 in x", "`x` depends on itself", "1:29"),
        ("let node f speed =\n sped", "nearest known one is `speed`", "2:2"),
        ("let node f () = 1 + true", "expected int, found bool", "1:21"),
        ("let node f () = (1, 2) fby 3", "expected (int * int), found int", "1:28"),
        ("let node f () = let (a, b) = (1, 2, 3) in a", "expected a tuple of 2", "1:"),
        ("let g x = 0. fby x let node f x = g x", "only a node remembers", "1:11"),
        ("let g x = x + y let node f x = x", "unknown name `y`", "1:15"),
        ("let node f x = let ghost y = x in 0. fby y", "depends on a ghost", "1:35"),
        ("let node f x = (x", "expected `)`", "1:18"),
        ("let node f x = x (* no end", "never closed", "1:18"),
        (
            "let lemma l x = x / 2 * 2 = x let node f (n: int) = use l n; n",
            "expected float",
            "1:59",
        ),
        ("let param p = robot_get \"a\" let node f () = p", "cannot come from", "1:15"),
        ("", "no `let node`", ""),
        (&deep, "nested more than", "1:"),
        (&huge, "too large", ""),
    ] {
        let report = Program::compile("a.zls", text).unwrap_err().to_string();
        assert!(report.contains(message) && report.contains(place), "{report}");
    }
}

#[test]
fn a_robot_runs_on_its_sensors_and_shows_what_the_model_expected() {
    let text = r#"let node f () =
        let rec x = 5. fby ((x - 1.) models robot_get "gap") in robot_str ("near", x < 4.); x"#;
    let program = Program::compile("a.zls", text).unwrap();
    assert_eq!((program.models()[0].line, &program.models()[0].sensors), (2, &vec!["gap".into()]));
    let mut machine = Machine::new(&program, World::Robot).unwrap();
    machine.step(&[], &[3.5]);
    assert!(machine.models().eq([(4.0, 3.5)]) && machine.stores().eq([0.0]));
    machine.step(&[], &[3.0]);
    assert!(machine.outputs().eq([3.5]) && machine.stores().eq([1.0]));
    assert_eq!(run(text, 3), [5.0, 4.0, 3.0]);
}

#[test]
fn surely_never_holds_by_rounding() {
    for (comparison, plain, sure) in [
        ("0.3 < 0.1 + 0.2", 1.0, 0.0),
        ("1e16 + 1. - 1e16 <= 0.5", 1.0, 0.0),
        ("1. / 0. > 0.", 1.0, 0.0),
        ("min (0. / 0., 1.) <= 2.", 1.0, 0.0),
        ("1e300 * 1e300 > 1.", 1.0, 0.0),
        ("-2. * -3. / -4. < -1.49", 1.0, 1.0),
    ] {
        let text = format!("let node f () = ({comparison}, surely ({comparison}))");
        assert_eq!(run(&text, 1), [plain, sure], "{comparison}");
    }
}
