//! Odometry that contradicts itself, and a base that is worse than its configuration.

use std::collections::VecDeque;

use safety_base::{Level, Stamp, Twist};
use safety_suite::{Config, Start};
use safety_wire::{Bool, Header, Message, Mode, Odometry, Pose, Transform, Transforms};

use crate::rig::*;

const STEP: f64 = 0.01;
const HEADING: f64 = 2.0;

/// The rig with a base that drives along a line, by default exactly as badly as configured.
struct Drive {
    rig: Rig,
    braking: f64,
    delay: f64,
    /// Added to a command; and what gravity or a hand adds each second.
    overspeed: f64,
    pull: f64,
    /// The odometry's most noise and latency, and what is done to each message.
    noise: f64,
    latency: f64,
    spoil: Box<dyn FnMut(&mut Odometry<'static>)>,
    speed: f64,
    travel: f64,
    steps: u32,
    on_the_way: VecDeque<(Stamp, Vec<u8>)>,
    random: fastrand::Rng,
    /// Each odometry check that has failed, in order.
    failed: Vec<String>,
}

impl Drive {
    fn new(config: Config) -> Self {
        let mut rig = Rig::new(config);
        rig.silence("/odom");
        Self {
            braking: rig.config.robot.braking,
            delay: rig.config.robot.actuation_delay,
            overspeed: rig.config.robot.speed_error,
            rig,
            pull: 0.0,
            noise: 0.02,
            latency: 0.0,
            spoil: Box::new(|_| {}),
            speed: 0.0,
            travel: 0.0,
            steps: 0,
            on_the_way: VecDeque::new(),
            random: fastrand::Rng::with_seed(5),
            failed: Vec::new(),
        }
    }

    fn at(speed: f64, more: &str) -> Self {
        let mut drive = Self::new(config(&[], more));
        assert_eq!(drive.command(speed, 6.0), Mode::Run);
        drive
    }

    fn command(&mut self, speed: f64, seconds: f64) -> Mode {
        self.rig.command(speed, 0.0);
        self.run(seconds)
    }

    fn run(&mut self, seconds: f64) -> Mode {
        for _ in 0..(seconds / STEP).round() as u32 {
            self.measure();
            self.rig.run(STEP);
            self.steps += 1;
            let acts = f64::from(self.steps) * STEP - self.delay;
            let newest = self.rig.sent.iter().rfind(|&&(at, _)| at <= acts);
            let current =
                newest.filter(|(at, _)| acts - at < self.rig.config.robot.command_timeout);
            let command = current.map_or(0.0, |(_, twist)| twist.x);
            let level = if command > 0.0 { command + self.overspeed } else { 0.0 };
            self.speed = level.max(self.speed + (self.pull - self.braking) * STEP);
            self.travel += self.speed * STEP;
            for check in self.rig.state().checks.iter().filter(|check| check.source == "odometry") {
                if matches!(check.level, Level::Warn | Level::Bad)
                    && !self.failed.contains(&check.name)
                {
                    self.failed.push(check.name.clone());
                }
            }
        }
        self.rig.state().mode
    }

    fn measure(&mut self) {
        let (stamp, rate) =
            (self.rig.runner.time(), self.rig.config.odometry.as_ref().unwrap().rate);
        if self.steps.is_multiple_of((1.0 / rate / STEP).round() as u32) {
            let place = [self.travel * HEADING.cos(), self.travel * HEADING.sin(), 0.0];
            let mut odometry = Odometry {
                header: Header { stamp, frame: "odom" },
                child_frame: "base_link",
                pose: Pose::from_xyz_rpy(place, [0.0, 0.0, HEADING]),
                twist: forward(
                    self.speed + if self.random.bool() { self.noise } else { -self.noise },
                ),
            };
            (self.spoil)(&mut odometry);
            let arrives = stamp + self.latency * self.random.f64();
            self.on_the_way.push_back((arrives, odometry.to_bytes()));
        }
        while self.on_the_way.front().is_some_and(|&(arrives, _)| arrives <= stamp) {
            let (_, bytes) = self.on_the_way.pop_front().unwrap();
            self.rig.rejected += usize::from(self.rig.runner.deliver("/odom", &bytes).is_err());
        }
    }

    fn spoiled(spoil: impl FnMut(&mut Odometry<'static>) + 'static) -> Self {
        Self { spoil: Box::new(spoil), ..Self::at(1.0, "") }
    }
}

// Verifies: R32
#[test]
fn a_robot_exactly_as_bad_as_its_configuration_trips_nothing() {
    for (edit, latency) in [
        (("braking: 1.0", "braking: 0.3"), 0.2),
        (("braking: 1.0", "braking: 5.0"), 0.2),
        (("actuation_delay: 0.1", "actuation_delay: 0.6"), 0.0),
        (("rate: 20", "rate: 5"), 0.4),
        (("rate: 20", "rate: 50, stamps: arrival"), 0.2),
    ] {
        let mut drive = Drive { latency, ..Drive::new(config(&[edit], "")) };
        let (mut random, mut fastest) = (fastrand::Rng::with_seed(1), 0f64);
        for _ in 0..60 {
            // With `decision` frozen, the base runs into its own timeout.
            drive.rig.runner.freeze("decision", random.u8(..10) == 0);
            drive.command((3.0 * random.f64() - 1.0).max(0.0), 3.0 * random.f64());
            fastest = fastest.max(drive.speed);
        }
        assert!(fastest > 1.0 && drive.failed.is_empty(), "{edit:?}: {fastest} {:?}", drive.failed);
    }
}

// Verifies: R30
#[test]
fn weak_or_late_brakes_latch_at_once_until_a_reset_at_rest() {
    for (braking, delay) in [(0.6, 0.1), (1.0, 0.5), (0.0, 0.1)] {
        let mut drive = Drive { braking, delay, ..Drive::at(1.5, "") };
        drive.command(0.0, 1.5);
        drive.rig.assert_cause(Mode::Latched, "odometry.braking", "robot.braking");
        assert!(drive.rig.runner.reset().is_err());
        drive.braking = 1.0;
        assert_eq!(drive.run(5.0), Mode::Latched);
        drive.rig.runner.reset().unwrap();
        assert_eq!(drive.command(0.5, 3.0), Mode::Run);
    }
}

#[test]
fn the_latch_gives_way_to_a_configured_reaction() {
    for key in ["odometry", "odometry.braking"] {
        let more = format!("decision: {{reactions: {{{key}: {{bad: stop}}}}}}");
        let mut drive = Drive { braking: 0.5, ..Drive::at(1.5, &more) };
        assert_eq!(drive.command(0.0, 1.5), Mode::Stop);
        assert_eq!(drive.run(5.0), Mode::Idle);
    }
}

// Verifies: R30
#[test]
fn a_runaway_latches_under_a_command_and_from_rest() {
    for (speed, overspeed, pull, seconds) in [(0.5, 0.2, 0.0, 1.5), (0.5, 0.02, 1.3, 2.0)] {
        let mut drive = Drive { overspeed, pull, ..Drive::at(speed, "") };
        drive.run(seconds);
        drive.rig.assert_cause(Mode::Latched, "odometry.runaway", "sped up");
    }
    let mut drive = Drive::at(0.5, "");
    drive.command(0.0, 3.0);
    drive.pull = 1.3;
    drive.run(4.5);
    drive.rig.assert_cause(Mode::Latched, "odometry.runaway", "sped up");
}

#[test]
fn a_shove_is_no_fault_and_a_push_by_hand_only_warns() {
    let mut drive = Drive::at(0.3, "");
    drive.speed += 1.2;
    assert_eq!(drive.run(3.0), Mode::Run);
    drive.command(0.0, 2.0);
    assert!(drive.failed.is_empty(), "{:?}", drive.failed);

    for (pull, seconds) in [(1.5, 2.0), (1.0, 60.0)] {
        drive.pull = pull;
        drive.run(seconds);
    }
    drive.rig.assert_cause(Mode::Slow, "odometry.pushed", "without a command");
    drive.pull = 0.0;
    assert_eq!(drive.command(0.3, 3.0), Mode::Run);
    drive.rig.assert_never_stopped();
}

#[test]
fn a_start_in_motion_an_override_and_a_stuck_robot_are_no_faults() {
    let mut drive = Drive { speed: 2.0, ..Drive::new(config(&[], "")) };
    assert_eq!(drive.command(1.0, 6.0), Mode::Run);

    let mut drive = Drive::at(0.1, "override: {topic: /rescue, enable: /enable, max_speed: 0.5}");
    drive.rig.repeat("/enable", Bool(true).to_bytes());
    drive.rig.repeat("/rescue", command(None, forward(0.5)));
    assert_eq!(drive.run(5.0), Mode::Override);
    assert!(drive.speed > 0.5 && drive.failed.is_empty());

    let mut drive = Drive { overspeed: -1.0, ..Drive::at(1.0, "") };
    assert_eq!((drive.run(60.0), drive.speed), (Mode::Run, 0.0));
    assert!(drive.failed.is_empty(), "{:?}", drive.failed);
}

#[test]
fn in_shadow_mode_the_other_publisher_s_commands_count() {
    let mut rig = Rig::start(config(&[], ""), Start { shadow: true, ..Start::default() });
    rig.feed("/odom", 0.05, |stamp| Some(odometry(stamp, forward(1.0))));
    rig.run(3.0);
    rig.repeat("/cmd_vel", command(None, forward(1.0)));
    rig.run(10.0);
    rig.assert_never_stopped();
    rig.repeat("/cmd_vel", command(None, Twist::ZERO));
    rig.run(1.0);
    assert_eq!((rig.state().mode, &*rig.state().check), (Mode::Latched, "braking"));
}

// Verifies: R13
#[test]
fn a_jump_stops_the_robot_once() {
    let mut drive = Drive::spoiled(|odometry| odometry.pose.position.x += 1.0);
    drive.run(0.1);
    drive.rig.assert_cause(Mode::Stop, "odometry.jump", "continuous");
    assert_eq!((drive.run(5.0), &drive.failed[..]), (Mode::Run, &["jump".to_owned()][..]));
}

// Verifies: R13
#[test]
fn a_frozen_pose_is_a_fault_and_a_source_without_a_pose_is_not() {
    let mut held = None;
    let mut drive =
        Drive::spoiled(move |odometry| odometry.pose = *held.get_or_insert(odometry.pose));
    drive.run(1.2);
    drive.rig.assert_cause(Mode::Stop, "odometry.frozen", "stands still");

    let spoil = Box::new(|odometry: &mut Odometry| odometry.pose = Pose::default());
    let mut drive = Drive { spoil, ..Drive::new(config(&[], "")) };
    assert_eq!(drive.command(1.0, 10.0), Mode::Run);
    assert!(drive.failed.is_empty());
}

// Verifies: R13
#[test]
fn a_twist_that_the_pose_contradicts_is_named_and_slip_is_tolerated() {
    let mut drive = Drive::spoiled(|odometry| odometry.twist = Twist::ZERO);
    drive.run(1.5);
    drive.rig.assert_cause(Mode::Stop, "odometry.twist", "not filled in");

    let mut drive = Drive::spoiled(|odometry| {
        odometry.twist = Twist::new(HEADING.cos(), HEADING.sin(), 0.0) * odometry.twist.x;
    });
    drive.run(1.5);
    drive.rig.assert_cause(Mode::Stop, "odometry.twist", "world frame");

    for (grip, mode) in [(0.7, Mode::Run), (0.3, Mode::Slow)] {
        let spoil = Box::new(move |odometry: &mut Odometry| odometry.pose.position *= grip);
        let mut drive = Drive { spoil, ..Drive::new(config(&[], "")) };
        assert_eq!(drive.command(0.5, 10.0), mode);
        drive.rig.assert_never_stopped();
    }
}

// Verifies: R13
#[test]
fn odometry_that_runs_against_the_command_is_named() {
    let spoil = Box::new(|odometry: &mut Odometry| {
        (odometry.twist.x, odometry.pose.position) = (-odometry.twist.x, -odometry.pose.position);
    });
    let mut drive = Drive { spoil, ..Drive::new(config(&[], "")) };
    drive.command(0.5, 4.0);
    drive.rig.assert_cause(Mode::Stop, "odometry.direction", "against the command");
}

#[test]
fn a_camera_s_odometry_needs_its_transform_and_is_then_healthy() {
    let mount = Pose::from_xyz_rpy([0.4, 0.0, 0.5], [0.0, 0.0, std::f64::consts::FRAC_PI_2]);
    let spoil = Box::new(move |odometry: &mut Odometry| {
        odometry.child_frame = "camera";
        odometry.pose = (odometry.pose.affine() * mount.affine()).into();
        odometry.twist = Twist::new(0.0, -odometry.twist.x, 0.0);
    });
    let mut drive = Drive { spoil, ..Drive::new(config(&[], "")) };
    drive.command(1.0, 1.0);
    drive.rig.assert_cause(Mode::Starting, "odometry.valid", "child_frame_id \"camera\"");
    let header = Header { frame: "base_link", ..Header::default() };
    let transforms = Transforms(vec![Transform { header, child_frame: "camera", pose: mount }]);
    drive.rig.runner.deliver("/tf_static", &transforms.to_bytes()).unwrap();
    assert_eq!(drive.run(10.0), Mode::Run);
    drive.rig.assert_never_stopped();
}
