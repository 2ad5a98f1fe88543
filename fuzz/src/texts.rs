//! Files that people write.

use std::fs;
use std::path::Path;

use safety_base::Stamp;
use safety_evaluate::{Labels, Setup};
use safety_mission::{Given, Mission};
use safety_rules::{Evaluator, Program};
use safety_sim::Scenario;
use safety_sim::fault::Injection;
use safety_stl::{Formula, Trace, Watch};
use safety_stream::{Machine, World};
use safety_suite::{Config, Figures, Runner, Start, wire};
use safety_vision::Picture;

use crate::traffic::{E2E, ROBOT, SENSORS};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The files with this extension in some of the repository's folders.
fn files(folders: &[&str], extension: &str) -> Vec<Vec<u8>> {
    let entries = folders.iter().flat_map(|name| fs::read_dir(Path::new(ROOT).join(name)).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|end| end == extension));
    paths.map(|path| fs::read(path).unwrap()).collect()
}

/// A configuration that is accepted must also start.
pub fn config(input: &[u8]) {
    let Ok(config) = Config::parse(&String::from_utf8_lossy(input), Path::new("robot.yaml")) else {
        return;
    };
    Figures::of(&config);
    Runner::new(wire(&config, &Start::default()), Stamp(0)).advance(Stamp(0) + 0.1, |_| ());
}

pub fn config_seeds() -> Vec<Vec<u8>> {
    let mut seeds = files(&["config", "config/scenarios/robots"], "yaml");
    seeds.push([ROBOT, SENSORS, E2E].concat().into());
    seeds
}

pub fn nav2(input: &[u8]) {
    _ = safety_evaluate::from_nav2(&String::from_utf8_lossy(input), Path::new("nav2.yaml"));
}

pub fn nav2_seeds() -> Vec<Vec<u8>> {
    files(&["crates/tools/evaluate/tests/replay"], "yaml")
}

pub fn scenario(input: &[u8]) {
    let path = Path::new(ROOT).join("config/scenarios/any.yaml");
    _ = Scenario::parse(&String::from_utf8_lossy(input), &path, None);
}

pub fn scenario_seeds() -> Vec<Vec<u8>> {
    files(&["config/scenarios"], "yaml")
}

pub fn labels(input: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, input).unwrap();
    _ = Labels::load(file.path());
}

pub fn labels_seeds() -> Vec<Vec<u8>> {
    let label = "{from: 1, until: 1:02.5, kind: fault, source: a, check: b, optional: true}";
    vec![format!("late: 1\nstops:\n- {label}").into(), format!("bags: {{a: [{label}]}}").into()]
}

/// The values of `--inject` and `--set`.
pub fn options(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    _ = text.parse::<Injection>();
    if let Ok(setting) = text.parse() {
        _ = Setup::new(Some(&Path::new(ROOT).join("config/robot.yaml")), vec![setting]);
    }
}

pub fn options_seeds() -> Vec<Vec<u8>> {
    let set = ["envelope.margin=0.3", "decision.reactions.stereo.frozen={bad: stop}"];
    set.into_iter().chain(["delay:front@1:10..80s,amount=2,bearing=1"]).map(Into::into).collect()
}

/// Rules that compile must also run, on pictures of changing sizes.
pub fn rules(input: &[u8]) {
    let read = |_: &str| Ok(b"P5 2 2 255 abcd".to_vec());
    let program = match Program::compile("rules.visal", &String::from_utf8_lossy(input), read) {
        Ok(program) => program,
        Err(report) => return assert!(!report.to_string().is_empty()),
    };
    let mut evaluator = Evaluator::new(&program);
    let pixels: Vec<_> = (0..3 * 24 * 20).map(|index: usize| (index * index / 7) as u8).collect();
    for (width, height, encoding, step) in
        [(24, 20, "rgb8", 72), (24, 20, "mono8", 24), (1, 1, "mono8", 1)]
    {
        let data = &pixels[..(step * height) as usize];
        if let Ok(picture) = Picture::new(width, height, step, encoding, false, data) {
            evaluator.run(picture, program.is_stereo().then_some(picture));
        }
    }
}

pub fn rules_seeds() -> Vec<Vec<u8>> {
    files(&["crates/languages/rules/src", "crates/languages/rules/benches"], "visal")
}

/// A program that compiles must also run.
pub fn stream(input: &[u8]) {
    let Ok(program) = safety_stream::Program::compile("a.zls", &String::from_utf8_lossy(input))
    else {
        return;
    };
    for mut machine in
        [World::Model, World::Robot].into_iter().flat_map(|it| Machine::new(&program, it))
    {
        (0..3).for_each(|step| machine.step(&[step.into(); 4], &[0.5; 4]));
    }
}

pub fn stream_seeds() -> Vec<Vec<u8>> {
    files(&["config/examples", "crates/robot/decision/src", "crates/robot/envelope/src"], "zls")
}

/// A formula that parses must also be judged, on a trace and sample by sample.
pub fn stl(input: &[u8]) {
    let Ok(formula) = Formula::parse(&String::from_utf8_lossy(input)) else { return };
    let add = |trace: Trace, name| trace.with(name, vec![1.0, 0.0, -2.5]);
    _ = formula.robustness(&formula.signals().fold(Trace::periodic(0.5), add));
    if let Ok(mut watch) = Watch::new(&formula, 0.5) {
        (0..3).for_each(|step| _ = watch.step(&vec![step.into(); formula.signals().len()]));
    }
}

pub fn stl_seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "always(speed > 1 implies eventually[0,2s](gap >= 3))",
        "out = (abs(x) / 2 < pow(y, 1e-3)) until[1:2] rise(\"a b\") xor H[0,500ms] !x; // note",
    ];
    seeds.map(Into::into).into()
}

/// Only as far as the flow functions, since a prediction may rightly take seconds.
pub fn mission(input: &[u8]) {
    let path = Path::new(ROOT).join("config/examples/any.mission");
    _ = Mission::parse(&String::from_utf8_lossy(input), &path, Given::default());
}

pub fn mission_seeds() -> Vec<Vec<u8>> {
    files(&["config/examples"], "mission")
}
