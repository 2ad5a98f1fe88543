//! Writes ROS 1 bags as their recorder does, and tests what is particular to them.

use std::fs;
use std::io::Write;

use safety_bag::Bag;
use safety_base::Stamp;
use safety_wire::{Header, Message, Range, Ros1Layout, Text, Transforms, Writer};
use tempfile::tempdir;

use crate::files::*;

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

fn fields(fields: &[(&str, &[u8])]) -> Vec<u8> {
    let field = |(name, value): &(&str, &[u8])| sized(&[name.as_bytes(), b"=", value].concat());
    fields.iter().flat_map(field).collect()
}

pub fn record(header: &[(&str, &[u8])], data: &[u8]) -> Vec<u8> {
    [sized(&fields(header)), sized(data)].concat()
}

fn id(topic: usize) -> [u8; 4] {
    (topic as u32).to_le_bytes()
}

fn time(nanos: i64) -> Vec<u8> {
    [nanos / 1_000_000_000, nanos % 1_000_000_000].map(|part| id(part as usize)).concat()
}

fn connection(topic: usize, type_name: &str, definition: &str) -> Vec<u8> {
    let header = [("op", &[7][..]), ("conn", &id(topic)), ("topic", TOPICS[topic].as_bytes())];
    let data = [("type", type_name.as_bytes()), ("message_definition", definition.as_bytes())];
    record(&header, &fields(&data))
}

fn message(topic: usize, nanos: i64, bytes: &[u8]) -> Vec<u8> {
    record(&[("op", &[2]), ("conn", &id(topic)), ("time", &time(nanos))], bytes)
}

pub fn start(chunks: usize, is_closed: bool) -> Vec<u8> {
    let place = u64::from(is_closed).to_le_bytes();
    let header = [("op", &[3][..]), ("index_pos", &place), ("chunk_count", &id(chunks))];
    [b"#ROSBAG V2.0\n", &*record(&header, b"    ")].concat()
}

pub fn chunk(compression: &str, size: usize, packed: &[u8]) -> Vec<u8> {
    record(&[("op", &[5]), ("compression", compression.as_bytes()), ("size", &id(size))], packed)
}

pub fn pack(compression: &str, plain: &[u8]) -> Vec<u8> {
    match compression {
        "lz4" => {
            let mut encoder = lz4::EncoderBuilder::new().build(Vec::new()).unwrap();
            encoder.write_all(plain).unwrap();
            encoder.finish().0
        }
        "bz2" => {
            let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
            encoder.write_all(plain).and_then(|()| encoder.finish()).unwrap()
        }
        _ => plain.into(),
    }
}

/// A bag that is not closed ends in a chunk whose sizes are still zero.
pub fn file(compression: &str, rows: &[Row], is_closed: bool) -> Vec<u8> {
    let connections = [0, 1].map(|topic| connection(topic, "std_msgs/String", "string data"));
    let count = rows.chunks(8).count();
    let mut file = start(count, is_closed);
    for (number, rows) in (1..).zip(rows.chunks(8)) {
        let mut plain = if number == 1 { connections.concat() } else { Vec::new() };
        for (topic, nanos, bytes) in rows {
            let Text(text) = Text::decode(bytes).unwrap();
            plain.extend(message(*topic, *nanos, &sized(text.as_bytes())));
        }
        if number == count && !is_closed {
            return [file, chunk(compression, 0, &[]), pack(compression, &plain)].concat();
        }
        file.extend(chunk(compression, plain.len(), &pack(compression, &plain)));
        for topic in 0..2 {
            let rows = rows.iter().filter(|row| row.0 == topic);
            let entries: Vec<_> = rows.flat_map(|row| [time(row.1), vec![0; 4]].concat()).collect();
            file.extend(record(&[("op", &[4]), ("conn", &id(topic))], &entries));
        }
    }
    [file, connections.concat(), record(&[("op", &[6])], &[]).repeat(count)].concat()
}

#[test]
fn a_bag_that_was_never_closed_gives_all_that_reached_the_disk() {
    let (folder, rows) = (tempdir().unwrap(), rows(20, 100));
    for compression in ["none", "lz4", "bz2"] {
        let path = folder.path().join("a.bag.active");
        fs::write(&path, file(compression, &rows, false)).unwrap();
        let (read, damage) = open_and_read(&path);
        assert!(read == sorted(&rows) && damage[0].contains("cut short"), "{compression}");
    }
}

#[test]
fn old_type_names_and_missing_definitions_still_give_ros_2_messages() {
    let header = [&id(7)[..], &time(5_000_000_002), &sized(b"/odom")].concat();
    let pose = [1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0f64].map(f64::to_le_bytes).concat();
    let transforms = [&id(1)[..], &header, &sized(b"base"), &pose].concat();
    let parts = [
        start(0, true),
        connection(0, "tf/tfMessage", "\n"),
        connection(1, "own/Thing", "Unknown part"),
        message(0, 1, &transforms),
        message(0, 2, &transforms[..30]),
        message(1, 3, b"abc"),
    ];
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("a.bag"), parts.concat()).unwrap();
    let bag = Bag::open(folder.path()).unwrap();
    let types: Vec<_> = bag.topics().iter().map(|t| (&*t.type_name, &*t.encoding)).collect();
    assert_eq!(types, [(Transforms::TYPE, "cdr"), ("own/msg/Thing", "ros1")]);
    let (rows, _) = read(&bag);
    let transform = Transforms::decode(&rows[0].2).unwrap().0[0];
    assert_eq!(transform.header, Header { stamp: Stamp(5_000_000_002), frame: "odom" });
    assert_eq!((transform.child_frame, transform.pose.position.z), ("base", 3.0));
    assert_eq!((&*rows[1].2, &*rows[2].2), (&b""[..], &b"abc"[..]));
}

#[test]
fn a_range_without_a_definition_has_no_variance() {
    let values = [0.5, 0.02, 4.0, 1.25f32].map(f32::to_le_bytes).concat();
    let range = [&id(7)[..], &time(5), &sized(b"sonar"), &[0], &values].concat();
    let parts = [start(0, true), connection(0, "sensor_msgs/Range", ""), message(0, 1, &range)];
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("a.bag"), parts.concat()).unwrap();
    assert_eq!(Range::decode(&open_and_read(folder.path()).0[0].2).unwrap().range, 1.25);
}

#[test]
fn ros_1_messages_in_mcap_are_read_too() {
    let folder = tempdir().unwrap();
    let file = fs::File::create(folder.path().join("a.mcap")).unwrap();
    let mut writer = mcap::Writer::new(file).unwrap();
    let schema = writer.add_schema("std_msgs/String", "ros1msg", b"string data").unwrap();
    let channel_id = writer.add_channel(schema, "/a", "ros1", &[].into()).unwrap();
    let header =
        mcap::records::MessageHeader { channel_id, sequence: 0, log_time: 1, publish_time: 1 };
    writer.write_to_known_channel(&header, &sized(b"hello")).unwrap();
    writer.finish().unwrap();
    assert_eq!(open_and_read(folder.path()).0, [(0, 1, Text("hello").to_bytes())]);
}

#[test]
fn constants_comments_and_padding_are_handled() {
    let definition = "uint8 A=1 # x\r\nstring B=a#b\r\nuint8 flag # a=b\r\nfloat64[] none\r\n\
                      Part[2] parts\r\n=====\r\nMSG: own/Part\r\nuint8 a\r\nfloat64  b\r\n";
    let part = [&[4][..], &0.5f64.to_le_bytes()].concat();
    let message = [&[9][..], &id(0), &part, &part].concat();
    let mut expected = Vec::new();
    Writer::new(&mut expected).u8(9).count(0).u8(4).f64(0.5).u8(4).f64(0.5);
    let layout = Ros1Layout::parse("own/Thing", definition).unwrap();
    assert_eq!(layout.to_cdr(&message, &mut Vec::new()), expected);
}

#[test]
fn a_definition_that_would_go_on_for_ever_gives_no_message() {
    for definition in ["Thing next", "None[4000000000] all\nMSG: own/None\nuint8[0] nothing"] {
        let layout = Ros1Layout::parse("own/Thing", definition).unwrap();
        assert_eq!(layout.to_cdr(&[0; 100], &mut Vec::new()), b"");
    }
}
