# The robot of approach.yaml, described truly.
robot:
  drive: differential
  footprint: [[0.5, 0.35], [0.5, -0.35], [-0.5, -0.35], [-0.5, 0.35]]
  height: 1.0
  ground: 0.0
  max_speed: 2.0
  max_turn_rate: 1.5
  braking: 1.0
  holds_curvature: false
  speed_error: 0.02
  actuation_delay: 0.2
  command_timeout: 1.0
command: {input: {topic: /cmd_vel_in}, output: {topic: /cmd_vel}}
odometry: {topic: /odom, rate: 20, speed_error: 0.02}
lidars:
  front: {topic: /scan, type: scan, rate: 10, range_error: 0.03, mount: {xyz: [0, 0, 0.3], rpy: [0, 0, 0]}}
decision: {resume_after: 0.2}
