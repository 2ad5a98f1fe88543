# A simulated car-like carrier. Its frame is at the rear axle, and its commands are stamped.
robot:
  drive: ackermann
  min_turn_radius: 2.0
  footprint: [[1.3, 0.5], [-0.3, 0.5], [-0.3, -0.5], [1.3, -0.5]]
  height: 0.9
  ground: -0.2
  max_speed: 3.0
  max_turn_rate: 0.8
  braking: 1.5
  holds_curvature: true
  speed_error: 0.03
  actuation_delay: 0.15
  command_timeout: 0.3
command:
  input: {topic: /cmd_vel_in, stamped: true}
  output: {topic: /cmd_vel, stamped: true}
odometry: {topic: /odom, rate: 50, speed_error: 0.03}
lidars:
  spinner: {topic: /points, type: cloud, rate: 10, range_error: 0.03}
