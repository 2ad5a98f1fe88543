//! A part of each campaign, and the proof that the first can fail.

use std::path::Path;

use safety_sim::campaign::{Campaign, Term};
use safety_suite::Config;

// Verifies: R1, R2, R4
#[test]
fn the_robot_moves_up_to_its_margin_and_never_enters_it() {
    let tally = Campaign::Margin(None).run(0, 300).unwrap();
    assert_eq!(tally.failed, []);
    assert!(tally.moved > 240 && tally.close > 50 && tally.distance_m > 300.0, "{tally:?}");
}

#[test]
fn a_range_error_counts_in_full_on_the_inside_of_a_curve() {
    for seed in [1990, 9389] {
        let tally = Campaign::Margin(None).run(seed, 1).unwrap();
        assert!((0.0..0.1).contains(&tally.path_slack_m.unwrap()), "{tally:?}");
    }
}

#[test]
fn without_any_one_term_it_enters_its_margin() {
    const BATCH: u64 = 20;
    for (name, term) in Term::ALL {
        let first_failure = |batch| {
            let tally = Campaign::Margin(Some(term)).run(batch * BATCH, BATCH).unwrap();
            tally.failed.into_iter().next()
        };
        let failed = (0..50).find_map(first_failure).expect(name);
        println!("{name}: {failed:?}");
        assert!(failed.failures.iter().any(|failure| failure.contains("_gap")), "{failed:?}");
        assert_eq!(Campaign::Margin(None).run(failed.seed, 1).unwrap().failed, [], "{name}");
    }
}

#[test]
fn leaving_out_a_term_changes_only_what_the_suite_is_told() {
    for seed in 0..200 {
        let whole = Campaign::Margin(None).draw(seed);
        for (name, term) in Term::ALL.into_iter().filter(|&(_, term)| term != Term::SpeedBound) {
            let files = Campaign::Margin(Some(term)).draw(seed);
            assert_eq!(files.scenario, whole.scenario, "{name}");
            let lines = files.config.1.lines().zip(whole.config.1.lines());
            assert!(lines.filter(|(a, b)| a != b).count() <= 1, "{name}");
        }
    }
}

#[test]
fn it_draws_every_drive() {
    let drive = |seed| {
        let (name, text) = Campaign::Margin(None).draw(seed).config;
        format!("{:?}", Config::parse(&text, Path::new(&name)).unwrap().robot.drive)
    };
    let drives: Vec<String> = (0..90).map(drive).collect();
    for name in ["Differential", "Ackermann", "Omni"] {
        assert!(drives.iter().filter(|drive| *drive == name).count() > 15, "{name}");
    }
}

// Verifies: R32
#[test]
fn hills_bumps_grass_and_rain_cause_no_stop() {
    let tally = Campaign::Field(150.0).run(0, 4).unwrap();
    assert_eq!((&tally.failed[..], tally.restarts), (&[][..], 0));
    assert!(tally.speed_share > 0.95 && tally.tilt > 0.15, "{tally:?}");
}
