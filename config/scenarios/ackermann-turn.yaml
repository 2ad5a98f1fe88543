# A car-like robot with a 3D lidar, placed by /tf_static, meets a crate halfway round a turn and backs off.
config: robots/ackermann.yaml
duration: 22
base: {acceleration: 1.0}
driver:
  - {forward: 1.2, turn: 0.2}
  - {from: 17, forward: -0.5}
world:
  - box: {at: [6, 6], size: [0.8, 0.6], yaw: 0.3}
    height: 0.8
  - wall: {start: [-9, -9], end: [-9, 9]}
    height: 3
expect:
  least_gap: {min: 0.2, max: 0.45}
  stops: [{kind: obstacle, source: spinner}]
  distance: {min: 9}         # about 7.4 m to the crate, and then back
