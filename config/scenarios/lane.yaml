# A short drive with small pictures and sweeps: the source of bags/lane-bag.
config: ../robot.yaml
duration: 15
base: {acceleration: 1.5}
sensors:
  front: {columns: 1080, range: 6}
  stereo: {columns: 64, rows: 48}
driver:
  - {forward: 1.0}
world:
  - row: {start: [-2, 1.2], step: [1, 0], radius: 0.12}
    height: 0.7
  - row: {start: [-2, -1.2], step: [1, 0], radius: 0.12}
    height: 0.7
  - name: a crate
    box: {at: [2.5, 0], size: [0.4, 0.6]}
    height: 0.5
    until: 8
faults:
  - {source: stereo, kind: covered, from: 11.5, until: 12}
expect:
  least_gap: {min: 0.2}
  stops:
    - {kind: obstacle, source: front}
    - {kind: fault, source: stereo, check: covered}
