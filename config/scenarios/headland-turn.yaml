# Out of one lane, round, and into the next but one, with a scanner that sees nothing behind the nose.
config: robots/weeder.yaml
duration: 30
base: {acceleration: 1.0}
driver:
  - forward: 1.0
    noise: 0.02
    follow: [[0, 0], [8, 0], [8.9, 0.4], [9.3, 1.3], [8.9, 2.2], [8, 2.6], [0, 2.6]]
world:
  - row: {start: [-3, -0.65], step: [0.25, 0], radius: 0.05, count: 37}
  - row: {start: [-3, 0.65], step: [0.25, 0], radius: 0.05, count: 37}
  - row: {start: [-3, 1.95], step: [0.25, 0], radius: 0.05, count: 37}
  - row: {start: [-3, 3.25], step: [0.25, 0], radius: 0.05, count: 37}
  - name: a hedge
    wall: {start: [11.5, -9], end: [11.5, 9]}
expect:
  stops: []
  side_gap: {min: 0.05}
  end_x: {max: 0}
  end_y: {min: 2.5, max: 2.7}
