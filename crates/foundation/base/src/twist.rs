//! Velocity in the ground plane.

use std::ops::{Add, Mul, Sub};

/// A planar velocity in the robot's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Twist {
    /// Forward, m/s.
    pub x: f64,
    /// To the left, m/s.
    pub y: f64,
    /// Counter-clockwise, rad/s.
    pub turn: f64,
}

impl Twist {
    /// Standing still.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);

    /// Forward, leftward and turning speed.
    pub const fn new(x: f64, y: f64, turn: f64) -> Self {
        Self { x, y, turn }
    }

    /// The speed of the frame's origin.
    pub fn speed(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// The figure that configured speed limits apply to: the origin's speed, or the turning speed
    /// at `radius` if that is more, so that a limit also slows a turn on the spot.
    pub fn pace(self, radius: f64) -> f64 {
        self.speed().max(self.turn.abs() * radius)
    }

    /// Whether no component is NaN or infinite.
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.turn.is_finite()
    }
}

impl Add for Twist {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.turn + other.turn)
    }
}

impl Mul<f64> for Twist {
    type Output = Self;
    fn mul(self, scale: f64) -> Self {
        Self::new(self.x * scale, self.y * scale, self.turn * scale)
    }
}

impl Sub for Twist {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.turn - other.turn)
    }
}
