//! The safety manual's figures are the product's, and its requirements lead to tests.
//!
//! A test names the requirements that it verifies in a comment directly above it, which starts with
//! `Verifies:`. `docs/requirements.md` is generated from those.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use safety_suite::{Config, Figures, Stopping};
use walkdir::WalkDir;

const REWRITE: &str = "REWRITE=1 cargo test --test suite the_table_of_requirements";

fn path(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(file)
}

fn read(file: &str) -> String {
    fs::read_to_string(path(file)).unwrap()
}

/// The cells of each table in one section, without the header.
fn tables<'a>(manual: &'a str, heading: &str) -> Vec<Vec<Vec<&'a str>>> {
    let section = manual.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let cells = |row: &'a str| row.trim_matches('|').split('|').map(str::trim).collect();
    let tables = section.split("\n\n").filter(|block| block.starts_with('|'));
    tables.map(|table| table.lines().skip(2).map(cells).collect()).collect()
}

/// Each requirement that a source names, with the test that names it.
fn markers(source: &str) -> Result<Vec<(&str, &str)>, String> {
    let (mut found, mut lines) = (Vec::new(), source.lines().map(str::trim));
    while let Some(line) = lines.next() {
        let list = ["// Verifies:", "# Verifies:"].iter().find_map(|it| line.strip_prefix(it));
        let Some(list) = list else { continue };
        let mut above = Vec::new();
        let name = lines.find_map(|line| {
            above.push(line);
            line.strip_prefix("fn ").or(line.strip_prefix("def "))?.split('(').next()
        });
        let is_test = |name: &&str| above[0] == "#[test]" || name.starts_with("test_");
        let is_apart = |line: &&str| line.is_empty() || line.starts_with("#[ignore");
        let name = name.filter(is_test).filter(|_| !above.iter().any(is_apart));
        let name = name.ok_or(format!("{line:?} is not directly above a test that runs"))?;
        found.extend(list.split(',').map(|id| (id.trim(), name)));
    }
    Ok(found)
}

/// The page for these requirements and these sources, by their paths.
fn page(requirements: &[&str], sources: &BTreeMap<String, String>) -> Result<String, String> {
    let mut tests = vec![BTreeSet::new(); requirements.len()];
    for (file, source) in sources {
        for (id, name) in markers(source).map_err(|why| format!("{file}: {why}"))? {
            let known = requirements.iter().position(|known| *known == id);
            tests[known.ok_or(format!("{file}: {name} names the unknown {id:?}"))?]
                .insert((file, name));
        }
    }
    let mut page = format!(
        "# Requirements and their tests\n\n\
         The [safety manual](safety.md#requirements) states the requirements. A test names those that it \
         verifies in the\nline above it, such as `// Verifies: R1, R2`, or with `#` in Python. Those in \
         `tests/live` run the launched nodes\non DDS. This page is generated, and a test fails if it is \
         stale or a requirement has no test. To write it again:\n\n```sh\n{REWRITE}\n```\n\n\
         | Requirement | Test | In |\n|---|---|---|\n"
    );
    for (id, tests) in requirements.iter().zip(tests) {
        if tests.is_empty() {
            return Err(format!("no test verifies {id}"));
        }
        for (file, name) in tests {
            writeln!(page, "| {id} | `{name}` | [{file}](../{file}) |").unwrap();
        }
    }
    Ok(page)
}

#[test]
fn the_table_of_requirements_is_that_of_the_tests() {
    let mut sources = BTreeMap::new();
    let files = ["crates", "nodes", "tests"].into_iter().flat_map(|top| WalkDir::new(path(top)));
    for file in files.map(|entry| entry.unwrap().into_path()) {
        if file.extension().is_some_and(|kind| kind == "rs" || kind == "py") {
            let name = file.strip_prefix(path("")).unwrap().display().to_string();
            sources.insert(name, fs::read_to_string(file).unwrap());
        }
    }
    let manual = read("docs/safety.md");
    let ids: Vec<_> = tables(&manual, "Requirements")[0].iter().map(|row| row[0]).collect();
    let page = page(&ids, &sources).unwrap();
    if std::env::var_os("REWRITE").is_some() {
        fs::write(path("docs/requirements.md"), &page).unwrap();
    }
    assert!(read("docs/requirements.md") == page, "docs/requirements.md is stale; run: {REWRITE}");
}

#[test]
fn an_unknown_requirement_an_untested_one_and_a_stray_marker_are_refused() {
    let page = |source: &str| page(&["R1", "R2"], &[("a".into(), source.into())].into());
    let both =
        "// Verifies: R1\n#[test]\nfn one() {}\n# Verifies: R2, R1\n@mark(\n1)\ndef test_two():";
    let rows = "| R1 | `one` | [a](../a) |\n| R1 | `test_two` | [a](../a) |\n| R2 | `test_two` |";
    assert!(page(both).unwrap().contains(rows));
    for (from, to, why) in [
        ("R2, R1", "R2, R3", "unknown \"R3\""),
        ("R2, R1", "R1", "no test verifies R2"),
        ("#[test]\n", "", "not directly above"),
        ("#[test]\n", "#[test]\n#[ignore]\n", "not directly above"),
        ("R2, R1\n", "R2, R1\n\n", "not directly above"),
        ("test_two", "helper", "not directly above"),
    ] {
        assert!(page(&both.replace(from, to)).unwrap_err().contains(why), "{to}");
    }
}

#[test]
fn each_hazard_has_a_requirement_and_each_requirement_a_hazard() {
    let manual = read("docs/safety.md");
    let hazards: BTreeSet<_> = tables(&manual, "Hazards")[0].iter().map(|row| row[0]).collect();
    let requirements = &tables(&manual, "Requirements")[0];
    assert_eq!(hazards, requirements.iter().flat_map(|row| row[2].split(", ")).collect());
}

#[test]
fn the_figures_are_those_of_the_example() {
    let (manual, config) = (read("docs/safety.md"), Config::load(&path("config/robot.yaml")));
    let Figures { reactions, stopping, scan_age_s, .. } = Figures::of(&config.unwrap()).unwrap();
    let [times, distances] = &tables(&manual, "Reaction times")[..] else { panic!("two tables") };
    let printed = reactions.iter().map(|it| format!("{}: {:.2} s", it.event, it.zero_after_s));
    let written = times.iter().map(|row| format!("{}: {}", row[0], row[2]));
    assert_eq!(Vec::from_iter(written), Vec::from_iter(printed));
    let printed = stopping.iter().map(|Stopping { speed, stopping_distance, slowing_distance }| {
        format!("{speed:.2} m/s, {stopping_distance:.2} m, {slowing_distance:.2} m")
    });
    let written = distances.iter().map(|row| row.join(", "));
    assert_eq!(Vec::from_iter(written), Vec::from_iter(printed));
    assert!(manual.contains(&format!("{scan_age_s:.2} s old")));
}

#[test]
fn the_formulas_hold_for_other_values_too() {
    let keys = [
        ("lidars.front.timeout", 0.61),
        ("odometry.timeout", 0.73),
        ("cameras.stereo.timeout", 1.07),
        ("command.input.timeout", 0.29),
        ("decision.hold", 0.17),
        ("robot.command_timeout", 0.83),
    ];
    let mut example: serde_json::Value =
        serde_saphyr::from_str(&read("config/robot.yaml")).unwrap();
    for (key, value) in keys {
        *key.split('.').fold(&mut example, |section, name| &mut section[name]) = value.into();
    }
    let config = Config::parse(&example.to_string(), Path::new("robot.yaml")).unwrap();
    let term = |term: &str| match keys.iter().find(|(key, _)| *key == term.trim_matches('`')) {
        Some(&(_, value)) => value,
        None => term.parse::<f64>().unwrap(),
    };
    let manual = read("docs/safety.md");
    let rows = &tables(&manual, "Reaction times")[0];
    for (row, printed) in rows.iter().zip(Figures::of(&config).unwrap().reactions) {
        let sum: f64 = row[1].split(" + ").map(term).sum();
        assert!((sum - printed.zero_after_s).abs() < 1e-9, "{row:?}: {printed:?}");
    }
}
