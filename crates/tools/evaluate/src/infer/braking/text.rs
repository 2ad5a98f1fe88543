//! The measurements for people. The result comes last, where a terminal leaves it in view.

use std::fmt::{self, Display, Formatter};

use super::stop::{Measured, Trigger};
use super::{Braking, Latency, TestStop};

impl Display for Braking {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for stops in self.stops.chunk_by(|a, b| a.bag == b.bag) {
            writeln!(f, "Stops in {}:", stops[0].bag)?;
            stops.iter().try_for_each(|stop| writeln!(f, "  {stop}"))?;
            writeln!(f)?;
        }
        for sensors in self.sensors.chunk_by(|a, b| a.bag == b.bag) {
            writeln!(f, "Latency in {}, of 99% of the messages:", sensors[0].bag)?;
            sensors.iter().try_for_each(|sensor| writeln!(f, "  {sensor}"))?;
            writeln!(f)?;
        }
        if !self.warnings.is_empty() {
            writeln!(f, "Warnings:\n  {}\n", self.warnings.join("\n  "))?;
        }
        if let Some(braking) = self.braking {
            let speeds = self.stops.iter().filter_map(|stop| Some(stop.measured?.speed));
            let top = speeds.fold(0.0, f64::max);
            writeln!(
                f,
                "# The worst of these stops: on this ground and load, up to {top:.2} m/s."
            )?;
            write!(f, "robot:\n  braking: {braking}")?;
            let delays = [
                ("actuation_delay", self.actuation_delay),
                ("command_timeout", self.command_timeout),
            ];
            for (key, delay) in delays {
                delay.map_or(Ok(()), |delay| write!(f, "\n  {key}: {delay}"))?;
            }
        }
        let unknown = match self.braking {
            _ if self.is_decided() => return Ok(()),
            Some(_) => "\n\nThe recording cannot tell the actuation delay.",
            None => "The recording cannot tell the braking or the actuation delay.",
        };
        write!(
            f,
            "{unknown}\nDrive straight at top speed for 2 s, command zero at once, and wait for rest.\n\
             Do that five times, recording the commands, the lidars and odometry of 20 Hz or more."
        )
    }
}

impl Display for TestStop {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:7.2} s  ", self.start_s)?;
        let Some(Measured { speed, distance, braking, delay_s, .. }) = self.measured else {
            return write!(f, "left out: {}", self.left_out.unwrap_or_default());
        };
        let trigger = if self.trigger == Trigger::Zero { "the zero" } else { "the last command" };
        write!(
            f,
            "from {speed:.2} m/s in {distance:.2} m: {braking:.2} m/s^2, {delay_s:.2} s after {trigger}"
        )
    }
}

impl Display for Latency {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(latency) = self.latency_s else {
            return write!(
                f,
                "unknown  {}: its stamps are not on the recorder's clock",
                self.topic
            );
        };
        write!(f, "{latency:5.3} s  {}", self.topic)?;
        let arrival = if self.stamped { "" } else { "`stamps: arrival` and " };
        match self.hidden_s {
            Some(0.0) => write!(f, ": it shows each stop when the odometry does"),
            Some(hidden) => write!(
                f,
                ": it shows a stop {hidden} s after the odometry, by a latency or a skid; give it \
                 {arrival}`stamp_offset: -{hidden}`"
            ),
            None => Ok(()),
        }
    }
}
