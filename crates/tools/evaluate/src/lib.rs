//! Replays bags through the suite, scores and reports what it did, and drafts a configuration from a
//! bag or from Nav2's parameters. It knows no check and no mode logic: every verdict comes from the
//! suite's own nodes.

mod clock;
mod columns;
mod compare;
mod detect;
mod fleet;
mod frames;
mod infer;
mod inject;
mod labels;
mod mounts;
mod outcome;
mod plan;
mod playback;
mod replay;
mod report;
mod routes;
mod score;
mod setup;
mod text;
mod topics;

pub use crate::columns::columns;
pub use crate::compare::{Baseline, Moved};
pub use crate::detect::Detection;
pub use crate::fleet::{Batch, Fleet, Shard, find_bags, merge};
pub use crate::infer::{
    Braking, BrakingTopics, Draft, NO_SENSORS, Slip, drafted_types, from_nav2, init,
    init_with_progress,
};
pub use crate::labels::Labels;
pub use crate::outcome::{BagOutcome, CommandSource, Origin, Outcome, TopicCount};
pub use crate::replay::{Replay, replay};
pub use crate::report::{Report, save_plots};
pub use crate::score::{Finding, Score, Verdict};
pub use crate::setup::{Setting, Setup};
