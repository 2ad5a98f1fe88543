//! The topics of the command, the profile and the footprint.

use glam::vec3;
use safety_base::{Checks, Level};
use safety_wire::{Command, Message, Outline, Text, TransformTree};

use super::messages::{header, now, transform};
use super::*;
use crate::body::Body;
use crate::command::Request;
use crate::profile::Selection;

#[test]
fn a_command_counts_for_its_timeout_less_its_age() {
    let mut settings = settings();
    settings.command.stamped = true;
    for (stamp, speed, passes, until, why) in [
        (9.875, 1.0, 1.0, 10.375, ""),
        (10.25, 1e-6, 1e-6, 10.5, ""),
        (0.0, 1.0, 1.0, 10.5, ""),
        (1.0, 9e-7, 0.0, 10.5, ""),
        (9.5, 1.0, 0.0, 10.5, "a message on /cmd was rejected: its stamp is 0.500 s old"),
        (
            10.5,
            1.0,
            0.0,
            10.5,
            "a message on /cmd was rejected: its stamp is 0.500 s in the future",
        ),
    ] {
        let mut request = Request::default();
        let command =
            Command { header: Some(header("", stamp)), twist: Twist::new(speed, 0.5, 0.0) };
        let outcome = request.receive(&settings, command.encode(&mut Vec::new()), now(10.0));
        assert_eq!(outcome.is_ok(), why.is_empty());
        for (seconds, passes, why) in [(until - 1e-6, passes, why), (until, 0.0, "")] {
            let mut checks = Checks::default();
            assert_eq!(request.report(&settings.command, at(seconds), &mut checks), ahead(passes));
            assert_eq!(
                (checks[1].level, &*checks[1].detail),
                (Level::Bad.when(!why.is_empty()), why)
            );
        }
    }
}

#[test]
fn a_profile_holds_for_half_a_second_after_it_is_named() {
    let profiles =
        ["", "row", "dock", "ramp"].map(|name| Settings { profile: name.into(), ..settings() });
    for (name, seconds, current, why) in [
        (" dock\n", 1.5, 2, ""),
        ("dock", 1.51, 0, ""),
        ("duck", 1.5, 0, "there is no profile \"duck\""),
        ("duck", 1.51, 0, ""),
    ] {
        let (mut selection, mut checks) = (Selection::default(), Checks::default());
        assert_eq!(
            selection.receive(&profiles, &Text(name).to_bytes(), at(1.0)).is_ok(),
            name != "duck"
        );
        selection.report(&profiles, at(seconds), &mut checks);
        let check = &checks[0];
        assert_eq!(
            (selection.current(at(seconds)), &check.part),
            (current, &profiles[current].profile)
        );
        assert_eq!((check.level, &*check.detail), (Level::Warn.when(!why.is_empty()), why));
        assert_eq!([check.value, check.limit], [current as f64, 3.0]);
    }
}

#[test]
fn the_shape_is_known_while_good_outlines_keep_coming() {
    let topic = FootprintTopic { topic: "/shape".into(), stamped: true, timeout: Some(0.5) };
    let (mut body, mut transforms) = (Body::new(topic, at(0.9)), TransformTree::default());
    transforms.insert(&transform("arm", [0.5, 0.0, 1.0]), true, at(0.0)).unwrap();
    let is_known = |body: &Body, seconds| body.report(at(seconds), &mut Checks::default());
    assert!(!is_known(&body, 1.0));
    for (frame, x) in [("", Some(0.0)), ("leg", None), ("arm", Some(0.5))] {
        let corners = vec![vec3(0.0, 0.0, 0.0), vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0)];
        let bytes = Outline { header: Some(header(frame, 1.0)), corners }.to_bytes();
        let outline = body.receive("base", &transforms, &bytes, at(1.0));
        assert_eq!(outline.ok().map(|outline| outline.bounds()[0].x), x);
        assert_eq!([is_known(&body, 1.5), is_known(&body, 1.51)], [x.is_some(), false]);
    }
}
