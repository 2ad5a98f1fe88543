# A simulated field robot with a 3D lidar on its nose, and a profile for each job of a working day.
robot:
  drive: differential
  footprint: [[0.5, 0.35], [0.5, -0.35], [-0.5, -0.35], [-0.5, 0.35]]
  height: 1.0
  ground: 0.0
  max_speed: 2.0
  max_turn_rate: 1.5
  braking: 1.5
  holds_curvature: false
  speed_error: 0.02
  actuation_delay: 0.1
  command_timeout: 0.25
profiles:
  dock: {max_speed: 0.5, contact_speed: 0.08}
  row: {leaves: 0.15}
  ramp: {max_speed: 0.5, max_grade: 0.7}
command:
  input: {topic: /cmd_vel_in}
  output: {topic: /cmd_vel}
odometry: {topic: /odom, rate: 20, speed_error: 0.02}
lidars:
  spinner:
    topic: /points
    type: cloud
    rate: 10
    range_error: 0.03
    resolution: 0.007
    mount: {xyz: [0.3, 0.0, 0.5], rpy: [0, 0, 0]}
