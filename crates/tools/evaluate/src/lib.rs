//! Replays bags through the suite, and drafts a configuration from a bag or from Nav2's
//! parameters. It knows no check and no mode logic: every verdict comes from the suite's own nodes.

mod frames;
mod infer;
mod outcome;
mod plan;
mod playback;
mod routes;
mod text;
mod topics;

pub use crate::infer::{Braking, BrakingTopics, Draft, NO_SENSORS, drafted_types, from_nav2, init};
pub use crate::outcome::{BagOutcome, CommandSource, Fleet, Origin, Outcome, TopicCount};
pub use crate::playback::replay;
