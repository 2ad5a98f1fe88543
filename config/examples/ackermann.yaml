# A car-like carrier with a Livox lidar, behind twist_mux. Its frame is at the rear axle.
# Replace each number with one measured on your robot.
robot:
  drive: ackermann
  min_turn_radius: 2.2
  footprint: [[1.5, 0.55], [1.5, -0.55], [-0.4, -0.55], [-0.4, 0.55]]
  height: 1.1
  ground: -0.25
  max_speed: 2.0
  max_turn_rate: 0.8
  braking: 1.2
  holds_curvature: false
  speed_error: 0.05
  actuation_delay: 0.2
  command_timeout: 0.5       # the controller's reference_timeout, whose default is 1
terrain: {max_grade: 0.2, vegetation_height: 0.15}
command:
  input: {topic: /cmd_vel_out, stamped: true}   # false for twist_mux up to 4.3
  output: {topic: /ackermann_steering_controller/reference, stamped: true}
odometry: {topic: /ackermann_steering_controller/odometry, rate: 50, speed_error: 0.05}
lidars:
  front: {topic: /livox/lidar, type: livox, rate: 10, range_error: 0.03}
zones:
  people: {polygon: [[4, 1.6], [4, -1.6], [-0.5, -1.6], [-0.5, 1.6]], action: limit, max_speed: 0.6, min_points: 4}
estop: {topic: /estop, rate: 10}
