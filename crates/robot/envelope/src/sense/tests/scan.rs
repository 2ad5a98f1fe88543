//! Planar scans, against the exact pose of each beam.

use glam::{EulerRot, Quat, vec3};
use safety_base::Header;
use safety_wire::Scan;

use super::*;
use crate::sense::scan::ScanReader;
use crate::tests::messages::scan;
use crate::tests::near;

fn mount([roll, pitch, yaw]: [f32; 3], height: f32) -> Affine3A {
    let rotation = Quat::from_euler(EulerRot::ZYX, yaw, pitch, roll);
    Affine3A::from_rotation_translation(rotation, vec3(0.2, -0.1, height))
}

fn read(bench: &Bench, scan: &Scan<'_>) -> (Sweep, usize) {
    let mut sweep = Sweep::default();
    let returns = ScanReader::default().read(&bench.context(), scan, &mut sweep);
    (sweep, returns)
}

/// Two beams side by side along the sensor's x axis.
fn narrow(ranges: &[f32; 2]) -> Scan<'_> {
    Scan { angle_min: -0.001, angle_increment: 0.002, ..scan(Header::default(), ranges) }
}

#[test]
fn each_beam_starts_from_where_the_robot_was_at_its_own_time() {
    let ranges: Vec<f32> = (0..301).map(|beam| 1.0 + (beam % 7) as f32 * 0.3).collect();
    let (mut reader, mut sweep) = (ScanReader::default(), Sweep::default());
    for (roll, angle_min, time_increment) in
        [(0.0, -2.0, 4e-4), (PI, -1.0, 4e-4), (0.0, -1.0, -4e-4)]
    {
        let bench = Bench::new(mount([roll, 0.0, 0.5], 0.3), Twist::new(1.5, 0.5, 0.8));
        let plain = scan(Header::default(), &ranges);
        let scan = Scan { angle_min, angle_increment: 0.01, time_increment, ..plain };
        assert_eq!(reader.read(&bench.context(), &scan, &mut sweep), 301);
        near([sweep.measured - at(10.0), sweep.time - at(10.0)], [0.0, 0.06]);
        assert!(sweep.view.steepest.is_empty());
        for beam in (5..301).step_by(15) {
            let seconds = 10.06 + f64::from(time_increment) * (beam as f64 - 150.0);
            let place = |range| {
                let own = polar(angle_min + 0.01 * beam as f32, range).extend(0.0);
                bench.carry(bench.mount.transform_point3(own).xy(), seconds, &sweep)
            };
            within(sweep.returns.place(beam as u32), place(ranges[beam]), 2e-4);
            within(sweep.view.locate(place(1.0) - place(0.0))[0], beam as f32, 0.005);
        }
    }
}

#[test]
fn a_sweep_ended_before_it_arrived_and_lasted_two_periods_at_most() {
    for (time_increment, measured, middle) in [(0.18, -0.03, 0.06), (5.0, -0.05, 0.05)] {
        let (sweep, _) = read(&Bench::still(0.3), &Scan { time_increment, ..narrow(&[1.0; 2]) });
        near([sweep.measured - at(10.0), sweep.time - at(10.0)], [measured, middle]);
    }
}

#[test]
fn a_beam_clears_as_far_as_it_is_trusted() {
    for (range, trusted_range, range_max, zero_is_clear, clear, returns) in [
        (4.0, 3.0, 30.0, false, Some(4.0), 2),
        (f32::INFINITY, 3.0, 30.0, false, Some(3.0), 0),
        (f32::INFINITY, 9.0, 5.0, false, Some(5.0), 0),
        (f32::INFINITY, f64::INFINITY, f32::MAX, false, Some(12.6), 0),
        (0.0, 3.0, 30.0, false, None, 0),
        (f32::NAN, 3.0, 30.0, true, Some(3.0), 0),
        (f32::NEG_INFINITY, 3.0, 30.0, true, None, 2),
    ] {
        let mut bench = Bench::still(0.3);
        let lidar = &mut bench.settings.lidars[0];
        (lidar.trusted_range, lidar.zero_is_clear) = (trusted_range, zero_is_clear);
        let (sweep, count) = read(&bench, &Scan { range_max, ..narrow(&[range; 2]) });
        assert_clear(&sweep.view, 0.0, clear.map(|far| [0.0, far]));
        assert_eq!([count, sweep.returns.xs.len()], [returns; 2], "{range}");
    }
}

#[test]
fn a_thing_too_near_to_measure_is_at_the_outline_unless_a_mask_is_there() {
    let mut bench = Bench::new(mount([0.0, 0.0, 0.6f32.asin()], 0.3), Twist::ZERO);
    let too_near = Scan { angle_min: 0.0, ..narrow(&[f32::NEG_INFINITY, 2.0]) };
    near(read(&bench, &too_near).0.returns.place(0), [0.4008, 0.0506]);
    bench.settings.masks.push(rectangle([0.27, -0.05], [0.29, -0.03]));
    assert_eq!(read(&bench, &too_near).0.returns.xs.len(), 1);
    bench.settings.masks.push(rectangle([1.7, 1.0], [1.9, 1.2]));
    let (sweep, returns) = read(&bench, &too_near);
    assert_eq!((sweep.returns.xs.len(), returns), (0, 2));
}

#[test]
fn each_block_of_beams_clears_its_own_directions() {
    let ranges: Vec<f32> = (0..600).map(|beam| 1.0 + (beam / 200) as f32).collect();
    let (sweep, _) = read(&Bench::still(0.3), &scan(Header::default(), &ranges));
    for (bearing, far) in [(-2.0, 1.0), (0.5, 2.0), (2.5, 3.0)] {
        assert_clear(&sweep.view, bearing, Some([0.0, far]));
    }
}

#[test]
fn a_tilted_scanner_notes_how_steeply_its_beams_fall() {
    for angles in [[0.0, 0.2, 0.0], [0.3, 0.0, 0.0], [-0.3, 0.2, 1.0], [0.05, 0.05, 0.0]] {
        let bench = Bench::new(mount(angles, 0.5), Twist::ZERO);
        let (sweep, _) = read(&bench, &Scan { angle_min: 0.7, ..narrow(&[0.5; 2]) });
        let end = bench.mount.transform_point3(polar(0.7, 0.5).extend(0.0));
        near(sweep.returns.place(0), end.xy());
        near(sweep.returns.heights[0], end.z);
        let normal = bench.mount.transform_vector3(Vec3::Z);
        for sector in [0, 13, 40, 63] {
            let towards = polar((sector as f32 - 31.5) / 64.0 * TAU, 1.0);
            near(sweep.view.steepest[sector], normal.xy().dot(towards) / normal.z);
        }
    }
}

#[test]
fn only_a_scanner_well_above_the_floor_takes_returns_for_ground_or_overhangs() {
    for (sensor, plants, height, is_obstacle) in [
        (0.21, 0.0, 0.09, false),
        (0.21, 0.0, 0.11, true),
        (0.2, 0.0, -0.2, true),
        (0.35, 0.3, 0.32, false),
        (0.32, 0.3, 0.2, true),
        (0.5, 0.0, 0.99, true),
        (0.5, 0.0, 1.01, false),
        (1.5, 0.0, 1.59, true),
        (1.5, 0.0, 1.61, false),
    ] {
        let pitch = f32::asin((sensor - height) / 3.0);
        let mut bench = Bench::new(mount([0.0, pitch, 0.0], sensor), Twist::ZERO);
        bench.settings.terrain.vegetation_height = plants;
        let (sweep, _) = read(&bench, &narrow(&[3.0; 2]));
        assert_eq!(!sweep.returns.xs.is_empty(), is_obstacle, "{sensor} to {height}");
    }
}
