//! `sensor_msgs/Range`: an ultrasonic or infrared ranger, read as a narrow scan.

use crate::{Header, Malformed, Message, Reader, Scan, Writer};

/// The angle between the beams that stand for its cone.
const STEP: f32 = 0.01;

/// The distance to the nearest thing anywhere in a cone along the frame's x axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range<'a> {
    /// The time of the reading, and the ranger's frame.
    pub header: Header<'a>,
    /// The cone's whole angle.
    pub field_of_view: f32,
    /// The least distance that it can measure.
    pub min_range: f32,
    /// The greatest. A ranger for which the two are equal only says whether something is there.
    pub max_range: f32,
    /// The distance, or an infinity as in REP 117.
    pub range: f32,
}

impl<'a> Range<'a> {
    /// The message in the form that ends in a variance, if it is in Humble's, which does not. That
    /// form reads on every release, and is the one that [`crate::schema`] describes.
    pub fn with_variance(bytes: &[u8]) -> Option<Vec<u8>> {
        let mut reader = Reader::new(bytes).ok()?;
        let (_header, _radiation_type) = (Header::read(&mut reader).ok()?, reader.u8().ok()?);
        reader.numbers(size_of::<f32>(), 4).ok()?;
        let unknown_variance = [0; 4];
        (reader.remaining() == 0).then(|| [bytes, &unknown_variance].concat())
    }

    /// The scan in which every beam across the cone has this range. `ranges` is scratch space.
    pub fn to_scan<'b>(&self, ranges: &'b mut Vec<f32>) -> Scan<'b>
    where
        'a: 'b,
    {
        let steps = (self.field_of_view / STEP).ceil().max(2.0);
        // Rangers commonly report their greatest distance when there is no echo.
        let no_echo = self.range == self.max_range && self.min_range < self.max_range;
        ranges.clear();
        ranges.resize(steps as usize + 1, if no_echo { f32::INFINITY } else { self.range });
        Scan {
            header: self.header,
            angle_min: -self.field_of_view / 2.0,
            angle_increment: self.field_of_view.max(1e-4) / steps,
            time_increment: 0.0,
            scan_time: 0.0,
            range_min: self.min_range,
            range_max: self.max_range,
            ranges: ranges[..].into(),
        }
    }
}

impl<'a> Message<'a> for Range<'a> {
    const TYPE: &'static str = "sensor_msgs/msg/Range";

    /// The variance that follows since Iron is not read, so Humble's form reads too.
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let (header, _radiation_type) = (Header::read(reader)?, reader.u8()?);
        let (field_of_view, min_range, max_range) = (reader.f32()?, reader.f32()?, reader.f32()?);
        if !(0.0..=std::f32::consts::PI).contains(&field_of_view) {
            return Err(Malformed::new(format_args!(
                "field_of_view {field_of_view} is no cone in radians"
            )));
        }
        if !(0.0..=max_range).contains(&min_range) || max_range == 0.0 {
            return Err(Malformed::new(format_args!(
                "min_range {min_range} and max_range {max_range} admit no range"
            )));
        }
        Ok(Self { header, field_of_view, min_range, max_range, range: reader.f32()? })
    }

    fn write(&self, writer: &mut Writer<'_>) {
        let (ultrasound, unknown_variance) = (0, 0.0);
        self.header.write(writer);
        writer.u8(ultrasound).f32(self.field_of_view).f32(self.min_range).f32(self.max_range);
        writer.f32(self.range).f32(unknown_variance);
    }
}
