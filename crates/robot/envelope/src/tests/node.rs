//! The whole core, from messages to reports and pictures.

use std::f32::consts::{PI, TAU};

use glam::{dvec2, vec3};
use safety_base::{Check, Checks, Core, Level, Peers};
use safety_e2e::HEADER;
use safety_wire::{Admission, Bool, Command, Markers, Message, Outline, Protected, Report, Text};

use super::messages::{header, now, odometry, scan, transform};
use super::*;
use crate::geometry::path::Obstacle;
use crate::pilot::Verdict;
use crate::room::{Cause, Limit};
use crate::{markers, verdict};

/// A robot that stands still, whatever it is told, and sees each return at once.
struct Robot {
    core: Envelope,
    seconds: f64,
    report: Report,
    /// The last tick's picture, if it had one.
    picture: Option<Vec<Vec<DVec2>>>,
}

impl Robot {
    /// With one profile, `slow`.
    fn new(change: impl FnOnce(&mut Settings)) -> Self {
        let mut plain = settings();
        plain.terrain.confirm_scans = 1;
        change(&mut plain);
        let slow = Settings { profile: "slow".into(), max_speed: 1.8, ..plain.clone() };
        let core = Envelope::new(plain, vec![slow], now(0.0));
        Self { core, seconds: 1.0, report: Report::default(), picture: None }
    }

    fn send(&mut self, input: Input, bytes: &[u8]) -> bool {
        self.core.handle_message(input, bytes, now(self.seconds), &mut Vec::new()).is_ok()
    }

    /// 0.04 s later, with a post this far ahead of the outline. At NaN the lidar sees nothing ahead.
    fn step(&mut self, command: Twist, gap: f32) -> Admission {
        self.seconds += 0.04;
        let range = |beam: i32| match (beam as f32 / 720.0 * TAU - PI).abs() {
            bearing if bearing < 0.005 || (gap.is_nan() && bearing < 1.0) => 0.4 + gap,
            _ => f32::INFINITY,
        };
        let ranges: Vec<_> = (0..720).map(range).collect();
        self.send(Input::Odometry, &odometry(self.seconds, 0.0, Twist::ZERO));
        self.send(Input::Lidar(0), &scan(header("laser", self.seconds), &ranges).to_bytes());
        self.send(Input::Command, Command { header: None, twist: command }.encode(&mut Vec::new()));
        self.tick()
    }

    fn tick(&mut self) -> Admission {
        let mut out = Vec::new();
        self.core.handle_tick(now(self.seconds), &mut out);
        let Protected(data) = Protected::decode(&out[0].1).unwrap();
        settings().link.verify(data).unwrap();
        self.report.read(&data[HEADER..]).unwrap();
        self.picture = out.get(1).map(|(_, bytes)| drawings(bytes));
        self.report.admission
    }

    fn check(&self, name: &str) -> &Check {
        self.report.checks.iter().find(|check| check.name == name).unwrap()
    }

    /// The source and the level of what limits the command.
    fn limit(&self) -> (&str, Level) {
        (&self.check(Admission::CHECK).source, self.check(Admission::CHECK).level)
    }
}

fn drawings(bytes: &[u8]) -> Vec<Vec<DVec2>> {
    Markers::drawings(bytes).unwrap().into_iter().map(|(_, points)| points).collect()
}

#[test]
fn a_command_passes_whole_in_part_or_not_at_all() {
    let mut robot = Robot::new(|_| ());
    assert_eq!(robot.tick(), Admission::default());
    assert_eq!(
        robot.step(Twist::ZERO, 9.0),
        Admission { speed_limit: 2.0, ..Admission::default() }
    );
    let open = robot.step(ahead(0.8), 9.0);
    assert_eq!(
        (open.command, open.speed_limit, robot.limit()),
        (ahead(0.8), 2.0, ("front", Level::Ok))
    );
    let slowed = robot.step(ahead(1.5), 1.0);
    assert!((0.4..0.7).contains(&slowed.command.x), "{slowed:?}");
    assert_eq!((slowed.speed_limit, robot.limit()), (slowed.command.x, ("front", Level::Warn)));
    let stopped = robot.step(ahead(1.5), 0.2);
    assert_eq!((stopped, robot.limit()), (Admission::default(), ("front", Level::Bad)));
    assert_eq!(robot.check(Admission::CHECK).detail, "obstacle at (0.60, 0.00) m");
}

#[test]
fn what_was_admitted_may_still_act_when_the_next_command_comes() {
    let mut robot = Robot::new(|_| ());
    robot.step(ahead(1.5), 9.0);
    assert_eq!(robot.step(ahead(-0.2), 0.5).command, Twist::ZERO);
    robot.seconds += 2.0;
    assert_eq!(robot.step(ahead(-0.2), 0.5).command, ahead(-0.2));
}

#[test]
fn a_zone_is_named_unless_the_gate_lets_less_pass() {
    let slowing = |ratio| {
        Robot::new(|all| all.zones.push(Zone { ratio, ..zone(rectangle([0.5, -1.0], [4.0, 1.0])) }))
    };
    let mut robot = slowing(0.25);
    let slowed = robot.step(ahead(3.0), 3.0);
    assert_eq!(
        (slowed.command, slowed.speed_limit, robot.limit()),
        (ahead(0.5), 0.5, ("zone", Level::Warn))
    );
    assert_eq!(robot.picture.as_ref().unwrap()[3].len(), 1);
    assert!(robot.step(ahead(3.0), 0.7).command.x < 0.5);
    assert_eq!(robot.limit(), ("front", Level::Warn));
    let mut robot = slowing(0.0);
    assert_eq!(
        (robot.step(ahead(1.0), 3.0), robot.limit()),
        (Admission::default(), ("zone", Level::Bad))
    );
    assert_eq!(robot.check(Admission::CHECK).detail, "obstacle in the zone at (3.40, 0.00) m");
}

#[test]
fn what_stopped_the_robot_is_remembered_until_a_reset_says_otherwise() {
    for (gap, reset, remembered) in
        [(0.2, None, true), (0.2, Some(false), true), (0.2, Some(true), false), (0.6, None, false)]
    {
        let mut robot = Robot::new(|settings| settings.memory = 0.0);
        robot.step(ahead(1.0), gap);
        for _ in 0..4 {
            robot.step(ahead(1.0), f32::NAN);
        }
        assert!(reset.is_none_or(|forget| robot.send(Input::Reset, &Bool(forget).to_bytes())));
        robot.tick();
        assert_eq!(
            robot.check(Admission::CHECK).detail.starts_with("remembered"),
            remembered,
            "{gap}"
        );
    }
}

#[test]
fn a_profile_brings_its_own_limits_and_starts_the_gate_afresh() {
    let mut robot = Robot::new(|_| ());
    let before = robot.step(ahead(2.0), 1.0).command.x;
    near(robot.step(ahead(2.0), 1.05).command.x, before);
    assert!(robot.send(Input::Profile, &Text("slow").to_bytes()));
    assert!(robot.tick().command.x > before + 0.01);
    let open = robot.step(ahead(2.0), 9.0);
    assert_eq!((open.command, open.speed_limit, open.profile), (ahead(1.8), 1.8, 1));
}

#[test]
fn a_new_outline_holds_in_every_profile() {
    let topic = FootprintTopic { topic: "/shape".into(), stamped: false, timeout: None };
    let mut robot = Robot::new(|settings| settings.footprint_topic = Some(topic));
    assert_eq!(robot.step(ahead(0.2), 1.0), Admission::default());
    let corners = vec![vec3(1.0, 0.0, 0.0), vec3(-0.4, 0.3, 0.0), vec3(-0.4, -0.3, 0.0)];
    assert!(robot.send(Input::Footprint, &Outline { header: None, corners }.to_bytes()));
    assert!(robot.send(Input::Profile, &Text("slow").to_bytes()));
    robot.step(ahead(0.5), 1.0);
    near(robot.check(Admission::CHECK).value, 0.4);
}

#[test]
fn only_a_static_transform_lasts() {
    for (input, lasts) in [(Input::StaticTransforms, true), (Input::Transforms, false)] {
        let mut robot = Robot::new(|settings| settings.lidars[0].mount = None);
        assert!(robot.send(input, &transform("laser", [0.0, 0.0, 0.3])));
        assert_eq!(robot.step(ahead(1.0), 9.0).command, ahead(1.0));
        robot.seconds += 3.0;
        assert_eq!(robot.step(ahead(1.0), 9.0).command == ahead(1.0), lasts);
    }
}

#[test]
fn a_command_a_sweep_or_an_outline_is_judged_at_once() {
    let mut robot = Robot::new(|_| ());
    for (input, due) in [
        (Input::Odometry, 1.02),
        (Input::Command, 1.0),
        (Input::Lidar(0), 1.0),
        (Input::Footprint, 1.0),
    ] {
        robot.tick();
        assert_eq!(robot.send(input, &[]), input == Input::Footprint);
        assert_eq!(robot.core.deadline(), at(due));
    }
}

#[test]
fn an_incompatible_publisher_is_named() {
    for input in [Input::Command, Input::Odometry, Input::Lidar(0)] {
        let mut robot = Robot::new(|_| ());
        robot.core.handle_peers(
            input,
            &Peers { incompatible: Some("its QoS".into()), ..Peers::default() },
        );
        robot.tick();
        assert_eq!(
            robot.report.checks.iter().filter(|check| check.detail.ends_with("its QoS")).count(),
            1
        );
    }
}

#[test]
fn a_picture_comes_every_tenth_of_a_second_and_as_soon_as_the_way_is_blocked() {
    let mut robot = Robot::new(|_| ());
    let steps = [
        (0.5, 9.0),
        (0.0, 9.0),
        (0.5, 0.7),
        (0.5, 9.0),
        (0.5, 0.1),
        (0.5, 0.1),
        (0.5, 0.1),
        (0.5, 0.1),
    ];
    let points = steps.map(|(speed, gap)| {
        robot.step(ahead(speed), gap);
        robot.picture.as_ref().map(|picture| [picture[1].len(), picture[3].len()])
    });
    let (moving, blocked) = (Some([136, 0]), Some([0, 1]));
    assert_eq!(points, [moving, None, None, moving, blocked, None, None, blocked]);
}

#[test]
fn a_thing_just_beyond_the_distance_needed_is_not_drawn_as_a_limit() {
    let (mut open, mut robot) = (Robot::new(|_| ()), Robot::new(|_| ()));
    open.step(ahead(0.5), 9.0);
    let gap = open.check(Admission::CHECK).limit + 0.0005;
    assert_eq!(robot.step(ahead(0.5), gap as f32).command, ahead(0.5));
    near(robot.check(Admission::CHECK).value, gap);
    assert_eq!(robot.picture.unwrap()[3], []);
}

#[test]
fn the_stopping_zone_reaches_as_far_as_the_law_says_from_where_the_robot_is() {
    let mut robot = Robot::new(|_| ());
    robot.step(ahead(1.48), 9.0);
    robot.seconds += 0.2;
    robot.send(Input::Odometry, &odometry(robot.seconds, 0.0, ahead(1.0)));
    robot.tick();
    let front = robot.picture.unwrap()[1].iter().map(|point| point.x).fold(0.0, f64::max);
    near(front, 0.4 + 1.5 * (0.2 + 0.22 + 0.5) + 1.5 * 1.5 / 4.0 - 0.1);
}

#[test]
fn the_picture_has_each_outline_and_the_trail_of_each_corner() {
    let settings = Settings { zones: vec![zone(rectangle([1.0; 2], [2.0; 2]))], ..settings() };
    let mut buffer = Vec::new();
    let picture =
        drawings(markers::Drawing::default().draw(&settings, ahead(1.6), None, &mut buffer));
    for (index, point) in picture[0].iter().enumerate() {
        let corner = DVec2::from(BODY[index.div_ceil(2) % 4]);
        near(*point, corner);
        near(picture[1][128 + index], corner + dvec2(1.6, 0.0));
    }
    for (index, point) in picture[1][..128].iter().enumerate() {
        let steps = (index / 8 + index % 2) as f64;
        near(*point, DVec2::from(BODY[index / 2 % 4]) + dvec2(0.1 * steps, 0.0));
    }
    assert_eq!([picture[0].len(), picture[2].len()], [8, 8]);
}

#[test]
fn the_verdict_says_what_limits_the_command_and_what_to_do() {
    let seen = Obstacle { at: dvec2(1.0, 0.5), ..Obstacle::default() };
    let old = Obstacle { remembered: true, ..seen };
    let words = |asked, share, cause, travel, inside| {
        let (limit, mut checks) = (Limit { travel, cause, path: 0 }, Checks::default());
        let verdict = Verdict { share, limit, needed: 2.0, evades: true, inside };
        verdict::of_gate(&settings(), asked, &verdict, &mut checks);
        checks[0].detail.replace(" at (1.00, 0.50) m", "")
    };
    let (reset, masks) = (
        "; it is out of view, so back away or ask for a reset",
        "; if the returns inside the footprint are the robot's own, add robot.masks",
    );
    for (share, cause, travel, inside, what, advice) in [
        (0.0, Cause::Obstacle(seen), 0.009, true, "obstacle", masks),
        (0.0, Cause::Obstacle(seen), 0.01, true, "obstacle", ""),
        (0.0, Cause::Obstacle(seen), 0.0, false, "obstacle", ""),
        (0.0, Cause::Obstacle(old), 0.1, false, "remembered obstacle", reset),
        (0.5, Cause::Obstacle(old), 1.0, false, "remembered obstacle", ""),
        (0.0, Cause::Rim(old), 0.1, false, "ditch or drop", reset),
        (0.5, Cause::Unknown(seen.at), 1.0, false, "unknown space", ""),
        (0.5, Cause::Horizon, 1.0, false, "too fast to stop within the space that is watched", ""),
    ] {
        assert_eq!(words(ahead(9.0), share, cause, travel, inside), format!("{what}{advice}"));
    }
    for (x, turn, above) in [(2.000001, 1.5, false), (2.00001, 0.0, true), (0.0, -1.51, true)] {
        assert_eq!(
            words(Twist::new(x, 0.0, turn), 1.0, Cause::Horizon, 1.0, false)
                .contains("above max_speed"),
            above
        );
    }
}
