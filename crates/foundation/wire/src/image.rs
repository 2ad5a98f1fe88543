//! `sensor_msgs/Image`.

use crate::{Header, Malformed, Message, Reader, Writer};

/// A picture. Whether its sizes agree depends on the encoding, which its user checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image<'a> {
    /// The time of exposure, and the optical frame.
    pub header: Header<'a>,
    /// Rows.
    pub height: u32,
    /// Columns.
    pub width: u32,
    /// Such as `mono8`.
    pub encoding: &'a str,
    /// The byte order of 16-bit pixels.
    pub big_endian: bool,
    /// Bytes a row.
    pub step: u32,
    /// The pixels.
    pub data: &'a [u8],
}

impl<'a> Message<'a> for Image<'a> {
    const TYPE: &'static str = "sensor_msgs/msg/Image";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        Ok(Self {
            header: Header::read(reader)?,
            height: reader.u32()?,
            width: reader.u32()?,
            encoding: reader.str()?,
            big_endian: reader.bool()?,
            step: reader.u32()?,
            data: reader.sequence(1)?,
        })
    }

    fn write(&self, writer: &mut Writer<'_>) {
        self.header.write(writer);
        writer.u32(self.height).u32(self.width).str(self.encoding);
        writer.bool(self.big_endian).u32(self.step).bytes(self.data);
    }
}
