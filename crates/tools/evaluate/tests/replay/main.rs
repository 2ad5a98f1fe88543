//! Replays of bags that are made here, message by message.

mod clocks;
mod configured;
mod inferred;
mod injected;
mod nav2;
mod protected;
mod recorded;
mod recording;
mod scored;
mod specified;
