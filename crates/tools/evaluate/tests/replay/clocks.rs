//! Stamps that are not on the recorder's clock: a simulator's, and those of a late sensor.

use safety_base::{Stamp, Stamps};
use safety_evaluate::init;
use safety_wire::Writer;

use crate::recording::*;

/// A drive past a visitor, with `/clock` this many seconds after its stamps.
fn simulated(ahead: f64) -> Recording {
    let clock = Recording::default().stream("/clock", "rosgraph_msgs/msg/Clock", |at| {
        let (Stamp(nanos), mut bytes) = (START + at + ahead, Vec::new());
        let [seconds, nanos] = [nanos / 1_000_000_000, nanos % 1_000_000_000];
        Writer::new(&mut bytes).i32(seconds as i32).u32(nanos as u32);
        bytes
    });
    clock.odometry().mount("laser", 0.0).scans("/scan", "laser", visitor)
}

#[test]
fn sensors_on_a_recorded_clock_are_judged_by_it() {
    for slowness in [1.0, 2.0] {
        let outcome = simulated(0.0).logged(|at| 5000.0 + slowness * at).replay(Some(CONFIG));
        assert_one_stop(&outcome, "obstacle", "front", 10.0 * slowness..10.1 * slowness);
        assert!(used(&outcome).contains(&"/clock"));
    }
    // Somebody else's simulation.
    let outcome = simulated(-5000.0).replay(Some(CONFIG));
    assert_one_stop(&outcome, "obstacle", "front", 10.0..10.1);
    assert!(!used(&outcome).contains(&"/clock"));
}

#[test]
fn a_paused_simulation_is_a_stop_and_times_stay_the_recorders() {
    let bag = simulated(0.0).logged(|at| at + if at < 4.05 { 5000.0 } else { 5003.0 });
    let outcome = bag.replay(Some(CONFIG));
    let [first, .., last] = later_stops(&outcome) else { panic!("{outcome:#?}") };
    assert!(first.kind == "fault" && (4.0..4.5).contains(&first.start_s), "{first:?}");
    assert_eq!((last.kind, last.start_s), ("obstacle", 13.0));
}

#[test]
fn a_draft_for_a_simulation_keeps_to_the_stamps() {
    let draft = simulated(0.0).logged(|at| 5000.0 + 2.0 * at).open(|bag, _| init(bag));
    assert_says(&draft.assumptions, "use_sim_time:=true");
    let lidar = &filled(&draft.configuration).lidars["lidar"];
    assert_eq!((lidar.stamps, lidar.stamp_offset), (Stamps::Header, 0.0));
}

#[test]
fn a_draft_never_hides_a_latency_and_allows_for_it() {
    for latency in [0.33, 0.6, 1.5] {
        let late = || Recording::drive().logged(|at| at + latency);
        let config = filled(&late().open(|bag, _| init(bag)).configuration);
        let lidar = &config.lidars["lidar"];
        assert_eq!((lidar.stamps, lidar.stamp_offset), (Stamps::Header, 0.0));
        assert!(config.feeds().all(|feed| feed.timeout > 1.2 * latency), "{}", config.text());
    }
    let drifting = Recording::drive().logged(|at| 2.0 * at).open(|bag, _| init(bag));
    assert!(drifting.configuration.lines().filter_map(blank).any(|key| key == "    stamp_offset"));
}
