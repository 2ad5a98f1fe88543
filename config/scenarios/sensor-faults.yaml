# Each fault stops the robot within half a second, and it resumes two seconds after the fault ends.
config: ../robot.yaml
duration: 40
driver:
  - {forward: 1.0}
world:
  - wall: {start: [-10, 3], end: [60, 3]}
faults:
  - {source: stereo, kind: frozen, from: 4, until: 5}
  - {source: stereo, kind: blind, from: 9, until: 10}
  - {source: stereo, kind: dead, from: 14, until: 15}
  - {source: front, kind: covered, from: 19, until: 20}
  - {source: front, kind: blind, from: 24, until: 25}
  - {source: odometry, kind: dead, from: 29, until: 30}
  - {source: lidar_monitor, kind: frozen, from: 34, until: 35}
expect:
  stops:
    - {source: stereo, check: frozen, start: {min: 4, max: 4.5}, end: {min: 7, max: 7.5}}
    - {source: stereo, check: white, start: {min: 9, max: 9.5}, end: {min: 12, max: 12.5}}
    - {source: stereo, check: timeout, start: {min: 14, max: 14.5}, end: {min: 17, max: 17.5}}
    - {source: front, check: returns, start: {min: 19, max: 19.5}, end: {min: 22, max: 22.5}}
    - {source: front, check: blind, start: {min: 24, max: 24.5}, end: {min: 27, max: 27.5}}
    - {source: odometry, check: timeout, start: {min: 29, max: 29.5}, end: {min: 32, max: 32.5}}
    - {source: lidar_monitor, check: link, start: {min: 34, max: 34.5}}
    # When the monitor wakes, it has heard no scan for a second.
    - {source: front, check: timeout, end: {min: 37, max: 37.5}}
