//! Faults that are put into a recording.

use safety_evaluate::{Detection, Outcome, Replay};
use safety_wire::{CompressedImage, Image, Message};

use crate::recording::*;

fn inject(bag: Recording, faults: &[&str]) -> Outcome {
    let injections = faults.iter().map(|fault| fault.parse().unwrap()).collect();
    bag.replay_with(CONFIG, Replay { injections, ..Replay::default() })
}

fn only(outcome: &Outcome) -> &Detection {
    let [detection] = &outcome.injected[..] else { panic!("{outcome:#?}") };
    detection
}

#[test]
fn each_fault_is_found_by_its_own_check_and_stops_the_robot() {
    for (fault, check, delays) in [
        ("drop:front@8", "front.timeout", 0.2..0.4),
        ("delay:/scan@8..11,amount=2", "front.timeout", 0.2..0.4),
        ("Freeze:front@0:08", "front.frozen", 0.1..2.0),
        ("cover@8-11", "front.returns", 0.0..0.5),
        ("blind@8..", "front.blind", 0.0..0.5),
        ("obstacle@8", "front.envelope", 0.0..0.3),
        ("corrupt:odometry@8,amount=1", "odometry.valid", 0.0..0.4),
        ("odometry_jump@8", "odometry.jump", 0.0..0.1),
    ] {
        let outcome = inject(Recording::drive(), &[fault]);
        let (detection, stop) = (only(&outcome), &later_stops(&outcome)[0]);
        assert_eq!(detection.check.as_deref(), Some(check), "{fault}");
        let stopped = detection.stop_delay_s.unwrap();
        assert!(delays.contains(&detection.delay_s.unwrap()), "{detection:?}");
        assert!((stop.start_s - 8.0 - stopped).abs() < 1e-6, "{detection:?} {stop:?}");
    }
}

#[test]
fn a_fault_too_small_to_notice_is_not_detected() {
    for (fault, messages) in [
        ("drop:front@8..8.15", 2),
        ("delay:front@8..11,amount=0.02", 30),
        ("obstacle@8..11,amount=1,bearing=3.14", 30),
        ("obstacle@8,amount=50", 0),
    ] {
        let outcome = inject(Recording::drive(), &[fault]);
        assert_eq!(
            (only(&outcome).detected, only(&outcome).messages),
            (false, messages),
            "{fault}"
        );
        assert_eq!(later_stops(&outcome), []);
    }
}

#[test]
fn a_blind_sector_matters_only_ahead() {
    let ahead = inject(Recording::drive(), &["blind-sector@8..16"]);
    assert!(only(&ahead).detected && ahead.summary.slow_s > 1.0, "{ahead:#?}");
    let behind = inject(Recording::drive(), &["blind-sector@8..16,bearing=3.14,amount=0.2"]);
    assert_eq!(behind.summary.slow_s, 0.0);
}

#[test]
fn what_the_recording_already_holds_is_no_detection() {
    let visited =
        Recording::default().odometry().mount("laser", 0.0).scans("/scan", "laser", visitor);
    let outcome = inject(visited, &["delay:front@9..13,amount=0.01"]);
    assert_one_stop(&outcome, "obstacle", "front", 10.0..10.1);
    assert!(!only(&outcome).detected, "{outcome:#?}");
}

#[test]
fn a_fault_is_detected_during_another_stop_and_each_has_its_own_result() {
    let outcome = inject(Recording::drive(), &["drop:odometry@6..14", "drop:front@10..11"]);
    let checks: Vec<_> = outcome.injected.iter().map(|it| it.check.as_deref()).collect();
    assert_eq!(checks, [Some("odometry.timeout"), Some("front.timeout")]);
    assert_eq!(outcome.injected[1].messages, 10);
}

#[test]
fn compressed_pictures_have_the_same_faults_as_raw_ones() {
    let found = |topic: &str, fault: &str| {
        let mut bag = Recording::drive().images(topic, "eye", 0.0..0.0);
        for row in bag.0.iter_mut().filter(|row| row.topic.ends_with("compressed")) {
            let Image { header, data, .. } = Image::decode(&row.bytes).unwrap();
            let file = [b"P5 128 96 255\n", data].concat();
            row.bytes = CompressedImage { header, format: "pgm", data: &file }.to_bytes();
            row.type_name = CompressedImage::TYPE;
        }
        let config = format!("{CONFIG}cameras: {{eye: {{left: {topic}, rate: 10}}}}");
        let replay = Replay { injections: vec![fault.parse().unwrap()], ..Replay::default() };
        let outcome = bag.replay_with(&config, replay);
        (only(&outcome).check.clone().unwrap(), only(&outcome).messages)
    };
    for fault in ["exposure@8,amount=0", "cover:eye@8", "freeze:eye@8"] {
        assert_eq!(found("/eye/compressed", fault), found("/eye/image_mono", fault), "{fault}");
    }
}

#[test]
fn a_fault_that_cannot_be_put_in_is_an_error() {
    for (fault, says) in [
        ("drop:fornt", "are front (/scan), odometry (/odom)"),
        ("blur", "no sensor of the replay"),
        ("drop@25", "outside the replay"),
    ] {
        assert_says(&[inject(Recording::drive(), &[fault]).error.unwrap()], says);
    }
    for fault in ["dorp", "drop@5..4", "drop@x", "drop,amount=1", "delay,amount=nan", "delay@1,5"] {
        assert!(fault.parse::<safety_sim::fault::Injection>().is_err(), "{fault}");
    }
}
