# Someone walks the other way, half a metre from the robot's side. That costs no stop and no speed.
config: robots/field.yaml
duration: 16
base: {speed_error: 0}
driver:
  - {forward: 1.5}
world:
  - name: a person
    post: {at: [25, 1.05], radius: 0.2}
    height: 1.75
    moves: [{velocity: [-1.4, 0]}]
expect:
  least_gap: {min: 0.49, max: 0.51}
  stops: []
  slow: {max: 1}             # the first steps, into what the lidar cannot see
