//! Messages as drivers really send them, and damaged ones.

use glam::{DVec3, Vec3};
use safety_base::{Mono, Stamp, Twist};
use safety_wire::*;

const HEADER: Header<'_> = Header { stamp: Stamp(1_700_000_000_123_456_789), frame: "laser" };

fn scan(ranges: &[f32]) -> Scan<'_> {
    Scan {
        header: HEADER,
        angle_min: -1.0,
        angle_increment: 0.01,
        time_increment: 0.0,
        scan_time: 0.1,
        range_min: 0.1,
        range_max: 10.0,
        ranges: ranges.into(),
    }
}

/// A cloud with the given `(name, offset, datatype)` fields and `[height, width, point_step, row_step]`.
fn cloud(fields: &[(&str, u32, u8)], shape: [u32; 4], big_endian: bool, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let writer = &mut Writer::new(&mut bytes);
    HEADER.write(writer);
    writer.u32(shape[0]).u32(shape[1]).count(fields.len());
    for &(name, offset, datatype) in fields {
        writer.str(name).u32(offset).u8(datatype).u32(1);
    }
    writer.bool(big_endian).u32(shape[2]).u32(shape[3]).bytes(data).bool(true);
    bytes
}

fn returns(bytes: &[u8]) -> Result<Vec<Vec3>, Malformed> {
    let mut points = Vec::new();
    Cloud::decode(bytes)?.for_each_return(|point| points.push(point));
    Ok(points)
}

#[test]
fn beams_are_read_as_rep_117_says() {
    let ranges = [0.1, 10.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 0.0, 0.02, 65.5];
    let bytes = scan(&ranges).to_bytes();
    let decoded = Scan::decode(&bytes).unwrap();
    use Beam::*;
    let expected =
        [Return(0.1), Return(10.0), NoReturn, TooNear, Invalid, Invalid, Invalid, Invalid];
    assert_eq!(decoded.beams().collect::<Vec<_>>(), expected);
    assert_eq!(decoded.header, HEADER);
}

#[test]
fn a_scan_in_degrees_or_without_a_range_is_malformed() {
    let ranges = [1.0; 360];
    for (wrong, word) in [
        (Scan { angle_increment: 1.0, ..scan(&ranges) }, "radians"),
        (Scan { angle_increment: 0.0, ..scan(&ranges) }, "radians"),
        (Scan { angle_min: f32::NAN, ..scan(&ranges) }, "radians"),
        (Scan { range_max: 0.0, ..scan(&ranges) }, "range_max"),
    ] {
        assert!(Scan::decode(&wrong.to_bytes()).unwrap_err().to_string().contains(word));
    }
}

#[test]
fn every_cloud_layout_gives_the_same_points() {
    let points = [[1.0, 2.0, 3.0], [0.0; 3], [f64::NAN; 3], [-4.0, 5.5, 0.25]];
    let expected = [Vec3::new(1.0, 2.0, 3.0), Vec3::new(-4.0, 5.5, 0.25)];
    for (step, offsets, double) in [
        (12, [0, 4, 8], false),
        (22, [1, 5, 9], false),
        (26, [16, 0, 8], true),
        (48, [0, 8, 32], false),
    ] {
        for (big_endian, height, padding) in [(false, 1, 0), (true, 2, 0), (false, 2, 5)] {
            let row_step = 4 / height * step + padding;
            let mut data = vec![0xAA; height * row_step];
            for (index, point) in points.iter().enumerate() {
                let start = index / (4 / height) * row_step + index % (4 / height) * step;
                for (value, offset) in point.iter().zip(offsets) {
                    let mut bytes = if double {
                        value.to_le_bytes().to_vec()
                    } else {
                        (*value as f32).to_le_bytes().to_vec()
                    };
                    if big_endian {
                        bytes.reverse();
                    }
                    data[start + offset..][..bytes.len()].copy_from_slice(&bytes);
                }
            }
            let datatype = if double { 8 } else { 7 };
            let fields =
                [0, 1, 2].map(|axis| (["x", "y", "z"][axis], offsets[axis] as u32, datatype));
            let shape = [height, 4 / height, step, row_step].map(|n| n as u32);
            assert_eq!(
                returns(&cloud(&fields, shape, big_endian, &data)).unwrap(),
                expected,
                "{shape:?}"
            );
        }
    }
}

#[test]
fn a_cloud_that_its_data_does_not_bear_out_is_malformed() {
    let xyz = [("x", 0, 7), ("y", 4, 7), ("z", 8, 7)];
    for (fields, shape, word) in [
        (&xyz[..2], [1, 1, 16, 16], "field z"),
        (&xyz[..], [1, 1 << 31, 16, 16], "do not fit"),
        (&xyz[..], [u32::MAX; 4], "do not fit"),
        (&xyz[..], [1 << 31, 1, 16, 0], "do not fit"),
        (&xyz[..], [1, 1, 8, 8], "point_step"),
    ] {
        let error = returns(&cloud(fields, shape, false, &[0; 16])).unwrap_err().to_string();
        assert!(error.contains(word), "{error}");
    }
}

#[test]
fn a_big_endian_message_reads_the_same() {
    let mut bytes = vec![0, 0, 0, 0];
    bytes.extend([1.5f64, 0.0, 0.0, 0.0, 0.0, -0.5].iter().flat_map(|value| value.to_be_bytes()));
    assert_eq!(Command::decode(&bytes, false).unwrap().twist, Twist::new(1.5, 0.0, -0.5));
}

#[test]
fn one_form_of_command_is_not_read_as_the_other() {
    let twist = Twist::new(1.0, 0.0, 0.0);
    for stamped in [false, true] {
        let bytes =
            Command { header: stamped.then_some(HEADER), twist }.encode(&mut Vec::new()).to_vec();
        assert_eq!(Command::decode(&bytes, stamped).unwrap().twist, twist);
        assert!(Command::decode(&bytes, !stamped).is_err());
    }
}

#[test]
fn transforms_chain_and_only_static_ones_last() {
    let link = |parent, child_frame, xyz, yaw| {
        let pose = Pose::from_xyz_rpy(xyz, [0.0, 0.0, yaw]);
        Transforms(vec![Transform {
            header: Header { frame: parent, ..HEADER },
            child_frame,
            pose,
        }])
        .to_bytes()
    };
    let (mut tree, now) = (TransformTree::default(), Mono(0));
    tree.insert(&link("/ground", "base", [0.0, 0.0, 0.2], 0.0), true, now).unwrap();
    assert_eq!(tree.lookup("base", "laser", now), None);
    tree.insert(&link("ground", "mast", [1.0, 0.0, 0.5], std::f64::consts::FRAC_PI_2), true, now)
        .unwrap();
    tree.insert(&link("mast", "laser", [0.1, 0.0, 0.0], 0.0), false, now).unwrap();
    let point = tree.lookup("base", "laser", now).unwrap().transform_point3(DVec3::X);
    assert!(point.abs_diff_eq(DVec3::new(1.0, 1.1, 0.3), 1e-12), "{point}");
    assert_eq!(tree.lookup("base", "laser", now + 60.0), None);
    assert!(tree.lookup("base", "mast", now + 60.0).is_some());
    tree.insert(&link("b", "a", [0.0; 3], 0.0), true, now).unwrap();
    tree.insert(&link("a", "b", [0.0; 3], 0.0), true, now).unwrap();
    assert_eq!(tree.lookup("base", "a", now), None);
}

#[test]
fn a_cut_message_is_an_error_and_a_damaged_one_never_panics() {
    let odometry =
        Odometry { header: HEADER, child_frame: "base", pose: Pose::default(), twist: Twist::ZERO };
    let image = Image {
        header: HEADER,
        height: 2,
        width: 2,
        encoding: "mono8",
        big_endian: false,
        step: 2,
        data: &[1; 4],
    };
    let transform = Transform { header: HEADER, child_frame: "a", pose: Pose::default() };
    type Read = fn(&[u8]) -> bool;
    let kinds: [(Vec<u8>, Read); 6] = [
        (scan(&[1.0; 9]).to_bytes(), |b| Scan::decode(b).map(|scan| scan.beams().count()).is_ok()),
        (Cloud::new(HEADER, &[[1.0; 3]; 4]).to_bytes(), |b| returns(b).is_ok()),
        (odometry.to_bytes(), |b| Odometry::decode(b).is_ok()),
        (image.to_bytes(), |b| Image::decode(b).is_ok()),
        (Transforms(vec![transform]).to_bytes(), |b| {
            TransformTree::default().insert(b, true, Mono(0)).is_ok()
        }),
        (SuiteState::default().to_bytes(), |b| SuiteState::decode(b).is_ok()),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (intact, read) in kinds {
        assert!(read(&intact));
        assert!((0..intact.len() / 2).all(|length| !read(&intact[..length])));
        for _ in 0..5000 {
            let mut damaged = intact.clone();
            for _ in 0..random.usize(1..4) {
                damaged[random.usize(..intact.len())] =
                    [0, 0xFF, 0x7F, random.u8(..)][random.usize(..4)];
            }
            read(&damaged);
        }
    }
}

#[test]
fn a_transform_that_tf2_ignores_does_not_replace_a_mount() {
    let link = |frame, child_frame, x| Transform {
        header: Header { frame, ..HEADER },
        child_frame,
        pose: Pose::from_xyz_rpy([x, 0.0, 0.0], [0.0; 3]),
    };
    let links = [link("base", "laser", 0.5), link("/laser", "laser", 0.0), link("", "laser", 0.0)];
    let mut tree = TransformTree::default();
    tree.insert(&Transforms(links.into()).to_bytes(), true, Mono(0)).unwrap();
    assert_eq!(tree.lookup("base", "laser", Mono(0)).unwrap().translation.x, 0.5);
}

#[test]
fn a_calibration_follows_the_region_of_interest_and_the_binning() {
    let whole = CameraInfo {
        height: 480,
        width: 640,
        k: [400.0, 0.0, 320.0, 0.0, 400.0, 240.0, 0.0, 0.0, 1.0],
        p: [400.0, 0.0, 320.0, -48.0, 0.0, 400.0, 240.0, 0.0, 0.0, 0.0, 1.0, 0.0],
        ..CameraInfo::default()
    };
    let mut bytes = whole.to_bytes();
    assert_eq!(CameraInfo::decode(&bytes), Ok(whole));
    // binning_x, binning_y, x_offset, y_offset, height and width come before the last byte.
    let end = bytes.len() - 1;
    bytes[end - 24..end].copy_from_slice(&[2, 4, 100, 40, 200, 300].map(u32::to_le_bytes).concat());
    let part = CameraInfo {
        height: 50,
        width: 150,
        k: [200.0, 0.0, 110.0, 0.0, 100.0, 50.0, 0.0, 0.0, 1.0],
        p: [200.0, 0.0, 110.0, -24.0, 0.0, 100.0, 50.0, 0.0, 0.0, 0.0, 1.0, 0.0],
        ..whole
    };
    assert_eq!(CameraInfo::decode(&bytes), Ok(part));
}

#[test]
fn a_ros_1_header_by_itself_loses_its_sequence_number() {
    let layout = Ros1Layout::parse("std_msgs/Header", "uint32 seq\ntime stamp\nstring frame_id");
    let numbers = [7, 1_700_000_000, 123_456_789, 5].map(u32::to_le_bytes).concat();
    let message = [&numbers[..], b"laser"].concat();
    assert_eq!(layout.unwrap().to_cdr(&message, &mut Vec::new()), HEADER.to_bytes());
}
