//! The times that `safety check` prints, and the stops that no setting removes.

use safety_base::Twist;
use safety_suite::{Figures, Reaction};
use safety_wire::{Bool, Message, Mode};

use crate::cameras::{STEREO, film, filming};
use crate::rig::*;

// Verifies: R29
#[test]
fn each_printed_time_holds_at_every_phase_of_the_timers() {
    let mut rig = filming(config(&[], STEREO));
    for Reaction { event, zero_after_s } in Figures::of(&rig.config).unwrap().reactions {
        for _ in 0..10 {
            match (event.split_once(" falls silent on "), &*event) {
                (Some((_, topic)), _) => rig.silence(topic),
                (_, "the command falls silent") => rig.silence("/cmd_vel_in"),
                (_, "the emergency stop is pressed") => {
                    rig.runner.deliver("/safety/estop", &Bool(true).to_bytes()).unwrap();
                }
                (_, "a monitor dies or freezes") => rig.runner.freeze("lidar_monitor", true),
                (_, "envelope dies or freezes") => rig.runner.freeze("envelope", true),
                // This rig has no base. The simulator's has a timeout.
                _ if event.starts_with("decision dies") => break,
                _ => panic!("no test for {event:?}"),
            }
            let took = rig.time_to_zero();
            assert!(took <= zero_after_s + 1e-9, "{event}: {took}");

            rig.see(|_| 15.0);
            rig.feed("/odom", 0.05, |stamp| Some(odometry(stamp, Twist::ZERO)));
            ["/left", "/right"].into_iter().for_each(|eye| film(&mut rig, eye, "mono8", 160, 2));
            rig.command(1.0, 0.0);
            safety_suite::NODES.iter().for_each(|node| rig.runner.freeze(node, false));
            // The next fault comes one step later in the sensors' period.
            rig.run(0.51 - took % 0.1);
            rig.runner.reset().unwrap();
            assert!(rig.run(2.5).x > 0.0, "{event}: {}", rig.state().cause);
        }
    }
}

// Verifies: R15
#[test]
fn no_reaction_lets_the_robot_move_without_its_lidar_or_its_odometry() {
    let lax = "decision: {reactions: {front: {bad: ignore}, odometry: {bad: ignore}}}";
    for topic in ["/scan", "/odom"] {
        let mut rig = Rig::driving(config(&[], lax), 1.0);
        rig.silence(topic);
        rig.time_to_zero();
        rig.sent.clear();
        rig.run(5.0);
        assert!(rig.sent.iter().all(|&(_, twist)| twist == Twist::ZERO), "{topic}");
    }
}

// Verifies: R33
#[test]
fn a_stop_gives_its_source_its_check_the_value_and_the_limit() {
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    rig.run(0.01);
    rig.silence("/scan");
    rig.time_to_zero();
    rig.assert_cause(Mode::Stop, "front.timeout", "[value 0.400, limit 0.350]");
}
