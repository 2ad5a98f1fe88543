//! `sensor_msgs/Joy`.

use crate::{Header, Malformed, Message, Reader};

/// A joystick's message, of which only the buttons matter.
#[derive(Clone, Copy, Debug)]
pub struct Joy;

impl Joy {
    /// Its ROS name.
    pub const TYPE: &'static str = "sensor_msgs/msg/Joy";

    /// Whether a whole message has this button down.
    pub fn is_pressed(bytes: &[u8], button: usize) -> Result<bool, Malformed> {
        let mut reader = Reader::new(bytes)?;
        Header::read(&mut reader)?;
        let _axes = reader.sequence(size_of::<f32>())?;
        let (buttons, _) = reader.sequence(size_of::<i32>())?.as_chunks::<4>();
        let state = buttons.get(button).ok_or_else(|| {
            Malformed::new(format_args!("it has {} buttons, so no button {button}", buttons.len()))
        })?;
        Ok(*state != [0; 4])
    }
}
