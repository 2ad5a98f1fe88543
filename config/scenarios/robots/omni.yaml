# A simulated greenhouse cart that can move in any direction.
robot:
  drive: omni
  footprint: [[0.4, 0.3], [-0.4, 0.3], [-0.4, -0.3], [0.4, -0.3]]
  height: 0.6
  ground: 0.0
  max_speed: 1.2
  max_turn_rate: 1.5
  braking: 1.2
  holds_curvature: false
  speed_error: 0.02
  actuation_delay: 0.05
  command_timeout: 0.25
command:
  input: {topic: /cmd_vel_in}
  output: {topic: /cmd_vel}
odometry: {topic: /odom, rate: 30, speed_error: 0.02}
lidars:
  deck:
    topic: /scan
    type: scan
    rate: 15
    range_error: 0.02
    mount: {xyz: [0.0, 0.0, 0.25], rpy: [0, 0, 0]}
