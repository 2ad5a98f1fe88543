//! `std_msgs`.

use safety_base::{Header, Stamp};

use crate::{Malformed, Message, Reader, Writer};

const NANOS: i64 = 1_000_000_000;

impl<'a> Message<'a> for Header<'a> {
    const TYPE: &'static str = "std_msgs/msg/Header";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        let stamp = Stamp(i64::from(reader.i32()?) * NANOS + i64::from(reader.u32()?));
        Ok(Self { stamp, frame: read_frame(reader)? })
    }

    fn write(&self, writer: &mut Writer<'_>) {
        let nanos = self.stamp.0;
        writer.i32(nanos.div_euclid(NANOS) as i32).u32(nanos.rem_euclid(NANOS) as u32);
        writer.str(self.frame);
    }
}

pub(crate) fn read_frame<'a>(reader: &mut Reader<'a>) -> Result<&'a str, Malformed> {
    Ok(reader.str()?.trim_start_matches('/'))
}

/// A flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bool(pub bool);

impl Message<'_> for Bool {
    const TYPE: &'static str = "std_msgs/msg/Bool";

    fn read(reader: &mut Reader<'_>) -> Result<Self, Malformed> {
        reader.bool().map(Self)
    }

    fn write(&self, writer: &mut Writer<'_>) {
        writer.bool(self.0);
    }
}

/// A string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Text<'a>(pub &'a str);

impl<'a> Message<'a> for Text<'a> {
    const TYPE: &'static str = "std_msgs/msg/String";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        reader.str().map(Self)
    }

    fn write(&self, writer: &mut Writer<'_>) {
        writer.str(self.0);
    }
}
