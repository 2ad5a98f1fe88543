# A lane only 0.3 m wider than the robot must cost no stop and no speed.
config: ../robot.yaml
duration: 20
driver:
  - {forward: 1.0}
world:
  - row: {start: [2, 0.6], step: [0.3, 0], radius: 0.1}
    height: 0.6
  - row: {start: [2, -0.6], step: [0.3, 0], radius: 0.1}
    height: 0.6
expect:
  distance: {min: 17}
  slow: {max: 0}
  least_gap: {min: 0.149, max: 0.151}
  stops: []
