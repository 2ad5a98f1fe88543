# Air-fuel control while the pedal and the engine's speed jump about.
system: afc
controller: classical
inputs:
  pedal: [8.8, 40, 8.8, 61.1, 20, 8.8, 50, 15, 35, 8.8]    # degrees, each for 3 s
  engine_speed: [1000, 1100, 950, 900]                     # rpm, each for 7.5 s
search:
  inputs.pedal: [8.8, 61.1]
  inputs.engine_speed: [900, 1100]
