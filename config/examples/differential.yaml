# A differential robot with a 2D scanner, Nav2 and ros2_control, and a joystick for rescues.
# Replace each number with one measured on your robot.
robot:
  drive: differential
  footprint: [[0.45, 0.3], [0.45, -0.3], [-0.35, -0.3], [-0.35, 0.3]]
  height: 0.6
  ground: -0.12              # base_link is at the axle
  max_speed: 1.2
  max_turn_rate: 1.2
  braking: 0.8
  holds_curvature: false
  speed_error: 0.03
  actuation_delay: 0.1
  command_timeout: 0.5       # the controller's cmd_vel_timeout
command:
  input: {topic: /cmd_vel, stamped: false}      # where Nav2 sends it anyway
  output: {topic: /diff_drive_controller/cmd_vel, stamped: true}
odometry: {topic: /diff_drive_controller/odom, rate: 50, speed_error: 0.03}
lidars:
  front: {topic: /scan, type: scan, rate: 10, range_error: 0.03, resolution: 0.00436}
override: {topic: /rescue, stamped: false, enable: /joy, button: 5, max_speed: 0.3}
