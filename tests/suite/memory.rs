//! What has dropped out of view.

use std::f32::consts::FRAC_PI_2;

use safety_wire::{Message, Mode};

use crate::field::*;
use crate::rig::*;

/// A lidar 1.2 m up that first sees the ground 5 m away.
fn high_lidar(blocks: Vec<Block>) -> Field {
    Field { blocks, lowest: 13.5, ..Field::level(1.2) }
}

#[test]
fn a_blind_ring_is_crossed_at_the_blind_speed_and_then_no_longer_matters() {
    let (mut rig, cart) = enter(high_lidar(Vec::new()), "", 2.0);
    assert_eq!(cart.drive(&mut rig, 8.0), 0.3);
    assert_eq!(cart.drive(&mut rig, 12.0), 2.0, "{}", rig.state().cause);
    rig.assert_never_stopped();

    let (mut rig, cart) = enter(high_lidar(Vec::new()), "", 2.0);
    cart.drive(&mut rig, 18.0);
    rig.command(0.0, 0.0);
    cart.drive(&mut rig, 21.0);
    rig.command(2.0, 0.0);
    assert_eq!(cart.drive(&mut rig, 1.0), 0.3);
}

#[test]
fn a_low_obstacle_in_the_blind_ring_stops_the_robot_until_a_reset() {
    for (width, height) in [(0.4, 0.4), (0.07, 0.4), (0.3, 0.3)] {
        let (mut rig, cart) =
            enter(high_lidar(vec![block(11.0, 0.1, width, [0.0, height])]), "", 2.0);
        assert_eq!(cart.drive(&mut rig, 28.0), 0.0, "{width} {}", cart.x());
        assert!((0.2..0.4).contains(&(11.0 - 0.5 - cart.x())), "{width} {}", cart.x());
        rig.silence("/cmd_vel_in");
        cart.drive(&mut rig, 22.0);
        rig.command(2.0, 0.0);
        assert_eq!(cart.drive(&mut rig, 1.0), 0.0);
        rig.assert_cause(Mode::Stop, "front.envelope", "remembered obstacle");
        rig.runner.reset().unwrap();
        assert_eq!(cart.drive(&mut rig, 2.4), 0.3);
    }
}

#[test]
fn an_obstacle_that_stopped_the_robot_is_kept_until_its_place_is_seen_clear() {
    let mut rig = Rig::driving(config(&[], ""), 0.2);
    rig.see(post(0.72, 0.0));
    rig.run(1.0);
    rig.see(|angle| if angle.abs() < 0.3 { f32::NAN } else { 15.0 });
    rig.run(60.0);
    rig.assert_cause(Mode::Stop, "front.envelope", "remembered obstacle");
    rig.see(|_| 15.0);
    assert_eq!(rig.run(3.0), forward(0.2));
}

#[test]
fn a_sector_that_goes_blind_is_unknown_at_once_and_not_remembered_clear() {
    let mut rig = Rig::driving(config(&[], ""), 1.0);
    rig.see(|angle| if angle.abs() < 0.35 { f32::NAN } else { 15.0 });
    assert_eq!(rig.run(0.25), forward(0.3));
}

#[test]
fn it_backs_out_the_way_it_came_and_no_farther() {
    let mut rig = Rig::new(config(&[], ""));
    let cart = Cart::on(&mut rig);
    let seen = cart.clone();
    rig.feed("/scan", 0.1, move |stamp| {
        let ahead = wall(0.0, 14.0 - seen.x());
        Some(
            scan(
                stamp,
                &ranges(|angle| if angle.abs() <= FRAC_PI_2 { ahead(angle) } else { f32::NAN }),
            )
            .to_bytes(),
        )
    });
    rig.command(1.0, 0.0);
    cart.drive(&mut rig, 8.0);
    rig.command(0.0, 0.0);
    cart.drive(&mut rig, 1.0);
    rig.command(-1.0, 0.0);
    assert_eq!(cart.drive(&mut rig, 2.0), -1.0);
    assert_eq!(cart.drive(&mut rig, 6.0), -0.3);
}

#[test]
fn what_may_approach_comes_nearer_while_it_is_out_of_view() {
    let mut rig = Rig::driving(config(&[("obstacle_speed: 0.0", "obstacle_speed: 0.5")], ""), 0.2);
    rig.see(post(3.0, 0.0));
    assert_eq!(rig.run(10.0), forward(0.2));
    rig.see(|angle| if angle.abs() < 0.1 { f32::NAN } else { 15.0 });
    assert!((2.0..4.0).contains(&rig.time_to_zero()));
}
