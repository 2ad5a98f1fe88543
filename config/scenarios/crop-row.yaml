# A lane only 0.3 m wider than the robot must cost no stop and no speed, though the steering jitters.
config: ../robot.yaml
duration: 30
base: {speed_error: 0}
driver:
  - {forward: 1.0, noise: 0.01, follow: [[0, 0], [100, 0]]}
world:
  - row: {start: [2, 0.6], step: [0.3, 0], radius: 0.1}
    height: 0.6
  - row: {start: [2, -0.6], step: [0.3, 0], radius: 0.1}
    height: 0.6
expect:
  speed_share: {min: 0.95}
  least_gap: {min: 0.13, max: 0.151}
  stops: []
  reversals: {max: 0}
