# This one must fail. The configuration promises 1 m/s^2 of braking and the base has less than half,
# so the robot hits the wall: a wrong fact voids the guarantee.
config: ../robot.yaml
duration: 12
base: {braking: 0.4}
driver:
  - {forward: 2.0}
world:
  - wall: {start: [12, -5], end: [12, 5]}
    height: 2
expect:
  least_gap: {min: 0.2}
