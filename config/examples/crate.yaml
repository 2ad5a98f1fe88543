# Try a configuration against a crate in the way: safety sim crate.yaml -c differential.yaml
config: differential.yaml
duration: 20
driver:
  - {forward: 0.8}
world:
  - box: {at: [8, 0], size: [0.6, 0.6]}
    height: 0.8
  - wall: {start: [12, -9], end: [12, 9]}
    height: 2
expect:
  least_gap: {min: 0.2, max: 0.5}
