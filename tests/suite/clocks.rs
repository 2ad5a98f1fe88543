//! A sensor's clock that sticks.

use safety_base::Level;
use safety_wire::{Image, Message, Mode};

use crate::rig::*;

#[test]
fn changing_pictures_under_a_stuck_stamp_are_a_stuck_clock() {
    let mut rig = Rig::new(config(&[], "cameras: {eye: {left: /image, rate: 10}}"));
    let (stamp, mut random) = (rig.runner.time(), fastrand::Rng::with_seed(1));
    rig.feed("/image", 0.1, move |_| {
        let block = |at: u32| (40 + (at % 160 / 7 + at / 160 / 5 * 3) * 37 % 150) as u8;
        let data: Vec<u8> = (0..160 * 120).map(|at| block(at) + random.u8(..3)).collect();
        let (header, encoding, data) = (header(stamp), "mono8", &data[..]);
        let (height, width, big_endian) = (120, 160, false);
        Some(Image { header, height, width, encoding, big_endian, step: width, data }.to_bytes())
    });
    rig.run(3.0);
    rig.assert_cause(Mode::Starting, "eye.valid", "its stamp is stuck");
    let mut frozen = rig.state().checks.iter().filter(|check| check.name == "frozen");
    assert!(frozen.all(|check| check.level != Level::Bad));
}
