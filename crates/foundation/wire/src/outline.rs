//! `geometry_msgs/Polygon` and `PolygonStamped`.

use glam::Vec3;

use crate::{Header, Malformed, Message, Reader, Writer};

/// A polygon's corners, with a header in the stamped form.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline<'a> {
    /// The time and the frame of a stamped polygon.
    pub header: Option<Header<'a>>,
    /// The corners in order.
    pub corners: Vec<Vec3>,
}

impl<'a> Outline<'a> {
    /// The ROS name of either form.
    pub const fn type_name(stamped: bool) -> &'static str {
        if stamped { "geometry_msgs/msg/PolygonStamped" } else { "geometry_msgs/msg/Polygon" }
    }

    /// Reads a whole message of either form.
    pub fn decode(bytes: &'a [u8], stamped: bool) -> Result<Self, Malformed> {
        let reader = &mut Reader::new(bytes)?;
        let header = stamped.then(|| Header::read(reader)).transpose()?;
        let corners =
            (0..reader.u32()?).map(|_| Ok(Vec3::new(reader.f32()?, reader.f32()?, reader.f32()?)));
        Ok(Self { header, corners: corners.collect::<Result<_, _>>()? })
    }

    /// The whole message in a new buffer.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut buffer = Vec::new();
        let writer = &mut Writer::new(&mut buffer);
        if let Some(header) = self.header {
            header.write(writer);
        }
        let values = self.corners.iter().flat_map(|corner| corner.to_array());
        values.fold(writer.count(self.corners.len()), Writer::f32);
        buffer
    }
}
