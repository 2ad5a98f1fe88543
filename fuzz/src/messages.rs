//! Single messages.

use safety_base::Mono;
use safety_vision::Picture;
use safety_wire::*;

/// Reads the input as every type, and uses what it gives.
pub fn decode(input: &[u8]) {
    for stamped in [false, true] {
        _ = (Command::decode(input, stamped), Outline::decode(input, stamped));
    }
    _ = (Bool::decode(input), Text::decode(input), Odometry::decode(input));
    _ = (CompressedImage::decode(input), CameraInfo::decode(input));
    _ = (Protected::decode(input), SuiteState::decode(input), Report::default().read(input));
    for kind in [LidarKind::Scan, LidarKind::Cloud, LidarKind::Range] {
        match kind.decode(input, &mut Vec::new()) {
            Ok(Sweep::Scan(scan)) => _ = (scan.beams().count(), scan.sweep_time()),
            Ok(Sweep::Cloud(cloud)) => {
                cloud.unpack(&mut Columns::default());
                let mut returns = 0;
                cloud.for_each_return(|_| returns += 1);
                assert_eq!((0..cloud.size()).filter_map(|index| cloud.get(index)).count(), returns);
            }
            Err(_) => {}
        }
    }
    if let Ok(Image { width, height, step, encoding, big_endian, data, .. }) = Image::decode(input)
    {
        _ = Picture::new(width, height, step, encoding, big_endian, data);
    }
    let mut tree = TransformTree::default();
    _ = tree.insert(input, true, Mono(0));
    _ = tree.lookup("base_link", "laser", Mono(0));
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = crate::traffic::samples(0).to_vec();
    seeds.push(SuiteState::default().to_bytes());
    seeds
}

/// The input is a definition, a NUL and a message.
pub fn rewrite(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == 0);
    let (definition, message) = (parts.next().unwrap(), parts.next().unwrap_or_default());
    if let Some(layout) = Ros1Layout::parse("own/Thing", &String::from_utf8_lossy(definition)) {
        assert!(layout.to_cdr(message, &mut Vec::new()).len() <= 2 * message.len() + 1028);
    }
}

pub fn ros1_seeds() -> Vec<Vec<u8>> {
    let definition = "uint8 A=1 # a\nHeader header\nPart[] parts\nfloat64[3] b\nstring[2] c\n\
                      ==\nMSG: own/Part\ntime t\nint16[] d\nother/None e\n==\nMSG: other/None\n";
    vec![[definition.as_bytes(), &[0; 17], &[2], &[0; 80]].concat()]
}
