//! Messages as the robot's other nodes send them.

use std::f32::consts::{PI, TAU};

use glam::DVec3;
use safety_base::{Header, Now, Stamp, Twist};
use safety_wire::{Message, Odometry, Pose, Scan, Transform, Transforms};

pub fn now(seconds: f64) -> Now {
    Now::at(Stamp::from_seconds(seconds))
}

pub fn header(frame: &str, seconds: f64) -> Header<'_> {
    Header { stamp: Stamp::from_seconds(seconds), frame }
}

/// A whole turn of beams from straight behind, all measured at once.
pub fn scan<'a>(header: Header<'a>, ranges: &'a [f32]) -> Scan<'a> {
    Scan {
        header,
        angle_min: -PI,
        angle_increment: TAU / ranges.len() as f32,
        time_increment: 0.0,
        scan_time: 0.1,
        range_min: 0.1,
        range_max: 30.0,
        ranges: ranges.into(),
    }
}

pub fn odometry(seconds: f64, x: f64, twist: Twist) -> Vec<u8> {
    let pose = Pose { position: DVec3::X * x, ..Pose::default() };
    Odometry { header: header("odom", seconds), child_frame: "base", pose, twist }.to_bytes()
}

/// Places a frame on the robot.
pub fn transform(child_frame: &str, xyz: [f64; 3]) -> Vec<u8> {
    let pose = Pose::from_xyz_rpy(xyz, [0.0; 3]);
    Transforms(vec![Transform { header: header("base", 0.0), child_frame, pose }]).to_bytes()
}
