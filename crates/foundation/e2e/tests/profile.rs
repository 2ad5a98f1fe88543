//! The header against other implementations' output, and each fault against the receiver.

use std::path::Path;

use safety_e2e::{Fault, HEADER, Link, Receiver, Sender};

const LINK: Link = Link { data_id: 0x1234_5678, offset: 3 };

fn message(link: Link, counter: u32) -> Vec<u8> {
    let mut bytes: Vec<u8> = (0..40).collect();
    Sender::new(link, counter).protect(&mut bytes);
    bytes
}

#[test]
fn agrees_with_the_reference_vectors() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/e2e/vectors.json");
    let Ok(text) = std::fs::read_to_string(path) else {
        return eprintln!("skipped: ../shared/e2e is not there");
    };
    let all: serde_json::Value = serde_json::from_str(&text).unwrap();
    let vectors: Vec<_> =
        all["vectors"].as_array().unwrap().iter().filter(|v| v["profile"] == 7).collect();
    assert!(!vectors.is_empty());
    for vector in vectors {
        let number = |key: &str| vector[key].as_u64().unwrap() as u32;
        let bytes = |key: &str| {
            let hex = vector[key].as_str().unwrap();
            let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
            (0..hex.len()).step_by(2).map(byte).collect::<Vec<u8>>()
        };
        let link = Link { data_id: number("data_id"), offset: number("offset_bytes") as usize };
        let mut protected = bytes("input");
        Sender::new(link, number("counter")).protect(&mut protected);
        assert_eq!(protected, bytes("output"));
        let checked = Receiver::new(link, u32::MAX).check(&protected);
        assert!(matches!(checked, Ok(_) | Err(Fault::Repeated)), "{checked:?}");
    }
}

#[test]
fn any_flipped_bit_and_any_cut_is_caught() {
    let intact = message(LINK, 0);
    assert_eq!(Receiver::new(LINK, 1).check(&intact), Ok(0));
    for bit in 0..intact.len() * 8 {
        let mut damaged = intact.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(Receiver::new(LINK, 1).check(&damaged).is_err(), "bit {bit}");
    }
    for length in 0..intact.len() {
        assert_eq!(Receiver::new(LINK, 1).check(&intact[..length]), Err(Fault::Length));
    }
}

#[test]
fn the_counter_shows_loss_repetition_and_reordering() {
    let mut receiver = Receiver::new(LINK, 3);
    let wrong = Err(Fault::WrongSequence);
    for (counter, expected) in [
        (0, Ok(0)),
        (0, Err(Fault::Repeated)),
        (3, Ok(2)),
        (7, wrong),
        (8, Ok(0)),
        (6, wrong),
        (u32::MAX, wrong),
        (0, Ok(0)),
    ] {
        assert_eq!(receiver.check(&message(LINK, counter)), expected, "counter {counter}");
    }
}

#[test]
fn another_links_message_is_refused_and_changes_nothing() {
    let mut receiver = Receiver::new(LINK, 1);
    assert_eq!(receiver.check(&message(Link { data_id: 1, ..LINK }, 5)), Err(Fault::DataId));
    assert_eq!(receiver.check(&message(LINK, 0)), Ok(0));
}

#[test]
fn a_message_too_short_for_the_header_is_left_alone() {
    let mut short = [7; HEADER];
    Sender::new(LINK, 0).protect(&mut short);
    assert_eq!(short, [7; HEADER]);
}
