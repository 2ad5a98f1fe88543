base: {acceleration: 1.5, speed_error: 0}
sensors:
  spinner: {columns: 900, rows: 16}
ground:
  - waves: {height: 3.0, length: 50}
  - waves: {height: 0.1, length: 2.5}
grass: {height: 0.12, depth: 0.3}
rain: {share: 0.002, range: 6}
expect:
  stops: []
