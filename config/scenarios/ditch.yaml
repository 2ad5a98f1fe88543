# Under a branch that clears the robot and through thin dust, up to a ditch that it must not enter.
config: robots/field.yaml
duration: 24
base: {acceleration: 1.5}
ground:
  - ditch: {start: [16, -20], end: [16, 20], width: 1.2, depth: 0.6}
driver:
  - {forward: 1.5}
world:
  - name: a branch
    box: {at: [5, 0], size: [0.3, 4]}
    underside: 1.2
    height: 1.5
  - name: dust
    post: {at: [9, 0], radius: 1.5}
    height: 2
    dust: 1000
expect:
  path_gap: {min: 0.2}
  stops:                     # it brakes hard when the ditch comes into view, and then creeps up to it
    - {kind: obstacle, source: spinner, start: {min: 11}}
    - {kind: obstacle, source: spinner}
  end_x: {min: 13}
