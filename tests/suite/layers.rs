//! Dependencies between the crates point one way.

use std::process::Command;

/// A crate may use only those before it.
const ORDER: [&str; 21] = [
    "base", "wire", "e2e", "vision", "bag", "syntax", "rules", "stream", "stl", "decision",
    "envelope", "monitors", "suite", "sim", "evaluate", "lab", "mission", "onboard", "cli",
    "nodes", "tests",
];

#[test]
fn dependencies_point_upwards_and_the_stop_path_stays_small() {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert_eq!(packages.len(), ORDER.len());
    let rank =
        |name: &str| ORDER.iter().position(|short| name.strip_prefix("safety-") == Some(short));
    for package in packages {
        let name = package["name"].as_str().unwrap();
        let own = rank(name).unwrap_or_else(|| panic!("{name} has no place in the order"));
        let in_stop_path = ["decision", "envelope"].contains(&ORDER[own]);
        for dependency in package["dependencies"].as_array().unwrap() {
            let used = dependency["name"].as_str().unwrap();
            let allowed = match rank(used) {
                Some(rank) if in_stop_path => {
                    ["base", "wire", "e2e", "syntax", "stream"].contains(&ORDER[rank])
                }
                Some(rank) => rank < own,
                None => ORDER[own] == "nodes" || !["r2r", "tokio"].contains(&used),
            };
            assert!(allowed, "{name} must not depend on {used}");
        }
    }
}
