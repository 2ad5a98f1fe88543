//! What every part of the suite shares: time, verdicts, and the interface between a core and its
//! driver. It knows nothing of messages, ROS or any one sensor.

mod check;
mod core;
mod time;
mod twist;
mod watch;

pub use crate::check::{Check, Checks, Level};
pub use crate::core::{Core, Outbox, Peers, Rejected};
pub use crate::time::{Header, Mono, Now, Stamp};
pub use crate::twist::Twist;
pub use crate::watch::{Feed, Stamps, Watch};
