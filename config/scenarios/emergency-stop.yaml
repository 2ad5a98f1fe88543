# The emergency stop latches. A reset is refused while it is held down, and releasing it is not enough.
config: ../robot.yaml
duration: 16
driver:
  - {forward: 1.0}
world:
  - wall: {start: [-10, 3], end: [60, 3]}
faults:
  - {source: estop, kind: pressed, from: 4, until: 6}
  - {source: estop, kind: reset, from: 5}
  - {source: estop, kind: reset, from: 10}
expect:
  distance: {min: 4}
  stops:
    - {source: estop, latched: true, start: {min: 4, max: 4.1}, end: {min: 10, max: 12.1}}
