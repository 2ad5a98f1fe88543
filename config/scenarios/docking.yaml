# The charger stops the robot like any obstacle, until the planner names the profile `dock`. Then the
# robot touches it at a crawl, charges, and backs out with no profile.
config: robots/field.yaml
duration: 26
base: {acceleration: 1.0}
driver:
  - {forward: 1.0}
  - {from: 10, forward: 0.5, profile: dock, follow: [[0, 0], [4.5, 0]]}
  - {from: 20, forward: -0.5}
world:
  - name: a charger
    box: {at: [5.2, 0], size: [0.4, 0.8]}
    height: 0.7
expect:
  contact_speed: {min: 0.05, max: 0.1}
  stops: [{kind: obstacle, source: spinner, end: {min: 10, max: 12.2}}]
  end_x: {max: 3}
