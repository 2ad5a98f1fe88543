# Someone waits beside the path and steps across it just ahead of the robot. That is beyond the
# envelope's guarantee; the zone `people` has slowed the robot in time for it to stop.
config: robots/yard.yaml
duration: 26
base: {acceleration: 1.5}
driver:
  - {forward: 2.0}
world:
  - name: a person
    post: {at: [12, 1.3], radius: 0.2}
    height: 1.75
    moves: [{from: 10.6, until: 11.6, velocity: [0, -1.3]}, {from: 16, velocity: [0, -1.3]}]
  - wall: {start: [-9, 6], end: [60, 6]}
expect:
  top_speed: {min: 2}
  path_gap: {min: 0.2}
  stops: [{kind: obstacle, source: front}]
  end_x: {min: 20}
