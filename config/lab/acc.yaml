# Adaptive cruise control behind a car that speeds up, brakes and speeds up again.
system: acc
controller: classical
inputs:
  distance: 60
  ego_speed: 25
  lead_speed: 25
  lead_acceleration: [0.6, 1, 0.2, -1, -1, -0.8, 0, 1, 0.6, -0.5]    # each for 5 s
search:
  inputs.lead_speed: [20, 40]
  inputs.lead_acceleration: [-1, 1]
