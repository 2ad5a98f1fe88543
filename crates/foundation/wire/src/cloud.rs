//! `sensor_msgs/PointCloud2`, in any layout that has floating-point x, y and z, and Livox's points.

use glam::Vec3;

use crate::{Header, Malformed, Message, Reader, Writer};

const AXES: [&str; 3] = ["x", "y", "z"];
/// What drivers call the time of each point.
const TIMES: [&str; 5] = ["t", "time", "timestamp", "time_stamp", "offset_time"];
const UINT32: u8 = 6;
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
    time: Option<Field>,
    big_endian: bool,
    point_step: usize,
    row_step: usize,
    data: &'a [u8],
}

/// A cloud's points, a coordinate to a column.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// x, y and z.
    pub axes: [Vec<f32>; 3],
    /// Each one's seconds after the stamp; empty if the cloud does not say.
    pub times: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
struct Field {
    offset: usize,
    datatype: u8,
}

impl<'a> Cloud<'a> {
    /// The ROS name of Livox's own point message.
    pub const LIVOX: &'static str = "livox_ros_driver2/msg/CustomMsg";

    /// Reads a whole message of that type.
    pub fn from_livox(bytes: &'a [u8]) -> Result<Self, Malformed> {
        // A time, x, y and z, and three bytes.
        const STRIDE: usize = 20;
        let mut reader = Reader::new(bytes)?;
        let header = Header::read(&mut reader)?;
        let (_timebase, _count, _id) = (reader.i64()?, reader.u32()?, reader.u32()?);
        let data = reader.padded_sequence(STRIDE)?;
        Self {
            width: data.len() / STRIDE,
            time: Some(Field { offset: 1, datatype: UINT32 }),
            axes: [5, 9, 13].map(|offset| Field { offset, datatype: FLOAT32 }),
            big_endian: reader.is_big_endian(),
            point_step: STRIDE,
            data,
            ..Self::new(header, &[])
        }
        .validate()
    }

    /// Replaces the buffer's contents with its returns as a Livox message.
    pub fn to_livox<'b>(&self, buffer: &'b mut Vec<u8>) -> &'b [u8] {
        let mut count = 0;
        self.for_each_return(|_| count += 1);
        let mut writer = Writer::new(buffer);
        self.header.write(&mut writer);
        writer.i64(self.header.stamp.0).count(count).u32(0).count(count);
        let stamp = self.header.stamp.0 as f64 * 1e-9;
        self.for_each_point(|point, bytes| {
            if Self::is_return(point) {
                let after = |time: Field| time.seconds_after(stamp, bytes, self.big_endian);
                writer.u32((self.time.map_or(0.0, after) * 1e9) as u32);
                writer.f32(point.x).f32(point.y).f32(point.z).u8(0).u8(0).u8(0);
            }
        });
        buffer
    }

    /// An unorganised cloud of these points.
    pub fn new(header: Header<'a>, points: &'a [[f32; 3]]) -> Self {
        Self {
            header,
            height: 1,
            width: points.len(),
            axes: [0, 4, 8].map(|offset| Field { offset, datatype: FLOAT32 }),
            time: None,
            big_endian: cfg!(target_endian = "big"),
            point_step: 12,
            row_step: 12 * points.len(),
            data: bytemuck::cast_slice(points),
        }
    }

    /// An unorganised cloud of points that each end with their seconds after the stamp.
    pub fn timed(header: Header<'a>, points: &'a [[f32; 4]]) -> Self {
        Self {
            width: points.len(),
            time: Some(Field { offset: 12, datatype: FLOAT32 }),
            point_step: 16,
            row_step: 16 * points.len(),
            data: bytemuck::cast_slice(points),
            ..Self::new(header, &[])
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
        self.for_each_point(|point, _| {
            if Self::is_return(point) {
                visit(point);
            }
        });
    }

    /// The point at an index below `size`, if it is a return.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Vec3> {
        let (row, column) =
            if self.height > 1 { (index / self.width, index % self.width) } else { (0, index) };
        let bytes = &self.data[row * self.row_step + column * self.point_step..];
        let [x, y, z] = self.axes;
        let value = |axis: Field| axis.get(bytes, self.big_endian) as f32;
        Some(Vec3::new(value(x), value(y), value(z))).filter(|&point| Self::is_return(point))
    }

    /// A copy of `message`, from which it was read, with the returns that `change` moves.
    pub fn moved(&self, message: &[u8], mut change: impl FnMut(Vec3) -> Option<Vec3>) -> Vec<u8> {
        let mut copy = message.to_vec();
        self.for_each_point(|point, bytes| {
            let Some(point) = Self::is_return(point).then(|| change(point)).flatten() else {
                return;
            };
            let start = bytes.as_ptr().addr() - message.as_ptr().addr();
            for (axis, value) in self.axes.iter().zip(point.to_array()) {
                let field = &mut copy[start + axis.offset..][..axis.size()];
                match axis.datatype {
                    FLOAT64 => field.copy_from_slice(&f64::from(value).to_le_bytes()),
                    _ => field.copy_from_slice(&value.to_le_bytes()),
                }
                if self.big_endian {
                    field.reverse();
                }
            }
        });
        copy
    }

    /// Whether a point is a return.
    #[inline(always)]
    pub fn is_return(point: Vec3) -> bool {
        let square = point.length_squared();
        (square > 0.0) & (square < f32::INFINITY)
    }

    /// Replaces the columns' contents with all of its points, returns or not.
    #[inline(always)]
    pub fn unpack(&self, columns: &mut Columns) {
        let Columns { axes: [xs, ys, zs], times } = columns;
        let size = self.size();
        for column in [&mut *xs, ys, zs] {
            column.resize(size, 0.0);
        }
        times.resize(if self.time.is_some() { size } else { 0 }, 0.0);
        let (xs, ys, zs, mut index) = (&mut xs[..size], &mut ys[..size], &mut zs[..size], 0);
        let stamp = self.header.stamp.0 as f64 * 1e-9;
        // Times of four bytes are only copied at first, so that working them out vectorises.
        let narrow = self.time.filter(|time| time.size() == 4 && !self.big_endian);
        self.for_each_point(
            #[inline(always)]
            |point, bytes| {
                (xs[index], ys[index], zs[index]) = point.into();
                if let Some(&bits) = narrow.and_then(|time| bytes[time.offset..].first_chunk()) {
                    times[index] = f32::from_le_bytes(bits);
                } else if let Some(time) = self.time {
                    times[index] = time.seconds_after(stamp, bytes, self.big_endian);
                }
                index += 1;
            },
        );
        if let Some(Field { datatype, .. }) = narrow {
            for time in times {
                let field = Field { offset: 0, datatype };
                *time = field.seconds_after(stamp, &time.to_le_bytes(), false);
            }
        }
    }

    #[inline(always)]
    fn for_each_point(&self, mut visit: impl FnMut(Vec3, &[u8])) {
        let [x, y, z] = self.axes;
        let usual = !self.big_endian
            && self.axes.iter().all(|axis| axis.datatype == FLOAT32)
            && (y.offset, z.offset) == (x.offset + 4, x.offset + 8);
        if self.size() == 0 {
            return;
        }
        for row in self.data.chunks(self.row_step).take(self.height) {
            let points = row[..self.width * self.point_step].chunks_exact(self.point_step);
            if usual {
                for point in points {
                    let (xyz, _) = point[x.offset..x.offset + 12].as_chunks();
                    visit([xyz[0], xyz[1], xyz[2]].map(f32::from_le_bytes).into(), point);
                }
            } else {
                for point in points {
                    visit(
                        self.axes.map(|axis| axis.get(point, self.big_endian) as f32).into(),
                        point,
                    );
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
        self.time = self.time.filter(|time| time.offset + time.size() <= point_step);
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

    #[inline]
    fn get(self, point: &[u8], big_endian: bool) -> f64 {
        let bytes = &point[self.offset..];
        if self.datatype == FLOAT64 {
            let bits = u64::from_le_bytes(bytes.first_chunk().copied().unwrap_or_default());
            return f64::from_bits(if big_endian { bits.swap_bytes() } else { bits });
        }
        let bits = u32::from_le_bytes(bytes.first_chunk().copied().unwrap_or_default());
        let bits = if big_endian { bits.swap_bytes() } else { bits };
        if self.datatype == UINT32 { bits.into() } else { f32::from_bits(bits).into() }
    }

    /// Integers are nanoseconds after the stamp. A float is seconds after it, or since the epoch,
    /// or nanoseconds since the epoch. A time that is in no sweep is taken to be the stamp.
    #[inline(always)]
    fn seconds_after(self, stamp: f64, point: &[u8], big_endian: bool) -> f32 {
        let value = self.get(point, big_endian);
        let after = match self.datatype {
            UINT32 => value * 1e-9,
            _ if value > 1e12 => value * 1e-9 - stamp,
            _ if value > 1.0 => value - stamp,
            _ => value,
        };
        if after.abs() <= 1.0 { after as f32 } else { 0.0 }
    }
}

impl<'a> Message<'a> for Cloud<'a> {
    const TYPE: &'static str = "sensor_msgs/msg/PointCloud2";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let header = Header::read(reader)?;
        let (height, width) = (reader.u32()? as usize, reader.u32()? as usize);
        let mut axes = [Field { offset: 0, datatype: 0 }; 3];
        let mut time = None;
        for _ in 0..reader.u32()? {
            let name = reader.str()?;
            let field = Field { offset: reader.u32()? as usize, datatype: reader.u8()? };
            let _count = reader.u32()?;
            if let Some(axis) = AXES.iter().position(|axis| axis.eq_ignore_ascii_case(name)) {
                axes[axis] = field;
            } else if TIMES.contains(&name) && matches!(field.datatype, UINT32 | FLOAT32 | FLOAT64)
            {
                time = Some(field);
            }
        }
        Self {
            header,
            height,
            width,
            axes,
            time,
            big_endian: reader.bool()?,
            point_step: reader.u32()? as usize,
            row_step: reader.u32()? as usize,
            data: reader.sequence(1)?,
        }
        .validate()
    }

    fn write(&self, writer: &mut Writer<'_>) {
        self.header.write(writer);
        writer
            .count(self.height)
            .count(self.width)
            .count(AXES.len() + usize::from(self.time.is_some()));
        for (axis, name) in self.axes.into_iter().zip(AXES).chain(self.time.zip(Some("time"))) {
            writer.str(name).count(axis.offset).u8(axis.datatype).count(1);
        }
        let is_dense = false;
        writer.bool(self.big_endian).count(self.point_step).count(self.row_step);
        writer.bytes(self.data).bool(is_dense);
    }
}
