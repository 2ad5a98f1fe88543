# A level lidar on a mast first sees the ground 5 m away. The robot crawls through the ring that it
# has never seen, and then keeps full speed on what it remembers.
config: robots/mast.yaml
duration: 30
base: {acceleration: 1.5, speed_error: 0}
driver:
  - {forward: 1.5}
expect:
  stops: []
  top_speed: {min: 1.5}
  slow: {min: 5, max: 14}
  distance: {min: 26}
  reversals: {max: 0}
