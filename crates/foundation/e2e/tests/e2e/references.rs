//! Other implementations' output.

use std::path::Path;

use fastrand::Rng;
use safety_e2e::{DataId, IdMode, Layout, Link, Profile, Sender};
use serde_json::Value;

use crate::cases::Case;
use crate::peer::peer;

#[test]
fn agrees_with_the_reference_vectors_in_both_directions() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/e2e/vectors.json");
    let Ok(text) = std::fs::read_to_string(path) else {
        return println!("skipped: ../shared/e2e is absent");
    };
    let all: Value = serde_json::from_str(&text).unwrap();
    let vectors = all["vectors"].as_array().unwrap();
    for vector in vectors {
        let number = |key: &str| vector[key].as_u64().unwrap() as u32;
        let bytes = |key: &str| hex::decode(vector[key].as_str().unwrap()).unwrap();
        let profile = Profile::try_from(number("profile")).unwrap();
        let data_id = match profile.has_id_list() {
            true => DataId::List(bytes("data_id_list").try_into().unwrap()),
            false => DataId::Number(number("data_id")),
        };
        let id_mode = vector["data_id_mode"].as_str().unwrap_or("both").parse().unwrap();
        let offset = number("offset_bytes") as usize;
        let link = Link::new(Layout { id_mode, offset, ..Layout::new(profile, data_id) }).unwrap();
        let mut message = bytes("input");
        link.protect(&mut message, number("counter")).unwrap();
        assert_eq!(message, bytes("output"), "{vector}");
        assert_eq!(link.verify(&message), Ok(number("counter")), "{vector}");
    }
    assert!(Profile::ALL.iter().all(|&p| vectors.iter().any(|v| v["profile"] == p as u32)));
    println!("{} vectors agree", vectors.len());
}

/// Eight zero bytes, as other implementations protect them in their tests.
#[test]
fn agrees_with_the_published_examples_of_the_profiles_that_the_other_crate_lacks() {
    let (id, list) = (DataId::Number(0x123), DataId::List(std::array::from_fn(|i| i as u8 + 1)));
    for (profile, data_id, mode, counter, header) in [
        (1, id, "both", 0, [0xcc, 0x00]),
        (1, id, "BOTH", 1, [0x91, 0x01]),
        (1, id, "alt", 0, [0xce, 0x00]),
        (1, id, "alt", 1, [0x02, 0x01]),
        (1, id, "low", 1, [0x93, 0x01]),
        (1, id, "Nibble", 1, [0x77, 0x11]),
        // Profile 22's, whose header is the same.
        (2, list, "both", 1, [0x1b, 0x01]),
        (2, list, "both", 15, [0xcd, 0x0f]),
    ] {
        let layout = Layout::new(Profile::try_from(profile).unwrap(), data_id);
        let link = Link::new(Layout { id_mode: mode.parse().unwrap(), ..layout }).unwrap();
        let mut message = [0; 8];
        link.protect(&mut message, counter).unwrap();
        assert_eq!(message[..2], header, "{profile}, {mode}, {counter}");
    }
}

/// Both send the same run of messages, past the wrap of the short counters.
fn assert_same_run(layout: Layout, message: &[u8]) {
    let link = Link::new(layout).unwrap();
    let mut ours = Sender::new(link, layout.profile.first_counter());
    let [mut theirs, mut checker] = [(); 2].map(|()| peer(&layout, message.len()).unwrap());
    for _ in 0..if message.len() < 64 { 260 } else { 3 } {
        let (mut left, mut right) = (message.to_vec(), message.to_vec());
        ours.protect(&mut left).unwrap();
        theirs.protect(&mut right);
        assert_eq!(left, right, "{layout:?}");
        assert!(checker.check(&left) && link.verify(&right).is_ok(), "{layout:?}");
    }
}

#[test]
fn agrees_with_another_crate_on_short_and_long_messages() {
    use Profile::*;
    let mut rng = Rng::with_seed(1);
    for profile in [P4, P5, P6, P7, P8, P11, P22] {
        for longest in [30, 600, 4096].repeat(20) {
            let longest = if profile == P11 { 30 } else { longest };
            let Case { layout, message, .. } = Case::new(profile, longest, &mut rng);
            assert_same_run(layout, &message);
        }
    }
}

#[test]
fn agrees_with_it_on_nibbles_that_are_moved() {
    for (offset, counter, nibble) in [(7, 48, 52), (0, 12, 8), (3, 0, 60), (1, 20, 4)] {
        let layout = Layout {
            id_mode: IdMode::Nibble,
            offset,
            counter_bit: Some(counter),
            nibble_bit: Some(nibble),
            ..Layout::new(Profile::P11, DataId::Number(0xA5C))
        };
        assert_same_run(layout, &[0x3C; 8]);
    }
}
