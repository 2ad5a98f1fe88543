//! The limit that Nav2 is told of.

use safety_base::Header;
use safety_onboard::speed_limit;
use safety_wire::{Message, Reader};

use crate::rig::*;

fn told(rig: &Rig) -> f64 {
    let mut reader = Reader::new(&rig.published["/safety/speed_limit"]).unwrap();
    Header::read(&mut reader).unwrap();
    assert!(!reader.bool().unwrap(), "it is a percentage");
    reader.f64().unwrap()
}

fn cruising(more: &str) -> Rig {
    let mut rig = Rig::beside(config(&[], more), speed_limit::node);
    rig.command(1.5, 0.0);
    rig.run(6.0);
    assert_eq!(told(&rig), 0.0);
    rig
}

#[test]
fn nav2_hears_the_speed_that_passes_and_then_that_the_limit_is_over() {
    let mut rig = cruising("");
    rig.see(wall(0.0, 1.8));
    let passes = rig.run(5.0).x;
    assert!(
        (0.2..1.4).contains(&passes) && (told(&rig) - passes).abs() < 1e-9,
        "{passes}, {}: {}",
        told(&rig),
        rig.state().cause
    );
    rig.see(|_| 15.0);
    rig.run(3.0);
    assert_eq!(told(&rig), 0.0);
}

#[test]
fn a_limit_never_raises_the_planners_speed_or_reads_as_none() {
    let mut rig = cruising("zones: {near: {radius: 3, action: limit, max_speed: 0.05}}");
    rig.see(wall(1.57, 2.5));
    rig.run(1.0);
    assert_eq!(told(&rig), 0.1);
    rig.command(0.08, 0.0);
    rig.run(2.0);
    assert_eq!(told(&rig), 0.0);
}

#[test]
fn a_zone_that_passes_a_share_of_any_command_is_no_limit() {
    let mut rig = cruising("zones: {near: {radius: 3, action: slow, ratio: 0.5}}");
    rig.see(wall(1.57, 2.5));
    assert_eq!((rig.run(1.0).x, told(&rig)), (0.75, 0.0));
}
