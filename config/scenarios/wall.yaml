# Full speed at a wall, with the worst base and the most hopeful sensors that the configuration allows.
config: ../robot.yaml
duration: 16
sensors:
  front: {noise: 0, bias: 0.03}
  odometry: {noise: 0, bias: -0.02}
driver:
  - {forward: 2.0}
world:
  - wall: {start: [12, -5], end: [12, 5]}
    height: 2
expect:
  top_speed: {min: 2.0}
  least_gap: {min: 0.2, max: 0.35}
  reversals: {max: 0}
  restarts: {max: 0}
  stops:
    - {kind: obstacle, source: front}
