# An omnidirectional robot moves sideways up to a post, and is free at once to leave forwards.
config: robots/omni.yaml
duration: 16
driver:
  - {left: 0.8}
  - {from: 12, forward: 0.8}
world:
  - post: {at: [0, 3], radius: 0.05}
  - wall: {start: [-3, -9], end: [-3, 9]}
expect:
  least_gap: {min: 0.2, max: 0.35}
  distance: {min: 4.5}
  stops:
    - {kind: obstacle, source: deck, end: {max: 12.2}}
