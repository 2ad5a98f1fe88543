//! Slopes, plants, holes and rain.

use safety_base::Twist;
use safety_wire::{Cloud, Header, Message, Mode};

use crate::field::*;
use crate::rig::*;

/// What passes of 1.5 m/s while the robot stands at the origin, and why.
fn passes(field: Field, more: &str) -> (f64, String) {
    let (mut rig, _) = enter(field, more, 1.5);
    (rig.run(4.5).x, rig.state().cause.clone())
}

#[track_caller]
fn assert_open(field: Field, more: &str) {
    let (speed, cause) = passes(field, more);
    assert_eq!(speed, 1.5, "{cause}");
}

/// Asserts that it brakes for this, at about this x.
#[track_caller]
fn assert_brakes(field: Field, more: &str, what: &str, x: std::ops::Range<f32>) {
    let (speed, cause) = passes(field, more);
    let found = cause
        .split_once(&format!("{what} at ("))
        .and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
    assert!(speed < 1.3 && found.is_some_and(|found| x.contains(&found)), "{speed}: {cause}");
}

fn ramp(from: f32, degrees: f32) -> Field {
    let ground = vec![[-99.0, 0.0], [from, 0.0], [from + 90.0, 90.0 * degrees.to_radians().tan()]];
    Field { ground, ..Field::level(0.8) }
}

#[test]
fn an_open_field_with_no_return_from_the_sky_is_healthy() {
    assert_open(Field::level(0.8), "");
}

// Verifies: R7, R32
#[test]
fn a_ramp_within_the_grade_is_ground_and_a_box_on_it_is_not() {
    for degrees in [10.0, -10.0] {
        assert_open(ramp(1.0, degrees), "");
        let ground = 1.5 * degrees.to_radians().tan();
        let blocks = vec![block(2.5, 0.0, 0.3, [ground - 0.1, ground + 0.3])];
        assert_brakes(Field { blocks, ..ramp(1.0, degrees) }, "", "obstacle", 2.4..2.6);
    }
    assert_brakes(ramp(1.0, 20.0), "", "obstacle", 1.5..3.0);
    assert_open(ramp(1.0, 20.0), "terrain: {max_grade: 0.4}");
}

// Verifies: R7
#[test]
fn an_overhang_counts_only_below_the_top_of_the_body() {
    let bar = |height| Field {
        blocks: vec![[[2.5, -2.0, height], [2.6, 2.0, height + 0.1]]],
        ..Field::level(0.8)
    };
    assert_open(bar(1.1), "");
    assert_brakes(bar(0.85), "", "obstacle", 2.4..2.7);
}

// Verifies: R7, R32
#[test]
fn grass_up_to_the_vegetation_height_passes_and_a_leg_in_it_does_not() {
    let mut random = fastrand::Rng::with_seed(12);
    let mut blade = |_| {
        block(
            0.6 + 6.0 * random.f32(),
            4.0 * random.f32() - 2.0,
            0.01,
            [0.0, 0.1 + 0.15 * random.f32()],
        )
    };
    let mut meadow = Field { blocks: (0..2500).map(&mut blade).collect(), ..Field::level(0.8) };
    let plants = "terrain: {vegetation_height: 0.25}";
    assert_brakes(meadow.clone(), "", "obstacle", 0.5..1.5);
    assert_open(meadow.clone(), plants);
    meadow.blocks.push(block(2.5, 0.1, 0.07, [0.0, 0.4]));
    assert_brakes(meadow, plants, "obstacle", 2.4..2.6);
}

// Verifies: R7
#[test]
fn it_stops_before_the_near_rim_of_a_ditch_and_of_a_drop() {
    let ditch = vec![[-99.0, 0.0], [6.0, 0.0], [6.0, -0.6], [6.8, -0.6], [6.8, 0.0], [99.0, 0.0]];
    let drop = vec![[-99.0, 0.0], [6.0, 0.0], [6.0, -1.0], [99.0, -1.0]];
    for ground in [ditch, drop] {
        let (mut rig, cart) = enter(Field { ground, ..Field::level(0.8) }, "", 1.0);
        assert_eq!(cart.drive(&mut rig, 16.0), 0.0);
        rig.assert_cause(Mode::Stop, "front.envelope", "ditch or drop");
        assert!((0.2..0.6).contains(&(6.0 - 0.5 - cart.x())), "{}", cart.x());
    }
}

#[test]
fn leaves_may_brush_the_sides_and_a_leg_among_them_may_not() {
    let mut random = fastrand::Rng::with_seed(13);
    let mut leaf = |index: u32| {
        let (side, height) =
            (if index.is_multiple_of(2) { 1.0 } else { -1.0 }, 0.15 + 0.7 * random.f32());
        block(
            0.7 + 6.0 * random.f32(),
            side * (0.3 + 0.3 * random.f32()),
            0.04,
            [height, height + 0.04],
        )
    };
    let mut row = Field { blocks: (0..300).map(&mut leaf).collect(), ..Field::level(0.8) };
    let leaves = "terrain: {leaves: 0.1}";
    assert_brakes(row.clone(), "", "obstacle", 0.5..1.5);
    assert_open(row.clone(), leaves);
    row.blocks.push(block(2.0, 0.33, 0.07, [0.0, 0.8]));
    assert_brakes(row, leaves, "obstacle", 1.9..2.1);
}

#[test]
fn a_post_that_two_beams_hit_is_braked_for() {
    // 3 cm at 1 m covers two of 455 beams.
    let mut beams = vec![15.0; 455];
    beams[227..229].fill(1.0);
    let mut rig = Rig::new(config(&[], ""));
    rig.feed("/scan", 0.1, move |stamp| Some(scan(stamp, &beams).to_bytes()));
    rig.command(1.0, 0.0);
    assert!(rig.run(4.0).x < 0.25);
    rig.assert_cause(Mode::Slow, "front.envelope", "obstacle at (1.00");
}

// Verifies: R32
#[test]
fn rain_is_ignored_and_a_cluster_stops_the_robot_at_once() {
    let rain = |cluster: bool| {
        let mut random = fastrand::Rng::with_seed(14);
        move |stamp| {
            let mut beams = ranges(|angle| if cluster { post(0.7, 0.0)(angle) } else { 15.0 });
            for _ in 0..5 {
                beams[BEAMS / 2 - 120 + random.usize(..240)] = 0.6 + 3.0 * random.f32();
            }
            Some(scan(stamp, &beams).to_bytes())
        }
    };
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    rig.feed("/scan", 0.1, rain(false));
    rig.sent.clear();
    rig.run(20.0);
    assert!(rig.sent.iter().all(|&(_, twist)| twist == forward(1.0)));
    rig.feed("/scan", 0.1, rain(true));
    assert_eq!(rig.run(0.01), Twist::ZERO);
}

#[test]
fn confirmation_counts_distinct_scans_and_its_delay_is_in_the_stopping_distance() {
    let lone = ranges(|angle| if angle.abs() < 0.002 { 0.7 } else { 15.0 });
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    rig.silence("/scan");
    for speed in [1.0, 1.0, 0.0] {
        let bytes = scan(rig.runner.time(), &lone).to_bytes();
        rig.runner.deliver("/scan", &bytes).unwrap();
        rig.runner.deliver("/scan", &bytes).unwrap_err();
        assert_eq!(rig.run(0.1).x, speed);
    }
    let distance =
        |more| safety_suite::Figures::of(&config(&[], more)).unwrap().stopping[3].stopping_distance;
    assert!((distance("") - distance("terrain: {confirm_scans: 1}") - 0.2 * 2.02).abs() < 1e-9);
}

#[test]
fn one_return_that_stays_near_a_cloud_is_an_obstacle_unless_drops_fall_around_it() {
    let speed = |drops: usize, returns: usize| {
        let (field, mut random) = (Field::level(0.8), fastrand::Rng::with_seed(15));
        let edits = field.lidar();
        let mut rig = Rig::new(config(&edits.each_ref().map(|(from, to)| (*from, &**to)), ""));
        rig.feed("/scan", 0.1, move |stamp| {
            let mut points = field.sweep(0.0, &mut random);
            points.extend((0..returns).map(|index| [0.7, 0.0, -0.2 - 0.1 * index as f32]));
            let drop = |_| [4.0 * random.f32() - 2.0, 0.6 + random.f32(), -0.2];
            points.extend((0..drops).map(drop));
            Some(safety_wire::Cloud::new(header(stamp), &points).to_bytes())
        });
        rig.command(0.3, 0.0);
        rig.run(4.0).x
    };
    assert_eq!([speed(0, 1), speed(6, 1), speed(6, 2)], [0.0, 0.3, 0.0]);
}

/// What passes of 1.5 m/s before a box at 2.5 m, with the lidar's type and message changed.
fn before_a_box(kind: &str, rpy: &str, encode: fn(Header, Vec<Point>) -> Vec<u8>) -> (f64, String) {
    let field = Field { blocks: vec![block(2.5, 0.0, 0.3, [0.0, 0.5])], ..Field::level(0.8) };
    let (kind, mount) = (format!("type: {kind}"), format!("0.8], rpy: {rpy}"));
    let mut rig = Rig::new(config(&[("type: scan", &kind), ("0.3], rpy: [0, 0, 0]", &mount)], ""));
    let mut random = fastrand::Rng::with_seed(3);
    rig.feed("/scan", 0.1, move |stamp| Some(encode(header(stamp), field.sweep(0.0, &mut random))));
    rig.command(1.5, 0.0);
    (rig.run(4.5).x, rig.state().cause.clone())
}

#[test]
fn a_livox_message_gives_the_verdict_of_the_same_cloud() {
    let cloud = before_a_box("cloud", "[0, 0, 0]", |h, points| Cloud::new(h, &points).to_bytes());
    assert!(cloud.1.contains("obstacle at (2."), "{cloud:?}");
    let livox = |header: Header, points: Vec<Point>| {
        Cloud::new(header, &points).to_livox(&mut Vec::new()).to_vec()
    };
    assert_eq!(before_a_box("livox", "[0, 0, 0]", livox), cloud);
}

#[test]
fn a_depth_cloud_in_a_frame_with_the_wrong_axes_leaves_the_path_unknown() {
    let optical = |header: Header, points: Vec<Point>| {
        let points: Vec<_> = points.into_iter().map(|[x, y, z]| [-y, -z, x]).collect();
        Cloud::new(header, &points).to_bytes()
    };
    let (speed, cause) = before_a_box("cloud", "[-1.5708, 0, -1.5708]", optical);
    assert!(speed > 0.5 && cause.contains("obstacle at (2."), "{speed}: {cause}");
    let (speed, cause) = before_a_box("cloud", "[0, 0, 0]", optical);
    assert!(speed <= 0.3, "{speed}: {cause}");
}
