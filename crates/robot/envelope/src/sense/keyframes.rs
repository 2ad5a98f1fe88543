//! Views from along the way, which keep space clear after it has dropped out of view.

use std::collections::VecDeque;

use glam::DVec2;
use safety_base::Mono;

use super::sweep::Sweep;
use super::view::View;
use crate::settings::Settings;

/// The most views kept for one sensor.
const MOST_KEYFRAMES: usize = 64;
/// A view is kept when the robot has moved this far since the last one, in metres.
const KEYFRAME_TRAVEL: f64 = 0.15;

/// One sensor's views from along the way, the newest first.
#[derive(Debug, Default)]
pub(crate) struct Keyframes {
    views: VecDeque<(Mono, View)>,
}

impl Keyframes {
    pub(super) fn offer(&mut self, settings: &Settings, sweep: &Sweep) {
        let radius = settings.footprint.radius;
        let near = |(_, view): &(Mono, View)| {
            let step = view.pose.inverse() * sweep.view.pose;
            step.translation.length() + radius * step.matrix2.x_axis.distance(DVec2::X)
                < KEYFRAME_TRAVEL
        };
        // The newest is kept up to date until the robot is far enough from the one before it.
        let reused = if self.views.get(1).is_some_and(near) && self.views.front().is_some_and(near)
        {
            self.views.pop_front()
        } else if self.views.len() == MOST_KEYFRAMES {
            self.views.pop_back()
        } else {
            None
        };
        let mut view = reused.unwrap_or_default().1;
        view.copy_from(&sweep.view);
        self.views.push_front((sweep.time, view));
    }

    /// Those from `time` on.
    pub fn since(&self, time: Mono) -> impl Iterator<Item = &View> {
        self.views.iter().take_while(move |(seen, _)| *seen >= time).map(|(_, view)| view)
    }
}
