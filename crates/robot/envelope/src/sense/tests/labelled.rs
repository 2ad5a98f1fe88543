//! Scores the split between ground and obstacles against RELLIS-3D's own labels for one sweep.

use std::collections::BTreeSet;
use std::path::Path;

use glam::{Affine3A, Vec3};
use safety_base::{Header, Mono};
use safety_wire::Cloud;

use crate::sense::cloud::CloudReader;
use crate::sense::sweep::{Context, Sweep};
use crate::sense::track::Track;
use crate::{Polygon, Settings};

/// Dirt, grass, asphalt, concrete, puddle and mud.
const GROUND: [u32; 6] = [1, 3, 10, 23, 31, 33];
const PERSON: [u32; 1] = [17];
/// Trees and bushes, down to their lowest leaves.
const PLANTS: [u32; 2] = [4, 19];
const SENSOR_HEIGHT: f32 = 1.2;
const WITHIN: f32 = 12.0;

/// A robot that is fast enough to look `WITHIN`, and so tall that nothing is an overhang.
fn settings(vegetation_height: f64) -> Settings {
    let mut settings = crate::tests::settings();
    (settings.max_speed, settings.max_turn_rate, settings.law.braking) = (3.0, 1.0, 1.0);
    settings.set_footprint(Polygon::new(&Polygon::around_circle(0.6)).unwrap());
    (settings.height, settings.terrain.vegetation_height) = (20.0, vegetation_height);
    settings
}

#[test]
fn labelled_ground_is_ground_and_labelled_people_and_bushes_are_not() {
    let folder =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data/lidar/rellis-offroad");
    let read =
        |name| std::fs::read(folder.join(name)).map(|bytes| bytes.as_chunks::<4>().0.to_vec());
    let (Ok(values), Ok(labels)) = (read("000104.bin"), read("000104.label")) else {
        return eprintln!("skipped: ../shared/data/lidar is not there");
    };
    let points: Vec<[f32; 3]> =
        values.chunks(4).map(|p| [p[0], p[1], p[2]].map(f32::from_le_bytes)).collect();
    for (vegetation, most_ground, least_plants) in [(0.0, 0.02, 0.6), (0.25, 0.002, 0.45)] {
        let settings = settings(vegetation);
        assert!(settings.reach() > WITHIN.into());
        let context = Context {
            settings: &settings,
            lidar: &settings.lidars[0],
            track: &Track::default(),
            mount: Affine3A::from_translation(Vec3::Z * SENSOR_HEIGHT),
            dated: Mono(0),
            arrived: Mono(0),
        };
        let mut sweep = Sweep::default();
        CloudReader::default().read(&context, &Cloud::new(Header::default(), &points), &mut sweep);
        let key = |x: f32, y: f32| [x.to_bits(), y.to_bits()];
        let found: BTreeSet<_> =
            sweep.returns.xs.iter().zip(&sweep.returns.ys).map(|(&x, &y)| key(x, y)).collect();
        let share = |name: &str, classes: &[u32]| {
            let is_wanted = |(point, label): &(&[f32; 3], &[u8; 4])| {
                classes.contains(&(u32::from_le_bytes(**label) & 0xFFFF))
                    && (0.1..WITHIN).contains(&point[0].hypot(point[1]))
            };
            let wanted = points.iter().zip(&labels).filter(is_wanted);
            let (all, hit) = (
                wanted.clone().count(),
                wanted.filter(|(p, _)| found.contains(&key(p[0], p[1]))).count(),
            );
            println!("vegetation_height {vegetation}: {hit} of {all} {name} points are obstacles");
            hit as f64 / all as f64
        };
        let shares = [share("ground", &GROUND), share("person", &PERSON), share("plant", &PLANTS)];
        assert!(shares[0] <= most_ground && shares[1] >= 0.95 && shares[2] >= least_plants);
    }
}
