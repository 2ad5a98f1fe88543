# A small robot whose only sensor is a stereo camera: the depth cloud finds the obstacles, and the
# rules watch the pictures that it is made from. Replace each number with one measured on your robot.
robot:
  drive: differential
  footprint: [[0.3, 0.25], [0.3, -0.25], [-0.3, -0.25], [-0.3, 0.25]]
  height: 0.5
  ground: 0.0
  max_speed: 0.8
  max_turn_rate: 1.0
  braking: 1.0
  holds_curvature: false
  speed_error: 0.03
  actuation_delay: 0.1
  command_timeout: 0.3
envelope:
  blind_speed: 0.2           # it sees nothing behind or beside itself
command:
  input: {topic: /cmd_vel_in, stamped: false}
  output: {topic: /cmd_vel, stamped: false}
odometry: {topic: /odom, rate: 30, speed_error: 0.03}
lidars:
  depth:                     # /tf places it, so the cloud must name the frame that its axes are in
    topic: /stereo/points2
    type: cloud
    rate: 10
    range_error: 0.08        # at the stopping distance; stereo's error grows with its square
    field_of_view: 1.5
cameras:
  stereo: {left: /stereo/left/image_rect, right: /stereo/right/image_rect, rate: 10}
