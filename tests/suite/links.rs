//! Dead, frozen and false nodes.

use safety_base::Twist;
use safety_suite::NODES;
use safety_wire::Mode;

use crate::rig::*;

const LINK: &str = "/safety/link/envelope";

// Verifies: R16
#[test]
fn a_frozen_node_is_a_stop_that_names_it_and_ends_when_it_goes_on() {
    for (node, within) in NODES.into_iter().zip([0.32, 0.32, 0.32, 0.1]) {
        let mut rig = Rig::driving(config(&[], ""), 1.0);
        rig.runner.freeze(node, true);
        assert!(rig.time_to_zero() <= within + 1e-9, "{node}");
        rig.run(1.0);
        rig.assert_cause(Mode::Stop, &format!("{node}.link"), node);
        rig.runner.freeze(node, false);
        assert_eq!(rig.run(3.5), forward(1.0));
    }
}

// Verifies: R17
#[test]
fn a_report_from_another_node_or_configuration_is_not_believed() {
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    let other = Rig::driving(config(&[("braking: 1.0", "braking: 9.0")], ""), 1.0);
    for bytes in [&other.published[LINK], &rig.published["/safety/link/lidar_monitor"]] {
        assert!(rig.runner.deliver(LINK, bytes).unwrap_err().to_string().contains("data ID"));
    }
}

// Verifies: R18
#[test]
fn the_envelope_admits_nothing_until_earlier_commands_have_run_out() {
    let mut rig = Rig::new(config(&[], ""));
    rig.command(1.0, 0.0);
    let mut admitted_after = |seconds| {
        rig.run(seconds);
        let mut report = safety_wire::Report::default();
        report.read(&rig.published[LINK][8 + safety_e2e::HEADER..]).unwrap();
        report.admission.command
    };
    // Ta + τ is 0.72 s, and the first scan after that is at 0.8 s.
    assert_eq!(admitted_after(0.8), Twist::ZERO);
    assert_eq!(admitted_after(0.01), forward(1.0));
}
