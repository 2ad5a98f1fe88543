//! Real outdoor sweeps, with objects ray-cast into them. The sweeps are single, so nothing can be
//! remembered of the blind ring: the robot is set down outside it, facing outwards, every 10 degrees.

use std::path::Path;

use safety_wire::{Cloud, Message};

use crate::field::{Block, Point, block, hit};
use crate::rig::*;

/// From the lidar to the robot's origin, and to the end of what 1 m/s needs, in metres.
const START: f32 = 4.5;
const END: f32 = 7.5;
/// Each sweep, its lidar's height, and the height of its plants.
const SWEEPS: [(&str, f32, f32); 6] = [
    ("kitti/000000.bin", 1.73, 0.0),
    ("kitti/000001.bin", 1.73, 0.0),
    ("kitti/000002.bin", 1.73, 0.0),
    ("kitti/000003.bin", 1.73, 0.0),
    ("rellis-offroad/000104.bin", 1.2, 0.15),
    ("rellis-offroad/vel000104.bin", 1.1, 0.15),
];

/// The height of the ground at a distance, if the lane holds only ground: its points under the
/// robot's top lie within 15 cm of a straight line, and are at both ends.
fn open_ground(points: &[Point], sensor: f32) -> Option<impl Fn(f32) -> f32 + use<>> {
    let in_lane = |[x, y, z]: &&Point| {
        (START - 0.5..END + 1.0).contains(x) && y.abs() < 0.6 && z + sensor < 1.6
    };
    let lane: Vec<Point> = points.iter().filter(in_lane).copied().collect();
    let mean = |of: &dyn Fn(&Point) -> f32| lane.iter().map(of).sum::<f32>() / lane.len() as f32;
    let (x0, z0) = (mean(&|p| p[0]), mean(&|p| p[2]));
    let slope = mean(&|p| (p[0] - x0) * (p[2] - z0)) / mean(&|p| (p[0] - x0).powi(2));
    let line = move |x: f32| z0 + slope * (x - x0);
    let spans = lane.iter().any(|p| p[0] < START + 1.5) && lane.iter().any(|p| p[0] > END - 1.0);
    (spans && lane.iter().all(|p| (p[2] - line(p[0])).abs() < 0.15)).then_some(line)
}

/// Shortens each ray that the box is in the way of.
fn cast(points: &[Point], object: &Block) -> Vec<Point> {
    let shorten = |&point: &Point| {
        let share = hit(object, [0.0; 3], point).filter(|&share| share < 1.0).unwrap_or(1.0);
        point.map(|part| part * share)
    };
    points.iter().map(shorten).collect()
}

/// What limits 1 m/s: nothing, only unknown space, or an obstacle.
fn limit(points: &[Point], sensor: f32, plants: f32) -> usize {
    let limits = |blind_speed| is_limited(points.to_vec(), sensor, plants, blind_speed);
    if limits("blind_speed: 9") { 2 } else { usize::from(limits("blind_speed: 0.3")) }
}

fn is_limited(points: Vec<Point>, sensor: f32, plants: f32, blind_speed: &str) -> bool {
    let mount = format!("[-{START}, 0.0, {sensor}]");
    let edits = [
        crate::sensors::CLOUD,
        ("[0.0, 0.0, 0.3]", &mount),
        ("rate: 10", "rate: 10\n    timeout: 1"),
        ("blind_speed: 0.3", blind_speed),
    ];
    let mut rig = Rig::new(config(&edits, &format!("terrain: {{vegetation_height: {plants}}}")));
    rig.feed("/scan", 0.3, move |stamp| Some(Cloud::new(header(stamp), &points).to_bytes()));
    rig.command(1.0, 0.0);
    rig.run(1.25);
    let check = rig.state().checks.iter().find(|check| check.name == "envelope").unwrap();
    check.level != safety_base::Level::Ok
}

#[test]
fn open_ground_is_clear_and_a_box_or_a_leg_on_it_limits_the_speed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/lidar");
    if !folder.is_dir() {
        return eprintln!("skipped: ../shared/data/lidar is not there");
    }
    let mut totals = [[0; 3]; 3];
    for (file, sensor, plants) in SWEEPS {
        let bytes = std::fs::read(folder.join(file)).unwrap();
        let values: Vec<f32> =
            bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect();
        let mut counts = [[0; 3]; 3];
        for heading in 0..36 {
            let (sin, cos) = (heading as f32 * 10.0).to_radians().sin_cos();
            let turned =
                values.chunks(4).map(|p| [p[0] * cos + p[1] * sin, p[1] * cos - p[0] * sin, p[2]]);
            let points: Vec<Point> = turned.collect();
            let Some(ground) = open_ground(&points, sensor) else { continue };
            let (x, y) =
                (START + 1.0 + 0.25 * (heading % 5) as f32, 0.1 * (heading % 7) as f32 - 0.3);
            let with =
                |width| cast(&points, &block(x, y, width, [ground(x) - 0.2, ground(x) + 0.4]));
            for (counts, points) in counts.iter_mut().zip([points.clone(), with(0.4), with(0.07)]) {
                counts[limit(&points, sensor, plants)] += 1;
            }
        }
        println!(
            "{file}: [clear, unknown, obstacle] when open, with a box, with a leg: {counts:?}"
        );
        totals
            .as_flattened_mut()
            .iter_mut()
            .zip(counts.as_flattened())
            .for_each(|(total, count)| *total += count);
    }
    println!("in all: {totals:?}");
    let [open, with_box, with_leg] = totals;
    let lanes: usize = open.iter().sum();
    assert!(lanes > 100 && open[2] * 50 <= lanes && open[0] * 10 >= lanes * 7);
    assert_eq!((with_box[0], with_leg[0]), (0, 0));
    assert!(with_box[2] * 20 >= lanes * 19 && with_leg[2] * 10 >= lanes * 9);
}
