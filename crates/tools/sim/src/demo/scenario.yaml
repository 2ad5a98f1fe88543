# The demo's story. Change it, and run it with `safety sim`.
config: demo-robot.yaml
seed: 1
duration: 38
repeat: 38
base: {acceleration: 1.5}
driver:
  - {forward: 1.5}            # the planner never lets up: every stop is the suite's doing
world:
  - row: {start: [-10, 1.2], step: [0.8, 0], radius: 0.15}
    height: 0.7
  - row: {start: [-10, -1.2], step: [0.8, 0], radius: 0.15}
    height: 0.7
  - name: a person            # who walks into the lane, waits, and walks on
    post: {at: [9, 2], radius: 0.2}
    height: 1.75
    relative: true
    from: 4
    until: 20
    moves:
      - {from: 4, until: 6, velocity: [0, -1]}
      - {from: 15, velocity: [0, -1]}
faults:
  - {source: stereo, kind: covered, from: 21, until: 23}
  - {source: front, kind: dead, from: 29, until: 31}
expect:
  least_gap: {min: 0.3}
  stops:
    - {kind: obstacle, source: front}
    - {kind: fault, source: stereo, check: covered}
    - {kind: fault, source: front}
