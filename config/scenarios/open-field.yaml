# Nothing is in the way, so the suite must cost no speed, also while the planner's steering jitters.
config: robots/field.yaml
duration: 60
base: {speed_error: 0}
driver:
  - {forward: 2.0, noise: 0.05, follow: [[0, 0], [30, 0], [60, 10], [150, 10]]}
expect:
  speed_share: {min: 0.95}
  stops: []
  reversals: {max: 0}
