# A parking valet drives from the garage's entrance to the bay at (36, 45).
system: apv
controller: classical
inputs:
  pos_x: 4
  pos_y: 12
search:
  inputs.pos_x: [3.2, 4.8]
  inputs.pos_y: [11.2, 12.8]
