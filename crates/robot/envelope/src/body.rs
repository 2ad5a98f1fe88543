//! The outline from the footprint topic, for a robot that changes its shape.

use glam::{DAffine3, Vec3Swizzles};
use safety_base::{Checks, Mono, Rejected};
use safety_wire::{Outline, TransformTree};

use crate::geometry::polygon::Polygon;
use crate::settings::FootprintTopic;
use crate::verdict;

#[derive(Debug)]
pub(crate) struct Body {
    settings: FootprintTopic,
    started: Mono,
    heard: Option<Mono>,
    /// Why the newest message was of no use. The shape is then unknown until a good one comes.
    rejected: Option<Rejected>,
}

impl Body {
    pub fn new(settings: FootprintTopic, started: Mono) -> Self {
        Self { settings, started, heard: None, rejected: None }
    }

    pub fn receive(
        &mut self,
        robot: &str,
        transforms: &TransformTree,
        bytes: &[u8],
        now: Mono,
    ) -> Result<Polygon, Rejected> {
        let read = || {
            let Outline { header, corners } = Outline::decode(bytes, self.settings.stamped)?;
            let frame = header.map(|header| header.frame).filter(|frame| !frame.is_empty());
            let to_robot = frame
                .map_or(Some(DAffine3::IDENTITY), |frame| transforms.lookup(robot, frame, now));
            let to_robot = to_robot.ok_or_else(|| {
                Rejected(format!("no transform from {:?} to {robot:?}", frame.unwrap_or(robot)))
            })?;
            let corners = corners
                .iter()
                .map(|corner| to_robot.transform_point3(corner.as_dvec3()).xy().into());
            Polygon::new(&corners.collect::<Vec<_>>()).map_err(Rejected::new)
        };
        let outline = read();
        self.rejected = outline.as_ref().err().cloned();
        self.heard = if outline.is_ok() { Some(now) } else { self.heard };
        outline
    }

    /// Appends its checks, and says whether the shape is known.
    pub fn report(&self, now: Mono, checks: &mut Checks) -> bool {
        let topic = &self.settings.topic;
        verdict::of_message("footprint", topic, self.rejected.as_ref(), checks);
        // The shape may have changed before this process started, so one outline is always needed.
        let timeout = self.settings.timeout.unwrap_or(f64::INFINITY);
        checks.push_silence("footprint", topic, self.heard, self.started, now, timeout)
            && self.rejected.is_none()
    }
}
