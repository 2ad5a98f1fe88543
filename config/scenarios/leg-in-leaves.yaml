# The same leaves, and among them a leg 70 mm thick, no farther in than they reach. It stops the robot.
config: robots/field.yaml
duration: 25
base: {acceleration: 1.5, speed_error: 0}
driver:
  - {forward: 1.0, profile: row, noise: 0.01, follow: [[0, 0], [100, 0]]}
world:
  - row: {start: [2, 0.6], step: [0.25, 0], radius: 0.02, leaves: {count: 8, reach: 0.35}}
  - row: {start: [2, -0.6], step: [0.25, 0], radius: 0.02, leaves: {count: 8, reach: 0.35}}
  - name: a leg
    post: {at: [12, 0.31], radius: 0.035}
    height: 0.8
expect:
  brushed: {min: 4}
  path_gap: {min: 0.2, max: 0.5}
  stops: [{kind: obstacle, source: spinner}]
  restarts: {max: 0}
  end_x: {min: 10.9}
