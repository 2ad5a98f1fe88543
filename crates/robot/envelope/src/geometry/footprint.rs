//! The robot's outline, and how fast its points move.

use glam::DVec2;
use safety_base::Twist;

use super::polygon::Polygon;

/// The robot's outline in its own frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Footprint {
    /// The outline.
    pub outline: Polygon,
    /// The distance from the frame's origin to its farthest point.
    pub radius: f64,
}

impl Footprint {
    /// The footprint with this outline.
    pub fn new(outline: Polygon) -> Self {
        Self { radius: outline.corners().map(DVec2::length).fold(0.0, f64::max), outline }
    }

    /// The speed of its fastest point.
    pub fn speed(&self, twist: Twist) -> f64 {
        let squares = self.outline.corners().map(|corner| velocity(twist, corner).length_squared());
        squares.fold(0.0, f64::max).sqrt()
    }
}

/// The velocity of a point that moves with the robot.
#[inline]
pub(crate) fn velocity(twist: Twist, point: DVec2) -> DVec2 {
    DVec2::new(twist.x, twist.y) + twist.turn * point.perp()
}
