//! The two clocks. Instants are whole nanoseconds and spans are seconds; arithmetic saturates, so
//! no stamp from outside can overflow it.

use std::ops::{Add, Sub};

fn seconds(nanos: i64) -> f64 {
    nanos as f64 / 1e9
}

macro_rules! instant {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(pub i64);

        impl $name {
            /// The instant `seconds` after the clock's zero.
            pub fn from_seconds(seconds: f64) -> Self {
                Self((seconds * 1e9).round() as i64)
            }
        }

        impl Add<f64> for $name {
            type Output = Self;
            fn add(self, seconds: f64) -> Self {
                Self(self.0.saturating_add(Self::from_seconds(seconds).0))
            }
        }

        impl Sub<f64> for $name {
            type Output = Self;
            fn sub(self, seconds: f64) -> Self {
                self + -seconds
            }
        }

        impl Sub for $name {
            type Output = f64;
            fn sub(self, earlier: Self) -> f64 {
                seconds(self.0.saturating_sub(earlier.0))
            }
        }
    };
}

instant! {
    /// A reading of the machine's monotonic clock, in nanoseconds. All deadlines run on it, and all
    /// of the suite's processes share it.
    Mono
}

instant! {
    /// A ROS time in nanoseconds, as in a message header. It may step, stall or be simulated.
    Stamp
}

impl Stamp {
    /// Whether it counts from 1970, and not from a power-on or the start of a simulation.
    pub fn is_date(self) -> bool {
        /// Three years.
        const LONGEST_RUN: f64 = 1e8;
        seconds(self.0) > LONGEST_RUN
    }
}

/// Both clocks, read together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Now {
    /// The monotonic clock.
    pub mono: Mono,
    /// The ROS clock.
    pub ros: Stamp,
}

impl Now {
    /// Simulated or recorded time, in which the two clocks are one.
    pub fn at(time: Stamp) -> Self {
        Self { mono: Mono(time.0), ros: time }
    }
}

/// When and in which frame something was measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header<'a> {
    /// The ROS time.
    pub stamp: Stamp,
    /// The frame, without the leading slash that older drivers add.
    pub frame: &'a str,
}
