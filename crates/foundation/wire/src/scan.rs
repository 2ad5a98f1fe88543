//! `sensor_msgs/LaserScan`, read as REP 117 says.

use std::f32::consts::TAU;

use crate::{Header, Malformed, Message, Reader, Writer};

/// Many times what any scanner sends.
const MOST_BEAMS: usize = 1 << 17;

/// One sweep of a planar scanner.
#[derive(Clone, Copy, Debug)]
pub struct Scan<'a> {
    /// The time of the first beam, and the scanner's frame.
    pub header: Header<'a>,
    /// The first beam's angle about the frame's z axis.
    pub angle_min: f32,
    /// The angle from one beam to the next; negative on a clockwise scanner.
    pub angle_increment: f32,
    /// Seconds from one beam to the next.
    pub time_increment: f32,
    /// Seconds from one sweep to the next.
    pub scan_time: f32,
    /// The least distance that it can measure.
    pub range_min: f32,
    /// The greatest.
    pub range_max: f32,
    /// A value for each beam.
    pub ranges: Ranges<'a>,
}

/// A scan's values, still as bytes.
#[derive(Clone, Copy, Debug)]
pub struct Ranges<'a> {
    values: &'a [[u8; 4]],
    big_endian: bool,
}

/// What one beam says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Beam {
    /// It hit something at this distance.
    Return(f32),
    /// It hit something too near to measure (-Inf).
    TooNear,
    /// It hit nothing within range (+Inf).
    NoReturn,
    /// NaN, zero, or another value outside the scanner's range. Drivers send these both for a
    /// failed measurement and for no return.
    Invalid,
}

impl<'a> From<&'a [f32]> for Ranges<'a> {
    fn from(values: &'a [f32]) -> Self {
        Self { values: bytemuck::cast_slice(values), big_endian: cfg!(target_endian = "big") }
    }
}

impl<'a> Ranges<'a> {
    /// The values in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = f32> + 'a {
        self.values.iter().map(move |&bytes| {
            if self.big_endian { f32::from_be_bytes(bytes) } else { f32::from_le_bytes(bytes) }
        })
    }
}

impl<'a> Scan<'a> {
    /// The beams in order.
    pub fn beams(&self) -> impl ExactSizeIterator<Item = Beam> + 'a {
        let (least, most) = (self.range_min.max(f32::MIN_POSITIVE), self.range_max.min(f32::MAX));
        self.ranges.iter().map(move |range| match range {
            _ if (least..=most).contains(&range) => Beam::Return(range),
            f32::INFINITY => Beam::NoReturn,
            f32::NEG_INFINITY => Beam::TooNear,
            _ => Beam::Invalid,
        })
    }

    /// Seconds from the first beam to the last, or 0 where the driver does not say.
    pub fn sweep_time(&self) -> f64 {
        let time = self.time_increment.abs() * self.ranges.values.len().saturating_sub(1) as f32;
        if time.is_finite() { time.into() } else { 0.0 }
    }

    fn validate(self) -> Result<Self, Malformed> {
        let Self { angle_min, angle_increment, range_min, range_max, .. } = self;
        let count = self.ranges.values.len();
        let span = angle_increment.abs() * count.saturating_sub(1) as f32;
        // Some scanners overlap a little; degrees in place of radians overlap many times.
        let angles =
            angle_min.abs() <= 2.0 * TAU && span <= 1.25 * TAU && (span > 0.0 || count < 2);
        let ranges = range_min >= 0.0 && range_max > range_min;
        if count > MOST_BEAMS {
            Err(Malformed::new(format_args!("it has {count} beams; the limit is {MOST_BEAMS}")))
        } else if !angles {
            Err(Malformed::new(format_args!(
                "{count} beams from angle_min {angle_min} by angle_increment {angle_increment} \
                 are not one sweep in radians"
            )))
        } else if !ranges {
            Err(Malformed::new(format_args!(
                "range_min {range_min} and range_max {range_max} admit no range"
            )))
        } else {
            Ok(self)
        }
    }
}

impl<'a> Message<'a> for Scan<'a> {
    const TYPE: &'static str = "sensor_msgs/msg/LaserScan";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let header = Header::read(reader)?;
        // angle_max repeats what the increment and the count say, often off by one beam.
        let (angle_min, _angle_max) = (reader.f32()?, reader.f32()?);
        Self {
            header,
            angle_min,
            angle_increment: reader.f32()?,
            time_increment: reader.f32()?,
            scan_time: reader.f32()?,
            range_min: reader.f32()?,
            range_max: reader.f32()?,
            ranges: Ranges {
                values: reader.sequence(4)?.as_chunks().0,
                big_endian: reader.is_big_endian(),
            },
        }
        .validate()
    }

    fn write(&self, writer: &mut Writer<'_>) {
        let count = self.ranges.values.len();
        let angle_max = self.angle_min + self.angle_increment * count.saturating_sub(1) as f32;
        self.header.write(writer);
        writer.f32(self.angle_min).f32(angle_max).f32(self.angle_increment);
        writer.f32(self.time_increment).f32(self.scan_time).f32(self.range_min).f32(self.range_max);
        let no_intensities = 0;
        self.ranges.iter().fold(writer.count(count), Writer::f32).count(no_intensities);
    }
}
