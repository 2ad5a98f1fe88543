//! What each node has to do for a configuration.

use anyhow::Result;
use safety_base::Now;
use safety_onboard::{black_box, speed_limit};
use safety_suite::{Config, NODES, Node, Start, wire};

use crate::realtime;
use crate::settings::Settings;

const SIMULATOR: &str = "sim";

/// Every node's name.
pub fn names() -> impl Iterator<Item = &'static str> {
    NODES.into_iter().chain([black_box::NAME, speed_limit::NAME, SIMULATOR])
}

/// Whether a node has anything to do. If that is not known, `build` says why.
pub fn exists(name: &str, settings: &Settings) -> bool {
    let Ok(config) = settings.load_config() else { return true };
    match name {
        SIMULATOR => true,
        black_box::NAME => settings.records(&config),
        // In shadow, nothing may change how the robot drives.
        speed_limit::NAME => is_built_in(speed_limit::TYPE) && !settings.shadow,
        _ => wired(name, &config, &Start::default()).is_some(),
    }
}

/// The node, unless it has nothing to do.
pub fn build(
    name: &str,
    settings: &Settings,
    latch: Option<String>,
    now: Now,
) -> Result<Option<Node>> {
    if name == SIMULATOR {
        settings.require_demo()?;
        return Ok(Some(safety_sim::demo::node(now)));
    }
    let (config, shadow) = (settings.load_config()?, settings.shadow);
    Ok(match name {
        black_box::NAME | speed_limit::NAME if !exists(name, settings) => None,
        black_box::NAME => Some(black_box::node(&config, settings.black_box_folder(&config)?, now)),
        speed_limit::NAME => Some(speed_limit::node(&config, now)),
        _ => {
            realtime::apply(&config.realtime, name)?;
            wired(name, &config, &Start { now, latch, shadow, auto_reset: shadow })
        }
    })
}

/// Whether this build knows a message type.
pub fn is_built_in(type_name: &str) -> bool {
    r2r::WrappedNativeMsgUntyped::new_from(type_name).is_ok()
}

fn wired(name: &str, config: &Config, start: &Start) -> Option<Node> {
    let has_topics = |node: &Node| !node.outputs.is_empty() || !node.inputs.is_empty();
    wire(config, start).into_iter().find(|node| node.name == name && has_topics(node))
}
