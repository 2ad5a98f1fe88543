//! What runs on the robot beside the stop path: the black box, the doctor and Nav2's speed limit.
//! Nothing here can stop the robot or let it move, and it knows no ROS library.

pub mod black_box;
pub mod doctor;
pub mod speed_limit;
