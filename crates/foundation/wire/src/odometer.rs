//! Odometry as the motion of the robot's own frame, with what its pose says beside its twist.

use std::collections::VecDeque;

use glam::DAffine3;
use safety_base::{Mono, Stamp, Twist};

use crate::{Header, Malformed, Odometry, Reader, TransformTree};

/// Pose and twist are compared over at least this many seconds, so that jitter in the stamps of a
/// slow source does not show.
const WINDOW: f64 = 0.5;
/// A longer pause than this, in seconds, starts the comparison afresh.
const LONGEST_PAUSE: f64 = 2.0;
/// REP 120 puts one straight above the other, so they move alike.
const BASE_FRAMES: [&str; 2] = ["base_link", "base_footprint"];

/// One odometry message, for the robot's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading<'a> {
    /// Its time, and the frame of the pose.
    pub header: Header<'a>,
    /// Where the robot's frame is.
    pub pose: DAffine3,
    /// How that frame moves.
    pub twist: Twist,
}

impl<'a> Reading<'a> {
    /// Reads a message whose child frame is `robot`, or is joined to it in `transforms`.
    pub fn decode(
        bytes: &'a [u8],
        robot: &str,
        transforms: &TransformTree,
        now: Mono,
    ) -> Result<Self, Malformed> {
        let (odometry, [linear, angular]) = Odometry::read_whole(&mut Reader::new(bytes)?)?;
        let child = odometry.child_frame;
        let alike = child.is_empty()
            || child == robot
            || [child, robot].iter().all(|f| BASE_FRAMES.contains(f));
        let mount = transforms.lookup(robot, child, now).or(alike.then_some(DAffine3::IDENTITY));
        let mount = mount.ok_or_else(|| {
            Malformed::new(format_args!(
                "no static transform joins its child_frame_id {child:?} to {robot:?}"
            ))
        })?;
        let angular = mount.transform_vector3(angular);
        let linear = mount.transform_vector3(linear) - angular.cross(mount.translation);
        Ok(Self {
            header: odometry.header,
            pose: odometry.pose.affine() * mount.inverse(),
            twist: Twist::new(linear.x, linear.y, angular.z),
        })
    }
}

/// The same span of motion as the twists tell it and as the poses do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Accounts {
    /// The mean of the twists.
    pub by_twist: Twist,
    /// The mean twist that the poses imply, in the robot's frame.
    pub by_pose: Twist,
}

/// Compares each reading with those shortly before it.
#[derive(Clone, Debug, Default)]
pub struct Odometer {
    last: Option<(Stamp, DAffine3, Twist)>,
    /// Running totals of the motion, at each reading in the window.
    totals: VecDeque<(Stamp, Accounts)>,
}

impl Odometer {
    /// Takes the next reading. Returns the two accounts of the last half second, once there is one.
    pub fn add(&mut self, reading: &Reading<'_>) -> Option<Accounts> {
        let stamp = reading.header.stamp;
        let last = self.last.replace((stamp, reading.pose, reading.twist));
        let last = last.filter(|&(then, ..)| then < stamp && stamp - then <= LONGEST_PAUSE);
        let total = last.zip(self.totals.back()).map(|((then, pose, twist), &(_, total))| {
            let step = pose.inverse() * reading.pose;
            let turn = step.matrix3.x_axis.y.atan2(step.matrix3.x_axis.x);
            // A chord points half way through the turn.
            let chord = step.translation.rotate_z(-turn / 2.0);
            Accounts {
                by_twist: total.by_twist + (twist + reading.twist) * ((stamp - then) / 2.0),
                by_pose: total.by_pose + Twist::new(chord.x, chord.y, turn),
            }
        });
        // A wild pose must not spoil the totals' precision for good.
        let total = total.filter(|total| total.by_pose.speed() < 1e9).unwrap_or_else(|| {
            self.totals.clear();
            Accounts::default()
        });
        self.totals.push_back((stamp, total));
        while self.totals.get(1).is_some_and(|&(then, _)| stamp - then >= WINDOW) {
            self.totals.pop_front();
        }
        let &(then, before) = self.totals.front().filter(|&&(then, _)| stamp - then >= WINDOW)?;
        let mean = |after: Twist, before: Twist| (after - before) * (stamp - then).recip();
        Some(Accounts {
            by_twist: mean(total.by_twist, before.by_twist),
            by_pose: mean(total.by_pose, before.by_pose),
        })
    }
}
