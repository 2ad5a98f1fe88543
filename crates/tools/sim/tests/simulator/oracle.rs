//! The oracle, the driver and the network, against values worked out by hand.

use crate::run;

/// The suite is gone, so the robot of 1 m by 0.7 m goes where it is pushed: 0.5 m at 1 m/s.
fn pushed(world: &str) -> safety_sim::Truth {
    let faults = "faults: [{source: base, kind: pushed, from: 0.5, speed: 1}]";
    run(None, &format!("duration: 2\ndriver: []\n{faults}\nworld: [{world}]")).truth
}

#[test]
fn the_path_gap_is_along_the_path_and_the_side_gap_is_to_what_it_nears() {
    let near = |gap: Option<f64>, expected: f64| (gap.unwrap() - expected).abs() < 0.002;
    let ahead = pushed("{post: {at: [1.4, 0.3], radius: 0.1}}");
    assert!(near(ahead.path_gap_m, 0.3) && near(ahead.side_gap_m, 0.3), "{ahead:?}");
    let beside = pushed("{post: {at: [0.8, 0.5], radius: 0.1}}");
    assert!(beside.path_gap_m.is_none() && near(beside.side_gap_m, 0.05), "{beside:?}");
    let behind = pushed("{post: {at: [-0.61, 0], radius: 0.1}}");
    assert!(behind.side_gap_m.is_none() && behind.least_gap_m < Some(0.03), "{behind:?}");
}

#[test]
fn what_is_above_the_body_and_dust_are_no_contact() {
    let thing = |more| pushed(&format!("{{post: {{at: [0.975, 0], radius: 0.1}}, {more}}}"));
    assert_eq!(thing("underside: 1.05, height: 2").least_gap_m, None);
    assert_eq!(thing("dust: 1").least_gap_m, None);
    let low = thing("underside: 0.95, height: 2");
    assert!((low.contact_speed.unwrap() - 0.5).abs() < 0.011, "{low:?}");
}

#[test]
fn reversals_and_restarts_are_counted() {
    let orders = [(0, 1.0), (4, 0.5), (5, 1.0), (6, 0.98), (7, 1.0), (8, 0.0), (10, 0.5)];
    let orders = orders.map(|(from, speed)| format!("{{from: {from}, forward: {speed}}}"));
    let text = format!("duration: 11\ndriver: [{}]", orders.join(", "));
    let truth = run(Some("field"), &text).truth;
    assert_eq!((truth.reversals, truth.restarts), (1, 1));
}

#[test]
fn a_car_turns_no_tighter_than_it_can_and_a_route_ends() {
    let outcome = run(Some("ackermann"), "duration: 9\ndriver: [{forward: 0.5, turn: 0.8}]");
    let [x, y] = outcome.samples[90].position;
    assert!(x > 1.0 && (x.hypot(y - 2.0) - 2.0).abs() < 1e-6, "{x} {y}");

    let route = "duration: 14\ndriver: [{forward: 1, follow: [[0, 0], [3, 0], [3, 5]]}]";
    let last = run(Some("field"), route).samples[140];
    let [x, y] = last.position;
    assert!((x - 3.0).abs() < 0.05 && (5.0..5.6).contains(&y) && last.speed == 0.0, "{last:?}");
}

#[test]
fn loss_and_delay_reach_the_suites_own_links() {
    let story = |network| {
        run(Some("field"), &format!("duration: 6\ndriver: [{{forward: 1}}]\nnetwork: {network}"))
    };
    assert!(story("{loss: 0.02, delay: 0.01, output_loss: 1}").truth.distance_m > 2.0);
    for network in ["{loss: 1}", "{delay: 1}"] {
        assert_eq!(story(network).truth.distance_m, 0.0, "{network}");
    }
}
