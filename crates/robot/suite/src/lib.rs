//! Puts the cores together: the configuration, the list of nodes and topics that it gives, and a
//! runner that executes that list in one process. It knows nothing of ROS libraries or of bags.

mod cameras;
pub mod config;
mod e2e;
mod figures;
mod ports;
mod proofs;
mod runner;
mod settings;
mod specs;
mod timeline;
mod wiring;

pub use crate::config::{Config, ConfigError};
pub use crate::figures::{Figures, Reaction, Sight, Speeds, Stopping};
pub use crate::proofs::Proof;
pub use crate::runner::{Published, Runner, absolute};
pub use crate::timeline::{Stop, Summary, Timeline, round};
pub use crate::wiring::{
    CONFIG_TOPIC, Delivery, Input, NODES, Node, Output, PROFILE_TOPIC, RESET_TOPIC, STATE_TOPIC,
    Start, wire,
};
