//! The mode logic through its step, and the core through the calls of a driver.

mod causes;
mod clock;
mod links;
mod modes;
mod operator;
mod output;
mod reactions;
mod rig;
