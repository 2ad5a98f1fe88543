//! One leg of the long drive: hills, bumps, grass and light rain, and nothing to stop for.

/// The length of a leg, in metres.
pub const LEG: f64 = 1000.0;
const SPEED: f64 = 1.5;
/// The route bends by this much to each side, after this many metres.
const BEND: [f64; 2] = [6.0, 50.0];
/// Seconds for starting, and for gaining speed.
const START: f64 = 4.0;

/// The configuration and the story. The seed shapes the ground.
pub(super) fn draw(length: f64) -> (String, String) {
    let bends = (length / BEND[1]) as u32 + 2;
    let corner = |bend: u32| [BEND[1] * f64::from(bend), BEND[0] * f64::from(bend / 2 % 2)];
    let route: Vec<[f64; 2]> = (0..=bends).map(corner).collect();
    let story = format!(
        "duration: {}\ndriver:\n  - {{forward: {SPEED}, noise: 0.03, follow: {route:?}}}\n{}",
        length / SPEED + START,
        include_str!("field.yaml")
    );
    (include_str!("field-robot.yaml").into(), story)
}
