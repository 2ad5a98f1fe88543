//! Where a bag's transforms put each frame, and which of them never move.

use std::collections::BTreeMap;

use glam::DAffine3;
use safety_base::Mono;
use safety_wire::{Header, Message, Pose, Transform, TransformTree, Transforms};

/// Far more than a robot has. Further ones are ignored.
const MOST_FRAMES: usize = 10_000;
/// A frame that strays further than this, in metres or in a rotation matrix's terms, moves.
const STILL: f64 = 0.005;

#[derive(Debug, Default)]
pub(crate) struct Frames {
    links: BTreeMap<String, Link>,
}

#[derive(Debug)]
struct Link {
    parent: String,
    pose: Pose,
    moves: bool,
}

impl Frames {
    pub fn add(&mut self, bytes: &[u8], is_static: bool) {
        let Ok(Transforms(transforms)) = Transforms::decode(bytes) else { return };
        for Transform { header, child_frame, pose } in transforms {
            let room = self.links.len() < MOST_FRAMES;
            match self.links.get_mut(child_frame) {
                Some(link) if !is_static => {
                    link.moves =
                        link.moves || !link.pose.affine().abs_diff_eq(pose.affine(), STILL);
                }
                // As in tf2, the newest of two static transforms holds.
                _ if room => {
                    let link = Link { parent: header.frame.into(), pose, moves: false };
                    self.links.insert(child_frame.into(), link);
                }
                _ => {}
            }
        }
    }

    pub fn has(&self, frame: &str) -> bool {
        self.links.iter().any(|(child, link)| child == frame || link.parent == frame)
    }

    /// The map from `frame` to `robot`, if the two are rigidly joined.
    pub fn fixed(&self, robot: &str, frame: &str) -> Option<DAffine3> {
        self.lookup(robot, frame, false)
    }

    /// Where `frame` first was in `robot`, if the two are joined at all.
    pub fn joined(&self, robot: &str, frame: &str) -> Option<DAffine3> {
        self.lookup(robot, frame, true)
    }

    /// One message with each frame's transform.
    pub fn message(&self, with_moving: bool) -> Vec<u8> {
        let links = self.links.iter().filter(|(_, link)| with_moving || !link.moves);
        let transforms = links.map(|(child_frame, link)| Transform {
            header: Header { frame: &link.parent, ..Header::default() },
            child_frame,
            pose: link.pose,
        });
        Transforms(transforms.collect()).to_bytes()
    }

    fn lookup(&self, robot: &str, frame: &str, through_moving: bool) -> Option<DAffine3> {
        let mut tree = TransformTree::default();
        // The tree keeps every transform but those that are no rigid motion.
        let _ = tree.insert(&self.message(through_moving), true, Mono(0));
        tree.lookup(robot, frame, Mono(0))
    }
}
