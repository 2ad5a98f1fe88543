//! The black box's clips, on a real disk and simulated time.

use std::fs;
use std::path::{Path, PathBuf};

use safety_bag::Bag;
use safety_evaluate::{Origin, Replay, Setup};
use safety_onboard::black_box;
use safety_suite::Config;
use safety_wire::{Header, Message, Pose, Transform, Transforms};

use crate::rig::*;

const MOUNT: &str = "    mount: {xyz: [0.0, 0.0, 0.3], rpy: [0, 0, 0]}\n";

/// Under way, with a lidar that only one early message places.
fn recording(folder: &Path, settings: &str) -> Rig {
    let config = config(&[(MOUNT, "")], &format!("black_box: {{{settings}}}"));
    let mut rig = Rig::beside(config, |config, now| black_box::node(config, folder.into(), now));
    let header = Header { frame: "base_link", ..Header::default() };
    let pose = Pose::from_xyz_rpy([0.0, 0.0, 0.3], [0.0; 3]);
    let mount = Transforms(vec![Transform { header, child_frame: "laser", pose }]);
    rig.runner.deliver("/tf_static", &mount.to_bytes()).unwrap();
    rig.command(1.0, 0.0);
    rig.run(30.0);
    rig
}

fn stop_once(rig: &mut Rig) {
    rig.silence("/scan");
    rig.run(1.0);
    // Noise, which does not compress.
    let mut random = fastrand::Rng::with_seed(2);
    rig.feed("/scan", 0.1, move |stamp| {
        let ranges: Vec<_> = (0..BEAMS).map(|_| 14.0 + random.f32()).collect();
        Some(scan(stamp, &ranges).to_bytes())
    });
    rig.run(24.0);
}

fn clips(folder: &Path) -> Vec<PathBuf> {
    let mut clips: Vec<_> = fs::read_dir(folder).unwrap().map(|e| e.unwrap().path()).collect();
    clips.sort();
    clips
}

fn name(clip: &Path) -> &str {
    clip.file_name().unwrap().to_str().unwrap()
}

// Verifies: R34
#[test]
fn the_seconds_around_a_stop_replay_with_that_stop() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = recording(folder.path(), "");
    stop_once(&mut rig);
    let live = rig.stops().pop().unwrap();
    drop(rig);

    let [clip] = &clips(folder.path())[..] else { panic!("not one clip") };
    assert_eq!(name(clip), "000001_2023-11-14T22-13-50Z_front.timeout");
    let outcome = safety_evaluate::replay(&Bag::open(clip).unwrap(), clip, None);
    assert!(outcome.complete && (outcome.summary.duration_s - 20.0).abs() < 0.3, "{outcome:?}");
    let [startup, stop] = &outcome.summary.stops[..] else { panic!("{outcome:?}") };
    assert_eq!((startup.kind, &stop.source, &stop.check), ("startup", &live.source, &live.check));
    assert!((stop.start_s - 15.0).abs() < 0.1, "{stop:?}");
}

#[test]
fn the_oldest_clips_make_room_and_other_files_are_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().join("000000_2020-01-01T00-00-00Z_front.timeout");
    fs::create_dir(&kept).unwrap();
    fs::write(kept.join("notes.txt"), "mine").unwrap();
    let mut rig = recording(folder.path(), "quota_mb: 1.5");
    (0..8).for_each(|_| stop_once(&mut rig));
    drop(rig);

    let clips = clips(folder.path());
    let files = clips.iter().flat_map(|clip| fs::read_dir(clip).unwrap());
    let size: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!((750_000..=1_500_000).contains(&size), "{size}");
    assert_eq!(clips[0], kept);
    assert!(name(&clips[1]) > "000002", "{clips:?}");
}

#[test]
fn it_records_all_of_a_run_if_asked_and_nothing_of_a_run_without_a_stop() {
    for (record, seconds) in [("all", &[30][..]), ("stops", &[])] {
        let folder = tempfile::tempdir().unwrap();
        drop(recording(folder.path(), &format!("record: {record}")));
        let spans =
            clips(folder.path()).into_iter().map(|c| Bag::open(&c).unwrap().span().unwrap());
        assert_eq!(spans.map(|(a, b)| (b - a).round() as u32).collect::<Vec<_>>(), seconds);
    }
}

#[test]
fn a_dead_decision_is_a_stop_too() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = recording(folder.path(), "");
    rig.runner.freeze("decision", true);
    rig.run(2.0);
    drop(rig);
    assert!(name(&clips(folder.path())[0]).ends_with("decision.silent"));
}

#[test]
fn a_pause_of_its_own_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = recording(folder.path(), "");
    for frozen in [true, false] {
        rig.runner.freeze(black_box::NAME, frozen);
        rig.run(2.0);
    }
    drop(rig);
    assert_eq!(clips(folder.path()).len(), 0);
}

#[test]
fn a_topic_of_the_users_own_type_is_recorded_too() {
    let folder = tempfile::tempdir().unwrap();
    let more = "black_box: {record: all}
e2e: {protect: {arm: {from: /arm, to: /arm_e2e, type: farm_msgs/msg/Arm, data_id: 7}}}";
    let record = |config: &_, now| black_box::node(config, folder.path().into(), now);
    let mut rig = Rig::beside(config(&[], more), record);
    rig.runner.deliver("/arm", &[0, 1, 0, 0, 9]).unwrap();
    drop(rig);
    let bag = Bag::open(&clips(folder.path())[0]).unwrap();
    let arm = bag.topics().iter().find(|topic| topic.name == "/arm").unwrap();
    assert_eq!((&*arm.type_name, arm.messages), ("farm_msgs/msg/Arm", 1));
}

// Verifies: R34
#[test]
fn a_clip_replays_without_the_users_rule_files_pictures_and_programs() {
    let [home, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let rules = "input Camera c; rule mine { yield ok; } test \"grey.png\": mine == ok;";
    let program = "let node watch (x) = assume \"it is small\" x < 1.; x";
    fs::write(home.path().join("own.visal"), rules).unwrap();
    fs::write(home.path().join("own.zls"), program).unwrap();
    image::GrayImage::new(64, 48).save(home.path().join("grey.png")).unwrap();
    let more = "cameras: {eye: {left: /eye, rate: 10, rules: own.visal}}
streams: {own: {program: own.zls, rate: 10, get: {x: {topic: /cmd_vel_in, field: linear.x}}}}
decision: {reactions: {eye: {bad: ignore}, eye.mine: {warn: stop}}}";
    let config = Config::parse(&text(&[], more), &home.path().join("robot.yaml")).unwrap();
    drop(home);
    let record = |config: &_, now| black_box::node(config, folder.path().into(), now);
    let mut rig = Rig::beside(config, record);
    for speed in [0.5, 1.5] {
        rig.command(speed, 0.0);
        rig.run(6.0);
    }
    drop(rig);

    let clip = &clips(folder.path())[0];
    for settings in [vec![], vec!["envelope.margin=0.3".parse().unwrap()]] {
        let replay = Replay { setup: Setup::new(None, settings).unwrap(), ..Replay::default() };
        let outcome = replay.evaluate(clip, None, &|_| {}).unwrap().outcome;
        assert_eq!(outcome.configuration, Some(Origin::Recorded), "{outcome:?}");
        let stop = outcome.summary.stops.last().unwrap();
        assert_eq!((&*stop.source, &*stop.check), ("own", "assumptions"), "{outcome:?}");
    }
}

#[test]
fn a_clock_that_steps_back_begins_a_new_clip() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = recording(folder.path(), "record: all");
    rig.clock_step = Some(-20.0);
    rig.run(10.0);
    drop(rig);
    let spans = clips(folder.path()).into_iter().map(|c| Bag::open(&c).unwrap().span().unwrap());
    assert_eq!(spans.map(|(a, b)| (b - a).round() as u32).collect::<Vec<_>>(), [30, 10]);
}
