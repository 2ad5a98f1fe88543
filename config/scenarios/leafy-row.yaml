# Leaves reach up to 0.1 m in over each side of the robot. With `leaves` set it drives through them.
config: robots/field.yaml
duration: 25
base: {acceleration: 1.5, speed_error: 0}
driver:
  - {forward: 1.0, profile: row, noise: 0.01, follow: [[0, 0], [100, 0]]}
world:
  - row: {start: [2, 0.6], step: [0.25, 0], radius: 0.02, leaves: {count: 8, reach: 0.35}}
  - row: {start: [2, -0.6], step: [0.25, 0], radius: 0.02, leaves: {count: 8, reach: 0.35}}
expect:
  brushed: {min: 10}
  speed_share: {min: 0.95}
  stops: []
