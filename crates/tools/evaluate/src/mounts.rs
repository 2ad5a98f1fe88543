//! Where each lidar is on the robot, as the suite is told.

use std::collections::BTreeMap;

use glam::DAffine3;
use safety_base::{Mono, Stamp};
use safety_suite::Config;
use safety_wire::{Header, Message, Pose, TransformTree};

use crate::topics::is_static_transforms;

#[derive(Debug, Default)]
pub(crate) struct Mounts {
    frame: String,
    configured: BTreeMap<String, DAffine3>,
    transforms: TransformTree,
}

impl Mounts {
    pub fn new(config: &Config) -> Self {
        let configured = config.lidars.iter().filter_map(|(name, lidar)| {
            Some((name.clone(), lidar.mount.map(|it| Pose::from_xyz_rpy(it.xyz, it.rpy))?.affine()))
        });
        let frame = config.robot.frame.clone();
        Self { frame, configured: configured.collect(), transforms: TransformTree::default() }
    }

    /// Takes any of the suite's inputs.
    pub fn observe(&mut self, topic: &str, bytes: &[u8], time: Stamp) {
        if matches!(topic, "/tf" | "/tf_static") {
            // The tree keeps every transform but those that are no rigid motion.
            let _ = self.transforms.insert(bytes, is_static_transforms(topic), Mono(time.0));
        }
    }

    /// The map from the frame of a sensor's message to the robot's.
    pub fn of(&self, source: &str, bytes: &[u8], time: Stamp) -> Option<DAffine3> {
        self.configured.get(source).copied().or_else(|| {
            self.transforms.lookup(&self.frame, Header::decode(bytes).ok()?.frame, Mono(time.0))
        })
    }
}
