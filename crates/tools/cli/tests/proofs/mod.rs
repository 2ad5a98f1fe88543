//! `safety verify` and `safety trace`, with the real Z3.

mod airbag;
mod mutants;

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::common::{ROOT, json, safety, shared};

fn read(path: &str) -> String {
    fs::read_to_string(format!("{ROOT}/{path}")).unwrap()
}

#[track_caller]
fn edit(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no `{from}`");
    text.replacen(from, to, 1)
}

/// The first finding that is not proved, or else the last.
#[track_caller]
fn verify(text: &str, status: i32) -> Value {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.zls"), text).unwrap();
    let document = json(&folder, &["verify", "a.zls"], status);
    let findings = document["files"][0]["findings"].as_array().unwrap();
    findings.iter().find(|it| it["verdict"] != "proved").or(findings.last()).unwrap().clone()
}

/// What a command prints on stdout and stderr for a program.
#[track_caller]
fn printed(text: &str, command: &str, status: i32) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.zls"), text).unwrap();
    let output = safety(&folder, &Vec::from_iter(command.split(' ').chain(["a.zls"])), status);
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn rows(csv: &str) -> Vec<Vec<&str>> {
    csv.lines().skip(1).map(|line| line.split(',').collect()).collect()
}

#[test]
fn the_papers_controller_is_proved_and_traced_as_it_stands() {
    let Some(shared) = shared() else { return };
    let text = fs::read_to_string(shared.join("papers/marvelus-fig6.zls")).unwrap();
    assert_eq!(verify(&text, 0)["verdict"], "proved");
    let csv = printed(&text, "trace --steps 120", 0);
    assert!(csv.starts_with("step,df,vf,af\n0,5,0.8,0\n"), "{csv}");
    let rows = rows(&csv);
    assert_eq!(rows.iter().position(|row| row[3] != "0"), Some(26));
    assert_eq!(rows.iter().position(|row| row[2] == "0"), Some(93));
    assert!((rows[93][1].parse::<f64>().unwrap() - 0.50144).abs() < 1e-12);
    assert_eq!(verify(&edit(&text, "(a = -. b)", "(a <= b)"), 1)["verdict"], "not inductive");
}

#[test]
fn a_cart_that_brakes_late_is_refuted_at_its_collision_and_the_repair_is_proved() {
    let repaired = read("config/examples/brake.zls");
    assert_eq!(verify(&repaired, 0)["verdict"], "proved");
    let csv = printed(&repaired, "trace --steps 100", 0);
    let rest = rows(&csv).into_iter().find(|row| row[2] == "0").unwrap();
    assert!(rest[0] == "93" && rest[1].starts_with("0.0039"), "{rest:?}");

    let late = "speed * speed / (2. * braking) + 1.5 * speed * dt > gap";
    let late = edit(&repaired, "stopping speed + 2. * speed * dt >= gap", late);
    let finding = verify(&edit(&late, "(speed = 0. ||", "(true ||"), 1);
    assert_eq!(finding["verdict"], "refuted");
    let steps = finding["steps"].as_array().unwrap();
    assert_eq!(steps.len(), 87);
    assert!((steps[86]["gap"].as_f64().unwrap() + 0.00592).abs() < 1e-9);
}

// Verifies: R1, R2, R18, R26, R27
#[test]
fn the_suite_is_proved_for_a_configuration_and_the_obligations_check_again() {
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("robot.yaml").display().to_string();
    fs::write(
        &config,
        read("config/examples/differential.yaml") + "decision: {latch_after: .inf}\n",
    )
    .unwrap();
    let page =
        String::from_utf8(safety(&folder, &["verify", "-c", &config, "-o", "kept"], 0).stdout)
            .unwrap();
    for part in
        ["robot: proved", "decision: proved", "chain: proved", "more than the margin", "hold = 0.1"]
    {
        assert!(page.contains(part), "{page}");
    }
    for (name, answer) in [("robot-step-1", "unsat\n"), ("robot-possible-2", "sat\n")] {
        let again =
            Command::new("z3").arg(folder.path().join(format!("kept/{name}.smt2"))).output();
        assert_eq!(again.unwrap().stdout, answer.as_bytes());
    }
}

#[test]
fn the_gates_assumptions_let_the_robot_move() {
    // A scan, an admission, its arrival, and a tenth of a second at 0.5 m/s.
    let inputs = "event=3,4,6,0 h=0.1 moved=0.05 speed=0.5 gap=5 measured=0 other=0 before=0 request=0.5 \
                  new_way=true free=5 seen=5 blind=0 age=0.1 confirming=0 usual_age=0.1 bound=0";
    let settings = String::from_iter(inputs.split(' ').map(|input| format!(" --set {input}")));
    let text =
        edit(&read("crates/robot/envelope/src/gate.zls"), "  (v, g)", "  (v, phase = in_force)");
    let csv = printed(&text, &format!("trace --steps 5{settings}"), 0);
    assert!(csv.ends_with("\n4,0.5,true\n"), "{csv}");
}

#[test]
fn nothing_is_proved_by_default() {
    for (text, message) in [
        ("let node f x = assume x > 1.; assume x < 0.; assert false; x", "contradict"),
        ("let node f x = assume (true fby false); assert (true fby false); x", "contradict"),
        (
            "let param p : {v: float | v > 0.} = -1. let node f () = assert p > 0.; p",
            "break line 1",
        ),
        ("let node f x = x", "claims nothing"),
    ] {
        assert!(printed(text, "verify", 2).contains(message), "{text}");
    }
    for text in [
        "let c : {v: float | v > 0.} = -1. let node f () = 1",
        "let node f () = 1 let c : {v: float | v > 0.} = -1.",
        "let param p = 1. let node f () = assert p > 0.; p",
        "let node f () = assert untrusted 1. > 0.; ()",
        "let node f x = assert x < 1. => surely (x < 1.); x",
        "let node f () = assert robot_get \"x\" >= 0.; ()",
        "let g (x: {v: float | v > 0.}) = x let node f x = g x",
        "let lemma wrong x = x > 0. let node f x = use wrong x; assert x > 0.; x",
        "let contract c (a: bool, b: bool) = assume a; guarantee b
         let node f (a: bool, b: bool) = part c (a, b); part c (b, a); assert a; a",
        "let contract c (x, y) = assume x > 0.; guarantee y > 1.
         let node f x = satisfies c (x, 2. * x); x",
    ] {
        assert_eq!(verify(text, 1)["verdict"], "refuted", "{text}");
    }
    let cubes =
        "let node f (x: int, y: int, z: int) = assert x * x * x + y * y * y + z * z * z <> 33; x";
    assert!(printed(cubes, "verify --timeout 1", 3).contains("Result: undecided"));
}

#[test]
fn branches_roots_and_contracts_are_proved() {
    for text in [
        "let g (x: {v: float | v > 0.}) = x let node f x = if x > 1. then g x else 0.",
        "let node f x = assume x >= 4.; assert sqrt x >= 2.; x",
        "let param never = 1. / 0. let node f x = assume x > never; assert x + 1. > never; x",
        "let node f () = let rec (n: {v: int | 0 <= v && v < 7}) = 0 fby (n + 1) mod 7 in n",
        "let contract c (x, y) = assume x > 1.; guarantee y > 2.
         let node f x = satisfies c (x, 2. * x); x",
    ] {
        assert_eq!(verify(text, 0)["verdict"], "proved", "{text}");
    }
}

#[test]
fn a_counterexample_keeps_irrational_and_tiny_values() {
    for (given, value) in [("x * x = 2. && x < 0.", -(2f64.sqrt())), ("x = 1e-25", 1e-25)] {
        let finding = verify(&format!("let node f x = assume {given}; assert x = 0.; x"), 1);
        assert!((finding["steps"][0]["x"].as_f64().unwrap() / value - 1.0).abs() < 1e-12);
    }
}

#[test]
fn without_z3_it_says_how_to_install_it() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_safety"));
    command.current_dir(ROOT).env("PATH", "").args(["verify", "config/examples/brake.zls"]);
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("apt install z3"));
}

#[test]
fn a_trace_takes_inputs_and_parameters() {
    let text = "let param k = 1. let node f x = let rec sum = k * x + (0. fby sum) in assert sum < 9.; sum";
    let csv = printed(text, "trace --steps 3 --set x=1,2 --set k=2", 0);
    assert_eq!(csv, "step,sum\n0,2\n1,6\n2,10\nwarning: line 1 first fails at step 2: sum < 9.\n");
    assert!(printed(text, "trace --steps 3", 2).contains("`x` needs values"));
    assert!(printed(text, "trace --steps 3 --set x=one", 2).contains("`one` is not"));
}
