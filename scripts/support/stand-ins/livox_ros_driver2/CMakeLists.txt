cmake_minimum_required(VERSION 3.16)
project(livox_ros_driver2)

find_package(ament_cmake REQUIRED)
find_package(std_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)

rosidl_generate_interfaces(livox_ros_driver2 msg/CustomMsg.msg msg/CustomPoint.msg DEPENDENCIES std_msgs)
ament_package()
