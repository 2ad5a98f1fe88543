//! The sensors' messages, against geometry worked out by hand.

use safety_wire::{Beam, Cloud, Image, Message, Scan};

use crate::parse;

const WALL: &str = "duration: 0.1\ndriver: []
world: [{wall: {start: [2, -50], end: [2, 50]}, height: 50}]";

/// The first message on a topic.
fn first(robot: Option<&str>, text: &str, topic: &str) -> Vec<u8> {
    let mut found = None;
    safety_sim::run(&parse(robot, &format!("{WALL}\n{text}")).unwrap(), |traffic| {
        if traffic.message.topic == topic {
            found.get_or_insert_with(|| traffic.message.bytes.to_vec());
        }
    });
    found.unwrap()
}

#[test]
fn a_turned_scanner_sees_the_wall_within_its_error() {
    let mount = "sensors: {front: {mount: {xyz: [0.5, 0, 0.3], rpy: [0, 0, 1]}}}";
    let bytes = first(None, mount, "/scan");
    let scan = Scan::decode(&bytes).unwrap();
    let mut worst = 0f32;
    for (index, beam) in scan.beams().enumerate() {
        let range = 1.5 / (1.0 + scan.angle_min + scan.angle_increment * index as f32).cos();
        match beam {
            Beam::Return(found) => worst = worst.max((found - range).abs()),
            _ => assert!(beam == Beam::NoReturn && !(0.0..20.0).contains(&range)),
        }
    }
    assert!((0.029..0.0305).contains(&worst), "{worst}");
}

#[test]
fn a_clouds_points_lie_on_the_wall_or_the_ground() {
    let bytes = first(Some("ackermann"), "sensors: {spinner: {noise: 0}}", "/points");
    let mut counts = [0; 2];
    Cloud::decode(&bytes).unwrap().for_each_return(|point| {
        let on = [point.x - 2.0, point.z + 0.3].iter().position(|off| off.abs() < 1e-4);
        counts[on.unwrap()] += 1;
    });
    assert!(counts.iter().all(|&count| count > 1000), "{counts:?}");
}

#[test]
fn the_eyes_differ_by_the_parallax_of_the_wall() {
    // A focal length of 100 pixels and a baseline of 0.12 m shift a wall at 2 m by 6 pixels.
    let camera = "sensors: {stereo: {columns: 200, field_of_view: 1.570796}}";
    let eyes =
        ["left", "right"].map(|eye| first(None, camera, &format!("/stereo/{eye}/image_raw")));
    let [left, right] = [0, 1].map(|eye| &Image::decode(&eyes[eye]).unwrap().data[..200 * 48]);
    let difference = |&shift: &usize| -> u32 {
        left[shift..].iter().zip(right).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
    };
    assert_eq!((0..20).min_by_key(difference), Some(6));
}

#[test]
fn the_seed_decides_the_noise() {
    for topic in ["/scan", "/stereo/left/image_raw"] {
        let [a, again, b] = ["seed: 1", "seed: 1", "seed: 2"].map(|seed| first(None, seed, topic));
        assert!(a == again && a != b, "{topic}");
    }
}
