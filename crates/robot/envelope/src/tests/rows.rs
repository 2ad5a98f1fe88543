//! The quick test of a row of places, against asking about each.

use fastrand::Rng;
use glam::{DVec2, dvec2};
use safety_base::{Header, Now, Stamp, Twist};
use safety_wire::{Message, Odometry, Pose, Scan};

use super::{at, between, settings};
use crate::Settings;
use crate::senses::Senses;
use crate::unknown::Knowledge;

/// A second's drive along a curve, with a scanner that sees 0.6 rad to each side. Near the end, a
/// thing comes in front of it.
fn drive(settings: &Settings) -> Senses {
    let mut senses = Senses::new(settings, at(0.0));
    for step in 0..=10 {
        let stamp = Stamp::from_seconds(0.1 * f64::from(step));
        let (header, twist) = (Header { stamp, frame: "odom" }, Twist::new(1.5, 0.0, 0.5));
        let pose = Pose::from_xyz_rpy([0.0; 3], [0.0; 3]);
        let odometry = Odometry { header, child_frame: "base", pose, twist };
        senses.receive_odometry(settings, &odometry.to_bytes(), Now::at(stamp)).unwrap();
        let mut ranges = [f32::INFINITY; 241];
        ranges[20..50].fill(if step > 6 { 0.6 } else { f32::INFINITY });
        let scan = Scan {
            header,
            angle_min: -0.6,
            angle_increment: 0.005,
            time_increment: 0.0,
            scan_time: 0.0,
            range_min: 0.0,
            range_max: 50.0,
            ranges: ranges[..].into(),
        };
        senses.receive_sweep(settings, 0, &scan.to_bytes(), Now::at(stamp)).unwrap();
    }
    senses
}

#[test]
fn a_row_passes_only_clear_places_both_in_view_and_left_behind() {
    let settings = settings();
    let senses = drive(&settings);
    let scene = senses.scene(&settings, at(1.0));
    let (mut knowledge, mut random) = (Knowledge::new(&scene), Rng::with_seed(1));
    let (mut in_view, mut left_behind) = (0, 0);
    for _ in 0..2000 {
        let mut offset = |most| DVec2::from([(); 2].map(|()| between(&mut random, most)));
        let start = dvec2(0.5, 0.0) + offset(1.5);
        let end = start + offset(0.4);
        // This chooses the older view that the row is tried in.
        knowledge.is_clear(start);
        let passes = knowledge.row([start, end]);
        for place in [0.0, 0.3, 0.6, 1.0].map(|share| start.lerp(end, share)) {
            if passes(place) {
                assert!(knowledge.is_clear(place), "{place}, from {start} to {end}");
                assert!(start.distance(end) > 0.2, "{start} to {end} is not worth trying");
                in_view += u32::from(place.to_angle().abs() < 0.6);
                left_behind += u32::from(place.to_angle().abs() > 0.6);
            }
        }
    }
    assert!(in_view > 400 && left_behind > 400, "{in_view}, {left_behind}");
}
