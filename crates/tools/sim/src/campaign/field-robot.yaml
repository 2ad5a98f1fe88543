# A simulated field robot with a level 3D lidar on its nose.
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
terrain: {vegetation_height: 0.15}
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
    mount: {xyz: [0.3, 0.0, 0.7], rpy: [0, 0, 0]}
