//! With an `e2e` section.

use safety_base::Twist;
use safety_e2e::Link;
use safety_evaluate::CommandSource;
use safety_wire::{Command, Message, Protected};

use crate::recording::*;

const SECTION: &str = "e2e:
  command: {data_id: 1}
  output: {data_id: 2}
  check: {tool: {from: tool, data_id: 3, rate: 10}}
decision: {reactions: {either: {any: [tool, odometry.jump]}}}
";

/// Commands under a data ID that may change with the time.
fn protected(bag: Recording, topic: &str, id: fn(f64) -> u32, speed: fn(f64) -> f64) -> Recording {
    bag.stream(topic, Protected::TYPE, |at| {
        let command = Command { header: None, twist: Twist::new(speed(at), 0.0, 0.0) };
        let sent = header(at, "").stamp.0.to_le_bytes();
        let mut data = [&[0; 20], &sent[..], command.encode(&mut Vec::new())].concat();
        Link::profile7(id(at)).protect(&mut data, (at * 10.0).round() as u32).unwrap();
        Protected(&data).to_bytes()
    })
}

#[test]
fn recorded_protected_topics_are_checked() {
    let config = format!("{CONFIG}{SECTION}");
    let replay =
        |topic, id, speed| protected(Recording::drive(), topic, id, speed).replay(Some(&config));
    let outcome = replay("/cmd_vel_in", |at| if at < 10.0 { 1 } else { 9 }, |_| SPEED);
    assert_eq!(outcome.command, Some(CommandSource::Input("/cmd_vel_in".into())));
    assert_one_stop(&outcome, "fault", "command", 10.1..10.3);
    let outcome = replay("/tool", |at| if at < 10.0 { 3 } else { 9 }, |_| 0.0);
    assert_one_stop(&outcome, "fault", "tool", 10.1..10.3);
    let outcome = replay("/cmd_vel", |_| 2, |at| if at < 10.0 { SPEED } else { 0.0 });
    assert_one_stop(&outcome, "fault", "odometry", 10.3..11.0);
}

#[test]
fn a_bag_from_before_the_protection_is_replayed_without_it() {
    let bag = Recording::default().odometry().mount("laser", 0.0).scans("/scan", "laser", visitor);
    let bag = bag.commands("/cmd_vel_in", false, |_| SPEED);
    let outcome = bag.replay(Some(&format!("{CONFIG}{SECTION}")));
    assert_says(&outcome.warnings, "e2e: /tool is not in the bag");
    assert_one_stop(&outcome, "obstacle", "front", 10.0..10.1);
}
