//! Where the robot's body has lately been, for sweeps that take time.

use std::collections::VecDeque;

use glam::{DAffine3, DMat3};
use safety_base::Mono;

/// The longest sweep, in seconds.
pub(crate) const LONGEST_SWEEP: f64 = 1.0;

#[derive(Debug)]
pub(crate) struct Trail {
    /// From the robot's frame to the world's, the newest first.
    poses: VecDeque<(Mono, DAffine3)>,
}

impl Trail {
    pub fn new(time: Mono, pose: DAffine3) -> Self {
        Self { poses: [(time, pose)].into() }
    }

    pub fn add(&mut self, time: Mono, pose: DAffine3) {
        self.poses.push_front((time, pose));
        let recent = self.poses.partition_point(|&(then, _)| time - then <= LONGEST_SWEEP);
        self.poses.truncate(recent + 1);
    }

    pub fn now(&self) -> DAffine3 {
        self.poses[0].1
    }

    /// The poses of a mounted sensor at each of `agos`, which are seconds before now and fall.
    pub fn poses(
        &self,
        mount: DAffine3,
        agos: impl Iterator<Item = f64>,
    ) -> impl Iterator<Item = DAffine3> {
        let knot = move |index: usize| {
            let (time, pose) = self.poses[index];
            (self.poses[0].0 - time, pose * mount)
        };
        let mut index = self.poses.len() - 1;
        let (mut older, mut newer) = (knot(index), knot(index));
        agos.map(move |ago| {
            while ago < newer.0 && index > 0 {
                index -= 1;
                (older, newer) = (newer, knot(index));
            }
            // Poses are so close together that a blend of their matrices is still a rotation.
            let share = ((ago - newer.0) / (older.0 - newer.0).max(1e-12)).clamp(0.0, 1.0);
            let matrix: DMat3 = newer.1.matrix3 + (older.1.matrix3 - newer.1.matrix3) * share;
            let position = newer.1.translation.lerp(older.1.translation, share);
            DAffine3::from_mat3_translation(matrix, position)
        })
    }
}
