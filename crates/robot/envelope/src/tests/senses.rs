//! When the lidars and the odometry are evidence, and what the law is told of them.

use safety_base::{Checks, Level, Now, Stamp};
use safety_wire::Message;

use super::messages::{header, now, odometry, scan};
use super::*;
use crate::senses::{Evidence, Senses};

struct Robot(Settings, Senses);

impl Robot {
    fn new(settings: Settings) -> Self {
        let senses = Senses::new(&settings, at(0.0));
        Self(settings, senses)
    }

    fn read(&mut self, seconds: f64, x: f64, speed: f64) {
        self.1
            .receive_odometry(&self.0, &odometry(seconds, x, ahead(speed)), now(seconds))
            .unwrap();
    }

    fn scan(&mut self, lidar: usize, seconds: f64, range: f32) {
        let bytes = scan(header("laser", seconds), &[range]).to_bytes();
        self.1.receive_sweep(&self.0, lidar, &bytes, now(seconds)).unwrap();
    }

    fn report(&mut self, seconds: f64) -> (Option<Evidence>, Checks) {
        let mut checks = Checks::default();
        (self.1.report(&self.0, at(seconds), &mut checks), checks)
    }

    /// Whether there is evidence, and the levels of the lidar and the odometry.
    fn levels(&mut self, seconds: f64) -> (bool, [Level; 2]) {
        let (evidence, checks) = self.report(seconds);
        (evidence.is_some(), [checks[0].level, checks[1].level])
    }

    fn x(&self, seconds: f64) -> f64 {
        self.1.scene(&self.0, at(seconds)).pose.translation.x
    }
}

#[test]
fn a_source_may_be_silent_for_its_timeout_and_the_grace() {
    let mut robot = Robot::new(settings());
    assert_eq!(robot.levels(0.5), (false, [Level::Unchecked; 2]));
    assert_eq!(robot.levels(0.51), (false, [Level::Bad; 2]));
    robot.read(1.0, 0.0, 0.0);
    robot.scan(0, 1.1, 2.0);
    assert_eq!(robot.levels(1.5), (true, [Level::Ok; 2]));
    assert_eq!(robot.levels(1.51), (false, [Level::Ok, Level::Bad]));
    assert_eq!(robot.report(1.51).1[1].detail, "no message on /odom");
}

#[test]
fn empty_sweeps_leave_the_last_real_one_to_grow_too_old() {
    let mut settings = settings();
    settings.lidars[0].empty_is_ok = false;
    let mut robot = Robot::new(settings);
    robot.read(1.0, 0.0, 1.0);
    robot.scan(0, 1.0, 2.0);
    for step in 1..=4 {
        let seconds = 1.0 + 0.29 * f64::from(step);
        robot.read(seconds, 0.3 * f64::from(step), 1.0 + 0.1 * f64::from(step));
        robot.scan(0, seconds, f32::INFINITY);
    }
    // The track is kept for as long as that sweep counts.
    near(robot.report(2.19).0.unwrap().timing.travelled, 1.16 * 1.2);
    assert_eq!(robot.levels(2.21), (false, [Level::Bad, Level::Ok]));
    assert_eq!(robot.report(2.21).1[0].detail, "its sweeps hold no return");
    robot.report(2.5);
    near(robot.1.scene(&robot.0, at(2.5)).track.twist(at(1.0)).x, 1.15);
}

#[test]
fn nothing_counts_until_earlier_commands_have_run_out_and_a_scan_follows_a_reading() {
    for (reading, scanned, wait) in
        [(0.6, 0.8, 0.12), (0.8, 0.75, 0.05), (0.72, 0.72, 0.0), (0.8, 0.9, 0.0)]
    {
        let mut robot = Robot::new(settings());
        robot.read(reading, 0.0, 0.0);
        robot.scan(0, scanned, 2.0);
        let (evidence, checks) = robot.report(0.9);
        near(checks[2].value, wait);
        assert_eq!(
            (evidence.is_some(), checks[2].level),
            (wait == 0.0, Level::Warn.when(wait > 0.0))
        );
    }
}

// Verifies: R5
#[test]
fn the_law_is_told_of_the_oldest_scan_and_of_all_since() {
    let mut settings = settings();
    settings.lidars.push(settings.lidars[0].clone());
    settings.lidars[0].feed.rate = 4.0;
    let mut robot = Robot::new(settings);
    robot.read(1.0, 0.0, 1.5);
    robot.scan(1, 1.1, 2.0);
    robot.read(1.2, 0.2, 0.5);
    robot.scan(0, 1.25, 2.0);
    let Evidence { timing, time, reading } = robot.report(1.3).0.unwrap();
    assert_eq!([time, reading], [at(1.2); 2]);
    near([timing.gate.age, timing.gate.bound], [0.2, 1.55 - 0.2]);
    near([timing.gate.confirming, timing.gate.usual_age], [0.5, 0.25]);
    near(timing.travelled, 0.1);
}

#[test]
fn a_wild_reading_moves_the_robot_by_twice_its_top_speed_at_most() {
    let mut robot = Robot::new(settings());
    robot.read(1.0, 0.0, 1e4);
    near(robot.x(1.5), 0.5 * 5.5);
}

#[test]
fn the_robot_moves_by_the_time_between_stamps_if_they_are_trusted() {
    for (stamps, stamp, x) in
        [(Stamps::Header, 1.1, 0.1), (Stamps::Arrival, 1.1, 0.2), (Stamps::Header, 1.4, 0.2)]
    {
        let mut settings = settings();
        settings.odometry.stamps = stamps;
        let mut robot = Robot::new(settings);
        robot.read(1.0, 0.0, 1.0);
        let now = Now { mono: at(1.2), ros: Stamp::from_seconds(stamp) };
        robot.1.receive_odometry(&robot.0, &odometry(stamp, 0.0, ahead(1.0)), now).unwrap();
        near(robot.x(1.2), x);
    }
}

#[test]
fn a_pose_that_moves_much_faster_than_the_twist_counts_too() {
    for (by_pose, bound) in [(0.69, 0.4), (0.71, 0.71), (9.0, 2.0)] {
        let mut robot = Robot::new(settings());
        for seconds in [1.0, 1.25, 1.5] {
            robot.read(seconds, by_pose * seconds, 0.4);
        }
        near(robot.1.history.bound(at(1.5), 2.0), bound + 0.05);
    }
}

#[test]
fn when_a_bag_starts_over_the_sweeps_go_whichever_topic_shows_it_last() {
    for (lidar, odometry_is_last) in [(0, false), (0, true), (1, false)] {
        let mut settings = settings();
        settings.lidars.push(settings.lidars[0].clone());
        let Robot(settings, senses) = &mut Robot::new(settings);
        for (stamp, x, mono) in [(9.0, 9.0, 9.0), (1.0, 0.0, 9.1)] {
            let now = Now { mono: at(mono), ros: Stamp::from_seconds(stamp) };
            let sweep = scan(header("laser", stamp), &[2.0]).to_bytes();
            for is_odometry in [!odometry_is_last, odometry_is_last] {
                let _ = match is_odometry {
                    true => {
                        senses.receive_odometry(settings, &odometry(stamp, x, Twist::ZERO), now)
                    }
                    false => senses.receive_sweep(settings, lidar, &sweep, now),
                };
            }
        }
        assert_eq!(senses.lidars[lidar].eyes.is_empty(), lidar == 0);
    }
}
