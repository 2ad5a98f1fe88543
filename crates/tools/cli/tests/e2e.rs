//! `safety e2e`, `safety stl`, and what the documentation shows.

mod common;
mod documentation;
mod temporal;

use common::{ROOT, json, safety, shared};

/// What it prints, with the words of `options` and then the message.
#[track_caller]
fn e2e(options: &str, message: &str, status: i32) -> String {
    let words: Vec<_> = ["e2e"].into_iter().chain(options.split(' ')).chain([message]).collect();
    let output = safety(ROOT, &words, status);
    String::from_utf8(if status == 2 { output.stderr } else { output.stdout }).unwrap()
}

#[test]
fn every_reference_vector_matches_in_both_directions() {
    let Some(shared) = shared() else { return };
    let text = std::fs::read_to_string(shared.join("e2e/vectors.json")).unwrap();
    let all: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert!(all["vectors"][0].is_object());
    for vector in all["vectors"].as_array().unwrap() {
        let text = |key: &str| vector[key].as_str();
        let id = text("data_id_list").map_or(vector["data_id"].to_string(), String::from);
        let (mode, counter) = (text("data_id_mode").unwrap_or("both"), &vector["counter"]);
        let (profile, offset) = (&vector["profile"], &vector["offset_bytes"]);
        let link = format!("--profile {profile} --data-id {id} --id-mode {mode} --offset {offset}");
        let (input, output) = (text("input").unwrap(), text("output").unwrap());
        assert_eq!(e2e(&format!("protect {link} --counter {counter}"), input, 0).trim(), output);
        assert_eq!(e2e(&format!("check {link}"), output, 0), format!("ok: counter {counter}\n"));
    }
}

#[test]
fn hex_is_read_as_people_write_it_and_a_bad_message_exits_with_1() {
    for message in ["1cca000000000000", "0x1CCA000000000000", "1C CA 00 00:00, 0x00,0x00 00\r\n"] {
        assert_eq!(e2e("protect --profile 5 --data-id 4660", message, 0), "1cca000000000000\n");
        assert_eq!(
            e2e("check --profile 5 --data-id 0x1234 --counter 0", message, 0),
            "ok: counter 0\n"
        );
    }
    for (options, message, words) in [
        ("--data-id 0x1234", "1cca000000000001", "CRC"),
        ("--data-id 0x1235", "1cca000000000000", "data ID"),
        ("--data-id 0x1234 --counter 1", "1cca000000000000", "counter is 0, not 1"),
        ("--data-id 0x1234", "1cca", "shorter than 3 bytes"),
    ] {
        assert!(e2e(&format!("check --profile 5 {options}"), message, 1).contains(words));
    }
    let list = "0102030405060708090a0b0c0d0e0f10";
    let document = json(ROOT, &["e2e", "protect", "--profile", "22", "--data-id", list, "0000"], 0);
    assert_eq!(document["counter"], 1);
}

#[test]
fn bad_input_is_named() {
    for (options, message, words) in [
        ("check --profile 3 --data-id 1", "0000", "the profiles are"),
        ("check --profile 5 --data-id 0a0b", "000000", "in decimal or after 0x"),
        ("check --profile 5 --data-id 0x10000", "000000", "at most 0xffff"),
        ("check --profile 2 --data-id 1", "0000", "16 bytes in hex"),
        ("check --profile 11 --data-id 1 --id-mode alt", "0000", "the ID modes are"),
        ("check --profile 5 --data-id 1", "00000", "pairs of hex digits"),
        ("protect --profile 1 --data-id 1 --counter 15", "0000", "beyond the profile's last"),
        ("protect --profile 4 --data-id 1 --offset 1", "00", "shorter than 13 bytes"),
    ] {
        assert!(e2e(options, message, 2).contains(words), "{options}");
    }
}
