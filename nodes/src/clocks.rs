//! Reads the two clocks.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use r2r::{Clock, ClockType};
use safety_base::{Mono, Now, Stamp};

pub struct Clocks {
    /// Counts from the machine's boot, so every process reads the same.
    steady: Clock,
    ros: Arc<Mutex<Clock>>,
}

impl Clocks {
    pub fn new(node: &mut r2r::Node, use_sim_time: bool) -> Result<Self> {
        if use_sim_time {
            node.get_time_source().enable_sim_time(node)?;
        }
        Ok(Self { steady: Clock::create(ClockType::SteadyTime)?, ros: node.get_ros_clock() })
    }

    pub fn now(&mut self) -> Result<Now> {
        // In this order, a pause between the readings makes a message look older, not younger.
        let mono = self.steady.get_now()?;
        let ros = self.ros.lock().unwrap_or_else(PoisonError::into_inner).get_now()?;
        // r2r cast rcl's signed nanoseconds to unsigned; these casts undo that.
        Ok(Now { mono: Mono(mono.as_nanos() as i64), ros: Stamp(ros.as_nanos() as i64) })
    }
}
