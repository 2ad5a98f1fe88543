//! The two ends of a protected ROS topic, and the nodes made of them. To the profiles they add the
//! sender's time, and a clock to judge it by.

mod carrier;
mod checker;
#[cfg(test)]
mod contracts;
mod inlet;
mod protector;

pub use self::carrier::{Carrier, Outlet, intact_message};
pub use self::checker::{Checked, Checker};
pub use self::inlet::{Inlet, InletSettings};
pub use self::protector::Protector;
