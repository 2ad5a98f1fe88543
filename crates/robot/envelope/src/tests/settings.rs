//! What follows from the settings, worked out by hand.

use safety_base::Twist;

use super::*;

#[test]
fn a_command_is_scaled_into_the_limits_on_its_own_arc() {
    let settings = settings();
    near(settings.clamp(Twist::new(1.9, 0.0, -1.4)), Twist::new(1.9, 0.0, -1.4));
    near(settings.clamp(Twist::new(-3.0, 4.0, 1.0)), Twist::new(-1.2, 1.6, 0.4));
    near(settings.clamp(Twist::new(1.0, 0.0, -6.0)), Twist::new(0.25, 0.0, -1.5));
}

#[test]
fn what_the_drive_cannot_follow_is_dropped() {
    let with = |steering| Settings { steering, ..settings() };
    let (car, any) = (with(Steering::Ackermann(2.0)), Twist::new(-0.6, 0.2, -0.5));
    assert_eq!(with(Steering::Omni).checkable(any), any);
    assert_eq!(with(Steering::Differential).checkable(any), Twist { y: 0.0, ..any });
    assert_eq!(car.checkable(any), Twist { y: 0.0, ..any });
    assert_eq!(car.checkable(Twist { x: 0.0, ..any }), Twist::ZERO);

    assert_eq!(car.at_full_lock(Twist::new(-0.6, 0.0, -0.5)), Some(Twist::new(-0.6, 0.0, -0.3)));
    assert_eq!(car.at_full_lock(Twist::new(0.6, 0.0, 0.3)), None);
    assert_eq!(car.at_full_lock(Twist::new(0.6, 0.0, 0.1)), None);
    assert_eq!(settings().at_full_lock(any), None);
}

#[test]
fn the_horizon_is_what_the_top_speed_needs_with_the_slowest_lidar() {
    let mut settings = settings();
    near(settings.wildest_speed(), 2.0 * 2.75);
    // 2.75 m/s and its error: the steady approach, a stop, and the gap to keep.
    let (speed, rest) = (2.77, 2.77 * 2.77 / 4.0 + 0.23);
    near(settings.horizon(), speed * (0.52 + 0.5 + 0.52 * 0.52 / 1.02 + 0.2 + 0.08) + rest);
    // With data this late the law itself asks for more.
    settings.lidars.push(settings.lidars[0].clone());
    (settings.lidars[1].feed.timeout, settings.lidars[1].feed.rate) = (2.5, 5.0);
    near(settings.horizon(), speed * (2.5 + 0.2 + 0.4 + 0.22 + 0.5) + rest);
}

#[test]
fn the_reach_takes_in_the_horizon_and_every_zone() {
    let mut settings = settings();
    near(settings.side(), 0.08);
    near(settings.reach(), 0.5 + settings.horizon() + 0.08 + 0.07);
    settings.zones.push(zone(rectangle([-12.0, -5.0], [1.0, 1.0])));
    near(settings.reach(), 13.07);
}

#[test]
fn obstacles_lie_between_the_plants_and_the_top_of_the_body() {
    let mut settings = Settings { ground: -0.25, ..settings() };
    near(settings.top(), 1.25);
    for (plants, growth, floor) in [(0.0, 0.0, 0.1), (0.05, 0.08, 0.1), (0.2, 0.23, 0.23)] {
        settings.terrain.vegetation_height = plants;
        near(settings.growth(), growth);
        near(settings.floor(), floor);
    }
}

#[test]
fn only_a_robot_among_leaves_has_a_core() {
    let mut settings = settings();
    for (leaves, half) in [(0.0, None), (0.25, Some(0.5)), (0.75, None)] {
        settings.terrain.leaves = leaves;
        settings.set_footprint(rectangle([-1.0, -0.75], [1.0, 0.75]));
        assert_eq!(settings.core, half.map(|half| rectangle([-1.0, -half], [1.0, half])));
        near(settings.footprint.radius, 1.25);
    }
}
