//! The whole suite on simulated time: scripted messages in, commands and states out.

mod allocation;
mod black_box;
mod bodies;
mod cameras;
mod clocks;
mod commands;
mod configuration;
mod e2e;
mod encodings;
mod field;
mod layers;
mod lidar_health;
mod links;
mod load;
mod memory;
mod odometry_health;
mod rig;
mod sensors;
mod space;
mod specs;
mod speed_limit;
mod stereo;
mod stopping;
mod sweeps;
mod terrain;
mod zones;
