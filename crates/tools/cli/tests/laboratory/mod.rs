//! `safety lab` and `safety falsify`, as a user runs them.

use std::fs;

use serde_json::Value;

use super::{ROOT, json, safety};

fn shipped(name: &str) -> String {
    format!("{ROOT}/config/{name}.yaml")
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn every_controller_meets_every_metric_on_the_nominal_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let lab = json(&folder, &["lab", "--runs", "3", "-o", "plots"], 0);
    assert_eq!(lab["systems"].as_array().unwrap().len(), 4);
    for system in lab["systems"].as_array().unwrap() {
        let name = system["system"].as_str().unwrap();
        for (row, controller) in [(0, "classical"), (1, "learned")] {
            let nominal = &system["controllers"][row]["nominal"];
            let file = shipped(&format!("lab/{name}"));
            let alone = json(&folder, &["sim", &file, "--controller", controller], 0);
            for metric in ["s1", "s3", "s4", "s5"] {
                let holds = nominal[metric]["satisfied"].as_bool();
                assert_eq!(holds, ((name, metric) != ("afc", "s5")).then_some(true), "{name}");
                assert_eq!(alone[metric], nominal[metric], "{name} {controller} {metric}");
            }
        }
        assert!(folder.path().join(format!("plots/{name}.html")).is_file());
    }
    let other = |seed| json(&folder, &["lab", "lka", "--runs", "3", "--seed", seed], 0);
    assert_eq!(other("0")["systems"][0], lab["systems"][1]);
    assert_ne!(other("1")["systems"][0], lab["systems"][1]);
}

#[test]
fn training_is_seeded_and_teaches_the_car_to_keep_its_lane() {
    let folder = tempfile::tempdir().unwrap();
    let train = |generations, seed, to| {
        let args = ["lab", "train", "lka", "--generations", generations, "--seed", seed, "-o", to];
        safety(&folder, &args, 0);
        fs::read(folder.path().join(to).join("lka.json")).unwrap()
    };
    assert_eq!(train("1", "4", "short"), train("1", "4", "again"));
    train("100", "4", "long");
    let run = |system, file, status| {
        safety(&folder, &["sim", &shipped(system), "--controller", file], status)
    };
    run("lab/lka", "short/lka.json", 1);
    run("lab/lka", "long/lka.json", 0);
    let refusal = String::from_utf8(run("lab/acc", "long/lka.json", 2).stderr).unwrap();
    assert!(refusal.contains("trained for lka, not acc"), "{refusal}");
}

#[test]
fn the_same_search_breaks_a_weakened_envelope_and_not_the_real_one() {
    let folder = tempfile::tempdir().unwrap();
    let (scenario, weak) = (shipped("lab/approach"), shipped("lab/weakened-robot"));
    let search = ["falsify", &scenario, "--budget", "100"];
    safety(&folder, &["sim", &scenario, "-c", &weak], 0);
    let broken = json(&folder, &[&search[..], &["-c", &weak, "-o", "found"]].concat(), 1);
    let real = json(&folder, &search, 0);
    assert!(broken["runs"] == 100 && real["runs"] == 100 && real["refused"] == 0);
    assert!(number(&real["robustness"]) < 0.1, "the search came nowhere near the margin");

    let saved = json(&folder, &["sim", "found/approach-worst.yaml"], 1);
    let slack = f64::min(number(&saved["path_gap_m"]) - 0.2, number(&saved["side_gap_m"]) - 0.05);
    assert!((slack - number(&broken["robustness"])).abs() < 1e-9);
    safety(&folder, &["sim", "found/approach-worst.yaml", "-c", &shipped("lab/robot")], 0);
}

#[test]
fn what_a_search_saves_fails_in_the_same_way() {
    let folder = tempfile::tempdir().unwrap();
    for method in ["random", "annealing"] {
        let args = ["--controller", "learned", "--spec", "S4", "--vary", "inputs.error_1=0..4"];
        let args = [&args[..], &["--vary", "inputs.speed=3..15"]].concat();
        let more =
            ["falsify", &shipped("lab/lka"), "--budget", "20", "--method", method, "-o", "."];
        let found = json(&folder, &[&more[..], &args].concat(), 1);
        assert_eq!(json(&folder, &["sim", "lka-worst.yaml"], 1)["robustness"], found["robustness"]);
    }
    let wall = shipped("lab/approach");
    let slow = ["--spec", "always(speed <= 1.2)", "--budget", "8", "-o", "."];
    safety(&folder, &[&["falsify", &wall][..], &slow].concat(), 1);
    let saved = json(&folder, &["sim", "approach-worst.yaml"], 1);
    assert!(saved["failures"][0].as_str().unwrap().starts_with("spec is violated"), "{saved}");
}

#[test]
fn a_field_scenario_without_ranges_has_its_drivers_speeds_searched() {
    let found = json(ROOT, &["falsify", "config/scenarios/omni-sidestep.yaml", "--budget", "3"], 0);
    let keys: Vec<_> = found["values"].as_object().unwrap().keys().collect();
    assert!(!keys.is_empty() && keys.iter().all(|key| key.starts_with("driver[")), "{keys:?}");
}

#[test]
fn numbers_are_replaced_rightly_however_the_file_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let clean = fs::read_to_string(shipped("lab/lka")).unwrap();
    let odd = clean.replace("speed: 15", "speed: 1.5e1   # 54 km/h ≈ 34 mph");
    let odd = odd.replace("controller: classical", "controller: 'Classical'  # or learned");
    fs::write(
        folder.path().join("odd.yaml"),
        format!("\u{feff}# Größe\n{odd}").replace('\n', "\r\n"),
    )
    .unwrap();
    let search = |file: &str| json(&folder, &["falsify", file, "--budget", "3"], 0);
    assert_eq!(search("odd.yaml"), search(&shipped("lab/lka")));
}

#[test]
fn a_mistake_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let clean = fs::read_to_string(shipped("lab/lka")).unwrap();
    for (right, wrong, error) in [
        ("system: lka", "system: lane", "bad.yaml:2: system: the systems are acc, lka"),
        ("  speed: 15", "  sped: 15", "the nearest known one is `speed`"),
        ("  speed: 15", "  speed: 1,5", "give a number such as 1.5"),
        ("  speed: 15", "  speed: .nan", "inputs.speed"),
        ("  speed: 15", "  speed: [15, 16]", "inputs.speed: give one number"),
        ("inputs.speed", "inputs.sped", "the nearest known one is `inputs.speed`"),
        ("[10, 25]", "[25, 10]", "the least value first"),
        ("[10, 25]", "[100, 200]", "no valid scenario"),
        ("search:", "spec: always(error1 < 1)\nsearch:", "the nearest known one is `error_1`"),
    ] {
        fs::write(folder.path().join("bad.yaml"), clean.replace(right, wrong)).unwrap();
        let said = String::from_utf8(safety(&folder, &["falsify", "bad.yaml"], 2).stderr).unwrap();
        assert!(said.contains(error), "{said}");
    }
}
