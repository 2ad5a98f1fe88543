//! With no configuration, and the draft that `init` makes from the same inference.

use std::path::Path;

use safety_evaluate::{CommandSource, init};
use safety_suite::config::{LidarKind, ZeroMeans};
use safety_suite::{Config, Figures};
use safety_wire::{
    Cloud, CompressedImage, Image, Message, Odometry, Pose, Range, Scan, Text, Transform,
    Transforms,
};

use crate::recording::*;

fn seeing(range: impl Fn(f64, f32) -> f32) -> Recording {
    Recording::default().odometry().mount("laser", 0.0).scans("/scan", "laser", range)
}

#[test]
fn a_healthy_drive_passes_and_an_obstacle_or_a_dropout_does_not() {
    assert_eq!(later_stops(&Recording::drive().replay(None)), []);
    assert_one_stop(&seeing(visitor).replay(None), "obstacle", "lidar", 10.0..10.1);
    let outcome = Recording::drive().without("/scan", 6.0..14.0).replay(None);
    assert_one_stop(&outcome, "fault", "lidar", 6.0..7.1);
    assert_says(&outcome.assumptions, "/scan is a lidar, at 10 Hz");
}

#[test]
fn stamps_on_another_clock_are_found_and_the_run_is_evaluated() {
    for (offset, said) in [(-15.0, "15 s ahead of"), (604_800.0, "604800 s behind")] {
        let bag = seeing(visitor).commands("/cmd_vel_in", true, |_| SPEED);
        let outcome = bag.logged(|at| at + offset).replay(None);
        assert_says(&outcome.assumptions, said);
        assert_one_stop(&outcome, "obstacle", "lidar", 10.0..10.1);
    }
    // A simulation that ran at half speed.
    let outcome = seeing(visitor).logged(|at| 2.0 * at).replay(None);
    assert_says(&outcome.assumptions, "/scan is dated by arrival");
    assert_one_stop(&outcome, "obstacle", "lidar", 20.0..20.1);
}

#[test]
fn a_bag_that_was_played_in_a_loop_qualifies_again_on_its_first_transforms() {
    // The second lap may be too short to be the usual.
    for second_lap in [20.0, 5.0] {
        let mut bag = seeing(|at, angle| visitor(at + 7.0, angle));
        let again = seeing(|at, angle| visitor(at + 7.0, angle)).without("/tf_static", WHOLE);
        bag.0.extend(again.logged(|at| at + 20.1).0);
        bag.0.retain(|row| row.time - START <= 20.0 + second_lap);
        let outcome = bag.replay(None);
        assert_says(&outcome.assumptions, "/scan is dated by arrival");
        let [first, jump, second] = later_stops(&outcome) else { panic!("{outcome:#?}") };
        assert_eq!((first.kind, jump.kind, second.kind), ("obstacle", "fault", "obstacle"));
        assert!(jump.source == "odometry" && jump.start_s >= 20.1 && jump.end_s < 22.5, "{jump:?}");
        assert!((second.start_s - first.start_s - 20.1).abs() < 0.01);
    }
}

#[test]
fn a_passing_delay_is_a_fault_and_no_offset() {
    let mut bag = Recording::drive();
    for row in bag.0.iter_mut().filter(|row| row.topic == "/scan" && row.time > START + 14.0) {
        row.time = row.time + 3.0;
    }
    let outcome = bag.without("/scan", 20.05..30.0).replay(None);
    assert_one_stop(&outcome, "fault", "lidar", 14.0..15.1);
}

#[test]
fn one_of_several_topics_of_a_lidar_is_taken_and_a_second_lidar_is_kept() {
    let cloud = |at| Cloud::new(header(at, "odom"), &[[1.0, 0.0, 0.3]]).to_bytes();
    let outcome = Recording::drive()
        .scans("/scan_filtered", "laser", visitor)
        .stream("/points", Cloud::TYPE, cloud)
        .scans("/rear/scan", "rear", |_, _| 5.0)
        .mount("rear", 0.0)
        .commands("/gps/velocity", true, |_| SPEED)
        .commands("/cmd_vel_nav", false, |_| SPEED)
        .commands("/cmd_vel", true, |_| SPEED)
        .replay(None);
    assert_eq!(used(&outcome), ["/cmd_vel", "/odom", "/rear/scan", "/scan", "/tf_static"]);
    assert_eq!(outcome.command, Some(CommandSource::Output("/cmd_vel".into())));
    assert_says(&outcome.warnings, "/scan_filtered is not evaluated");
    assert_eq!(later_stops(&outcome), []);
}

#[test]
fn one_wild_command_does_not_become_the_top_speed() {
    let speed = |at| if at == 5.0 { 1000.0 } else { SPEED };
    let outcome = Recording::drive().commands("/cmd_vel", false, speed).replay(None);
    assert_says(&outcome.assumptions, "it reaches 3.4 m/s");
}

#[test]
fn hundreds_of_lidars_are_too_many() {
    let scans = Recording::default().scans("/scan", "laser", |_, _| 5.0).0;
    let bag = (0..300).fold(Recording::default(), |bag, number| {
        let topic = format!("/scan{number:03}");
        (0..3).fold(bag, |bag, n| bag.one(&topic, Scan::TYPE, n as f64, scans[n].bytes.clone()))
    });
    let left_out = bag.open(|bag, _| init(bag)).left_out;
    assert_eq!(left_out.iter().filter(|why| why.contains("only the first 64")).count(), 236);
}

#[test]
fn zeros_for_no_return_are_recognised_and_a_cover_still_stops() {
    let range = |at, angle: f32| if angle.abs() < 1.0 || at >= 10.0 { 0.0 } else { 3.0 };
    let outcome = seeing(range).replay(None);
    assert_says(&outcome.assumptions, "zero_means");
    assert_eq!(outcome.summary.slow_s, 0.0);
    assert_one_stop(&outcome, "fault", "lidar", 10.0..10.3);
}

#[test]
fn an_open_field_is_told_from_a_cover() {
    let beyond_range = |at: f64, _| if at < 10.0 { 5.0 + 0.5 * at as f32 } else { f32::INFINITY };
    let outcome = seeing(beyond_range).replay(None);
    assert_says(&outcome.assumptions, "empty_scan");
    assert_eq!(later_stops(&outcome), []);
    let outcome = seeing(|at, _| if at < 10.0 { 5.0 } else { f32::INFINITY }).replay(None);
    assert_one_stop(&outcome, "fault", "lidar", 10.0..10.3);
}

#[test]
fn the_robot_s_own_post_is_masked_in_a_replay_and_only_suggested_by_init() {
    let with_post = || seeing(|_, angle| if angle.abs() < 0.05 { 0.12 } else { 5.0 });
    let outcome = with_post().replay(None);
    assert_says(&outcome.assumptions, "its own parts");
    assert_eq!(later_stops(&outcome), []);
    assert!(with_post().open(|bag, _| init(bag)).configuration.contains("# masks: [[["));
}

#[test]
fn neither_a_corridor_nor_a_long_visit_hides_an_obstacle() {
    let range = |at: f64, angle: f32| match at >= 6.0 && angle.abs() < 0.5 {
        true => 0.08,
        false => (0.35 / angle.sin().abs()).min(5.0),
    };
    assert_one_stop(&seeing(range).replay(None), "obstacle", "lidar", 6.0..6.1);
}

#[test]
fn cameras_alone_are_paired_and_judged() {
    let outcome = Recording::default()
        .images("/eyes/left/image_raw", "eyes", 0.0..0.0)
        .images("/eyes/left/image_rect", "eyes", 0.0..0.0)
        .images("/eyes/right/image_raw", "eyes", 10.0..13.0)
        .images("/eyes/right/image_rect", "eyes", 0.0..0.0)
        .replay(None);
    assert_eq!(used(&outcome), ["/eyes/left/image_raw", "/eyes/right/image_raw"]);
    assert_says(&outcome.warnings, "obstacles are not evaluated");
    assert_one_stop(&outcome, "fault", "stereo", 10.0..11.0);
}

#[test]
fn compressed_and_12_bit_cameras_are_found_and_pass() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut scene = move || -> Vec<u16> {
        let patches: Vec<u16> = (0..16 * 12).map(|_| random.u16(500..3500)).collect();
        (0..128 * 96).map(|at| patches[at / 128 / 8 * 16 + at % 128 / 8]).collect()
    };
    let outcome = Recording::default()
        .stream("/deep/image_raw", Image::TYPE, |at| {
            let data = &scene().into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
            let (header, encoding) = (header(at, "deep"), "mono16");
            Image { header, height: 96, width: 128, encoding, big_endian: false, step: 256, data }
                .to_bytes()
        })
        .stream("/packed/jpeg", CompressedImage::TYPE, |at| {
            let (mut data, tones) =
                (Vec::new(), scene().into_iter().map(|sample| (sample / 16) as u8));
            let picture = image::GrayImage::from_vec(128, 96, tones.collect()).unwrap();
            picture.write_with_encoder(image::codecs::jpeg::JpegEncoder::new(&mut data)).unwrap();
            CompressedImage { header: header(at, "packed"), format: "jpeg", data: &data }.to_bytes()
        })
        .replay(None);
    assert_eq!(used(&outcome), ["/deep/image_raw", "/packed/jpeg"]);
    assert_says(&outcome.assumptions, "use 12 bits");
    assert_eq!(later_stops(&outcome), []);
    assert!(outcome.summary.stops[0].end_s < 3.0);
}

#[test]
fn a_lidar_with_no_transform_is_watched_but_not_placed() {
    let bag = seeing(visitor).without("/tf_static", WHOLE).without("/scan", 15.0..18.0);
    let outcome = bag.replay(None);
    assert_says(&outcome.warnings, "obstacles are not evaluated: no transform");
    assert_one_stop(&outcome, "fault", "lidar", 15.0..16.1);
}

#[test]
fn a_bag_without_a_readable_sensor_has_nothing_to_evaluate() {
    let outcome = Recording::default()
        .stream("/chatter", Text::TYPE, |_| Text("hello").to_bytes())
        .stream("/scan", Scan::TYPE, |_| vec![1, 2, 3])
        .replay(None);
    assert!(outcome.error.unwrap().starts_with("nothing to evaluate"));
    assert_says(&outcome.warnings, "/scan is not evaluated: no message can be read");
    assert_eq!(outcome.topics.iter().map(|t| t.rejected).collect::<Vec<_>>(), [0, 201]);
    assert!(Recording::default().replay(None).error.unwrap().ends_with("has no messages"));
}

#[test]
fn a_draft_asks_for_every_fact_at_once_and_then_loads() {
    let draft = seeing(visitor).logged(|at| at + 37.0).open(|bag, _| init(bag)).configuration;
    let asked = Config::parse(&draft, Path::new("draft")).unwrap_err().to_string();
    assert_eq!((asked.lines().count(), draft.lines().filter_map(blank).count()), (13, 13));
    let config = filled(&draft);
    let lidar = &config.lidars["lidar"];
    assert_eq!((lidar.rate, lidar.stamp_offset), (10.0, 37.0));
    assert_eq!(lidar.mount.unwrap().xyz, [0.1, 0.0, 0.3]);
}

#[test]
fn a_draft_proposes_how_to_read_the_beams_and_gives_the_thinnest_visible_object() {
    for (nothing, meaning) in [(0.0, ZeroMeans::Clear), (f32::INFINITY, ZeroMeans::Unknown)] {
        let bag = seeing(|_, angle| if angle.abs() < 1.0 { nothing } else { 3.0 });
        let config = filled(&bag.open(|bag, _| init(bag)).configuration);
        let lidar = &config.lidars["lidar"];
        assert_eq!(lidar.zero_means, meaning);
        assert_eq!((lidar.resolution, lidar.field_of_view), (Some(0.008727), Some(6.274)));
        let sight = &Figures::of(&config).unwrap().sight[0];
        assert_eq!(sight.thinnest_object, Some(0.008727 * sight.distance));
    }
}

#[test]
fn a_draft_does_not_raise_the_smallest_object_to_suit_a_high_scanner() {
    let pose = Pose::from_xyz_rpy([0.0, 0.0, 0.9], [0.0; 3]);
    let mount = Transform { header: header(0.0, "base_link"), child_frame: "laser", pose };
    let bag = Recording::default().odometry().scans("/scan", "laser", |_, _| 5.0);
    let bag = bag.one("/tf_static", Transforms::TYPE, 0.0, Transforms(vec![mount]).to_bytes());
    let draft = bag.open(|bag, _| init(bag)).configuration;
    assert_eq!(filled(&draft).envelope.min_object.height, 0.4);
    assert!(draft.contains("give a height of 0.95"), "{draft}");
}

#[test]
fn a_ranger_is_evaluated_and_drafted() {
    let bag = || {
        Recording::drive().mount("sonar", 0.0).stream("/sonar", Range::TYPE, |at| {
            let (field_of_view, min_range, max_range) = (0.5, 0.02, 4.0);
            let (header, range) = (header(at, "sonar"), visitor(at, 0.0).min(max_range));
            Range { header, field_of_view, min_range, max_range, range }.to_bytes()
        })
    };
    assert_one_stop(&bag().replay(None), "obstacle", "lidar-sonar", 10.0..10.3);
    let config = filled(&bag().open(|bag, _| init(bag)).configuration);
    let sonar = &config.lidars["lidar-sonar"];
    assert_eq!((sonar.kind, sonar.field_of_view), (LidarKind::Range, Some(0.5)));
}

#[test]
fn odd_names_stay_text() {
    let odd = "a\"\n\u{1b}[2J\u{2028}estop: {rate: 1} #é";
    let mut bag = Recording::default().scans("/scan", odd, |_, _| 5.0);
    bag = bag.scans(odd, "other", |_, _| 5.0).stream("/odom", Odometry::TYPE, |at| {
        let (pose, twist) = Default::default();
        Odometry { header: header(at, "odom"), child_frame: odd, pose, twist }.to_bytes()
    });
    let outcome = bag.replay(None);
    let config = Config::parse(&outcome.configuration_text, Path::new("used")).unwrap();
    assert_eq!((&*config.robot.frame, config.estop.rate), (odd, None));
    assert!(outcome.configuration_text.chars().all(|c| c == '\n' || (' '..='~').contains(&c)));
    assert_says(&outcome.warnings, "no ROS topic name");
}

#[test]
fn random_damage_to_messages_is_survived() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..10 {
        let mut bag = Recording::drive().commands("/cmd_vel", true, |_| SPEED);
        for row in &mut bag.0 {
            if random.f64() < 0.3 {
                let at = random.usize(..row.bytes.len().min(120));
                row.bytes[at] = random.u8(..);
            }
        }
        let outcome = bag.replay(None);
        assert_eq!(outcome.error, None);
        assert!(outcome.topics.iter().any(|topic| topic.rejected > 0));
    }
}
