//! Poses, `tf2_msgs/TFMessage`, and the tree of the newest transforms.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use safety_base::Mono;

use crate::simple::read_frame;
use crate::{Header, Malformed, Message, Reader, Writer};

/// Far more frames than a robot has. Further ones are ignored.
const MOST_FRAMES: usize = 10_000;
/// A longer chain of parents is a loop.
const DEEPEST: usize = 100;
/// Seconds after which a transform that is not static no longer says where its frame is.
const MOVING_LIFE: f64 = 2.0;

/// A position and an orientation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// Metres.
    pub position: DVec3,
    /// As sent, so not always of unit length.
    pub orientation: DQuat,
}

impl Pose {
    /// From a position and fixed-axis roll, pitch and yaw, as in URDF.
    pub fn from_xyz_rpy(xyz: [f64; 3], [roll, pitch, yaw]: [f64; 3]) -> Self {
        Self {
            position: xyz.into(),
            orientation: DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll),
        }
    }

    /// Roll, pitch and yaw.
    pub fn rpy(&self) -> [f64; 3] {
        let (yaw, pitch, roll) = self.rotation().to_euler(EulerRot::ZYX);
        [roll, pitch, yaw]
    }

    /// The map from this pose's frame to its parent's.
    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation(), self.position)
    }

    /// Odometry that estimates no orientation leaves it at zero, which is taken as no rotation.
    fn rotation(&self) -> DQuat {
        let square = self.orientation.length_squared();
        if square.is_normal() { self.orientation.normalize() } else { DQuat::IDENTITY }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.position.is_finite() && self.orientation.is_finite()
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(Self { position: reader.f64s()?.into(), orientation: DQuat::from_array(reader.f64s()?) })
    }

    pub(crate) fn write(&self, writer: &mut Writer<'_>) {
        writer.f64s(&self.position.to_array()).f64s(&self.orientation.to_array());
    }
}

impl From<DAffine3> for Pose {
    fn from(map: DAffine3) -> Self {
        Self { position: map.translation, orientation: DQuat::from_mat3(&map.matrix3) }
    }
}

/// One frame's pose in its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform<'a> {
    /// The time, and the parent frame.
    pub header: Header<'a>,
    /// The frame that is placed.
    pub child_frame: &'a str,
    /// Its pose.
    pub pose: Pose,
}

impl<'a> Transform<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let (header, child_frame) = (Header::read(reader)?, read_frame(reader)?);
        Ok(Self { header, child_frame, pose: Pose::read(reader)? })
    }
}

/// A message on `/tf` or `/tf_static`.
#[derive(Clone, Debug, PartialEq)]
pub struct Transforms<'a>(pub Vec<Transform<'a>>);

impl<'a> Message<'a> for Transforms<'a> {
    const TYPE: &'static str = "tf2_msgs/msg/TFMessage";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        (0..reader.u32()?).map(|_| Transform::read(reader)).collect::<Result<_, _>>().map(Self)
    }

    fn write(&self, writer: &mut Writer<'_>) {
        writer.count(self.0.len());
        for transform in &self.0 {
            transform.header.write(writer);
            transform.pose.write(writer.str(transform.child_frame));
        }
    }
}

/// The newest transform of each frame. It never waits for one and never assumes one.
#[derive(Clone, Debug, Default)]
pub struct TransformTree {
    links: BTreeMap<String, Link>,
}

#[derive(Clone, Debug, Default)]
struct Link {
    parent: String,
    to_parent: DAffine3,
    expires: Option<Mono>,
}

impl TransformTree {
    /// Takes a message that arrived at `now`. A transform that is no rigid motion is left out and
    /// reported, and the others are kept. Like tf2, it ignores one that does not name two frames.
    pub fn insert(&mut self, bytes: &[u8], is_static: bool, now: Mono) -> Result<(), Malformed> {
        let mut reader = Reader::new(bytes)?;
        let mut outcome = Ok(());
        for _ in 0..reader.u32()? {
            let Transform { header, child_frame, pose } = Transform::read(&mut reader)?;
            if child_frame == header.frame || child_frame.is_empty() || header.frame.is_empty() {
                continue;
            }
            if !pose.is_finite() || (pose.orientation.length() - 1.0).abs() > 0.1 {
                outcome = Err(Malformed::new(format_args!("{child_frame} has no rigid transform")));
                continue;
            }
            if !self.links.contains_key(child_frame) && self.links.len() < MOST_FRAMES {
                self.links.insert(child_frame.into(), Link::default());
            }
            if let Some(link) = self.links.get_mut(child_frame) {
                header.frame.clone_into(&mut link.parent);
                link.to_parent = pose.affine();
                link.expires = (!is_static).then(|| now + MOVING_LIFE);
            }
        }
        outcome
    }

    /// The map from `source`'s coordinates to `target`'s, if current transforms join the two.
    pub fn lookup(&self, target: &str, source: &str, now: Mono) -> Option<DAffine3> {
        self.ancestors(source, now).find_map(|(shared, from_source)| {
            let (_, from_target) = self.ancestors(target, now).find(|(name, _)| *name == shared)?;
            Some(from_target.inverse() * from_source)
        })
    }

    /// The frame and its ancestors, each with the map into it.
    fn ancestors<'a>(
        &'a self,
        frame: &'a str,
        now: Mono,
    ) -> impl Iterator<Item = (&'a str, DAffine3)> {
        std::iter::successors(Some((frame, DAffine3::IDENTITY)), move |(frame, so_far)| {
            let link =
                self.links.get(*frame).filter(|link| link.expires.is_none_or(|t| now <= t))?;
            Some((link.parent.as_str(), link.to_parent * *so_far))
        })
        .take(DEEPEST)
    }
}
