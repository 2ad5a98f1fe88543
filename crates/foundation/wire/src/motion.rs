//! Velocity commands and odometry.

use glam::DVec3;
use safety_base::Twist;

use crate::simple::read_frame;
use crate::{Header, Malformed, Message, Pose, Reader, Writer};

const NO_COVARIANCE: [f64; 36] = [0.0; 36];

/// A `Twist`, or with a header a `TwistStamped`. Motion out of the ground plane is dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Command<'a> {
    /// The header of a stamped command.
    pub header: Option<Header<'a>>,
    /// The velocity, which is finite in any decoded command.
    pub twist: Twist,
}

impl<'a> Command<'a> {
    /// The ROS name of either form.
    pub const fn type_name(stamped: bool) -> &'static str {
        if stamped { "geometry_msgs/msg/TwistStamped" } else { "geometry_msgs/msg/Twist" }
    }

    /// Reads a whole message of either form.
    pub fn decode(bytes: &'a [u8], stamped: bool) -> Result<Self, Malformed> {
        let mut reader = Reader::new(bytes)?;
        let header = stamped.then(|| Header::read(&mut reader)).transpose()?;
        let twist = planar(read_twist(&mut reader)?);
        // More than padding is left when a stamped command is read as a plain one.
        if reader.remaining() >= size_of::<f64>() {
            return Err(Malformed::new(format_args!("too long for {}", Self::type_name(stamped))));
        }
        Ok(Self { header, twist })
    }

    /// Replaces the buffer's contents with the whole message.
    pub fn encode<'b>(&self, buffer: &'b mut Vec<u8>) -> &'b [u8] {
        let mut writer = Writer::new(buffer);
        if let Some(header) = self.header {
            header.write(&mut writer);
        }
        write_twist(self.twist, &mut writer);
        buffer
    }
}

/// A `nav_msgs/Odometry` whose pose and twist are finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Odometry<'a> {
    /// The time of the reading, and the frame of the pose.
    pub header: Header<'a>,
    /// The frame whose pose and twist these are.
    pub child_frame: &'a str,
    /// Where it is.
    pub pose: Pose,
    /// How it moves, in its own frame.
    pub twist: Twist,
}

impl<'a> Odometry<'a> {
    /// Also returns the linear and angular velocity in all three axes.
    pub(crate) fn read_whole(reader: &mut Reader<'a>) -> Result<(Self, [DVec3; 2]), Malformed> {
        let (header, child_frame) = (Header::read(reader)?, read_frame(reader)?);
        let pose = Pose::read(reader)?;
        if !pose.is_finite() {
            return Err(Malformed::new("its pose holds NaN or an infinity"));
        }
        reader.f64s::<{ NO_COVARIANCE.len() }>()?;
        let whole = read_twist(reader)?;
        Ok((Self { header, child_frame, pose, twist: planar(whole) }, whole))
    }
}

impl<'a> Message<'a> for Odometry<'a> {
    const TYPE: &'static str = "nav_msgs/msg/Odometry";

    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed> {
        Ok(Self::read_whole(reader)?.0)
    }

    fn write(&self, writer: &mut Writer<'_>) {
        self.header.write(writer);
        self.pose.write(writer.str(self.child_frame));
        write_twist(self.twist, writer.f64s(&NO_COVARIANCE));
        writer.f64s(&NO_COVARIANCE);
    }
}

fn planar([linear, angular]: [DVec3; 2]) -> Twist {
    Twist::new(linear.x, linear.y, angular.z)
}

fn read_twist(reader: &mut Reader<'_>) -> Result<[DVec3; 2], Malformed> {
    const NAMES: [&str; 6] =
        ["linear.x", "linear.y", "linear.z", "angular.x", "angular.y", "angular.z"];
    // Far above any vehicle, and low enough that no product of speeds overflows.
    const FASTEST: f64 = 1e6;
    let values = reader.f64s::<6>()?;
    match values.iter().zip(NAMES).find(|(value, _)| !(-FASTEST..=FASTEST).contains(*value)) {
        Some((value, name)) => Err(Malformed::new(format_args!("its {name} is {value:e}"))),
        None => Ok([&values[..3], &values[3..]].map(DVec3::from_slice)),
    }
}

fn write_twist(twist: Twist, writer: &mut Writer<'_>) {
    writer.f64s(&[twist.x, twist.y, 0.0, 0.0, 0.0, twist.turn]);
}
