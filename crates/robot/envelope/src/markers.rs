//! The picture for RViz: the footprint, the ground that it needs to stop, and what limits it.

use glam::{DAffine2, DVec2};
use safety_base::Twist;
use safety_wire::{Marker, Markers, Shape};

use crate::geometry::path::advance;
use crate::geometry::polygon::Polygon;
use crate::settings::Settings;

/// The stopping zone is drawn in this many pieces.
const PIECES: u32 = 16;

#[derive(Debug, Default)]
pub(crate) struct Drawing {
    footprint: Vec<DVec2>,
    stopping: Vec<DVec2>,
    zones: Vec<DVec2>,
}

impl Drawing {
    /// `stop` is the whole motion until the robot rests.
    pub fn draw<'b>(
        &mut self,
        settings: &Settings,
        stop: Twist,
        limit: Option<DVec2>,
        buffer: &'b mut Vec<u8>,
    ) -> &'b [u8] {
        let outline = &settings.footprint.outline;
        self.footprint.clear();
        self.footprint.extend(lines(outline, DAffine2::IDENTITY));
        self.zones.clear();
        self.zones
            .extend(settings.zones.iter().flat_map(|zone| lines(&zone.shape, DAffine2::IDENTITY)));
        self.stopping.clear();
        if stop != Twist::ZERO {
            let pose = |piece: u32| advance(stop * (f64::from(piece) / f64::from(PIECES)));
            for ends in (0..PIECES).map(|piece| [pose(piece), pose(piece + 1)]) {
                let trail = |corner| ends.map(|pose| pose.transform_point2(corner));
                self.stopping.extend(outline.corners().flat_map(trail));
            }
            self.stopping.extend(lines(outline, pose(PIECES)));
        }
        let marker =
            |name, shape, size, colour, points| Marker { name, shape, size, colour, points };
        let markers = [
            marker("footprint", Shape::Lines, 0.02, [0.1, 0.7, 0.2, 1.0], &self.footprint),
            marker("stopping_zone", Shape::Lines, 0.02, [1.0, 0.7, 0.0, 1.0], &self.stopping),
            marker("zones", Shape::Lines, 0.01, [0.2, 0.5, 1.0, 1.0], &self.zones),
            marker("limiting_point", Shape::Spheres, 0.12, [0.9, 0.1, 0.1, 1.0], limit.as_slice()),
        ];
        Markers { frame: &settings.frame, markers: &markers }.encode(buffer)
    }
}

fn lines(outline: &Polygon, pose: DAffine2) -> impl Iterator<Item = DVec2> {
    let ends = outline.edges().iter().flat_map(|edge| [edge.start, edge.at(edge.length)]);
    ends.map(move |point| pose.transform_point2(point))
}
