//! Ground, weather and motion as the lidar and the odometry report them.

use glam::{DVec3, Vec3Swizzles};
use safety_wire::{Cloud, Columns, Message, Odometry, Scan};

use crate::{parse, run, shipped};

/// The last message on a topic.
fn last(robot: Option<&str>, text: &str, topic: &str) -> Vec<u8> {
    let mut found = Vec::new();
    safety_sim::run(&parse(robot, text).unwrap(), |traffic| {
        if traffic.message.topic == topic {
            traffic.message.bytes.clone_into(&mut found);
        }
    });
    found
}

/// A sweep without noise of the field robot at rest, in the robot's frame.
fn cloud(land: &str) -> Vec<DVec3> {
    let text = format!("duration: 0.1\ndriver: []\nsensors: {{spinner: {{noise: 0}}}}\n{land}");
    let mut points = Vec::new();
    Cloud::decode(&last(Some("field"), &text, "/points")).unwrap().for_each_return(|point| {
        points.push(point.as_dvec3() + DVec3::new(0.3, 0.0, 0.5));
    });
    points
}

#[test]
fn returns_lie_on_a_ramp_and_in_a_ditch() {
    let points = cloud(
        "ground:
- ramp: {start: [2, 0], end: [6, 0], rise: 1}
- ditch: {start: [-3, -50], end: [-3, 50], width: 2, depth: 0.2}",
    );
    let in_ditch = |point: &&DVec3| (point.x + 3.0).abs() < 1.001;
    for point in &points {
        let level = if in_ditch(&point) { -0.2 } else { ((point.x - 2.0) / 4.0).clamp(0.0, 1.0) };
        assert!(
            (point.z - level).abs() < 1e-3
                || (point.x + 4.0).abs() < 2e-3
                || (point.x + 2.0).abs() < 2e-3,
            "{point}"
        );
    }
    assert!(points.iter().filter(in_ditch).filter(|point| point.z < -0.19).count() > 100);
    assert!(points.iter().filter(|point| point.z > 0.6).count() > 100);
}

#[test]
fn on_a_slope_the_robot_leans_and_the_ground_looks_level() {
    let slope = "ground: [{ramp: {start: [-60, -80], end: [60, 80], rise: 30}}]";
    let points = cloud(slope);
    assert!(points.len() > 5000 && points.iter().all(|point| point.z.abs() < 1e-3));
    let truth =
        run(Some("field"), &format!("duration: 3\ndriver: [{{forward: 1}}]\n{slope}")).truth;
    assert!((truth.tilt.tan() - 0.15).abs() < 1e-6, "{truth:?}");
}

#[test]
fn bumps_grass_rain_and_dust_return_beams_where_they_are() {
    let above = |land, height| cloud(land).into_iter().filter(move |point| point.z > height);
    let bumps = "ground: [{waves: {height: 0.1, length: 2}}]";
    assert!(cloud(bumps).iter().filter(|point| point.z.abs() > 0.03).count() > 1000);

    let grass = "grass: {height: 0.2, depth: 0.3}";
    assert!(above(grass, 0.1).count() > 3000 && above(grass, 0.201).count() == 0);

    // Half of the 14,368 beams point upwards.
    let rain = "rain: {share: 0.02, range: 4}";
    assert!((110..180).contains(&above(rain, 0.5).count()));
    assert!(above(rain, 0.5).all(|drop| drop.xy().length() < 4.3));

    let dust =
        |depth| format!("world: [{{post: {{at: [4, 0], radius: 1}}, height: 9, dust: {depth}}}]");
    let [thick, thin] =
        [0.01, 15.0].map(|depth| cloud(&dust(depth)).iter().filter(|point| point.z > 0.5).count());
    assert!(thick > 500 && (thick / 20..thick / 6).contains(&thin), "{thick} {thin}");
}

#[test]
fn each_beam_is_measured_at_its_own_time() {
    let text = |sensor| {
        format!(
            "duration: 5\ndriver: [{{forward: 1}}]\nbase: {{speed_error: 0}}
sensors: {{{sensor}: {{noise: 0}}}}\nworld: [{{wall: {{start: [-2, -9], end: [-2, 9]}}}}]"
        )
    };
    // The first beam and the last both point backwards, a tenth of a second apart.
    let bytes = last(None, &text("front"), "/scan");
    let scan = Scan::decode(&bytes).unwrap();
    let ranges: Vec<f32> = scan.ranges.iter().collect();
    assert!((scan.sweep_time() - 0.1).abs() < 1e-3);
    assert!((ranges[ranges.len() - 1] - ranges[0] - 0.1).abs() < 1e-3);

    let mut columns = Columns::default();
    Cloud::decode(&last(Some("field"), &text("spinner"), "/points")).unwrap().unpack(&mut columns);
    let on_wall = (0..columns.times.len()).filter(|&index| columns.axes[2][index] > 0.0);
    let wall: Vec<f32> =
        on_wall.map(|index| columns.axes[0][index] + columns.times[index]).collect();
    assert!(wall.len() > 300 && wall.iter().all(|x| (x - wall[0]).abs() < 1e-3));
}

#[test]
fn the_odometrys_pose_drifts_as_its_twist_errs() {
    let text = "duration: 12\ndriver: [{forward: 1}, {from: 10}]
sensors: {odometry: {noise: 0, bias: 0.02}}";
    let bytes = last(Some("field"), text, "/odom");
    let reckoned = Odometry::decode(&bytes).unwrap().pose.position.x;
    let outcome = run(Some("field"), text);
    let moving = outcome.samples.iter().filter(|sample| sample.speed > 0.0).count() as f64 / 10.0;
    assert!((reckoned - outcome.truth.distance_m - 0.02 * moving).abs() < 0.005);
}

#[test]
fn the_working_day_needs_its_profiles() {
    for (file, profile) in [("trailer-ramp", "ramp"), ("leafy-row", "row"), ("docking", "dock")] {
        let path = shipped().join(file).with_extension("yaml");
        let text = std::fs::read_to_string(&path).unwrap();
        let text = text.replace(&format!("profile: {profile}"), "profile: null");
        let outcome =
            safety_sim::run(&safety_sim::Scenario::parse(&text, &path, None).unwrap(), |_| {});
        assert!(outcome.truth.distance_m < 8.0 && outcome.truth.contact_s.is_none(), "{file}");
        assert!(!outcome.failures.is_empty(), "{file}");
    }
}
