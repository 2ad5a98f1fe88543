//! What the settings are said to allow.

use super::*;
use crate::gate::Inputs;

fn forecast(change: impl FnOnce(&mut LidarSettings)) -> Forecast {
    let mut settings = Settings { ground: -0.5, ..settings() };
    let lidar = &mut settings.lidars[0];
    (lidar.mount, lidar.resolution) =
        (Some(DAffine3::from_translation(DVec3::Z * -0.2)), Some(0.01));
    change(lidar);
    Forecast::new(settings)
}

#[test]
fn distances_follow_from_the_law_with_the_usual_age_of_a_sweep() {
    near(forecast(|lidar| lidar.kind = LidarKind::Cloud).scan_age(), 0.25 + 0.2);
    let (scanner, law) = (forecast(|_| ()), settings().law);
    near(scanner.scan_age(), 0.15 + 0.2);
    near(scanner.stopping_distance(1.48), 1.5 * (0.35 + 0.22 + 0.5) + 1.5 * 1.5 / 4.0);
    let inputs =
        Inputs { request: 1.48, age: 0.15, confirming: 0.2, usual_age: 0.15, ..Inputs::default() };
    near(scanner.slowing_distance(1.48), law.needs(&inputs));
}

#[test]
fn the_robot_is_fast_where_its_lidars_would_see() {
    let high = DAffine3::from_translation(DVec3::Z);
    let backwards = high * DAffine3::from_rotation_z(3.0) * DAffine3::from_rotation_y(0.5);
    for (kind, mount, field_of_view, [forwards, reverse]) in [
        (LidarKind::Scan, None, None, [1.0, 1.0]),
        (LidarKind::Scan, None, Some(1.3), [1.0, 0.3]),
        // The front corners are 0.59 rad to each side after the first step.
        (LidarKind::Scan, None, Some(1.1), [0.3, 0.3]),
        (LidarKind::Range, None, None, [0.3, 0.3]),
        (LidarKind::Scan, Some(high), None, [0.3, 0.3]),
        (LidarKind::Cloud, Some(backwards), Some(2.0), [0.3, 1.0]),
    ] {
        let forecast = forecast(|lidar| {
            (lidar.kind, lidar.mount, lidar.field_of_view) = (kind, mount, field_of_view)
        });
        near([1.0, -1.0].map(|speed| forecast.passes(ahead(speed)).x), [forwards, -reverse]);
    }
    let forecast = forecast(|_| ());
    near(forecast.passes(ahead(9.0)), ahead(2.0));
    near(forecast.passes_blind(ahead(0.8)), ahead(0.3));
    assert_eq!(forecast.passes(Twist::new(0.0, 1.0, 0.0)), Twist::ZERO);
}
