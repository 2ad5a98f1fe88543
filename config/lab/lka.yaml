# Lane keeping through a double lane change, from a start that is off centre and points outwards.
system: lka
controller: classical
inputs:
  speed: 15
  error_1: 0.4
  error_2: 0.1
search:
  inputs.speed: [10, 25]
  inputs.error_1: [-0.6, 0.6]
  inputs.error_2: [-0.12, 0.12]
