//! ROS messages as bytes: borrowed views to read them, writers, and the transform tree. It knows
//! what the message definitions and REPs say, and nothing of the robot or of any middleware.

mod can;
mod cdr;
mod cloud;
mod definitions;
mod field;
mod image;
mod joy;
mod layout;
mod marker;
mod motion;
mod odometer;
mod outline;
mod range;
mod report;
mod ros1;
mod scan;
mod simple;
mod state;
mod sweep;
mod transform;

pub use safety_base::Header;

pub use crate::can::CanAddress;
pub use crate::cdr::{Malformed, Message, Reader, Writer};
pub use crate::cloud::{Cloud, Columns};
pub use crate::definitions::{known_definition, schema};
pub use crate::field::Field;
pub use crate::image::{CameraInfo, CompressedImage, Image};
pub use crate::joy::Joy;
pub use crate::layout::{Layout, short_type_name};
pub use crate::marker::{Marker, Markers, Shape};
pub use crate::motion::{Command, Odometry};
pub use crate::odometer::{Accounts, Odometer, Reading};
pub use crate::outline::Outline;
pub use crate::range::Range;
pub use crate::report::{Admission, Protected, Report};
pub use crate::ros1::Ros1Layout;
pub use crate::scan::{Beam, Ranges, Scan};
pub use crate::simple::{Bool, Text};
pub use crate::state::{Diagnostics, Mode, StopKind, SuiteState};
pub use crate::sweep::{LidarKind, Sweep};
pub use crate::transform::{Pose, Transform, TransformTree, Transforms};
