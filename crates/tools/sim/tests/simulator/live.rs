//! The demo as a node, as the ROS shell runs it.

use safety_base::{Mono, Now, Stamp};
use safety_sim::demo;
use safety_suite::{Runner, Start, Timeline, wire};
use safety_wire::{Message, Odometry};

#[test]
fn it_repeats_its_story_after_a_hang_without_latching() {
    let (now, round) = (Now::at(Stamp::from_seconds(1e9)), demo::scenario().story.duration);
    let mut nodes = wire(&demo::config(), &Start { now, ..Start::default() });
    nodes.push(demo::node(now));
    let (mut runner, mut timeline) = (Runner::new(nodes, now.ros), Timeline::new(now.ros));
    for (until, frozen) in [(round - 2.0, false), (round - 1.0, true), (3.0 * round, false)] {
        runner.freeze("sim", frozen);
        runner.advance(now.ros + until, |message| _ = timeline.observe(message));
    }
    let stops = timeline.summary(runner.time()).stops;
    assert!(stops.iter().all(|stop| !stop.latched), "{stops:#?}");
    let later = stops.iter().filter(|stop| stop.start_s > round + 2.0);
    let later: Vec<_> = later.map(|stop| stop.check.as_str()).collect();
    assert_eq!(later, ["envelope", "covered", "timeout"].repeat(2), "{stops:#?}");
}

#[test]
fn it_stays_in_its_namespace_and_a_late_tick_sends_no_burst() {
    let start = Now { mono: Mono(5), ros: Stamp::from_seconds(1e9) };
    let mut node = demo::node(start);
    assert!(node.outputs.iter().all(|output| !output.topic.starts_with('/')));
    assert!(node.inputs.iter().all(|input| !input.topic.starts_with('/')));

    let mut sent = Vec::new();
    for late in [3600.0, 3600.04] {
        let now = Now { mono: start.mono + late, ros: start.ros + late };
        node.core.handle_tick(now, &mut sent);
        assert!(node.core.deadline() > now.mono);
    }
    sent.retain(|&(output, _)| node.outputs[output].topic == "odom");
    assert_eq!(sent.len(), 1);
    assert_eq!(Odometry::decode(&sent[0].1).unwrap().header.stamp, start.ros + 3600.0);
}
