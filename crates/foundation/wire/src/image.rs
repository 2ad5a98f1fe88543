//! `sensor_msgs/Image`, `CompressedImage` and `CameraInfo`.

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

/// A picture as the bytes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CompressedImage<'a> {
    /// The time of exposure, and the optical frame.
    pub header: Header<'a>,
    /// Such as `jpeg`, or `rgb8; jpeg compressed bgr8`.
    pub format: &'a str,
    /// The file.
    pub data: &'a [u8],
}

impl<'a> Message<'a> for CompressedImage<'a> {
    const TYPE: &'static str = "sensor_msgs/msg/CompressedImage";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        Ok(Self { header: Header::read(reader)?, format: reader.str()?, data: reader.sequence(1)? })
    }

    fn write(&self, writer: &mut Writer<'_>) {
        self.header.write(writer);
        writer.str(self.format).bytes(self.data);
    }
}

/// A camera's calibration. Reading applies the message's region of interest and binning, so that it
/// holds for the pictures as they are sent. Matrices go row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraInfo<'a> {
    /// That of a picture.
    pub header: Header<'a>,
    /// The rows of the pictures that it holds for.
    pub height: u32,
    /// Their columns.
    pub width: u32,
    /// The distortion's model, such as `plumb_bob`.
    pub model: &'a str,
    /// Its first eight coefficients, and zeros for those that it lacks.
    pub d: [f64; 8],
    /// The raw picture's intrinsics; zeros if it is not calibrated.
    pub k: [f64; 9],
    /// The rotation that rectifies it.
    pub r: [f64; 9],
    /// The rectified picture's projection.
    pub p: [f64; 12],
}

impl<'a> Message<'a> for CameraInfo<'a> {
    const TYPE: &'static str = "sensor_msgs/msg/CameraInfo";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let (header, height, width) = (Header::read(reader)?, reader.u32()?, reader.u32()?);
        let (model, mut d) = (reader.str()?, [0.0; 8]);
        for index in 0..reader.u32()? as usize {
            let coefficient = reader.f64()?;
            d.get_mut(index).into_iter().for_each(|kept| *kept = coefficient);
        }
        let (k, r, p) = (reader.f64s()?, reader.f64s()?, reader.f64s()?);
        let mut info = Self { header, height, width, model, d, k, r, p };
        let mut next = || reader.u32();
        let (binning, corner) = ([next()?, next()?], [next()?, next()?]);
        let (rows, columns) = (next()?, next()?);
        for (axis, size, part) in [(0, &mut info.width, columns), (1, &mut info.height, rows)] {
            // Zero stands for no binning, and for the whole picture.
            let binning = binning[axis].max(1);
            *size = if part == 0 { *size } else { part } / binning;
            for row in [&mut info.k[3 * axis..][..3], &mut info.p[4 * axis..][..4]] {
                row[2] -= f64::from(corner[axis]);
                row.iter_mut().for_each(|entry| *entry /= f64::from(binning));
            }
        }
        Ok(info)
    }

    fn write(&self, writer: &mut Writer<'_>) {
        self.header.write(writer);
        writer.u32(self.height).u32(self.width).str(self.model).count(self.d.len()).f64s(&self.d);
        writer.f64s(&self.k).f64s(&self.r).f64s(&self.p);
        // No binning, and the whole picture.
        (0..6).fold(writer, |writer, _| writer.u32(0)).bool(false);
    }
}
