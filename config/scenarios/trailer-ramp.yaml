# A ramp of 35% is a wall to a robot whose `max_grade` is 20%. Under the profile `ramp` it drives up,
# and still stops before the trailer's front board.
config: robots/field.yaml
duration: 32
base: {acceleration: 1.0}
ground:
  - ramp: {start: [5, 0], end: [7, 0], rise: 0.7, width: 1.8}
driver:
  - {forward: 1.0, profile: ramp}
world:
  - name: the front board
    wall: {start: [10, -0.9], end: [10, 0.9]}
expect:
  stops:
    - {kind: obstacle}
  tilt: {min: 0.33}
  path_gap: {min: 0.2}
  end_x: {min: 9}
