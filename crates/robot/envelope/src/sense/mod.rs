//! From sensor messages to obstacles and to space that is known to be clear, now and lately.
//! Positions here are in the track's frame, which stays fixed to the ground.

mod cloud;
mod confirm;
mod keyframes;
pub(crate) mod lidar;
pub(crate) mod memory;
mod quick;
mod rays;
mod returns;
mod scan;
mod sweep;
mod terrain;
#[cfg(test)]
mod tests;
pub(crate) mod track;
pub(crate) mod view;

pub(crate) use self::returns::Kind;
