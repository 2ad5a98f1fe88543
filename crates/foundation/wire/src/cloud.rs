//! `sensor_msgs/PointCloud2`, in any layout that has floating-point x, y and z.

use glam::Vec3;

use crate::{Header, Malformed, Message, Reader, Writer};

const AXES: [&str; 3] = ["x", "y", "z"];
const FLOAT32: u8 = 7;
const FLOAT64: u8 = 8;
/// Several times an 8-megapixel depth image.
const MOST_POINTS: usize = 1 << 25;

/// A cloud whose layout has been checked against its data.
#[derive(Clone, Copy, Debug)]
pub struct Cloud<'a> {
    /// The time of the sweep, and the frame of the points.
    pub header: Header<'a>,
    height: usize,
    width: usize,
    axes: [Field; 3],
    big_endian: bool,
    point_step: usize,
    row_step: usize,
    data: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
struct Field {
    offset: usize,
    datatype: u8,
}

impl<'a> Cloud<'a> {
    /// An unorganised cloud of these points.
    pub fn new(header: Header<'a>, points: &'a [[f32; 3]]) -> Self {
        Self {
            header,
            height: 1,
            width: points.len(),
            axes: [0, 4, 8].map(|offset| Field { offset, datatype: FLOAT32 }),
            big_endian: cfg!(target_endian = "big"),
            point_step: 12,
            row_step: 12 * points.len(),
            data: bytemuck::cast_slice(points),
        }
    }

    /// How many points it declares, returns or not.
    pub fn size(&self) -> usize {
        self.height * self.width
    }

    /// Visits each return. Drivers mark a beam without one by NaN or by (0, 0, 0), whatever
    /// `is_dense` says.
    #[inline]
    pub fn for_each_return(&self, mut visit: impl FnMut(Vec3)) {
        let mut keep = |point: Vec3| {
            let square = point.length_squared();
            if square > 0.0 && square < f32::INFINITY {
                visit(point);
            }
        };
        let [x, y, z] = self.axes;
        let usual = !self.big_endian
            && self.axes.iter().all(|axis| axis.datatype == FLOAT32)
            && (y.offset, z.offset) == (x.offset + 4, x.offset + 8);
        if self.size() == 0 {
            return;
        }
        for row in self.data.chunks(self.row_step).take(self.height) {
            let points = row.chunks_exact(self.point_step).take(self.width);
            if usual {
                for point in points {
                    let (xyz, _) = point[x.offset..x.offset + 12].as_chunks();
                    keep(Vec3::from_array([xyz[0], xyz[1], xyz[2]].map(f32::from_le_bytes)));
                }
            } else {
                for point in points {
                    keep(Vec3::from_array(self.axes.map(|axis| axis.get(point, self.big_endian))));
                }
            }
        }
    }

    fn validate(mut self) -> Result<Self, Malformed> {
        let Self { height, width, point_step, .. } = self;
        if self.size() == 0 {
            return Ok(self);
        }
        for (axis, name) in self.axes.iter().zip(AXES) {
            if !matches!(axis.datatype, FLOAT32 | FLOAT64) {
                return Err(Malformed::new(format_args!("it has no floating-point field {name}")));
            }
            if axis.offset + axis.size() > point_step {
                return Err(Malformed::new(format_args!(
                    "field {name} at offset {} lies outside point_step {point_step}",
                    axis.offset
                )));
            }
        }
        // Drivers leave row_step unset or wrong when the rows have no padding.
        let row = width * point_step;
        if height == 1 || row.checked_mul(height) == Some(self.data.len()) {
            self.row_step = row;
        }
        let needed = self.row_step.saturating_mul(height - 1).saturating_add(row);
        if self.row_step < row || needed > self.data.len() {
            return Err(Malformed::new(format_args!(
                "{height} x {width} points of {point_step} bytes (row_step {}) do not fit its {} bytes",
                self.row_step,
                self.data.len()
            )));
        }
        if self.size() > MOST_POINTS {
            let size = self.size();
            return Err(Malformed::new(format_args!("{size} points; the limit is {MOST_POINTS}")));
        }
        Ok(self)
    }
}

impl Field {
    fn size(self) -> usize {
        if self.datatype == FLOAT64 { 8 } else { 4 }
    }

    fn get(self, point: &[u8], big_endian: bool) -> f32 {
        let bytes = point[self.offset..self.offset + self.size()].iter();
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if big_endian { bytes.fold(0, push) } else { bytes.rfold(0, push) };
        match self.datatype {
            FLOAT64 => f64::from_bits(bits) as f32,
            _ => f32::from_bits(bits as u32),
        }
    }
}

impl<'a> Message<'a> for Cloud<'a> {
    const TYPE: &'static str = "sensor_msgs/msg/PointCloud2";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let header = Header::read(reader)?;
        let (height, width) = (reader.u32()? as usize, reader.u32()? as usize);
        let mut axes = [Field { offset: 0, datatype: 0 }; 3];
        for _ in 0..reader.u32()? {
            let name = reader.str()?;
            let field = Field { offset: reader.u32()? as usize, datatype: reader.u8()? };
            let _count = reader.u32()?;
            if let Some(axis) = AXES.iter().position(|axis| axis.eq_ignore_ascii_case(name)) {
                axes[axis] = field;
            }
        }
        Self {
            header,
            height,
            width,
            axes,
            big_endian: reader.bool()?,
            point_step: reader.u32()? as usize,
            row_step: reader.u32()? as usize,
            data: reader.sequence(1)?,
        }
        .validate()
    }

    fn write(&self, writer: &mut Writer<'_>) {
        self.header.write(writer);
        writer.count(self.height).count(self.width).count(AXES.len());
        for (axis, name) in self.axes.iter().zip(AXES) {
            writer.str(name).count(axis.offset).u8(axis.datatype).count(1);
        }
        let is_dense = false;
        writer.bool(self.big_endian).count(self.point_step).count(self.row_step);
        writer.bytes(self.data).bool(is_dense);
    }
}
