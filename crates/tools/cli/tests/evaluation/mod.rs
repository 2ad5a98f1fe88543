//! Reports, tuning, expectations and fleets, on the shipped bag.

use std::fs;
use std::path::{Path, PathBuf};

use safety_bag::Bag;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::common::{ROOT, json, safety};
use crate::text;

/// A folder with a copy of the bag under each name. It has an obstacle and then a covered camera.
fn copies(names: &[&str]) -> TempDir {
    let folder = tempdir().unwrap();
    for bag in names.iter().map(|name| folder.path().join(name)) {
        fs::create_dir_all(&bag).unwrap();
        for file in fs::read_dir(Path::new(ROOT).join("bags/lane-bag")).unwrap().flatten() {
            fs::copy(file.path(), bag.join(file.file_name())).unwrap();
        }
    }
    folder
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn kinds(stops: &Value) -> Vec<&str> {
    stops.as_array().unwrap().iter().map(|stop| stop["kind"].as_str().unwrap()).collect()
}

#[test]
fn the_report_s_files_agree_with_the_result() {
    let folder = copies(&["run"]);
    let result = json(&folder, &["replay", "run", "-o", "out"], 0);
    assert_eq!(result, json(&folder, &["replay", "run"], 0));
    let stop = &result["stops"][1];
    let row = format!("\"run\",{},{},\"obstacle\",\"front\"", stop["start_s"], stop["end_s"]);
    assert!(read(&folder, "out/stops.csv").lines().nth(2).unwrap().starts_with(&row));
    assert!(read(&folder, "out/checks.csv").contains("\"stereo\",\"covered\",\"left\","));
    let timeline = read(&folder, "out/timeline.csv");
    let row = timeline.lines().find(|row| row.contains("\"stop\"")).unwrap();
    let cells: Vec<_> = row.split(',').collect();
    assert_eq!((cells[0], cells[3]), (&*stop["start_s"].to_string(), "0"));
    assert!(cells[2].parse::<f64>().unwrap() > 0.5, "{row}");

    // The bag has the suite's topics already, so these are told apart.
    let open = |name| Bag::open(&folder.path().join(name)).unwrap();
    let (original, recorded) = (open("run"), open("out/safety-topics"));
    let states = recorded.topics().iter().find(|it| it.name == "/replay/safety/state").unwrap();
    assert_eq!(states.messages as usize, timeline.lines().count() - 1);
    assert_eq!(recorded.span().unwrap().0, original.span().unwrap().0);
    assert!(recorded.topics().iter().all(|it| !it.name.contains("cmd_vel")));
}

#[test]
fn written_expectations_hold_until_a_change_makes_things_worse() {
    let folder = copies(&["run"]);
    safety(&folder, &["replay", "run", "--write-expect", "stops.yaml"], 0);
    let labels = read(&folder, "stops.yaml");
    safety(&folder, &["replay", "run", "--to", "1", "--write-expect", "stops.yaml"], 2);
    assert_eq!(read(&folder, "stops.yaml"), labels);
    let expect = ["replay", "run", "--expect", "stops.yaml", "-o", "out"];
    assert_eq!(json(&folder, &expect, 0)["score"]["hit"], 2);
    assert!(read(&folder, "out/junit.xml").contains(r#"tests="3" failures="0""#));

    let change = ["--set", "decision.reactions.stereo.bad=ignore", "--compare"];
    let worse = json(&folder, &[&expect[..], &change].concat(), 1);
    assert_eq!(
        (&worse["score"]["missed"], &worse["baseline"]["score"]["missed"]),
        (&json!(1), &json!(0))
    );
    assert_eq!(
        (kinds(&worse["baseline"]["added"]), kinds(&worse["baseline"]["removed"])),
        (vec![], vec!["fault"])
    );
    assert!(read(&folder, "out/junit.xml").contains(r#"<failure message="missed: no stop"/>"#));
}

#[test]
fn a_setting_does_what_the_same_change_to_the_file_does() {
    let folder = copies(&["run"]);
    safety(&folder, &["replay", "run", "-o", "out"], 0);
    let old =
        read(&folder, "out/used.yaml").replace("holds_curvature: false", "holds_curvature: no");
    let old = old.split("\ndecision:").next().unwrap();
    fs::write(folder.path().join("old.yaml"), old).unwrap();
    let new = "decision: {resume_after: 0.5, latch_after: .inf, reactions: {stereo.covered: {bad: slow}}}";
    fs::write(folder.path().join("new.yaml"), format!("{old}\n{new}")).unwrap();
    let by_file = json(&folder, &["replay", "run", "-c", "new.yaml", "--against", "old.yaml"], 0);
    assert_eq!(kinds(&by_file["baseline"]["removed"]), ["fault"]);

    let settings = [
        "--set=decision.resume_after:=0.5",
        "--set=decision.latch_after=.inf",
        "--set=decision.reactions.stereo.covered.bad=slow",
    ];
    for config in [&["-c", "old.yaml"][..], &[]] {
        let set = json(&folder, &[&["replay", "run", "--compare"], config, &settings].concat(), 0);
        assert_eq!((&set["stops"], &set["baseline"]), (&by_file["stops"], &by_file["baseline"]));
    }
    let blind = json(&folder, &["replay", "run", "--set", "cameras=null"], 0);
    assert_eq!(kinds(&blind["stops"]), ["startup", "obstacle"]);
    for (setting, says) in [
        (
            "envelope.margn=1",
            "--set: envelope.margn: unknown key; the nearest known one is `margin`",
        ),
        ("envelope.margin=0,5", "--set: envelope.margin"),
        ("robot.braking=-1", "--set: robot.braking: -1 is not between"),
        ("camera=null", "there is no such key"),
        ("envelope.margin=", "give KEY=VALUE"),
    ] {
        let error = safety(&folder, &["replay", "run", "--set", setting], 2).stderr;
        assert!(text(&error).contains(says), "{}", text(&error));
    }
}

#[test]
fn a_camera_s_faults_are_put_in_and_found() {
    let folder = copies(&["run"]);
    for fault in [
        "blur@3..4,amount=20",
        "exposure@3..4,amount=0.02",
        "cover:stereo@3..4",
        "freeze:stereo@3..4",
    ] {
        let found =
            &json(&folder, &["replay", "run", "--to", "5", "--inject", fault], 0)["injected"][0];
        assert_eq!(
            (&found["source"], &found["detected"]),
            (&json!("stereo"), &json!(true)),
            "{found}"
        );
    }
}

#[test]
fn shards_and_separate_runs_merge_into_the_result_of_one_run() {
    let folder = copies(&["bags/a/run", "bags/b/run", "bags/c"]);
    fs::write(folder.path().join("bags/broken.mcap"), "junk").unwrap();
    let whole =
        json(&folder, &["replay", "bags", "bags/c/", "-j", "3", "--write-expect", "e.yaml"], 2);
    assert_eq!(whole["bags"].as_array().unwrap().len(), 4);
    assert_eq!(json(&folder, &["replay", "bags", "-j", "1"], 2), whole);
    assert_eq!(json(&folder, &["replay", "bags", "--expect", "e.yaml"], 2)["score"]["hit"], 6);

    safety(&folder, &["replay", "bags", "-o", "out", "--shard", "1/2"], 0);
    let half = json(&folder, &["merge", "out"], 2);
    assert!(half["bags"][0]["error"].as_str().unwrap().contains("has not finished"));
    safety(&folder, &["replay", "bags", "-o", "out", "--shard", "0/2"], 2);
    assert_eq!(json(&folder, &["merge", "out", "out", "-o", "out"], 2), whole);
    assert_eq!(read(&folder, "out/bags.csv").lines().count(), 5);

    safety(&folder, &["replay", "bags/a/run", "-o", "one"], 0);
    safety(&folder, &["replay", "bags/b", "bags/c", "-o", "two"], 0);
    assert_eq!(json(&folder, &["merge", "one", "two"], 0)["stops"], whole["stops"]);
    safety(&folder, &["merge", "one", "two", "-o", "one"], 2);
    safety(&folder, &["merge", "bags"], 2);
}

#[test]
fn a_run_resumes_with_only_the_results_that_are_whole_and_still_true() {
    let folder = copies(&["a", "b", "c"]);
    let kept = |options: &[&str]| {
        let run = safety(&folder, &[&["replay", ".", "-o", "out", "--json"], options].concat(), 0);
        (text(&run.stderr).split(' ').next().unwrap().to_owned(), run.stdout)
    };
    let (none, first) = kept(&[]);
    assert_eq!((&*none, kept(&[])), ("", ("3".into(), first.clone())));

    // As a run leaves it that is killed before it finishes a bag.
    let reports = fs::read_dir(folder.path().join("out/bags")).unwrap();
    let reports: Vec<PathBuf> = reports.map(|entry| entry.unwrap().path()).collect();
    fs::remove_file(reports[0].join("replay.json")).unwrap();
    assert_eq!(kept(&[]), ("2".into(), first.clone()));

    let file = folder.path().join("b/lane-bag_0.mcap");
    let bytes = fs::read(&file).unwrap();
    fs::write(file, &bytes[..bytes.len() / 2]).unwrap();
    let (count, cut) = kept(&[]);
    assert!(count == "2" && cut != first);
    assert_eq!(kept(&["--set", "envelope.margin=0.4"]).0, "");
}
