//! `visualization_msgs/MarkerArray`, as laid out since Humble.

use glam::DVec2;
use safety_base::Stamp;

use crate::{Header, Malformed, Message, Pose, Reader, Writer};

/// Seconds for which a viewer keeps a marker, so that a dead node's picture goes away.
const LIFETIME: i32 = 1;

/// How a marker's points are drawn.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A line between each pair.
    Lines = 5,
    /// A sphere at each.
    Spheres = 7,
}

/// A drawing in the ground plane.
#[derive(Clone, Copy, Debug)]
pub struct Marker<'a> {
    /// Its namespace in the viewer.
    pub name: &'a str,
    /// How it is drawn.
    pub shape: Shape,
    /// The lines' or spheres' width in metres.
    pub size: f64,
    /// Red, green, blue and opacity.
    pub colour: [f32; 4],
    /// Its points. With none, the marker is deleted.
    pub points: &'a [DVec2],
}

/// Drawings that move with one frame.
#[derive(Clone, Copy, Debug)]
pub struct Markers<'a> {
    /// That frame.
    pub frame: &'a str,
    /// The drawings.
    pub markers: &'a [Marker<'a>],
}

impl Markers<'_> {
    /// Its ROS name.
    pub const TYPE: &'static str = "visualization_msgs/msg/MarkerArray";

    /// The name and the points of each drawing in a message that `encode` wrote.
    pub fn drawings(bytes: &[u8]) -> Result<Vec<(&str, Vec<DVec2>)>, Malformed> {
        let reader = &mut Reader::new(bytes)?;
        let skip =
            |reader: &mut Reader<'_>, words| (0..words).try_for_each(|_| reader.u32().map(drop));
        let count = reader.u32()?;
        let drawing = |_| {
            let (_header, name) = (Header::read(reader)?, reader.str()?);
            // The id, type and action; the pose and scale; the colour, lifetime and lock.
            let _ = (skip(reader, 3)?, reader.f64s::<10>()?, skip(reader, 6)?, reader.bool()?);
            let points =
                (0..reader.u32()?).map(|_| reader.f64s().map(|[x, y, _]| DVec2::new(x, y)));
            let points = points.collect::<Result<_, _>>()?;
            let _ = (reader.u32()?, reader.str()?, Header::read(reader)?);
            // The texture's format and data, its coordinates, the text and the mesh.
            (0..7).try_for_each(|_| reader.sequence(1).map(drop))?;
            reader.bool().map(|_| (name, points))
        };
        (0..count).map(drawing).collect()
    }

    /// Replaces the buffer's contents with the whole message.
    pub fn encode<'b>(&self, buffer: &'b mut Vec<u8>) -> &'b [u8] {
        const ADD: i32 = 0;
        const DELETE: i32 = 2;
        let writer = &mut Writer::new(buffer);
        writer.count(self.markers.len());
        for marker in self.markers {
            // Stamp 0 asks the viewer for its newest transform.
            Header { stamp: Stamp(0), frame: self.frame }.write(writer);
            let (id, frame_locked) = (0, true);
            let action = if marker.points.is_empty() { DELETE } else { ADD };
            Pose::default()
                .write(writer.str(marker.name).i32(id).i32(marker.shape as i32).i32(action));
            marker.colour.into_iter().fold(writer.f64s(&[marker.size; 3]), Writer::f32);
            writer.i32(LIFETIME).u32(0).bool(frame_locked).count(marker.points.len());
            for point in marker.points {
                writer.f64s(&[point.x, point.y, 0.0]);
            }
            // No colours, texture, texture coordinates, text or mesh.
            Header::default().write(writer.count(0).str(""));
            writer.str("").bytes(&[]).count(0).str("").str("").str("").bytes(&[]).bool(false);
        }
        buffer
    }
}
