//! What has dropped out of view.

use std::f32::consts::FRAC_PI_2;

use safety_base::Twist;
use safety_wire::{Bool, Cloud, Message, Mode};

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

// Verifies: R8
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

// Verifies: R6, R8
#[test]
fn a_cloud_in_the_robots_own_frame_does_not_clear_its_blind_ring() {
    for ground in [0.0, -0.2] {
        let edits = [
            ("type: scan", "type: cloud"),
            ("0.0, 0.3]", "0.0, 0.0]"),
            ("ground: 0.0", &format!("ground: {ground}")),
            ("height: 1.0", &format!("height: {}", 1.3 + ground)),
        ];
        let mut rig = Rig::new(config(&edits, ""));
        let (cart, field) =
            (Cart::on(&mut rig), high_lidar(vec![block(11.0, 0.1, 0.4, [0.0, 0.4])]));
        let (seen, mut random) = (cart.clone(), fastrand::Rng::with_seed(11));
        rig.feed("/scan", 0.1, move |stamp| {
            let points = field.sweep(seen.x(), &mut random).into_iter();
            let points: Vec<_> =
                points.map(|[x, y, z]| [x, y, z + field.height + ground]).collect();
            Some(Cloud::new(header(stamp), &points).to_bytes())
        });
        rig.command(2.0, 0.0);
        assert_eq!(cart.drive(&mut rig, 30.0), 0.0, "{ground}: it drove to {}", cart.x());
        assert!((0.2..0.6).contains(&(11.0 - 0.5 - cart.x())), "{ground}: {}", cart.x());
    }
}

/// Stopped by a post that then dropped out of view.
fn before_a_hidden_post() -> Rig {
    let mut rig = Rig::driving(config(&[], ""), 0.2);
    rig.see(post(0.72, 0.0));
    rig.run(1.0);
    rig.see(|angle| if angle.abs() < 0.3 { f32::NAN } else { 15.0 });
    rig.run(1.0);
    rig
}

// Verifies: R8
#[test]
fn a_reset_that_clears_a_latch_keeps_a_remembered_obstacle_and_a_second_one_drops_it() {
    let mut rig = before_a_hidden_post();
    rig.runner.deliver("/safety/estop", &Bool(true).to_bytes()).unwrap();
    rig.run(1.0);
    rig.runner.reset().unwrap();
    rig.run(5.0);
    rig.assert_cause(Mode::Stop, "front.envelope", "remembered obstacle");
    assert!(rig.runner.reset().unwrap().contains("remembered obstacles are dropped"));
    assert_eq!(rig.run(3.0), forward(0.2));
}

// Verifies: R8
#[test]
fn a_bag_that_starts_over_drops_what_is_remembered_and_a_clock_step_or_a_jump_alone_does_not() {
    for (step, x, speed) in [(-60.0, 0.0, 0.0), (0.0, 30.0, 0.0), (-60.0, 30.0, 0.2)] {
        let mut rig = before_a_hidden_post();
        rig.clock_step = Some(step);
        rig.feed("/odom", 0.05, move |stamp| Some(odometry_at(stamp, [x, 0.0, 0.0], Twist::ZERO)));
        assert_eq!(rig.run(6.0), forward(speed), "{step} {x}: {}", rig.state().cause);
        assert_eq!(rig.state().cause.contains("remembered obstacle"), speed == 0.0);
    }
}

// Verifies: R8
#[test]
fn an_obstacle_that_stopped_the_robot_is_kept_until_its_place_is_seen_clear() {
    let mut rig = before_a_hidden_post();
    rig.run(60.0);
    rig.assert_cause(Mode::Stop, "front.envelope", "remembered obstacle");
    rig.see(|_| 15.0);
    assert_eq!(rig.run(3.0), forward(0.2));
}

// Verifies: R6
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
