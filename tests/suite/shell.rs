//! The parts of the ROS shell that need no ROS. Their tests run here, since a test program for the
//! shell itself takes minutes to link.

#[path = "../../nodes/src/copies.rs"]
mod copies;
#[path = "../../nodes/src/latch.rs"]
mod latch;
