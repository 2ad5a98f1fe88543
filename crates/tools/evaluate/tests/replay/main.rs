//! Replays of bags that are made here, message by message.

mod configured;
mod inferred;
mod nav2;
mod protected;
mod recording;
