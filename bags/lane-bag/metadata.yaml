rosbag2_bagfile_information:
  version: 5
  storage_identifier: mcap
  duration:
    nanoseconds: 15000000000
  starting_time:
    nanoseconds_since_epoch: 1767225600000000000
  message_count: 2409
  topics_with_message_count:
  - topic_metadata:
      name: /tf_static
      type: tf2_msgs/msg/TFMessage
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 1, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 1
  - topic_metadata:
      name: /cmd_vel_in
      type: geometry_msgs/msg/Twist
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 301
  - topic_metadata:
      name: /safety/markers
      type: visualization_msgs/msg/MarkerArray
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 150
  - topic_metadata:
      name: /cmd_vel
      type: geometry_msgs/msg/Twist
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 902
  - topic_metadata:
      name: /safety/stop
      type: std_msgs/msg/Bool
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 152
  - topic_metadata:
      name: /safety/state
      type: safety_msgs/msg/SuiteState
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 152
  - topic_metadata:
      name: /safety/config
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 1, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 1
  - topic_metadata:
      name: /odom
      type: nav_msgs/msg/Odometry
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 300
  - topic_metadata:
      name: /stereo/left/image_raw
      type: sensor_msgs/msg/Image
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 150
  - topic_metadata:
      name: /stereo/right/image_raw
      type: sensor_msgs/msg/Image
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 150
  - topic_metadata:
      name: /scan
      type: sensor_msgs/msg/LaserScan
      serialization_format: cdr
      offered_qos_profiles: "[{history: 1, depth: 10, reliability: 1, durability: 2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions: false}]"
    message_count: 150
  compression_format: ""
  compression_mode: ""
  relative_file_paths:
  - lane-bag_0.mcap
  files:
  - path: lane-bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1767225600000000000
    duration:
      nanoseconds: 15000000000
    message_count: 2409
