//! ROS messages as bytes: borrowed views to read them, writers, and the transform tree. It knows
//! what the message definitions and REPs say, and nothing of the robot or of any middleware.

mod cdr;
mod cloud;
mod image;
mod marker;
mod motion;
mod report;
mod scan;
mod simple;
mod state;
mod transform;

pub use crate::cdr::{Malformed, Message, Reader, Writer};
pub use crate::cloud::Cloud;
pub use crate::image::Image;
pub use crate::marker::{Marker, Markers, Shape};
pub use crate::motion::{Command, Odometry};
pub use crate::report::{Admission, Protected, Report};
pub use crate::scan::{Beam, Ranges, Scan};
pub use crate::simple::{Bool, Header, Text};
pub use crate::state::{Diagnostics, Mode, StopKind, SuiteState};
pub use crate::transform::{Pose, Transform, TransformTree, Transforms};
