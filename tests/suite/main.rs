//! The whole suite on simulated time: scripted messages in, commands and states out.

mod cameras;
mod commands;
mod configuration;
mod layers;
mod links;
mod rig;
mod sensors;
mod space;
mod stopping;
