# The robot drives at a wall, and at some moment `decision` dies. The search picks the course, the
# distance, the sensors' errors and that moment.
config: robot.yaml
duration: 8
base: {braking: 1.0, speed_error: 0.02, actuation_delay: 0.2, command_timeout: 1.0}
sensors:
  front: {noise: 0, bias: 0, latency: 0.05}
  odometry: {noise: 0, bias: 0}
driver:
  - {forward: 1.0, turn: 0}
world:
  - wall: {start: [&distance 4, -20], end: [*distance, 20]}
faults:
  - {source: decision, kind: dead, from: 6}
expect:
  path_gap: {min: 0.2}
  side_gap: {min: 0.05}
search:
  driver[0].forward: [0.2, 2]
  driver[0].turn: [-0.3, 0.3]
  world[0].wall.start[0]: [1.5, 6]
  sensors.front.bias: [-0.03, 0.03]
  sensors.front.latency: [0, 0.1]
  sensors.odometry.bias: [-0.02, 0.02]
  faults[0].from: [1.5, 6]
