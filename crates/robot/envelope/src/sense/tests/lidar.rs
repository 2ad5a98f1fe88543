//! One topic's messages, from one sensor or several.

use glam::{DVec2, dvec2};
use safety_base::{Rejected, Watch};
use safety_wire::{Message, TransformTree};

use super::*;
use crate::sense::Kind;
use crate::sense::lidar::{Lidar, Surroundings};
use crate::sense::memory::Memory;
use crate::tests::messages::{header, now, scan, transform};
use crate::tests::near;

struct Topic {
    settings: Settings,
    lidar: Lidar,
    transforms: TransformTree,
    memory: Memory,
}

impl Topic {
    fn new(change: impl FnOnce(&mut Settings)) -> Self {
        let (mut settings, (transforms, memory)) = (settings(), Default::default());
        change(&mut settings);
        let lidar = Lidar::new(Watch::new(settings.lidars[0].feed.clone(), at(0.0)));
        Self { settings, lidar, transforms, memory }
    }

    /// With a frame for each letter, and no waiting for lone returns.
    fn shared() -> Self {
        let mut topic = Self::new(|settings| {
            (settings.lidars[0].mount, settings.terrain.confirm_scans) = (None, 1);
        });
        for frame in 'a'..='q' {
            let bytes = transform(&frame.to_string(), [0.1, 0.2, 0.3]);
            topic.transforms.insert(&bytes, true, at(0.0)).unwrap();
        }
        topic
    }

    /// A scan that arrives 0.03 s after its stamp.
    fn send(&mut self, frame: &str, seconds: f64, ranges: &[f32]) -> Result<(), Rejected> {
        let (transforms, memory) = (&self.transforms, &mut self.memory);
        let around = Surroundings { transforms, track: &Track::default(), memory };
        let bytes = scan(header(frame, seconds - 0.03), ranges).to_bytes();
        self.lidar.receive(&self.settings, 0, around, &bytes, now(seconds))
    }
}

#[test]
fn the_sweeps_that_confirm_a_return_are_kept_and_their_age_is_known() {
    let mut topic = Topic::new(|settings| settings.ground = -0.25);
    assert_eq!(topic.lidar.measured(), None);
    for seconds in [1.0, 1.1, 1.2, 1.3, 1.4] {
        topic.send("laser", seconds, &[2.0; 2]).unwrap();
    }
    let [eye] = &topic.lidar.eyes[..] else { panic!("one eye") };
    assert_eq!(eye.sweeps.iter().map(|sweep| sweep.round).collect::<Vec<_>>(), [4, 3, 2]);
    assert_eq!(eye.keyframes.since(at(1.3)).count(), 1);
    near(eye.sweeps[0].view.layout.height, 0.55);
    assert_eq!(topic.lidar.measured(), Some(at(1.37)));
    near(<[f64; 2]>::from(topic.lidar.delays(&topic.settings)), [0.2, 0.13]);
}

#[test]
fn a_sweep_without_any_return_is_believed_only_if_that_is_configured() {
    for (empty_is_ok, measured) in [(false, 0.97), (true, 1.07)] {
        let mut topic = Topic::new(|settings| settings.lidars[0].empty_is_ok = empty_is_ok);
        topic.send("laser", 1.0, &[2.0, f32::INFINITY]).unwrap();
        topic.send("laser", 1.1, &[f32::INFINITY; 2]).unwrap();
        assert_eq!(topic.lidar.measured(), Some(at(measured)));
    }
}

#[test]
fn heights_are_noted_only_where_leaves_are_expected() {
    for leaves in [0.0, 0.1] {
        let mut topic = Topic::new(|settings| settings.terrain.leaves = leaves);
        topic.send("laser", 1.0, &[2.0; 2]).unwrap();
        assert_eq!(topic.lidar.eyes[0].sweeps[0].returns.spots[0].levels != 0, leaves > 0.0);
    }
}

#[test]
fn a_mount_is_for_one_frame_at_a_time() {
    let mut topic = Topic::new(|_| ());
    topic.send("old", 1.0, &[2.0; 2]).unwrap();
    assert!(topic.send("new", 1.35, &[2.0; 2]).unwrap_err().0.contains("one too many"));
    topic.send("new", 1.36, &[2.0; 2]).unwrap();
    assert_eq!(topic.lidar.eyes.len(), 1);
}

#[test]
fn sixteen_frames_may_share_a_topic_if_each_has_a_transform() {
    let mut topic = Topic::shared();
    assert!(topic.send("z", 1.0, &[2.0; 2]).unwrap_err().0.contains("no transform from \"z\""));
    for frame in 'a'..='q' {
        assert_eq!(topic.send(&frame.to_string(), 1.0, &[2.0; 2]).is_ok(), frame < 'q');
    }
    near(topic.lidar.eyes[15].sweeps[0].view.layout.origin, [0.1, 0.2]);
}

#[test]
fn a_frame_that_misses_its_turns_is_dropped_and_its_obstacles_are_remembered() {
    let mut topic = Topic::shared();
    topic.send("a", 1.0, &[f32::INFINITY; 2]).unwrap();
    topic.send("b", 1.1, &[2.0; 2]).unwrap();
    // Two frames take turns, so each comes every 0.2 s and may be silent for 0.5 s.
    topic.send("a", 1.6, &[f32::INFINITY; 2]).unwrap();
    assert_eq!((topic.lidar.measured(), topic.memory.points.len()), (Some(at(1.07)), 0));
    near(topic.lidar.delays(&topic.settings).1, 0.23);
    topic.send("a", 1.61, &[f32::INFINITY; 2]).unwrap();
    assert_eq!((topic.lidar.measured(), topic.memory.points.len()), (Some(at(1.58)), 2));
    assert_eq!(topic.lidar.eyes[0].sweeps[0].round, 2);
}

#[test]
fn the_obstacles_between_two_corners_are_visited_and_rain_is_not() {
    let mut topic = Topic::new(|_| ());
    // A ring of returns 0.06 m apart, and one drop inside it.
    let mut ranges = [2.0; 200];
    topic.send("laser", 1.0, &ranges).unwrap();
    ranges[100] = 1.6;
    topic.send("laser", 1.1, &ranges).unwrap();
    let to_robot = DAffine2::from_angle_translation(0.6, dvec2(0.5, -0.3));
    let boxes = [
        [1.5, -1.0, 3.0, 1.2],
        [-1.2, 1.0, 0.3, 3.0],
        [-3.0, -3.0, 3.0, 3.0],
        [0.0, 0.0, 0.5, 0.5],
    ];
    for [low, high] in boxes.map(|[x0, y0, x1, y1]| [dvec2(x0, y0), dvec2(x1, y1)]) {
        let mut found = Vec::new();
        let visit = |place, kind| found.push((place, kind));
        topic.lidar.eyes[0].for_each_obstacle(&topic.settings, to_robot, [low, high], visit);
        let ring = (0..200).filter(|&beam| beam != 100).map(|beam| {
            to_robot.transform_point2(polar(beam as f32 / 200.0 * TAU - PI, 2.0).as_dvec2())
        });
        let expected: Vec<DVec2> = ring.filter(|at| at.clamp(low, high) == *at).collect();
        assert_eq!(found.len(), expected.len(), "{low}");
        for ((place, kind), expected) in found.into_iter().zip(expected) {
            near(place, expected);
            assert_eq!(kind, Kind::Solid);
        }
    }
}
