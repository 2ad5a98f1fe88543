# The node that writes to the base freezes at full speed, just before braking is due. The base's own
# timeout then stops the robot, and the envelope has left room for that.
config: ../robot.yaml
duration: 12
driver:
  - {forward: 2.0}
world:
  - wall: {start: [12, -5], end: [12, 5]}
    height: 2
faults:
  - {source: decision, kind: frozen, from: 6.55}
expect:
  top_speed: {min: 2.0}
  least_gap: {min: 0.2, max: 1.6}
